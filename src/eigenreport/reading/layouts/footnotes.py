"""Lines that are no rows of a table: notes below it, and the header and titles of each further block."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import Grid, Layout, Source, mask_of, padded
from eigenreport.reading.cells.numbers import looks_numeric

MOST_LINES = 50
# A mark or a sentence. A lone word directly below the table is the id of a row that lacks its values.
NOTE = re.compile(r"[*†‡§#¹²³]|\S+ \S+ \S|(notes?|source|abbreviations?):", re.IGNORECASE)


def rows_of(source: Source, layout: Layout) -> Iterator[Grid]:
    """Yield a source's blocks without blank rows, notes and repeated headers. `source.footnotes` gets those lines."""
    source.footnotes, last = (), None
    skipped: list[int] = []
    for block in source.grids(layout):
        grid = block.without_blank_rows()
        if (is_header := repeats_header(source, grid, layout)).any():
            if last and _lone_texts(grid, first := int(is_header.argmax())) == first:
                grid, last = _joined(last, grid), None  # the titles may have begun in the block before
                is_header = repeats_header(source, grid, layout)
            for row in np.flatnonzero(is_header).tolist():
                is_header[row - _lone_texts(grid, row) : row] = True
            skipped += grid.lines[is_header].tolist()
            grid = grid.where(~is_header)
        rows = len(grid.lines)
        if not rows:
            continue
        # Notes may span blocks.
        if last and source.own_names is None and rows <= MOST_LINES and _lone_texts(grid, rows) == rows:
            grid = _joined(last, grid)
        elif last:
            yield last
        last = grid
    if last:
        notes = _notes_at_the_end(last) if source.own_names is None and layout.required > 2 else 0
        source.footnotes = sorted([*skipped, *last.lines[len(last.lines) - notes :].tolist(), *source.footnotes])
        yield last.where(np.arange(len(last.lines)) < len(last.lines) - notes) if notes else last


def repeats_header(source: Source, grid: Grid, layout: Layout) -> Array:
    """Tell which rows are copies of the header, or of a line of units or the like below it."""
    is_copy = np.zeros(len(grid.lines), bool)
    for line, cells in source.head if layout.header and source.own_names is None else []:
        if line in (layout.header, *layout.subheadings):
            is_same = np.ones(len(grid.lines), bool)
            for at, cell in enumerate(padded(cells, len(grid.columns))):
                is_same &= mask_of(pc.equal(grid.text(at), cell))
                if not is_same.any():
                    break
            is_copy |= is_same
    return is_copy


def _joined(upper: Grid, lower: Grid) -> Grid:
    columns = [pa.concat_arrays(pair) for pair in zip(upper.columns, lower.columns, strict=True)]
    return Grid(columns, np.concatenate([upper.lines, lower.lines]))


def filled_cells(grid: Grid, row: int) -> list[str]:
    """Return a row's first two cells that are not empty."""
    cells = (str(cell).strip() for column in grid.columns if (cell := column[row].as_py()) is not None)
    return list(islice(filter(None, cells), 2))


def _lone_texts(grid: Grid, stop: int) -> int:
    """How many rows directly above the row `stop` hold one piece of text and nothing else."""
    for back in range(most := min(stop, MOST_LINES)):
        if len(cells := filled_cells(grid, stop - 1 - back)) != 1 or looks_numeric(cells[0]):
            return back
    return most


def _notes_at_the_end(grid: Grid) -> int:
    """They start at the first lone text that follows a blank line or reads like a note."""
    for back in range(min(_lone_texts(grid, len(grid.lines)), len(grid.lines) - 1), 0, -1):
        if grid.lines[-back] > grid.lines[-back - 1] + 1 or NOTE.match(filled_cells(grid, -back)[0]):
            return back
    return 0
