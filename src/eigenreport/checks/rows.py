"""Checks of the rows: those that are no samples, doubtful labels, and repeats."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np

from eigenreport.base.spelling import listing, percent, plural, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.dataset.rows.assay_rows import AssayRows, assay_rows
from eigenreport.dataset.rows.faults import describe_assay_rows
from eigenreport.dataset.rows.ids import repeated_ids
from eigenreport.dataset.table import Table
from eigenreport.reading.cells.levels import indicator_name, slight_difference
from eigenreport.reading.cells.numbers import USUAL_MARKERS

DOUBTS_SHOWN = 10
FEWEST_MEASURED = 3  # beside categorical columns. With fewer, rows are the same by chance


def rows_about_assays(seen: Observed) -> Iterator[Advice]:
    """Find rows that describe the assays and pass for samples, such as a row of detection limits."""
    if rows := assay_rows(seen.table):
        yield dropping(rows)


def dropping(rows: AssayRows) -> Advice:
    """Advise leaving out these rows about the assays."""
    return Advice(describe_assay_rows(rows), {"rows": {"drop": rows.conditions}})


def label_warnings(dataset: Dataset) -> Iterator[str]:
    """Warn of labels that look like missing markers or occur once, and of levels like slips. They are never merged."""
    counts = dict(zip(dataset.plan.classes, dataset.summary.class_counts.tolist(), strict=True))
    if markers := [name for name in counts if name.lower() in (*USUAL_MARKERS, "none", "-", ".")]:
        yield (
            f"A label looks like a missing marker, but is kept as a class: {listing(markers)}. "
            "If it means no label, add it to `read.missing_values`."
        )
    yield from _slips("Classes", counts)
    table = dataset.table
    for column, levels in dataset.plan.levels.items():
        totals = dict(zip(table.features, table.census.total.tolist(), strict=True))
        sizes = {level: int(totals[indicator_name(column, level)]) for level in levels}
        yield from _slips(f"In {quoted(column)}, the levels", sizes)
    if single := [name for name, count in counts.items() if count == 1]:
        yield f"Classes of one row, which cross-validation cannot get right: {listing(single)}."


def _slips(subject: str, counts: Mapping[str, int]) -> Iterator[str]:
    doubts = [
        f"{subject} {quoted(one)} ({plural(counts[one], 'row')}) and {quoted(other)} "
        f"({plural(counts[other], 'row')}) differ only by {how}. They are kept apart; if they are one, "
        "correct the file."
        for one, other in combinations(counts, 2)
        if (how := slight_difference(one, other, counts))
    ]
    yield from doubts[:DOUBTS_SHOWN]
    if len(doubts) > DOUBTS_SHOWN:
        yield f"{len(doubts) - DOUBTS_SHOWN} more such pairs are nearly alike."


def copy_warnings(dataset: Dataset, sample: Sample) -> Iterator[str]:
    """Warn of identical files, or of many identical rows, which could be in a training and a test fold at once."""
    by_content: dict[str, list[str]] = {}
    for origin in (origin for part in dataset.table.parts for origin in part.origins):
        by_content.setdefault(origin["sha256"], []).append(origin["source"])
    is_indicator = dataset.plan.is_indicator
    if copies := next((sources for sources in by_content.values() if len(sources) > 1), None):
        yield f"The files {listing(copies)} are identical, so their rows count twice. Keep one in `source`."
    elif not is_indicator.any() or np.sum(~is_indicator) >= FEWEST_MEASURED:
        repeats = len(sample.codes) - len({hash(row.tobytes()) for row in sample.values})
        if 10 * repeats > len(sample.codes):  # rounded measurements repeat now and then
            yield (
                f"{percent(repeats / len(sample.codes), 0)} of the rows repeat another row in every feature. If they "
                "are copies, cross-validation and the tests are too hopeful: remove them, or set `validation.group`."
            )


def id_warnings(table: Table) -> Iterator[str]:
    """Warn of ids that name several rows, unless those rows are already kept in one fold."""
    keys = table.parts[0].keys
    if keys.get("id") not in (None, keys.get("group")) and (repeated := repeated_ids(table)):
        yield (
            f"Some ids name more than one row, such as {listing(repeated[:5])}. If these are repeated "
            "measurements, set `validation.group` so that they stay in one fold."
        )
