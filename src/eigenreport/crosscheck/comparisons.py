"""All comparisons of one fit with others' fits to the same rows, and those of the LDA's own stages."""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif

from eigenreport.crosscheck.checks import (
    TEXTBOOK,
    Check,
    Diff,
    Remark,
    centred,
    judged,
    relative_gap,
    skipped,
    tolerance_for,
)
from eigenreport.crosscheck.lda import check_lda, check_shrinkage, residuals
from eigenreport.crosscheck.pca import check_pca, check_scalers
from eigenreport.crosscheck.textbook import check_textbook_lda, check_textbook_pca
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler
from eigenreport.methods.stepwise import F_TO_ENTER, F_TO_REMOVE, LEAST_TOLERANCE
from eigenreport.methods.summary import Summary
from eigenreport.methods.whitening import is_estimated
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.stages.reduction import Components, PlsComponents, SelectByF, Stepwise
from eigenreport.pipeline.training import ReducedLda

PLS_ITERATIONS = 2000


def compare_with_others(
    rows: Rows, summary: Summary, scaler: Scaler, pca: Pca, reduced_lda: ReducedLda, shrinkage: str | float
) -> Diff:
    """Check what was fitted to the prepared `rows`."""
    values, codes, reduction = rows.values, rows.codes, reduced_lda.reduction
    reduced, lda, inner = reduction.apply(rows).values, reduced_lda.of_features(summary), reduced_lda.inner
    if reduction.stages:  # give the inner axes the signs of the delivered ones
        axes = len(lda.eigenvalues)
        flips = np.sign(np.sum(inner.scores(reduced, axes) * lda.scores(values, axes), axis=0))
        inner = replace(inner, coefficients=inner.coefficients * flips)
    pca_checks, pca_scores = check_pca(values, scaler, pca)
    lda_checks, lda_scores = check_lda(reduced, codes, inner)
    checks = [
        *check_scalers(values, summary, scaler, rows.is_indicator),
        *pca_checks,
        *check_reduction(rows, reduction, scaler.scale),
        *lda_checks,
    ]
    if not lda.why_absent:
        seen = reduced_lda.inner_summary(summary)
        if reduced_lda.tuning.shrinks or is_estimated(shrinkage, int(seen.varying.sum()), seen.degrees_of_freedom):
            checks += check_shrinkage(reduced, codes, inner)
        all_match = all(check.verdict == "match" for check in lda_checks)
        if reduction.stages and lda_scores.shape[1] >= lda.kept and all_match:
            gap = relative_gap(lda.scores(values), lda_scores[:, : lda.kept])
            checks.append(judged("LDA", "scores from the features", gap, lda_checks[0].tolerance))
    checks += check_textbook_pca(values, scaler, pca) + check_textbook_lda(reduced, codes, inner)
    scores = pca.scores(values), pca_scores, lda.scores(values), lda_scores
    return Diff(checks, *(own[:, :2] for own in scores))


def check_reduction(rows: Rows, reduction: Preparation, scale: Array) -> list[Check]:
    """Compare the LDA's own stages with scikit-learn's. `scale` (p,) divides the features before a reduction."""
    checks = []
    for stage in reduction.stages:
        with warnings.catch_warnings(action="ignore"):
            if isinstance(stage, SelectByF):
                if isinstance(stage, Stepwise) and not stage.is_forced:
                    checks += _last_step(rows, stage)
                else:
                    checks.append(_selection(rows, stage))
                scale = scale[stage.kept]
            elif isinstance(stage, Components):
                checks += _components(rows, stage, scale)
        rows = Preparation([stage]).apply(rows)
    return checks


def _selection(rows: Rows, stage: SelectByF) -> Check:
    known = rows.codes != UNLABELLED
    statistics = f_classif(centred(rows.values[known]), rows.codes[known])[0]
    # As shares between 0 and 1, since an F without spread in the classes is infinite, or rounded to below zero.
    shares = np.nan_to_num(1 - 1 / (1 + np.abs(statistics) / len(rows.codes)))
    gap = max(np.delete(shares, stage.kept).max(initial=0) - shares[stage.kept].min(), 0)
    return judged("selection", "features", gap, 1e-8)


def _last_step(rows: Rows, stage: Stepwise) -> list[Check]:
    """Find, from the rows, Wilks' lambda of the kept features and whether a further step was due."""
    known, kept = rows.codes != UNLABELLED, stage.kept
    total, codes = centred(rows.values[known]), rows.codes[known]
    within = residuals(total, codes)
    spread = np.linalg.norm(within, axis=0)
    spread[spread <= 1e-9 * np.linalg.norm(rows.values[known], axis=0)] = np.inf  # too near to rounding to judge
    spread[kept] = np.linalg.norm(within[:, kept], axis=0)
    (left, inflation, slopes, size), (left_in_all, inflation_in_all, _, size_in_all) = (
        _regressed(own / spread, kept) for own in (within, total)
    )
    free = np.flatnonzero(left > 1.01 * LEAST_TOLERANCE)
    free = free[(inflation[:, None] + slopes[:, free] ** 2 / left[free] < 0.99 / LEAST_TOLERANCE).all(axis=0)]
    freedom, between = stage.freedom - len(kept), len(np.unique(codes)) - 1
    to_enter = (left_in_all[free] / left[free] - 1).max(initial=0) * freedom / between
    to_remove = (inflation / inflation_in_all - 1).min() * (freedom + 1) / between
    # Every kept feature may add its error to a determinant, magnified by its low tolerance.
    tolerance = tolerance_for(rows.values, spread / np.sqrt(len(codes))) * float(np.sqrt(inflation).sum())
    gaps = {
        "Wilks' lambda": abs(np.exp(size - size_in_all) - stage.moves[-1, -1]) / max(stage.moves[-1, -1], 1e-300),
        "last step": max(to_enter / F_TO_ENTER - 1, 1 - to_remove / F_TO_REMOVE, 0),
    }
    return [judged("selection", name, gap, tolerance, against=TEXTBOOK) for name, gap in gaps.items()]


def _regressed(values: Array, kept: Array) -> tuple[Array, Array, Array, float]:
    """Residual squares (p,), the inverse scatter's diagonal (q,), slopes (q, p), and the scatter's log determinant."""
    basis, triangle = np.linalg.qr(values[:, kept])
    inverse, along = np.linalg.inv(triangle), basis.T @ values
    size = 2 * np.log(np.abs(np.diag(triangle))).sum()
    return column_squares(values - basis @ along), column_squares(inverse.T), inverse @ along, size


def _components(rows: Rows, stage: Components, scale: Array) -> list[Check]:
    known = rows.codes != UNLABELLED if isinstance(stage, PlsComponents) else np.ones(len(rows.codes), bool)
    scaled, ours, count = centred(rows.values[known]) / scale, centred(stage.apply(rows)[known]), stage.weights.shape[1]
    tolerance = tolerance_for(rows.values / scale, scaled.std(axis=0).max())
    if not isinstance(stage, PlsComponents):
        theirs = PCA(count, svd_solver="full").fit(scaled).singular_values_
        return [judged("reduction", "PCA scores", relative_gap(np.linalg.norm(ours, axis=0), theirs), tolerance)]
    indicators = rows.codes[known, None] == np.unique(rows.codes[known])
    theirs = PLSRegression(count, scale=False, tol=1e-22, max_iter=PLS_ITERATIONS).fit(scaled, indicators.astype(float))
    if len(theirs.n_iter_) < count or max(theirs.n_iter_) >= PLS_ITERATIONS or np.isnan(stage.vip).any():
        return skipped("PLS", ["scores"], Remark("unsettled"))
    scores = theirs.x_scores_ * np.sign(np.sum(theirs.x_scores_ * ours, axis=0))
    return [judged("PLS", "scores", relative_gap(ours, scores), max(tolerance, 1e-6))]
