"""Getting a table that is not yet a local file: built-in sets and URLs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.config.file_systems import scratch_folder
from eigenreport.config.settings import is_remote
from eigenreport.result_files.checksums import checksum

logger = logging.getLogger(__name__)
BUNDLED = Path(__file__).with_name("bundled")
BUILTIN = ("iris", "wine", "breast_cancer", "digits")


def verified_checksum(path: str | Path, expected: str | None, source: str, known: str = "") -> str:
    """Return the file's SHA-256, which may be `known` already, and refuse it if another is `expected`."""
    actual = known or checksum(path)
    if expected and actual != expected.lower():
        raise Refusal(
            f"{source} has sha256 {actual}, but the config expects {expected}. "
            "If the file was meant to change, update `sha256`."
        )
    return actual


def fetch(source: str, sha256: str | None, target: Path) -> None:
    """Write `source` to `target`, whole and verified or not at all."""
    partial = target.with_name(target.name + ".partial")
    held = [path for path in BUNDLED.glob("*.data") if sha256 and checksum(path) == sha256.lower()]
    try:
        if source.startswith("builtin:"):
            _write_builtin(source.removeprefix("builtin:"), partial)
        elif held:
            logger.info("Using the package's own copy of %s, which has this checksum.", source)
            partial.write_bytes(held[0].read_bytes())
        else:
            from eigenreport.reading.download import download  # its libraries are slow to import

            download(source, sha256, partial)
        verified_checksum(partial, sha256, source)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _write_builtin(name: str, target: Path) -> None:
    if name not in BUILTIN:
        raise Refusal(f"There is no built-in table {name!r}. Choose from {listing(BUILTIN)}.")
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    lines = [",".join([*bunch.feature_names, "class"])]
    for values, code in zip(bunch.data.tolist(), bunch.target, strict=True):
        lines.append(",".join(map(str, [*values, bunch.target_names[code]])))
    target.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


@contextmanager
def local_copy(source: str) -> Iterator[Path]:
    """Give the path of a local file as it is, or of a temporary copy of a URL or a built-in table."""
    if not is_remote(source):
        yield Path(source).expanduser()
        return
    with scratch_folder() as folder:
        fetch(source, None, Path(folder, "table"))
        yield Path(folder, "table")
