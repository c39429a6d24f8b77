"""The LDA's own stages beside scikit-learn's."""

import warnings

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif

from eigenreport.crosscheck.checks import Check, Remark, centred, judged, relative_gap, skipped, tolerance_for
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.stages.reduction import Components, PlsComponents, SelectByF

PLS_ITERATIONS = 2000


def check_reduction(rows: Rows, reduction: Preparation, scale: Array) -> list[Check]:
    """Compare the LDA's own stages with scikit-learn's. `scale` (p,) divides the features before a reduction."""
    checks = []
    for stage in reduction.stages:
        with warnings.catch_warnings(action="ignore"):
            if isinstance(stage, SelectByF):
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
