"""A data frame as a Parquet file, and the settings that say what the file cannot."""

from collections.abc import Collection, Hashable
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eigenreport.base.messages import Refusal
from eigenreport.config.settings import Settings, as_list
from eigenreport.reading.cells.levels import natural_order
from eigenreport.reading.cells.numbers import looks_numeric
from eigenreport.reading.formats.frames import as_frame, as_text
from eigenreport.reading.opening import open_frame

JOINT = " / "  # as between the columns of a label


def frame_of(table: Any) -> pd.DataFrame:
    """Convert any library's frame to pandas', and refuse anything else."""
    if (frame := as_frame(table)) is None:
        raise Refusal(f"A table must be a data frame or a path, but this is of the type {type(table).__name__}.")
    if frame.empty:
        raise Refusal(f"The frame is empty: its shape is {frame.shape}.")
    open_frame(frame)  # refuses a repeated name
    return frame


def parquet_of(frame: pd.DataFrame, with_row_numbers: bool, features: Collection[str], decimal: str) -> bytes:
    """Save a frame, with its index first. One that only counts from 0 is kept `with_row_numbers`."""
    saved = pd.DataFrame(
        {str(name): _storable(cells, str(name) in features, decimal).array for name, cells in frame.items()}
    )
    has_index = with_row_numbers or any(frame.index.names) or not frame.index.equals(saved.index)
    if has_index:
        saved.index = _index_as_text(frame.index, saved.columns)
    table = pa.Table.from_pandas(saved, preserve_index=has_index).combine_chunks()
    table = table.select([*range(saved.shape[1], table.num_columns), *range(saved.shape[1])])
    pq.write_table(table, content := pa.BufferOutputStream())
    return content.getvalue().to_pybytes()


def _storable(cells: pd.Series, is_feature: bool, decimal: str) -> pd.Series:
    """Numbers and spans of time stay as they are. All else is spelled as pandas shows it, with its gaps."""
    if isinstance(cells.dtype, pd.SparseDtype):
        cells = cells.sparse.to_dense()
    if is_feature and pd.api.types.infer_dtype(cells) == "boolean":
        return cells.astype("boolean").astype("Int64")
    if cells.dtype.kind == "c":
        raise Refusal(f"The column {cells.name} holds complex numbers. Give their parts or sizes instead.")
    return cells if cells.dtype.kind in "iufm" or isinstance(cells.dtype, pd.PeriodDtype) else _as_text(cells, decimal)


def _as_text(cells: pd.Series, decimal: str = ".") -> pd.Series:
    spelled = cells.astype(str) if cells.dtype.kind == "M" else cells.astype(object)
    return pd.Series([as_text(cell, decimal) for cell in spelled], cells.index, "string").mask(cells.isna().to_numpy())


def _index_as_text(index: pd.Index, columns: pd.Index) -> pd.Index:
    """Several levels name a row together, and each named one also stays as a column of metadata."""
    levels = [_as_text(pd.Series(index.get_level_values(at))) for at in range(index.nlevels)]
    named = {str(name): level for name, level in zip(index.names, levels, strict=True) if name is not None}
    named = {name: level for name, level in named.items() if name not in columns}
    if len(named) < len(levels) or len(levels) > 1:
        name = "index"
        while name in named or name in columns:
            name += "_"
        rows = zip(*(level.fillna("") for level in levels), strict=True)
        named = {name: [*map(JOINT.join, rows)]} | named
    return pd.MultiIndex.from_arrays([*named.values()], names=[*named])


def with_column_names(frame: pd.DataFrame, settings: Settings) -> Settings:
    """Name each column as the file does. A number is a position from 1 only if no column has it as its name."""
    own = {name: str(name) for name in frame.columns}
    names: dict[Hashable, str] = dict(enumerate(own.values(), 1)) | own

    def named(given: Any) -> Any:
        if isinstance(given, Hashable) and given in names:
            return names[given]
        is_list = pd.api.types.is_list_like(given) and not isinstance(given, dict)
        return [*map(named, given)] if is_list else given

    keys = {"label", "id", "features", "categorical", "ignore", "group"}
    inner = {"validation": with_column_names(frame, given)} if type(given := settings.get("validation")) is dict else {}
    return {key: named(value) if key in keys else value for key, value in settings.items()} | inner


def with_categories(frame: pd.DataFrame, settings: Settings, every_order_counts: bool) -> Settings:
    """Give the classes the order of the label's categories, and take no categories such as 1, 2, 3 for a measurement.

    Only in pandas does the order count even if the categories are not `ordered`.
    """
    every = [*(pd.Series(frame.index.get_level_values(at)) for at in range(frame.index.nlevels)), *dict(frame).values()]
    columns = {str(cells.name): cells.reset_index(drop=True) for cells in every}
    factors = {name: cells.dtype for name, cells in columns.items() if isinstance(cells.dtype, pd.CategoricalDtype)}
    label = [*map(str, as_list(settings.get("label")))]
    ordered = {name for name, kind in factors.items() if every_order_counts or kind.ordered}
    if ordered.intersection(label) and set(label) <= set(columns):
        parts = pd.DataFrame({name: columns[name] if name in ordered else _as_text(columns[name]) for name in label})
        present = parts.dropna().drop_duplicates().sort_values(label)
        classes = [JOINT.join(row) for row in zip(*(_as_text(cells) for _, cells in present.items()), strict=True)]
        if classes != natural_order(classes):
            settings = {"classes": {name: name for name in classes if name}} | settings
    taken = [str(own) for key in ("label", "id", "categorical", "ignore") for own in as_list(settings.get(key))]
    codes = [
        name
        for name, kind in factors.items()
        if any(looks_numeric(str(level)) for level in kind.categories)
        and name not in [*taken, *as_list(settings.get("features"))]
        and not any(fnmatchcase(name, pattern) for pattern in taken)
    ]
    return settings | {"ignore": [*as_list(settings.get("ignore")), *codes]} if codes else settings
