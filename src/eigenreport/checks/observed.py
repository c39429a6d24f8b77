"""What the checks look at: some of a table's raw rows, and its settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.dataset.sampling import stratified_sample
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.part import Part

MOST_ROWS, MOST_CELLS = 5_000, 12_000_000
LAST_ROWS = 10  # are always seen, since summaries stand there


@dataclass(frozen=True)
class Observed:
    """The fitted rows before `missing` and `transform`. Of a large table, a stratified sample of n."""

    table: Table
    settings: Mapping[str, Any]
    values: Array  # (n, p)
    texts: pd.DataFrame  # the id, label and metadata columns; the id under "id" if it has no other name

    @classmethod
    def of(cls, table: Table, settings: Mapping[str, Any]) -> "Observed":
        """Read the sample from a table."""
        size = min(MOST_ROWS, max(60, MOST_CELLS // len(table.features)))
        rows = stratified_sample(replace(table, drop_incomplete=False).codes(), size)
        return cls._of_rows(table, settings, np.union1d(rows, np.arange(max(0, table.size - LAST_ROWS), table.size)))

    @classmethod
    def _of_rows(cls, table: Table, settings: Mapping[str, Any], rows: Array) -> "Observed":
        is_wanted = np.zeros(table.size, bool)
        is_wanted[rows] = True
        values, texts = [], []
        for whole in table.all_blocks():
            if whole.numbers[0] - 1 > rows[-1]:
                break
            block = whole.where(is_wanted[whole.numbers - 1])
            columns = block.texts
            columns |= {} if "id" in block.part.keys or "id" in columns else {"id": block.ids}
            values.append(block.values)
            texts.append(pd.DataFrame({name: cells.to_pylist() for name, cells in columns.items()}, dtype=object))
        return cls(table, settings, np.concatenate(values), pd.concat(texts, ignore_index=True).fillna(""))

    @property
    def leading(self) -> "Observed":
        """The same view of the table's first rows, in which each row follows the one before it."""
        size = len(self.values)
        return self if size == self.table.size else self._of_rows(self.table, self.settings, np.arange(size))

    def ignoring(self, names: Sequence[str], why: str, is_doubtful: bool = False) -> Iterator[Advice]:
        """Advise ignoring these features, unless the user has listed them or fewer than two others would remain."""
        if not self.part.chosen and 0 < len(names) <= len(self.table.features) - 2:
            yield Advice(f"{why}: {listing(names)}.", {"ignore": list(names)}, is_doubtful=is_doubtful)

    @property
    def part(self) -> Part:
        """The first file, which stands for all."""
        return self.table.parts[0]

    @cached_property
    def features(self) -> list[str]:
        """The names of the columns of `values`."""
        return list(self.table.features)

    @property
    def id_name(self) -> str:
        """The column of `texts` that names the rows."""
        return self.part.keys.get("id", "id")

    @property
    def labels(self) -> Array:
        """Each row's label (n,), which is empty if it has none."""
        name = self.part.keys.get("label")
        return self.texts[name].to_numpy() if name else np.full(len(self.texts), "", object)

    @cached_property
    def extremes(self) -> tuple[Array, Array]:
        """Each feature's lowest and highest value in the whole table, and not only in the sample."""
        return self.table.extremes()
