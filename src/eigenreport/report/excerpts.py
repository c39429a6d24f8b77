"""As much of a result table as a page or a sheet can hold, strongest rows first."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from eigenreport.methods.blocks import Array
from eigenreport.outputs import TEXT, Table

Row = list[str]
CONSTANT = "(constant)"
CELLS_AT_A_TIME = 1_000_000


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
        """How each column is shown."""
        return [self.declared.kind(at, heading) for at, heading in enumerate(self.header)]


def excerpt_of(path: Path, table: Table, *, rows: int, columns: int, cells: int, always_sorted: bool) -> Excerpt:
    """Within these three limits. Rows keep the file's order if all fit, unless they are `always_sorted`."""
    lines = _lines(path)
    whole = next(lines)
    header = whole[:columns]
    most = min(rows, cells // len(header))
    kept = [row[:columns] for row in islice(lines, most)]
    is_cut = next(lines, None) is not None
    if table.ranked_by and kept and (always_sorted or is_cut):
        strongest = np.argsort(-_strengths(path, table, header), kind="stable")[:most].tolist()
        wanted = set(strongest)
        found = {at: row[:columns] for at, row in enumerate(_lines(path), -1) if at in wanted}
        kept = [found[at] for at in strongest]
    return Excerpt(table, header, kept, is_cut, len(whole))


def count_rows(path: Path) -> int:
    """Those below the header."""
    return sum(1 for _ in _lines(path)) - 1


def _lines(path: Path) -> Iterator[Row]:
    csv.field_size_limit(2**30)
    with path.open(encoding="utf-8", newline="") as stream:
        yield from csv.reader(stream, delimiter="\t")


def _strengths(path: Path, table: Table, header: list[str]) -> Array:
    """Each row's largest value in size, as a multiple of its limit if it has one."""
    ranked = [
        at for at, name in enumerate(header) if re.fullmatch(table.ranked_by, name) and table.kind(at, name) != TEXT
    ]
    limit_of = {at: at + 1 for at in ranked if f"{header[at]}_limit" in table.columns}
    types = {0: object} | dict.fromkeys([*ranked, *limit_of.values()], float)

    def strengths(chunk: pd.DataFrame) -> Array:
        chunk = chunk.set_axis(sorted(types), axis=1)
        for at, limit in limit_of.items():
            chunk[at] /= chunk[limit]
        return np.where(chunk[0] == CONSTANT, np.inf, np.fmax.reduce(np.abs(chunk[ranked].to_numpy()), 1, initial=0))

    rows = CELLS_AT_A_TIME // len(header)
    with pd.read_csv(path, sep="\t", usecols=list(types), dtype=types, chunksize=rows) as chunks:
        return np.concatenate([strengths(chunk) for chunk in chunks])
