"""Every column that a setting may name: the table's own, the sample sheet's, and those made from them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.reading.cells.grid import Grid, tidy
from eigenreport.reading.names import Names, Template, columns_like, is_pattern, no_match
from eigenreport.reading.opening import OpenTable
from eigenreport.reading.sheets import SampleSheet

LABEL_JOINT = " / "


class Columns:
    """All columns, by positions that run through the table's own, the sample sheet's and the added ones."""

    def __init__(self, table: OpenTable, sheet: SampleSheet | None) -> None:
        self.table, self.sheet, self.own = table, sheet, Names(table.names)
        self.names = [*table.names, *(sheet.names if sheet else [])]
        self.width = len(table.names)
        self._additions: list[Callable[[Grid], list[pa.Array]]] = []
        # For each template of `split`: whether any cell had its form, and some that had not.
        self._fitted: dict[str, bool] = {}
        self.misfits: dict[str, dict[str, None]] = {}

    def find(self, wanted: str | int) -> int | None:
        """Return a column's position from 0, or None. A `wanted` position from 1 counts only the table's own."""
        if (position := self.own.find(wanted)) is not None or isinstance(wanted, int):
            return position
        position = Names(self.names[self.width :]).find(wanted)
        return None if position is None else self.width + position

    def locate(self, wanted: str | int, setting: str, own_only: bool = False) -> int:
        """Return a column's position from 0, and refuse the `setting` if there is no such column."""
        if (position := self.own.find(wanted) if own_only else self.find(wanted)) is None:
            names = self.table.names if own_only else [*self.names[self.width :], *self.table.names]
            raise Names(names).not_found(wanted, setting, self.table.how_read)
        return position

    def named(self, wanted: str, setting: str, id_position: int | None) -> int | None:
        """Locate the column that a mapping's key names. `id` is the rows' ids, or None if those are numbers."""
        if wanted == "id":
            return self.find(wanted) if id_position is None else id_position
        return self.locate(int(wanted) if wanted.isdecimal() and self.find(wanted) is None else wanted, setting)

    def expand(self, entries: Sequence[str | int], setting: str, own_only: bool = False) -> tuple[list[int], set[int]]:
        """Return the positions that names and patterns stand for, in order, and those that only a pattern gave."""
        found: list[int] = []
        outright = set()
        for entry in entries:
            if is_pattern(entry) and self.find(entry) is None:
                if not (matches := columns_like(str(entry), self.own)):
                    raise no_match(str(entry), self.table.names, setting)
                found += matches
            else:
                found.append(self.locate(entry, setting, own_only))
                outright.add(found[-1])
        return list(dict.fromkeys(found)), set(found) - outright

    def marker_groups(
        self, positions: Sequence[int], read: Mapping[str, Any], strict: bool
    ) -> dict[tuple[str, ...], list[int]]:
        """Group the `positions` by the missing markers that hold for them. If `strict`, each key must match."""
        if not isinstance(given := read["missing_values"], Mapping):
            return {tuple(given): list(range(len(positions)))}
        markers: dict[int, tuple[str, ...]] = {}
        for entry, own in given.items():
            if strict or self.find(entry) is not None or columns_like(entry, self.own):
                for at in self.expand([entry], "read.missing_values")[0]:
                    markers[at] = (*markers.get(at, ()), *own)
                    if self.table.places.origins.value_column:  # in a long table, also for the feature's repeats
                        markers |= dict.fromkeys(self.table.repeats.get(at, []), markers[at])
        groups: dict[tuple[str, ...], list[int]] = {}
        for order, at in enumerate(positions):
            groups.setdefault(markers.get(at, ()), []).append(order)
        return groups

    def label_markers(self, position: int, read: Mapping[str, Any]) -> list[str]:
        """Return what marks a missing label: the plain list, or the entry for this very column, but no pattern's."""
        if not isinstance(given := read["missing_values"], Mapping):
            return given
        return [marker for entry, own in given.items() if self.find(entry) == position for marker in own]

    def add_splits(self, splits: Mapping[str, str], id_position: int | None, strict: bool = True) -> None:
        """Add the columns that `split` makes. If `strict`, a template must fit some row."""
        for column, text in splits.items():
            if (position := self.named(column, "split", id_position)) is None:
                raise Refusal(
                    "`split` asks for the ids, but the table has none. Set `id`, or name the column to split."
                )
            template, self._fitted[text] = Template(text), not strict
            for name in template.names:
                if self.find(name) is not None:
                    raise Refusal(
                        f"`split` makes a column {quoted(name)}, but there is one already. Choose another name."
                    )
                self.names.append(name)
            self._additions.append(partial(self._split, position, template))

    def _split(self, position: int, template: Template, grid: Grid) -> list[pa.Array]:
        coded = grid.names(position).dictionary_encode()
        parts = {text: template.parts(text) for text in coded.dictionary.to_pylist()}
        self._fitted[template.text] |= any(parts.values())
        misfits = [text for text in parts if not parts[text]]
        self.misfits.setdefault(template.text, {}).update(dict.fromkeys(misfits[:9]))
        return [
            pa.array([own[at] if own else "" for own in parts.values()], pa.string()).take(coded.indices)
            for at in range(len(template.names))
        ]

    def add_joined(self, positions: Sequence[int], markers: Sequence[str]) -> int:
        """Add a label made of several columns, which is empty where any of them is, and return its position."""

        def join(grid: Grid) -> list[pa.Array]:
            parts = [grid.names(at) for at in positions]
            blank = reduce(pc.or_, (pc.is_in(part, pa.array(["", *map(tidy, markers)])) for part in parts))
            return [pc.if_else(blank, "", pc.binary_join_element_wise(*parts, LABEL_JOINT))]

        self.names.append(LABEL_JOINT.join(self.names[at] for at in positions))
        self._additions.append(join)
        return len(self.names) - 1

    def widened(self, grid: Grid, id_position: int | None) -> Grid:
        """Extend a block of the table by the sample sheet's columns and the added ones."""
        if self.sheet and id_position is not None:
            rows = self.sheet.rows_for(grid.names(id_position))
            grid = grid.with_columns(column.take(rows).fill_null("") for column in self.sheet.columns)
        for addition in self._additions:
            grid = grid.with_columns(addition(grid))
        return grid

    def refuse_unfitted_splits(self) -> None:
        """Refuse a template of `split` that fitted no cell, once all blocks are through."""
        for text, fitted in self._fitted.items():
            if not fitted:
                examples = listing(self.misfits[text], 3)
                raise Refusal(f"`split` has the pattern {quoted(text)}, but the values are such as {examples}.")
