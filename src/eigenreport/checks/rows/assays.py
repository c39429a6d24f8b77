"""Rows that describe the assays, and hold numbers enough to pass for samples."""

from collections.abc import Iterator

from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.rows.assay_rows import AssayRows, assay_rows


def rows_about_assays(seen: Observed) -> Iterator[Advice]:
    """Such as a row of detection limits below the samples."""
    if rows := assay_rows(seen.table):
        yield dropping(rows)


def dropping(rows: AssayRows) -> Advice:
    """The advice to leave them out."""
    return Advice(rows.saw, {"rows": {"drop": rows.conditions}})
