"""Where the files of Windows and macOS behave unlike those of Linux."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from tempfile import TemporaryDirectory

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import quoted
from eigenreport.config.settings import SET_ASIDE, Settings

CLUTTER = re.compile(r"~\$.*|desktop\.ini|thumbs\.db", re.IGNORECASE)
NO_NAME_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|(com|lpt)[1-9¹²³])(\..*)?|.*\.", re.IGNORECASE)


def with_slashes(path: str) -> str:
    """The path as every system reads it, so that configs and results can travel."""
    return path.replace(os.sep, "/")


def is_clutter(path: str) -> bool:
    """Whether this is one of the hidden files that Office and Windows keep beside the user's."""
    return bool(CLUTTER.fullmatch(os.path.basename(path)))


def scratch_folder() -> TemporaryDirectory[str]:
    """A temporary folder. Windows cannot delete a file that a refusal leaves open, which must not hide the refusal."""
    return TemporaryDirectory(ignore_cleanup_errors=True)


def refuse_unusable_names(datasets: Mapping[str, Settings]) -> None:
    """Refuse a dataset, predicted table or panel whose name cannot give it files of its own on this system."""
    _refuse_among(datasets, "datasets")
    for name, settings in datasets.items():
        ours = [table for key, table in SET_ASIDE.items() if key in settings.get("rows", {})]
        ours += ["unlabelled"] if "label" in settings else []
        _refuse_among([*ours, *settings["predict"]], f"datasets.{name}.predict")
        _refuse_among(settings["figures"].get("panels", {}), f"datasets.{name}.figures.panels")


def _refuse_among(names: Iterable[str], place: str) -> None:
    taken: dict[str, str] = {}
    for name in names:
        if sys.platform == "win32" and NO_NAME_ON_WINDOWS.fullmatch(name):
            raise Refusal(f"`{place}` has the name {quoted(name)}, which Windows allows no file to have. Rename it.")
        if sys.platform in ("win32", "darwin") and (other := taken.setdefault(name.casefold(), name)) != name:
            raise Refusal(
                f"`{place}` has the name {quoted(name)}, whose files would replace those of {quoted(other)}, "
                "since this system ignores case. Rename it."
            )
