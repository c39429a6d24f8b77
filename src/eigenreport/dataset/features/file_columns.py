"""The start of the account: from all the columns of the file to those that are read as features."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from eigenreport.base import limits
from eigenreport.base.spelling import listing, plural
from eigenreport.dataset.account import Account
from eigenreport.reading.cells.numbers import as_number
from eigenreport.reading.part import Part

METADATA, BLANK, UNLISTED, IGNORED, REPEATS = "metadata", "blank", "features", "ignore", "repeats"
MOST_NAMED = 5


def file_steps(part: Part, read: Sequence[str], rows: int) -> list[dict[str, Any]]:
    """Steps like an `Account`'s, of which the last leaves the features that are `read`. `part` is any of the files."""
    unread, account = _unread_columns(part, read), Account()
    account.add("file", "", rows, len(part.columns))
    if unread[BLANK]:
        account.drop_features(BLANK, dict.fromkeys(unread[BLANK], BLANK), "Columns without a name or any value.")
    named = f": {listing(unread[METADATA], MOST_NAMED)}" if unread[METADATA] else ""
    sentence = f"Labels, ids, text and other columns that serve only as metadata{named}."
    account.drop_features(METADATA, dict.fromkeys(unread[METADATA], METADATA), sentence)
    chosen = account.steps[-1]["features"] - len(unread[UNLISTED])
    sentences = {
        UNLISTED: f"We chose {chosen:,} of them beforehand{_span(read)}.",
        IGNORED: f"We excluded {_counted(unread[IGNORED])} beforehand.",
        REPEATS: f"{plural(len(unread[REPEATS]), 'variable')} repeated the name of another.",
    }
    for step, sentence in sentences.items():
        if unread[step]:
            account.drop_features(step, dict.fromkeys(unread[step], step), sentence)
    if added := len(read) - account.steps[-1]["features"]:
        sentence = f"We added {plural(added, 'variable')} from the descriptions of the samples."
        account.add("added", sentence, features=len(read))
    return account.steps


def _unread_columns(part: Part, read: Sequence[str]) -> dict[str, list[str]]:
    """The file's other columns, by the step that takes them out."""
    # So many columns beside the listed features are further measurements, and no description of the rows.
    described = set(part.metadata) if len(part.metadata) < limits.METADATA_COLUMNS else set()
    step_of = dict.fromkeys(set(part.unnamed).intersection(part.numeric), BLANK) | dict.fromkeys(part.repeats, REPEATS)
    for name, reason in part.left_out.items():
        step_of[name] = IGNORED if reason == "ignored" else METADATA if name in described else UNLISTED
    step_of |= dict.fromkeys([*part.keys.values(), *part.label_parts, *part.named.values()], METADATA)
    unread, is_read = defaultdict(list), set(read)
    for name in part.columns:
        if name not in is_read:
            unread[step_of.get(name, METADATA)].append(name)
    return unread


def _span(names: Sequence[str]) -> str:
    """A clause on the ends of a spectrum; empty unless every name is a number."""
    if any(math.isnan(as_number(name)) for name in names):
        return ""
    return f", at positions from {min(names, key=as_number)} to {max(names, key=as_number)}"


def _counted(names: Sequence[str]) -> str:
    return plural(len(names), "variable") + (f" ({listing(names)})" if len(names) <= MOST_NAMED else "")
