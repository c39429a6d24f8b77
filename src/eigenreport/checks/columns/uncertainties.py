"""Columns that give the error of the measurement beside them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.methods.blocks import Array
from eigenreport.reading.vocabulary import listed_words, words_of


def error_columns(seen: Observed) -> Iterator[Advice]:
    """They are judged together, since the error of a trace may well exceed it."""
    columns = dict(zip(seen.features, seen.values.T, strict=True))
    measured_by = {error: name for error, name in _named_as_errors(seen.part.columns).items() if error in columns}
    fits = [_is_small_beside(columns[error], columns[name]) for error, name in measured_by.items() if name in columns]
    names = list(measured_by)
    if fits and np.mean(fits) >= 0.5 and seen.can_spare(names):
        saw = f"These give the uncertainty of the column before them, and would count it twice: {listing(names)}."
        yield Advice(saw, {"ignore": names})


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
