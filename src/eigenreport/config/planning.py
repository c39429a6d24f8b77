"""What the workflow must know before any job runs. Nothing here may import NumPy: every run pays for it."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.config.file_systems import is_clutter, with_slashes
from eigenreport.config.settings import SET_ASIDE, as_list, drawn_share, files_of, is_remote, named_columns, picked

# What jobs find among a dataset's settings beside the config's own keys.
DERIVED = (
    "parts",  # the files, each under its key
    "several_files",
    "drawing_seed",  # `validation.seed` if it draws the test rows, for only then do the fitted rows depend on it
    "sharded",  # whether each file is summarised by a job of its own
    "named",  # see `named_columns`
    "predicted",  # the names of the tables in predictions/
    "reduction",  # the settings that `lda.select` and `lda.reduce` depend on
    "made_by_host",  # the files that a workflow makes which uses ours as a module; the Snakefile adds this one
)


def parts_of(name: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """A dataset's files, each under a key that does not change when others are added."""
    sources = source_files(settings)
    if "sha256" in settings and len(sources) > 1:
        raise Refusal(f"`datasets.{name}.sha256` checks one file, but `source` gives {len(sources)}. Remove it.")
    return {_key(source): source for source in sources}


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


def with_parts(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A dataset's settings as jobs get them, with the keys in DERIVED."""
    parts = parts_of(name, settings)
    # A file can be summarised alone only if what is analysed does not depend on the others.
    sharded = len(parts) > 1 and not any(settings.get(key) for key in ("rows", "classes", "filter"))
    sharded &= not settings["read"]["transpose"]  # such a file has few samples, and is not worth a job
    set_aside = [table for key, table in SET_ASIDE.items() if key in settings.get("rows", {})]
    tables = [*set_aside, *settings["predict"]]
    if "label" in settings and "unlabelled" not in tables:
        tables.append("unlabelled")
    # What `lda` needs of other settings. A plain LDA needs none, and so is not refitted when they change.
    reduction = picked(settings, ["scaling", "validation/seed"]) if {"select", "reduce"} & set(settings["lda"]) else {}
    return {
        **settings,
        "reduction": reduction,
        "drawing_seed": settings["validation"]["seed"] if drawn_share(settings) else None,
        "parts": parts,
        "several_files": len(parts) > 1,
        "sharded": sharded,
        "named": named_columns(settings),
        "predicted": tables,
    }


def input_files(settings: Mapping[str, Any]) -> list[str]:
    """All local files that a dataset reads."""
    tables = [{**settings, "source": source} for source in settings["parts"].values()]
    files = [path for table in tables for path in files_of(table)]
    files += [path for table in settings["predict"].values() for path in new_table_files(table)]
    return list(dict.fromkeys(files))


def new_table_files(table: Mapping[str, Any]) -> list[str]:
    """The local files of a `predict` entry, whose source may be a glob or a folder."""
    sources = source_files(table)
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


def reading_memory_mb(path: str, transposed: bool, is_long: bool = False) -> int:
    """Text and Parquet stream. A workbook, or a table to transpose, is held whole; of a long table, the values."""
    size = os.path.getsize(path) / 1e6 if os.path.isfile(path) else 0
    packed = Path(path).suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    return 600 + round(size * (30 if packed else 10 if transposed else 2 if is_long else 0))
