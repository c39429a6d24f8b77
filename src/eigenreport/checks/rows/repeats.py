"""Ids, rows and files that occur twice, and so could be in a training fold and its test fold at once."""

from collections.abc import Sequence

import numpy as np

from eigenreport.base.spelling import listing, percent
from eigenreport.dataset.plan import Sample
from eigenreport.dataset.rows.ids import repeated_ids
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.part import Part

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
