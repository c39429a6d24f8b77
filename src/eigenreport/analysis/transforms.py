"""Transforms of values and rows that come before both methods."""

from collections.abc import Callable, Sequence

import numpy as np

from eigenreport.analysis.blocks import Array
from eigenreport.messages import Refusal, quoted


class OutsideDomain(Refusal):
    """A value, or with `column` None a whole row, that a transform is not defined for."""

    def __init__(self, row: int, column: int | None, reason: str) -> None:
        super().__init__(reason)
        self.row, self.column, self.reason = row, column, reason

    def among(self, rows: Array, features: Sequence[str]) -> Refusal:
        """The refusal for values that were taken from `rows` of a table in memory."""
        column = "" if self.column is None else f", column {quoted(features[self.column])}"
        return Refusal(f"In row {rows[self.row] + 1}{column}: {self.reason}")


def _require_above(bound: float, values: Array, name: str, cure: str) -> None:
    if (outside := values <= bound).any():
        row, column = np.argwhere(outside)[0]
        reason = f"`{name}` needs values above {bound:g}, but meets {values[row, column]:g}. {cure}"
        raise OutsideDomain(int(row), int(column), reason)


def _divided(values: Array, divisors: Array, need: str) -> Array:
    if (outside := divisors <= 0).any():
        raise OutsideDomain(int(np.argmax(outside)), None, f"{need}. Remove the row or change `transform`.")
    return values / divisors[:, None]


def _log(values: Array) -> Array:
    _require_above(0, values, "log", "For zeros use `log1p`, or list them in `read.missing_values`.")
    return np.log(values)


def _log1p(values: Array) -> Array:
    _require_above(-1, values, "log1p", "Correct the value or change `transform`.")
    return np.log1p(values)


def _l2(values: Array) -> Array:
    return _divided(values, np.linalg.norm(values, axis=1), "`l2` cannot scale a row of zeros")


def _sum(values: Array) -> Array:
    return _divided(values, values.sum(axis=1), "`sum` needs a row total above 0")


def _snv(values: Array) -> Array:
    shifted = values - values[:, :1]  # a level row becomes exactly zero
    shifted -= shifted.mean(axis=1, keepdims=True)
    deviations = np.linalg.norm(shifted, axis=1) / np.sqrt(max(values.shape[1] - 1, 1))
    return _divided(shifted, deviations, "`snv` cannot scale a row whose values are all equal")


TRANSFORMS: dict[str, Callable[[Array], Array]] = {
    "l2": _l2,
    "sum": _sum,
    "snv": _snv,
    "log": _log,
    "log1p": _log1p,
}


def transformed(values: Array, names: Sequence[str]) -> Array:
    for name in names:
        values = TRANSFORMS[name](values)
    return values
