"""Parsing the columns that may be features, and keeping count of their cells that are no numbers."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base import limits
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import Grid
from eigenreport.reading.cells.notation import Notation, are_ids, readings_of
from eigenreport.reading.cells.numbers import PER_CENT, NumberFormat
from eigenreport.reading.cells.strays import Strays
from eigenreport.reading.roles import Roles

# The notation is judged by so many leading rows, of so many columns with strays and so many without.
ROWS_JUDGED, COLUMNS_JUDGED = 200, 25


class Candidates:
    """The numbers of one pass through a table. Its tallies go by position among `columns`."""

    def __init__(
        self, roles: Roles, read: Mapping[str, Any], strict: bool, percentages: Sequence[int], text: set[int] | None
    ) -> None:
        """An earlier pass may have found the table's columns of `percentages`, and which candidates are `text`."""
        self.names, self.read, self.percentages, self.text = roles.columns.names, read, percentages, text
        self.strict = strict
        repeats = {} if read.get("repeated_features", "keep") == "keep" else roles.columns.table.repeats
        absorbed = {at for others in repeats.values() for at in others}
        self.columns = [at for at in roles.candidates if at not in absorbed]
        # The columns that are summed or averaged into another are parsed last.
        self.parsed, self.repeats = list(self.columns), {}
        for at, column in enumerate(self.columns):
            if others := repeats.get(column):
                self.repeats[at] = list(range(len(self.parsed), len(self.parsed) + len(others)))
                self.parsed += others
        self.absorbed = self.parsed[len(self.columns) :]
        self._owner = {at: first for first, others in self.repeats.items() for at in others}
        self._marker_groups = roles.columns.marker_groups(self.parsed, read, strict) if self.parsed else {}
        self.below_limit = np.zeros(len(self.parsed), int)
        self.strays: dict[int, Strays] = {}
        self.stray_cells: dict[str, list[str]] = {}
        self.stray_lines: dict[str, list[int]] = {}
        self._units: dict[tuple[str, ...], dict[int, str]] = {markers: {} for markers in self._marker_groups}
        self._leading: list[pa.Array] = []

    def parse(self, grid: Grid) -> Array:
        """Return a block's values (p, n), with repeated features joined, and add its strays to the tallies."""
        cells = list(grid.columns)
        for at in self.percentages:
            cells[at] = pc.replace_substring_regex(grid.text(at), PER_CENT, r"\1")
        grid = replace(grid, columns=cells)
        self._leading = self._leading or [cells[at][:ROWS_JUDGED] for at in self.columns]
        is_one_group = len(self._marker_groups) == 1  # then the values need not be copied
        values = np.empty((0 if is_one_group else len(self.parsed), len(grid.lines)))
        for markers, group in self._marker_groups.items():
            numbers = NumberFormat.of({**self.read, "missing_values": markers})
            columns = [grid.columns[self.parsed[at]] for at in group]
            found, stray, limited = numbers.parse(columns, len(grid.lines), self._units[markers])
            self.below_limit[group] += limited
            if is_one_group:
                values = found
            else:
                values[group] = found
            for row in np.flatnonzero(stray.any(axis=1)):
                self._note(group[row], grid.text(self.parsed[group[row]]).filter(stray[row]), grid.lines[stray[row]])
        for first, others in self.repeats.items():
            same = np.ma.masked_invalid(values[[first, *others]])
            joined = same.sum(axis=0) if self.read["repeated_features"] == "sum" else same.mean(axis=0)
            values[first] = joined.filled(np.nan)
        return values[: len(self.columns)]

    def notation(self, spoilt: Collection[int], shows_marks: bool) -> Notation:
        """Judge how the numbers are written. Unless the format `shows_marks`, a plain fraction tells nothing."""
        clean = (at for at in range(len(self.columns)) if at not in self.strays)
        judged = [*islice(clean, COLUMNS_JUDGED), *islice(spoilt, COLUMNS_JUDGED)]
        text = islice((at for at in self.strays if at not in spoilt), limits.METADATA_COLUMNS)
        names = {at: self.names[self.parsed[at]] for at in spoilt}
        ids = [at for at in islice(spoilt, COLUMNS_JUDGED) if are_ids(names[at], self._first_cells(at))]
        measured = [at for at in judged if at not in ids]
        units = {
            self.names[self.parsed[group[at]]]: unit
            for markers, group in self._marker_groups.items()
            for at, unit in self._units[markers].items()
        }
        examples = self._examples(measured)
        if not shows_marks:
            is_fraction = re.compile(rf"-?\d+[{self.read['decimal']}]\d+(e.*)?").fullmatch
            examples = {name: list(filterfalse(is_fraction, cells)) for name, cells in examples.items()}
        readings, example = readings_of(examples, self._examples(text), self.read)
        if not self.strict and any("units" in own for own in readings):  # the model's unit may be another
            readings = []
        return Notation(readings, example, [names[at] for at in ids], units)

    def _first_cells(self, at: int) -> list[str]:
        cells = self._leading[at]
        return [cell.strip() for cell in cells.to_pylist() if cell] if pa.types.is_string(cells.type) else []

    def _examples(self, positions: Iterable[int]) -> dict[str, list[str]]:
        """By column, its first cells and its kinds of strays."""
        examples = {}
        for at in positions:
            cells = self._first_cells(at)
            strays = self.strays[at].first_lines if at in self.strays else {}
            examples[self.names[self.parsed[at]]] = cells + [cell for cell in strays if cell not in cells]
        return examples

    def _note(self, at: int, cells: pa.Array, lines: Array) -> None:
        """Count stray cells. Once the columns of text are known, those of the others are kept one by one."""
        owner = self._owner.get(at, at)
        strays = self.strays.setdefault(owner, Strays(self.names[self.parsed[at]]))
        strays.add(cells, lines)
        if self.text is not None and owner not in self.text:
            self.stray_cells.setdefault(strays.name, []).extend(cells.to_pylist())
            self.stray_lines.setdefault(strays.name, []).extend(lines.tolist())
