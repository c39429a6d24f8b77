"""Transforms that tame skewed measurements."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.stage import Domain, Stage


@dataclass(frozen=True)
class Log(Stage):
    """The natural logarithm of value + offset."""

    name = "log"
    takes_logs = True
    symbol: ClassVar[str] = "ln"
    function: ClassVar[np.ufunc] = np.log

    offset: float = 0

    @property
    def domain(self) -> Domain:
        cure = (
            f"For true zeros, as in counts, add an offset: `{{{self.name}: {{offset: 1}}}}`. If 0 means not "
            "found, list it in `read.missing_values` and set `missing: half-minimum`. `filter.min_value` drops "
            "features that are mostly 0."
        )
        return Domain(f"values above {0 - self.offset:g}", False, cure)

    @property
    def formula(self) -> str:
        return f"{self.symbol}(x + {self.offset:g})" if self.offset else f"{self.symbol}(x)"

    @property
    def short_name(self) -> str:
        return self.formula

    def apply(self, rows: Rows) -> Array:
        return self.function(rows.values + self.offset)

    def sentence(self) -> str:
        return f"Values were transformed to {self.formula}."


class Log2(Log):
    """The logarithm of value + offset to base 2."""

    name, symbol, function = "log2", "log2", np.log2


class Log10(Log):
    """The logarithm of value + offset to base 10."""

    name, symbol, function = "log10", "log10", np.log10


class CentredLogRatio(Log):
    """Each log less the mean of its row's logs."""

    name, source = "clr", "aitchison1982"

    @property
    def short_name(self) -> str:
        return f"the centred log-ratio of x + {self.offset:g}" if self.offset else "the centred log-ratio"

    def apply(self, rows: Rows) -> Array:
        logs = super().apply(rows)
        # An undefined log must not spoil the mean, so that a refusal names the very value at fault.
        return logs - np.nan_to_num(logs, posinf=0, neginf=0).mean(axis=1, keepdims=True)

    def sentence(self) -> str:
        return f"Values were transformed to centred log-ratios (CLR): {self.formula} less its mean in the observation."


class Log1p(Stage):
    """The natural logarithm of 1 + value."""

    name, offset, short_name = "log1p", 1, "ln(x + 1)"
    takes_logs = True
    domain = Domain("values above -1", False, "Correct the value or change `transform`.")

    def apply(self, rows: Rows) -> Array:
        return np.log1p(rows.values)

    def sentence(self) -> str:
        return "Values were transformed to ln(x + 1)."


class SquareRoot(Stage):
    """The square root."""

    name, short_name = "sqrt", "the square root"
    domain = Domain("values of 0 or more", False, "Correct the value or change `transform`.")

    def apply(self, rows: Rows) -> Array:
        return np.sqrt(rows.values)

    def sentence(self) -> str:
        return "Values were transformed to their square roots."
