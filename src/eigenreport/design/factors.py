"""The columns of a joined label as factors, and the stratum in which each of their terms is tested.

R would write the model as `aov(y ~ block + a * b + Error(subject))`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from eigenreport.design.design import Design, combined, first_of_each, is_constant_within, numbered
from eigenreport.design.linear_model import Anova, LinearModel, indicators, level_means
from eigenreport.design.specimens import Specimens
from eigenreport.methods.blocks import Array

Term = tuple[int, ...]  # the positions of its factors in the label


def terms_of(factors: int) -> list[Term]:
    """List the factors, and then their interactions, in R's order."""
    return [term for size in range(1, factors + 1) for term in combinations(range(factors), size)]


@dataclass(frozen=True)
class Stratum:
    """The specimens, after any groups that hold several cells. If `is_between`, those groups' means.

    The specimens' codes are their cells: the combinations of levels that occur.
    """

    specimens: Specimens
    cells: Array  # (K, factors) each cell's levels
    is_between: bool = False

    @cached_property
    def terms(self) -> list[Term]:
        """The terms that are tested here."""
        design, every = self.specimens.design, terms_of(self.cells.shape[1])
        return [
            term
            for term in every
            if self.is_between == (bool(design.mixed_groups) and is_constant_within(self.levels(term), self.groups))
        ]

    @property
    def groups(self) -> Array:
        """Each specimen's group (n,). Without groups, each is its own."""
        groups = self.specimens.design.groups
        return np.arange(len(self.specimens)) if groups is None else groups

    @property
    def units(self) -> Array:
        """The unit (n,) that each specimen is averaged into."""
        return self.groups if self.is_between else np.arange(len(self.specimens))

    def levels(self, term: Term) -> Array:
        """Give each specimen's level (n,) of a term."""
        return combined(list(self.cells.T[list(term)]))[self.specimens.design.codes]

    def before(self, term: Term) -> list[Term]:
        """List the terms of any stratum that do not contain this one. Type II tests it after them."""
        return [other for other in terms_of(self.cells.shape[1]) if not set(term) <= set(other)]

    def design_after(self, terms: Sequence[Term]) -> Design:
        """Give the units' design with these terms as blocks. A group's share in each level of one becomes a slope."""
        design = self.specimens.design
        for term in terms:
            design = design.blocked_by(str(term), self.levels(term))
        return design.of_units(self.groups) if self.is_between else design

    def values(self) -> Iterator[tuple[Array, Array]]:
        """Yield some units (m,) at a time, with their values (m, p)."""
        for members, means in self.specimens.means():
            groups = self.groups[members] if self.is_between else None
            yield (members, means) if groups is None else (np.unique(groups), level_means(means, numbered(groups)))

    def anova(self, term: Term | None = None) -> Anova:
        """Fit a term after those that do not contain it. Without one, fit the full model, for its error."""
        design = self.design_after(self.before(term) if term else terms_of(self.cells.shape[1]))
        rows, absorbed = len(design.codes), design.groups if design.mixed_groups else None
        weights = np.bincount(self.groups) if self.is_between else None
        model = LinearModel(rows, absorbed, list(design.blocks.values()), list(design.slopes.values()), weights)
        tested = [self.levels(term)[first_of_each(self.units)]] if term else []
        return Anova(model, indicators(tested, rows), self.values)
