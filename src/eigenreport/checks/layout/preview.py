"""A file's leading rows, before it is known whether samples are rows or columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from eigenreport.config.checking import checked_settings
from eigenreport.config.settings import label_columns
from eigenreport.reading.cells.grid import Record, Source, padded, tidy
from eigenreport.reading.cells.numbers import USUAL_MARKERS, looks_numeric
from eigenreport.reading.formats.detection import open_source
from eigenreport.reading.layouts.transposed import Top, top_of
from eigenreport.reading.sheets import SampleSheet


class Preview:
    """The leading rows of a file, or of one sheet, seen as a table that may have samples in columns."""

    def __init__(self, source: Source, read: Mapping[str, Any], labels: Sequence[str]) -> None:
        self.source, self.read, self.labels = source, read, labels

    @classmethod
    def of(cls, path: Path, settings: Mapping[str, Any], **read: Any) -> "Preview":
        """Open the file as the settings say, or as `read` says instead."""
        read, labels = {**settings["read"], **read}, label_names(settings)
        return cls(open_source(path, {**read, "transpose": True}, labels), read, labels)

    @cached_property
    def top(self) -> Top:
        """The header, and what stands above it."""
        return top_of(self.source, self.labels, self.read)

    @cached_property
    def headings(self) -> list[str]:
        """The heading of each column."""
        return self.top.headings

    @cached_property
    def body(self) -> list[list[str]]:
        """The rows below the header."""
        return [padded(record.cells, len(self.headings)) for record in self.source.rows_from(self.top.layout.start)]

    def column(self, at: int) -> list[str]:
        """Return the cells of one column that hold something."""
        return [row[at] for row in self.body if row[at].lower() not in USUAL_MARKERS]

    @cached_property
    def numeric_rows(self) -> list[list[str]]:
        """The rows below the header, without those that hold labels."""
        counts = [sum(map(looks_numeric, row[1:])) for row in self.body]
        return [row for row, count in zip(self.body, counts, strict=True) if 3 * count > max(counts)]

    def holds_text(self, at: int) -> bool:
        """Tell whether most of a column's cells are no numbers."""
        cells = [row[at] for row in self.numeric_rows if row[at].lower() not in USUAL_MARKERS]
        return 2 * sum(looks_numeric(cell.lstrip("<")) for cell in cells) < len(cells)

    @property
    def has_numbers(self) -> bool:
        """Whether two columns or more hold numbers."""
        return sum(not self.holds_text(at) and bool(self.column(at)) for at in range(len(self.headings[:200]))) > 1

    @property
    def has_labels(self) -> bool:
        """Whether the label's names occur in any cell."""
        cells = {tidy(cell).casefold() for record in self.source.head for cell in record.cells[:500]}
        return all(tidy(name).casefold() in cells for name in self.labels)

    def id_column(self, ids: Sequence[str]) -> int | None:
        """Find the first column that mostly holds these ids."""
        known = set(ids)
        for at in range(len(self.headings[:30])):
            cells = self.column(at)
            if cells and 5 * len(known.intersection(cells)) >= 4 * len(cells):
                return at
        return None

    @cached_property
    def label_row(self) -> list[str] | None:
        """The row that starts with the label's name, if its cells repeat as classes do and no header's would."""
        names = {tidy(name).casefold() for name in self.labels}
        for record, following in pairwise(self.source.head):
            start, *cells = record.cells[self.top.corner :] or [""]
            filled = [cell for cell in cells if cell]
            if tidy(start).casefold() in names and len(set(filled)) <= 0.75 * len(filled) > 1:
                return None if self._heads_classes(record, following) else padded(record.cells, len(self.headings))
        return None

    def _heads_classes(self, record: Record, following: Record) -> bool:
        """Whether the row is the upper half of a header, whose merged cells repeat, over a column of classes."""
        below = [other.cells[0] for other in self.source.head if other.line > following.line and other.cells]
        is_over_words = not any(map(looks_numeric, following.cells))
        return bool(record.cells[0]) and is_over_words and 2 * len(set(below)) <= len(below)


def label_names(settings: Mapping[str, Any]) -> list[str]:
    """List the label's columns that are given by name."""
    return [name for name in label_columns(settings) if isinstance(name, str)]


def is_sheet_unsettled(settings: Mapping[str, Any]) -> bool:
    """Tell whether `samples` names the table's own workbook, and no sheet in it."""
    given = settings.get("samples")
    return bool(given and given["source"] == settings["source"][0] and "sheet" not in given["read"])


def sample_ids(settings: Mapping[str, Any]) -> list[str]:
    """Read the sample sheet's ids. Returns [] if there is no sheet."""
    if "samples" not in settings or is_sheet_unsettled(settings):
        return []
    samples = checked_settings({"samples": settings["samples"]})["samples"]
    return SampleSheet(samples, settings["read"], label_names(settings)).ids
