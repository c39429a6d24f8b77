"""A row of the diff, and what it takes to compare two solutions like for like."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import EPSILON

TOLERANCE = 1e-8
LOOSEST_TOLERANCE = 1e-3
SCIKIT_LEARN, TEXTBOOK = "scikit-learn", "textbook"


@dataclass(frozen=True)
class Remark:
    """A circumstance of a comparison, the evidence that explains its difference, or the reason to skip it."""

    code: str  # its key in wording/crosscheck.py
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    """One row of sklearn/diff.tsv."""

    method: str
    quantity: str
    difference: float
    tolerance: float
    verdict: Literal["match", "explained", "mismatch", "skipped"]
    remarks: list[Remark]
    against: str


@dataclass(frozen=True)
class Diff:
    """The checks of a fit and, for the figures, both sides' first two scores (n, 2)."""

    checks: list[Check]
    our_pca: Array
    their_pca: Array
    our_lda: Array
    their_lda: Array


def judged(
    method: str,
    quantity: str,
    difference: float,
    tolerance: float,
    *remarks: Remark,
    evidence: Sequence[Remark] = (),
    against: str = SCIKIT_LEARN,
) -> Check:
    """Give a difference its verdict. Any `evidence` comes from a test that we passed and scikit-learn failed."""
    is_match = difference <= tolerance
    if evidence and not is_match:
        return Check(method, quantity, float(difference), tolerance, "explained", list(evidence), against)
    verdict: Literal["match", "mismatch"] = "match" if is_match else "mismatch"
    return Check(method, quantity, float(difference), tolerance, verdict, list(remarks), against)


def skipped(method: str, quantities: Iterable[str], reason: Remark, against: str = SCIKIT_LEARN) -> list[Check]:
    """Record that these quantities cannot be compared."""
    return [Check(method, quantity, np.nan, np.nan, "skipped", [reason], against) for quantity in quantities]


def centred(values: Array) -> Array:
    """Subtract their mean from `values` (n, p), without losing digits to an offset."""
    shifted = values - values[0]
    shifted -= shifted.mean(axis=0)
    return shifted


def tolerance_for(values: Array, spread: Array) -> float:
    """Widen the usual tolerance by the digits that an offset takes from the stored `values`."""
    sizes = np.maximum(values.max(axis=0), -values.min(axis=0))
    lost = np.max(sizes / np.where(spread > 0, spread, np.inf))
    return float(min(TOLERANCE + 64 * EPSILON * lost, LOOSEST_TOLERANCE))


def relative_gap(ours: Array, theirs: Array) -> float:
    """Divide the largest difference by their largest value. The gap is infinite if the shapes differ."""
    if ours.shape != theirs.shape or not np.isfinite(ours).all():
        return float("inf")
    return float(np.abs(ours - theirs).max() / np.abs(theirs).max())


def alignment(theirs: Array, ours: Array, roots: Array) -> Array:
    """Find the orthogonal map that takes their axes to ours, mixing only axes whose eigenvalues tie.

    `roots` are the square roots of their eigenvalues. Without ties this only flips signs.
    """
    turn = np.zeros((theirs.shape[1], ours.shape[1]))
    breaks = np.flatnonzero(-np.diff(roots) > 1e-5 * roots[0]) + 1
    for tied in np.split(np.arange(len(roots)), breaks):
        if (own := tied[tied < ours.shape[1]]).size:
            left, _, right = np.linalg.svd(theirs[:, tied].T @ ours[:, own], full_matrices=False)
            turn[np.ix_(tied, own)] = left @ right
    return turn
