"""Partial least squares: the directions whose scores covary most with the class indicators."""

from typing import NamedTuple

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.summary import Summary


class Pls(NamedTuple):
    """PLS2 of p features, with a components."""

    weights: Array  # (p, a), of unit length, each for what the earlier components have left
    rotation: Array  # (p, a), which takes centred and scaled rows to their scores
    explained: Array  # (a,) the indicators' sum of squares that each component accounts for

    @property
    def vip(self) -> Array:
        """Each feature's importance in the projection (p,). The mean of their squares is 1."""
        return np.sqrt(len(self.weights) * self.weights**2 @ self.explained / self.explained.sum())


def fit_pls(summary: Summary, scale: Array, components: int) -> Pls:
    """Fit PLS2 by Dayal and MacGregor's kernel algorithm, from X'X and X'Y alone. It stops when nothing is left."""
    counts, unit = summary.class_counts, summary.varying / scale
    factor = np.vstack([summary.within, summary.between(counts)]) * unit  # X'X is factor' factor
    covariation = (summary.means_from(summary.centre(counts))[:-1] * counts[:, None] * unit).T  # X'Y, (p, K)
    weights, rotation, loadings = np.zeros((3, summary.features, min(components, *factor.shape)))
    explained, smallest = [], 1e-9 * np.linalg.norm(covariation)
    for at in range(weights.shape[1]):
        directions, sizes, _ = np.linalg.svd(covariation, full_matrices=False)
        if sizes[0] <= smallest:
            break
        weights[:, at] = directions[:, 0]
        rotation[:, at] = weights[:, at] - rotation @ (loadings.T @ weights[:, at])
        scores = factor @ rotation[:, at]
        loadings[:, at], response = factor.T @ scores / (scores @ scores), rotation[:, at] @ covariation
        covariation = covariation - np.outer(loadings[:, at], response)
        explained.append(response @ response / (scores @ scores))
    return Pls(weights[:, : len(explained)], rotation[:, : len(explained)], np.array(explained))
