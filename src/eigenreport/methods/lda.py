"""Fisher's linear discriminants: the solutions of S_B w = lambda S_W w. Read `textbook.lda` first."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np
import scipy

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import EPSILON, column_squares, signs
from eigenreport.methods.summary import Summary
from eigenreport.methods.whitening import Whitening, fit_whitening, scaled_noise, within_scale

# Classes do not spread along an infinite axis, so distance there outranks all other evidence.
INFINITE_AXIS_WEIGHT = 1e4
NEGLIGIBLE_PRIOR = 1e-12


class NoLda(Enum):
    """The reasons for which an LDA has no axis."""

    NO_LABELS = auto()
    ONE_CLASS = auto()
    SINGLE_ROWS = auto()  # in every class
    ONE_PRIOR = auto()  # the others are negligible
    EQUAL_MEANS = auto()


@dataclass(frozen=True)
class Lda:
    """A fitted LDA of p features and K classes, with d axes."""

    eigenvalues: Array  # largest first; infinite where classes differ but do not spread
    coefficients: Array  # features x axes; scores have pooled within-class variance 1
    kept: int
    centre: Array
    offsets: Array  # class means less the centre
    counts: Array
    priors: Array
    whitening: Whitening
    rank: int = 0  # only so many leading axes classify; 0 for all

    @property
    def why_absent(self) -> NoLda | None:
        """The reason why there is no axis, or None if there is one."""
        if self.eigenvalues.size:
            return None
        # S_B is zero, to within rounding, if the means agree or if only one of them has any weight.
        has_one_prior = np.count_nonzero(self.priors > NEGLIGIBLE_PRIOR) < 2
        return why_impossible(self.counts) or (NoLda.ONE_PRIOR if has_one_prior else NoLda.EQUAL_MEANS)

    @property
    def ratios(self) -> Array:
        """Each axis's share of the separation; undefined once an eigenvalue is infinite."""
        if self.infinite.any():
            return np.full(len(self.eigenvalues), np.nan)
        return self.eigenvalues / self.eigenvalues.sum()

    @property
    def infinite(self) -> Array:
        """Which axes (d,) have no spread within classes."""
        return np.isinf(self.eigenvalues)

    @property
    def axis_weights(self) -> Array:
        """The weight (d,) of each axis in a distance."""
        return np.where(self.infinite, INFINITE_AXIS_WEIGHT, 1.0)

    @property
    def classifying_axes(self) -> int:
        """How many leading axes classify."""
        axes = len(self.eigenvalues)
        return min(self.rank or axes, axes)

    @property
    def is_truncated(self) -> bool:
        """Whether `rank` keeps some axis from classifying."""
        return self.classifying_axes < len(self.eigenvalues)

    @property
    def classifying_weights(self) -> Array:
        """The weight (d,) of each axis in classifying, which is 0 beyond `rank`."""
        return self.axis_weights * (np.arange(len(self.eigenvalues)) < self.classifying_axes)

    @property
    def canonical_correlations(self) -> Array:
        """Each axis's correlation (d,) with the classes."""
        return np.sqrt(1 / (1 + 1 / self.eigenvalues))

    @property
    def directions(self) -> Array:
        """The axes (p, d) at unit length."""
        return self.coefficients / np.sqrt(column_squares(self.coefficients))

    @property
    def centroids(self) -> Array:
        """The classes' mean scores (K, d)."""
        return self.offsets @ self.coefficients

    @property
    def shrinkage(self) -> float:
        """How far S_W was shrunk towards its diagonal, from 0 to 1."""
        return self.whitening.shrinkage

    @property
    def degrees_of_freedom(self) -> int:
        """The number of labelled rows, less that of classes."""
        return int(self.counts.sum() - np.count_nonzero(self.counts))

    def scores(self, values: Array, axes: int | None = None) -> Array:
        """Project `values` (n, p) on the first `axes`, by default the kept ones."""
        return (values - self.centre) @ self.coefficients[:, : axes or self.kept]

    def distances(self, values: Array) -> Array:
        """Measure the squared distances (n, K) of `values` (n, p) to the centroids, on the axes that classify."""
        scores, weights = (values - self.centre) @ self.coefficients, self.classifying_weights
        # With rows along the last dimension, NumPy's loops are long and several times faster.
        scores = np.ascontiguousarray((scores * weights).T)
        return np.array([column_squares(scores - mean[:, None]) for mean in self.centroids * weights]).T

    def posteriors(self, values: Array) -> Array:
        """Find the class probabilities (n, K), by Bayes' rule for normal classes with one covariance matrix."""
        return scipy.special.softmax(log_joint(self.distances(values), self.priors), axis=1)


def log_joint(squared_distances: Array, priors: Array) -> Array:
    """Compute the log of prior times density (n, K), up to a constant for each row."""
    with np.errstate(divide="ignore"):  # a class absent from a training fold has prior 0
        return np.log(priors) - squared_distances / 2


def between_factor(summary: Summary, priors: Array) -> Array:
    """Return B such that B'B = S_B, the sum of n * prior * (class mean - centre)(class mean - centre)'."""
    return summary.between(summary.class_counts.sum() * priors)


def fit_lda(summary: Summary, priors: Array | None = None, shrinkage: float = 0.0, components: float = 0) -> Lda:
    """Fit the LDA. `priors` default to the class shares, and all axes are kept unless `components` is a count."""
    counts = summary.class_counts
    priors = (counts if priors is None else priors) * (counts > 0)
    priors = priors / (priors.sum() or 1)
    centre = summary.centre(priors) if counts.any() else summary.mean
    whitening = fit_whitening(summary, shrinkage)

    eigenvalues, coefficients = np.zeros(0), np.zeros((summary.features, 0))
    if not why_impossible(counts):
        eigenvalues, coefficients = _discriminants(summary, priors, whitening)

    offsets = summary.means_from(centre)[:-1]
    coefficients = coefficients * signs(coefficients)
    lda = Lda(eigenvalues, coefficients, len(eigenvalues), centre, offsets, counts, priors, whitening)
    return keeping(lda, components)


def keeping(lda: Lda, components: float) -> Lda:
    """Copy an LDA with `components` axes kept, or with all of them if that is no count."""
    axes = len(lda.eigenvalues)
    return replace(lda, kept=min(int(components), axes) if components >= 1 else axes)


def in_features(lda: Lda, coefficients: Array, summary: Summary) -> Lda:
    """Restate an LDA of linear combinations of the features, given its axes as their `coefficients` (p, d)."""
    centre, (scale, flat) = summary.centre(lda.priors), within_scale(summary)
    # The features' own scatter is not whitened; only its scale is of use, to standardize the coefficients.
    whitening = Whitening(scale, flat, np.zeros((summary.features, 0)), np.zeros(0), lda.shrinkage)
    offsets = summary.means_from(centre)[:-1]
    return replace(
        lda, coefficients=coefficients * signs(coefficients), centre=centre, offsets=offsets, whitening=whitening
    )


def why_impossible(counts: Array) -> NoLda | None:
    """Return the reason why classes with these `counts` of rows allow no LDA, or None if they allow one."""
    if not counts.any():
        return NoLda.NO_LABELS
    if np.count_nonzero(counts) == 1:
        return NoLda.ONE_CLASS
    return NoLda.SINGLE_ROWS if counts.max() == 1 else None


def _discriminants(summary: Summary, priors: Array, whitening: Whitening) -> tuple[Array, Array]:
    """Eigenvalues (d,) and coefficients (p, d) of inv(S_W) S_B, found without forming either matrix.

    With S_B = B'B and T = S_W^(-1/2), the symmetric matrix (BT)'(BT) has the eigenvalues of inv(S_W) S_B. They are
    the squared singular values of BT, and T takes its right singular vectors to the discriminants.
    """
    between = between_factor(summary, priors) * (summary.varying / whitening.scale)  # B
    whitened = whitening.whiten(between)  # BT
    noise = scaled_noise(summary, whitening.scale)

    # Where S_W is zero, T does not exist. Class contrasts that show there are dealt with first.
    contrasts, perfect, error_left = _perfect_axes(between, whitened, whitening, noise)
    whitened -= contrasts @ (contrasts.T @ whitened)

    _, roots, axes = np.linalg.svd(whitened, full_matrices=False)
    finite = whitening.whiten(axes)

    # Keep the axes that rounding cannot explain, and no more than the classes and S_W allow.
    real = roots > np.linalg.norm(finite * noise, axis=1) + error_left + 64 * EPSILON * roots[0]
    real[min(len(between) - len(perfect), whitening.rank) :] = False
    finite = finite[real]
    finite -= (finite @ between.T @ contrasts) @ perfect  # uncorrelated with the perfect axes

    eigenvalues = np.concatenate([np.full(len(perfect), np.inf), roots[real] ** 2])
    # An infinite axis has no within-class variance to scale by: its total variance is 1.
    scaled = [perfect * np.sqrt(summary.class_counts.sum()), finite * np.sqrt(summary.degrees_of_freedom)]
    return eigenvalues, (np.vstack(scaled) / whitening.scale).T


def _perfect_axes(between: Array, whitened: Array, whitening: Whitening, noise: Array) -> tuple[Array, Array, float]:
    """The m directions in which classes differ but none spreads, whose eigenvalues are infinite.

    Returns the class contrasts (K - 1, m) that they separate, the directions (m, p), and a bound on the error
    that removing those contrasts leaves in the rest.
    """
    # Rounding in the rows blurs S_W's null space, the more so the larger the finite eigenvalues.
    blur = noise * (1 + np.linalg.norm(whitened) * ~whitening.flat)
    outside = whitening.null_part(whitening.null_part(between))  # each further pass removes the last one's rounding
    contrasts, gaps, directions = np.linalg.svd(outside, full_matrices=False)
    real = gaps > np.linalg.norm(directions * blur, axis=1) + 64 * EPSILON * np.linalg.norm(between)
    directions = whitening.null_part(directions[real]) / gaps[real, None]
    return contrasts[:, real], directions, float(np.linalg.norm(directions * blur) * np.linalg.norm(whitened))
