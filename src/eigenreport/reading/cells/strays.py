"""Telling a column of text from a column of numbers with stray values in it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, literal, plural, quoted
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import Places
from eigenreport.reading.cells.notation import LETTERED, WRITTEN, Notation
from eigenreport.reading.cells.numbers import FORMATTED_NUMBER, LESS_THAN, NUMBER_WITH_UNIT, PER_CENT, PLAIN_CHARACTERS
from eigenreport.reading.vocabulary import means

KINDS_REMEMBERED = 12
BRACKETED = r"\(\D{0,3}\d[\d.,]*\)$"  # as accountants write a loss
LONGEST_CODE = 100  # in characters; a longer cell is prose, which no setting should spell out


@dataclass
class Strays:
    """The cells of one column that are neither numbers nor missing."""

    name: str
    count: int = 0
    formatted: int = 0
    with_unit: int = 0
    per_cent: int = 0
    first_lines: dict[str, int] = field(default_factory=dict)
    has_numbers: bool = True  # whether any other cell of the column is a number

    def add(self, cells: pa.Array, lines: Array) -> None:
        """Count a block's stray `cells`, which stand on these `lines`."""
        self.count += len(cells)
        self.formatted += pc.sum(pc.match_substring_regex(cells, FORMATTED_NUMBER)).as_py()
        self.with_unit += pc.sum(pc.match_substring_regex(cells, NUMBER_WITH_UNIT)).as_py()
        self.per_cent += pc.sum(pc.match_substring_regex(cells, PER_CENT)).as_py()
        if len(self.first_lines) < KINDS_REMEMBERED:
            kinds = cells.unique()[:KINDS_REMEMBERED]
            for kind, row in zip(kinds.to_pylist(), pc.index_in(kinds, cells).to_pylist(), strict=True):
                if len(self.first_lines) < KINDS_REMEMBERED:
                    self.first_lines.setdefault(kind, int(lines[row]))

    def spoil_numbers(self, numbers: int, whole: bool) -> bool:
        """Tell whether the column is a measurement with faults in it, and not a column of text."""
        varied = len(self.first_lines) >= KINDS_REMEMBERED
        numeric = numbers + max(self.formatted, self.with_unit if varied else 0)
        # Measurements that are mostly below a detection limit are measurements all the same.
        censored = all(kind[0] in "<>≤≥" for kind in self.first_lines) or (len(self.first_lines) <= 3 and not whole)
        return 2 * numeric >= numbers + self.count or (numbers > 0 and censored)

    def are_percentages(self, numbers: int, highest: float) -> bool:
        """Tell whether most cells have a per cent sign, and the column's plain `numbers` cannot be shares of 1."""
        return self.per_cent > numbers and not 0 < highest <= 1


class StrayValues(Refusal):
    """Text among a feature's numbers. `kinds` are some of the different cells, by column."""

    def __init__(self, message: str, kinds: dict[str, list[str]], lost: Sequence[str], notation: Notation) -> None:
        super().__init__(message)
        self.kinds, self.lost, self.notation = kinds, lost, notation


def stray_refusal(
    spoilt: Sequence[Strays], places: Places, notation: Notation, possible_header: int | None, lost: Sequence[str] = ()
) -> Refusal:
    """Make the refusal that names the first stray value, and the cures that fit it.

    `possible_header` is the first line of a table in which no header was found. `lost` are the classes that would be
    dropped whole if the strays were gaps.
    """
    strays = min(spoilt, key=lambda column: next(iter(column.first_lines.values())))
    value, line = next(iter(strays.first_lines.items()))
    text = f"At {places.cell(line, strays.name)}, {quoted(value)} is not a number."
    if strays.count > 1:
        text += f" The column has {plural(strays.count, 'such cell')}: {listing(strays.first_lines, 4)}."
    if others := [column.name for column in spoilt if column is not strays]:
        text += f" There are more in {listing(others, 5)}."
    cures = _notation_cures(value, strays, notation) or _cures(value, lost)
    if not strays.has_numbers and not strays.formatted and not notation.readings:
        cures.insert(0, f"If the column holds categories, set `categorical: [{literal(strays.name)}]`.")
    if line == possible_header:
        cures.insert(0, "If this row is the header, set `read.header: true`.")
    if places.transposed:
        cures.insert(0, "If the file's column holds annotations, add its heading to `ignore`.")
    kinds = {column.name: list(column.first_lines) for column in spoilt}
    return StrayValues("\n".join([text, *cures]), kinds, lost, notation)


def _notation_cures(value: str, strays: Strays, notation: Notation) -> list[str]:
    """For a cell that is a number in some notation, or an id."""
    if strays.name in notation.ids and LETTERED.fullmatch(value):
        return [f"If the column names the rows, set `id: {literal(strays.name)}`. Otherwise correct the cell."]
    is_written = WRITTEN.fullmatch(value.translate(PLAIN_CHARACTERS)) or re.match(BRACKETED, value)
    if not is_written or re.match(LESS_THAN, value):
        return []
    if notation.readings:
        cures = [_as_cure(reading, notation.example) for reading in notation.readings]
    elif (unit := notation.units.get(strays.name)) and unit not in value:
        cures = [f"The cells before it are in {quoted(unit)}. Convert the column to one unit."]
    else:
        cures = [
            "Write the table's numbers in one way, and each column in one unit; `read.decimal`, `read.thousands` and "
            f"`read.units` say which. If it stands for a missing value, set `read.missing_values: [{literal(value)}]`."
        ]
    return [*cures, "If the column is not a measurement, add it to `ignore`."]


def _as_cure(reading: Mapping[str, Any], example: str) -> str:
    roles = {"decimal": "is the decimal mark", "thousands": "separates thousands"}
    marks = [f'"{reading[key]}" {role}' for key, role in roles.items() if key in reading]
    settings = [f"`read.{key}: {json.dumps(value, ensure_ascii=False)}`" for key, value in reading.items()]
    return (
        f"If {' and '.join(marks) or 'the unit is to be left off'} in {quoted(example)}, set {' and '.join(settings)}."
    )


def _cures(value: str, lost: Sequence[str]) -> list[str]:
    as_gap = f"`read.missing_values: [{literal(value)}]`"
    if means("unamplified", value):
        return [
            "It means that nothing was amplified, so the value is at least the run's last cycle. How many cycles "
            f"were run? If 40, set `read.values: {{{literal(value)}: 40}}`."
        ]
    if means("low", value):
        return [f"It means too little to measure. Set {as_gap} and `missing: half-minimum`."]
    filling = f" and, as every row of {listing(lost)} would have a gap, `missing: median`" if lost else ""
    cures = [
        f"If it stands for a missing value, set {as_gap}{filling}.",
        "If the column is not a measurement, add it to `ignore`.",
        "Otherwise correct the cell, or delete the row if it holds units, totals or notes.",
    ]
    if len(value) > LONGEST_CODE:
        return cures[1:]
    if re.match(LESS_THAN + r"[\d.,]", value):
        return ['If it is a detection limit, set `read.below_limit: "<"`, and it becomes half of that.', *cures]
    cures.insert(1, f"If it stands for a number, set `read.values: {{{literal(value)}: NUMBER}}`.")
    if means("failed", value):
        cures.insert(1, f"If it means too little to measure, set {as_gap} and `missing: half-minimum`.")
    return cures
