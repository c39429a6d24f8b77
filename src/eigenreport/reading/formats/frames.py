"""A table that is already in memory: a data frame of any library, or an array."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import quoted
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import HEAD_ROWS, Grid, Layout, Places, Record, Source, tidy
from eigenreport.reading.cells.numbers import NumberFormat, looks_numeric

BLOCK_CELLS = 8_000_000


def as_frame(table: Any) -> pd.DataFrame | None:
    """Convert anything whose columns have names to a pandas DataFrame. A bare array gives None."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "__arrow_c_stream__") and not isinstance(table, pd.Series):  # Arrow, Polars, DuckDB
        return pa.table(table).to_pandas()
    if hasattr(table, "to_pandas") and hasattr(table, "columns"):
        return table.to_pandas()
    if isinstance(table, Mapping) or (isinstance(table, np.ndarray) and table.dtype.names):
        return pd.DataFrame(table)
    return None


def array_values(table: Any) -> Array:
    """Convert a bare array to floats (n, p), and refuse anything else."""
    try:
        values = np.ma.filled(table.astype(float), np.nan) if np.ma.isMaskedArray(table) else np.asarray(table)
        if values.dtype.kind != "c" and values.ndim == 2:
            return values.astype(float, copy=False)
    except (ValueError, TypeError) as error:
        raise Refusal(f"The table must hold only numbers ({error}).") from None
    raise Refusal("The table must be a data frame, or a two-dimensional array of real numbers with a row per sample.")


def refuse_infinite(values: Array, features: Sequence[str]) -> None:
    """Refuse `values` (n, p) that hold an infinite cell, and name the first."""
    for row, column in np.argwhere(np.isinf(values))[:1]:
        raise Refusal(f"In row {row + 1}, column {quoted(features[column])} is infinite. Correct it or set it to NaN.")


def holds_numbers(column: pd.Series, numbers: NumberFormat) -> bool:
    """Tell whether a column has numbers, even among text: a stray must not turn a feature into metadata."""
    if column.dtype.kind in "iuf":
        return True
    is_text = column.dtype.kind == "O" and not isinstance(column.dtype, pd.CategoricalDtype)
    cells = [str(cell).strip() for cell in column.dropna().unique()] if is_text else []
    if cells and (numbers.thousands or numbers.units):
        return not np.isnan(numbers.parse([pa.array(cells)], len(cells)).values).all() or any(map(looks_numeric, cells))
    return any(map(looks_numeric, cells))


def as_text(value: object, decimal: str = ".") -> str:
    """Spell a cell as a file with that `decimal` mark would, so that 1.0 is "1"."""
    is_float = isinstance(value, float | np.floating)
    return str(value).removesuffix(".0").replace(".", decimal) if is_float else tidy(str(value))


class FrameTable(Source):
    """A DataFrame as a source of cells. Numeric features stay numbers; all else becomes text."""

    def __init__(self, frame: pd.DataFrame, features: Sequence[int], decimal: str = ".") -> None:
        """A feature's numbers among text are spelled with the `decimal` mark that will read that text."""
        self.frame, self.features, self.decimal, self.places = frame, set(features), decimal, Places("row", {})
        self.description, self.own_names = {}, [tidy(str(name)) for name in frame.columns.tolist()]
        self.value_labels: dict[int, dict[str, str]] = {}

    @cached_property
    def head(self) -> list[Record]:  # type: ignore[override]
        """Return the leading records. Only a file needs them, since Python's callers have named their columns."""
        return self._grid(0, HEAD_ROWS).leading_records()

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield the rows, in blocks."""
        step = max(1, BLOCK_CELLS // self.frame.shape[1])
        return (self._grid(start, step) for start in range(0, len(self.frame), step))

    def _grid(self, start: int, rows: int) -> Grid:
        block = self.frame.iloc[start : start + rows]
        columns = [_cells(column, at in self.features, self.decimal) for at, (_, column) in enumerate(block.items())]
        return Grid(columns, np.arange(start, start + len(block)) + 1, self.value_labels)


def refuse_too_many_cells(cells: int, kind: str) -> None:
    """Refuse a file that must be loaded whole, and has more cells than the limit."""
    if cells > limits.STATISTICS_FILE_CELLS:
        raise Refusal(
            f"The {kind} file has {cells:,} cells; the limit is {limits.STATISTICS_FILE_CELLS:,}. Export it as CSV."
        )


def _cells(column: pd.Series, is_feature: bool, decimal: str) -> pa.Array:
    if is_feature and column.dtype.kind in "iufb":
        return pa.array(column.to_numpy(float, na_value=np.nan), from_pandas=True)
    codes, kinds = pd.factorize(column)
    spelled = [as_text(kind, decimal if is_feature else ".") for kind in kinds]
    return pa.array([*spelled, ""], pa.string()).take(codes % (len(kinds) + 1))
