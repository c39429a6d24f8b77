"""Stages that keep some of the features, or replace them by PCA or PLS components.

All but `top_variance` serve the LDA alone. Those are linear, so they are fitted from a summary, and fold into the
LDA's coefficients.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from eigenreport.base.spelling import axis_names, plural
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.pca import leading_axes
from eigenreport.methods.pls import fit_pls
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.stepwise import F_TO_ENTER, F_TO_REMOVE, LEAST_TOLERANCE, Move, partial_f, stepwise
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.rows import Rows, Stream, indicators_of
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
        """Keep the `count` features with the highest `merits`, and of equally good ones the first."""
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


class ReductionOptions(NamedTuple):
    """The option of these stages. It brings the training rows' summary, which spares them a pass."""

    summary: Summary
    columns: float = 0  # how many come out; for a PCA, a number below 1 is the share of variance to reach
    scaling: str = "none"
    freedom_removed: int = 0  # by the stages before


def separation(within: Array, between: Array) -> Array:
    """Compute each feature's share (p,) of scatter that lies between classes, which ranks features as F does."""
    total = within + between
    return between / np.where(total > 0, total, np.inf)


class SelectByF(Selection):
    """The features whose class means differ most, for their spread."""

    name = "select"

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        summary = option.summary
        return cls.best(
            separation(summary.within_squares, summary.between_squares) * summary.varying, int(option.columns)
        )

    def summarised(self, summary: Summary) -> Summary:
        """Derive the summary of what comes out from that of what goes in."""
        return summary.of_columns(self.kept)

    def pulled_back(self, coefficients: Array) -> Array:
        """Turn coefficients (q, d) of what comes out into those (p, d) of what goes in."""
        whole = np.zeros((self.out_of, coefficients.shape[1]))
        whole[self.kept] = coefficients
        return whole

    def sentence(self) -> str:
        if len(self.kept) == self.out_of:
            return f"For the LDA, selection by one-way ANOVA kept all {plural(self.out_of, 'variable')}."
        return (
            f"For the LDA, we selected the {plural(len(self.kept), 'variable')} with the largest one-way ANOVA F, of "
            f"{self.out_of:,}."
        )


@dataclass(frozen=True)
class Stepwise(SelectByF):
    """The features that each add to the others' separation of the classes."""

    name = "stepwise"

    moves: Array  # (steps, 4), with the fields of `Move`
    freedom: int  # within classes, before any feature entered
    is_forced: bool  # no feature could enter, so the strongest was kept

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        summary = option.summary
        freedom = max(summary.degrees_of_freedom - option.freedom_removed, 0)
        moves = stepwise(summary, freedom)
        if is_forced := not moves:
            (best,) = SelectByF.fit(training, option._replace(columns=1)).kept
            within, between = summary.within_squares[best], summary.between_squares[best]
            with np.errstate(all="ignore"):  # F is infinite or undefined without spread in the classes
                alone = within / (within + between)
                f = partial_f(alone, len(summary.between(summary.class_counts)), freedom) if freedom else np.nan
            moves = [Move(best, True, float(f), alone)]
        kept = np.flatnonzero(np.bincount([move.feature for move in moves]) % 2)  # entered once more than removed
        return cls(kept, summary.features, np.array(moves, float), freedom, is_forced)

    def sentence(self) -> str:
        outcome = (
            f"let none of {plural(self.out_of, 'variable')} enter, so the strongest was kept"
            if self.is_forced
            else f"kept {len(self.kept):,} of {plural(self.out_of, 'variable')}"
        )
        return (
            f"For the LDA, stepwise selection by Wilks' lambda (F to enter {F_TO_ENTER}, F to remove {F_TO_REMOVE}, "
            f"tolerance {LEAST_TOLERANCE}) {outcome}."
        )


@dataclass(frozen=True)
class Components(Stage):
    """Replaces the features by their leading principal components."""

    name, learns = "pca", True
    spares_indicators = False
    noun: ClassVar[str] = "principal component"

    centre: Array  # (p,)
    weights: Array  # (p, a), in the input's units

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        if not option.summary.varying.any():  # as in a fold of one row. The LDA will have no axis
            return cls(option.summary.mean, np.eye(option.summary.features, 1))
        scaler = fit_scaler(option.summary, option.scaling, indicators_of(training))
        return cls(option.summary.mean, leading_axes(option.summary, scaler, option.columns) / scaler.scale[:, None])

    def apply(self, rows: Rows) -> Array:
        return (rows.values - self.centre) @ self.weights

    def features(self, names: Sequence[str]) -> Sequence[str]:
        return axis_names(f"{self.name.upper()} component ", self.weights.shape[1])

    def indicators(self, is_indicator: Array | None) -> None:
        return None

    def summarised(self, summary: Summary) -> Summary:
        """Derive the summary of what comes out from that of what goes in."""
        return summary.projected(self.centre, self.weights)

    def pulled_back(self, coefficients: Array) -> Array:
        """Turn coefficients (q, d) of what comes out into those (p, d) of what goes in."""
        return self.weights @ coefficients

    def sentence(self, subject: str = "For the LDA, the variables") -> str:
        return f"{subject} were reduced to {plural(self.weights.shape[1], self.noun)}."


@dataclass(frozen=True)
class PlsComponents(Components):
    """Replaces the features by PLS components of the class indicators."""

    name, noun = "pls", "partial least squares (PLS) component"

    vip: Array  # (p,)

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        scale = fit_scaler(option.summary, option.scaling, indicators_of(training)).scale
        pls = fit_pls(option.summary, scale, int(option.columns))
        if not pls.explained.size:  # the class means are equal, which the LDA will say
            return cls(option.summary.mean, np.eye(len(scale), 1), np.full(len(scale), np.nan))
        return cls(option.summary.mean, pls.rotation / scale[:, None], pls.vip)


LinearStage = SelectByF | Components
REDUCTIONS: dict[str, type[Components]] = {"pca": Components, "pls": PlsComponents}
