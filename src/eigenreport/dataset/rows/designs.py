"""Reading the study's design from the columns that the settings name."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from eigenreport.base.messages import Refusal
from eigenreport.dataset.table import Block, Table
from eigenreport.design.design import Design
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.pipeline.stages.removal import level_name


def design_of(fitted: Table, test: Table | None = None) -> Design:
    """Read the design of the fitted rows, followed by those of any `rows.test`."""
    tables = [fitted] if test is None else [fitted, test]
    codes = [table.codes() for table in tables]
    groups = None
    if "group" in fitted.parts[0].keys:
        _refuse_rows_without_group(fitted)
        groups = _numbered_cells(tables, lambda block: block.batch["group"])
    blocks = {name: _numbered_cells(tables, _column(name), level_name) for name in fitted.design}
    is_test = None if test is None else np.repeat([False, True], [len(side) for side in codes])
    return Design(np.concatenate(codes), groups, blocks, is_test)


def _column(name: str) -> Callable[[Block], pa.Array]:
    return lambda block: block.column(name)


def _numbered_cells(
    tables: Sequence[Table], cells_of: Callable[[Block], pa.Array], name_of: Callable[[str], str] = str
) -> Array:
    """As `numbered`, without holding a whole column's text. Cells are one level if `name_of` gives them one name."""
    seen: dict[str, int] = {}
    numbers = []
    for table in tables:
        for block in table.blocks():
            coded = cells_of(block).dictionary_encode()
            levels = [seen.setdefault(name_of(cell), len(seen)) for cell in coded.dictionary.to_pylist()]
            numbers.append(np.array(levels, np.int32)[coded.indices.to_numpy()])
    rank_by_name = np.argsort([seen[name] for name in sorted(seen)]).astype(np.int32)
    return rank_by_name[np.concatenate(numbers)]


def _refuse_rows_without_group(table: Table) -> None:
    for block in table.blocks():
        is_empty = block.batch["group"].to_numpy(zero_copy_only=False) == ""
        for row in np.flatnonzero(is_empty & (block.codes != UNLABELLED))[:1]:
            raise Refusal(f"In {block.place(row)}, the `validation.group` column is empty. Give the row a group.")
