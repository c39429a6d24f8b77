"""What a bootstrap may draw under a design."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenreport.design.design import Design, connected, is_constant_within, numbered
from eigenreport.methods.blocks import Array

# Rows drawn one by one would often be alone in a block this small, and `remove` would leave nothing of them.
SMALL_BLOCK_ROWS = 10

UnitKind = Literal["rows", "blocks", "groups", "linked_groups"]


@dataclass(frozen=True)
class ResamplingUnits:
    """Sets of rows that are independent of each other, and are drawn whole."""

    of_row: Array  # (n,) numbered from 0 without gaps
    kind: UnitKind

    @classmethod
    def of(cls, design: Design) -> "ResamplingUnits":
        """Find the units of a design: its rows, unless groups or small blocks tie them together."""
        rows = len(design.codes)
        small = [levels for levels in design.blocks.values() if rows < SMALL_BLOCK_ROWS * (levels.max() + 1)]
        if design.groups is None and not small:
            return cls(np.arange(rows), "rows")
        if design.groups is None:
            return cls(connected(small), "blocks")
        if all(is_constant_within(design.groups, levels) for levels in small):
            return cls(numbered(design.groups), "groups")
        return cls(connected([design.groups, *small]), "linked_groups")

    @property
    def count(self) -> int:
        """The number of units."""
        return int(self.of_row.max()) + 1

    def random_chunks(self, count: int, random: np.random.Generator) -> "ResamplingUnits":
        """Join the units at random into at most `count` larger ones, which are as independent as these."""
        return ResamplingUnits(random.permutation(self.count)[self.of_row] % count, self.kind)

    def draws(self, resamples: int, random: np.random.Generator) -> Iterator[Array]:
        """Yield for each resample how often each unit (count,) is in it."""
        count = self.count
        for _ in range(resamples):
            yield np.bincount(random.integers(count, size=count), minlength=count)
