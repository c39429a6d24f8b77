"""Whether the features are correlated enough for their components to mean anything."""

from dataclasses import dataclass, field, replace

import numpy as np
import scipy

from eigenreport.base import limits
from eigenreport.design.design import Design
from eigenreport.design.linear_model import Anova
from eigenreport.design.specimens import Allowances, NotApplicable, Obstacle, Specimens, has_independent_rows
from eigenreport.methods.blocks import Array, Blocks
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.scatter import compressed
from eigenreport.methods.summary import Summary


@dataclass(frozen=True)
class Adequacy:
    """The Kaiser-Meyer-Olkin measure and Bartlett's test of sphericity, or why there are none."""

    kmo: float | None = None
    chi_square: float | None = None
    df: int | None = None
    p_value: float | None = None
    obstacle: Obstacle = field(default_factory=Obstacle)
    allowances: Allowances = field(default_factory=Allowances)


def adequacy(summary: Summary, design: Design, blocks: Blocks) -> Adequacy:
    """Measure how correlated the features are, in what the design's blocks leave of the specimens' means."""
    if not 1 < summary.varying.sum() < min(summary.rows, limits.MATRIX_FEATURES + 1):
        return Adequacy(obstacle=Obstacle("size"))
    try:
        if has_independent_rows(design):
            factor = summary.total()[:, summary.varying] / np.sqrt(summary.total_squares[summary.varying])
            return _measures(factor, summary.rows - 1)
        specimens = Specimens.of(design, blocks)
        anova = specimens.anova()
        measures = _measures(_residual_factor(anova, summary), anova.df_within)
    except NotApplicable as error:
        return Adequacy(obstacle=error.obstacle)
    return replace(measures, allowances=specimens.allowances())


def _residual_factor(anova: Anova, summary: Summary) -> Array:
    """A factor of the correlation matrix of the varying features' residuals."""
    if anova.df_within < summary.varying.sum():
        raise NotApplicable("little_freedom", df=anova.df_within)
    factor = np.zeros((0, summary.features))
    for _, residuals in anova.residuals():
        factor = compressed([factor, residuals])
    factor = factor[:, summary.varying]
    squares = column_squares(factor)
    if np.any(squares <= 1e-20 * summary.total_squares[summary.varying]):
        raise NotApplicable("features_in_blocks")
    return factor / np.sqrt(squares)


def _measures(factor: Array, freedom: int) -> Adequacy:
    """From a `factor` of the correlation matrix, which has `freedom` degrees of freedom."""
    features = factor.shape[1]
    _, roots, axes = np.linalg.svd(factor, full_matrices=False)
    if len(roots) < features or roots[-1] < 1e-6 * roots[0]:
        raise NotApplicable("collinear")
    inverse, apart = axes.T / roots**2 @ axes, ~np.eye(features, dtype=bool)
    plain = np.sum((factor.T @ factor)[apart] ** 2)
    partial = np.sum((inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)))[apart])
    chi_square = -(freedom - (2 * features + 5) / 6) * 2 * np.log(roots).sum()
    df = features * (features - 1) // 2
    kmo = plain / (plain + partial) if plain > 1e-20 else None
    return Adequacy(kmo, chi_square, df, scipy.special.chdtrc(df, max(chi_square, 0)))
