"""Filling gaps with a value learned for each feature."""

import tempfile
from dataclasses import dataclass
from functools import reduce
from typing import Any, ClassVar, Self

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows, Stream, as_blocks, indicators_of
from eigenreport.pipeline.stage import Stage


@dataclass(frozen=True)
class Imputation(Stage):
    """Replaces each gap by its feature's `fill`."""

    learns = True
    spares_indicators = changes_values = False
    words: ClassVar[str]
    words_for_levels: ClassVar[str] = "its level's share of the other observations"

    fill: Array  # (p,)

    @staticmethod
    def estimate(training: Stream) -> Array:
        """Learn a value (p,) for each feature's gaps, or NaN where the rows give none."""
        raise NotImplementedError

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        # A training fold may hold no value to go by. Any positive constant then serves.
        return cls(np.nan_to_num(cls.estimate(training), nan=1.0))

    def apply(self, rows: Rows) -> Array:
        return np.where(np.isnan(rows.values), self.fill, rows.values)

    def sentence(self) -> str:
        return f"Missing values were replaced by {self.words}."


def column_means(training: Stream) -> Array:
    """Average each feature (p,) over the values that are present."""
    origin, sums, counts = np.full(1, np.nan), np.zeros(1), np.zeros(1)
    for values, _ in as_blocks(training)():
        # Summing about a value of the column keeps a constant column exactly constant.
        origin = np.where(np.isnan(origin), np.fmax.reduce(values, axis=0), origin)
        shifted, is_gap = values - origin, np.isnan(values)
        shifted[is_gap] = 0
        sums, counts = sums + shifted.sum(axis=0), counts + len(values) - is_gap.sum(axis=0)
    return origin + sums / np.maximum(counts, 1)


def column_medians(training: Stream) -> Array:
    """Find exact medians (p,). A large table is turned on disk, so that memory holds few columns at a time."""
    with tempfile.SpooledTemporaryFile(max_size=64_000_000) as spill:
        stored = []
        for values, _ in as_blocks(training)():
            stored.append((spill.tell(), len(values)))
            spill.write(values.T.tobytes())
        features, rows = values.shape[1], sum(length for _, length in stored)
        medians, step = np.empty(features), max(1, 4_000_000 // rows)
        for first in range(0, features, step):
            width = min(step, features - first)
            columns, at = np.empty((width, rows)), 0
            for start, length in stored:
                spill.seek(start + 8 * first * length)
                columns[:, at : at + length] = np.frombuffer(spill.read(8 * width * length)).reshape(width, -1)
                at += length
            present = np.count_nonzero(~np.isnan(columns), axis=1)
            columns.sort(axis=1)  # gaps sort last
            middle = np.column_stack([(present - 1) // 2, present // 2])
            medians[first : first + width] = np.take_along_axis(columns, middle, axis=1).mean(axis=1)
    return medians


class Mean(Imputation):
    """Fills each gap with its feature's mean."""

    name, words = "mean", "the variable's mean"
    estimate = staticmethod(column_means)


class Median(Imputation):
    """Fills each gap with its feature's median."""

    name, words = "median", "the variable's median"
    words_for_levels = "its own median"
    estimate = staticmethod(column_medians)


class HalfMinimum(Imputation):
    """Fills gaps that mean "too little to detect" with half of the feature's smallest positive value."""

    name, words = "half-minimum", "half of the variable's smallest positive value"

    @staticmethod
    def estimate(training: Stream) -> Array:
        lowest = (np.min(rows.values, axis=0, where=rows.values > 0, initial=np.inf) for rows in training())
        halves = np.nan_to_num(reduce(np.minimum, lowest), posinf=np.nan) / 2
        is_indicator = indicators_of(training)  # a level cannot be too little to detect
        return halves if is_indicator is None else np.where(is_indicator, column_means(training), halves)
