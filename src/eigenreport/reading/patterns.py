"""Settings that stand for several columns, or for the parts of a name."""

import math
import re
from collections.abc import Sequence

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, nearest, quoted
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.cells.numbers import as_number
from eigenreport.reading.names import Names


def is_pattern(wanted: str | int) -> bool:
    """Whether it could be one. A column that has this very name still wins."""
    return isinstance(wanted, str) and any(mark in wanted for mark in ("*", "?", ".."))


def columns_like(pattern: str, names: Names) -> list[int]:
    """The positions that a range such as Ba..Na or 900..1800, or a wildcard such as M*, stands for."""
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
    """The refusal of a pattern that stands for no column."""
    numbers = [number for name in names if not math.isnan(number := as_number(name))]
    if numbers and re.fullmatch(r"[-+\d. ]+", pattern):
        hint = f"The headings that are numbers run from {min(numbers):g} to {max(numbers):g}."
    else:
        hint = f"The nearest columns are {listing(nearest(pattern, names))}."
    return Refusal(f"`{setting}` has the pattern {quoted(pattern)}, which matches no column. {hint}")


class Template:
    """Such as "{oil}_rep{scan}": {name} takes a part and * skips one, each as much as it can, from the left."""

    def __init__(self, text: str) -> None:
        pieces = re.split(r"\{([^{}]+)\}", tidy(text))
        self.text, self.names = text, [name.strip() for name in pieces[1::2]]
        self.expression = re.compile("(.+)".join(re.escape(own).replace(r"\*", ".*") for own in pieces[::2]), re.DOTALL)

    def parts(self, text: str) -> Sequence[str] | None:
        """One for each name; None if the text has another form."""
        return found.groups() if (found := self.expression.fullmatch(text)) else None
