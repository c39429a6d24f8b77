"""Columns that say where, when and in which batch, told by their names and confirmed by their values."""

import re
from collections.abc import Iterator

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.methods.blocks import Array
from eigenreport.reading.vocabulary import listed_words, words_of

AXES = {"x", "y", "z"}
LEAST_GRID_METRES = 10_000


def bookkeeping_columns(seen: Observed) -> Iterator[Advice]:
    """Batches, run order, map coordinates and positions in an image."""
    headings = {tuple(words_of(name)) for name in seen.part.columns}
    names = [
        name
        for name, column in zip(seen.features, seen.values.T, strict=True)
        if _is_design(name, column) or _is_place(words_of(name), column, headings)
    ]
    if seen.can_spare(names):
        saw = f"By their names and values, these describe the study and measure nothing: {listing(names)}."
        yield Advice(saw, {"ignore": names})


def _is_design(name: str, column: Array) -> bool:
    words = set(words_of(name))
    if words & listed_words("descriptive"):
        return True
    telling = words - listed_words("filler", "numbering")
    known = listed_words("design", "numbered") if words & listed_words("numbering") else listed_words("design")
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
