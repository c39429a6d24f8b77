"""Parsing the columns that may be features, and keeping count of their cells that are no numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import Grid
from eigenreport.reading.cells.numbers import PER_CENT, NumberFormat
from eigenreport.reading.cells.strays import Strays
from eigenreport.reading.roles import Roles


class Candidates:
    """The numbers of one pass through a table. Its tallies go by position among `columns`."""

    def __init__(
        self, roles: Roles, read: Mapping[str, Any], strict: bool, percentages: Sequence[int], text: set[int] | None
    ) -> None:
        """An earlier pass may have found the table's columns of `percentages`, and which candidates are `text`."""
        self.names, self.read, self.percentages, self.text = roles.columns.names, read, percentages, text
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

    def parse(self, grid: Grid) -> Array:
        """Return a block's values (p, n), with repeated features joined, and add its strays to the tallies."""
        cells = list(grid.columns)
        for at in self.percentages:
            cells[at] = pc.replace_substring_regex(grid.text(at), PER_CENT, r"\1")
        grid = replace(grid, columns=cells)
        is_one_group = len(self._marker_groups) == 1  # then the values need not be copied
        values = np.empty((0 if is_one_group else len(self.parsed), len(grid.lines)))
        for markers, group in self._marker_groups.items():
            numbers = NumberFormat.of({**self.read, "missing_values": markers})
            found, stray, limited = numbers.parse([grid.columns[self.parsed[at]] for at in group], len(grid.lines))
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

    def _note(self, at: int, cells: pa.Array, lines: Array) -> None:
        """Count stray cells. Once the columns of text are known, those of the others are kept one by one."""
        owner = self._owner.get(at, at)
        strays = self.strays.setdefault(owner, Strays(self.names[self.parsed[at]]))
        strays.add(cells, lines)
        if self.text is not None and owner not in self.text:
            self.stray_cells.setdefault(strays.name, []).extend(cells.to_pylist())
            self.stray_lines.setdefault(strays.name, []).extend(lines.tolist())
