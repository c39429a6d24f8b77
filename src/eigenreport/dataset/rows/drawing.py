"""`rows.test` as a share: a seeded draw from each class, which splits no group and no set of replicates."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import quoted
from eigenreport.dataset.table import Block
from eigenreport.methods.blocks import UNLABELLED, Array

UNITS_LEFT = 2  # of each class, so that a fold which holds one out still knows the class


def drawn_numbers(blocks: Iterable[Block], share: float, seed: int, group: str, average: str) -> Array:
    """Draw the test rows from the `blocks`, and give their numbers. `group` and `average` name columns, or are ""."""
    numbers, labels, groups, replicates = [], [], [], []
    for block in blocks:
        numbers.append(block.numbers)
        labels.append(block.labels)
        groups += [block.batch["group"]] if group else []
        replicates += [block.column(average)] if average else []
    rows = np.concatenate(numbers)
    codes = _numbered(labels)
    if np.all(codes == UNLABELLED):  # a table without labels is one class
        codes = np.zeros(len(rows), int)
    units = np.arange(len(rows))
    if average:
        sets = _numbered(replicates)
        units = np.where(sets < 0, len(rows) + units, sets)
        codes[pd.Series(units).duplicated().to_numpy()] = UNLABELLED  # replicates count once, as their mean will
    if group:
        units = _numbered(groups)
        codes[units < 0] = UNLABELLED  # such a row stays, and is refused among the fitted ones
    is_drawn = draw(codes, units, share, seed)
    if not is_drawn.any():
        unit = f"values of {quoted(group or average)}" if group or average else "rows"
        raise Refusal(
            f"`rows.test` finds nothing to draw, since each class keeps {UNITS_LEFT} {unit} for the fit. Take it out: "
            "the cross-validation tests every row."
        )
    return rows[is_drawn]


def draw(codes: Array, units: Array, share: float, seed: int) -> Array:
    """Mark (n,) whole `units` of rows, which hold about that `share` of each class.

    The classes draw in turn, from the one in fewest units, and each settles all the units in which it occurs.
    """
    distinct, units = np.unique(units, return_inverse=True)
    units = np.random.default_rng(seed).permutation(len(distinct))[units]
    classes = [np.unique(units[codes == code], return_counts=True) for code in np.unique(codes[codes != UNLABELLED])]
    is_drawn, is_settled = np.zeros((2, len(distinct)), bool)
    for members, _ in classes:
        is_settled[members[-UNITS_LEFT:]] = True
    for members, sizes in sorted(classes, key=lambda own: len(own[0])):
        is_free, so_far = ~is_settled[members], sizes[is_drawn[members]].sum()
        totals = so_far + np.cumsum(np.append(0, sizes[is_free]))
        # Any rows are better than none, for then the class would go untested.
        count = np.where(totals > 0, np.abs(totals - share * sizes.sum()), np.inf).argmin()
        is_drawn[members[is_free][:count]] = True
        is_settled[members] = True
    return is_drawn[units]


def _numbered(cells: list[pa.Array]) -> Array:
    """A code (n,) for each text, in the order of their first rows, and -1 for an empty cell."""
    texts = pa.chunked_array(cells).to_pandas()
    return pd.factorize(texts.mask(texts == ""))[0]
