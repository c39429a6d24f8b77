"""Checks of what each sheet of a workbook holds, and of files that each hold one sample."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.layout.forms import forms_with_ids
from eigenreport.checks.layout.preview import Preview, is_sheet_unsettled, sample_ids
from eigenreport.reading.cells.grid import Source
from eigenreport.reading.cells.numbers import looks_numeric
from eigenreport.reading.formats.detection import open_source
from eigenreport.reading.layouts.sample_file import layout_of_values, stem_of, value_columns
from eigenreport.reading.names import Template
from eigenreport.reading.programs import Headings

MOST_SHEETS = 8
SEPARATORS = "_- ."


def sheet_advice(path: Path, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise which sheet has the measurements, unless it is the first, and which describes the samples."""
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


def sample_file_advice(paths: Sequence[Path], settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Find whether each of several files is one sample and, if so, whether its name holds the class."""
    if len(paths) < 2:
        return
    sources = [open_source(path, settings["read"], []) for path in paths[:2]]
    label = settings.get("label")
    if not all(source.head for source in sources) or Headings.of(sources[0]).matching(str(label)):
        return
    layout = layout_of_values(sources[0])
    columns = value_columns(layout, settings.get("ignore", []))
    if len(columns) > 1 and _share_positions(sources) and all(layout.names[at] for at in columns):
        headings = [layout.names[at] for at in columns]
        raise Refusal(
            f"Each file seems to be one sample, but it has several columns of values: {listing(headings)}. "
            f"Leave out all but one, as in `ignore: [{json.dumps(headings[-1], ensure_ascii=False)}]`."
        )
    if len(columns) != 1:
        return
    yield Advice("Each file holds one sample, which is named after it.", {"read": {"transpose": True}})
    if isinstance(label, str) and "samples" not in settings:
        yield _class_in_name(label, [stem_of(path.name) for path in paths])


def _share_positions(sources: Sequence[Source]) -> bool:
    """Whether the files' first columns hold the same numbers, which do not just count the rows."""
    first, second = ([row.cells[0] for row in own.rows_from(layout_of_values(own).start)[:100]] for own in sources)
    is_counter = first[:3] in (["0", "1", "2"], ["1", "2", "3"])  # by its start, as wavelengths too rise by one
    return first == second and len(set(first)) == len(first) and all(map(looks_numeric, first)) and not is_counter


def _class_in_name(label: str, stems: Sequence[str]) -> Advice:
    """The first part of the names that repeats as classes do: a single word, if there is one."""
    found = []
    for separator, before, after in product(SEPARATORS, range(4), range(8)):
        form = Template(separator.join([*"*" * before, f"{{{label}}}", *"*" * after]))
        classes = Counter((form.parts(stem) or [""])[0] for stem in stems)
        are_numbers = all(map(looks_numeric, classes))
        if "" not in classes and len(classes) > 1 and min(classes.values()) > 1 and not (before and are_numbers):
            is_compound = any(mark in name for name in classes for mark in SEPARATORS)
            found.append(((are_numbers, is_compound, before, len(classes)), form.text, list(classes)))
    if found:
        _, text, names = min(found)
        return Advice(f"The files' names give the class: {listing(names, joint='or')}.", {"split": {"id": text}})
    raise Refusal(
        f"Each file is one sample, but names such as {listing(stems[:3])} show no class. "
        "Give a sheet of these names and their classes with `samples`."
    )
