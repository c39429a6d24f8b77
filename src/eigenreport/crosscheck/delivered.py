"""Testing the delivered fit in its defining equations, by one pass over all rows that uses none of our summaries."""

import numpy as np

from eigenreport.crosscheck.checks import LOOSEST_TOLERANCE, TEXTBOOK, TOLERANCE, Check, Remark, judged, skipped
from eigenreport.methods.blocks import Array, Blocks, by_code
from eigenreport.methods.lda import Lda
from eigenreport.methods.linalg import EPSILON, column_squares
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler


class _Moments:
    """Sums over one group of rows, taken about a point that is claimed to be their mean."""

    def __init__(self, claimed_mean: Array, axes: Array) -> None:
        self.claimed_mean, self.axes, self.rows = claimed_mean, axes, 0
        self.sums, self.raw_squares, self.products = *np.zeros((2, len(axes))), np.zeros_like(axes)

    def add(self, values: Array) -> None:
        gaps = values - self.claimed_mean
        self.rows += len(gaps)
        self.sums += gaps.sum(axis=0)
        self.raw_squares += column_squares(gaps)
        self.products += gaps.T @ (gaps @ self.axes)

    @property
    def error_in_mean(self) -> Array:
        return self.sums / max(self.rows, 1)

    @property
    def squares(self) -> Array:
        """The diagonal (p,) of the scatter about the true mean."""
        return np.maximum(self.raw_squares - self.sums * self.error_in_mean, 0)

    @property
    def scatter_times_axes(self) -> Array:
        return self.products - np.outer(self.sums, self.error_in_mean @ self.axes)


def check_delivered_pca(blocks: Blocks, scaler: Scaler, pca: Pca, is_indicator: Array | None = None) -> list[Check]:
    """Hold the scaler and the PCA against the rows that they claim to describe."""
    whole = _Moments(pca.mean, pca.loadings / pca.scale[:, None])
    low, high = np.full((2, len(pca.mean)), [[np.inf], [-np.inf]])
    for values, _ in blocks():
        whole.add(values)
        low, high = np.minimum(low, values.min(axis=0)), np.maximum(high, values.max(axis=0))
    sizes = np.maximum(high, -low) @ np.abs(whole.axes) / np.sqrt(pca.eigenvalues[: pca.kept])
    return _judged("PCA", _pca_gaps(whole, scaler, pca, high - low, is_indicator), sizes, whole.rows)


def check_delivered_lda(blocks: Blocks, lda: Lda) -> list[Check]:
    """Hold the LDA against the rows that reach it."""
    if lda.why_absent:
        return []
    classes = [_Moments(lda.centre + offset, lda.coefficients) for offset in lda.offsets]
    for values, codes in blocks():
        for code, rows in by_code(values, codes):
            classes[code].add(rows)
    sizes = np.max([np.abs(own.claimed_mean) + 3 * np.sqrt(own.squares / own.rows) for own in classes], axis=0)
    return _judged("LDA", _lda_gaps(classes, lda), sizes @ np.abs(lda.coefficients), sum(own.rows for own in classes))


def _judged(method: str, gaps: dict[str, float], sizes: Array, rows: int) -> list[Check]:
    """`sizes` say, for each axis, how far the terms of a score exceed its spread; so many digits cancel."""
    tolerance = TOLERANCE + 64 * EPSILON * float(sizes.max())
    if not tolerance <= LOOSEST_TOLERANCE:
        return skipped(method, gaps, Remark("scores in last digits"), TEXTBOOK)
    remark = Remark("delivered", {"rows": rows})
    return [judged(method, quantity, gap, tolerance, remark, against=TEXTBOOK) for quantity, gap in gaps.items()]


def _pca_gaps(whole: _Moments, scaler: Scaler, pca: Pca, ranges: Array, is_indicator: Array | None) -> dict[str, float]:
    eigenvalues, deviations = pca.eigenvalues[: pca.kept], np.sqrt(whole.squares / whole.rows)
    scale = {"standard": deviations, "pareto": np.sqrt(deviations), "minmax": ranges}.get(scaler.method, 1.0)
    if scaler.method == "standard" and is_indicator is not None:
        scale = np.where(is_indicator, np.sqrt(np.abs(whole.claimed_mean + whole.error_in_mean)), scale)
    varying = deviations > 1e3 * EPSILON * np.sqrt(whole.rows) * np.abs(pca.mean)  # the others are left unscaled
    scale = np.where(varying, scale, pca.scale)
    covariance_times_axes = whole.scatter_times_axes / (whole.rows - 1) / scale[:, None]
    roots = np.sqrt(eigenvalues)
    of_scores = whole.axes.T @ whole.scatter_times_axes / (whole.rows - 1) / np.outer(roots, roots)
    total = np.sum(whole.squares / scale**2) / (whole.rows - 1)
    misplaced = np.abs(whole.error_in_mean @ whole.axes / roots).max()
    return {
        "eigenvalue equation": np.abs(covariance_times_axes - pca.loadings * eigenvalues).max() / eigenvalues[0],
        "covariance of scores": max(np.abs(of_scores - np.eye(pca.kept)).max(), misplaced),
        "total variance": abs(pca.eigenvalues.sum() / total - 1),
    }


def _lda_gaps(classes: list[_Moments], lda: Lda) -> dict[str, float]:
    rows, axes, finite = sum(own.rows for own in classes), lda.coefficients, ~lda.infinite
    errors = np.array([own.error_in_mean for own in classes])
    offsets = lda.offsets + errors
    offsets -= lda.priors @ offsets
    weighted = np.sqrt(rows * lda.priors)[:, None] * offsets
    within_squares = sum(own.squares for own in classes)
    target = np.where(lda.whitening.lent, lda.whitening.scale**2, within_squares * ~lda.whitening.flat)
    within = (1 - lda.shrinkage) * sum(own.scatter_times_axes for own in classes)
    within = within + lda.shrinkage * target[:, None] * axes
    between = weighted.T @ (weighted @ axes)
    # As S_B w = t (S_B + S_W) w with t = λ / (1 + λ), which covers infinite eigenvalues, on columns of unit scatter.
    norms = np.sqrt(within_squares + np.sum(weighted**2, axis=0))[:, None]
    misfit = (between - (between + within) / (1 + 1 / lda.eigenvalues)) / np.where(norms > 0, norms, np.inf)
    lengths = np.sqrt(np.sum(axes * (between + within), axis=0))
    of_scores = (axes.T @ within / (rows - len(classes)))[np.ix_(finite, finite)]
    misplaced = np.abs((offsets - lda.offsets) @ axes).max()
    return {
        "eigenvalue equation": np.max(np.abs(misfit) / lengths),
        "covariance of scores": max(np.abs(of_scores - np.eye(finite.sum())).max(initial=0), misplaced),
    }
