"""Bayes' rule on the leading discriminants alone (reduced-rank LDA), or on a table's leading columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda, log_joint
from eigenreport.methods.linalg import SAFE_FOR_PRODUCTS
from eigenreport.methods.summary import Summary
from eigenreport.methods.whitening import within_scale


class OnAxes(NamedTuple):
    """Rows and class centroids on a fit's own discriminants, the strongest first."""

    scores: Array  # (m, d)
    centroids: Array  # (K, d), or (m, K, d) if each row has a fit of its own
    priors: Array  # (K,)

    @classmethod
    def of(cls, lda: Lda, values: Array) -> "OnAxes":
        """Project `values` (m, p) on all the axes of `lda`."""
        scores = (values - lda.centre) @ lda.coefficients
        return cls(scores * lda.axis_weights, lda.centroids * lda.axis_weights, lda.priors)

    @classmethod
    def of_whitened(cls, rows: Array, centroids: Array, priors: Array) -> "OnAxes":
        """Find the discriminants of `rows` (m, any) and `centroids` whose within-class covariance is the identity.

        There the discriminants are the principal axes of the centroids, weighted by the priors.
        """
        centre = (priors / priors.sum()) @ centroids
        offsets = centroids - centre[..., None, :]
        axes = np.linalg.svd(np.sqrt(priors)[:, None] * offsets, full_matrices=False).Vh.mT
        scores = ((rows - centre)[:, None] @ axes)[:, 0]
        return cls(scores, offsets @ axes, priors)

    def evidence(self, rank: int) -> Array:
        """Compute the log of prior times density (m, K) on the first `rank` axes."""
        distances = np.zeros((len(self.scores), len(self.priors)))
        for axis in range(min(rank, self.scores.shape[1])):
            distances += self._squared_gaps(axis)
        return log_joint(distances, self.priors)

    def classes_by_rank(self, ranks: int) -> Array:
        """Predict class codes (m, ranks) on the first 1, 2, ... axes. A fit with fewer uses all that it has."""
        distances = np.zeros((len(self.scores), len(self.priors)))
        predicted = np.empty((len(self.scores), ranks), int)
        for axis in range(ranks):
            if axis < self.scores.shape[1]:
                distances += self._squared_gaps(axis)
            predicted[:, axis] = log_joint(distances, self.priors).argmax(axis=1)
        return predicted

    def _squared_gaps(self, axis: int) -> Array:
        return (self.scores[:, axis, None] - self.centroids[..., axis]) ** 2


def classes_on_leading(summary: Summary, priors: Array, values: Array, widths: Sequence[int]) -> Array | None:
    """Predict the classes (widths, m) of `values` (m, p) by the plain LDA of that many leading columns.

    With S_W = R'R and R triangular, column j of x R^-1 needs only the first j columns of x. So each further column adds
    one square to the Mahalanobis distance. Return None where S_W is too near to singular for that.
    """
    scale, flat = within_scale(summary)
    if flat.any() or len(summary.within) < summary.features:
        return None
    triangle = np.linalg.qr(summary.within / scale, mode="r")
    if np.min(np.diag(triangle) ** 2) < SAFE_FOR_PRODUCTS:
        return None
    whitening = np.linalg.inv(triangle) * np.sqrt(summary.degrees_of_freedom) / scale[:, None]
    rows, means = (values - summary.mean) @ whitening, summary.means_from(summary.mean)[:-1] @ whitening
    last = np.minimum(widths, summary.features) - 1
    distances = np.array([np.cumsum((rows - mean) ** 2, axis=1)[:, last] for mean in means])  # (K, m, widths)
    return np.asarray(log_joint(distances.T, priors * (summary.class_counts > 0)).argmax(axis=2))
