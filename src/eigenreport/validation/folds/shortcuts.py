"""Classifying each row with a model that never saw it: by refitting everything, or by one of four exact shortcuts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from eigenreport.base.messages import Progress
from eigenreport.base.workers import in_order
from eigenreport.methods.blocks import Array, by_code, with_positions
from eigenreport.methods.downdating import TallTable
from eigenreport.methods.lda import Lda
from eigenreport.methods.scatter import CELLS_IN_CACHE
from eigenreport.methods.summary import Summary, merge, summarise
from eigenreport.methods.whitening import is_estimated
from eigenreport.methods.wide import WideTable
from eigenreport.pipeline.preparation import Preparation, learn
from eigenreport.pipeline.rows import CELLS_IN_MEMORY, Held, as_blocks, held_if_small, in_pieces, joined, select
from eigenreport.pipeline.stages.imputation import Imputation
from eigenreport.pipeline.training import Fit, Prepared, Recipe, train
from eigenreport.validation.folds.alignment import align
from eigenreport.validation.folds.closed_form import has_closed_form, in_closed_form
from eigenreport.validation.folds.one_fold import FoldTask, HeldOutRows

WIDE_CELLS = 50_000_000
BATCHES = 40  # of folds; enough to keep the workers busy and to show progress

# Gives the results of the rows at a mask (n,), from the others.
OneFold = Callable[[Array], list[HeldOutRows]]


def held_out(task: FoldTask, workers: int = 1, share: tuple[int, int] = (0, 1)) -> Iterator[HeldOutRows]:
    """Classify every labelled row by its fold, but for any that a fold's stages are not defined for.

    A `share` (i, m) is the i-th of m runs of folds, from 0. Folds that are found together all go to the first share.
    """
    task = replace(task, recipe=replace(task.recipe, priors=task.lda.priors))
    lda, recipe, folds, rows = task.lda, task.recipe, task.folds, len(task.folds.of_row)
    own = np.array_split(np.arange(folds.count), share[1])[share[0]]
    if folds.are_single_rows and has_closed_form(lda, recipe):
        return iter([]) if share[0] else in_closed_form(task)
    if not recipe.learns and is_wide(lda, rows):  # its time goes in large products, so threads can share the one table
        return _fold_by_fold(_among_rows(task), folds.of_row, own, workers, "threading")
    if _can_merge_summaries(task):
        return iter([]) if share[0] else _from_summaries(task)
    task = replace(task, raw=held_if_small(task.raw, rows * max(task.width, len(lda.centre))))
    is_tall = isinstance(task.raw, Held) and can_subtract(lda, recipe, rows, folds.count)
    return _fold_by_fold(_by_subtracting(task) if is_tall else task.by_refitting, folds.of_row, own, workers, "loky")


def is_wide(lda: Lda, rows: int) -> bool:
    """Whether refits are quicker among the rows, with the table in memory."""
    return bool(lda.shrinkage) and rows < len(lda.centre) <= WIDE_CELLS / rows


def can_subtract(lda: Lda, recipe: Recipe, rows: int, folds: int) -> bool:
    """Whether a fold's summary is the whole's less its own rows, but for how the gaps are filled, and that pays."""
    is_linear = len(recipe.steps) <= 1 and not recipe.without_imputation().steps
    keeps_rows = is_linear or not any(step.learns for step in recipe.steps)
    is_tall = rows == lda.counts.sum() > 2 * len(lda.centre)
    return keeps_rows and is_tall and folds > BATCHES and recipe.scaling != "minmax"


def _can_merge_summaries(task: FoldTask) -> bool:
    lda, folds, features = task.lda, task.folds, len(task.lda.centre)
    smallest = lda.degrees_of_freedom - int(np.bincount(folds.of_row + 1)[1:].max())
    fit_in_memory = folds.count <= 1000 and folds.count * features * (features + len(lda.priors)) <= CELLS_IN_MEMORY
    return fit_in_memory and not task.recipe.learns and not is_estimated(task.recipe.shrinkage, features, smallest)


def _fold_by_fold(one_fold: OneFold, of_row: Array, folds: Array, workers: int, backend: str) -> Iterator[HeldOutRows]:
    """In the folds' order, however many workers there are."""
    batches = np.array_split(folds, min(len(folds), BATCHES)) if folds.size else []
    progress, work = Progress("Cross-validating"), partial(_batch, one_fold, of_row)
    for done, results in enumerate(in_order(work, batches, workers, backend), 1):
        yield from results
        progress.reach(done / len(batches))


def _batch(one_fold: OneFold, of_row: Array, folds: Array) -> list[HeldOutRows]:
    return [rows for fold in folds for rows in one_fold(of_row == fold)]


def _among_rows(task: FoldTask) -> OneFold:
    lda, recipe, rows = task.lda, task.recipe, joined(learn(task.recipe.steps, task.raw)[1])
    table = WideTable(rows.values, rows.codes, len(lda.priors))

    def one_fold(held: Array) -> list[HeldOutRows]:
        found, positions = table.without(held, lda.priors, recipe.shrinkage), np.flatnonzero(held)
        if not found:
            return task.by_refitting(held)
        rotation, overlap = align(found.centroids, lda)
        by_rank = task.classes_by_rank(
            positions, lambda mask: found.on_axes(lda.priors).classes_by_rank(len(lda.eigenvalues))[mask]
        )
        return [
            HeldOutRows(positions, found.evidence(lda.priors, recipe.rank), found.rows @ rotation, overlap, by_rank)
        ]

    return one_fold


def _by_subtracting(task: FoldTask) -> OneFold:
    recipe, (whole, prepared) = task.recipe, learn(task.recipe.steps, task.raw)
    rows, imputes = joined(prepared), whole.imputes
    gaps = np.isnan(joined(task.raw).values) if imputes else np.zeros(rows.values.shape, bool)
    table = TallTable(rows.values, rows.codes, len(recipe.classes), gaps)
    raw = in_pieces(joined(task.raw), CELLS_IN_CACHE)  # so that no fold copies the whole table

    def fill(preparation: Preparation) -> Array:
        fills = (stage.fill for stage in preparation.stages if isinstance(stage, Imputation))
        return next(fills, np.zeros(table.features))

    def one_fold(held: Array) -> list[HeldOutRows]:
        preparation, rows = learn(recipe.steps, select(raw, ~held))
        summary = table.without(held, fill(preparation) - fill(whole))
        return (
            task.by_refitting(held) if summary is None else task.by_fit(held, Fit(recipe, preparation, summary, rows))
        )

    return one_fold


def _from_summaries(task: FoldTask) -> Iterator[HeldOutRows]:
    """Summarise each fold once; a fold's training rows are then the merger of the other summaries."""
    raw, recipe, folds = task.raw, task.recipe, task.folds
    preparation, prepared = learn(recipe.steps, raw)

    def by_fold() -> Iterator[tuple[int, Array, Array, Array]]:
        for where, values, codes in with_positions(as_blocks(prepared)):
            own = folds.of_row[where]
            for fold, rows in by_code(values, own):
                positions = np.flatnonzero(own == fold)
                yield fold, where.start + positions, rows, codes[positions]

    summaries: dict[int, Summary] = {}
    for fold, _, values, codes in by_fold():
        found = summarise(values, codes, len(recipe.classes), ranges=False)
        summaries[fold] = merge([summaries[fold], found]) if fold in summaries else found
    rests = enumerate(_all_but_one([summaries[fold] for fold in range(folds.count)], []))
    fits = [train(recipe, select(raw, folds.of_row != fold), Prepared(preparation, rest)).lda for fold, rest in rests]
    for fold, positions, values, _ in by_fold():
        yield task.predicted(positions, values, fits[fold])


def _all_but_one(summaries: Sequence[Summary], outside: list[Summary]) -> Iterator[Summary]:
    """For each summary in turn, the merger of the others. Halving shares the merges between them."""
    if len(summaries) == 1:
        yield outside[0]
        return
    first, second = summaries[: len(summaries) // 2], summaries[len(summaries) // 2 :]
    yield from _all_but_one(first, [merge([*outside, *second])])
    yield from _all_but_one(second, [merge([*outside, *first])])
