"""Columns of categories: their order, their limits, their codes, and telling them from measurements."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from eigenreport.base import limits
from eigenreport.base.levels import level_name
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.numbers import NumberFormat, looks_numeric
from eigenreport.reading.names import Names, columns_like

Levels = Mapping[str, Sequence[str]]  # by column
# A numeric column with no more values than this, such as a batch's number, holds categories.
MOST_LEVELS = 12


def indicator_name(column: str, level: str) -> str:
    """Name the 0/1 feature that marks one level of a column."""
    return f"{column}={level}"


def indicator_columns(levels: Levels) -> dict[str, str]:
    """Map each 0/1 feature to the column that it comes from."""
    return {indicator_name(column, level): column for column, names in levels.items() for level in names}


def refuse_too_many_levels(column: str, levels: Collection[str]) -> None:
    """Refuse a categorical column that has more levels than the limit."""
    if len(levels) > limits.LEVELS:
        raise Refusal(
            f"`categorical` takes {quoted(column)}, which has more than {limits.LEVELS} different values, such as "
            f"{listing(list(levels)[:3])}. If it holds measurements or names, leave it out of `categorical`. "
            "Otherwise merge its rare levels."
        )


class LevelCoder:
    """Numbers one column's levels as they turn up. `markers` are the spellings of a gap, in lower case."""

    def __init__(self, column: str, markers: Collection[str]) -> None:
        self.column, self.markers = column, markers
        self.code_of_level: dict[str, int] = {}

    def codes(self, cells: pa.Array) -> Array:
        """Return a block's codes (n,), with NaN for gaps."""
        coded = cells.fill_null("").dictionary_encode()
        codes = np.array([self._code(cell) for cell in coded.dictionary.to_pylist()], float)
        return codes[coded.indices.to_numpy()]

    def _code(self, cell: str) -> float:
        level = level_name(cell)
        if cell.lower() in self.markers or level.lower() in self.markers:
            return np.nan
        code = self.code_of_level.setdefault(level, len(self.code_of_level))
        refuse_too_many_levels(self.column, self.code_of_level)
        return code


def natural_order(names: Iterable[str]) -> list[str]:
    """Sort names so that 2 comes before 10, whatever the order of the rows."""

    def key(name: str) -> tuple[list[str], str]:
        return [run.zfill(20) if run.isdigit() else run for run in re.split(r"(\d+)", name.casefold())], name

    return sorted(names, key=key)


def refuse_too_many_classes(counts: Mapping[str, int], column: str) -> None:
    """Refuse a label whose `counts` show more classes than the limit."""
    if len(counts) - ("" in counts) > limits.CLASSES:
        refuse_measurement(counts, column, crowded=True)
        raise Refusal(
            f"The label {quoted(column)} has more than {limits.CLASSES} different values, the limit for "
            "classes. Set `label` to a column of classes; a column that names each row is the `id`."
        )


def refuse_measurement(counts: Mapping[str, int], column: str, crowded: bool = False) -> None:
    """Refuse labels that are mostly distinct numbers."""
    numbers = [name for name in counts if looks_numeric(name)]
    rows = sum(count for name, count in counts.items() if name)
    if 2 * len(numbers) > len(counts) and (crowded or (len(numbers) > 5 and 2 * len(numbers) > rows)):
        raise Refusal(
            f"The label {quoted(column)} looks like a measurement: its values are mostly distinct numbers, "
            f"such as {listing(numbers[:3])}. Set `label` to a column of classes, or leave it out for PCA alone."
        )


def as_measurement(cells: Sequence[str], read: Mapping[str, Any]) -> Array | None:
    """Return a metadata column's cells as numbers (n,), or None if they are categories."""
    numbers = NumberFormat.bare(read).column(cells)
    return None if numbers is None or len(np.unique(numbers[~np.isnan(numbers)])) <= MOST_LEVELS else numbers


def numeric_columns(metadata: Mapping[str, Sequence[str]], read: Mapping[str, Any]) -> dict[str, Array]:
    """Parse the metadata that hold only numbers and gaps, and vary enough for a correlation to be taken."""
    columns = {}
    for name, cells in metadata.items():
        markers = read["missing_values"]
        if isinstance(markers, Mapping):
            markers = [marker for key, own in markers.items() if columns_like(key, Names([name])) for marker in own]
        numbers = NumberFormat.bare(read, markers).column(cells)
        if numbers is not None and len(known := numbers[~np.isnan(numbers)]) >= 3 and known.min() < known.max():
            columns[name] = numbers
    return columns
