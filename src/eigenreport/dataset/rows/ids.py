"""The rows' ids: which occur twice, whether they match the sample sheet's, and what they mean if we gave them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, plural
from eigenreport.dataset.table import Block, Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.part import Part, Store


def sample_sheet_warnings(table: Table, is_kept: Callable[[Block], Array]) -> list[str]:
    """Refuse ids that would join ambiguously, and name the sheet's spare ones."""
    if not (sheet_ids := table.parts[0].sheet_ids):
        return []
    if repeated := repeated_ids(table, is_kept):
        raise Refusal(
            f"The table repeats {listing(repeated)} among the ids that join it to the sample sheet. "
            "Give each sample its own id."
        )
    used = {name for block in table.all_blocks() for name in block.ids.to_pylist()}
    spare = [name for name in sheet_ids if name not in used]
    return [f"The table lacks {plural(len(spare), 'id')} of the sample sheet: {listing(spare)}."] if spare else []


@dataclass(frozen=True)
class Numbering:
    """Where the row numbers that stand in for ids lie in the first file."""

    rows: int = 0  # in that file; 0 if the rows have ids of their own
    first_place: str = ""
    last_place: str = ""
    files: int = 1
    skips_lines: bool = False


def numbering(parts: Sequence[Part], stores: Sequence[Store]) -> Numbering:
    """Find where the row numbers lie in the files that were read."""
    if not parts or any("id" in part.keys for part in parts):
        return Numbering()
    places, rows = parts[0].places, parts[0].rows
    # Only copies are kept: a view of a batch would hold all of its values in memory.
    lines = np.concatenate([batch["line"].to_numpy()[[0, -1]] for batch in stores[0] if len(batch)])
    skips_lines = bool(lines[-1] - lines[0] >= rows) and not places.origins.value_column
    return Numbering(rows, places.row(lines[0]), places.row(lines[-1]), len(parts), skips_lines)


def repeated_ids(table: Table, is_kept: Callable[[Block], Array] | None = None) -> list[str]:
    """List some ids that occur twice. Hashes find them in 8 bytes a row, where the text would not fit."""
    hashes, at = np.empty(table.size, np.int64), 0
    for block in table.kept_blocks(is_kept):
        hashes[at : at + len(block.codes)] = [hash(name) for name in block.ids.to_pylist()]
        at += len(block.codes)
    hashes = hashes[:at]
    hashes.sort()
    suspects = hashes[1:][hashes[1:] == hashes[:-1]]
    if not suspects.size:
        return []
    seen: Counter[str] = Counter()
    for block in table.kept_blocks(is_kept):
        names = block.ids.to_pylist()
        own = np.array([hash(name) for name in names])
        hits = suspects[np.minimum(np.searchsorted(suspects, own), len(suspects) - 1)] == own
        seen.update(name for name, hit in zip(names, hits, strict=True) if hit and (name in seen or len(seen) < 1000))
    return [name for name, count in seen.items() if count > 1]
