"""Stages that keep some of the features."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares
from eigenreport.pipeline.rows import Rows, Stream
from eigenreport.pipeline.stage import Stage


@dataclass(frozen=True)
class Selection(Stage):
    """Keeps the columns at `kept`, in the table's order."""

    learns = True
    spares_indicators = changes_values = False

    kept: Array  # (q,) positions
    out_of: int

    @classmethod
    def best(cls, merits: Array, count: int) -> Self:
        """Of equally good features, the first are kept."""
        return cls(np.sort(np.argsort(-merits, kind="stable")[:count]), len(merits))

    def apply(self, rows: Rows) -> Array:
        return rows.values[:, self.kept]

    def features(self, names: Sequence[str]) -> Sequence[str]:
        return [names[at] for at in self.kept]

    def indicators(self, is_indicator: Array | None) -> Array | None:
        return None if is_indicator is None else is_indicator[self.kept]


class TopVariance(Selection):
    """The features that vary most."""

    name = "top_variance"

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        origin, sums, squares, count = None, np.zeros(1), np.zeros(1), 0
        for rows in training():
            origin = rows.values[0] if origin is None else origin  # sums about a row keep their digits at any offset
            gaps = rows.values - origin
            sums, squares, count = sums + gaps.sum(axis=0), squares + column_squares(gaps), count + len(gaps)
        return cls.best(squares - sums**2 / count, option)

    def sentence(self) -> str:
        if len(self.kept) == self.out_of:
            return f"Selection by variance kept all {self.out_of:,} variables."
        return f"Of {self.out_of:,} variables, the {len(self.kept):,} with the largest variance were kept."
