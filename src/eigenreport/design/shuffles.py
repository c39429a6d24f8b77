"""Which relabellings of the rows are as likely as the true one, if the classes do not differ."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, combinations, product

import numpy as np
import pandas as pd
import scipy

from eigenreport.design.design import Design, combined, first_of_each, is_constant_within, numbered
from eigenreport.methods.blocks import Array

LEVEL = 0.05
FEWEST_SHUFFLES = 19  # fewer can never reach the level, and so say nothing
FEWEST_ARRANGEMENTS = FEWEST_SHUFFLES + 1
FEWEST_PERMUTATIONS = 99  # to which a limit on the cost may cut them
MOST_PER_SHUFFLE = 10  # labellings that are enumerated, for each that was asked for; many only swap names


@dataclass(frozen=True)
class ShuffleScheme:
    """Where labels may be exchanged."""

    between_groups: bool = False
    within_groups: bool = False
    repeats_as_one: bool = False  # within a group, the rows of one class keep one label
    by_row: bool = False  # they do not, since the groups are few and agree
    blocks: list[str] = field(default_factory=list)  # labels stay within their levels
    is_exact: bool = True  # false if these are only some of the design's blocks
    slopes: list[str] = field(default_factory=list)  # each labelling is tested after these


@dataclass(frozen=True)
class PermutationTest:
    """A p-value, and how it was found."""

    p_value: float = float("nan")
    permutations: int = 0
    arrangements: float = float("inf")  # of the labels, that the design allows
    scheme: ShuffleScheme = field(default_factory=ShuffleScheme)
    wanted: int = 0  # the permutations that were asked for
    is_exhaustive: bool = False  # whether every labelling was tried
    leading_components: int = 0  # that a second trace was taken on, if the table was too wide to be whitened fully
    rows: int = 0  # those of the sample, if it is fewer than the table's
    of_rows: int = 0

    @property
    def is_too_small(self) -> bool:
        """Whether the design allows so few labellings that p cannot reach the level."""
        return self.arrangements < FEWEST_ARRANGEMENTS

    @property
    def is_at_floor(self) -> bool:
        """Whether no random shuffle did as well as the true labels. A p from all labellings is exact."""
        return not self.is_exhaustive and self.p_value * (self.permutations + 1) < 1.5

    @property
    def finds_nothing(self) -> bool:
        """Whether there were enough shuffles to judge by, and p is above the level."""
        return self.permutations >= FEWEST_SHUFFLES and self.p_value > LEVEL


@dataclass(frozen=True)
class Shuffles:
    """The rows of one unit keep one label, and units exchange labels only within their stratum."""

    units: Array  # (n,) each row's
    labels: Array  # (units,)
    strata: Array  # (units,)
    scheme: ShuffleScheme

    @classmethod
    def of(cls, design: Design, by_row: bool = False) -> "Shuffles":
        """Find the shuffles for a design of labelled rows. With `by_row`, a mixed group's rows move singly."""
        units = design.specimens
        if by_row:
            units = combined([units, np.where(design.is_in_mixed_group, np.arange(len(units)), -1)])
        exact = cls._within(design, units, list(design.blocks), by_row)
        if exact.movable_share >= 0.5:
            return exact
        # Crossed blocks leave too few units alike in all of them. Keep the finest that holds whole units.
        whole = [name for name, levels in design.blocks.items() if is_constant_within(levels, units)]
        finest = sorted(whole, key=lambda name: design.blocks[name].max())[-1:]
        looser = cls._within(design, units, finest, by_row)
        return looser if looser.movable_share > exact.movable_share else exact

    @classmethod
    def _within(cls, design: Design, units: Array, blocks: list[str], by_row: bool) -> "Shuffles":
        first = first_of_each(units)
        strata = np.zeros(len(first), int)
        if design.groups is not None:  # groups of one class exchange labels with each other
            strata = np.where(design.is_in_mixed_group, design.groups, -1)[first]
        if blocks:
            cells = combined([design.blocks[name] for name in blocks])
            cells_spanned = pd.Series(cells).groupby(units).agg(frozenset)
            strata = combined([strata, pd.factorize(cells_spanned)[0]])
        is_mixed = design.is_in_mixed_group
        scheme = ShuffleScheme(
            between_groups=design.groups is not None and not is_mixed.all(),
            within_groups=bool(is_mixed.any()),
            repeats_as_one=bool(is_mixed.any() and design.has_repeats and not by_row),
            by_row=by_row,
            blocks=blocks,
            slopes=list(design.slopes),
            is_exact=len(blocks) == len(design.blocks),
        )
        return cls(units, design.codes[first], strata, scheme)

    @property
    def _counts(self) -> Array:
        """Of units, by stratum and class."""
        strata, classes = numbered(self.strata), numbered(self.labels)
        counts = np.zeros((strata.max() + 1, classes.max() + 1), int)
        np.add.at(counts, (strata, classes), 1)
        return counts

    @property
    def movable_share(self) -> float:
        """The share of units whose stratum holds another class."""
        counts = self._counts
        return float(counts[np.count_nonzero(counts, axis=1) > 1].sum() / counts.sum())

    @property
    def arrangements(self) -> float:
        """How many labellings there are. Those that only swap the classes' names count once."""
        counts = self._counts
        _, alike = np.unique(counts, axis=1, return_counts=True)
        logarithm = _log_factorials(counts.sum(axis=1)) - _log_factorials(counts) - _log_factorials(alike)
        return float(np.round(np.exp(min(logarithm, 100))))

    @property
    def are_too_few(self) -> bool:
        """Whether no test by these shuffles could be significant."""
        return self.arrangements < FEWEST_ARRANGEMENTS

    def are_enumerated(self, wanted: int) -> bool:
        """Tell whether there are so few labellings that each is tried, in place of the `wanted` random ones."""
        counts = self._counts
        logarithm = _log_factorials(counts.sum(axis=1)) - _log_factorials(counts)
        return bool(self.arrangements <= wanted and logarithm <= np.log(MOST_PER_SHUFFLE * wanted))

    def labellings(self, wanted: int, seed: int, size: int) -> Iterator[Array]:
        """Yield the units' true labels, and then `wanted` random labellings or all others, `size` at a time."""
        strata = numbered(self.strata)
        back = np.argsort(np.argsort(strata, kind="stable"))  # from the order of the strata to that of the units
        yield self.labels[None]
        if self.are_enumerated(wanted):
            orders = [_distinct_orders(self.labels[strata == stratum].tolist()) for stratum in range(strata.max() + 1)]
            every = np.array([list(chain(*choice)) for choice in product(*orders)])[:, back]
            others = every[np.any(every != self.labels, axis=1)]
            yield from (others[start : start + size] for start in range(0, len(others), size))
            return
        random = np.random.default_rng(seed)
        for start in range(0, wanted, size):
            by_stratum = np.argsort(strata + 0.5 * random.random((min(size, wanted - start), len(strata))), axis=1)
            yield self.labels[by_stratum][:, back]


def share_as_large(shuffled: Array, observed: Array) -> Array:
    """Give the share of the `shuffled` statistics, among which are the true ones, that reach each `observed` one."""
    below = np.searchsorted(np.sort(shuffled), observed * (1 - 1e-9))  # a tie may differ by rounding
    return np.maximum(len(shuffled) - below, 1) / len(shuffled)


def _distinct_orders(labels: list[int]) -> list[list[int]]:
    """The first label takes each choice of places, and the others fill the rest in each of their own orders."""
    if len(set(labels)) < 2:
        return [labels]
    others, orders = _distinct_orders([label for label in labels if label != labels[0]]), []
    for places in combinations(range(len(labels)), labels.count(labels[0])):
        for rest in map(iter, others):
            orders.append([labels[0] if place in places else next(rest) for place in range(len(labels))])
    return orders


def _log_factorials(counts: Array) -> float:
    return float(scipy.special.gammaln(counts + 1).sum())
