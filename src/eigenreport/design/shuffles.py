"""Which relabellings of the rows are as likely as the true one, if the classes do not differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from eigenreport.design.design import Design, combined, first_of_each, is_constant_within, numbered
from eigenreport.methods.blocks import Array

FEWEST_ARRANGEMENTS = 20  # with fewer, no p-value can reach 0.05


@dataclass(frozen=True)
class Shuffles:
    """The rows of one unit keep one label, and units exchange labels only within their stratum."""

    units: Array  # (n,) each row's
    labels: Array  # (units,)
    strata: Array  # (units,)
    words: str  # completes "shuffles of the labels"
    is_exact: bool = True  # false if the strata respect only some of the blocks

    @classmethod
    def of(cls, design: Design, by_row: bool = False) -> "Shuffles":
        """For a design of labelled rows. With `by_row`, a mixed group's rows move singly, not as specimens."""
        units = design.specimens
        if by_row:
            units = combined([units, np.where(design.is_in_mixed_group, np.arange(len(units)), -1)])
        exact = cls._within(design, units, list(design.blocks))
        if exact.movable_share >= 0.5:
            return exact
        # Crossed blocks leave too few units alike in all of them. Keep the finest that holds whole units.
        whole = [name for name, levels in design.blocks.items() if is_constant_within(levels, units)]
        finest = sorted(whole, key=lambda name: design.blocks[name].max())[-1:]
        looser = cls._within(design, units, finest)
        return looser if looser.movable_share > exact.movable_share else exact

    @classmethod
    def _within(cls, design: Design, units: Array, blocks: list[str]) -> "Shuffles":
        first = first_of_each(units)
        strata = np.zeros(len(first), int)
        if design.groups is not None:  # groups of one class exchange labels with each other
            strata = np.where(design.is_in_mixed_group, design.groups, -1)[first]
        if blocks:
            cells = combined([design.blocks[name] for name in blocks])
            cells_spanned = pd.Series(cells).groupby(units).agg(frozenset)
            strata = combined([strata, pd.factorize(cells_spanned)[0]])
        words = _scheme(design, len(first), blocks)
        return cls(units, design.codes[first], strata, words, len(blocks) == len(design.blocks))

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

    def draw(self, random: np.random.Generator) -> Array:
        """One labelling of the rows (n,)."""
        order = random.permutation(len(self.labels))
        by_stratum = order[np.argsort(self.strata[order], kind="stable")]
        labels = np.empty_like(self.labels)
        labels[np.argsort(self.strata, kind="stable")] = self.labels[by_stratum]
        return labels[self.units]

    def draw_for_units(self, random: np.random.Generator, count: int) -> Array:
        """That many labellings (count, units) at once."""
        strata = numbered(self.strata)
        by_stratum = np.argsort(strata + 0.5 * random.random((count, len(strata))), axis=1)
        labellings = np.empty(by_stratum.shape, int)
        labellings[:, np.argsort(strata, kind="stable")] = self.labels[by_stratum]
        return labellings


def _scheme(design: Design, units: int, blocks: list[str]) -> str:
    words = ""
    if design.groups is not None:
        is_mixed = design.is_in_mixed_group
        between = [] if is_mixed.all() else ["between whole groups"]
        within = ["within groups"] if is_mixed.any() else []
        words = f", {' and '.join(between + within)}"
        if within and design.has_repeats and units == design.specimens.max() + 1:
            words += ", where the rows of one class moved as one"
    if blocks:
        words += f", within the levels of {' and '.join(blocks)}"
    return words


def _log_factorials(counts: Array) -> float:
    return float(scipy.special.gammaln(counts + 1).sum())
