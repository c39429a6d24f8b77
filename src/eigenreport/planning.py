"""What the workflow must know before any job runs. Nothing here may import NumPy: every run pays for it."""

import glob
import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from eigenreport import SNAKEFILE
from eigenreport.config import SET_ASIDE, is_remote, named_columns
from eigenreport.messages import Refusal

PACKAGE = Path(__file__).parent
_WORKFLOW = Path(SNAKEFILE).parent
WORKFLOW_FILES = [
    *_WORKFLOW.glob("schemas/*"),
    *_WORKFLOW.glob("rules/*.smk"),
    _WORKFLOW.parent / "scripts/run_step.py",
]
DERIVED = ("parts", "sharded", "named", "predicted", "reduction")
DATA_FOLDERS = ("templates", "bundled")
# The steps whose output shows a library's version, or visibly depends on it.
LIBRARIES = {
    "model": ["scikit-learn"],
    "figures": ["matplotlib"],
    "report": ["numpy", "scipy", "pandas", "pyarrow", "matplotlib", "scikit-learn", "snakemake"],
}
OWN_IMPORT = re.compile(r"from eigenreport([\w.]*) import (\([^)]*\)|.*)")


def parts_of(name: str, settings: Mapping[str, Any]) -> dict[str, str]:
    """A dataset's files, each under a key that does not change when others are added."""
    sources: dict[str, str] = {}
    for source in settings["source"]:
        source = source if is_remote(source) else os.path.expanduser(source)
        is_pattern = not is_remote(source) and not os.path.exists(source)
        # A pattern without a match stays, for its own job to refuse while other datasets go on.
        for path in (_matches(source) if is_pattern else []) or [source]:
            sources.setdefault(path if is_remote(path) else os.path.realpath(path), path)
    if "sha256" in settings and len(sources) > 1:
        raise Refusal(f"`datasets.{name}.sha256` checks one file, but `source` gives {len(sources)}. Remove it.")
    return {_key(source): source for source in sources.values()}


def _matches(pattern: str) -> list[str]:
    """Without the lock files that Office keeps beside an open workbook."""
    return [path for path in sorted(glob.glob(pattern, recursive=True)) if not Path(path).name.startswith("~$")]


def _key(source: str) -> str:
    stem = re.sub(r"[^A-Za-z0-9]+", "_", Path(source.partition("?")[0]).stem)[:40]
    return f"{stem}-{hashlib.sha256(source.encode()).hexdigest()[:10]}"


def picked(settings: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """Just the settings with these keys, in which `/` leads into a mapping; all of them for "*"."""
    chosen: dict[str, Any] = {}
    for key in keys:
        outer, _, inner = key.partition("/")
        if key == "*":
            chosen |= settings
        elif inner and outer in settings:
            chosen.setdefault(outer, {}).update(picked(settings[outer], [inner]))
        elif key in settings:
            chosen[key] = settings[key]
    return chosen


def with_parts(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """A dataset's settings as jobs get them, with the keys in DERIVED."""
    parts = parts_of(name, settings)
    # A file can be summarised alone only if what is analysed does not depend on the others.
    sharded = len(parts) > 1 and not any(settings.get(key) for key in ("rows", "classes", "filter"))
    set_aside = [table for key, table in SET_ASIDE.items() if key in settings.get("rows", {})]
    tables = [*set_aside, *settings["predict"]]
    if "label" in settings and "unlabelled" not in tables:
        tables.append("unlabelled")
    # What `lda` needs of other settings. A plain LDA needs none, and so is not refitted when they change.
    reduction = picked(settings, ["scaling", "validation/seed"]) if {"select", "reduce"} & set(settings["lda"]) else {}
    return {
        **settings,
        "reduction": reduction,
        "parts": parts,
        "sharded": sharded,
        "named": named_columns(settings),
        "predicted": tables,
    }


@cache
def code_version(step: str) -> str:
    """A digest of all that a step runs: its modules and their data, the runner, the schema and the rules."""
    files, waiting = {*WORKFLOW_FILES}, [PACKAGE / "steps" / f"{name}.py" for name in (step, "running")]
    while waiting:
        if (module := waiting.pop()) not in files:
            files.add(module)
            waiting += _uses(module)
    digests = sorted(_digest(file) for file in files)
    return hashlib.sha256(b"".join([*digests, *map(_release, LIBRARIES.get(step, []))])).hexdigest()[:16]


@cache
def _release(library: str) -> bytes:
    return version(library).encode()


@cache
def _digest(file: Path) -> bytes:
    """Git may change line ends on checkout, which changes no result."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n") if file.exists() else b"").digest()


@cache
def _uses(module: Path) -> list[Path]:
    """The package's files that a module imports, or reads from a folder beside it."""
    if module.suffix != ".py" or not module.exists():  # a record may name a step of another release
        return []
    text = module.read_text(encoding="utf-8")
    found = [file for name in DATA_FOLDERS if f'"{name}"' in text for file in module.parent.glob(f"{name}/*")]
    for dotted, names in OWN_IMPORT.findall(text):
        home = PACKAGE.joinpath(*dotted.split("."))
        if home.is_dir():
            options = (home / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names)])
            found += [option for option in options if option.is_file()]
        else:
            found.append(home.with_suffix(".py"))
    return found


def memory_mb(shape_files: Sequence[Path]) -> int:
    """Streaming needs a fixed amount, plus copies of the summary and sample, which grow with the width."""
    shapes = [json.loads(path.read_text("utf-8")) for path in shape_files if path.exists()]
    rows = sum(shape["rows"] for shape in shapes)
    width = max((shape["numeric_columns"] for shape in shapes), default=0)
    # Each feature also has a name and a line in several tables.
    return 600 + round(width * (11 * 8e-6 * min(rows, max(4 * width, 5000)) + 1e-3))


def reading_memory_mb(path: str, transposed: bool) -> int:
    """Text and Parquet stream. A workbook, or a table to transpose, is held whole."""
    size = os.path.getsize(path) / 1e6 if os.path.isfile(path) else 0
    packed = Path(path).suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
    return 600 + round(size * (30 if packed else 10 if transposed else 0))
