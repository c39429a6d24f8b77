"""Each held-out row's results as an Arrow file. They arrive fold by fold, and are read back in the table's order."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from eigenreport.methods.blocks import Array

CELLS_AT_A_TIME = 1_000_000


class RowResults(NamedTuple):
    """What the folds found for a run of m rows. A row that was not tested has the fold -1, and NaN."""

    fold: Array  # (m,)
    log_joint: Array  # (m, K) the log of prior times density, up to a constant for each row
    scores: Array  # (m, axes)

    @property
    def predicted(self) -> Array:
        """Each row's class code (m,), or -1."""
        return np.where(self.fold < 0, -1, self.log_joint.argmax(axis=1))


def schema_for(classes: int, axes: int) -> pa.Schema:
    """Name the file's columns. `position` is a row's among the fitted ones."""
    lists = {"log_joint": pa.list_(pa.float64(), classes), "scores": pa.list_(pa.float64(), axes)}
    return pa.schema({"position": pa.int64(), "fold": pa.int64(), **lists})


def as_batch(positions: Array, results: RowResults) -> pa.RecordBatch:
    """Put the `results` of the rows at `positions` into the file's columns."""
    lists = [pa.FixedSizeListArray.from_arrays(own.ravel(), own.shape[1]) for own in results[1:]]
    schema = schema_for(results.log_joint.shape[1], results.scores.shape[1])
    return pa.record_batch([positions, results.fold, *lists], schema=schema)


class HeldOutFile:
    """Reads such a file, or its bytes in memory, a few batches at a time."""

    def __init__(self, source: Path | pa.Buffer) -> None:
        self.source = source
        with self._opened() as reader:
            self.classes, self.axes = (reader.schema.field(name).type.list_size for name in ("log_joint", "scores"))
        with self._opened(included_fields=[0]) as reader:
            positions = (reader.get_batch(at)["position"].to_numpy() for at in range(reader.num_record_batches))
            self.spans = np.array([(own.min(), own.max()) for own in positions], int).reshape(-1, 2)

    @contextmanager
    def _opened(self, **options: list[int]) -> Iterator[pa.ipc.RecordBatchFileReader]:
        with pa.input_stream(self.source) as file:
            yield pa.ipc.open_file(file, options=pa.ipc.IpcReadOptions(**options))

    def read(self, where: slice) -> RowResults:
        """Gather the results of a run of rows."""
        rows = where.stop - where.start
        results = RowResults(
            np.full(rows, -1), np.full((rows, self.classes), np.nan), np.full((rows, self.axes), np.nan)
        )
        with self._opened() as reader:
            for at in np.flatnonzero((self.spans[:, 0] < where.stop) & (self.spans[:, 1] >= where.start)):
                batch = reader.get_batch(at)
                places = batch["position"].to_numpy() - where.start
                is_wanted = (places >= 0) & (places < rows)
                cells = [batch["fold"], batch["log_joint"].flatten(), batch["scores"].flatten()]
                for column, own in zip(results, cells, strict=True):
                    column[places[is_wanted]] = own.to_numpy().reshape(len(batch), *column.shape[1:])[is_wanted]
        return results

    def blocks(self, rows: int) -> Iterator[RowResults]:
        """Gather the results of all the table's `rows`, block by block."""
        size = max(1, CELLS_AT_A_TIME // (self.classes + self.axes))
        return (self.read(slice(start, min(start + size, rows))) for start in range(0, rows, size))
