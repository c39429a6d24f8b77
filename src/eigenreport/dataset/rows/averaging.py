"""`rows.average`: technical replicates become the mean of their raw values."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, literal, quoted
from eigenreport.dataset.account import Account
from eigenreport.dataset.table import Block, Table


def averaged(
    groups: Mapping[str, Iterator[Block]], whole: Table, column: str, removed: Mapping[str, str], account: Account
) -> dict[str, Iterator[Block]]:
    """Average the replicates within each group of blocks: the fitted rows, and those that are set aside.

    `removed` gives the transform of each column whose effect is subtracted.
    """
    if (cells := whole.size * len(whole.features)) > limits.AVERAGED_CELLS:
        raise Refusal(
            f"`rows.average` holds the table in memory, and so may have {limits.AVERAGED_CELLS:,} values; this one has "
            f"{cells:,}. Choose fewer `features`."
        )
    held = {name: [block for block in blocks if len(block.codes)] for name, blocks in groups.items()}
    values = {
        name: {cell for block in blocks for cell in block.column(column).to_pylist()} for name, blocks in held.items()
    }
    if both := sorted(values["fitted"].intersection(values.get("test", ())) - {""}):
        raise Refusal(
            f"The replicates of {listing(both)} in {quoted(column)} lie both in `rows.test` and among the fitted rows. "
            "Choose the test set by that column, so that it is truly unseen."
        )
    for name, transform in removed.items():
        _refuse_mixed_levels(held["fitted"], column, name, transform)
    account.replicates = Counter(cell for block in held["fitted"] for cell in block.column(column).to_pylist() if cell)
    return {name: _means(blocks, column) for name, blocks in held.items()}


def _refuse_mixed_levels(blocks: list[Block], column: str, name: str, transform: str) -> None:
    """A mean of rows from several batches belongs to none, so no batch's effect could be taken from it."""
    shared, levels = ([cell for block in blocks for cell in block.column(own).to_pylist()] for own in (column, name))
    kinds = pd.Series(levels).groupby(np.array(shared), sort=False).nunique().drop("", errors="ignore")
    if mixed := kinds.index[kinds > 1].tolist():
        raise Refusal(
            f"`rows.average` would join rows that differ in {quoted(name)}: those of {listing(mixed)}. It comes before "
            f"`{transform}`, which needs one value for each mean. Take {quoted(name)} out of `{transform}`; or keep "
            f"the rows apart, with `validation.group: {literal(column)}` in place of `rows.average`."
        )


def _means(blocks: list[Block], column: str) -> Iterator[Block]:
    """Each mean stands where its first replicate did. A row without a value in the `column` stays as it is."""
    shared = np.concatenate([block.column(column).to_numpy(zero_copy_only=False) for block in blocks])
    codes, _ = pd.factorize(np.where(shared == "", np.arange(len(shared)), shared))
    is_first = ~pd.Series(codes).duplicated().to_numpy()
    means = pd.DataFrame(np.concatenate([block.values for block in blocks])).groupby(codes).mean().to_numpy()

    def differs(cells: list[pa.Array]) -> np.ndarray:
        return pd.Series(pa.concat_arrays(cells).to_pylist()).groupby(codes).nunique().to_numpy() > 1

    for key, name in blocks[0].part.keys.items():
        if key != "id" and (mixed := differs([block.batch[key] for block in blocks])).any():
            raise Refusal(
                f"`rows.average` would join rows that differ in their {key}, {quoted(name)}: those of "
                f"{listing(shared[is_first][mixed])}. Correct them, or average by another column."
            )
    names = {name for block in blocks for name in block.part.metadata}
    varying = {name: differs([block.metadata(name) for block in blocks]) for name in names}
    start = 0
    for block in blocks:
        where = slice(start, start := start + len(block.codes))
        firsts, own, value = block.where(is_first[where]), codes[where][is_first[where]], shared[where][is_first[where]]
        # Metadata that differ among the replicates say nothing of their mean.
        columns = {
            f"metadata_{at}": np.where(varying[name][own], "", firsts.metadata(name).to_pylist())
            for at, name in enumerate(block.part.metadata)
        }
        columns["id"] = np.where(value == "", firsts.ids.to_pylist(), value)
        yield replace(firsts, values=means[own]).with_columns(
            {name: pa.array(cells.tolist(), pa.string()) for name, cells in columns.items()}
        )
