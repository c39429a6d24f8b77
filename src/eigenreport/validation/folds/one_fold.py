"""A cross-validation's givens, and one fold of it done the plain way: by fitting everything again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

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
    evidence: Array  # (m, K) the log of prior times density, up to a constant for each row
    scores: Array  # (m, kept) on their fold's axes, turned to match the whole table's
    overlap: Array  # see `align`: (kept, kept), or (m, kept, kept) if each row is a fold
    classes_by_rank: Array  # (any, d) of those that were asked for, on the first 1, 2, ... of their fold's own axes
    selected: Sequence[str] = ()  # the features that their fold chose; given with its first rows only


@dataclass(frozen=True)
class FoldShare:
    """What one job found, where the folds are spread over several."""

    blocks: Sequence[HeldOutRows]

    def packed(self) -> dict[str, Any]:
        """As arrays and JSON values."""
        own = {f"{at}.{name}": value for at, rows in enumerate(self.blocks) for name, value in vars(rows).items()}
        return {"count": len(self.blocks), **own}

    @classmethod
    def unpacked(cls, packed: Mapping[str, Any]) -> "FoldShare":
        """The inverse of `packed`."""
        names = [field.name for field in fields(HeldOutRows)]
        return cls([HeldOutRows(*(packed[f"{at}.{name}"] for name in names)) for at in range(packed["count"])])


@dataclass(frozen=True)
class CrossValidation:
    """`lda` is the fit to all of `raw`; every fold keeps its priors."""

    raw: Stream
    lda: Lda
    recipe: Recipe
    folds: Folds
    width: int = 0  # of the raw rows, if it is greater than the LDA's
    by_rank: Array | None = None  # which rows (n,) to classify on each number of axes too

    def classes_by_rank(self, positions: Array, classify: Callable[[Array], Array]) -> Array:
        """What `classify` gives for the mask of those `positions` that `by_rank` asks for."""
        if self.by_rank is None or not self.by_rank[positions].any():
            return np.zeros((0, len(self.lda.eigenvalues)), int)
        return classify(self.by_rank[positions])

    def predicted(self, positions: Array, values: Array, fold: Lda) -> HeldOutRows:
        """The prepared `values` (m, p), by their `fold`'s LDA."""
        rotation, overlap = align(fold.centroids, self.lda)
        scores, ranks = (values - fold.centre) @ (fold.coefficients @ rotation), len(self.lda.eigenvalues)
        by_rank = self.classes_by_rank(positions, lambda mask: OnAxes.of(fold, values[mask]).classes_by_rank(ranks))
        return HeldOutRows(positions, log_joint(fold.distances(values), fold.priors), scores, overlap, by_rank)

    def by_fit(self, held: Array, fit: Fit) -> list[HeldOutRows]:
        """The rows at the mask `held`, block by block, by a `fit` to the others."""
        blocks = [self.predicted(*rows, fit.lda) for rows in unseen_rows(fit.preparation, self.raw, held)]
        return [replace(blocks[0], selected=_selected_by(fit)), *blocks[1:]] if self.recipe.select else blocks

    def by_refitting(self, held: Array) -> list[HeldOutRows]:
        """The rows at the mask `held`, by learning everything again from the others."""
        return self.by_fit(held, train(self.recipe, select(self.raw, ~held)))


def unseen_rows(preparation: Preparation, raw: Stream, held: Array) -> Iterator[tuple[Array, Array]]:
    """The positions and prepared values of the `held` rows, for which the stages of others are defined."""
    preparation, _ = preparation.adapted_to(new := select(raw, held))
    positions = np.flatnonzero(held)
    for where, values, _ in with_positions(as_blocks(mapped(new, partial(preparation.apply, strict=False)))):
        usable = ~np.isnan(values).any(axis=1)
        yield positions[where][usable], values[usable]


def _selected_by(fit: Fit) -> list[str]:
    stages = [stage for stage in fit.reduced_lda.reduction.stages if isinstance(stage, SelectByF)]
    return [name for stage in stages for name in stage.features(next(fit.rows()).features)]
