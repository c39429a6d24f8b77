"""Result tables on disk: UTF-8, tab-separated, with numbers at full precision."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

NEEDS_QUOTES = '[\t\n\r"]'


def write_table(path: str | Path, header: Sequence[str], pieces: Sequence[Any]) -> None:
    """Write a whole table. Each of its `pieces` is one column (n,), or several (n, k)."""
    frame = pd.concat(map(pd.DataFrame, pieces), axis=1) if pieces and len(pieces[0]) else pd.DataFrame(columns=header)
    frame.to_csv(path, sep="\t", header=list(header), index=False, na_rep="nan", lineterminator="\n")


def read_table(path: str | Path, rows: int | None = None) -> pd.DataFrame:
    """The first `rows` rows, with every cell as the text that was written."""
    # The header is read as a row, since pandas would rename a heading that occurs twice.
    cells = pd.read_csv(path, sep="\t", header=None, dtype=object, na_filter=False, nrows=rows and rows + 1)
    return cells[1:].set_axis(cells.iloc[0].tolist(), axis=1).reset_index(drop=True)


def write_header(stream: BinaryIO, names: Sequence[str]) -> None:
    """Start a table that `write_rows` goes on with."""
    write_rows(stream, [pa.array([name], pa.string()) for name in names])


def write_rows(stream: BinaryIO, columns: Sequence[pa.Array | np.ndarray]) -> None:
    """Append a block of rows. pandas takes ten times as long, and Arrow's writer quotes every piece of text."""
    if not len(columns[0]):
        return
    cells = [_as_text(column) for column in columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "\n", "")
    stream.write(_joined(pc.binary_join_element_wise(*cells, "\t")))


def _joined(texts: pa.Array) -> pa.Buffer:
    return pc.binary_join(pa.ListArray.from_arrays([0, len(texts)], texts), "")[0].as_buffer()


def _as_text(column: pa.Array | np.ndarray) -> pa.Array:
    if isinstance(column, np.ndarray):
        column = pa.array(column, from_pandas=True)  # NaN becomes an empty cell
    if not pa.types.is_string(column.type):
        return column.cast(pa.string()).fill_null("")
    column = column.fill_null("")
    if not re.search(NEEDS_QUOTES.encode(), _joined(column)):
        return column
    in_quotes = pc.binary_join_element_wise('"', pc.replace_substring(column, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(column, NEEDS_QUOTES), in_quotes, column)
