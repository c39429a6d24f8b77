"""Result tables on disk: UTF-8, tab-separated, with numbers at full precision."""

import csv
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

CELLS_AT_A_TIME = 500_000
NEEDS_QUOTES = '[\t\n\r"]'
UNQUOTED = pyarrow.csv.WriteOptions(include_header=False, batch_size=8192, delimiter="\t", quoting_style="none")


def write_table(path: str | Path, header: Sequence[str], pieces: Sequence[Any]) -> None:
    """Write a whole table. Each of its `pieces` is one column (n,), or several (n, k)."""
    frames, step = list(map(pd.DataFrame, pieces)), max(1, CELLS_AT_A_TIME // len(header))
    with open(path, "wb") as stream:
        write_header(stream, header)
        for start in range(0, len(frames[0]) if frames else 0, step):
            _write_lines(stream, [_cells_by_row(frame.iloc[start : start + step]) for frame in frames])


def _cells_by_row(frame: pd.DataFrame) -> pa.Array:
    """Each row's cells as one text. They are spelled all at once, so that a table's width costs nothing."""
    if set(frame.dtypes) == {np.dtype(float)}:
        cells = pa.array(frame.to_numpy().ravel()).cast(pa.string())
    else:
        cells = _quoted_if_needed(pa.array(map(str, frame.to_numpy(object, na_value="nan").ravel()), pa.string()))
    return pc.binary_join(pa.ListArray.from_arrays(np.arange(len(frame) + 1) * frame.shape[1], cells), "\t")


def _write_lines(stream: BinaryIO, columns: Sequence[pa.Array]) -> None:
    stream.write("".join(f"{row}\n" for row in pc.binary_join_element_wise(*columns, "\t").to_pylist()).encode())


def read_table(path: str | Path, rows: int | None = None) -> pd.DataFrame:
    """Read the first `rows` rows, with every cell as the text that was written."""
    # The header is read as a row, since pandas would rename a heading that occurs twice.
    cells = pd.read_csv(path, sep="\t", header=None, dtype=object, na_filter=False, nrows=rows and rows + 1)
    return cells[1:].set_axis(cells.iloc[0].tolist(), axis=1).reset_index(drop=True)


def columns_at(path: str | Path, positions: np.ndarray) -> dict[str, list[str]]:
    """Read each column's text in the rows at these ascending `positions`, without holding the other rows."""
    csv.field_size_limit(2**30)
    with open(path, encoding="utf-8", newline="") as stream:
        lines = csv.reader(stream, delimiter="\t")
        header = next(lines)
        skips = np.diff(positions, prepend=-1) - 1
        rows = [next(islice(lines, skipped, None)) for skipped in skips.tolist()]
    return {name: [row[at] for row in rows] for at, name in enumerate(header)}


def write_header(stream: BinaryIO, names: Sequence[str]) -> None:
    """Start a table that `write_rows` goes on with."""
    _write_lines(stream, [_cells_by_row(pd.DataFrame(np.array([names], object), dtype=object))])


def write_rows(stream: BinaryIO, columns: Sequence[pa.Array | np.ndarray]) -> None:
    """Append a block of rows, with an empty cell for NaN. pandas would take ten times as long."""
    arrays = [pa.array(column, from_pandas=True) if isinstance(column, np.ndarray) else column for column in columns]
    try:
        pyarrow.csv.write_csv(pa.table(arrays, [""] * len(arrays)), lines := pa.BufferOutputStream(), UNQUOTED)
    except pa.ArrowInvalid:  # some cell needs quotes, and Arrow would put them round all text
        _write_lines(stream, list(map(_quoted_if_needed, arrays)))
    else:
        stream.write(lines.getvalue())


def _quoted_if_needed(column: pa.Array) -> pa.Array:
    cells = column.cast(pa.string()).fill_null("")
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, NEEDS_QUOTES), in_quotes, cells)
