"""Rows that describe the assays, and hold numbers enough to pass for samples."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from eigenreport.base.spelling import listing, percent, plural, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.plan import Sample
from eigenreport.dataset.rows.assay_rows import AssayRows, assay_rows
from eigenreport.dataset.rows.ids import repeated_ids
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.numbers import USUAL_MARKERS, looks_numeric
from eigenreport.reading.part import Part


def rows_about_assays(seen: Observed) -> Iterator[Advice]:
    """Such as a row of detection limits below the samples."""
    if rows := assay_rows(seen.table):
        yield dropping(rows)


def dropping(rows: AssayRows) -> Advice:
    """The advice to leave them out."""
    return Advice(rows.saw, {"rows": {"drop": rows.conditions}})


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


FEWEST_MEASURED = 3  # beside categorical columns. With fewer, rows are the same by chance


def copy_warnings(parts: Sequence[Part], sample: Sample, is_indicator: Array) -> list[str]:
    """Of identical files, or many identical rows."""
    by_content: dict[str, list[str]] = {}
    for part in parts:
        by_content.setdefault(part.origin["sha256"], []).append(part.origin["source"])
    if copies := next((sources for sources in by_content.values() if len(sources) > 1), None):
        return [f"The files {listing(copies)} are identical, so their rows count twice. Keep one in `source`."]
    if is_indicator.any() and np.sum(~is_indicator) < FEWEST_MEASURED:
        return []
    repeats = len(sample.codes) - len({hash(row.tobytes()) for row in sample.values})
    if 10 * repeats <= len(sample.codes):  # rounded measurements repeat now and then
        return []
    return [
        f"{percent(repeats / len(sample.codes), 0)} of the rows repeat another row in every feature. If they are "
        "copies, cross-validation and the tests are too hopeful: remove them, or set `validation.group`."
    ]


def id_warnings(table: Table) -> list[str]:
    """Of ids that name several rows, unless those rows are already kept in one fold."""
    first = table.parts[0]
    if first.keys.get("id") in (None, first.keys.get("group")) or not (repeated := repeated_ids(table)):
        return []
    return [
        f"Some ids name more than one row, such as {listing(repeated[:5])}. If these are repeated "
        "measurements, set `validation.group` so that they stay in one fold."
    ]
