"""As much of a result table as a page or a sheet can hold, strongest rows first."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from eigenreport.base.spelling import SMALLEST_P
from eigenreport.methods.blocks import Array
from eigenreport.result_files.outputs import P_VALUE, TEXT, Table

Row = list[str]
CONSTANT = "(constant)"
CELLS_AT_A_TIME = 500_000


@dataclass(frozen=True)
class Excerpt:
    """Some rows and the leading columns of a table, as the text that was written."""

    declared: Table
    header: list[str]
    rows: list[Row]
    is_cut: bool  # the table has further rows
    of_columns: int

    @property
    def kinds(self) -> list[str]:
        """Tell how each column is shown."""
        return [self.declared.kind(at, heading) for at, heading in enumerate(self.header)]


def excerpt_of(path: Path, table: Table, *, rows: int, columns: int, cells: int, always_sorted: bool) -> Excerpt:
    """Read a table within three limits. Rows keep the file's order if all fit, unless they are `always_sorted`."""
    csv.field_size_limit(2**30)
    with path.open(encoding="utf-8", newline="") as stream:
        lines = csv.reader(stream, delimiter="\t")
        whole = next(lines)
        header = whole[:columns]
        most = min(rows, cells // len(header))
        count = sum(1 for _ in islice(lines, most + 1))
        is_cut = count > most
        if table.ranked_by and count and (always_sorted or is_cut):
            kept = _strongest(path, table, header, most)
        else:
            stream.seek(0)
            kept = [row[:columns] for row in islice(csv.reader(stream, delimiter="\t"), 1, most + 1)]
    return Excerpt(table, header, kept, is_cut, len(whole))


def count_rows(path: Path) -> int:
    """Count a table's rows below its header."""
    return sum(map(len, blocks_of(path, 1)))


def blocks_of(path: Path, columns: int | None = None) -> Iterator[Array]:
    """Yield the cells of some rows at a time, as text: all, or those of the leading `columns`."""
    import pandas as pd  # it would double the time of a small table's workbook, which never comes here

    rows, wanted = CELLS_AT_A_TIME // (columns or 10), range(columns) if columns else None
    with pd.read_csv(path, sep="\t", usecols=wanted, dtype=object, na_filter=False, chunksize=rows) as chunks:
        yield from (chunk.to_numpy() for chunk in chunks)


def _strongest(path: Path, table: Table, header: list[str], most: int) -> list[Row]:
    """By a row's largest value in size, as a multiple of its limit if it has one; or by its smallest q."""
    ranked = [
        at for at, name in enumerate(header) if re.fullmatch(table.ranked_by, name) and table.kind(at, name) != TEXT
    ]
    best = np.empty((0, len(header)), object)
    for block in blocks_of(path, len(header)):
        best = np.vstack([best, block])
        strengths = np.where(best[:, 0] == CONSTANT, np.inf, 0)
        for at in ranked:
            limits = _numbers(best[:, at + 1]) if f"{header[at]}_limit" in table.columns else 1
            sizes = np.abs(_numbers(best[:, at])) / limits
            strengths = np.fmax(strengths, 1 / (sizes + SMALLEST_P) if table.kind(at, header[at]) == P_VALUE else sizes)
        best = best[np.argsort(-strengths, kind="stable")[:most]]
    return list(best.tolist())


def _numbers(cells: Array) -> Array:
    return np.where(cells == "", "nan", cells).astype(float)
