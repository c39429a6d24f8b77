"""What a job has to tell the report: its warnings, and the versions of the software that it ran on."""

import platform
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from eigenreport import __version__
from eigenreport.base.messages import Notice

NOTES = "cache/notes"
# By the name under which each is imported.
LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "pandas": "pandas",
    "pyarrow": "pyarrow",
    "matplotlib": "matplotlib",
    "sklearn": "scikit-learn",
}


def loaded_versions() -> dict[str, str]:
    """Return the versions of the libraries that this process has used."""
    used = {name: sys.modules[module].__version__ for module, name in LIBRARIES.items() if module in sys.modules}
    return {"eigenreport": __version__, "Python": platform.python_version(), **used}


def versions_in(notes: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """Return each library's version in the jobs' notes, or several if it was upgraded between them."""
    seen: dict[str, dict[str, None]] = {}
    for note in notes:
        for library, version in note["versions"].items():
            seen.setdefault(library, {})[version] = None
    order = ["eigenreport", "Python", "snakemake", *LIBRARIES.values()]
    return {library: " and ".join(seen[library]) for library in order if library in seen}


def warnings_in(notes: Iterable[Mapping[str, Any]]) -> list[str]:
    """Return the warnings in the jobs' notes, each once. Those that are only a `Notice` come last."""
    texts = (Notice(text) if text in note.get("notices", []) else text for note in notes for text in note["warnings"])
    return sorted(dict.fromkeys(texts), key=lambda text: isinstance(text, Notice))
