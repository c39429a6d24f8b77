"""The change of coordinates that turns the within-class scatter into the identity, and that scatter's shrinkage."""

from dataclasses import dataclass

import numpy as np

from eigenreport.methods.blocks import UNLABELLED, Array, Blocks
from eigenreport.methods.linalg import significant_axes, smaller_product
from eigenreport.methods.summary import Summary

ROWS_AT_ONCE_IN_CELLS = 100_000


@dataclass(frozen=True)
class Whitening:
    """S^(-1/2) for S = (1 - g) S_W + g diag(S_W), on columns divided by `scale`.

    It is held as a basis and its gains, so no features-by-features matrix is ever formed.
    Directions in which S is zero cannot be whitened; `null_part` gives those.
    """

    scale: Array
    flat: Array  # columns that are constant within every class
    basis: Array  # orthonormal columns that span S_W
    gains: Array
    shrinkage: float

    @property
    def rank(self) -> int:
        """The rank of S."""
        return int((~self.flat).sum()) if self.shrinkage else self.basis.shape[1]

    @property
    def coordinates(self) -> Array:
        """The matrix that takes rows, in the input's units, to where an unshrunk S_W is the identity."""
        return self.basis * self.gains / self.scale[:, None]

    @property
    def lent(self) -> Array:
        """Which features (p,) have no spread within classes of their own, and were given a typical one."""
        return ~self.flat & ~self.basis.any(axis=1) & bool(self.shrinkage and self.basis.size)

    def whiten(self, scaled: Array) -> Array:
        """Multiply rows (n, p), already divided by `scale`, by S^(-1/2)."""
        # If the basis spans every column, the gain outside it only cancels, which costs digits when it is huge.
        has_outside = self.basis.shape[1] < np.count_nonzero(~self.flat)
        outside = self.shrinkage**-0.5 if self.shrinkage and has_outside else 0.0
        whitened = (scaled @ self.basis * (self.gains - outside)) @ self.basis.T
        return whitened + scaled * (outside * ~self.flat) if outside else whitened

    def null_part(self, scaled: Array) -> Array:
        """Return the part of rows (n, p), already divided by `scale`, that lies where S is zero."""
        if self.rank == (~self.flat).sum():
            return scaled * self.flat
        return scaled - scaled @ self.basis @ self.basis.T


def within_scale(summary: Summary) -> tuple[Array, Array]:
    """Return each column's within-class norm (its total norm if it has none), and a mask of those with none."""
    norms = np.sqrt(summary.within_squares)
    flat = norms <= summary.noise
    return np.where(flat, np.where(summary.varying, np.sqrt(summary.total_squares), 1.0), norms), flat


def typical_squares(within: Array, between: Array, flat: Array) -> Array:
    """Find what each feature's within-class sum of squares (p,) would be at the median ratio of within to total.

    Among many features and few rows, one has no spread in its classes by chance, and would outweigh all others.
    """
    total = within + between
    return np.median(within[~flat] / total[~flat]) * total


def scaled_noise(summary: Summary, scale: Array) -> Array:
    """Bound each column's rounding error (p,), after dividing by `scale`."""
    return summary.noise * summary.varying / scale


def fit_whitening(summary: Summary, shrinkage: float) -> Whitening:
    """Find the whitening of the shrunk within-class scatter, from the singular values of the factor of S_W."""
    # On this scale diag(S_W) is the identity, so shrinking only moves the eigenvalues.
    scale, flat = within_scale(summary)
    values, basis = significant_axes(summary.within * (~flat / scale), scaled_noise(summary, scale))
    basis[flat] = 0.0
    if shrinkage and (lent := flat & (np.sqrt(summary.between_squares) > summary.noise)).any() and not flat.all():
        # Only the target holds such a feature's scatter, and S has the target times the shrinkage.
        typical = typical_squares(summary.within_squares, summary.between_squares, flat)
        scale, flat = np.where(lent, np.sqrt(typical / shrinkage), scale), flat & ~lent
    gains = ((1 - shrinkage) * values**2 + shrinkage) ** -0.5
    return Whitening(scale, flat, basis, gains, shrinkage)


def is_estimated(setting: str | float, features: int, degrees_of_freedom: int) -> bool:
    """Tell whether this `lda.shrinkage` means Ledoit-Wolf for a table of this shape."""
    return setting == "ledoit-wolf" or (setting == "auto" and features > degrees_of_freedom)


def choose_shrinkage(setting: str | float, summary: Summary, blocks: Blocks) -> float:
    """Find the intensity that `lda.shrinkage` means for these rows."""
    if is_estimated(setting, int(summary.varying.sum()), summary.degrees_of_freedom):
        return ledoit_wolf(summary, blocks)
    return 0.0 if isinstance(setting, str) else float(setting)


def ledoit_wolf(summary: Summary, blocks: Blocks) -> float:
    """Estimate Ledoit and Wolf's (2004) intensity from the pooled, standardized residuals."""
    scale, flat = within_scale(summary)
    if flat.all():
        return 0.0
    weights = ~flat / scale
    correlation_squares = float(np.sum(smaller_product(summary.within * weights) ** 2))
    fourth_powers = 0.0
    means, step = summary.class_means, max(1, ROWS_AT_ONCE_IN_CELLS // summary.features)
    for values, codes in blocks():
        labelled = np.flatnonzero(codes != UNLABELLED)
        for at in range(0, len(labelled), step):
            rows = labelled[at : at + step]
            fourth_powers += float(np.sum(((values[rows] - means[codes[rows]]) ** 2 @ weights**2) ** 2))
    return intensity(fourth_powers, correlation_squares, summary.class_counts.sum(), (~flat).sum())


def intensity(fourth_powers: float, correlation_squares: float, rows: int, features: int) -> float:
    """Compute the Ledoit-Wolf intensity from two sums: the residual rows' lengths⁴, and their correlations²."""
    sampling_error, distance_to_target = fourth_powers - correlation_squares / rows, correlation_squares - features
    # Two residuals that mirror each other give an error of exactly zero, up to rounding.
    if sampling_error <= 1e-12 * fourth_powers or distance_to_target <= 0:
        return 0.0
    return float(min(1.0, sampling_error / distance_to_target))
