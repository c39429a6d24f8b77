"""Leave-one-out of a plain LDA, for all rows at once and without a refit."""

from collections.abc import Iterator

import numpy as np

from eigenreport.methods.blocks import UNLABELLED, Array, with_positions
from eigenreport.methods.lda import Lda, log_joint
from eigenreport.methods.linalg import row_squares
from eigenreport.methods.whitening import is_estimated
from eigenreport.pipeline.preparation import learn
from eigenreport.pipeline.rows import as_blocks
from eigenreport.pipeline.training import Recipe
from eigenreport.validation.folds.alignment import weighted_centroids
from eigenreport.validation.folds.one_fold import CrossValidation, HeldOutRows
from eigenreport.validation.folds.single_rows import LeftOut


def has_closed_form(lda: Lda, recipe: Recipe) -> bool:
    """Whether leaving out a row changes nothing but its class mean and a rank-one part of S_W."""
    learns = recipe.learns or is_estimated(recipe.shrinkage, len(lda.centre), lda.degrees_of_freedom - 1)
    return not (learns or lda.shrinkage or lda.infinite.any() or lda.whitening.rank >= lda.degrees_of_freedom)


def in_closed_form(task: CrossValidation) -> Iterator[HeldOutRows]:
    """Removing a row with residual e from a class of m takes m/(m-1) e e' from S_W (Sherman-Morrison).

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
