"""Finding the columns that a setting gives by name, position or pattern, and the parts of a name."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, nearest, quoted, suggestion
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.cells.numbers import as_number


class Names:
    """A table's column names, to look things up in."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.exact = {name: at for at, name in enumerate(names)}

    @cached_property
    def loose(self) -> dict[str, list[int]]:
        """Return the positions of each name, without regard to case."""
        positions: dict[str, list[int]] = {}
        for at, name in enumerate(self.names):
            positions.setdefault(tidy(name).casefold(), []).append(at)
        return positions

    def find(self, wanted: str | int) -> int | None:
        """Return the position from 0 of a name in any case, or of a position from 1, or None if there is none."""
        if isinstance(wanted, int):
            if wanted > len(self.names):  # no such position, so an unquoted name such as 2020
                return self.exact.get(str(wanted))
            if self.exact.get(str(wanted), wanted - 1) != wanted - 1:
                raise Refusal(
                    f"{wanted} is both a position and the name of another column. Put the name of the one "
                    f'you mean in quotes: `"{wanted}"` or `"{self.names[wanted - 1]}"`.'
                )
            return wanted - 1
        if tidy(wanted) in self.exact:
            return self.exact[tidy(wanted)]
        alike = self.loose.get(tidy(wanted).casefold(), [])
        if len(alike) > 1:
            options = listing(self.names[at] for at in alike)
            raise Refusal(f"{quoted(wanted)} could mean {options}. Write the name exactly.")
        return alike[0] if alike else None

    def locate(self, wanted: str | int, setting: str) -> int:
        """Return the position from 0 of a column, and refuse the `setting` if there is no such column."""
        if (position := self.find(wanted)) is None:
            raise self.not_found(wanted, setting)
        return position

    def not_found(self, wanted: str | int, setting: str, how_read: str = "") -> Refusal:
        """Make the refusal of a `setting` that asks for an absent column, with the nearest name."""
        hint = suggestion(wanted, self.names[:5000]) if isinstance(wanted, str) else ""
        return Refusal(
            f"`{setting}` asks for column {quoted(wanted)}, but there is none.{hint} "
            f"The columns are {listing(self.names, 20)}.{how_read}"
        )


def with_default_names(headings: Sequence[str]) -> list[str]:
    """Put column_1, column_2 and so on where a heading is empty."""
    return [name or f"column_{number}" for number, name in enumerate(headings, 1)]


def is_pattern(wanted: str | int) -> bool:
    """Tell whether an entry could be a range or a wildcard. A column that has this very name still wins."""
    return isinstance(wanted, str) and any(mark in wanted for mark in ("*", "?", ".."))


def columns_like(pattern: str, names: Names) -> list[int]:
    """Return the positions that a range such as Ba..Na or 900..1800, or a wildcard such as M*, stands for."""
    for dots in re.finditer(r"(?=\.\.)", pattern):
        first, last = pattern[: dots.start()].strip(), pattern[dots.start() + 2 :].strip()
        low, high = as_number(first), as_number(last)
        if not math.isnan(low + high):
            return [at for at, name in enumerate(names.names) if min(low, high) <= as_number(name) <= max(low, high)]
        start, end = names.find(first), names.find(last)
        if start is not None and end is not None:
            return list(range(min(start, end), max(start, end) + 1))
    # Brackets are left as they are, since names such as [M+H]+ have them.
    wildcard = re.escape(tidy(pattern)).replace(r"\*", ".*").replace(r"\?", ".")
    for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
        if found := [at for at, name in enumerate(names.names) if re.fullmatch(wildcard, name, flags)]:
            return found
    return []


def no_match(pattern: str, names: Sequence[str], setting: str) -> Refusal:
    """Make the refusal of a pattern that stands for no column."""
    numbers = [number for name in names if not math.isnan(number := as_number(name))]
    if numbers and re.fullmatch(r"[-+\d. ]+", pattern):
        hint = f"The headings that are numbers run from {min(numbers):g} to {max(numbers):g}."
    else:
        hint = f"The nearest columns are {listing(nearest(pattern, names))}."
    return Refusal(f"`{setting}` has the pattern {quoted(pattern)}, which matches no column. {hint}")


class Template:
    """A form of name, as "{oil}_rep{scan}": {name} takes a part and * skips one, greedily from the left."""

    def __init__(self, text: str) -> None:
        pieces = re.split(r"\{([^{}]+)\}", tidy(text))
        self.text, self.names = text, [name.strip() for name in pieces[1::2]]
        self.expression = re.compile("(.+)".join(re.escape(own).replace(r"\*", ".*") for own in pieces[::2]), re.DOTALL)

    def parts(self, text: str) -> Sequence[str] | None:
        """Return the part of the text for each name, or None if the text has another form."""
        return found.groups() if (found := self.expression.fullmatch(text)) else None
