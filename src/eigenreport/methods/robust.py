"""Distances from a fit to the bulk of some rows, which a minority of outliers cannot draw towards itself."""

import warnings
from typing import NamedTuple

import numpy as np
import scipy
from sklearn.covariance import MinCovDet
from sklearn.utils.extmath import randomized_svd

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import row_squares

COMPONENTS = 2
LEVEL = 0.005  # of each of the two limits
BULK = 0.75  # the share of rows that must be sound
MCD_ROWS = 500  # MinCovDet is some twenty times slower above this
MEDIAN_STEPS = 20
NEGLIGIBLE = 1e-6  # beside the largest spread


class RobustDistances(NamedTuple):
    """The distances of n rows. The orthogonal ones and their limit are NaN where the components leave nothing."""

    score: Array  # (n,) within the components' plane
    score_limit: float
    orthogonal: Array  # (n,) from that plane
    orthogonal_limit: float
    excess: Array  # (n,) the larger of the two, on a scale where its limit is 1


def has_spread(values: Array) -> Array:
    """Mark the features (p,) with a median absolute deviation above 0. In the others, most rows have one value."""
    return np.asarray(2 * np.sum(values == np.median(values, axis=0), axis=0) <= len(values))


def spatial_median(values: Array) -> Array:
    """Find the point (p,) with the least sum of distances to the rows, by Weiszfeld's steps."""
    centre = values.mean(axis=0)
    for _ in range(MEDIAN_STEPS):
        lengths = np.sqrt(row_squares(values - centre))
        weights = 1 / np.maximum(lengths, NEGLIGIBLE * np.median(lengths))
        centre = weights @ values / weights.sum()
    return np.asarray(centre)


def robust_distances(values: Array) -> RobustDistances | None:
    """Measure how far `values` (n, p), whose features all have spread, lie from their bulk. Too many ties give None."""
    centred = values - spatial_median(values)
    axes = _spherical_axes(centred)
    scores = centred @ axes
    score = _score_distances(scores)
    if score is None:
        return None
    widening = 1 + 4 / len(values)  # a fit to few rows is itself uncertain; set by simulation
    score_limit = widening * float(np.sqrt(scipy.stats.chi2.isf(LEVEL, axes.shape[1])))
    orthogonal = np.linalg.norm(centred - scores @ axes.T, axis=1)
    if np.median(orthogonal) <= NEGLIGIBLE * np.median(np.abs(scores[:, 0])):
        return RobustDistances(score, score_limit, np.full(len(values), np.nan), np.nan, score / score_limit)
    roots = orthogonal ** (2 / 3)  # nearly normal, as Wilson and Hilferty showed
    middle = np.median(roots)
    margin = widening * scipy.stats.norm.isf(LEVEL) * scipy.stats.median_abs_deviation(roots, scale="normal")
    if margin <= NEGLIGIBLE * middle:
        return None
    excess = np.maximum(score / score_limit, (roots - middle) / margin)
    return RobustDistances(score, score_limit, orthogonal, float((middle + margin) ** 1.5), excess)


def _spherical_axes(centred: Array) -> Array:
    """The leading axes (p, k) of the rows brought to unit length, so that a far row counts as much as any other."""
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    directions = centred / np.where(lengths > 0, lengths, 1)
    _, sizes, axes = randomized_svd(directions, min(COMPONENTS, *centred.shape), random_state=0)
    return np.asarray(axes[sizes > NEGLIGIBLE * sizes[0]].T)


def _score_distances(scores: Array) -> Array | None:
    """Mahalanobis distances (n,) under the minimum covariance determinant. None if that is singular."""
    spreads = scipy.stats.median_abs_deviation(scores)
    if not spreads.all():
        return None
    scaled = scores / spreads  # scikit-learn's tolerances are absolute
    fitted = np.random.default_rng(0).permutation(len(scaled))[:MCD_ROWS]
    try:
        with warnings.catch_warnings(action="ignore"):
            bulk = MinCovDet(support_fraction=BULK, random_state=0).fit(scaled[fitted])
    except ValueError:
        return None
    if np.linalg.eigvalsh(bulk.covariance_)[0] <= NEGLIGIBLE:
        return None
    return np.asarray(np.sqrt(bulk.mahalanobis(scaled)))
