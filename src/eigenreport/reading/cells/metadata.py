"""Telling a metadata column of measurements from one of categories."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.numbers import NumberFormat
from eigenreport.reading.names import Names
from eigenreport.reading.patterns import columns_like

# A numeric column with no more values than this, such as a batch's number, holds categories.
MOST_LEVELS = 12


def as_measurement(cells: Sequence[str], decimal: str) -> Array | None:
    """The cells as numbers (n,), or None if they are categories."""
    (numbers,), (stray,), _ = NumberFormat(decimal, []).parse([pa.array(cells, pa.string())], len(cells))
    return None if stray.any() or len(np.unique(numbers[~np.isnan(numbers)])) <= MOST_LEVELS else numbers


def numeric_columns(metadata: Mapping[str, Sequence[str]], read: Mapping[str, Any]) -> dict[str, Array]:
    """The columns that hold only numbers and gaps, however few their values, if a correlation can be taken."""
    columns = {}
    for name, cells in metadata.items():
        markers = read["missing_values"]
        if isinstance(markers, Mapping):
            markers = [marker for key, own in markers.items() if columns_like(key, Names([name])) for marker in own]
        (numbers,), (stray,), _ = NumberFormat(read["decimal"], markers).parse(
            [pa.array(cells, pa.string())], len(cells)
        )
        known = numbers[~np.isnan(numbers)]
        if not stray.any() and len(known) >= 3 and known.min() < known.max():
            columns[name] = numbers
    return columns
