"""Who the rows are. Folds, shuffles, tests and checks all ask this record, and decide nothing of it themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import scipy

from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.pipeline.folds import FREE, FoldCost, Folds, make_folds


@dataclass(frozen=True)
class Design:
    """The class, group and blocks of n rows, and their side of the test split. Levels are numbered from 0."""

    codes: Array  # (n,) classes
    groups: Array | None = None  # (n,) by `validation.group`
    blocks: Mapping[str, Array] = field(default_factory=dict)  # (n,) for each column of levels that is subtracted
    is_test: Array | None = None  # (n,) None if every row is fitted
    slopes: Mapping[str, Array] = field(default_factory=dict)  # (n,) for each column of numbers under `adjust`
    replicates: Array | None = None  # (n,) how many rows `rows.average` has joined into each

    def where(self, rows: Array) -> "Design":
        """Keep the rows that a mask, or an array of positions, picks. Groups and levels are numbered anew."""
        return Design(
            self.codes[rows],
            None if self.groups is None else numbered(self.groups[rows]),
            {name: numbered(levels[rows]) for name, levels in self.blocks.items()},
            None if self.is_test is None else self.is_test[rows],
            {name: numbers[rows] for name, numbers in self.slopes.items()},
            None if self.replicates is None else self.replicates[rows],
        )

    def of_units(self, units: Array) -> "Design":
        """Give the design of the means of some `units` (n,), each of which lies in one class and one group.

        Slopes are averaged. Where a unit spans several levels of a block, its share in each level becomes a slope.
        """
        whole = {name: levels for name, levels in self.blocks.items() if is_constant_within(levels, units)}
        spanned = [(name, levels) for name, levels in self.blocks.items() if name not in whole]
        shares = {f"{name} {level}": levels == level for name, levels in spanned for level in range(levels.max())}
        sizes = np.bincount(units)
        slopes = {name: np.bincount(units, numbers) / sizes for name, numbers in {**self.slopes, **shares}.items()}
        return replace(replace(self, blocks=whole).where(first_of_each(units)), slopes=slopes)

    def grouped_by(self, cells: Array) -> "Design":
        """Give the design if `validation.group` named a column with these `cells` (n,)."""
        return replace(self, groups=numbered(cells))

    def blocked_by(self, name: str, cells: Array) -> "Design":
        """Give the design if `remove` also named a column with these `cells` (n,)."""
        return replace(self, blocks={**self.blocks, name: numbered(cells)})

    @property
    def without_groups(self) -> "Design":
        """The design if there were no `validation.group`."""
        return replace(self, groups=None)

    @property
    def is_labelled(self) -> Array:
        """Which rows (n,) have a class."""
        return self.codes != UNLABELLED

    @property
    def freedom_removed(self) -> int:
        """The degrees of freedom that `remove` and `adjust` have used up, at most."""
        return sum(int(levels.max()) for levels in self.blocks.values()) + len(self.slopes)

    @cached_property
    def specimens(self) -> Array:
        """Each row's specimen (n,). Rows that share a group and a class are repeats of one."""
        return np.arange(len(self.codes)) if self.groups is None else combined([self.groups, self.codes])

    @property
    def has_repeats(self) -> bool:
        """Whether some specimen has several rows."""
        return self.groups is not None and self.specimens.max() + 1 < len(self.codes)

    @cached_property
    def is_in_mixed_group(self) -> Array:
        """Which rows (n,) have a group that holds several classes."""
        if self.groups is None:
            return np.zeros(len(self.codes), bool)
        first = first_of_each(self.specimens)
        classes_held = np.bincount(self.groups[first], self.is_labelled[first])
        return np.asarray(classes_held[self.groups] > 1)

    @property
    def mixed_groups(self) -> list[Array]:
        """The groups that hold several classes as a factor, with all others as one level. Empty if there are none."""
        if self.groups is None or not self.is_in_mixed_group.any():
            return []
        return [numbered(np.where(self.is_in_mixed_group, self.groups, -1))]

    @property
    def has_effects(self) -> bool:
        """Whether a test of the classes must allow for blocks, slopes, or groups that hold several classes."""
        return bool(self.blocks or self.slopes or self.mixed_groups)

    @property
    def shares_fitted_group(self) -> Array:
        """Which rows (n,) are test rows whose group also has a labelled, fitted row."""
        if self.groups is None or self.is_test is None:
            return np.zeros(len(self.codes), bool)
        return self.is_test & np.isin(self.groups, self.groups[~self.is_test & self.is_labelled])

    def specimen_counts(self, classes: int) -> Array:
        """Count each class's specimens (K,)."""
        codes = self.codes if self.groups is None else self.codes[first_of_each(self.specimens)]
        return np.bincount(codes[codes != UNLABELLED], minlength=classes)

    def blocks_held_out_whole(self, fold_of_row: Array) -> list[str]:
        """Name the blocks in which some level has several rows, all in one fold. A fold of -1 is never held out."""
        names = []
        for name, levels in self.blocks.items():
            folds_of_level = np.bincount(levels[first_of_each(combined([levels, fold_of_row]))])
            is_whole = (folds_of_level == 1) & (np.bincount(levels) > 1)
            if np.any(is_whole[levels] & (fold_of_row >= 0)):
                names.append(name)
        return names

    def folds(self, setting: str | int, seed: int, cost: FoldCost = FREE) -> Folds:
        """Make folds that keep each group whole, as `make_folds` does."""
        return make_folds(self.codes, self.groups, setting, seed, cost)


def numbered(cells: Array) -> Array:
    """Number each row's level (n,) from 0, in the order of the levels."""
    return np.unique(cells, return_inverse=True)[1]


def combined(factors: Sequence[Array]) -> Array:
    """Make one level (n,) for each combination of the factors' levels that occurs."""
    levels = numbered(factors[0])
    for factor in map(numbered, factors[1:]):
        levels = numbered(levels * (factor.max() + 1) + factor)
    return levels


def connected(factors: Sequence[Array]) -> Array:
    """Make one level (n,) for all rows that a chain of shared levels joins."""
    starts = np.cumsum([0, *(factor.max() + 1 for factor in factors)])
    nodes = np.concatenate([factor + start for factor, start in zip(factors, starts, strict=False)])
    links = scipy.sparse.coo_matrix(
        (np.ones(len(nodes)), (np.tile(factors[0], len(factors)), nodes)), shape=(starts[-1], starts[-1])
    )
    _, component = scipy.sparse.csgraph.connected_components(links, directed=False)
    return numbered(component[factors[0]])


def first_of_each(levels: Array) -> Array:
    """Find the position of each level's first row."""
    return np.unique(levels, return_index=True)[1]


def is_constant_within(factor: Array, levels: Array) -> bool:
    """Tell whether rows that share one of the `levels` (n,) always agree in the `factor` (n,)."""
    return bool(combined([levels, factor]).max() == numbered(levels).max())
