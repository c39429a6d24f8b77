"""One whole cross-validation: its folds, what it found for each row, and the accuracy."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import plural
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.sampling import stratified_sample
from eigenreport.design.design import Design
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.lda import Lda, keeping
from eigenreport.pipeline.rows import Stream
from eigenreport.pipeline.training import Recipe
from eigenreport.validation.accuracy import Accuracy, centring_note, redundancy_of
from eigenreport.validation.auc import AUC_CELLS, areas_under_roc, has_trained_class, log_odds
from eigenreport.validation.folds.closed_form import has_closed_form
from eigenreport.validation.folds.cross_validation import held_out
from eigenreport.validation.folds.fold_cost import fold_cost
from eigenreport.validation.folds.one_fold import CrossValidation, HeldOutRows
from eigenreport.validation.folds.spool import Spool
from eigenreport.validation.ranks import RankTally

OVERLAP_CELLS = 5_000_000
SECONDS_WORTH_SHARING = 4


@dataclass(frozen=True)
class HeldOutSample:
    """What the figures show of a trial, for the m sampled rows."""

    predicted: Array  # (m,) class codes; -1 for a row that was not tested
    odds: Array  # (m, K)
    scores: Array  # (m, kept)


@dataclass(frozen=True)
class FoldFits:
    """What is kept of the folds' own fits."""

    overlaps: Array  # (folds, axes, axes), from `align`
    selected: dict[str, float]  # the share of folds that chose each feature


class PlannedTrial(NamedTuple):
    """A cross-validation before any fold is run."""

    task: CrossValidation
    design: Design
    rank_tally: RankTally | None
    is_long: bool  # enough to repay starting more processes

    def held_out(self, workers: int = 1, share: tuple[int, int] = (0, 1)) -> Iterator[HeldOutRows]:
        """Run the folds, or a `share` of them, as `cross_validation.held_out` does."""
        return held_out(self.task, workers if self.is_long else 1, share)


def planned_trial(
    raw: Stream,
    lda: Lda,
    recipe: Recipe,
    design: Design,
    validation: Mapping[str, Any],
    width: int = 0,
    axes: int = 0,
    by_rank: bool = False,
) -> PlannedTrial:
    """`lda` is the fit to all of `raw`, whose `design` and `width` these are.

    Rows are scored on that many `axes`. By default it is all of them, or one if their overlaps would not fit in memory.
    With `by_rank`, the errors are counted on each number of axes.
    """
    cost = fold_cost(lda, recipe, design, max(width, len(lda.centre)))
    folds, all_axes = design.folds(validation["folds"], validation["seed"], cost), len(lda.eigenvalues)
    axes = axes or (all_axes if folds.count * all_axes**2 <= OVERLAP_CELLS else 1)
    is_closed_form = folds.are_single_rows and has_closed_form(lda, recipe)
    tally = RankTally(lda, design.codes, is_closed_form, validation["seed"]) if by_rank else None
    task = CrossValidation(raw, keeping(lda, axes), recipe, folds, width, tally.is_counted if tally else None)
    return PlannedTrial(task, design, tally, folds.count * cost.seconds > SECONDS_WORTH_SHARING)


class Trial:
    """Gathers what the folds have `found`. By default it runs them itself, on one core."""

    def __init__(self, planned: PlannedTrial, found: Iterable[HeldOutRows] | None = None) -> None:
        lda, design, codes = planned.task.lda, planned.design, planned.design.codes
        self.classes, self.codes, self.design = list(planned.task.recipe.classes), codes, design
        self.folds, self.axes, self.rank_tally = planned.task.folds, lda.kept, planned.rank_tally
        self.predicted = np.full(len(codes), UNLABELLED, np.int16)
        self.spool = Spool(len(self.classes) + self.axes)
        has_room = self.axes == 1 or self.folds.count * self.axes**2 <= OVERLAP_CELLS
        self._overlaps = np.zeros((self.folds.count if has_room else 0, self.axes, self.axes))
        self._for_auc = np.zeros(len(codes), bool)
        self._for_auc[stratified_sample(codes, max(5000, AUC_CELLS // len(self.classes)))] = True
        self._odds: list[tuple[Array, Array]] = []
        self._times_selected: Counter[str] = Counter()
        self._log_priors = np.log(np.where(lda.priors > 0, lda.priors, 1))
        self._right_with_equal_priors = np.zeros(len(self.classes), int)
        for rows in planned.held_out() if found is None else found:
            self._add(rows)
            self._times_selected.update(rows.selected)
            if self.rank_tally:
                self.rank_tally.add(rows)

    def _add(self, rows: HeldOutRows) -> None:
        positions = rows.positions
        self.predicted[positions] = rows.evidence.argmax(axis=1)
        self.spool.add(positions, np.hstack([rows.evidence, rows.scores]))
        codes = self.codes[positions]
        is_right_with_equal_priors = (rows.evidence - self._log_priors).argmax(axis=1) == codes
        self._right_with_equal_priors += np.bincount(codes[is_right_with_equal_priors], minlength=len(self.classes))
        for_auc = self._for_auc[positions]
        self._odds.append((log_odds(rows.evidence[for_auc]), codes[for_auc]))
        if self._overlaps.size:
            folds = self.folds.of_row[positions]
            self._overlaps[folds if rows.overlap.ndim == 3 else folds[:1]] = rows.overlap

    @property
    def is_in_auc(self) -> Array:
        """Which rows (n,) the AUC is taken from: all, or a seeded sample of very many."""
        return self._for_auc

    @property
    def fold_fits(self) -> FoldFits:
        """The overlaps are there only if they fit in memory."""
        shares = {name: count / self.folds.count for name, count in self._times_selected.items()}
        return FoldFits(self._overlaps, shares)

    def results(self, where: slice) -> Array:
        """For a run of rows: the fold, the evidence for each class, and the scores. NaN for an untested row's."""
        return np.column_stack([self.folds.of_row[where], self.spool.read(where)])

    def accuracy(self) -> Accuracy:
        """Without the evidence that comes from elsewhere, such as the permutation test."""
        tested, classes = self.predicted >= 0, len(self.classes)
        if not tested.any():
            raise Refusal(
                "No held-out row can be put through `transform`. Does `remove` name a column with one row to a value?"
            )
        true, predicted = self.codes[tested], self.predicted[tested]
        confusion = np.bincount(true.astype(np.int32) * classes + predicted, minlength=classes**2).reshape(
            classes, classes
        )
        odds, codes = (np.concatenate(own) for own in zip(*self._odds, strict=True))
        centred = self.design.blocks_held_out_whole(self.folds.of_row)
        notes = [self.folds.note, centring_note(centred)]
        if untested := int(np.sum(self.codes >= 0) - tested.sum()):
            notes.append(f"{plural(untested, 'row')} could not be transformed when held out, and went untested.")
        if not self._for_auc.all():
            notes.append(f"The AUC is that of a seeded sample of {len(codes):,} rows.")
        redundancy = redundancy_of(true == predicted, self.design.where(tested).groups)
        ranked = has_trained_class(odds, codes)
        aucs = areas_under_roc(odds[ranked], codes[ranked])
        specimens = self.design.specimen_counts(classes)
        auc_specimens = self.design.where(tested & self._for_auc).specimen_counts(classes)
        return Accuracy(
            self.folds.method,
            self.classes,
            confusion,
            aucs,
            redundancy,
            note=" ".join(filter(None, notes)),
            is_grouped=self.design.groups is not None,
            lone_classes=[self.classes[code] for code in np.flatnonzero(specimens == 1)],
            centred_on_own_rows=centred,
            auc_specimens=np.where(specimens > 1, auc_specimens, 0),
            right_with_equal_priors=self._right_with_equal_priors,
        )


def planned_trial_of(
    dataset: Dataset, lda: Lda, settings: Mapping[str, Any], axes: int = 0, by_rank: bool = False
) -> PlannedTrial:
    """The cross-validation of a validated dataset, whose fit to all rows is `lda`."""
    recipe, width = dataset.recipe(settings), len(dataset.table.features)
    return planned_trial(dataset.raw(recipe), lda, recipe, dataset.design, settings["validation"], width, axes, by_rank)


def trial_of(dataset: Dataset, lda: Lda, settings: Mapping[str, Any], axes: int = 0) -> Trial:
    """The same, carried out."""
    return Trial(planned_trial_of(dataset, lda, settings, axes))
