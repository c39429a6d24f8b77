"""One whole cross-validation: its folds, what it found for each row, and the accuracy."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from eigenreport.base.messages import Refusal
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.sampling import stratified_sample
from eigenreport.design.design import Design
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.lda import Lda, keeping
from eigenreport.pipeline.rows import Stream
from eigenreport.pipeline.training import Recipe
from eigenreport.validation.accuracy import Accuracy, design_effect_of
from eigenreport.validation.auc import AUC_CELLS, areas_under_roc, has_trained_class, log_odds
from eigenreport.validation.folds.closed_form import has_closed_form
from eigenreport.validation.folds.fold_cost import fold_cost
from eigenreport.validation.folds.held_out_file import HeldOutFile, RowResults, as_batch, schema_for
from eigenreport.validation.folds.one_fold import FoldTask, HeldOutRows
from eigenreport.validation.folds.shortcuts import held_out
from eigenreport.validation.ranks import RankTally

OVERLAP_CELLS = 5_000_000
SECONDS_WORTH_SHARING = 4


@dataclass(frozen=True)
class HeldOutSample:
    """What the figures show of the folds, for the m sampled rows."""

    predicted: Array  # (m,) class codes; -1 for a row that was not tested
    odds: Array  # (m, K)
    scores: Array  # (m, kept)


@dataclass(frozen=True)
class FoldFits:
    """What is kept of the folds' own fits."""

    overlaps: Array  # (folds, axes, axes), from `align`
    selected: dict[str, float]  # the share of folds that chose each feature


class FoldPlan(NamedTuple):
    """A cross-validation before any fold is run."""

    task: FoldTask
    design: Design
    rank_tally: RankTally | None
    is_long: bool  # enough to repay starting more processes

    def held_out(self, workers: int = 1, share: tuple[int, int] = (0, 1)) -> Iterator[HeldOutRows]:
        """Run the folds, or a `share` of them, as `shortcuts.held_out` does."""
        return held_out(self.task, workers if self.is_long else 1, share)


def plan_folds(
    raw: Stream,
    lda: Lda,
    recipe: Recipe,
    design: Design,
    validation: Mapping[str, Any],
    width: int = 0,
    axes: int = 0,
    by_rank: bool = False,
) -> FoldPlan:
    """Choose the folds of a cross-validation. `lda` is the fit to all of `raw`, whose `design` these are.

    Rows are scored on that many `axes`. By default it is all of them, or one if their overlaps would not fit in memory.
    With `by_rank`, the errors are counted on each number of axes.
    """
    cost = fold_cost(lda, recipe, design, width)
    folds, all_axes = design.folds(validation["folds"], validation["seed"], cost), len(lda.eigenvalues)
    axes = axes or (all_axes if folds.count * all_axes**2 <= OVERLAP_CELLS else 1)
    is_closed_form = folds.are_single_rows and has_closed_form(lda, recipe)
    tally = RankTally(lda, design.codes, is_closed_form, validation["seed"]) if by_rank else None
    task = FoldTask(raw, keeping(lda, axes), recipe, folds, width, tally.is_counted if tally else None)
    return FoldPlan(task, design, tally, folds.count * cost.seconds > SECONDS_WORTH_SHARING)


class CrossValidation:
    """Gathers what the folds have `found`. By default it runs them itself, on one core.

    Each row's results go to the Arrow `file` if one is given, and otherwise stay in memory.
    """

    def __init__(self, planned: FoldPlan, found: Iterable[HeldOutRows] | None = None, file: Path | None = None) -> None:
        lda, self.design, self.codes = planned.task.lda, planned.design, planned.design.codes
        self.classes, self.folds = list(planned.task.recipe.classes), planned.task.folds
        self.rank_tally = planned.rank_tally
        self.predicted = np.full(len(self.codes), UNLABELLED, np.int16)
        self.is_in_auc = np.zeros(len(self.codes), bool)  # all rows, or a seeded sample of very many
        self.is_in_auc[stratified_sample(self.codes, max(5000, AUC_CELLS // len(self.classes)))] = True
        has_room = lda.kept == 1 or self.folds.count * lda.kept**2 <= OVERLAP_CELLS
        self._overlaps = np.zeros((self.folds.count if has_room else 0, lda.kept, lda.kept))
        self._times_selected: Counter[str] = Counter()
        self._log_priors = np.log(np.where(lda.priors > 0, lda.priors, 1))
        self._right_with_equal_priors = np.zeros(len(self.classes), int)
        memory = pa.BufferOutputStream()
        with pa.ipc.new_file(file or memory, schema_for(len(self.classes), lda.kept)) as writer:
            for rows in planned.held_out() if found is None else found:
                self._add(rows)
                if rows.positions.size:
                    results = RowResults(self.folds.of_row[rows.positions], rows.log_joint, rows.scores)
                    writer.write(as_batch(rows.positions, results))
        self.rows = HeldOutFile(file or memory.getvalue())

    def _add(self, rows: HeldOutRows) -> None:
        codes, folds = self.codes[rows.positions], self.folds.of_row[rows.positions]
        self.predicted[rows.positions] = rows.log_joint.argmax(axis=1)
        is_right_with_equal_priors = (rows.log_joint - self._log_priors).argmax(axis=1) == codes
        self._right_with_equal_priors += np.bincount(codes[is_right_with_equal_priors], minlength=len(self.classes))
        self._times_selected.update(rows.selected)
        if self._overlaps.size:
            self._overlaps[folds if rows.overlap.ndim == 3 else folds[:1]] = rows.overlap
        if self.rank_tally:
            self.rank_tally.add(rows)

    @property
    def fold_fits(self) -> FoldFits:
        """What is kept of the folds' own fits. The overlaps are there only if they fit in memory."""
        shares = {name: count / self.folds.count for name, count in self._times_selected.items()}
        return FoldFits(self._overlaps, shares)

    def odds_for_auc(self) -> tuple[Array, Array]:
        """Mark the m rows (n,) that the AUC is taken from, and give their held-out log-odds (m, K)."""
        is_used, odds, start = self.is_in_auc & (self.predicted >= 0), [], 0
        for block in self.rows.blocks(len(is_used)):
            odds.append(log_odds(block.log_joint[is_used[start : start + len(block.fold)]]))
            start += len(block.fold)
        return is_used, np.concatenate(odds)

    def accuracy(self) -> Accuracy:
        """Count the errors. Evidence that comes from elsewhere, such as the permutation test, is left out."""
        tested, classes = self.predicted >= 0, len(self.classes)
        if not tested.any():
            raise Refusal(
                "No held-out row can be put through `transform`. Does it remove a column with one row to a level?"
            )
        true, predicted = self.codes[tested], self.predicted[tested]
        cells = np.bincount(true.astype(np.int32) * classes + predicted, minlength=classes**2)
        is_used, odds = self.odds_for_auc()
        codes, specimens = self.codes[is_used], self.design.specimen_counts(classes)
        ranked = has_trained_class(odds, codes)
        return Accuracy(
            self.folds.scheme,
            self.classes,
            cells.reshape(classes, classes),
            areas_under_roc(odds[ranked], codes[ranked]),
            design_effect_of(true == predicted, self.design.where(tested).groups),
            untested_rows=int(np.sum(self.codes >= 0) - tested.sum()),
            auc_rows=0 if self.is_in_auc.all() else len(codes),
            is_grouped=self.design.groups is not None,
            lone_classes=[self.classes[code] for code in np.flatnonzero(specimens == 1)],
            centred_on_own_rows=self.design.blocks_held_out_whole(self.folds.of_row),
            auc_specimens=np.where(specimens > 1, self.design.where(is_used).specimen_counts(classes), 0),
            right_with_equal_priors=self._right_with_equal_priors,
        )


def plan_for_dataset(
    dataset: Dataset, lda: Lda, settings: Mapping[str, Any], axes: int = 0, by_rank: bool = False
) -> FoldPlan:
    """Plan the cross-validation of a validated dataset, whose fit to all rows is `lda`."""
    recipe, width = dataset.recipe(settings), len(dataset.table.features)
    return plan_folds(dataset.raw(recipe), lda, recipe, dataset.design, settings["validation"], width, axes, by_rank)


def cross_validate(dataset: Dataset, lda: Lda, settings: Mapping[str, Any], axes: int = 0) -> CrossValidation:
    """Plan and run the cross-validation of a validated dataset, on one core."""
    return CrossValidation(plan_for_dataset(dataset, lda, settings, axes))
