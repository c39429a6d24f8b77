"""What every file format is turned into: a few leading records, then grids of cells."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base.spelling import quoted
from eigenreport.methods.blocks import Array
from eigenreport.reading.remarks import Remarks

HEAD_ROWS = 200


def tidy(text: str) -> str:
    """Remove the differences that cannot be seen: outer spaces, kinds of line end and forms of Unicode."""
    if text.isascii() and "\r" not in text:
        return text.strip()
    return unicodedata.normalize(
        "NFC", text.replace("\u00a0", " ").replace("\r\n", "\n").replace("\r", "\n").strip().strip("\u200b\ufeff")
    )


class Record(NamedTuple):
    """One row's cells, and where in the file it starts."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    """Where a table's header and data are."""

    names: list[str]  # one for each column; empty where the file gives none
    start: int  # the first line of data
    required: int  # a row may leave out the columns after these, which are unnamed
    header: int | None = None
    titles: Sequence[int] = ()
    subheadings: Sequence[int] = ()  # lines of units or the like, between the header and the data


@dataclass(frozen=True)
class Origins:
    """Where the cells of n samples and p features stood in a long table. Empty for any other table."""

    value_column: str = ""
    features: list[str] = field(default_factory=list)
    starts: Array = field(default_factory=lambda: np.empty(0))  # (n,) each sample's first line, in rising order
    lines: Array = field(default_factory=lambda: np.empty(0))  # (n, p), with 0 where the file has no such line

    def line(self, start: int, feature: str) -> int:
        """Return the line of one feature of the sample that starts on line `start`, or 0 if there is none."""
        if feature not in self.features:
            return 0
        return int(self.lines[np.searchsorted(self.starts, start), self.features.index(feature)])


@dataclass(frozen=True)
class Places:
    """Words for where a row or cell stands in the user's file."""

    unit: str  # "line" in text, "row" elsewhere
    transposed: dict[str, int]  # there a column is a line of the file, and a row is a column
    origins: Origins = field(default_factory=Origins, compare=False)

    def row(self, position: int) -> str:
        """Say where a row stands in the file, such as "line 8"."""
        if self.origins.value_column:
            return f"the sample that starts on {self.unit} {position}"
        return f"{'column' if self.transposed else self.unit} {position}"

    def cell(self, position: int, column: str) -> str:
        """Say where a cell stands in the file, such as "line 8, column 'x2'"."""
        if self.origins.value_column:
            line = self.origins.line(position, column)
            cell = f"{self.unit} {line} ({quoted(column)}), column {quoted(self.origins.value_column)}"
            return cell if line else f"{quoted(column)} of {self.row(position)}"
        if column in self.transposed:
            return f"{self.unit} {self.transposed[column]} ({quoted(column)}), column {position}"
        return f"{self.unit} {position}, column {quoted(column)}"


@dataclass(frozen=True)
class Grid:
    """A block of cells, by column, with each row's place in the file."""

    columns: list[pa.Array]  # text, or numbers where the format stores them as such
    lines: Array
    value_labels: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # what a column's codes stand for

    @classmethod
    def of_records(cls, records: Sequence[Record]) -> "Grid":
        """Make a grid from records of equal length."""
        # One conversion for all cells, or a wide table would spend its time on calls.
        cells = pa.array(list(chain.from_iterable(record.cells for record in records)), pa.string())
        return cls.of_cells(cells, np.array([record.line for record in records]))

    @classmethod
    def of_cells(cls, cells: pa.Array, lines: Array) -> "Grid":
        """Make a grid from all its `cells`, row after row."""
        rows, width = len(lines), len(cells) // max(1, len(lines))
        cells = cells.take(np.arange(len(cells)).reshape(rows, width).T.ravel())
        return cls([cells.slice(at * rows, rows) for at in range(width)], lines)

    def text(self, column: int) -> pa.Array:
        """Return a column as trimmed text, with codes spelled out if they have labels."""
        text = pc.utf8_trim_whitespace(self.columns[column].cast(pa.string())).fill_null("")
        if labels := self.value_labels.get(column):
            return pa.array([labels.get(code, code) for code in text.to_pylist()], pa.string())
        return text

    def where(self, mask: Array) -> "Grid":
        """Return the rows at which `mask` is true."""
        return replace(self, columns=[column.filter(mask) for column in self.columns], lines=self.lines[mask])

    def with_columns(self, more: Iterable[pa.Array]) -> "Grid":
        """Return the grid with `more` columns after its last."""
        return replace(self, columns=[*self.columns, *more])

    def leading_records(self) -> list[Record]:
        """Return the first rows that are not blank, as records of trimmed text."""
        cells = (column.slice(0, max(20, min(HEAD_ROWS, 200_000 // len(self.columns)))) for column in self.columns)
        first = replace(self, columns=list(cells))
        rows = zip(*(first.text(at).to_pylist() for at in range(len(self.columns))), strict=True)
        return head_of(Record(int(line), list(row)) for line, row in zip(self.lines, rows, strict=False))

    def names(self, column: int) -> pa.Array:
        """Return a column as text that identifies something, so that values that look equal are equal."""
        text = self.text(column)
        if pc.all(pc.string_is_ascii(text)).as_py():
            return text
        coded = text.dictionary_encode()
        return pa.array([tidy(name) for name in coded.dictionary.to_pylist()], pa.string()).take(coded.indices)

    def without_blank_rows(self) -> "Grid":
        """Return the grid without the rows in which every cell is empty."""
        blank = np.ones(len(self.lines), bool)
        for column in range(len(self.columns)):
            blank &= mask_of(pc.equal(self.text(column), ""))
            if not blank.any():
                return self
        return self.where(~blank)


def padded(cells: Sequence[str], width: int) -> list[str]:
    """Cut a row to this width, or fill it with empty cells."""
    return [*cells[:width], *[""] * (width - len(cells))]


def mask_of(flags: pa.Array) -> Array:
    """Convert Arrow's Booleans to NumPy's."""
    return flags.to_numpy(zero_copy_only=False)


def head_of(records: Iterable[Record]) -> list[Record]:
    """Return the first records that are not blank, with their cells trimmed."""
    head: list[Record] = []
    for line, cells in records:
        if any(trimmed := [cell.strip() for cell in cells]):
            head.append(Record(line, trimmed))
        if len(head) >= HEAD_ROWS or (len(head) >= 20 and len(head) * len(cells) > 200_000):
            break
    return head


class Source:
    """What each format's module provides. Most need only `head`, `places`, `description` and `grids`."""

    head: list[Record]
    places: Places
    description: dict[str, str]
    own_names: list[str] | None = None  # where the format itself says what the header is,
    id_name: str | None = None  # which column names the rows,
    metadata_names: Collection[str] = ()  # which are no measurements,
    declared: Mapping[str, str] = {}  # which others it calls "dates" or "nominal",
    variable_labels: Mapping[str, str] = {}  # what each means,
    features_in_rows = False  # or that samples are columns
    sample_lines: Mapping[str, Mapping[str, str]] = {}  # metadata from outside the table: by name, then by sample
    footnotes: Sequence[int] = ()  # the lines that the last pass through `grids` skipped as no rows
    remarks = Remarks()
    # Of a source that turns another: what is known of each feature, and the entries of `ignore` that it has obeyed.
    annotations: Mapping[str, list[str]] | None = None
    ignored: Sequence[str | int] = ()

    def rows_from(self, line: int) -> list[Record]:
        """Return the leading records from this line on."""
        return [record for record in self.head if record.line >= line]

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield the data rows, in blocks."""
        raise NotImplementedError
