"""Categorical columns. A file's are stored as codes, since the levels are known only once all files are read."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.methods.blocks import Array

Levels = Mapping[str, Sequence[str]]  # by column
WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def indicator_name(column: str, level: str) -> str:
    """Of the 0/1 feature that marks a level."""
    return f"{column}={level}"


def indicator_columns(levels: Levels) -> dict[str, str]:
    """The column that each 0/1 feature comes from."""
    return {indicator_name(column, level): column for column, names in levels.items() for level in names}


def refuse_too_many_levels(column: str, levels: Collection[str]) -> None:
    """Hold a column to the limit."""
    if len(levels) > limits.LEVELS:
        raise Refusal(
            f"`categorical` takes {quoted(column)}, which has more than {limits.LEVELS} different values, such as "
            f"{listing(list(levels)[:3])}. If it holds measurements or names, leave it out of `categorical`. "
            "Otherwise merge its rare levels."
        )


class LevelCoder:
    """Numbers one column's levels as they turn up. `markers` are the spellings of a gap, in lower case."""

    def __init__(self, column: str, markers: Collection[str]) -> None:
        self.column, self.markers = column, markers
        self.code_of_level: dict[str, int] = {}

    def codes(self, cells: pa.Array) -> Array:
        """A block's codes (n,), with NaN for gaps."""
        coded = cells.fill_null("").dictionary_encode()
        codes = np.array([self._code(cell) for cell in coded.dictionary.to_pylist()], float)
        return codes[coded.indices.to_numpy()]

    def _code(self, cell: str) -> float:
        whole_number = WHOLE_NUMBER.fullmatch(cell)  # many programs write 1 as 1.0 in a column that has a gap
        level = whole_number[1] if whole_number else cell
        if cell.lower() in self.markers or level.lower() in self.markers:
            return np.nan
        code = self.code_of_level.setdefault(level, len(self.code_of_level))
        refuse_too_many_levels(self.column, self.code_of_level)
        return code
