"""The classical tests under a study's design: repeats are averaged, and a term is tested after the blocks.

Values come as a stream. Beside a few numbers for each row, memory does not grow with the rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from eigenreport.design.design import Design, is_constant_within, numbered
from eigenreport.design.linear_model import Anova, LinearModel, indicators
from eigenreport.methods.blocks import Array, Blocks, with_positions

CELLS_AT_A_TIME = 8_000_000

# fmt: off
ObstacleCode = Literal[
    "", "one_class", "size", "memory", "chosen_by_labels", "shrinkage", "spanned_blocks", "confounded", "blocks",
    "no_freedom", "no_freedom_in_design", "little_freedom", "few_rows", "few_groups", "small_classes",
    "singular", "singular_residuals", "singular_class", "collinear", "constant_in_blocks", "features_in_blocks",
    "equal_distances", "equal_distances_in_blocks",
]
# fmt: on


@dataclass(frozen=True)
class Obstacle:
    """Why a test does not apply. It is false if nothing stands in the test's way."""

    code: ObstacleCode = ""
    df: int = 0  # the degrees of freedom that are left, for `little_freedom`
    blocks: list[str] = field(default_factory=list)  # the columns, for `spanned_blocks`

    def __bool__(self) -> bool:
        return bool(self.code)


@dataclass(frozen=True)
class Allowances:
    """What a test allows for. It is false if the rows were taken as independent."""

    means: int = 0  # how many were left, if repeats were averaged
    blocks: list[str] = field(default_factory=list)  # and covariates
    has_mixed_groups: bool = False

    def __bool__(self) -> bool:
        return bool(self.means or self.blocks or self.has_mixed_groups)


class NotApplicable(Exception):
    """A test's assumptions fail, in the way that its `obstacle` records."""

    def __init__(self, code: ObstacleCode, **details: Any) -> None:
        super().__init__(code)
        self.obstacle = Obstacle(code, **details)


def has_independent_rows(design: Design) -> bool:
    """Tell whether there is nothing to average or to allow for, so that the textbook's tests hold."""
    return not design.has_repeats and not design.has_effects


def means_in_batches(
    blocks: Blocks, rows: Array, levels: Array, owners: Array, origin: Array
) -> Iterator[tuple[Array, Array]]:
    """Yield some levels (m,) at a time, with their means (m, p) less the `origin` (p,). Each batch takes a pass.

    `rows` are ascending positions in the stream, and have these `levels`. `owners` has a number for each level, and
    levels that share one come in the same batch.
    """
    counts = np.bincount(levels)
    batch_of_level = (np.cumsum(np.bincount(owners)) * len(origin) // CELLS_AT_A_TIME)[owners]
    for batch in np.unique(batch_of_level):
        members = np.flatnonzero(batch_of_level == batch)
        sums = np.zeros((len(members), len(origin)))
        for picked, values in _picked(blocks, rows):
            is_wanted = batch_of_level[levels[picked]] == batch
            if is_wanted.any():
                present, places = np.unique(levels[picked][is_wanted], return_inverse=True)
                block_sums = indicators([places], len(places)).T @ (values[is_wanted] - origin)
                sums[np.searchsorted(members, present)] += block_sums
        sums /= counts[members, None]
        yield members, sums


def _picked(blocks: Blocks, rows: Array) -> Iterator[tuple[Array, Array]]:
    """For each block, which of the ascending `rows` are in it (m,), and their values (m, p)."""
    for span, values, _ in with_positions(blocks):
        picked = np.arange(*np.searchsorted(rows, [span.start, span.stop]))
        if picked.size:
            yield picked, values[rows[picked] - span.start]


@dataclass(frozen=True)
class Specimens:
    """The specimens among some rows of a stream. A specimen's value is the mean of its rows."""

    blocks: Blocks
    rows: Array  # (n,) ascending positions in the stream
    of_row: Array  # (n,) the specimen of each of those
    design: Design  # with one entry for each specimen

    @classmethod
    def of(cls, design: Design, blocks: Blocks, wanted: Array | None = None) -> "Specimens":
        """Find the specimens among the `wanted` rows, or all. `design` describes every row of the stream."""
        rows = np.arange(len(design.codes)) if wanted is None else np.flatnonzero(wanted)
        design = design.where(rows)
        spanned = [name for name, levels in design.blocks.items() if not is_constant_within(levels, design.specimens)]
        if spanned:
            raise NotApplicable("spanned_blocks", blocks=spanned)
        return cls(blocks, rows, design.specimens, design.of_units(design.specimens))

    def __len__(self) -> int:
        return len(self.design.codes)

    def means(self) -> Iterator[tuple[Array, Array]]:
        """Yield some specimens (m,) at a time, with their means (m, p). A group's specimens come together.

        The first row is subtracted from all, so that sums keep their digits at any offset.
        """
        origin = next(self.blocks())[0][0]
        if self.design.groups is None:
            return ((picked, values - origin) for picked, values in _picked(self.blocks, self.rows))
        return means_in_batches(self.blocks, self.rows, self.of_row, self.design.groups, origin)

    def allowances(self) -> Allowances:
        """Record what a test on these specimens allows for."""
        means = len(self) if len(self) < len(self.rows) else 0
        return Allowances(means, [*self.design.slopes, *self.design.blocks], bool(self.design.mixed_groups))

    def anova(self, term: Any = None) -> Anova:
        """Fit a term, a sparse matrix with a row for each specimen, after the design's effects. There may be none."""
        design = self.design
        # Groups may be too many to have a column each. They are removed as means, within the batch that holds them.
        groups = design.groups if design.mixed_groups else None
        model = LinearModel(len(self), groups, list(design.blocks.values()), list(design.slopes.values()))
        return Anova(model, indicators([], len(self)) if term is None else term, self.means)

    def anova_of_classes(self) -> Anova:
        """Fit the classes as the term, in the order of their codes. Raises NotApplicable if no test is left."""
        anova = self.anova(indicators([numbered(self.design.codes)], len(self)))
        if not anova.df_between:
            raise NotApplicable("confounded")
        if not anova.df_within:
            raise NotApplicable("no_freedom_in_design")
        return anova
