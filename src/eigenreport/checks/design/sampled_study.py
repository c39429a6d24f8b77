"""What the checks of the design look at: the rows of the permutation test, and all that is known of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.design.design import Design
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows, joined, select
from eigenreport.reading.part import Part

NUMBERED = r"[ _.-]?(id|no|nr|num|number|name|code)?\W*$"
SUBJECT = re.compile(
    r"(?<![a-z])(subj(ect)?|patient|participant|person|individual|volunteer|animal|mouse|rat|donor|specimen|sample)"
    + NUMBERED,
    re.IGNORECASE,
)
BATCH = re.compile(
    r"(?<![a-z])(batch|plate|day|date|run|lane|chip|slide|lot|session|site|cent(er|re)|lab|operator|instrument)"
    + NUMBERED,
    re.IGNORECASE,
)
ORDER = re.compile(r"(?<![a-z])(order|injection|run|sequence|date|time ?stamp|acquired)" + NUMBERED, re.IGNORECASE)
NUMERIC_COLUMNS_READ = 10


@dataclass(frozen=True)
class SampledStudy:
    """The n labelled rows of a dataset's sample."""

    dataset: Dataset
    sample: Sample
    settings: Mapping[str, Any]

    @property
    def part(self) -> Part:
        """The first file, which stands for all."""
        return self.dataset.table.parts[0]

    @property
    def has_classes(self) -> bool:
        """Whether there is a difference to be claimed."""
        return len(np.unique(self.sample.codes[self._is_labelled])) > 1

    @property
    def _is_labelled(self) -> Array:
        return self.sample.codes >= 0

    @property
    def positions(self) -> Array:
        """Of the rows (n,), among the fitted ones."""
        return self.sample.positions[self._is_labelled]

    @cached_property
    def design(self) -> Design:
        """As the config gives it."""
        return self.dataset.design.where(self.positions)

    @cached_property
    def values(self) -> Array:
        """(n, p), after the stages."""
        return self.sample.values if self._is_labelled.all() else self.sample.values[self._is_labelled]

    @cached_property
    def columns(self) -> dict[str, Array]:
        """As text (n,): the ids, the metadata other than the label, and whole numbers that are named like a design."""
        cells = dict(self.sample.metadata)
        if "id" in self.part.keys and "average" not in self.settings.get("rows", {}):
            cells[self.part.keys["id"]] = self.sample.ids
        of_the_label = (self.part.keys.get("label"), *self.part.label_parts)
        texts = {name: np.array(cells[name], object)[self._is_labelled] for name in cells if name not in of_the_label}
        return texts | self._numbered_columns()

    def raw(self, features: Sequence[str] | None = None) -> Rows:
        """The rows before the stages, with other `features` if these are given."""
        table = replace(self.dataset.table, features=features or self.dataset.table.features, drop_incomplete=False)
        is_wanted = np.zeros(table.size, bool)
        is_wanted[self._numbers - 1] = True
        return joined(select(table.raw, is_wanted))

    @cached_property
    def _numbers(self) -> Array:
        """Of the rows in the table, where those that were dropped for gaps count too."""
        return np.concatenate([block.numbers for block in self.dataset.table.blocks()])[self.positions]

    def _numbered_columns(self) -> dict[str, Array]:
        """They are read as numeric, whether or not they are then left out as ids."""
        parts = self.dataset.table.parts
        named = [name for name in self.part.numeric if any(kind.search(name) for kind in (SUBJECT, BATCH, ORDER))]
        names = [name for name in named[:NUMERIC_COLUMNS_READ] if all(name in part.numeric for part in parts)]
        if self.part.chosen or not names:
            return {}
        numbers = dict(zip(names, self.raw(names).values.T, strict=True))
        return {name: column.astype(str).astype(object) for name, column in numbers.items() if np.all(column % 1 == 0)}
