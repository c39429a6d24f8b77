"""Whether the features are correlated enough for their components to mean anything."""

from typing import Any

import numpy as np
from scipy import stats

from eigenreport.base import limits
from eigenreport.design.anova import Anova, NotApplicable, Specimens
from eigenreport.design.design import Design
from eigenreport.methods.blocks import Array, Blocks
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.scatter import compressed
from eigenreport.methods.summary import Summary


def adequacy(summary: Summary) -> dict[str, Any]:
    """The Kaiser-Meyer-Olkin measure and Bartlett's test of sphericity. Null, with a `note`, if undefined."""
    if not _has_room(summary):
        return _absent(
            f"KMO and Bartlett's test need 2 to {limits.MATRIX_FEATURES:,} features, and more rows than features."
        )
    factor = summary.total()[:, summary.varying] / np.sqrt(summary.total_squares[summary.varying])
    return _measures(factor, summary.rows - 1)


def adequacy_under_design(summary: Summary, design: Design, blocks: Blocks) -> dict[str, Any]:
    """The same for what the blocks leave of the specimens' means. The `note` says what was allowed for."""
    if not _has_room(summary):
        return adequacy(summary)
    try:
        anova = Anova(Specimens.of(design, blocks))
    except NotApplicable as reason:
        return _absent(f"KMO and Bartlett's test are left out: {reason}.")
    if anova.df_within < summary.varying.sum():
        return _absent(
            f"KMO and Bartlett's test are left out: the design leaves fewer degrees of freedom ({anova.df_within:,}) "
            "than features."
        )
    factor = np.zeros((0, summary.features))
    for residuals, _ in anova.residuals():
        factor = compressed([factor, residuals])
    factor = factor[:, summary.varying]
    squares = column_squares(factor)
    if np.any(squares <= 1e-20 * summary.total_squares[summary.varying]):
        return _absent("KMO and Bartlett's test are left out: the design leaves nothing of some features.")
    note = f"KMO and Bartlett's test are computed {anova.specimens.allowances()}."
    return _measures(factor / np.sqrt(squares), anova.df_within, note)


def _has_room(summary: Summary) -> bool:
    return 1 < int(summary.varying.sum()) < min(summary.rows, limits.MATRIX_FEATURES + 1)


def _absent(note: str) -> dict[str, Any]:
    return dict.fromkeys(["kmo", "chi_square", "df", "p_value"]) | {"note": note}


def _measures(factor: Array, freedom: int, note: str = "") -> dict[str, Any]:
    """From a `factor` of the correlation matrix, which has `freedom` degrees of freedom."""
    features = factor.shape[1]
    _, roots, axes = np.linalg.svd(factor, full_matrices=False)
    if len(roots) < features or roots[-1] < 1e-6 * roots[0]:
        return _absent("KMO and Bartlett's test do not exist here: some features are combinations of others.")
    inverse, apart = axes.T / roots**2 @ axes, ~np.eye(features, dtype=bool)
    plain = np.sum((factor.T @ factor)[apart] ** 2)
    partial = np.sum((inverse**2 / np.outer(np.diag(inverse), np.diag(inverse)))[apart])
    chi_square = -(freedom - (2 * features + 5) / 6) * 2 * np.log(roots).sum()
    df = features * (features - 1) // 2
    kmo = plain / (plain + partial) if plain > 1e-20 else None
    return {"kmo": kmo, "chi_square": chi_square, "df": df, "p_value": stats.chi2.sf(chi_square, df), "note": note}
