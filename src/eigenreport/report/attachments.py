"""What the page carries for its scripts: the plot, the tables' further rows, and files to hand over."""

import base64
import gzip
import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from eigenreport.report.excerpts import blocks_of
from eigenreport.report.workbook import write_workbook
from eigenreport.result_files.folder import ResultsFolder
from eigenreport.result_files.outputs import TABLES

PAGE_BYTES = 9_500_000
BYTES_AT_A_TIME = 100_000
BEST_COMPRESSION = 4  # of a table of numbers or a model; a larger file is not even tried
MAIN_SHARE = 0.8  # of the room that is left, for one main file; the many small ones get the rest
WORKBOOK, MODEL, DROPPED_FEATURES = "tables.xlsx", "model.npz", "data/dropped_features.tsv"
SHORTER_SHEETS = (1_000, 100)  # rows, tried in turn


def as_json(value: Any) -> bytes:
    """Encode a value as JSON without spaces."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


class Attachments:
    """Gzipped contents by name, within the room that the page itself leaves."""

    def __init__(self, page: str) -> None:
        self.room, self.items = PAGE_BYTES - len(page.encode()), dict[str, str]()

    def load(self, name: str, content: bytes, share: float = 1.0) -> bool:
        """Attach `content` if it needs no more than that `share` of the room that is left, and tell whether it did."""
        with gzip.GzipFile("", "wb", 6, zipped := io.BytesIO(), mtime=0) as stream:
            for start in range(0, len(content), BYTES_AT_A_TIME):
                stream.write(content[start : start + BYTES_AT_A_TIME])
                if zipped.tell() * 4 / 3 > share * self.room:  # in Base64; packing the rest would be in vain
                    return False
        packed = base64.b64encode(zipped.getvalue()).decode()
        if fits := (size := len(packed) + 6 * len(name) + 6) <= share * self.room:  # a name may need escapes
            self.items[name], self.room = packed, self.room - size
        return fits

    def load_rows(self, path: str, rows: list[list[str]], share: float) -> None:
        """Attach as many of a table's leading rows as fit."""
        while rows and not self.load(f"rows:{path}", as_json(rows), share):
            rows = rows[: len(rows) // 2]

    def load_left_out(self, folder: ResultsFolder, label: str | None) -> None:
        """Attach every feature that was left out, for the search: with all annotations, or else with that `label`."""
        path = folder.path(DROPPED_FEATURES)
        rows = [row for block in blocks_of(path) for row in block.tolist()]
        if not self.load("left out", as_json(rows), 0.2):
            kept = [at for at, name in enumerate(pd.read_csv(path, sep="\t", nrows=0)) if at < 2 or name == label]
            self.load("left out", as_json([[row[at] for at in kept] for row in rows]), 0.6)

    def load_file(self, folder: ResultsFolder, name: str, share: float = 1.0) -> bool:
        """Attach a result file as it is if it fits, and tell whether it did."""
        path, compression = folder.path(name), 1.2 if name == WORKBOOK else BEST_COMPRESSION
        return path.stat().st_size <= share * self.room * compression and self.load(name, path.read_bytes(), share)

    def load_workbook(self, folder: ResultsFolder, values_note: str) -> None:
        """Attach the whole workbook, or else one with shorter sheets."""
        if self.load_file(folder, WORKBOOK, MAIN_SHARE):
            return
        for rows in SHORTER_SHEETS:
            write_workbook(_tables_in(folder), book := io.BytesIO(), values_note, rows)
            if self.load(f"shortened:{WORKBOOK}", book.getvalue(), MAIN_SHARE):
                return

    def load_files(self, folder: ResultsFolder, names: Iterable[str]) -> None:
        """Attach the files not yet attached, smallest first, so that a few large ones do not keep out the many."""
        for name in sorted(names, key=lambda name: folder.path(name).stat().st_size):
            if name not in self.items:
                self.load_file(folder, name)


def _tables_in(folder: ResultsFolder) -> Mapping[str, Path]:
    names = [name for name in TABLES if name in folder.inputs] + folder.matching("predictions/*.tsv")
    return {name: folder.path(name) for name in names}
