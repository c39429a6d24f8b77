"""PCA and LDA reports from a labelled table."""

from importlib import import_module
from pathlib import Path
from typing import Any

__version__ = "0.4.0"
__all__ = ["SNAKEFILE", "estimators", "figure", "fit", "load", "results", "run", "textbook"]

# A wheel carries the workflow inside the package; a checkout keeps it at the top level.
_package = Path(__file__).resolve().parent
_home = _package / "bundle" if (_package / "bundle").is_dir() else _package.parents[1]
SNAKEFILE = str(_home / "workflow" / "Snakefile")


def __getattr__(name: str) -> Any:
    # Imported on first use: every job and every `--help` would otherwise pay for them.
    if name in ("estimators", "textbook"):
        return import_module(f"eigenreport.{name}")
    if name in ("figure", "fit", "load"):
        return getattr(import_module("eigenreport.api"), name)
    if name in ("results", "run"):
        return getattr(import_module("eigenreport.notebook.study"), name)
    raise AttributeError(f"module 'eigenreport' has no attribute {name!r}")
