"""Bringing rows to a common size: each by its own values, or by a reference row learned from the training rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import plural
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows, Stream
from eigenreport.pipeline.stage import Domain, Stage
from eigenreport.pipeline.stages.imputation import column_means, column_medians


def divided(values: Array, divisors: Array) -> Array:
    """Divide each row of `values` (n, p) by its divisor (n,). That gives NaN where the divisor is not above 0."""
    return values / np.where(divisors > 0, divisors, np.nan)[:, None]


def _row_centred(values: Array) -> Array:
    shifted = values - values[:, :1]  # a row of equal values becomes exactly zero
    shifted -= shifted.mean(axis=1, keepdims=True)
    return shifted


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


class CentreRows(Stage):
    """Subtracts each row's mean, which is to logs what dividing by the total is to amounts."""

    name, short_name = "centre_rows", "centring each row"

    def apply(self, rows: Rows) -> Array:
        return _row_centred(rows.values)

    def sentence(self) -> str:
        return "Each observation's mean over the variables was subtracted from it."


class StandardNormalVariate(Stage):
    """Gives each row mean 0 and standard deviation 1."""

    name, short_name, source = "snv", "SNV", "barnes1989"
    domain = Domain("a row whose values are not all equal")

    def apply(self, rows: Rows) -> Array:
        shifted = _row_centred(rows.values)
        return divided(shifted, np.linalg.norm(shifted, axis=1) / np.sqrt(max(shifted.shape[1] - 1, 1)))

    def sentence(self) -> str:
        return "Each observation was normalised by the standard normal variate (SNV) transformation."


def _quotients(values: Array, reference: Array) -> np.ma.MaskedArray:
    """Each value over the reference's, for the features (n, q) where that is positive; masked unless the value is."""
    usable = reference > 0
    return np.ma.masked_where(~(values[:, usable] > 0), values[:, usable] / reference[usable])


@dataclass(frozen=True)
class SizeFactors(Stage):
    """DESeq2's median of ratios."""

    name, learns = "size_factors", True
    short_name, source = "division by size factors", "anders2010"
    divides_by_size = True
    domain = Domain("a count above 0 in a feature that has no zero among the training rows")

    reference: Array  # (p,) geometric means; 0 for a feature with a zero

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        sums, count = np.zeros(1), 0
        for rows in training():
            with np.errstate(divide="ignore"):
                sums, count = sums + np.log(np.maximum(rows.values, 0)).sum(axis=0), count + len(rows.values)
        if not np.isfinite(sums).any():
            raise Refusal(
                "`size_factors` needs a feature that is above 0 in every row, and there is none. Drop empty samples "
                "with `rows.drop`, or use `cpm` or `clr` in `transform`."
            )
        return cls(np.exp(sums / count))

    def apply(self, rows: Rows) -> Array:
        # The median is of the logs, as in DESeq2; that matters when two values share the middle.
        middle = np.ma.median(np.ma.log(_quotients(rows.values, self.reference)), axis=1)
        return divided(rows.values, np.exp(middle.filled(np.nan)))

    def sentence(self) -> str:
        used = plural(int(np.count_nonzero(self.reference)), "variable")
        return (
            "Each observation was divided by its size factor, by DESeq's median-of-ratios method on "
            f"the {used} without a zero."
        )


@dataclass(frozen=True)
class ProbabilisticQuotient(Stage):
    """Divides each row by its median quotient to the features' medians."""

    name, learns = "pqn", True
    short_name, source = "PQN", "dieterle2006"
    divides_by_size = True
    domain = Domain("a row with a value above 0 where the feature's median is too")

    reference: Array  # (p,)

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        if not ((medians := column_medians(training)) > 0).any():
            raise Refusal(
                "`pqn` needs a feature whose median is above 0, and there is none. In `transform`, put it "
                "before any log."
            )
        return cls(medians)

    def apply(self, rows: Rows) -> Array:
        return divided(rows.values, np.ma.median(_quotients(rows.values, self.reference), axis=1).filled(np.nan))

    def sentence(self) -> str:
        return "Dilution was corrected by probabilistic quotient normalisation (PQN) to the variables' medians."


@dataclass(frozen=True)
class ScatterCorrection(Stage):
    """Multiplicative scatter correction."""

    name, learns = "msc", True
    short_name, source = "MSC", "geladi1985"
    domain = Domain("a row that varies with the mean spectrum")

    reference: Array  # (p,)

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        return cls(column_means(training))

    def apply(self, rows: Rows) -> Array:
        level, centred = self.reference.mean(), _row_centred(rows.values)
        slopes = centred @ (self.reference - level) / np.sum((self.reference - level) ** 2)
        return centred / slopes[:, None] + level

    def sentence(self) -> str:
        return (
            "Multiplicative scatter correction (MSC) removed each observation's intercept and slope against the "
            "mean spectrum."
        )
