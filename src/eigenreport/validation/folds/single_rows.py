"""The discriminants of each leave-one-out fit, without refitting.

Leaving out a row moves one class mean, and changes S_W, along the row's residual alone. So its fold's axes lie in the
span of the whole table's d axes and that residual, and d + 1 coordinates serve for any number of features.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.linalg import row_squares
from eigenreport.methods.ranks import OnAxes

CELLS_AT_ONCE = 1_000_000


class LeftOut(NamedTuple):
    """Rows that are each left out of `lda` in turn, with no loss of a class or of a direction of S_W."""

    lda: Lda
    values: Array  # (any, p)
    positions: Array  # (m,) of the rows among `values`
    codes: Array  # (m,)
    leverage: Array  # (m,) e' inv(S_W) e of each residual e

    def evidence(self, rank: int) -> Array:
        """The log of prior times density (m, K), on the first `rank` axes of each row's fold."""
        return np.vstack([piece.evidence(rank) for piece in self._pieces(np.arange(len(self.codes)))])

    def classes_by_rank(self, chosen: Array) -> Array:
        """The predicted class codes (any, d) of the rows at the mask `chosen`."""
        ranks = len(self.lda.eigenvalues)
        return np.vstack([piece.classes_by_rank(ranks) for piece in self._pieces(np.flatnonzero(chosen))])

    def _pieces(self, rows: Array) -> Iterator[OnAxes]:
        cells = len(rows) * len(self.lda.priors) * (len(self.lda.eigenvalues) + 1)
        return map(self._on_own_axes, np.array_split(rows, 1 + cells // CELLS_AT_ONCE))

    def _on_own_axes(self, rows: Array) -> OnAxes:
        lda, codes, leverage = self.lda, self.codes[rows], self.leverage[rows]
        sizes = lda.counts[codes]

        # Coordinates in which the whole table's S_W is the identity. The last is what the axes miss of the residual.
        unit = np.sqrt(lda.degrees_of_freedom)
        means = lda.centroids / unit
        along_axes = (self.values[self.positions[rows]] - lda.centre) @ lda.coefficients / unit - means[codes]
        beyond_axes = np.sqrt(np.maximum(leverage - row_squares(along_axes), 0))
        residuals = np.column_stack([along_axes, beyond_axes])
        means = np.pad(means, ((0, 0), (0, 1)))
        points = means[codes] + residuals
        centroids = np.tile(means, (len(rows), 1, 1))
        centroids[np.arange(len(rows)), codes] -= residuals / (sizes - 1)[:, None]

        # The fold's S_W has the inverse I + gain e e' (Sherman-Morrison), whose root is I + stretch e e'.
        inflation = sizes / (sizes - 1)
        gain = inflation / (1 - inflation * leverage)
        stretch = gain / (1 + np.sqrt(1 + gain * leverage))
        stretched = stretch[:, None] * residuals
        points += np.sum(points * residuals, axis=1, keepdims=True) * stretched
        centroids += (centroids @ residuals[:, :, None]) * stretched[:, None]
        fold_unit = np.sqrt(lda.degrees_of_freedom - 1)
        return OnAxes.of_whitened(fold_unit * points, fold_unit * centroids, lda.priors)
