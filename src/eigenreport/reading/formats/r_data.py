"""R's own data files, which would otherwise be taken for text in another encoding."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from eigenreport.base.messages import Refusal

UNPACKERS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh9": bz2.open, b"\xfd7zXZ": lzma.open}
R_DATA = re.compile(rb"RD[XAB][23]\r?\n|X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0")  # from `save`, then from `saveRDS`


def refuse_r_data(path: Path, signature: bytes) -> None:
    """For .rda, .RData and .rds files, however they are compressed. `signature` is the file's first bytes."""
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
