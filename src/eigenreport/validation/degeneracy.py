"""The ways in which an LDA's within-class scatter is singular, or nearly so."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from eigenreport.base.spelling import plural
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.folds import Folds
from eigenreport.pipeline.training import Recipe

# Features for each row beyond one per class. At a half, the inverse of S_W is already twice too large on average.
CROWDED = 0.5
TIED = 1e-5  # eigenvalues that differ by a smaller share have no order


class Degeneracy(NamedTuple):
    """What is amiss with an LDA. The lists name features by how they vary within the classes."""

    is_rank_tied: bool  # `lda.rank` cuts between two equal eigenvalues
    is_crowded: bool  # S_W is poorly estimated, and not shrunk
    is_saturated: bool  # there are too few degrees of freedom, so any labelling separates perfectly
    lent: list[str]  # constant, but given a typical spread by the shrinkage
    nearly_constant: list[str]
    constant: list[str]
    constant_together: list[str]


def find_degeneracy(lda: Lda, features: Sequence[str], removed: int = 0) -> Degeneracy:
    """Examine an LDA of these `features`, from whose rows `remove` has taken `removed` degrees of freedom."""
    whitening, rank, freedom = lda.whitening, lda.classifying_axes, lda.degrees_of_freedom - removed
    between = lda.counts @ (lda.offsets / whitening.scale) ** 2  # as a multiple of the within-class scatter
    weights = np.abs(lda.coefficients[:, lda.infinite] * whitening.scale[:, None]).max(axis=1, initial=0)
    separates = weights > 1e-6 * weights.max()
    together = list(compress(features, separates & ~whitening.flat))
    return Degeneracy(
        is_rank_tied=lda.is_truncated and lda.eigenvalues[rank] >= (1 - TIED) * lda.eigenvalues[rank - 1],
        # One feature has no correlation to shrink, and infinite axes are a graver fault.
        is_crowded=not lda.shrinkage and not lda.infinite.any() and whitening.rank > max(1, CROWDED * freedom),
        is_saturated=bool(together) and whitening.rank >= freedom,
        lent=list(compress(features, whitening.lent)),
        nearly_constant=list(compress(features, (between > 1e8) & ~whitening.flat)),
        constant=list(compress(features, separates & whitening.flat)),
        constant_together=together,
    )


def fold_warnings(lda: Lda, features: int, recipe: Recipe, folds: Folds, codes: Array) -> list[str]:
    """A warning if folds shrink while `lda`, the fit to all rows of this many varying `features`, does not."""
    if recipe.shrinkage != "auto" or lda.shrinkage or recipe.tunes:  # `auto` allows for the smaller folds
        return []
    freedom = folds.least_freedom(codes)
    if freedom is None or not freedom < features <= lda.degrees_of_freedom:
        return []
    return [
        f"A fold has as few as {plural(freedom, 'row')} beyond one per class for {plural(features, 'feature')}. Such "
        "folds are shrunk, but the fit to all rows is not, so it may be less accurate than they show. Set "
        "`lda.shrinkage: ledoit-wolf` to shrink both."
    ]
