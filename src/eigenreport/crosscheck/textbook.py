"""Our results beside the textbook's formulas, or the reason why those cannot be used on this table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from eigenreport import textbook
from eigenreport.base import limits
from eigenreport.crosscheck.checks import (
    EPSILON,
    TEXTBOOK,
    Check,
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
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler

# Forming or inverting a matrix with this condition number leaves about half of the 16 digits.
WORST_CONDITION = 1e8
HOW = {"eigenvalues": "All of them.", "scores": "With signs and ties aligned."}


class _CannotApply(Exception):
    """The message says why."""


def check_textbook_pca(values: Array, scaler: Scaler, pca: Pca) -> list[Check]:
    """Compare our fit to `values` (n, p) with `textbook.pca`."""
    return _checks("PCA", lambda: _pca(values, scaler, pca))


def check_textbook_lda(values: Array, codes: Array, lda: Lda) -> list[Check]:
    """Compare our fit to `values` (n, p) and `codes` (n,) with `textbook.lda`."""
    return _checks("LDA", lambda: _lda(values, codes, lda))


def _checks(method: str, compare: Callable[[], tuple[list[float], float]]) -> list[Check]:
    try:
        gaps, tolerance = compare()
        checks = [judged(method, name, gap, tolerance, HOW[name]) for name, gap in zip(HOW, gaps, strict=True)]
    except _CannotApply as reason:
        checks = [skipped(method, name, str(reason)) for name in HOW]
    return [replace(check, against=TEXTBOOK) for check in checks]


def _require_narrow(features: int, matrix: str) -> None:
    if features > limits.MATRIX_FEATURES:
        raise _CannotApply(
            f"The table is too wide: {matrix} would have {features**2:,} entries. We work from the rows, and never "
            "form it."
        )


def _pca(values: Array, scaler: Scaler, ours: Pca) -> tuple[list[float], float]:
    _require_narrow(values.shape[1], "the covariance matrix")
    theirs = textbook.pca(scaled := scaler.apply(values))
    largest, smallest = theirs.eigenvalues[[0, min(ours.kept, values.shape[1]) - 1]]
    if not smallest * WORST_CONDITION > largest:
        raise _CannotApply(
            f"The covariance matrix is ill-conditioned: a kept eigenvalue is below {1 / WORST_CONDITION:.0e} of the "
            "first, and forming the matrix loses its digits. We factor the rows instead."
        )
    turn = alignment(theirs.eigenvectors, ours.loadings, np.sqrt(np.maximum(theirs.eigenvalues, 0)))
    padded = np.pad(ours.eigenvalues, (0, values.shape[1] - len(ours.eigenvalues)))
    tolerance = tolerance_for(values / scaler.scale, centred(scaled).std(axis=0).max())
    gaps = [relative_gap(padded, theirs.eigenvalues), relative_gap(ours.scores(values), theirs.scores @ turn)]
    return gaps, tolerance + 64 * EPSILON * largest / smallest


def _lda(values: Array, codes: Array, ours: Lda) -> tuple[list[float], float]:
    if ours.why_absent:
        raise _CannotApply(f"There is no LDA: {ours.why_absent}.")
    values, codes = values[codes != UNLABELLED], codes[codes != UNLABELLED]
    features, freedom = values.shape[1], len(codes) - len(np.unique(codes))
    if features > freedom:
        raise _CannotApply(
            f"The table is too wide: S_W has {features:,} columns but a rank of at most {freedom:,}, so it is singular "
            f"and has no inverse. We {'shrink it' if ours.shrinkage else 'solve the equation without one'}."
        )
    _require_narrow(features, "S_W")
    if ours.shrinkage:
        raise _CannotApply("The textbook formula has no shrinkage, so it answers another question.")
    inside = residuals(values, codes)
    spread = inside.std(axis=0)
    condition = np.linalg.cond(inside / spread) ** 2 if np.all(spread > 0) else np.inf
    if condition > 1 / EPSILON**1.5:
        raise _CannotApply(
            "S_W is singular: a feature, or a combination of features, does not vary within the classes. It has no "
            "inverse, so we solve the equation without one."
        )
    if condition > WORST_CONDITION:
        raise _CannotApply(
            f"S_W is ill-conditioned: with a condition number of {condition:.0e}, inverting it loses about "
            f"{min(16, np.log10(condition)):.0f} of 16 digits. We whiten a factor of it instead."
        )
    # Units change no discriminant, but mixed ones would cost the general eigensolver its digits.
    theirs = textbook.lda(values / spread, codes, ours.priors)
    real = theirs.eigenvalues[: len(ours.eigenvalues)]
    if not real[-1] * WORST_CONDITION > real[0] * condition:
        raise _CannotApply(
            f"inv(S_W) S_B is ill-conditioned: its eigenvalues run from {real[0]:.1e} down to {abs(real[-1]):.1e}, and "
            "forming it loses the small ones' digits. We take singular values of a factor of it instead."
        )
    # Tied eigenvectors of an asymmetric matrix come out in no particular relation, so compare what the axes span.
    scores, their_scores = ours.scores(values, len(real)), theirs.scores[:, : len(real)]
    mix = np.linalg.lstsq(their_scores, scores)[0]
    tied = np.abs(real[:, None] - real) <= 1e-5 * real[0]
    mix = np.where(tied.sum(axis=0) > 1, mix * tied, np.diag(np.sign(np.diag(mix))))
    padded = np.pad(ours.eigenvalues, (0, len(theirs.eigenvalues) - len(real)))
    tolerance = tolerance_for(values, spread) + 64 * EPSILON * condition * real[0] / real[-1]
    return [relative_gap(padded, theirs.eigenvalues), relative_gap(scores, their_scores @ mix)], tolerance
