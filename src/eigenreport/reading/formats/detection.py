"""Telling a file's format, and handing it to the module for that."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.reading.cells.grid import Source
from eigenreport.reading.formats import embedded
from eigenreport.reading.formats.delimited import DelimitedText
from eigenreport.reading.formats.embedded import chosen_section

STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")
UNPACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
R_DATA = re.compile(rb"RD[XAB][23]\r?\n|X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0")  # from `save`, then from `saveRDS`


def open_source(path: Path, read: Mapping[str, Any], sought: Sequence[str]) -> Source:
    """Open a file in the format that its first bytes show. Only that format's library is imported."""
    if not path.is_file():
        raise Refusal(f"There is no such file. Paths are relative to the working directory, {Path.cwd()}.")
    with path.open("rb") as stream:
        signature = stream.read(16)
    if signature.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from eigenreport.reading.formats.workbook import WorkbookSheet

        return WorkbookSheet(path, read)
    if signature.startswith(b"PAR1"):
        from eigenreport.reading.formats.parquet import ParquetTable

        return ParquetTable(path, read["skip_rows"])
    if (is_spss := signature.startswith((b"$FL2", b"$FL3"))) or STATA.match(signature):
        from eigenreport.reading.formats.statistics_files import StatisticsFile

        return StatisticsFile(path, is_spss, read["encoding"])
    refuse_r_data(path, signature)
    text = DelimitedText(path, read, sought, gzipped=signature.startswith(b"\x1f\x8b"))
    with text.opened(read["skip_rows"]) as lines:
        opening = next((line.strip() for line in lines if line.strip()[:1] not in "%"), "")
    if opening.lower().startswith("@relation"):
        from eigenreport.reading.formats.arff import ArffFile

        return ArffFile(text)
    if embedded.SIGNATURE.match(opening):
        return embedded.EmbeddedTable(text, read)
    return chosen_section(text, read, sought)


def refuse_r_data(path: Path, signature: bytes) -> None:
    """Refuse an .rda, .RData or .rds file, however it is compressed. `signature` is the file's first bytes."""
    opener = next((unpack for start, unpack in UNPACKERS.items() if signature.startswith(start)), open)
    try:
        with opener(path, "rb") as stream:
            start = stream.read(8)
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        return  # reading it as text says what is wrong
    if R_DATA.match(start):
        raise Refusal(
            "This is an R data file (.rda, .RData or .rds), which eigenreport does not read. In R, get the table "
            'with load() or readRDS(), and save it with write.csv(table, "table.csv").'
        )
