"""Which sheet of a workbook has the measurements, and which describes the samples."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenreport.base.spelling import quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.layout.forms import forms_with_ids
from eigenreport.checks.layout.preview import Preview, is_sheet_unsettled, sample_ids

MOST_SHEETS = 8


def sheet_advice(path: Path, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """The sheets to read, unless the first will do."""
    first = Preview.of(path, settings)
    names = getattr(first.source, "visible_sheets", [])[:MOST_SHEETS]
    if not first.source.head or len(names) < 2:
        return
    sheets = [Preview.of(path, settings, sheet=name) for name in names]
    sheets = [sheet for sheet in sheets if sheet.source.head[1:]]
    tables = [first] if "sheet" in settings["read"] else [first, *sheets]
    may_pair = is_sheet_unsettled(settings) or "samples" not in settings
    table, samples = _choose(tables, sheets if may_pair else [], sample_ids(settings))
    if table is not first:
        name = table.read["sheet"]
        yield Advice(f"The sheet {quoted(name)} holds the measurements.", {"read": {"sheet": name}})
    if samples:
        name = samples.read["sheet"]
        entry = {"source": settings["source"][0], "read": {"sheet": name}}
        yield Advice(f"The sheet {quoted(name)} describes the samples.", {"samples": entry})


def _choose(tables: list[Preview], sheets: list[Preview], ids: Sequence[str]) -> tuple[Preview, Preview | None]:
    """The table with the measurements and, if one of the `sheets` holds the label instead, that one."""
    if ids:
        return next((table for table in tables if _measures(table, ids)), tables[0]), None
    for table in (table for table in tables if not table.has_labels):
        for sheet in (sheet for sheet in sheets if sheet.has_labels):
            # A sample sheet may have numbers of its own, but the measurements are the larger table.
            is_larger = len(table.body) * len(table.headings) > len(sheet.body) * len(sheet.headings)
            if (is_larger or not sheet.has_numbers) and _measures(table, sheet.column(0)):
                return table, sheet
    return next((table for table in tables if table.has_labels and table.has_numbers), tables[0]), None


def _measures(table: Preview, ids: Sequence[str]) -> bool:
    return table.has_numbers and (table.id_column(ids) is not None or bool(forms_with_ids(table.headings, ids)))
