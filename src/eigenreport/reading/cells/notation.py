"""Telling from some cells how a table writes its numbers: the decimal mark, the thousands separator and the units."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from eigenreport.reading.cells.numbers import PLAIN_CHARACTERS, grouped
from eigenreport.reading.vocabulary import listed_words, words_of

# Other letters before a number make a name of it, such as S12.
CURRENCY = r"[A-Z]{0,2}\$|[€£¥￥₹₩₽₺₪₱₫฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|kr\.?|Rs\.?|Fr\."
UNIT = r"(?:[^\W\d_]|[°‰$€£¥₹₩₽₺₪₫/])[^\d_]{0,11}[23]?"
WRITTEN = re.compile(
    rf"<? ?[-+]?(?:(?P<before>{CURRENCY}) ?)?[-+]?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)(?:[eE][-+]?\d+)?"
    rf"(?: ?%|(?P<after> ?{UNIT}))?"
)
NO_UNIT = re.compile(r"(?![gmshlL])[A-Za-z]|st|nd|rd|th")  # as in 106a and 4th, with no space
LETTERED = re.compile(r"(\d+)([-_ ]?[A-Za-z]{1,3})?")
MARKS = [(decimal, thousands) for decimal in ".," for thousands in ("", ",", ".", " ", "'") if thousands != decimal]
OPEN = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")  # a little over one, or over a thousand
SHAPE = str.maketrans("23456789", "11111111")  # many numbers have few shapes, and only those need judging
FEWEST_AMOUNTS = 6  # a column with fewer different cells, such as 10 mg and 20 mg, names groups

Cells = Mapping[str, Sequence[str]]  # by column
Marks = tuple[str, str]  # the decimal mark and the thousands separator


@dataclass(frozen=True)
class Notation:
    """What the cells of one file show of how it is written."""

    # The `read` settings under which more cells are numbers. There are two if the table leaves `example` open.
    readings: list[dict[str, Any]] = field(default_factory=list)
    example: str = ""
    ids: list[str] = field(default_factory=list)  # columns with strays that number the rows, such as 101, 102, 106a
    units: dict[str, str] = field(default_factory=dict)  # by column, the first of `read.units` that it has


def readings_of(measured: Cells, text: Cells, read: Mapping[str, Any]) -> tuple[list[dict[str, Any]], str]:
    """Find the `read` settings that these columns of numbers and of text call for, and a cell that shows why."""
    amounts = {name: cells for name, cells in text.items() if _are_amounts(cells)}
    columns = [_numbers(cells) for cells in {**measured, **amounts}.values()]
    columns = [numbers for numbers in columns if not _are_choices(numbers)]
    units = [unit for unit in dict.fromkeys(map(_only_unit, columns)) if unit and unit not in read.get("units", [])]
    given = read["decimal"], read.get("thousands", "")
    found = _fitting_marks(columns, given)
    if given in found and len(found) > 1:
        found = [given]
    readings = []
    for decimal, thousands in found:
        changes = {"decimal": decimal != given[0] and decimal, "thousands": thousands != given[1] and thousands}
        readings.append(
            {
                key: value
                for key, value in (changes | {"units": units and [*read.get("units", []), *units]}).items()
                if value
            }
        )
    if not all(readings):
        return [], ""
    numbers = [number for column in columns for number in column]
    telling = [own for own in numbers if _unit(own) in units or not _fits(own["digits"], given)]
    telling = telling or [own for own in numbers if OPEN.fullmatch(own["digits"])]
    return readings, max((own[0] for own in telling), key=len, default="")


def are_ids(name: str, cells: Sequence[str]) -> bool:
    """Tell whether cells such as 101, 102 and 106a name their rows: all differ, and they count up or are so headed."""
    matches = [match for cell in cells if (match := LETTERED.fullmatch(cell))]
    if 2 * len(matches) <= len(cells) or len(_numbers(cells)) > len(matches) or _only_unit(_numbers(cells)):
        return False
    numbers = [int(match[1][-18:]) for match in matches]
    is_dense, is_sorted = max(numbers) - min(numbers) < 1.5 * len(numbers), numbers == sorted(numbers)
    counts_up = is_dense or is_sorted if len(numbers) > FEWEST_AMOUNTS else is_dense and is_sorted
    has_id_name = not {"id", *listed_words("subjects", "numbering")}.isdisjoint(words_of(name)[-1:])
    return len({match[0] for match in matches}) == len(matches) and (counts_up or has_id_name)


def _numbers(cells: Sequence[str]) -> list[re.Match[str]]:
    """The different cells that are a number in any notation."""
    matches = (WRITTEN.fullmatch(cell.translate(PLAIN_CHARACTERS).strip()) for cell in dict.fromkeys(cells))
    return [match for match in matches if match and _is_in_any_notation(match["digits"].translate(SHAPE))]


@cache
def _is_in_any_notation(shape: str) -> bool:
    return any(_fits(shape, marks) for marks in MARKS)


def _fits(digits: str, marks: Marks) -> bool:
    decimal, thousands = marks
    return bool(re.fullmatch(rf"(\d*|{grouped(thousands) if thousands else ''})([{decimal}]\d+)?", digits))


def _unit(number: re.Match[str]) -> str:
    return (number["before"] or "") + (number["after"] or "").strip()


def _only_unit(numbers: Sequence[re.Match[str]]) -> str:
    """A column's unit, if it has just one. Only money may lack its sign, since 950 beside 1.2k is in another unit."""
    units = {_unit(number) for number in numbers if number["digits"].strip("0.,")}
    if len(named := units - {""}) != 1 or any(number["before"] and number["after"] for number in numbers):
        return ""
    (unit,) = named
    is_name = all(number["digits"].isdecimal() and NO_UNIT.fullmatch(number["after"] or "") for number in numbers)
    return "" if is_name or ("" in units and not re.fullmatch(CURRENCY, unit)) else unit


def _are_amounts(cells: Sequence[str]) -> bool:
    numbers, kinds = _numbers(cells), len(set(cells))
    is_varied = len(numbers) >= FEWEST_AMOUNTS or 2 * len(numbers) > len(cells) > 2
    return is_varied and 4 * len(numbers) >= 3 * kinds and (bool(_only_unit(numbers)) or _are_grouped(numbers))


def _are_grouped(numbers: Sequence[re.Match[str]]) -> bool:
    return not any(map(_unit, numbers)) and any(len(re.findall("[.,]", number["digits"])) > 1 for number in numbers)


def _are_choices(numbers: Sequence[re.Match[str]]) -> bool:
    """Surveys write the ticked boxes of one question as 1,3."""
    lists = [number[0].split(",") for number in numbers]
    return all(own == sorted(set(own)) and set(own) <= set("123456789") for own in lists)


def _fitting_marks(columns: Sequence[Sequence[re.Match[str]]], given: Marks) -> list[Marks]:
    """For each decimal mark under which all cells are numbers, the fewest marks that it takes."""
    digits = [[number["digits"] for number in column] for column in columns]
    shapes = {own.translate(SHAPE) for column in digits for own in column}
    fitting = [marks for marks in MARKS if given[1] in ("", marks[1]) and all(_fits(own, marks) for own in shapes)]
    found = list({marks[0]: marks for marks in reversed(fitting)}.values())
    grouping = [marks for marks in found if marks[1] in (",", ".")]
    if given[1] or not grouping:
        return [marks for marks in found if marks[0] == given[0]] or found
    mark = grouping[0][1]
    marked = [column for column in digits if any(mark in own for own in column)]
    if len(found) == 1:  # 1,234 among 0.532 and 1.871 is sooner a slip than a thousand
        return [] if any(_has_slip(column, mark) for column in marked) else found
    if given[0] == ",":
        return [marks for marks in found if marks[0] == ","]
    # 972 and 751 beside 1,115 show that it is a thousand.
    has_hundreds = any(sum(len(own) == 3 and own.isdecimal() for own in column) > 1 for column in marked)
    is_dollars = mark == "," and any(own["before"] in ("$", "£") and mark in own[0] for c in columns for own in c)
    return grouping if len(grouping) == 1 and (has_hundreds or is_dollars) else found


def _has_slip(digits: Sequence[str], mark: str) -> bool:
    plain = [own for own in digits if mark not in own]
    are_small = all(float(own.replace(",", ".")) < 100 for own in plain) and not all(map(str.isdecimal, plain))
    return are_small and all(OPEN.fullmatch(own) for own in digits if mark in own)
