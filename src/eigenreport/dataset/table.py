"""The rows of a dataset's parts as one stream of blocks."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base.messages import Progress, Refusal
from eigenreport.base.spelling import quoted
from eigenreport.dataset.features.selection import joint_census, positions
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.pipeline.preparation import OutsideDomain
from eigenreport.pipeline.rows import GROUP, Rows, gathered
from eigenreport.reading.cells.numbers import NumberFormat
from eigenreport.reading.part import Census, Part, Store, read_batches, values_of


@dataclass(frozen=True)
class Block:
    """Some rows of one part, with their ids and metadata."""

    part: Part
    features: Sequence[str]
    batch: pa.RecordBatch
    values: Array  # raw, with NaN for gaps
    codes: Array
    numbers: Array  # each row's number in the whole table, from 1
    design: Mapping[str, bool] = field(default_factory=dict)  # as in `Preparation`
    is_indicator: Array | None = None  # as in `Rows`

    def where(self, mask: Array) -> "Block":
        """Keep the rows that a mask, or an array of positions, picks."""
        batch = self.batch.filter(mask) if mask.dtype == bool else self.batch.take(mask)
        return replace(self, batch=batch, values=self.values[mask], codes=self.codes[mask], numbers=self.numbers[mask])

    def with_columns(self, columns: Mapping[str, pa.Array]) -> "Block":
        """Return the block with these stored columns replaced or added."""
        own = dict(zip(self.batch.schema.names, self.batch.columns, strict=True))
        return replace(self, batch=pa.record_batch(own | dict(columns)))

    @property
    def incomplete(self) -> Array:
        """Which rows (n,) have a gap."""
        return np.asarray(np.isnan(self.values).any(axis=1))

    @property
    def ids(self) -> pa.Array:
        """The id column or, without one, the rows' numbers."""
        return self.batch["id"] if "id" in self.batch.schema.names else pa.array(self.numbers).cast(pa.string())

    @property
    def labels(self) -> pa.Array:
        """Each row's label; empty where it has none."""
        return self.batch["label"] if "label" in self.part.keys else pa.repeat("", len(self.codes))

    @property
    def lines(self) -> Array:
        """Each row's place (n,) in its file."""
        return self.batch["line"].to_numpy()

    def source(self, row: int) -> str:
        """Name a row's file. A table that came from Python has none."""
        return str(self.batch["source"][row]) if self.part.stacked_origins else self.part.origin.get("source", "")

    def metadata(self, name: str) -> pa.Array:
        """Return a metadata column, as text."""
        if name not in self.part.metadata:  # empty in this file, text in another
            return pa.repeat("", len(self.codes))
        return self.batch[f"metadata_{self.part.metadata.index(name)}"]

    @property
    def texts(self) -> dict[str, pa.Array]:
        """The metadata, label, id and group columns, by name."""
        columns = {name: self.metadata(name) for name in self.part.metadata}
        return columns | {name: self.batch[key] for key, name in self.part.keys.items()}

    def column(self, spelling: str) -> pa.Array:
        """Return the column that a condition or a stage names, as text."""
        if spelling == GROUP:
            return self.batch["group"]
        if (name := self._name_of(spelling)) is None:  # `id`, where the ids are the rows' numbers
            return self.ids
        key = next((key for key, own in self.part.keys.items() if own == name), None)
        return self.batch[key] if key else self.metadata(name)

    def _name_of(self, spelling: str) -> str | None:
        return spelling if spelling in self.part.names_by_position.values() else self.part.named.get(spelling)

    def parsed(self, spelling: str) -> tuple[Array, Array]:
        """Read such a `column` as numbers (n,), with NaN for gaps, and say which cells (n,) are neither."""
        written = self.part.formats.get(self._name_of(spelling) or "", {"decimal": ".", "missing_values": []})
        if not len(self.codes):
            return np.zeros(0), np.zeros(0, bool)
        (numbers,), (is_word,), _ = NumberFormat.of(written).parse([self.column(spelling)], len(self.codes))
        return numbers, is_word

    def covariate(self, spelling: str) -> Array:
        """Return the numbers (n,) of a column that has a slope, refusing any other text."""
        numbers, is_word = self.parsed(spelling)
        for row in np.flatnonzero(is_word)[:1]:
            raise Refusal(
                f"In {self.place(row)}, {quoted(spelling)} holds {quoted(self.column(spelling)[row].as_py())}, where "
                "`adjust` needs a number, as in the fitted rows. Correct it, check `read.decimal`, or list it in "
                "`read.missing_values`."
            )
        return numbers

    def place(self, row: int, column: int | None = None) -> str:
        """Say where a row, or one of its features, stands in the user's file."""
        places, line = self.part.places, self.lines[row]
        name = "" if column is None else self.features[column]
        where = places.row(line) if column is None else places.cell(line, self.part.indicators.get(name, name))
        return f"{source}, {where}" if (source := self.source(row)) else where

    @property
    def rows(self) -> Rows:
        """The block as stages take it."""
        design = {
            name: self.covariate(name) if has_slope else self.column(name).to_numpy(zero_copy_only=False)
            for name, has_slope in self.design.items()
        }
        return Rows(self.values, self.codes, self.features, self.numbers, design, self.is_indicator)


@dataclass(frozen=True)
class Table:
    """The chosen `features` of all parts, with labels as codes into `classes`."""

    parts: Sequence[Part]
    stores: Sequence[Store]
    features: Sequence[str]
    classes: Sequence[str]
    drop_incomplete: bool
    design: Mapping[str, bool] = field(default_factory=dict)  # as in `Preparation`

    @classmethod
    def of_part(cls, part: Part, store: Store) -> "Table":
        """Make a table of all rows and numeric columns of one file, without classes."""
        return cls([part], [store], part.numeric, [], drop_incomplete=False)

    @property
    def size(self) -> int:
        """The number of rows, including those that have gaps."""
        return sum(part.rows for part in self.parts)

    @cached_property
    def is_indicator(self) -> Array:
        """Which features (p,) are the 0/1 features of categorical columns."""
        indicators = self.parts[0].indicators if self.parts else {}
        return np.array([name in indicators for name in self.features], bool)

    @property
    def measured(self) -> "Table":
        """The table without the 0/1 features of categorical columns."""
        return replace(self, features=list(compress(self.features, ~self.is_indicator)))

    @cached_property
    def census(self) -> Census:
        """The counts and extremes of the features, over all parts."""
        return joint_census(self.parts, self.features)

    def extremes(self) -> tuple[Array, Array]:
        """Return each feature's lowest and highest value (p,) among all rows, or NaN if it has none."""
        return self.census.low, self.census.high

    def without(self, features: Container[str]) -> "Table":
        """Return the table without these features."""
        return replace(self, features=[name for name in self.features if name not in features])

    def column_of(self, feature: str) -> str:
        """Name the column of the user's file that a feature comes from."""
        return self.parts[0].indicators.get(feature, feature)

    def all_blocks(self) -> Iterator[Block]:
        """Yield every row in blocks, including those that are dropped for gaps."""
        classes, done = pa.array(self.classes, pa.string()), 0
        progress, rows = Progress("Passing through the rows"), self.size
        # Merging summaries costs features cubed, so a block should be a few times taller than wide if it can be.
        height = 4 * len(self.features) if rows > 2 * len(self.features) else 1
        is_indicator = self.is_indicator if self.is_indicator.any() else None
        for part, store in zip(self.parts, self.stores, strict=True):
            columns = None if part.numeric == self.features else positions(part.numeric, self.features)
            for batch in read_batches(store, at_least=height):
                values = values_of(batch)
                codes = np.full(len(batch), UNLABELLED)
                if "label" in part.keys:
                    codes = pc.index_in(batch["label"], classes).fill_null(UNLABELLED).to_numpy().astype(int)
                numbers = np.arange(done + 1, done + len(batch) + 1)
                progress.reach(done / rows)
                done += len(batch)
                values = values if columns is None else values.take(columns, axis=1)
                texts = batch.drop_columns("values")
                yield Block(part, self.features, texts, values, codes, numbers, self.design, is_indicator)

    def kept_blocks(self, is_kept: Callable[[Block], Array] | None) -> Iterator[Block]:
        """Yield every block, with only the rows that `is_kept` picks from it, if that is given."""
        return (block.where(is_kept(block)) if is_kept else block for block in self.all_blocks())

    def blocks(self) -> Iterator[Block]:
        """Yield the rows that are analysed, in blocks."""
        for block in self.all_blocks():
            if self.drop_incomplete and (block.part.census.numbers < block.part.rows).any():
                block = block.where(~block.incomplete)
            if len(block.codes):
                yield block

    def numbered_blocks(self) -> Iterator[tuple[slice, Block]]:
        """Yield each block of analysed rows, after the positions that it takes among them."""
        start = 0
        for block in self.blocks():
            yield slice(start, start + len(block.codes)), block
            start += len(block.codes)

    def words_in(self, column: str) -> list[str]:
        """List the distinct cells of a column that a stage names which are neither numbers nor gaps."""
        words = (block.column(column).filter(block.parsed(column)[1]).unique() for block in self.all_blocks())
        return list(dict.fromkeys(word for own in words for word in own.to_pylist()))

    def codes(self) -> Array:
        """Return the class codes (n,) of the analysed rows."""
        return np.concatenate([block.codes.astype(np.int16) for block in self.blocks()])

    def raw(self) -> Iterator[Rows]:
        """Yield the analysed rows as they are before any stage."""
        return gathered(block.rows for block in self.blocks())

    @contextmanager
    def naming_places(self) -> Iterator[None]:
        """Give a stage's refusal, which knows a row only by its number, that row's place in the user's file."""
        try:
            yield
        except OutsideDomain as fault:
            block = next(block for block in self.all_blocks() if fault.number in block.numbers)
            column = None if fault.feature is None else list(self.features).index(fault.feature)
            place = block.place(int(np.argmax(block.numbers == fault.number)), column)
            raise Refusal(f"In {place}: {fault.reason}") from None
