"""Notes below a table, which are not rows of it."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa

from eigenreport.reading.cells.grid import Grid, Layout, Source
from eigenreport.reading.cells.numbers import looks_numeric

MOST_LINES = 50
# A mark or a sentence. A lone word directly below the table is the id of a row that lacks its values.
NOTE = re.compile(r"[*†‡§#¹²³]|\S+ \S+ \S|(notes?|source|abbreviations?):", re.IGNORECASE)


def rows_of(source: Source, layout: Layout) -> Iterator[Grid]:
    """Yield a source's blocks without blank rows, and without the last notes, which go to `source.footnotes`."""
    source.footnotes, last = (), None
    for block in source.grids(layout):
        grid = block.without_blank_rows()
        rows = len(grid.lines)
        if not rows:
            continue
        # Notes may span blocks.
        if last and source.own_names is None and rows <= MOST_LINES and _lone_texts(grid) == rows:
            columns = [pa.concat_arrays(pair) for pair in zip(last.columns, grid.columns, strict=True)]
            grid = Grid(columns, np.concatenate([last.lines, grid.lines]))
        elif last:
            yield last
        last = grid
    if last:
        notes = _notes_at_the_end(last) if source.own_names is None and layout.required > 2 else 0
        source.footnotes = sorted([*last.lines[len(last.lines) - notes :].tolist(), *source.footnotes])
        yield last.where(np.arange(len(last.lines)) < len(last.lines) - notes) if notes else last


def filled_cells(grid: Grid, row: int) -> list[str]:
    """Return a row's first two cells that are not empty."""
    cells = (str(cell).strip() for column in grid.columns if (cell := column[row].as_py()) is not None)
    return list(islice(filter(None, cells), 2))


def _lone_texts(grid: Grid) -> int:
    """How many rows at the end hold one piece of text and nothing else."""
    for back in range(most := min(len(grid.lines), MOST_LINES)):
        if len(cells := filled_cells(grid, -1 - back)) != 1 or looks_numeric(cells[0]):
            return back
    return most


def _notes_at_the_end(grid: Grid) -> int:
    """They start at the first lone text that follows a blank line or reads like a note."""
    for back in range(min(_lone_texts(grid), len(grid.lines) - 1), 0, -1):
        if grid.lines[-back] > grid.lines[-back - 1] + 1 or NOTE.match(filled_cells(grid, -back)[0]):
            return back
    return 0
