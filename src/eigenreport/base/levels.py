"""When two spellings are one level: of a label, a condition, a categorical feature or a block."""

import re
from collections.abc import Collection, Iterable

WHOLE_WITH_DECIMALS = re.compile(r"([-+]?\d+)\.0+")


def level_name(cell: str) -> str:
    """Return the level that a cell stands for. Many programs write 1 as `1.0` in a column that has a gap."""
    whole = WHOLE_WITH_DECIMALS.fullmatch(cell) if "." in cell else None
    return whole[1] if whole else cell


def level_key(cell: str) -> str:
    """Remove what YAML, pandas and spreadsheets change unasked: the zeros of `01` and `1.0`, and the case of `TRUE`."""
    name = level_name(cell)
    if name.isdecimal():
        return name.lstrip("0") or "0"
    return name.lower() if name.lower() in ("true", "false") else name


def as_levels(cells: Iterable[str], levels: Collection[str]) -> list[str]:
    """Spell cells as these known `levels` do. A cell that could be several of them, or none, stays as it is."""
    known, names = set(levels), list(cells)
    for key in (level_name, level_key):
        if not known.issuperset(names):
            meant: dict[str, str] = {}
            for level in known:
                meant[key(level)] = "" if key(level) in meant else level
            names = [name if name in known else meant.get(key(name)) or name for name in names]
    return names
