"""Our results beside the textbook's formulas, or the reason why those cannot be used on this table."""

from typing import Any

import numpy as np

from eigenreport import textbook
from eigenreport.base import limits
from eigenreport.crosscheck.checks import (
    TEXTBOOK,
    Check,
    Remark,
    alignment,
    centred,
    judged,
    relative_gap,
    skipped,
    tolerance_for,
)
from eigenreport.crosscheck.lda import residuals
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.linalg import EPSILON
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler

# Forming or inverting a matrix with this condition number leaves about half of the 16 digits.
WORST_CONDITION = 1e8
QUANTITIES = ("eigenvalues", "scores")


def _skipped(method: str, code: str, **facts: Any) -> list[Check]:
    return skipped(method, QUANTITIES, Remark(code, facts), TEXTBOOK)


def _judged(method: str, gaps: list[float], tolerance: float) -> list[Check]:
    return [judged(method, name, gap, tolerance, against=TEXTBOOK) for name, gap in zip(QUANTITIES, gaps, strict=True)]


def check_textbook_pca(values: Array, scaler: Scaler, ours: Pca) -> list[Check]:
    """Compare our fit to `values` (n, p) with `textbook.pca`."""
    if values.shape[1] > limits.MATRIX_FEATURES:
        return _skipped("PCA", "too wide for C", entries=values.shape[1] ** 2)
    theirs = textbook.pca(scaled := scaler.apply(values))
    largest, smallest = theirs.eigenvalues[[0, min(ours.kept, values.shape[1]) - 1]]
    if not smallest * WORST_CONDITION > largest:
        return _skipped("PCA", "ill-conditioned C", limit=1 / WORST_CONDITION)
    turn = alignment(theirs.eigenvectors, ours.loadings, np.sqrt(np.maximum(theirs.eigenvalues, 0)))
    padded = np.pad(ours.eigenvalues, (0, values.shape[1] - len(ours.eigenvalues)))
    tolerance = tolerance_for(values / scaler.scale, centred(scaled).std(axis=0).max())
    gaps = [relative_gap(padded, theirs.eigenvalues), relative_gap(ours.scores(values), theirs.scores @ turn)]
    return _judged("PCA", gaps, tolerance + 64 * EPSILON * largest / smallest)


def check_textbook_lda(values: Array, codes: Array, ours: Lda) -> list[Check]:
    """Compare our fit to `values` (n, p) and `codes` (n,) with `textbook.lda`."""
    if ours.why_absent:
        return _skipped("LDA", "no LDA", reason=ours.why_absent.name)
    values, codes = values[codes != UNLABELLED], codes[codes != UNLABELLED]
    features, freedom = values.shape[1], len(codes) - len(np.unique(codes))
    if features > freedom:
        return _skipped("LDA", "short of rows", features=features, freedom=freedom, is_shrunk=bool(ours.shrinkage))
    if features > limits.MATRIX_FEATURES:
        return _skipped("LDA", "too wide for S_W", entries=features**2)
    if ours.shrinkage:
        return _skipped("LDA", "no shrinkage")
    inside = residuals(values, codes)
    spread = inside.std(axis=0)
    condition = np.linalg.cond(inside / spread) ** 2 if np.all(spread > 0) else np.inf
    if condition > 1 / EPSILON**1.5:
        return _skipped("LDA", "singular S_W")
    if condition > WORST_CONDITION:
        return _skipped("LDA", "ill-conditioned S_W", condition=condition, digits=min(16, np.log10(condition)))
    # Units change no discriminant, but mixed ones would cost the general eigensolver its digits.
    theirs = textbook.lda(values / spread, codes, ours.priors)
    real = theirs.eigenvalues[: len(ours.eigenvalues)]
    if not real[-1] * WORST_CONDITION > real[0] * condition:
        return _skipped("LDA", "ill-conditioned product", largest=real[0], smallest=abs(real[-1]))
    # Tied eigenvectors of an asymmetric matrix come out in no particular relation, so compare what the axes span.
    scores, their_scores = ours.scores(values, len(real)), theirs.scores[:, : len(real)]
    mix = np.linalg.lstsq(their_scores, scores)[0]
    tied = np.abs(real[:, None] - real) <= 1e-5 * real[0]
    mix = np.where(tied.sum(axis=0) > 1, mix * tied, np.diag(np.sign(np.diag(mix))))
    padded = np.pad(ours.eigenvalues, (0, len(theirs.eigenvalues) - len(real)))
    tolerance = tolerance_for(values, spread) + 64 * EPSILON * condition * real[0] / real[-1]
    gaps = [relative_gap(padded, theirs.eigenvalues), relative_gap(scores, their_scores @ mix)]
    return _judged("LDA", gaps, tolerance)
