"""Files' SHA-256 checksums."""

import hashlib
import os
from pathlib import Path

SCRATCH = Path(".snakemake", "eigenreport")
REMEMBERED_FROM_BYTES = 1_000_000


def checksum(path: str | Path) -> str:
    """Return a file's SHA-256, in hexadecimal."""
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def file_digest(path: str | Path) -> str:
    """Return a file's checksum, or "" if it is absent. That of a large file is remembered until it is touched."""
    path = Path(path).expanduser()
    try:
        return _remembered_checksum(path) if path.is_file() else ""
    except FileNotFoundError:  # another job has just cleared it away
        return ""


def _remembered_checksum(path: Path) -> str:
    status = path.stat()
    if status.st_size < REMEMBERED_FROM_BYTES:
        return checksum(path)
    state = f"{path.resolve()} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    memo = SCRATCH / "checksums" / text_digest(state)
    digest = memo.read_text() if memo.exists() else ""
    if not digest:
        digest = checksum(path)
        memo.parent.mkdir(parents=True, exist_ok=True)
        memo.write_text(digest)
    return digest


def text_digest(text: str) -> str:
    """Return a short name that only this text has."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
