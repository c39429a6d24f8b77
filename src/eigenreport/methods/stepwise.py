"""Stepwise selection by Wilks' lambda, as SPSS does it.

Regress a feature on the chosen ones twice: within the classes, and over all rows. The ratio of the two residual sums of
squares is its partial lambda, by which Wilks' lambda is multiplied when it enters. Its F is that of an analysis of
covariance, with the chosen features as covariates.
"""

from typing import NamedTuple

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.summary import Summary
from eigenreport.methods.whitening import within_scale

F_TO_ENTER, F_TO_REMOVE = 3.84, 2.71
LEAST_TOLERANCE = 0.001  # the share of a feature's scatter within classes that the other chosen ones must leave


class Move(NamedTuple):
    """One feature's entry or removal."""

    feature: int
    is_entry: bool
    f: float
    wilks_lambda: float  # of the features that are chosen after it


class Sweep:
    """The regressions of all p features on q chosen ones. It works on a `factor` (r, p) of their scatter."""

    def __init__(self, factor: Array) -> None:
        self.factor = factor
        self.chosen: list[int] = []
        self.slopes = np.zeros((0, factor.shape[1]))  # (q, p)
        self.residuals = factor.copy()  # (r, p) what the chosen features leave of each
        # (q, q) of the chosen features' scatter. Its diagonal is 1 over what the other chosen ones leave of each.
        self.inverse = np.zeros((0, 0))

    def enter(self, feature: int) -> None:
        """Regress every feature on the part of this one that is new."""
        new = self.residuals[:, feature]
        squares = new @ new
        slopes, weights = new @ self.residuals / squares, np.append(-self.slopes[:, feature], 1)
        self.slopes = np.pad(self.slopes, ((0, 1), (0, 0))) + np.outer(weights, slopes)
        self.inverse = np.pad(self.inverse, (0, 1)) + np.outer(weights, weights) / squares
        self.residuals -= np.outer(new, slopes)
        self.chosen.append(feature)

    def remove(self, feature: int) -> None:
        """Undo `enter`, as if this feature had been the last."""
        at = self.chosen.index(feature)
        squares = 1 / self.inverse[at, at]
        slopes, weights, others = self.slopes[at], self.inverse[at] * squares, np.arange(len(self.chosen)) != at
        self.slopes = (self.slopes - np.outer(weights, slopes))[others]
        self.inverse = (self.inverse - np.outer(weights, weights) / squares)[np.ix_(others, others)]
        self.residuals += np.outer(self.factor[:, self.chosen] @ weights, slopes)
        self.chosen.remove(feature)


def stepwise(summary: Summary, freedom: int) -> list[Move]:
    """List the moves, given the degrees of `freedom` within classes. There are none if no feature can enter."""
    # In these units, a residual within classes is a tolerance. A feature without spread in the classes has none.
    scale, is_flat = within_scale(summary)
    scale[is_flat] = np.inf
    between = summary.between(summary.class_counts) / scale
    if not len(between):  # as in a fold with one class
        return []
    within = Sweep(summary.within / scale)
    total = Sweep(np.vstack([within.factor, between]))

    moves: list[Move] = []
    seen: set[frozenset[int]] = {frozenset()}
    while move := _next_move(within, total, len(between), freedom, moves[-1].wilks_lambda if moves else 1.0):
        after = frozenset(within.chosen) ^ {move.feature}
        if after in seen:  # since F_TO_REMOVE < F_TO_ENTER, only rounding could lead in a circle
            break
        seen.add(after)
        moves.append(move)
        for sweep in (within, total):
            (sweep.enter if move.is_entry else sweep.remove)(move.feature)
    return moves


def partial_f(partial_lambda: Array, df_between: int, df_within: int) -> Array:
    """Turn partial lambdas into F ratios."""
    return (1 / partial_lambda - 1) * df_within / df_between


def _next_move(within: Sweep, total: Sweep, df_between: int, freedom: int, wilks_lambda: float) -> Move | None:
    """The weakest feature's removal if it is too weak, or else the entry of the strongest that may enter."""
    chosen, inflation = within.chosen, np.diag(within.inverse)
    if chosen:
        partial = np.diag(total.inverse) / inflation
        f = partial_f(partial, df_between, freedom - len(chosen) + 1)
        if f[weakest := np.argmin(f)] < F_TO_REMOVE:
            return Move(chosen[weakest], False, f[weakest], wilks_lambda / partial[weakest])

    tolerance = column_squares(within.residuals)
    free = np.flatnonzero(tolerance >= LEAST_TOLERANCE)  # which rules out the chosen, the constant and the copies
    partial = tolerance[free] / column_squares(total.residuals)[free]
    f = partial_f(partial, df_between, freedom - len(chosen))
    strong = np.flatnonzero(f >= F_TO_ENTER)
    # An entry also lowers the tolerances of the chosen features, which are 1 over their inflation.
    inflated = inflation[:, None] + within.slopes[:, free[strong]] ** 2 / tolerance[free[strong]]
    allowed = strong[(inflated <= 1 / LEAST_TOLERANCE).all(axis=0)]
    if not allowed.size or len(chosen) >= freedom:
        return None
    best = allowed[np.argmax(f[allowed] >= f[allowed].max() * (1 - 1e-9))]  # of equals, the first
    return Move(int(free[best]), True, f[best], wilks_lambda * partial[best])
