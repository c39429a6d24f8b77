"""Doubts about the classes. Labels are text as typed, so doubts become warnings, never merges."""

import re
from collections.abc import Mapping
from itertools import combinations

from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.reading.cells.numbers import USUAL_MARKERS, looks_numeric

DOUBTS_SHOWN = 10


def label_warnings(counts: Mapping[str, int]) -> list[str]:
    """Of labels that look like missing markers, like slips for one another, or that occur once."""
    warnings = []
    if markers := [name for name in counts if name.lower() in (*USUAL_MARKERS, "none", "-", ".")]:
        warnings.append(
            f"A label looks like a missing marker, but is kept as a class: {listing(markers)}. "
            "If it means no label, add it to `read.missing_values`."
        )
    doubts = [
        f"Classes {quoted(one)} ({plural(counts[one], 'row')}) and {quoted(other)} "
        f"({plural(counts[other], 'row')}) differ only by {how}. They are kept apart; if they are one class, "
        "correct the file."
        for one, other in combinations(counts, 2)
        if (how := _slight_difference(one, other, counts))
    ]
    warnings += doubts[:DOUBTS_SHOWN]
    if len(doubts) > DOUBTS_SHOWN:
        warnings.append(f"{len(doubts) - DOUBTS_SHOWN} more pairs of classes are nearly alike.")
    if single := [name for name, count in counts.items() if count == 1]:
        warnings.append(f"Classes of one row, which cross-validation cannot get right: {listing(single)}.")
    return warnings


def _slight_difference(one: str, other: str, counts: Mapping[str, int]) -> str:
    if one.casefold() == other.casefold():
        return "case"
    if looks_numeric(one) and looks_numeric(other):
        return "how the number is written" if _number(one) == _number(other) else ""
    if re.sub(r"[\s_\u200b-]", "", one.casefold()) == re.sub(r"[\s_\u200b-]", "", other.casefold()):
        return "spacing"
    # site1 and site2 are one key apart on purpose; a slip is also much rarer than the real name.
    rare = 4 * min(counts[one], counts[other]) <= max(counts[one], counts[other])
    words = min(len(one), len(other)) >= 4 and re.sub(r"\d", "", one) != re.sub(r"\d", "", other)
    return "a slip of the keyboard" if rare and words and _one_edit_apart(one.casefold(), other.casefold()) else ""


def _number(text: str) -> str:
    whole, _, fraction = text.replace(",", ".").lstrip("+").partition(".")
    return f"{whole.lstrip('0')}.{fraction.rstrip('0')}"


def _one_edit_apart(one: str, other: str) -> bool:
    at = next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))
    one, other = one[at:], other[at:]
    swapped = one[:2] == other[:2][::-1] and one[2:] == other[2:]
    return swapped or one[1:] == other[1:] or one[1:] == other or one == other[1:]
