"""A Parquet or Feather file, read in blocks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from eigenreport.base.messages import Refusal
from eigenreport.reading.cells.grid import Grid, Layout, Places, Source

BLOCK_CELLS = 1_000_000
PANDAS_INDEX = "__index_level_0__"


class ParquetTable(Source):
    """A Parquet file, or a Feather file with the same types, as a source of cells."""

    def __init__(self, path: Path, kind: str, skip_rows: int, encoding: str) -> None:
        """`encoding` is that of any text that is stored as bytes."""
        self.kind, self.encoding = kind, encoding
        self.path, self.skip_rows, self.places = path, skip_rows, Places("row", {})
        self.description = {"format": kind}
        pa.Table.from_pandas(pd.DataFrame({"": pd.PeriodIndex([], freq="D")}))  # makes pandas tell Arrow of its types
        with _opened(path, kind, 1) as (schema, _):
            names = schema.names
        # pandas saves its index last; it belongs first, unnamed, as row names are in other formats.
        self.order = sorted(range(len(names)), key=lambda at: names[at] != PANDAS_INDEX)
        self.own_names = [names[at].replace(PANDAS_INDEX, "") for at in self.order]
        indexes = [name for name in (schema.pandas_metadata or {}).get("index_columns", []) if name in names]
        self.id_name = indexes[0] if indexes and indexes[0] != PANDAS_INDEX else None
        self.metadata_names = [*indexes, *(own.name for own in schema if _counts_time(own.type))]
        self.head = next((grid.leading_records() for grid in self._grids(200 + skip_rows)), [])

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield the data rows, in blocks."""
        return self._grids(max(200, BLOCK_CELLS // len(layout.names)))

    def _grids(self, rows: int) -> Iterator[Grid]:
        done = 0
        with _opened(self.path, self.kind, rows) as (_, batches):
            for batch in batches:
                skip = max(0, self.skip_rows - done)
                if skip < len(batch):
                    columns = [_plain(batch.column(at).slice(skip), self.encoding) for at in self.order]
                    yield Grid(columns, np.arange(done + skip, done + len(batch)) + 1)
                done += len(batch)


def _counts_time(kind: pa.DataType) -> bool:
    return pa.types.is_duration(kind) or getattr(kind, "extension_name", "") == "pandas.period"


def _spelled(code: bytes) -> str:
    """Never as digits alone, which would pass for a number."""
    return str(UUID(bytes=code)) if len(code) == 16 else f"<{code.hex()}>"


def _decoded(cell: bytes, encoding: str) -> str:
    with suppress(UnicodeError):
        if b"\0" not in cell:
            return cell.decode(encoding)
    return _spelled(cell)


def _plain(column: pa.Array, encoding: str) -> pa.Array:
    stored = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if stored in (pa.binary(), pa.large_binary(), pa.binary_view()):
        return pa.array([cell and _decoded(cell, encoding) for cell in column.to_pylist()], pa.string())
    if isinstance(column.type, pa.BaseExtensionType) or pa.types.is_fixed_size_binary(column.type):
        # UUIDs, periods and intervals are stored as bytes or counts, which mean nothing as they are.
        cells = (_spelled(cell) if isinstance(cell, bytes) else cell for cell in column.to_pandas())
        return pa.array([None if pd.isna(cell) else str(cell) for cell in cells], pa.string())
    if pa.types.is_floating(column.type):  # NaN is a gap, also in a column of labels
        return pa.array(column.cast(pa.float64()).to_numpy(zero_copy_only=False), from_pandas=True)
    if pa.types.is_nested(column.type):
        return pa.array([None if cell is None else str(cell) for cell in column.to_pylist()], pa.string())
    return column if pa.types.is_integer(column.type) else column.cast(pa.string())


@contextmanager
def _opened(path: Path, kind: str, rows: int) -> Iterator[tuple[pa.Schema, Iterator[pa.RecordBatch]]]:
    """Open only while it is read, since Windows cannot replace or delete an open file."""
    try:
        if kind == "Parquet":
            with pq.ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
                yield file.schema_arrow, file.iter_batches(rows)
        else:
            with pa.OSFile(str(path)) as stream, pa.ipc.open_file(stream) as file:
                stored = map(file.get_batch, range(file.num_record_batches))
                yield file.schema, (own.slice(at, rows) for own in stored for at in range(0, len(own), rows))
    except (pa.ArrowException, OSError) as error:
        raise Refusal(f"The {kind} file cannot be read ({error}). Export it again.") from None
