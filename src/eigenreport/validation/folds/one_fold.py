"""A cross-validation's givens, and one fold of it done the plain way: by fitting everything again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenreport.methods.blocks import Array, with_positions
from eigenreport.methods.lda import Lda, log_joint
from eigenreport.methods.ranks import OnAxes
from eigenreport.pipeline.folds import Folds
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import Stream, as_blocks, mapped, select
from eigenreport.pipeline.stages.reduction import SelectByF
from eigenreport.pipeline.training import Fit, Recipe, train
from eigenreport.validation.folds.alignment import align


@dataclass(frozen=True)
class HeldOutRows:
    """Predictions and scores of some held-out rows."""

    positions: Array  # (m,)
    log_joint: Array  # (m, K) the log of prior times density, up to a constant for each row
    scores: Array  # (m, kept) on their fold's axes, turned to match the whole table's
    overlap: Array  # see `align`: (kept, kept), or (m, kept, kept) if each row is a fold
    classes_by_rank: Array  # (any, d) of those that were asked for, on the first 1, 2, ... of their fold's own axes
    selected: Sequence[str] = ()  # the features that their fold chose; given with its first rows only


@dataclass(frozen=True)
class FoldShare:
    """What one job found, where the folds are spread over several."""

    blocks: list[HeldOutRows]


@dataclass(frozen=True)
class FoldTask:
    """What every fold is given. `lda` is the fit to all of `raw`, and every fold keeps its priors."""

    raw: Stream
    lda: Lda
    recipe: Recipe
    folds: Folds
    width: int = 0  # of the raw rows, if it is greater than the LDA's
    by_rank: Array | None = None  # which rows (n,) to classify on each number of axes too

    def classes_by_rank(self, positions: Array, classify: Callable[[Array], Array]) -> Array:
        """Call `classify` with the mask of those `positions` that `by_rank` asks for."""
        if self.by_rank is None or not self.by_rank[positions].any():
            return np.zeros((0, len(self.lda.eigenvalues)), int)
        return classify(self.by_rank[positions])

    def predicted(self, positions: Array, values: Array, fold: Lda) -> HeldOutRows:
        """Classify and score the prepared `values` (m, p) by their `fold`'s LDA."""
        rotation, overlap = align(fold.centroids, self.lda)
        scores, ranks = (values - fold.centre) @ (fold.coefficients @ rotation), len(self.lda.eigenvalues)
        by_rank = self.classes_by_rank(positions, lambda mask: OnAxes.of(fold, values[mask]).classes_by_rank(ranks))
        return HeldOutRows(positions, log_joint(fold.distances(values), fold.priors), scores, overlap, by_rank)

    def by_fit(self, held: Array, fit: Fit) -> list[HeldOutRows]:
        """Classify the rows at the mask `held`, block by block, by a `fit` to the others."""
        blocks = [self.predicted(*rows, fit.lda) for rows in unseen_rows(fit.preparation, self.raw, held)]
        return [replace(blocks[0], selected=_selected_by(fit)), *blocks[1:]] if self.recipe.select else blocks

    def by_refitting(self, held: Array) -> list[HeldOutRows]:
        """Classify the rows at the mask `held`, by learning everything again from the others."""
        return self.by_fit(held, train(self.recipe, select(self.raw, ~held)))


def unseen_rows(preparation: Preparation, raw: Stream, held: Array) -> Iterator[tuple[Array, Array]]:
    """Yield the positions and prepared values of those `held` rows for which the others' stages are defined."""
    preparation, _ = preparation.adapted_to(new := select(raw, held))
    positions = np.flatnonzero(held)
    for where, values, _ in with_positions(as_blocks(mapped(new, partial(preparation.apply, strict=False)))):
        usable = ~np.isnan(values).any(axis=1)
        yield positions[where][usable], values[usable]


def _selected_by(fit: Fit) -> list[str]:
    stages = [stage for stage in fit.reduced_lda.reduction.stages if isinstance(stage, SelectByF)]
    return [name for stage in stages for name in stage.features(next(fit.rows()).features)]
