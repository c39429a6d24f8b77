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

ARROW_FILES = {"Parquet": rb"PAR1", "Feather": rb"ARROW1\0"}
STATISTICS_FILES = {
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{3}",
}
UNREAD_FILES = {
    "a Feather file of version 1": rb"FEA1.*\0",
    "a SAS CPORT file": rb"\*\*COMPRESSED\*\*",
    "an HDF5 file": rb"\x89HDF",
    "a MATLAB file": rb"MATLAB \d\.\d MAT",
    "a NumPy file": rb"\x93NUMPY",
    "a Python pickle": rb"\x80[\x04\x05]\x95",
    "an SQLite database": rb"SQLite format 3\0",
    "a PDF file": rb"%PDF-",
}
PACKED = re.compile(rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a")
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
    if kind := _kind_of(signature, ARROW_FILES):
        from eigenreport.reading.formats.parquet import ParquetTable

        return ParquetTable(path, kind, read["skip_rows"], read["encoding"])
    if kind := _kind_of(signature, STATISTICS_FILES):
        from eigenreport.reading.formats.statistics_files import StatisticsFile

        return StatisticsFile(path, kind, read["encoding"])
    refuse_other_formats(path, signature)
    text = DelimitedText(path, read, sought, gzipped=signature.startswith(b"\x1f\x8b"))
    with text.opened(read["skip_rows"]) as lines:
        opening = next((line.strip() for line in lines if line.strip()[:1] not in "%"), "")
    if opening.lower().startswith("@relation"):
        from eigenreport.reading.formats.arff import ArffFile

        return ArffFile(text)
    if embedded.SIGNATURE.match(opening):
        return embedded.EmbeddedTable(text, read)
    return chosen_section(text, read, sought)


def _kind_of(signature: bytes, kinds: Mapping[str, bytes]) -> str:
    return next((kind for kind, start in kinds.items() if re.match(start, signature)), "")


def refuse_other_formats(path: Path, signature: bytes) -> None:
    """Refuse by name a file that is no text, however it is compressed. `signature` is the file's first bytes."""
    opener = next((unpack for start, unpack in UNPACKERS.items() if signature.startswith(start)), open)
    try:
        with opener(path, "rb") as stream:
            start = stream.read(16)
    except (OSError, EOFError, zlib.error, lzma.LZMAError):
        return  # reading it as text says what is wrong
    if R_DATA.match(start):
        raise Refusal(
            "This is an R data file (.rda, .RData or .rds), which eigenreport does not read. In R, get the table "
            'with load() or readRDS(), and save it with write.csv(table, "table.csv").'
        )
    if kind := _kind_of(start, UNREAD_FILES):
        raise Refusal(f"This is {kind}, which eigenreport does not read. Export the table as CSV.")
    if PACKED.match(signature) or _kind_of(start, ARROW_FILES | STATISTICS_FILES):
        raise Refusal("This file is compressed, and only gzipped text is read as it is. Unpack it first.")
