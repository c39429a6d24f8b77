"""What each numeric column holds, counted block by block."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from eigenreport.methods.blocks import Array


@dataclass(frozen=True)
class Census:
    """Counts and extremes, with an entry for each column."""

    numbers: Array
    low: Array
    high: Array
    whole: Array  # only whole numbers
    rising: Array  # whole, and each above the one before
    total: Array
    last: Array

    @classmethod
    def of(cls, values: Array) -> "Census":
        """`values` is columns by rows."""
        present = ~np.isnan(values)
        # Few columns are whole in their first rows, and only those need a full look.
        whole = ~np.any(values[:, :8] % 1 > 0, axis=1)
        whole[whole] = ~np.any(np.floor(values[whole]) < values[whole], axis=1)
        rising = whole.copy()
        rising[whole] = np.all(np.diff(values[whole], axis=1) > 0, axis=1) & present[whole].all(axis=1)
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        total = values.sum(axis=1) if present.all() else np.nansum(values, axis=1)
        return cls(np.count_nonzero(present, axis=1), low, high, whole, rising, total, values[:, -1].copy())

    def followed_by(self, other: "Census", *, same_file: bool = True) -> "Census":
        """The census of these rows and then the `other` ones."""
        goes_on = other.low > self.last if same_file else True
        return Census(
            self.numbers + other.numbers,
            np.fmin(self.low, other.low),
            np.fmax(self.high, other.high),
            self.whole & other.whole,
            self.rising & other.rising & goes_on,
            self.total + other.total,
            other.last,
        )

    def of_columns(self, columns: Sequence[int]) -> "Census":
        """The census of just these columns."""
        return Census(*(getattr(self, field.name)[columns] for field in fields(self)))
