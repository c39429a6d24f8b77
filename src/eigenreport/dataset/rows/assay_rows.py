"""Rows above or below the samples that describe the assays: their limits, classes or units."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.dataset.table import Block, Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.part import Part
from eigenreport.reading.vocabulary import means

MOST_ROWS = 100  # at each end of a file
FORMATTED = r"[<>≤≥]|[-+−$€£]?[\d.,]+\b(?!-)"  # a limit, or a number with another mark or a unit


@dataclass(frozen=True)
class AssayRows:
    """Such rows, and the conditions of `rows.drop` that remove just them."""

    names: list[str]
    first_place: str
    conditions: dict[str, list[str]]


@dataclass(frozen=True)
class _Row:
    line: int
    texts: dict[str, str]  # the id, the label and the metadata
    name: str
    has_numbers: bool
    is_sample: bool  # by its class, or its row in the sample sheet
    is_about_assays: bool  # by its name, or by words where the others have numbers


def assay_rows(table: Table, is_kept: Callable[[Block], Array] | None = None) -> AssayRows | None:
    """Find the first file's kept rows that describe the assays. Returns None unless a column tells them apart."""
    part = table.parts[0]
    if part.places.transposed:
        return None
    alone = Table.of_part(part, table.stores[0])
    top, bottom = _ends(alone.kept_blocks(is_kept), part)
    rows = {row.line: row for row in [*_edge(top), *reversed(_edge(bottom[::-1]))]}
    if not rows or 2 * len(rows) > part.rows + 2:
        return None
    conditions = _conditions(list(rows.values()), alone.kept_blocks(is_kept), part.keys.get("id"))
    if not conditions:
        return None
    names = dict.fromkeys(rows[line].name for line in sorted(rows) if rows[line].is_about_assays)
    return AssayRows(list(names), part.places.row(min(rows)), conditions)


def _ends(blocks: Iterator[Block], part: Part) -> tuple[list[_Row], list[_Row]]:
    """The first and the last rows."""
    words, listed = defaultdict(list), set(part.sheet_ids)
    for name, lines in part.stray_lines.items():
        for line, cell in zip(lines, part.stray_cells[name], strict=True):
            words[line].append(cell)
    first: list[Block] = []
    last: deque[Block] = deque()
    for block in blocks:
        positions = np.arange(len(block.codes))
        if _size(first) < MOST_ROWS:
            first.append(block.where(positions[:MOST_ROWS]))
        last.append(block.where(positions[-MOST_ROWS:]))
        while _size(last) - len(last[0].codes) >= MOST_ROWS:
            last.popleft()
    top, bottom = ([row for block in end for row in _rows(block, words, listed)] for end in (first, last))
    return top[:MOST_ROWS], bottom[-MOST_ROWS:]


def _size(blocks: Iterable[Block]) -> int:
    return sum(len(block.codes) for block in blocks)


def _rows(block: Block, words: Mapping[int, list[str]], listed: set[str]) -> Iterator[_Row]:
    """`words` are the stray cells on each line, and `listed` the sample sheet's ids."""
    columns = {name: cells.to_pylist() for name, cells in block.texts.items()}
    counts = np.count_nonzero(~np.isnan(block.values), axis=1).tolist()
    labels, ids = block.labels.to_pylist(), block.ids.to_pylist()
    for at, line in enumerate(block.lines.tolist()):
        texts = {name: cells[at] for name, cells in columns.items()}
        filled = [cell for cell in texts.values() if cell]
        limits = [cell for cell in filled if means("about_assays", cell)]
        strays = words.get(line, [])
        is_wordy = len(strays) > max(1, counts[at]) and not any(map(_stands_for_a_value, set(strays)))
        is_sample = ids[at] in listed or (labels[at] != "" and block.part.labels[labels[at]] > 1)
        name = next(iter(limits + filled[-1:] + strays), "")
        yield _Row(line, texts, name, counts[at] > 0, is_sample, is_about_assays=bool(limits) or is_wordy)


def _stands_for_a_value(cell: str) -> bool:
    """A sample that failed in every assay has nothing but such words."""
    is_number = re.match(FORMATTED, cell) is not None
    return is_number or any(means(kind, cell) for kind in ("low", "unamplified", "absent", "failed"))


def _edge(rows: Sequence[_Row]) -> list[_Row]:
    """The assay rows with which `rows` begin, and any others that a blank line sets off with them."""
    unlike_samples = list(takewhile(lambda row: not row.is_sample, rows))
    run = list(takewhile(lambda row: row.is_about_assays or not row.has_numbers, unlike_samples))
    gaps = (at for at in range(1, len(rows)) if abs(rows[at].line - rows[at - 1].line) > 1)
    set_off = next((at for at in gaps if at >= len(run)), len(rows) + 1)
    if set_off <= min(len(unlike_samples), 2 * len(run)):
        run = unlike_samples[:set_off]
    return run if any(row.is_about_assays for row in run) else []


def _conditions(rows: Sequence[_Row], blocks: Iterator[Block], id_name: str | None) -> dict[str, list[str]]:
    """A column whose values pick these rows and no other: the ids, or else the one that needs the fewest."""
    values = {name: list(dict.fromkeys(row.texts[name] for row in rows)) for name in rows[0].texts}
    picked: Counter[str] = Counter()
    for block in blocks:
        for name, cells in block.texts.items():
            picked[name] += len(cells.filter(pc.is_in(cells, pa.array(values[name], pa.string()))))
    telling = [name for name in values if picked[name] == len(rows)]
    telling.sort(key=lambda name: (name != id_name, len(values[name])))
    return {name: values[name] for name in telling[:1]}
