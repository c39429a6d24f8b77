"""Our scalers beside scikit-learn's."""

import numpy as np
from sklearn.preprocessing import MinMaxScaler, Normalizer, StandardScaler

from eigenreport.crosscheck.checks import TOLERANCE, Check, centred, judged, tolerance_for
from eigenreport.methods.blocks import Array
from eigenreport.methods.scaling import Scaler, fit_scaler
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.stages.normalisation import UnitLength

HOW = "Largest difference in a scaled value, as a share of its column's range."
BY_SHARE = "scikit-learn has no scaler for levels, so their 0/1 features are divided by the root of its means."


def check_scalers(values: Array, summary: Summary, used: Scaler, is_indicator: Array | None = None) -> list[Check]:
    """The scaler that was `used`, and the others that the report compares, on `values` (n, p)."""
    methods = ["standard", "minmax", "pareto"] if used.method == "pareto" else ["standard", "minmax"]
    is_indicator = np.zeros(values.shape[1], bool) if is_indicator is None else is_indicator
    scalers = [used if name == used.method else fit_scaler(summary, name, is_indicator) for name in methods]
    checks = [_check(values, scaler, summary, is_indicator) for scaler in scalers]
    rows = values[np.abs(values).max(axis=1) > 1e-14][:100]  # scikit-learn leaves shorter rows alone
    if len(rows):
        gap = np.abs(UnitLength().apply(Rows.of(rows)) - Normalizer().fit_transform(rows)).max()
        checks.append(judged("scaling", "l2", gap, TOLERANCE, "Largest difference in the first 100 unit rows."))
    return checks


def _check(values: Array, scaler: Scaler, summary: Summary, is_indicator: Array) -> Check:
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

    evidence = ""
    if (differing := gaps > tolerance).any() and not (differing & is_by_share).any():
        # Hold both to the definition: the spread that a scaled column must have, and its origin.
        spread, origin = (np.ptp, np.min) if scaler.method == "minmax" else (np.std, np.mean)
        wanted = np.sqrt(deviation[differing]) if scaler.method == "pareto" else 1.0
        our_miss, their_miss = (
            np.abs(spread(side, axis=0) / wanted - 1) + np.abs(origin(side, axis=0) / wanted)
            for side in (ours[:, differing], theirs[:, differing])
        )
        if np.all(our_miss <= tolerance) and np.all(their_miss > tolerance):
            evidence = (
                f"scikit-learn takes {differing.sum()} column(s) with a tiny spread for constant. Its scaled "
                f"values miss the required origin and spread by {their_miss.max():.1e}, ours by {our_miss.max():.1e}."
            )
    how = f"{HOW} {BY_SHARE}" if is_by_share.any() else HOW
    return judged("scaling", scaler.method, gaps.max(), tolerance, how, evidence)
