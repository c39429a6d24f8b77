"""One parsed file: its rows as Arrow batches, and the facts that reading found."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import Places
from eigenreport.reading.cells.notation import Notation
from eigenreport.reading.remarks import Remarks


@dataclass(frozen=True)
class Census:
    """Counts and extremes, with an entry for each column."""

    numbers: Array
    low: Array
    high: Array
    whole: Array  # only whole numbers
    rising: Array  # whole, and each above the one before
    total: Array
    last: Array

    @classmethod
    def of(cls, values: Array) -> "Census":
        """Take the census of a block of values (p, n)."""
        present = ~np.isnan(values)
        # Few columns are whole in their first rows, and only those need a full look.
        whole = ~np.any(values[:, :8] % 1 > 0, axis=1)
        whole[whole] = ~np.any(np.floor(values[whole]) < values[whole], axis=1)
        rising = whole.copy()
        rising[whole] = np.all(np.diff(values[whole], axis=1) > 0, axis=1) & present[whole].all(axis=1)
        low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
        total = values.sum(axis=1) if present.all() else np.nansum(values, axis=1)
        return cls(np.count_nonzero(present, axis=1), low, high, whole, rising, total, values[:, -1].copy())

    def followed_by(self, other: "Census", *, same_file: bool = True) -> "Census":
        """Return the census of these rows and then the `other` ones."""
        goes_on = other.low > self.last if same_file else True
        return Census(
            self.numbers + other.numbers,
            np.fmin(self.low, other.low),
            np.fmax(self.high, other.high),
            self.whole & other.whole,
            self.rising & other.rising & goes_on,
            self.total + other.total,
            other.last,
        )

    def of_columns(self, columns: Sequence[int]) -> "Census":
        """Return the census of just these columns."""
        chosen = np.asarray(columns, int)
        return Census(*(getattr(self, field.name)[chosen] for field in fields(self)))


@dataclass
class Part:
    """What reading one file found, or a stack of files, apart from the rows."""

    rows: int
    columns: list[str]
    unnamed: list[str]  # the columns that we had to name
    headed: bool
    numeric: list[str]  # the columns of the stored values, in order
    chosen: bool
    census: Census
    keys: dict[str, str]  # which columns are the label, the id and the group
    metadata: list[str]
    left_out: dict[str, str]  # the columns that a setting keeps from being features, and which
    named: dict[str, str]  # the columns that conditions and stages look at, by how the settings spell them
    label_parts: list[str]
    labels: dict[str, int]
    below_limit: dict[str, int]  # how many of a column's values were detection limits
    annotations: dict[str, list[str]]  # what is known of the features, for each of `numeric`
    sheet_ids: list[str]
    places: Places
    origin: dict[str, str]
    remarks: Remarks
    program: str = ""  # that wrote the file, as `known_programs` names it
    declared: dict[str, str] = field(default_factory=dict)  # numeric columns that the format calls dates or nominal
    words: dict[str, list[str]] = field(default_factory=dict)  # some cells of each column that was found to be text
    # By numeric column, the cells that are no numbers. They are refused unless `rows` removes their rows.
    stray_cells: dict[str, list[str]] = field(default_factory=dict)
    stray_lines: dict[str, list[int]] = field(default_factory=dict)
    # A categorical column is read as codes into its `levels`. Validation puts 0/1 features in its place.
    levels: dict[str, list[str]] = field(default_factory=dict)
    indicators: dict[str, str] = field(default_factory=dict)  # those features, each with its column
    repeats: list[str] = field(default_factory=list)  # columns that were summed or averaged into another
    # The notation and `missing_values` of each of the `named` columns, by its name.
    formats: dict[str, dict[str, Any]] = field(default_factory=dict)
    notation: Notation = field(default_factory=Notation)
    # The `origin` of each file, if several were stacked. The stored rows then name theirs in a column `source`.
    stacked_origins: list[dict[str, str]] = field(default_factory=list)

    @property
    def origins(self) -> list[dict[str, str]]:
        """Return the `origin` of each file that gave rows."""
        return self.stacked_origins or [self.origin]

    @property
    def names_by_position(self) -> dict[str, str]:
        """Return those of the `named` columns that the settings give by a position."""
        return {spelling: name for spelling, name in self.named.items() if spelling.isdecimal() and spelling != name}


@dataclass(frozen=True)
class ParsedFiles:
    """The parts that one job has read. Their rows follow each other in one Arrow file."""

    parts: list[Part]
    starts: list[int]  # in bytes


class ArrowFile:
    """A part's rows on disk, as an Arrow stream that begins at the byte `start`."""

    def __init__(self, path: str | Path, start: int = 0) -> None:
        self.path, self.start = str(path), start

    def write(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Replace all that the file holds from `start` on."""
        with open(self.path, "ab") as before:
            before.truncate(self.start)
        with pa.OSFile(self.path, "ab") as file, ExitStack() as closing:
            writer = None
            for batch in batches:
                writer = writer or closing.enter_context(pa.ipc.new_stream(file, batch.schema))
                writer.write(batch)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        with pa.OSFile(self.path) as file:  # not mapped: mapped pages would count as our memory
            file.seek(self.start)
            yield from pa.ipc.open_stream(file) if file.size() > self.start else []


class InMemory(list[pa.RecordBatch]):
    """A part's rows, for a table that came from Python."""

    def write(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Replace the rows."""
        self[:] = batches


Store = ArrowFile | InMemory


def batch_of(lines: Array, keys: Mapping[str, pa.Array], metadata: Sequence[pa.Array], values: Array) -> pa.RecordBatch:
    """Pack a block for storing. A row's `values` (n, p) become one list, so width costs no bookkeeping."""
    columns = {"line": pa.array(lines), **keys, **{f"metadata_{at}": cells for at, cells in enumerate(metadata)}}
    return pa.record_batch(columns | {"values": _as_lists(values)})


def with_values(batch: pa.RecordBatch, values: Array) -> pa.RecordBatch:
    """Return a stored batch with other numbers (n, p)."""
    return batch.drop_columns("values").append_column("values", _as_lists(values))


def _as_lists(values: Array) -> pa.Array:
    return pa.LargeListArray.from_arrays(np.arange(len(values) + 1) * values.shape[1], values.ravel())


def read_batches(store: Store, at_least: int = 1) -> Iterator[pa.RecordBatch]:
    """Yield the stored batches, joined until each has `at_least` rows."""
    held: list[pa.RecordBatch] = []
    for batch in store:
        held.append(batch)
        if sum(map(len, held)) >= at_least:
            batch, held = batch if len(held) == 1 else pa.concat_batches(held), []
            yield batch
    if held:
        batch, held = held[0] if len(held) == 1 else pa.concat_batches(held), []
        yield batch


def values_of(batch: pa.RecordBatch) -> Array:
    """Return a stored batch's numbers (n, p)."""
    return batch["values"].flatten().to_numpy().reshape(len(batch), -1)
