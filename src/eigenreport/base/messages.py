"""The one error that users meet, and the warnings, notes and progress that are logged."""

import io
import logging
import os
import sys
import time
from collections.abc import Iterable, Sequence

from eigenreport.base.spelling import listing, percent, quoted, suggestion

REFUSAL_MARK, WARNING_MARK = "Error: ", "Warning: "


class Refusal(ValueError):
    """Input that cannot be analysed as it stands. The message names the cause and the cure."""


class Notice(str):
    """A warning that only says what was done. Any other asks the user to act, and so comes first."""


def write_utf8() -> None:
    """Whatever the console's own encoding is, since that may lack the characters in users' names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def warn(warnings: Iterable[str]) -> None:
    """Log what the user should look into."""
    for warning in warnings:
        logging.getLogger("eigenreport").warning(
            "%s%s", WARNING_MARK, warning, extra={"is_notice": isinstance(warning, Notice)}
        )


def note(text: str) -> None:
    """Log a remark, unless it is empty."""
    if text:
        logging.getLogger("eigenreport").info("Note: %s", text)


class Progress:
    """Says how far a task is, but only once it has taken a few seconds."""

    def __init__(self, task: str) -> None:
        self.task, self.due = task, time.monotonic() + 3

    def reach(self, share: float) -> None:
        """Report that this `share` is done."""
        if time.monotonic() > self.due:
            logging.getLogger("eigenreport").info("%s: %s", self.task, percent(share, 0))
            self.due = time.monotonic() + 10


def axes_note(method: str, components: float, available: int) -> str:
    """A remark if fewer axes exist than were asked for."""
    if not 0 < available < components:
        return ""
    return f"`components` asks for {components} axes, but the {method} of this table has only {available}."


def refuse_read_only(*folders: str) -> None:
    """Refuse the first of these folders that exists and cannot be written to."""
    for folder in folders:
        if os.path.isdir(folder) and not os.access(folder, os.W_OK):
            raise Refusal(f"The folder {os.path.abspath(folder)} is read-only. Work in a copy that you can write to.")


def axis_not_kept(axis: int, kept: int) -> str:
    """The refusal of a `figures.axes` that reaches beyond `components`."""
    return f"`figures.axes` asks for axis {axis}, but `components` keeps {kept}. Set `components: {axis}` or more."


def no_such_annotation(wanted: str, annotations: Sequence[str]) -> str:
    """The refusal of a `figures.feature_labels` that names none of the features' `annotations`."""
    cure = (
        f"Their annotations are {listing(annotations, 20)}.{suggestion(wanted, annotations)}"
        if annotations
        else "They have none at all: see `annotations` and `read.sample_columns`."
    )
    return f"`figures.feature_labels` names {quoted(wanted)}, but the analysed features have no such annotation. {cure}"


def matching_name(name: str, names: Sequence[str]) -> str | None:
    """The one of `names` that is meant: itself or, failing that, one that differs only in case."""
    return name if name in names else next((own for own in names if own.casefold() == name.casefold()), None)
