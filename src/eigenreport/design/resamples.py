"""What a bootstrap may draw under a design."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenreport.design.design import Design, connected, is_constant_within, numbered
from eigenreport.methods.blocks import Array

# Rows drawn one by one would often be alone in a block this small, and `remove` would leave nothing of them.
SMALL_BLOCK_ROWS = 10


@dataclass(frozen=True)
class Units:
    """Sets of rows that are independent of each other, and are drawn whole."""

    of_row: Array  # (n,) numbered from 0 without gaps
    name: str  # in the plural

    @classmethod
    def of(cls, design: Design) -> "Units":
        """Rows, unless groups or small blocks tie them together."""
        rows = len(design.codes)
        small = [levels for levels in design.blocks.values() if rows < SMALL_BLOCK_ROWS * (levels.max() + 1)]
        if design.groups is None and not small:
            return cls(np.arange(rows), "rows")
        if design.groups is None:
            return cls(connected(small), "blocks")
        if all(is_constant_within(design.groups, levels) for levels in small):
            return cls(numbered(design.groups), "groups")
        return cls(connected([design.groups, *small]), "sets of groups that share a block")

    @property
    def count(self) -> int:
        """How many there are."""
        return int(self.of_row.max()) + 1

    def dealt(self, hands: int, random: np.random.Generator) -> "Units":
        """Dealt at random into at most this many larger units, which are as independent as these."""
        return Units(random.permutation(self.count)[self.of_row] % hands, self.name)

    def draws(self, resamples: int, random: np.random.Generator) -> Iterator[Array]:
        """For each resample, how often each unit (count,) is in it."""
        count = self.count
        for _ in range(resamples):
            yield np.bincount(random.integers(count, size=count), minlength=count)
