"""Bringing rows to a common size, each by its own values alone."""

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.stage import Domain, Stage


def divided(values: Array, divisors: Array) -> Array:
    """Each row of `values` (n, p) over its divisor (n,); NaN where that is not above 0."""
    return values / np.where(divisors > 0, divisors, np.nan)[:, None]


class UnitLength(Stage):
    """Divides each row by its Euclidean length."""

    name, short_name = "l2", "scaling rows to unit length"
    domain = Domain("a row that is not all 0")

    def apply(self, rows: Rows) -> Array:
        return divided(rows.values, np.linalg.norm(rows.values, axis=1))

    def sentence(self) -> str:
        return "Each observation was scaled to unit length."


class UnitTotal(Stage):
    """Divides each row by its total."""

    name, short_name = "sum", "scaling rows to a total of 1"
    divides_by_size = True
    domain = Domain("a row total above 0")

    def apply(self, rows: Rows) -> Array:
        return divided(rows.values, rows.values.sum(axis=1))

    def sentence(self) -> str:
        return "Each observation was normalised to a total of 1 (total sum scaling)."


class CountsPerMillion(UnitTotal):
    """Brings each row's total to a million."""

    name, short_name = "cpm", "scaling to counts per million"

    def apply(self, rows: Rows) -> Array:
        return 1e6 * super().apply(rows)

    def sentence(self) -> str:
        return "Each observation was scaled to counts per million (CPM)."


class Hellinger(UnitTotal):
    """The square root of each value's share of its row."""

    name, short_name, source = "hellinger", "the Hellinger transformation", "legendre2001"
    domain = Domain("values of 0 or more, with a row total above 0")

    def apply(self, rows: Rows) -> Array:
        return np.sqrt(super().apply(rows))

    def sentence(self) -> str:
        return "Values were Hellinger-transformed, to the square roots of their shares of the observation's total."


class StandardNormalVariate(Stage):
    """Gives each row mean 0 and standard deviation 1."""

    name, short_name, source = "snv", "SNV", "barnes1989"
    domain = Domain("a row whose values are not all equal")

    def apply(self, rows: Rows) -> Array:
        shifted = rows.values - rows.values[:, :1]  # a row of equal values becomes exactly zero
        shifted -= shifted.mean(axis=1, keepdims=True)
        return divided(shifted, np.linalg.norm(shifted, axis=1) / np.sqrt(max(shifted.shape[1] - 1, 1)))

    def sentence(self) -> str:
        return "Each observation was normalised by the standard normal variate (SNV) transformation."
