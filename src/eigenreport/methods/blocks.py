"""Rows as a stream of blocks, so that no method needs the whole table in memory."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Each call starts a new pass and yields values (n, p) with their class codes (n,).
Blocks = Callable[[], Iterator[tuple[Array, Array]]]

UNLABELLED = -1


def with_positions(blocks: Blocks) -> Iterator[tuple[slice, Array, Array]]:
    """Yield each block's values and codes, after the slice that they take up among all rows."""
    start = 0
    for values, codes in blocks():
        yield slice(start, start + len(codes)), values, codes
        start += len(codes)


def class_sums(values: Array, codes: Array, classes: int) -> Array:
    """Add up the labelled `values` (n, p) by class, into sums (K, p)."""
    return (codes == np.arange(classes)[:, None]).astype(float) @ values


def by_code(values: Array, codes: Array) -> Iterator[tuple[int, Array]]:
    """Yield each class code that occurs, with a copy of its rows of `values` (n, p)."""
    values = np.ascontiguousarray(values)  # `compress` is then several times faster than indexing with the mask
    for code in np.unique(codes[codes != UNLABELLED]):
        yield code, values.compress(codes == code, axis=0)
