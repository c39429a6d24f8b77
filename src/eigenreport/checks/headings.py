"""Checks for columns that measure nothing, which go by the words in a heading and only then by the numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.checks.totals import SURE_WORD
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.vocabulary import listed_words, words_of

AXES = {"x", "y", "z"}
LEAST_GRID_METRES = 10_000


def bookkeeping_columns(seen: Observed) -> Iterator[Advice]:
    """Find columns of batches, run order, map coordinates and positions in an image."""
    headings = {tuple(words_of(name)) for name in seen.part.columns}
    names = [
        name
        for name, column in zip(seen.features, seen.values.T, strict=True)
        if _is_design(name, column) or _is_place(words_of(name), column, headings)
    ]
    if seen.can_spare(names):
        observation = f"By their names and values, these describe the study and measure nothing: {listing(names)}."
        yield Advice(observation, {"ignore": names})


def _is_design(name: str, column: Array) -> bool:
    words = set(words_of(name))
    if words & listed_words("descriptive"):
        return True
    telling = words - listed_words("filler", "numbering")
    known = listed_words("design", "subjects")
    if words & listed_words("numbering"):
        known |= listed_words("numbered")
    is_named = (telling and telling <= known) or re.fullmatch(r"[A-Z]{1,3}ID", name)
    return bool(is_named) and not np.any(column % 1 > 0)


def _is_place(words: list[str], column: Array, headings: set[tuple[str, ...]]) -> bool:
    def has_partner(word: str, other: str) -> bool:
        return word in words and tuple(other if each == word else each for each in words) in headings

    telling = set(words) - listed_words("filler")
    if telling and telling <= listed_words("coordinate"):
        return True
    if words in (["x"], ["y"]):
        return {("x",), ("y",)} <= headings and bool(np.fmin.reduce(np.abs(column)) > LEAST_GRID_METRES)
    if AXES.intersection(words) and listed_words("position").intersection(words):
        return set(words) - AXES <= listed_words("position", "unit")
    pairs = (pair.split() for pair in listed_words("coordinate_pairs"))
    return any(has_partner(north, east) or has_partner(east, north) for north, east in pairs)


def error_columns(seen: Observed) -> Iterator[Advice]:
    """Find columns that give the error of the one before. They are judged together: a trace's error may exceed it."""
    columns = dict(zip(seen.features, seen.values.T, strict=True))
    measured_by = {error: name for error, name in _named_as_errors(seen.part.columns).items() if error in columns}
    fits = [_is_small_beside(columns[error], columns[name]) for error, name in measured_by.items() if name in columns]
    names = list(measured_by)
    if fits and np.mean(fits) >= 0.5 and seen.can_spare(names):
        observation = (
            f"These give the uncertainty of the column before them, and would count it twice: {listing(names)}."
        )
        yield Advice(observation, {"ignore": names})


def _named_as_errors(headings: Sequence[str]) -> dict[str, str]:
    """Each with the heading before it: "Fe Error" after "Fe", or "±" after each of several."""
    named, bare = {}, {}
    for before, heading in pairwise(headings):
        words = words_of(heading)
        if listed_words("error").isdisjoint(words):
            continue
        if _adds_error(words_of(before), words):
            named[heading] = before
        elif _is_bare(words) and not _is_bare(words_of(before)):
            bare[heading] = before
    return named | bare if len(bare) > 1 else named


def _adds_error(before: list[str], words: list[str]) -> bool:
    added, lost = set(Counter(words) - Counter(before)), set(before) - set(words)
    is_same_quantity = lost <= listed_words("unit") and not set(before) <= listed_words("unit")
    return (
        is_same_quantity
        and bool(added & listed_words("error"))
        and added <= listed_words("error", "error_filler", "unit")
    )


def _is_bare(words: list[str]) -> bool:
    letters = {word for word in words if not word.isdecimal()}
    return bool(letters) and letters <= listed_words("bare_error")


def _is_small_beside(errors: Array, values: Array) -> bool:
    """Above zero, unlike a count of mistakes, and mostly under half of the value."""
    both = ~np.isnan(errors + values)
    errors, values = errors[both], np.abs(values[both])
    return bool(both.any() and np.mean(errors > 0) >= 0.95 and np.mean(errors < values / 2) >= 0.5)


def doubtful_features(table: Table) -> Iterator[str]:
    """Warn of features that have no name, or the name of a summary."""
    features, part = table.measured.features, table.parts[0]
    doubts = {
        "it has no name in the header": [name for name in part.unnamed if part.headed and name in features],
        "its name suggests a summary of the others": [name for name in features if re.match(SURE_WORD, name)],
    }
    for doubt, names in doubts.items():
        if names and not part.chosen:
            yield f"Analysed as a feature, though {doubt}: {listing(names)}. If that is wrong, add it to `ignore`."
