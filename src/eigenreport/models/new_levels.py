"""New rows whose level of a categorical column no fitted row had."""

from collections.abc import Callable
from itertools import compress

import numpy as np

from eigenreport.base.spelling import listing, quoted
from eigenreport.methods.blocks import Array
from eigenreport.models.model import Model
from eigenreport.pipeline.rows import Rows


class NewLevels:
    """Counts them, block by block."""

    def __init__(self, model: Model) -> None:
        self.model, self.rows, self.first = model, 0, ""
        self.columns: dict[str, None] = {}

    def add(self, raw: Rows, place: Callable[[int], str]) -> Array:
        """Returns which rows (n,) have one. `place` says where the row at a position stands."""
        is_new = self.model.has_new_level(raw)
        has_any = np.asarray(is_new.any(axis=1))
        if has_any.any():
            self.rows += int(has_any.sum())
            self.first = self.first or place(int(has_any.argmax()))
            self.columns |= dict.fromkeys(compress(self.model.reading.levels, np.asarray(is_new.any(axis=0))))
        return has_any

    def warning(self, of_rows: int) -> str:
        """For a table that has some."""
        column = next(iter(self.columns))
        return (
            f"{self.rows:,} of {of_rows:,} rows get no prediction, first {self.first}: they have a level of "
            f"{listing(self.columns)} that no fitted row had. Of {quoted(column)}, the model knows "
            f"{listing(self.model.reading.levels[column])}."
        )
