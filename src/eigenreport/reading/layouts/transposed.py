"""A table with features in rows, turned so that samples are rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, takewhile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, nearest, quoted
from eigenreport.config.settings import filtered_annotations
from eigenreport.reading.cells.grid import Grid, Layout, Places, Record, Source, head_of, tidy
from eigenreport.reading.cells.numbers import looks_numeric
from eigenreport.reading.layouts.blocks import TitledBlock, block_titled
from eigenreport.reading.layouts.footnotes import rows_of
from eigenreport.reading.layouts.header import first_full_row
from eigenreport.reading.names import Names, Template, columns_like, is_pattern, with_default_names
from eigenreport.reading.remarks import Remarks

BLOCK_CELLS = 6_000_000
TRANSPOSED_ONLY = ("sample_columns", "feature_names", "block")  # keys of `read`


@dataclass(frozen=True)
class Top:
    """The header of a table whose samples are columns, and any rows that describe them above it."""

    layout: Layout
    design: Sequence[Record] = ()
    corner: int = 0  # the column in which those rows have their names; samples come after it
    block: TitledBlock | None = None  # the only columns that may be samples

    @property
    def headings(self) -> list[str]:
        """Return a heading for each of the file's columns."""
        return [tidy(name) for name in self.layout.names]


def top_of(source: Source, sought: Sequence[str], read: Mapping[str, Any]) -> Top:
    """Find the header, and any design above it: under a block's title, or in rows that are indented and named."""
    if read["header"] is False and "feature_names" in read and source.head:  # no row names the samples
        width = len(source.head[0].cells)
        return Top(Layout(with_default_names([""] * width), source.head[0].line, width))
    if "block" in read:
        block = block_titled(source.head, read["block"])
        names = block.header.cells
        return Top(Layout(names, block.start, len(names), block.header.line), block=block)

    def indent(record: Record) -> int:
        return next(at for at, cell in enumerate(record.cells) if cell)

    corner = indent(source.head[0]) if source.head and source.own_names is None else 0
    design = list(takewhile(lambda record: corner and indent(record) == corner, source.head))
    if design and len(design) + 1 < len(source.head):
        header, *body = source.head[len(design) :]
        is_sought = any(
            Names([record.cells[corner] for record in [*design, header]]).find(name) is not None for name in sought
        )
        cells = [record.cells[corner].rstrip("% \xa0") for record in body if record.cells[corner:]]
        is_header = indent(header) < corner and not any(map(looks_numeric, header.cells[: corner + 1]))
        # R leaves the corner empty too, but its header does not repeat itself, and numbers follow it.
        described = design[0].cells[corner + 1 :]
        has_numbers = [any(map(looks_numeric, record.cells)) for record in (header, *body[:5])]
        heads_numbers = any(has_numbers) and not has_numbers[0]
        is_design = len(design) > 1 or len(set(described)) < len(described) or heads_numbers
        if is_header and is_design and (is_sought or len(design) > 1 or not any(map(looks_numeric, cells))):
            return Top(Layout(header.cells, body[0].line, len(header.cells), header.line), design, corner)
    return Top(first_full_row(source))


class Transposed(Source):
    """Another source, with its rows and columns exchanged. Columns that are no samples annotate the features."""

    annotations: dict[str, list[str]]

    def __init__(self, source: Source, settings: Mapping[str, Any], sought: Sequence[str]) -> None:
        read = settings["read"]
        top = top_of(source, sought, read)
        # Without `named`, the file's first column is a sample like the others.
        named = read["header"] is True or (read["header"] == "auto" and "columns" not in settings)
        named = named or "feature_names" in read
        headings = top.headings
        name_column = _name_column(top, read)
        set_aside = self._ignored_columns(headings, settings.get("ignore", []), name_column)
        possible = possible_samples(source, top, read) if named else range(len(headings))
        samples = _sample_ids(headings, possible, set_aside, read)
        shown = _annotation_columns(headings, samples, name_column, settings) if named else []

        self._blocks, lines, names, filled = [], [], [], np.zeros(len(samples), bool)
        self.annotations = {headings[at]: [] for at in shown}
        # A block's lines of classes come first, as in the file, so that `label: 2` is the line below its title.
        for record, classes in top.block.classes() if top.block else []:
            lines.append(record.line)
            names.append(record.cells[name_column] or f"{source.places.unit} {record.line}")
            self._blocks.append([pa.array([classes[at]], pa.string()) for at in samples])
            for column in self.annotations.values():
                column.append("")
        class_lines = list(names)
        for grid in rows_of(source, top.layout):
            lines += grid.lines.tolist()
            if len(lines) * len(samples) > limits.TRANSPOSED_CELLS:
                raise Refusal(
                    f"A table to transpose may have {limits.TRANSPOSED_CELLS:,} cells. "
                    "Save this one with samples in rows."
                )
            # A row about the samples may have its name in the first column, wherever the features have theirs.
            row_names = grid.names(name_column)
            names += pc.if_else(pc.equal(row_names, ""), grid.names(0), row_names).to_pylist()
            self._blocks.append([grid.text(at) for at in samples])
            filled |= [pc.any(pc.not_equal(cells, "")).as_py() for cells in self._blocks[-1]]
            for at in shown:
                self.annotations[headings[at]] += [
                    cell[: limits.ANNOTATION_LENGTH] for cell in grid.names(at).to_pylist()
                ]

        outside = {record.cells[top.corner]: record for record in top.design}
        described = {name: [(own.cells + [""] * len(headings))[at] for at in samples] for name, own in outside.items()}
        for name, cells in source.sample_lines.items():
            described[name] = [cells.get(headings[at], "") for at in samples]
        described = {tidy(name): cells for name, cells in described.items() if name not in names}
        # These follow the table's own rows, so that positions in the config count the features.
        self._ids = pa.array(samples.values(), pa.string())
        self._described = [pa.array(cells, pa.string()) for cells in described.values()]
        self._positions, self._is_sample = np.array(list(samples)) + 1, filled | [bool(own) for own in samples.values()]
        self.ids = list(compress(samples.values(), self._is_sample))
        self.metadata_names = [*class_lines, *described]
        self.lines = [
            top.layout.header or 0,
            *lines,
            *(outside[name].line if name in outside else 0 for name in described),
        ]
        turned_names = [headings[top.corner or name_column], *names, *described]
        self.own_names = turned_names if named else None
        self.names_from = f"The column {quoted(headings[name_column])}" if name_column else "The first column"
        self.places = Places(source.places.unit, dict(zip(turned_names, self.lines, strict=True)))
        first = self._turned(np.flatnonzero(self._is_sample)[:5])
        rows = zip(*(column.to_pylist() for column in first.columns), strict=True)  # all are text already
        self.head = head_of(Record(int(line), list(row)) for line, row in zip(first.lines, rows, strict=True))
        self.description = source.description | {"orientation": "features in rows"}
        self.remarks = Remarks(footnotes=source.footnotes)

    def _ignored_columns(self, headings: list[str], ignore: Sequence[str | int], name_column: int) -> list[int]:
        """`ignore` may name the file's columns as well as its rows. `self.ignored` gets the entries that do."""
        names, found = Names(headings), {}
        for entry in (entry for entry in ignore if isinstance(entry, str)):
            position = names.find(entry)
            matches = columns_like(entry, names) if position is None and is_pattern(entry) else [position]
            # A name may head several columns.
            matched = {headings[at] for at in matches if at is not None and at != name_column}
            if own := [at for at, name in enumerate(headings) if at != name_column and name in matched]:
                found[entry] = own
        self.ignored = list(found)
        return [at for own in found.values() for at in own]

    def _turned(self, samples: np.ndarray) -> Grid:
        columns = [self._ids.take(samples)]
        for block in self._blocks:
            cells, rows = pa.concat_arrays([block[at] for at in samples]), len(block[0])
            turned = cells.take(np.arange(len(cells)).reshape(len(samples), rows).T.ravel())
            columns += [turned.slice(row * len(samples), len(samples)) for row in range(rows)]
        return Grid([*columns, *(cells.take(samples) for cells in self._described)], self._positions[samples])

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield the samples as rows, in blocks."""
        samples, step = np.flatnonzero(self._is_sample), max(1, BLOCK_CELLS // len(self.lines))
        return (self._turned(samples[start : start + step]) for start in range(0, len(samples), step))


def _name_column(top: Top, read: Mapping[str, Any]) -> int:
    return Names(top.headings).locate(read["feature_names"], "read.feature_names") if "feature_names" in read else 0


def possible_samples(source: Source, top: Top, read: Mapping[str, Any]) -> list[int]:
    """Return the columns that follow the features' names or, if no numbers follow those, the ones before them."""
    width, name_column = len(top.headings), _name_column(top, read)
    rows = [record.cells for record in source.rows_from(top.layout.start)]

    def has_numbers(column: int) -> bool:
        return any(looks_numeric(row[column]) for row in rows if column < len(row))

    if top.block:
        columns = range(top.block.columns.start, min(top.block.columns.stop, width))
    elif top.design or not name_column:
        columns = range(top.corner + 1, width)
    elif "sample_columns" not in read and any(map(has_numbers, range(name_column + 1, width))):
        columns = range(name_column + 1, width)
    else:
        columns = range(0 if has_numbers(0) else 1, width)
    return [at for at in columns if at != name_column]


def _sample_ids(
    headings: list[str], possible: Sequence[int], set_aside: Sequence[int], read: Mapping[str, Any]
) -> dict[int, str]:
    """The id of each column that is a sample, by its position."""
    ids = {at: headings[at] for at in possible if at not in set_aside}
    if text := read.get("sample_columns"):
        template = Template(text)
        ids = {at: parts[template.names.index("id")] for at, name in ids.items() if (parts := template.parts(name))}
        if not ids:
            raise Refusal(
                f"`read.sample_columns` is {quoted(text)}, which fits no heading. The nearest are "
                f"{listing(nearest(text, headings))}."
            )
    if not any(ids.values()) and len(ids) < 2:
        raise Refusal(f"The table has its features in rows, but none of its columns is a sample: {listing(headings)}.")
    return ids


def _annotation_columns(
    headings: list[str], samples: Mapping[int, str], name_column: int, settings: Mapping[str, Any]
) -> list[int]:
    """The first few, since some programs write hundreds, and those that `filter` reads."""
    taken = {"", *(headings[at] for at in samples)}
    first = {name: at for at, name in reversed(list(enumerate(headings))) if at != name_column and name not in taken}
    others, names = sorted(first.values()), Names(list(first))
    wanted = map(names.find, filtered_annotations(settings))
    return sorted({*others[: limits.ANNOTATION_COLUMNS], *(first[names.names[at]] for at in wanted if at is not None)})
