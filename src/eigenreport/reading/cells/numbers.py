"""Cells to numbers, telling a gap from a stray value."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base.messages import Refusal
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import mask_of, tidy

USUAL_MARKERS = ("", "na", "n/a", "nan", "null", "?", "#n/a")
NUMBER = r"^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$"
# Numbers that need a setting, and are refused without it: the other decimal mark, thousands, money, per cent.
FORMATTED_NUMBER = (
    r"^[-+−(]?[$€£¥]? ?[-+−]?([0-9]{1,3}([ ,.'’\xa0\x{202f}][0-9]{2,3})*[ ,.'’\xa0\x{202f}][0-9]{3}|[0-9]+)"
    r"([.,][0-9]+)?([eEdD][-+]?[0-9]+)?\)?[ \xa0]?[-%€$£]?$|^[-+]?[.,][0-9]+$"
)
NUMBER_WITH_UNIT = r"^[-+<>~'=\"$€£¥A-Z ]{0,4}[0-9]+[.,][0-9]+\s*[^0-9]{0,8}$|^[-+]?[0-9]+\s*[^0-9]{1,8}$"
PER_CENT = r"^(<?\s*[-+−]?[0-9]+([.,' \xa0][0-9]+)*([eE][-+]?[0-9]+)?)[ \xa0]?%$"
LESS_THAN = r"^\s*(<=?|≤|＜)\s*"
# Minus signs, digits, apostrophes and spaces as word processors and East Asian keyboards write them.
PLAIN_CHARACTERS = str.maketrans("−–－．０１２３４５６７８９’\xa0\u202f\u2009", "---.0123456789'   ")
# The `read` settings that say how a number is written.
NOTATION = ("decimal", "thousands", "units")


class Parsed(NamedTuple):
    """A block of p columns and n rows."""

    values: Array  # (p, n), with NaN where a cell is missing or stray
    stray: Array  # (p, n)
    limits: Array  # (p,) how many cells gave a detection limit


def looks_numeric(cell: str) -> bool:
    """Tell whether a cell is a number with either decimal mark."""
    return bool(re.match(NUMBER, cell.translate(PLAIN_CHARACTERS).replace(",", ".")))


def plain_word(cell: str) -> str:
    """Remove the differences of case and spacing from a cell."""
    return " ".join(tidy(cell).casefold().split())


def as_number(cell: str) -> float:
    """Read a cell as a number with either decimal mark, or as NaN if it is none."""
    return float(cell.translate(PLAIN_CHARACTERS).replace(",", ".")) if looks_numeric(cell) else float("nan")


def grouped(thousands: str) -> str:
    """Return the pattern of a whole number that has this separator between its groups of three digits."""
    return rf"[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}})+"


def overridden(read: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """Add a second table's `own` settings to those that it inherits. Another decimal mark ends `thousands`."""
    is_alike = own.get("decimal", read.get("decimal")) == read.get("decimal")
    return {**{key: value for key, value in read.items() if is_alike or key != "thousands"}, **own}


@dataclass(frozen=True)
class NumberFormat:
    """How a table writes its numbers and its gaps."""

    decimal: str
    missing_values: Sequence[str]
    below_limit: str | None = None  # how a detection limit is marked
    words: Mapping[str, float] = field(default_factory=dict)  # the number that each stands for
    thousands: str = ""
    units: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.thousands == self.decimal:
            other = "," if self.decimal == "." else "."
            raise Refusal(
                f'"{self.decimal}" cannot both separate thousands and be the decimal mark. If it separates thousands, '
                f'set `read.decimal: "{other}"` too.'
            )

    @classmethod
    def of(cls, read: Mapping[str, Any]) -> "NumberFormat":
        """Make the format that the `read` settings give, with every marker that holds for any column."""
        markers = read["missing_values"]
        markers = [own for listed in markers.values() for own in listed] if isinstance(markers, Mapping) else markers
        return replace(cls.bare(read, markers), below_limit=read.get("below_limit"), words=read.get("values", {}))

    @classmethod
    def bare(cls, read: Mapping[str, Any], markers: Sequence[str] = ()) -> "NumberFormat":
        """Make the format of a column that is no feature, which has only the `NOTATION` and these gaps' `markers`."""
        return cls(read["decimal"], markers, thousands=read.get("thousands", ""), units=read.get("units", ()))

    @cached_property
    def markers(self) -> list[str]:
        """Return every spelling of a gap, in lower case."""
        return [*USUAL_MARKERS, *(tidy(marker).lower() for marker in self.missing_values)]

    def parse(self, columns: Sequence[pa.Array], rows: int, units: dict[int, str] | None = None) -> Parsed:
        """Turn columns of cells into numbers, and mark the strays. A detection limit becomes half of itself.

        A cell is stray if its unit is not its column's first. `units` remembers those from one block to the next.
        """
        values, stray = np.empty((len(columns), rows)), np.zeros((len(columns), rows), bool)
        text = [at for at, column in enumerate(columns) if pa.types.is_string(column.type)]
        for at in set(range(len(columns))).difference(text):
            values[at] = columns[at].cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        # Many columns in one call, or a wide table would spend its time on calls.
        step = max(1, 20_000 // rows)
        for first in range(0, len(text), step):
            group = text[first : first + step]
            parsed, bad = self._parse_text(pa.concat_arrays([columns[at] for at in group]))
            values[group], stray[group] = parsed.reshape(-1, rows), bad.reshape(-1, rows)
        stray |= np.isinf(values)
        values[stray] = np.nan
        for code in map(as_number, filter(looks_numeric, self.missing_values)):  # -999 also covers -999.0
            with np.errstate(over="ignore"):  # and -999.9 as a single-precision column holds it
                values[(values == code) | (values == np.float32(code))] = np.nan
        limits = np.zeros(len(columns), int)
        if self.below_limit == "-":
            limits, values = np.sum(values < 0, axis=1), np.where(values < 0, values / -2, values)
        for at in set(text).intersection(np.flatnonzero(stray.any(axis=1))) if self.below_limit == "<" else []:
            cells = columns[at].fill_null("")
            limit, _ = self._parse_text(pc.replace_substring_regex(cells, LESS_THAN, ""))
            marked = mask_of(pc.match_substring_regex(cells, LESS_THAN)) & stray[at] & (limit > 0) & np.isfinite(limit)
            values[at, marked], stray[at, marked], limits[at] = limit[marked] / 2, False, marked.sum()
        units = {} if units is None else units
        for at in text if self.units else []:
            _, own = self._without_unit(pc.replace_substring_regex(_trimmed(columns[at]), LESS_THAN, ""))
            has_unit = mask_of(pc.not_equal(own, "")) & ~np.isnan(values[at])
            if has_unit.any():
                usual = units.setdefault(at, own[int(has_unit.argmax())].as_py())
                is_other = has_unit & mask_of(pc.not_equal(own, usual))
                values[at, is_other], stray[at, is_other] = np.nan, True
        for at in text if self.words else []:
            if np.isnan(values[at]).any():
                meant = self._meanings(columns[at])
                is_word = np.isfinite(meant)
                values[at, is_word], stray[at, is_word] = meant[is_word], False
        return Parsed(values, stray, limits)

    def column(self, cells: Sequence[str]) -> Array | None:
        """Return one column's numbers (n,), or None if any cell is neither a number nor a gap."""
        (numbers,), stray, _ = self.parse([pa.array(cells, pa.string())], len(cells))
        return None if stray.any() else numbers

    @cached_property
    def number_of_word(self) -> dict[str, float]:
        """Return the number that each of the `words` stands for, by its `plain_word`."""
        numbers = {plain_word(word): number for word, number in self.words.items()}
        # YAML reads an unquoted yes or no as true or false.
        return {word: numbers[key] for word, key in (("yes", "true"), ("no", "false")) if key in numbers} | numbers

    def _meanings(self, cells: pa.Array) -> Array:
        """The number that each cell stands for; NaN if it is none of the `words`."""
        coded = cells.fill_null("").dictionary_encode()
        could_be_word = ~mask_of(pc.match_substring_regex(coded.dictionary, NUMBER))
        numbers = np.full(len(coded.dictionary), np.nan)
        kinds = coded.dictionary.filter(could_be_word).to_pylist()
        numbers[could_be_word] = [self.number_of_word.get(plain_word(kind), np.nan) for kind in kinds]
        return numbers[coded.indices.to_numpy()]

    def _without_unit(self, cells: pa.Array) -> tuple[pa.Array, pa.Array]:
        """The cells without any of the `units`, and the unit that each had."""
        # RE2 takes any character as its code, which spares us its rules for escaping.
        names = (tidy(unit).translate(PLAIN_CHARACTERS) for unit in self.units)
        unit = "|".join("".join(rf"\x{{{ord(letter):x}}}" for letter in name) for name in names)
        number = r"[-+]?[.,]?[0-9](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?"
        pattern = rf"^(?P<sign>[-+]?)(?P<before>{unit}|) *(?P<number>{number}) *(?P<after>{unit}|)$"
        sign, before, digits, after = pc.extract_regex(cells, pattern).flatten()
        bare = pc.coalesce(pc.binary_join_element_wise(sign, digits, ""), cells)
        return bare, pc.binary_join_element_wise(before, after, "").fill_null("")

    def _parse_text(self, cells: pa.Array) -> tuple[Array, Array]:
        if self.decimal == "." and not cells.null_count:
            with suppress(pa.ArrowInvalid):
                cells.slice(0, 32).cast(pa.float64())  # failing on a few is far cheaper than on all
                if np.isfinite(values := cells.cast(pa.float64()).to_numpy()).all():
                    return values, np.zeros(len(values), bool)
        cells = pc.utf8_trim_whitespace(cells).fill_null("")
        missing = pc.is_in(pc.utf8_lower(cells), pa.array(self.markers, pa.string()))
        cells = _trimmed(cells)
        if self.units:
            cells, _ = self._without_unit(cells)
        if self.thousands:
            is_grouped = pc.match_substring_regex(cells, rf"^[-+]?{grouped(self.thousands)}([{self.decimal}][0-9]*)?$")
            cells = pc.if_else(is_grouped, pc.replace_substring(cells, self.thousands, ""), cells)
        if self.decimal != ".":  # a point may then group thousands, so it must not pass as a number
            cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), self.decimal, ".")
        number = pc.match_substring_regex(cells, NUMBER)
        values = pc.if_else(number, cells, "nan").cast(pa.float64()).to_numpy()
        return values, ~mask_of(pc.or_(number, missing))


def _trimmed(cells: pa.Array) -> pa.Array:
    """The cells without outer spaces, and in `PLAIN_CHARACTERS`."""
    cells = pc.utf8_trim_whitespace(cells).fill_null("")
    if pc.all(pc.string_is_ascii(cells)).as_py():
        return cells
    return pa.array([cell.translate(PLAIN_CHARACTERS) for cell in cells.to_pylist()], pa.string())
