"""Turning a fold's discriminant axes to match those of the whole table, so that all folds fit in one plot.

The rotation (Procrustes') reads the fold's training centroids, and no held-out row's label.
"""

import numpy as np
import pandas as pd

from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda


def weighted_centroids(lda: Lda) -> Array:
    """The whole table's centroids (K, kept), times the priors. A fold's axes are turned to match them."""
    return lda.priors[:, None] * lda.centroids[:, : lda.kept]


def align(centroids: Array, lda: Lda) -> tuple[Array, Array]:
    """The rotation (any, kept) for a fold's `centroids` (K, any), and their overlap (kept, kept) once turned."""
    overlap = centroids.T @ weighted_centroids(lda)
    rotation = _nearest_rotation(overlap)
    return rotation, rotation.T @ overlap


def on_fewer_axes(scores: Array, folds: Array, overlaps: Array, kept: int) -> Array:
    """What `align` would have given for `kept` axes, from `scores` (n, d), their `folds` (n,) and each fold's overlap.

    So a change of `components` needs no fold to be fitted again.
    """
    if kept == scores.shape[1]:
        return scores
    turned = np.empty((len(scores), kept))
    rows_of_fold = pd.Series(folds).groupby(folds).indices
    rotations = _nearest_rotation(overlaps[list(rows_of_fold), :, :kept])
    for rows, rotation in zip(rows_of_fold.values(), rotations, strict=True):
        turned[rows] = scores[rows] @ rotation
    return turned


def _nearest_rotation(matrix: Array) -> Array:
    left, _, right = np.linalg.svd(matrix, full_matrices=False)
    return np.asarray(left @ right)
