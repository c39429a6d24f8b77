"""Dealing rows into cross-validation folds."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.methods.blocks import UNLABELLED, Array

LEAVE_ONE_OUT_ROWS = 10_000
LEAVE_ONE_OUT_GROUPS = 200
DEFAULT_FOLDS = 5
# `auto` stays below both budgets. A choice of folds may go a hundred times past the first.
REFIT_BUDGET = 1e12  # operations on the table
SECONDS_BUDGET = 190  # on one core, by `validation/folds/fold_cost.py`


class FoldCost(NamedTuple):
    """Of one fold, if each needs its own fit."""

    seconds: float = 0
    operations: float = 0
    is_needless: bool = False  # only a few gaps stand in the way of the closed form, and the refits would be slow

    def share_of_budget(self, folds: int) -> float:
        """Give the share of the tighter budget that so many folds would use."""
        return folds * max(self.seconds / SECONDS_BUDGET, self.operations / REFIT_BUDGET)


FREE = FoldCost()


@dataclass(frozen=True)
class FoldScheme:
    """The kind of a cross-validation."""

    count: int
    leaves_one_out: bool = False  # a row or, if it is grouped, a group
    is_grouped: bool = False
    refits_avoided: int = 0  # those of leaving one out, if `auto` took few folds because of their cost

    @property
    def name(self) -> str:
        """The `method` in accuracy.json, such as "5-fold"."""
        if self.leaves_one_out:
            return "leave-one-group-out" if self.is_grouped else "leave-one-out"
        return f"grouped {self.count}-fold" if self.is_grouped else f"{self.count}-fold"


@dataclass(frozen=True)
class Folds:
    """Which rows are held out together."""

    of_row: Array  # -1 for unlabelled rows, which are never tested
    scheme: FoldScheme

    @property
    def count(self) -> int:
        """The number of folds."""
        return self.scheme.count

    @property
    def are_single_rows(self) -> bool:
        """Whether this is leave-one-out."""
        return self.scheme.leaves_one_out and not self.scheme.is_grouped

    def least_freedom(self, codes: Array) -> int | None:
        """The fewest training rows beyond one per class, among the folds that allow an LDA. None if none does."""
        is_labelled, classes = codes != UNLABELLED, int(codes.max()) + 1
        cells = self.of_row[is_labelled].astype(np.int64) * classes + codes[is_labelled]
        held_out = np.bincount(cells, minlength=self.count * classes).reshape(self.count, classes)
        training = held_out.sum(axis=0) - held_out
        classes_left = np.count_nonzero(training, axis=1)
        freedom = training.sum(axis=1) - classes_left
        allows_lda = (classes_left > 1) & (freedom > 0)
        return int(freedom[allows_lda].min()) if allows_lda.any() else None


def make_folds(codes: Array, groups: Array | None, setting: str | int, seed: int, cost: FoldCost = FREE) -> Folds:
    """Deal the rows, or their `groups`, into stratified folds. `auto` takes few where many would `cost` too much."""
    labelled = codes != UNLABELLED
    if groups is None:
        unit_codes, limit = codes[labelled], LEAVE_ONE_OUT_ROWS
    else:
        _, first, unit_of_row = np.unique(groups[labelled], return_index=True, return_inverse=True)
        unit_codes, limit = codes[labelled][first], LEAVE_ONE_OUT_GROUPS
    units, refits_avoided = len(unit_codes), 0
    if units < 2:
        raise Refusal("`validation.group` has one value, so nothing can be held out. Name another column.")

    count = units if isinstance(setting, str) else min(setting, units)
    if setting == "auto" and (units > limit or cost.share_of_budget(units) > 1 or cost.is_needless):
        count = min(DEFAULT_FOLDS, units)
        refits_avoided = units if units <= limit else 0
    elif count > DEFAULT_FOLDS and count * cost.operations > 100 * REFIT_BUDGET:
        raise Refusal(f"`validation.folds` asks for {count:,} refits, which would take hours. Use auto, or fewer.")

    # Dealing round the folds, class after class, stratifies them.
    fold_of_unit, dealt, random = np.empty(units, np.int32), 0, np.random.default_rng(seed)
    for code in np.flatnonzero(np.bincount(unit_codes)):
        members = np.flatnonzero(unit_codes == code)
        random.shuffle(members)
        fold_of_unit[members] = np.arange(dealt, dealt + len(members), dtype=np.int32) % count
        dealt += len(members)
    of_row = np.full(len(codes), -1, np.int32)
    of_row[labelled] = fold_of_unit if groups is None else fold_of_unit[unit_of_row]
    return Folds(of_row, FoldScheme(count, count == units, groups is not None, refits_avoided))
