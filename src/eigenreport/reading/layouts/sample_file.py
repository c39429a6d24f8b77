"""A file that holds one sample, such as a spectrum: positions or names, and one column of values."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenreport.reading.cells.grid import Grid, Layout, Record, Source, padded, tidy
from eigenreport.reading.cells.numbers import USUAL_MARKERS, looks_numeric

ID_NAME = "file name"


def stem_of(name: str) -> str:
    """Return the id of the sample that a file of this name holds."""
    return tidy(Path(name.removesuffix(".gz")).stem)


class SampleFile(Source):
    """Another source, whose column of values is headed by the file's stem. Titles and a header are passed over."""

    def __init__(self, source: Source, layout: Layout, value_column: int, stem: str) -> None:
        self._source, self._layout = source, layout
        self.own_names = [ID_NAME, *layout.names[1:]]
        self.own_names[value_column] = stem
        self.head = source.rows_from(layout.start)
        self.places, self.description = source.places, source.description

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield the rows of values, in blocks."""
        return self._source.grids(self._layout)


def as_sample_file(source: Source, stem: str, settings: Mapping[str, Any], sheet_ids: Collection[str]) -> Source:
    """Take a source for one sample if it has one column of values, whose heading the sample sheet lacks."""
    if not source.head or {"sample_columns", "feature_names", "block"} & set(settings["read"]) or "columns" in settings:
        return source
    layout = layout_of_values(source)
    columns = value_columns(layout, settings.get("ignore", []))
    if len(columns) != 1 or layout.names[columns[0]] in sheet_ids:
        return source
    # A row of labels above the values belongs to a table of samples in columns.
    titles = {tidy(record.cells[0]).casefold() for record in source.head if record.line < layout.start}
    if str(settings.get("label")).casefold() in titles:
        return source
    return SampleFile(source, layout, columns[0], stem)


def value_columns(layout: Layout, ignore: Sequence[str | int]) -> list[int]:
    """Return the columns after the first that are not ignored."""
    return [at for at in range(1, layout.required) if layout.names[at] not in ignore]


def layout_of_values(source: Source) -> Layout:
    """Find where a sample's values start: at the first row that has numbers where most rows have them."""
    if source.own_names is not None:
        return Layout(source.own_names, source.head[0].line, len(source.own_names))
    typical = source.head[len(source.head) * 2 // 3]
    has_positions = looks_numeric(typical.cells[0])

    def is_data(record: Record) -> bool:
        if has_positions:
            return looks_numeric(record.cells[0]) and len(record.cells) == len(typical.cells)
        return any(looks_numeric(cell) or cell.lower() in USUAL_MARKERS[1:] for cell in record.cells[1:])

    start = next((at for at, record in enumerate(source.head) if is_data(record)), 0)
    filled = max(at + 1 for record in source.head[start:] for at, cell in enumerate(record.cells) if cell)
    above = source.head[start - 1].cells if start else []
    width = len(typical.cells)
    names = padded([*map(tidy, above)], width)
    return Layout(names, source.head[start].line, min(filled, width))
