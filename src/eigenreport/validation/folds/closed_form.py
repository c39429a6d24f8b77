"""Leave-one-out of a plain LDA, for all rows at once and without a refit."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eigenreport.methods.blocks import UNLABELLED, Array, with_positions
from eigenreport.methods.lda import Lda, log_joint
from eigenreport.methods.linalg import row_squares
from eigenreport.methods.ranks import OnAxes
from eigenreport.methods.whitening import is_estimated
from eigenreport.pipeline.preparation import learn
from eigenreport.pipeline.rows import as_blocks
from eigenreport.pipeline.training import Recipe
from eigenreport.validation.folds.alignment import weighted_centroids
from eigenreport.validation.folds.one_fold import FoldTask, HeldOutRows


def has_closed_form(lda: Lda, recipe: Recipe) -> bool:
    """Whether leaving out a row changes nothing but its class mean and a rank-one part of S_W."""
    learns = recipe.learns or is_estimated(recipe.shrinkage, len(lda.centre), lda.degrees_of_freedom - 1)
    return not (learns or lda.shrinkage or lda.infinite.any() or lda.whitening.rank >= lda.degrees_of_freedom)


def in_closed_form(task: FoldTask) -> Iterator[HeldOutRows]:
    """Classify each row as if it had been left out.

    Removing a row with residual e from a class of m takes m/(m-1) e e' from S_W (Sherman-Morrison).
    In whitened coordinates, the inner product of a and b then becomes a'b + gain (a'e)(b'e).
    """
    raw, lda, recipe = task.raw, task.lda, task.recipe
    transform, prepared = lda.whitening.coordinates, as_blocks(learn(recipe.steps, raw)[1])
    means, freedom, refitted, rows = lda.offsets @ transform, lda.degrees_of_freedom - 1, [], 0
    between_means, target = np.array([row_squares(means - mean) for mean in means]), weighted_centroids(lda)
    is_truncated = 0 < recipe.rank < min(len(means) - 1, lda.whitening.rank)
    for where, values, codes in with_positions(prepared):
        positions, rows = np.flatnonzero(codes != UNLABELLED), where.stop
        residuals = (values[positions] - lda.centre) @ transform - means[codes[positions]]
        sizes, leverage = lda.counts[codes[positions]], row_squares(residuals)
        # Otherwise the row is its class, or alone spans a direction, and S_W loses rank without it.
        exact = (sizes > 1) & (sizes * leverage < (sizes - 1) * (1 - 1e-6))
        refitted += list(where.start + positions[~exact])
        positions, residuals, sizes, leverage = (own[exact] for own in (positions, residuals, sizes, leverage))
        own, order, inflation = codes[positions], np.arange(len(positions)), sizes / (sizes - 1)
        gain = inflation / (1 - inflation * leverage)

        # With u = row - class mean: u'e and u'u for every class. The row's own mean has moved by -e/(m-1).
        towards = residuals @ means.T
        products = leverage[:, None] + towards[order, own, None] - towards
        squares = 2 * products - leverage[:, None] + between_means[own]
        products[order, own], squares[order, own] = inflation * leverage, inflation**2 * leverage
        distances = freedom * (squares + gain[:, None] * products**2)

        # `align` for every row at once. The contrasts of means V = target' means become V - moved e'.
        contrasts, moved = target.T @ means, target[own] / (sizes - 1)[:, None]
        stretch = 1 + lda.priors[own] / (sizes - 1)  # the centre moves too: row - centre = mean + stretch e
        old, row_e = towards @ target, towards[order, own] + stretch * leverage
        new = old - moved * leverage[:, None]
        along = (
            (means @ contrasts.T)[own] + stretch[:, None] * old - moved * row_e[:, None] + (gain * row_e)[:, None] * new
        )
        gram = (
            contrasts @ contrasts.T - _outer(old, moved) - _outer(moved, new) + gain[:, None, None] * _outer(new, new)
        )
        lengths, axes = np.linalg.eigh(gram)
        inverse_roots = np.where(lengths > 1e-14 * lengths[:, -1:], lengths, np.inf) ** -0.5
        scores = np.sqrt(freedom) * np.einsum("iab,ib,icb,ic->ia", axes, inverse_roots, axes, along, optimize=True)
        overlaps = axes * np.sqrt(np.maximum(lengths, 0))[:, None] @ axes.mT

        left_out = LeftOut(lda, values, positions, own, leverage)
        evidence = left_out.evidence(recipe.rank) if is_truncated else log_joint(distances, lda.priors)
        by_rank = task.classes_by_rank(where.start + positions, left_out.classes_by_rank)
        yield HeldOutRows(where.start + positions, evidence, scores, overlaps, by_rank)
    for position in refitted:
        yield from task.by_refitting(np.arange(rows) == position)


def _outer(left: Array, right: Array) -> Array:
    return left[:, :, None] * right[:, None]


CELLS_AT_ONCE = 1_000_000


class LeftOut(NamedTuple):
    """Rows that are each left out of `lda` in turn, with no loss of a class or of a direction of S_W.

    Leaving out a row moves one class mean, and changes S_W, along the row's residual alone. So its fold's axes lie in
    the span of the whole table's d axes and that residual, and d + 1 coordinates serve for any number of features.
    """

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
