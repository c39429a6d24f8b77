"""Checks for columns that measure nothing, which go by the words in a heading and only then by the numbers."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.vocabulary import listed_words, words_of

AXES, LEAST_GRID_METRES = {"x", "y", "z"}, 10_000


def bookkeeping_columns(seen: Observed) -> Iterator[Advice]:
    """Find batches, years and places, which their numbers alone do not tell from measurements."""
    headings = {frozenset(words_of(name)) for name in seen.part.columns}
    columns = zip(seen.features, seen.values.T, strict=True)
    names = [name for name, column in columns if _is_bookkeeping(set(words_of(name)), column, headings)]
    yield from seen.ignoring(names, "By their names and values, these describe the study and measure nothing")


def _is_bookkeeping(words: set[str], column: Array, headings: set[frozenset[str]]) -> bool:
    telling = words - listed_words("filler", "numbering")
    if "metadata" in words or (telling and telling <= listed_words("coordinate")):
        return True
    numbered = ["numbered"] if words & listed_words("numbering") else []
    if telling and telling <= listed_words("design", "subjects", *numbered):
        return not np.any(column % 1 > 0)
    if words in ({"x"}, {"y"}):
        return words ^ {"x", "y"} in headings and bool(np.fmin.reduce(np.abs(column)) > LEAST_GRID_METRES)
    if words & AXES and words & listed_words("position"):
        return words - AXES <= listed_words("position", "unit")
    pairs = (set(pair.split()) for pair in listed_words("coordinate_pairs"))
    return any(len(words & pair) == 1 and words ^ pair in headings for pair in pairs)


def error_columns(seen: Observed) -> Iterator[Advice]:
    """Find columns that give the error of the one before. They are judged together: a trace's error may exceed it."""
    columns, fits = dict(zip(seen.features, seen.values.T, strict=True)), {}
    for before, name in pairwise(seen.part.columns):
        if name in columns and _names_error(words_of(before), words_of(name)):
            # Above zero, unlike a count of mistakes, and mostly under half of the value.
            errors, values = columns[name], np.abs(columns.get(before, np.inf))
            fits[name] = np.mean(errors <= 0) <= 0.05 and np.sum(errors < values / 2) > np.sum(errors >= values / 2)
    if 2 * sum(fits.values()) >= len(fits):
        yield from seen.ignoring(list(fits), "These give the uncertainty of the column before them")


def _names_error(before: list[str], words: list[str]) -> bool:
    """Such as "Fe Error" or "±" after "Fe ppm"."""
    added = {word for word in Counter(words) - Counter(before) if not word.isdecimal()}
    added, quantity = added - listed_words("error_filler", "unit"), set(before) - listed_words("unit")
    if quantity.isdisjoint(words):
        return bool(added) and added <= listed_words("bare_error")
    return bool(added) and added <= listed_words("error") and quantity <= set(words)


def unnamed_features(table: Table) -> Iterator[str]:
    """Warn of features that have no name."""
    part = table.parts[0]
    if part.headed and not part.chosen and (names := [name for name in part.unnamed if name in table.features]):
        yield f"Analysed as a feature, though it has no name: {listing(names)}. If that is wrong, add it to `ignore`."
