"""What stages work on: blocks of rows that know their features and where they came from."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eigenreport.methods.blocks import Array, Blocks

CELLS_IN_MEMORY = 12_000_000
FEWEST_CELLS = 250_000  # in a block that is worth the fixed cost of a step
GROUP = "validation.group"  # the key of that column in `Rows.design`


@dataclass(frozen=True)
class Rows:
    """A block of n rows and p features."""

    values: Array  # (n, p), with NaN for gaps
    codes: Array  # (n,) class codes
    features: Sequence[str]
    numbers: Array  # (n,) each row's number in its table, from 1, for messages
    design: Mapping[str, Array] = field(default_factory=dict)  # what stages read: text, or floats for a slope
    is_indicator: Array | None = None  # (p,) which features mark the levels of categorical columns; None if none do

    @classmethod
    def of(cls, values: Array, codes: Array | None = None, features: Sequence[str] | None = None) -> "Rows":
        """Make one block of a whole table, which is unlabelled without `codes`."""
        codes = np.full(len(values), -1) if codes is None else codes
        names = [f"column_{at + 1}" for at in range(values.shape[1])] if features is None else features
        return cls(values, codes, names, np.arange(1, len(values) + 1))

    def where(self, mask: Array | slice) -> "Rows":
        """Take the rows at which `mask` (n,) is true, or a slice of them."""
        design = {name: cells[mask] for name, cells in self.design.items()}
        return Rows(self.values[mask], self.codes[mask], self.features, self.numbers[mask], design, self.is_indicator)

    def of_columns(self, columns: Array) -> "Rows":
        """Take the features at these positions."""
        is_indicator = None if self.is_indicator is None else self.is_indicator[columns]
        features = [self.features[at] for at in columns]
        return replace(self, values=self.values[:, columns], features=features, is_indicator=is_indicator)

    def measured(self) -> "Rows":
        """Leave out the 0/1 features of categorical columns."""
        return self if self.is_indicator is None else self.of_columns(np.flatnonzero(~self.is_indicator))


# Each call starts a new pass over the same rows.
Stream = Callable[[], Iterator[Rows]]


@dataclass(frozen=True)
class Held:
    """A stream that is in memory. What is derived from it is computed once, and not on every pass."""

    rows: Rows

    def __call__(self) -> Iterator[Rows]:
        return iter([self.rows])


def joined(stream: Stream) -> Rows:
    """Join all blocks of a stream into one."""
    first, *others = blocks = list(stream())
    if not others:
        return first
    return Rows(
        np.concatenate([rows.values for rows in blocks]),
        np.concatenate([rows.codes for rows in blocks]),
        first.features,
        np.concatenate([rows.numbers for rows in blocks]),
        {name: np.concatenate([rows.design[name] for rows in blocks]) for name in first.design},
        first.is_indicator,
    )


def gathered(blocks: Iterable[Rows]) -> Iterator[Rows]:
    """Join small blocks, such as those of files with one sample each, until they have FEWEST_CELLS."""
    held, cells = list[Rows](), 0
    for rows in blocks:
        held.append(rows)
        cells += rows.values.size
        if cells >= FEWEST_CELLS:
            yield joined(held.__iter__)
            held, cells = [], 0
    if held:
        yield joined(held.__iter__)


def indicators_of(stream: Stream) -> Array | None:
    """Return the `is_indicator` that all blocks of a stream share."""
    return next(stream()).is_indicator


def held_if_small(stream: Stream, cells: int) -> Stream:
    """Read a stream into memory if its `cells` fit, so that later passes need not read it again."""
    return Held(joined(stream)) if cells <= CELLS_IN_MEMORY else stream


def in_pieces(rows: Rows, cells: int) -> Stream:
    """Cut rows into blocks of about so many `cells`, so that what is derived from them is computed only when read."""
    step = max(1, cells // rows.values.shape[1])
    return lambda: (rows.where(slice(at, at + step)) for at in range(0, len(rows.codes), step))


def mapped(stream: Stream, change: Callable[[Rows], Rows]) -> Stream:
    """Apply `change` to each block of a stream."""
    return Held(change(stream.rows)) if isinstance(stream, Held) else lambda: map(change, stream())


def select(stream: Stream, wanted: Array) -> Stream:
    """Keep the rows where the mask `wanted`, which spans all blocks, is true."""
    if isinstance(stream, Held):
        return Held(stream.rows.where(wanted))

    def chosen() -> Iterator[Rows]:
        start = 0
        for rows in stream():
            mask = wanted[start : start + len(rows.codes)]
            start += len(mask)
            if mask.any():
                yield rows.where(mask)

    return chosen


def as_one_class(stream: Stream) -> Stream:
    """Give every row of a stream the class code 0."""
    return mapped(stream, lambda rows: replace(rows, codes=np.zeros_like(rows.codes)))


def as_blocks(stream: Stream) -> Blocks:
    """Strip a stream to the bare values and codes that the methods take."""
    return lambda: ((rows.values, rows.codes) for rows in stream())
