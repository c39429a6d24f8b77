"""Our scalers and our PCA beside scikit-learn's, and a test of its default solver."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

from eigenreport.crosscheck.checks import (
    TOLERANCE,
    Check,
    Remark,
    alignment,
    centred,
    judged,
    relative_gap,
    tolerance_for,
)
from eigenreport.methods.blocks import Array
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler, fit_scaler
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.stages.normalisation import UnitLength


def check_pca(values: Array, scaler: Scaler, ours: Pca) -> tuple[list[Check], Array]:
    """Compare our PCA with scikit-learn's. Return the checks, and its scores on our kept axes."""
    scaled = scaler.apply(values)
    theirs = PCA(svd_solver="full").fit(scaled)
    tolerance = tolerance_for(values / scaler.scale, centred(scaled).std(axis=0).max())
    roots = np.sqrt(theirs.explained_variance_)
    padding = (0, max(0, len(roots) - len(ours.eigenvalues)))
    turn = alignment(theirs.components_.T, ours.loadings, roots)
    scores = theirs.transform(scaled) @ turn
    gaps = {
        "eigenvalues": relative_gap(np.sqrt(np.pad(ours.eigenvalues, padding)), roots),
        "ratios": relative_gap(np.pad(ours.ratios, padding), theirs.explained_variance_ratio_),
        "axes": relative_gap(ours.loadings, theirs.components_.T @ turn),
        "scores": relative_gap(ours.scores(values), scores),
    }
    checks = [judged("PCA", quantity, gap, tolerance) for quantity, gap in gaps.items()]
    if len(values) > values.shape[1]:  # on wide tables the default is the exact solver
        checks.append(_check_default_solver(scaled, theirs.explained_variance_ratio_))
    return checks, scores


def _check_default_solver(scaled: Array, exact: Array) -> Check:
    with np.errstate(all="ignore"):
        default = PCA().fit(scaled).explained_variance_ratio_
    evidence = Remark("default solver", {"default": default[:3].tolist(), "exact": exact[:3].tolist()})
    return judged("PCA", "default solver", relative_gap(default, exact), 1e-6, evidence=[evidence])


def check_scalers(values: Array, summary: Summary, used: Scaler, is_indicator: Array | None = None) -> list[Check]:
    """Compare the scaler that was `used`, and the others that the report shows, with scikit-learn's."""
    methods = ["standard", "minmax", "pareto"] if used.method == "pareto" else ["standard", "minmax"]
    is_indicator = np.zeros(values.shape[1], bool) if is_indicator is None else is_indicator
    scalers = [used if name == used.method else fit_scaler(summary, name, is_indicator) for name in methods]
    checks = [_check_scaler(values, scaler, summary, is_indicator) for scaler in scalers]
    rows = values[np.abs(values).max(axis=1) > 1e-14][:100]  # scikit-learn leaves shorter rows alone
    if len(rows):
        gap = np.abs(UnitLength().apply(Rows.of(rows)) - Normalizer().fit_transform(rows)).max()
        checks.append(judged("scaling", "l2", gap, TOLERANCE))
    return checks


def _check_scaler(values: Array, scaler: Scaler, summary: Summary, is_indicator: Array) -> Check:
    deviation = centred(values).std(axis=0)
    tolerance = tolerance_for(values, deviation * summary.varying)
    is_by_share = is_indicator & (deviation > 0) & (scaler.method == "standard")
    if scaler.method == "minmax":
        theirs = MinMaxScaler().fit_transform(values)
    else:
        fitted = StandardScaler().fit(values)
        theirs = fitted.transform(values)
        theirs *= np.sqrt(fitted.scale_) if scaler.method == "pareto" else 1
        theirs[:, is_by_share] *= fitted.scale_[is_by_share] / np.sqrt(fitted.mean_[is_by_share])
    ours = scaler.apply(values)
    gaps = np.abs(ours - theirs).max(axis=0) / np.where(summary.varying, np.ptp(ours, axis=0), np.inf)

    evidence = []
    if (differing := gaps > tolerance).any() and not (differing & is_by_share).any():
        # Hold both to the definition: the spread that a scaled column must have, and its origin.
        spread, origin = (np.ptp, np.min) if scaler.method == "minmax" else (np.std, np.mean)
        wanted = np.sqrt(deviation[differing]) if scaler.method == "pareto" else 1.0
        our_miss, their_miss = (
            np.abs(spread(side, axis=0) / wanted - 1) + np.abs(origin(side, axis=0) / wanted)
            for side in (ours[:, differing], theirs[:, differing])
        )
        if np.all(our_miss <= tolerance) and np.all(their_miss > tolerance):
            facts = {"columns": differing.sum(), "theirs": their_miss.max(), "ours": our_miss.max()}
            evidence = [Remark("taken for constant", facts)]
    remarks = [Remark("levels by share")] if is_by_share.any() else []
    return judged("scaling", scaler.method, gaps.max(), tolerance, *remarks, evidence=evidence)
