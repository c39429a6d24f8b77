"""Cells that are no numbers, and ids that the sample sheet lacks. They matter only in rows that `rows` keeps."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.dataset.rows.assay_rows import AssayRows, assay_rows
from eigenreport.dataset.rows.partition import KeptRows
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import mask_of
from eigenreport.reading.cells.strays import Strays, stray_refusal
from eigenreport.reading.part import Part, Store
from eigenreport.reading.reader import naming
from eigenreport.reading.sheets import unlisted_refusal


class NotSamples(Refusal):
    """Rows that describe the assays would be read as samples."""

    def __init__(self, rows: AssayRows) -> None:
        cure = f"If so, set `rows.drop: {json.dumps(rows.conditions, ensure_ascii=False)}`."
        super().__init__(f"{describe_assay_rows(rows)} {cure}")
        self.rows = rows


def describe_assay_rows(rows: AssayRows) -> str:
    """Say which rows seem to be no samples, to open a refusal or a piece of advice."""
    return (
        f"The rows marked {listing(rows.names, 4)}, from {rows.first_place}, seem to describe the assays, and are no "
        "samples."
    )


def refuse_faults(parts: Sequence[Part], stores: Sequence[Store], settings: Mapping[str, Any]) -> list[str]:
    """Refuse stray cells and unlisted ids in kept rows, and warn of removed rows that the sample sheet lacks."""
    warnings = []
    for part, store in zip(parts, stores, strict=True):
        if part.stray_lines or part.sheet_ids:
            table = Table.of_part(part, store)
            with naming(_file_at_fault(table, KeptRows(settings))):
                warnings += _check(table, settings)
    return warnings


def _file_at_fault(table: Table, is_kept: KeptRows) -> str:
    """A stack has no stray cells, so there it is the first file whose id the sheet lacks."""
    part = table.parts[0]
    for block in table.kept_blocks(is_kept) if part.stacked_origins else []:
        for row in np.flatnonzero(~np.isin(block.ids.to_pylist(), part.sheet_ids))[:1]:
            return block.source(row)
    return part.origin["source"]


def _check(table: Table, settings: Mapping[str, Any]) -> list[str]:
    part, is_kept = table.parts[0], KeptRows(settings)
    unlisted, passed_over, spare = _against_sheet(table, is_kept)
    strays, lost, first_line = _kept_strays(table, is_kept) if part.stray_lines else ([], [], 0)
    if (unlisted or strays) and (rows := assay_rows(table, is_kept)):
        raise NotSamples(rows)
    if unlisted:
        raise unlisted_refusal(
            part.origin["sample sheet"], unlisted, spare, part.sheet_ids, bool(part.places.transposed)
        )
    if strays:
        lost = lost if settings["missing"] == "drop" else []
        raise stray_refusal(strays, part.places, part.notation, None if part.headed else first_line, lost)
    named = {cell for cells in settings.get("rows", {}).get("drop", {}).values() for cell in cells}
    unnamed = [name for name in passed_over if name not in named]
    if unnamed and spare:
        return [f"`rows` removed {listing(unnamed)}, which the sample sheet lacks. Check that no id is misspelt."]
    return []


def _against_sheet(table: Table, is_kept: KeptRows) -> tuple[list[str], list[str], list[str]]:
    """The ids that the sheet lacks, of kept and of removed rows, and the sheet's ids that the table lacks."""
    listed = pa.array(table.parts[0].sheet_ids, pa.string())
    kept, removed, is_used = [], [], np.zeros(len(listed), bool)
    for block in table.all_blocks() if len(listed) else []:
        is_used |= mask_of(pc.is_in(listed, block.ids))
        unlisted = block.where(~mask_of(pc.is_in(block.ids, listed)))
        stays = is_kept(unlisted)
        kept += unlisted.ids.filter(stays).to_pylist()
        removed += unlisted.ids.filter(~stays).to_pylist()
    return kept, removed, listed.filter(~is_used).to_pylist()


def _kept_strays(table: Table, is_kept: KeptRows) -> tuple[list[Strays], list[str], int]:
    """The strays of the kept rows, the classes that have one or a gap in every row, and the first row's line."""
    part = table.parts[0]
    stray_lines = np.unique(np.concatenate(list(part.stray_lines.values())))
    measured = part.census.numbers > 0
    unmeasured = set(compress(part.numeric, ~measured))
    kept_lines: list[Array] = []
    sizes, complete, first_lines = Counter[str](), Counter[str](), []
    for whole in table.all_blocks():
        first_lines.append(int(whole.lines[0]))
        block = whole.where(is_kept(whole))
        has_stray = np.isin(block.lines, stray_lines)
        kept_lines.append(block.lines[has_stray])
        has_gap = has_stray | np.isnan(block.values[:, measured]).any(axis=1)
        sizes.update(block.labels.to_pylist())
        complete.update(block.labels.filter(~has_gap).to_pylist())
    wanted, columns = set(np.concatenate(kept_lines).tolist()), []
    for name, lines in part.stray_lines.items():
        stays = np.array([line in wanted for line in lines])
        if stays.any():
            columns.append(Strays(name, has_numbers=name not in unmeasured))
            columns[-1].add(pa.array(part.stray_cells[name], pa.string()).filter(stays), np.array(lines)[stays])
    lost = [label for label, size in sizes.items() if label and size > 1 and not complete[label]]
    return columns, lost, first_lines[0]
