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

NEEDS_QUOTES = '[\t\n\r"]'
UNQUOTED = pyarrow.csv.WriteOptions(include_header=False, batch_size=8192, delimiter="\t", quoting_style="none")


def write_table(path: str | Path, header: Sequence[str], pieces: Sequence[Any]) -> None:
    """Write a whole table. Each of its `pieces` is one column (n,), or several (n, k)."""
    frame = pd.concat(map(pd.DataFrame, pieces), axis=1) if pieces and len(pieces[0]) else pd.DataFrame(columns=header)
    frame = frame.astype(object)  # Python spells the same digits as NumPy does, in half the time
    frame.to_csv(path, sep="\t", header=list(header), index=False, na_rep="nan", lineterminator="\n")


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
    write_rows(stream, [pa.array([name], pa.string()) for name in names])


def write_rows(stream: BinaryIO, columns: Sequence[pa.Array | np.ndarray]) -> None:
    """Append a block of rows, with an empty cell for NaN. pandas would take ten times as long."""
    arrays = [pa.array(column, from_pandas=True) if isinstance(column, np.ndarray) else column for column in columns]
    try:
        pyarrow.csv.write_csv(pa.table(arrays, [""] * len(arrays)), lines := pa.BufferOutputStream(), UNQUOTED)
    except pa.ArrowInvalid:  # some cell needs quotes, and Arrow would put them round all text
        rows = pc.binary_join_element_wise(*map(_quoted_if_needed, arrays), "\t").to_pylist()
        stream.write("".join(f"{row}\n" for row in rows).encode())
    else:
        stream.write(lines.getvalue())


def _quoted_if_needed(column: pa.Array) -> pa.Array:
    cells = column.cast(pa.string()).fill_null("")
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(cells, NEEDS_QUOTES), in_quotes, cells)
