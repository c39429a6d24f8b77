"""Advice on tables with one measurement a row."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.layout.long_layout import Clues, Column, LongLayout, find_long_layout
from eigenreport.checks.layout.preview import sample_ids
from eigenreport.checks.observed import Observed
from eigenreport.config.settings import as_list, label_columns
from eigenreport.reading.cells.grid import Grid
from eigenreport.reading.formats.detection import open_source
from eigenreport.reading.layouts.footnotes import rows_of
from eigenreport.reading.layouts.header import find_layout
from eigenreport.reading.layouts.long import ROLES
from eigenreport.reading.names import with_default_names
from eigenreport.reading.part import read_batches, values_of
from eigenreport.reading.roles import sought_names

# Enough rows to show two samples of the widest table, whichever way it is sorted.
MOST_ROWS, MOST_CELLS, MOST_COLUMNS = 400_000, 5_000_000, 80
IF_WIDE = "If each row is a sample, set `read.long: false`."


def long_advice(path: Path, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise the keys of `read.long` that are not yet given, if an unread file is a long table."""
    read = settings["read"]
    given = read.get("long", {})
    if given is False or set(ROLES) <= set(given) or read["transpose"]:
        return
    columns = _leading_columns(path, settings)
    roles = {role: [str(name) for name in as_list(given[role])] for role in ROLES if role in given}
    clues = Clues(_labels(settings, [column.name for column in columns]), sample_ids(settings), roles)
    layout = find_long_layout(columns, clues) if columns else None
    if layout is None:
        return
    if not layout.is_sure:
        raise Refusal(
            f"The table seems to have one measurement a row, for each {listing(layout.sample + layout.feature)}. "
            f"Say which column names the samples, as in `read.long.sample: {json.dumps(layout.sample[0])}`. {IF_WIDE}"
        )
    if len(layout.values) > 1 and "value" not in given:
        raise Refusal(
            f"{_seen(layout)} The value could be {listing(layout.values, 20, 'or')}. Say which, as in "
            f"`read.long.value: {json.dumps(layout.values[0], ensure_ascii=False)}`. {IF_WIDE}"
        )
    yield Advice(_seen(layout), {"read": {"long": _keys(layout) | given}})


def long_as_it_stands(seen: Observed) -> Iterator[Advice]:
    """Find a long table whose rows were read as samples."""
    part = seen.part
    if "long" in seen.settings["read"] or part.places.transposed or len(part.columns) > MOST_COLUMNS:
        return
    rows = min(MOST_ROWS, MOST_CELLS // len(part.columns))
    batch = next(read_batches(seen.table.stores[0], at_least=rows)).slice(0, rows)
    cells = {name: batch[f"metadata_{at}"] for at, name in enumerate(part.metadata)}
    cells |= {name: batch[key] for key, name in part.keys.items()}
    if part.numeric:
        numbers = zip(part.numeric, values_of(batch).T, strict=True)
        cells |= {name: pa.array(values, from_pandas=True) for name, values in numbers}
    columns = [Column(name, cells[name]) for name in part.columns if name in cells]
    layout = find_long_layout(columns, Clues(part.label_parts))
    if layout:
        observation = f"{_seen(layout)} Each row was analysed as a sample, but this seems to be a long table."
        yield Advice(observation, {"read": {"long": _keys(layout)}}, is_doubtful=True)


def _seen(layout: LongLayout) -> str:
    samples, features = (" with ".join(map(quoted, names)) for names in (layout.sample, layout.feature))
    return f"Each {samples} has a row for each {features}."


def _keys(layout: LongLayout) -> dict[str, Any]:
    columns = (layout.sample, layout.feature, layout.values[:1])
    return {role: names if len(names) > 1 else names[0] for role, names in zip(ROLES, columns, strict=True)}


def _labels(settings: Mapping[str, Any], names: list[str]) -> list[str]:
    """By name, also where the settings give a position."""
    by_position = dict(enumerate(names, 1))
    return [by_position.get(label, "") if isinstance(label, int) else label for label in label_columns(settings)]


def _leading_columns(path: Path, settings: Mapping[str, Any]) -> list[Column]:
    """None of a table that is too wide to be long, or that is refused, which the reader will then explain."""
    sought = sought_names(settings)
    source = open_source(path, settings["read"], sought)
    if source.features_in_rows:
        return []
    grids: list[Grid] = []
    try:
        layout = find_layout(source, settings, sought)
        if layout.required > MOST_COLUMNS:
            return []
        rows = min(MOST_ROWS, MOST_CELLS // layout.required)
        for grid in rows_of(source, layout):
            grids.append(grid)
            if sum(len(grid.lines) for grid in grids) >= rows:
                break
    except Refusal:
        return []
    names = with_default_names(layout.names[: layout.required]) if grids else []
    return [Column(name, pa.concat_arrays([grid.text(at) for grid in grids])) for at, name in enumerate(names)]
