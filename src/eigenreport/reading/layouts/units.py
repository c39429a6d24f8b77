"""Telling a long table's column of units by its cells."""

import re
from collections.abc import Iterable

from eigenreport.reading.cells.numbers import USUAL_MARKERS

MEASURE = r"[fpnumcdk]?(g|l|m[23]?|mol|eq|i?u|s|pa|j|cal|w|wh|hz|bq)|%|pp[mbt]|°[cf]|lbs?|oz|in|ft|mmhg|min|hr?|d|day"
UNIT = re.compile(rf"(.+/[\d.]*)?({MEASURE})")
UNIT_HEADING = re.compile(r"(.*[\W_])?(units?|uom)", re.IGNORECASE)


def plain_unit(cell: str) -> str:
    """Spell a unit so that µg/L and ug / l are equal. A missing one is empty."""
    plain = "".join(cell.casefold().split()).replace("μ", "u").replace("mcg", "ug").replace("²", "2").replace("³", "3")
    return "" if plain in USUAL_MARKERS else plain


def are_units(cells: Iterable[str]) -> bool:
    """Tell whether most of these different cells are units. Letters alone, such as S, M and L, are more often codes."""
    plain = set(map(plain_unit, cells)) - {""}
    units = [cell for cell in plain if UNIT.fullmatch(cell)]
    return 2 * len(units) > len(plain) and any(len(unit) > 1 or unit == "%" for unit in units)
