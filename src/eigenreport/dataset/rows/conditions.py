"""Conditions on rows, such as {type: [QC, Blank]}."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from eigenreport.base.levels import as_levels, level_key
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, nearest, quoted
from eigenreport.dataset.table import Block
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.cells.numbers import as_number
from eigenreport.reading.columns import LABEL_JOINT

VALUES_REMEMBERED = 2000
VALUES_NAMED = 5


class Conditions:
    """The conditions under one `setting`. They remember what they have met, to tell which of them never held."""

    def __init__(self, setting: str, wanted: Mapping[str, Sequence[str]]) -> None:
        self.setting, self.wanted = setting, wanted
        self.unmet = {column: set(values) for column, values in wanted.items()}
        self.seen: dict[str, dict[str, None]] = {column: {} for column in wanted}

    def hold(self, block: Block) -> Array:
        """Say whether each condition holds for each row, as (conditions, n)."""
        found = [self._holds(block, column) for column in self.wanted]
        return np.array(found, bool).reshape(len(self.wanted), len(block.codes))

    def _holds(self, block: Block, column: str) -> Array:
        part, coded = block.part, block.column(column).dictionary_encode()
        name, values = part.named.get(column), [tidy(value) for value in self.wanted[column]]
        # 01 and 1 may be two samples or two classes, but are one batch or dose.
        as_text = name in (None, part.keys.get("id"), *part.label_parts)
        if name in part.label_parts:
            values = as_levels(values, {own for label in part.labels for own in (label, *label.split(LABEL_JOINT))})

        def key(text: str) -> str | float:
            return text if as_text else level_key(text) if math.isnan(number := as_number(text)) else number

        cells = coded.dictionary.to_pylist()
        present, wanted = set(map(key, cells)), set(map(key, values))
        self.unmet[column] -= {
            own for own, value in zip(self.wanted[column], values, strict=True) if key(value) in present
        }
        if len(self.seen[column]) < VALUES_REMEMBERED:
            self.seen[column] |= dict.fromkeys(cells[:VALUES_REMEMBERED])
        return np.array([key(cell) in wanted for cell in cells], bool)[coded.indices.to_numpy()]

    def warnings(self) -> list[str]:
        """Warn, once all rows are through, of values that no row had, and refuse a condition that never held."""
        found = []
        for column, values in self.wanted.items():
            if unmet := [value for value in values if value in self.unmet[column]]:
                text = (
                    f"`{self.setting}` asks for {listing(unmet)} in {quoted(column)}, but no row has that. "
                    f"The nearest values are {listing(nearest(unmet[0], self.seen[column]))}."
                )
                if len(unmet) == len(values):
                    raise Refusal(f'{text} Put quotes round a value such as "01".')
                found.append(text)
        return found


def in_words(wanted: Mapping[str, Sequence[str]], joint: str) -> str:
    """Spell conditions as a phrase, such as "type equal to 'QC' or 'Blank'"."""
    return f" {joint} ".join(
        f"{column} equal to {listing(values, joint='or')}"
        if len(values) <= VALUES_NAMED
        else f"one of {len(values):,} chosen values of {quoted(column)}"
        for column, values in wanted.items()
    )
