"""What the workflow must know before any job runs. Nothing here may import NumPy: every run pays for it."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.config.file_systems import is_clutter, with_slashes
from eigenreport.config.settings import SET_ASIDE, as_list, drawn_share, files_of, is_remote, named_columns, picked

# What jobs find among a dataset's settings beside the config's own keys.
DERIVED = (
    "parts",  # the file, or the list of small files, that each `read` job takes
    "several_files",
    "drawing_seed",  # `validation.seed` if it draws the test rows, for only then do the fitted rows depend on it
    "sharded",  # whether each part is summarised by a job of its own
    "named",  # see `named_columns`
    "predicted",  # the names of the tables in predictions/
    "reduction",  # the settings that `lda.select` and `lda.reduce` depend on
    "made_by_host",  # the files that a workflow makes which uses ours as a module
)
SMALL_FILE_BYTES = 1_000_000  # below this, a file is parsed in less time than a job takes to start
FILES_IN_A_PART = 250


def parts_of(name: str, settings: Mapping[str, Any], made_by_host: Collection[str] = ()) -> dict[str, str | list[str]]:
    """A dataset's files in their order, with small neighbours together. A key depends only on the part's first file."""

    def is_small(source: str) -> bool:
        """A host's file has no size until it is made, and the parts must not change then."""
        return source not in made_by_host and os.path.isfile(source) and os.path.getsize(source) < SMALL_FILE_BYTES

    sources = source_files(settings)
    if "sha256" in settings and len(sources) > 1:
        raise Refusal(f"`datasets.{name}.sha256` checks one file, but `source` gives {len(sources)}. Remove it.")
    parts = []
    for small, neighbours in groupby(sources, is_small):
        files, size = list(neighbours), FILES_IN_A_PART if small else 1
        parts += [files[at : at + size] for at in range(0, len(files), size)]
    return {_key(files[0]): files if len(files) > 1 else files[0] for files in parts}


def source_files(table: Mapping[str, Any]) -> list[str]:
    """The files that the `source` of a dataset or a `predict` entry stands for, without its sample sheet."""
    sources: dict[str, str] = {}
    sheet = os.path.realpath(os.path.expanduser(table.get("samples", {}).get("source", "")))
    for entry in as_list(table["source"]):
        if is_remote(entry):
            sources.setdefault(entry, entry)
            continue
        source = os.path.expanduser(entry)
        if os.path.isdir(source):
            matches = list(filter(os.path.isfile, _matches(os.path.join(glob.escape(source), "*"))))
        else:
            matches = [] if os.path.exists(source) else _matches(source)
        # A pattern without a match stays, for its own job to refuse while other datasets go on.
        for path in [path for path in matches if os.path.realpath(path) != sheet] or [source]:
            sources.setdefault(os.path.realpath(path), path)
    return list(sources.values())


def _matches(pattern: str) -> list[str]:
    """Spelled and ordered alike on every system."""
    return sorted(with_slashes(path) for path in glob.glob(pattern, recursive=True) if not is_clutter(path))


def _key(source: str) -> str:
    stem = re.sub(r"[^A-Za-z0-9]+", "_", Path(source.partition("?")[0]).stem)[:40]
    return f"{stem}-{hashlib.sha256(source.encode()).hexdigest()[:10]}"


def with_parts(
    name: str, settings: Mapping[str, Any], host_makes: Callable[[str], bool] = lambda path: False
) -> dict[str, Any]:
    """A dataset's settings as jobs get them, with the keys in DERIVED."""
    tables = [settings, *settings["predict"].values()]
    made_by_host = [path for table in tables for path in table_files(table) if host_makes(path)]
    parts = parts_of(name, settings, made_by_host)
    # A file can be summarised alone only if what is analysed does not depend on the others.
    sharded = len(parts) > 1 and not any(settings.get(key) for key in ("rows", "classes", "filter"))
    sharded &= not settings["read"]["transpose"]  # such a file has few samples, and is not worth a job
    set_aside = [table for key, table in SET_ASIDE.items() if key in settings.get("rows", {})]
    predicted = [*set_aside, *settings["predict"]]
    if "label" in settings and "unlabelled" not in predicted:
        predicted.append("unlabelled")
    # What `lda` needs of other settings. A plain LDA needs none, and so is not refitted when they change.
    reduction = picked(settings, ["scaling", "validation/seed"]) if {"select", "reduce"} & set(settings["lda"]) else {}
    return {
        **settings,
        "reduction": reduction,
        "drawing_seed": settings["validation"]["seed"] if drawn_share(settings) else None,
        "parts": parts,
        "several_files": sum(len(as_list(files)) for files in parts.values()) > 1,
        "sharded": sharded,
        "named": named_columns(settings),
        "predicted": predicted,
        "made_by_host": made_by_host,
    }


def input_files(settings: Mapping[str, Any]) -> list[str]:
    """All local files that a dataset reads."""
    files = [path for sources in settings["parts"].values() for path in files_behind(settings, as_list(sources))]
    files += [path for table in settings["predict"].values() for path in table_files(table)]
    return list(dict.fromkeys(files))


def table_files(table: Mapping[str, Any]) -> list[str]:
    """The local files of a dataset or a `predict` entry, whose source may be a glob or a folder."""
    return files_behind(table, source_files(table))


def files_behind(table: Mapping[str, Any], sources: Sequence[str]) -> list[str]:
    """The local files that it takes to read these `sources` of a table, with its sheets."""
    return list(dict.fromkeys(path for source in sources for path in files_of({**table, "source": source})))


def shape_of(shape_files: Sequence[Path]) -> tuple[int, int]:
    """The rows and numeric columns of the files that have been read."""
    shapes = [json.loads(path.read_text("utf-8")) for path in shape_files if path.exists()]
    return sum(shape["rows"] for shape in shapes), max((shape["numeric_columns"] for shape in shapes), default=0)


def may_refit_for_long(settings: Mapping[str, Any], rows: int, width: int) -> bool:
    """Whether each fold may need its own fit, and those may add up to more than a few seconds."""
    lda = settings["lda"]
    tunes = "auto" in (lda.get("select"), *lda.get("reduce", {}).values())
    has_stages = settings["transform"] or settings["missing"] not in ("drop", "error") or settings["reduction"]
    refits = has_stages or lda["shrinkage"] not in ("auto", 0) or 2 * width > rows
    return "label" in settings and bool(refits) and (rows > (50 if tunes else 500) or rows**2 * width > 2e7)


def memory_mb(rows: int, width: int) -> int:
    """Streaming needs a fixed amount, plus copies of the summary and sample, which grow with the width."""
    # Each feature also has a name and a line in several tables.
    return 600 + round(width * (11 * 8e-6 * min(rows, max(4 * width, 5000)) + 1e-3))


def reading_memory_mb(paths: Sequence[str], transposed: bool, is_long: bool = False) -> int:
    """Text and Parquet stream. A workbook, or a table to transpose, is held whole; of a long table, the values."""
    size = sum(os.path.getsize(path) for path in paths if os.path.isfile(path)) / 1e6
    packed = any(Path(path).suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods") for path in paths)
    return 600 + round(size * (30 if packed else 10 if transposed else 2 if is_long else 0))
