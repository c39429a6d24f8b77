"""`categorical`: a 0/1 feature for each level that the fitted rows have."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import pyarrow as pa

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.dataset.account import Account
from eigenreport.dataset.features.selection import positions
from eigenreport.dataset.part_summary import refuse_too_large
from eigenreport.dataset.rows.partition import NewStore
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.levels import (
    Levels,
    indicator_columns,
    indicator_name,
    natural_order,
    refuse_too_many_levels,
)
from eigenreport.reading.part import Census, Part, Store, values_of, with_values

BLOCK_CELLS = 8_000_000
FEW_LEVELS = 10  # so many are no sign of a measurement, however small the table


def levels_of_files(parts: Sequence[Part]) -> dict[str, list[str]]:
    """Gather each categorical column's levels from all the files."""
    levels = {}
    for column in parts[0].levels:
        in_any_file = {level for part in parts for level in part.levels.get(column, [])}
        levels[column] = natural_order(sorted(in_any_file))
        refuse_too_many_levels(column, levels[column])
    return levels


def with_indicators(table: Table, levels: Levels, new_store: NewStore) -> Table:
    """Put 0/1 features in place of the codes of the table's categorical columns."""
    if not levels:
        return table
    for part in table.parts:
        for column in set(levels).symmetric_difference(part.levels):
            raise Refusal(f"`categorical` takes {listing([column])} in only some of the files. Give it by name.")
    features = [name for name in table.features if name not in levels]
    features += [indicator_name(column, level) for column, names in levels.items() for level in names]
    uses = Counter([*features, *set(table.parts[0].numeric).difference(table.features)])
    if clashing := [name for name, count in uses.items() if count > 1]:
        raise Refusal(f"`categorical` makes a feature {listing(clashing[:1])}, but there is one already. Rename it.")
    refuse_too_large(table.size, len(features))
    stores = [new_store(f"levels_{at:05}") for at in range(len(table.parts))]
    parts = [
        expanded(part, source, levels, target)
        for part, source, target in zip(table.parts, table.stores, stores, strict=True)
    ]
    return replace(table, parts=parts, stores=stores, features=features)


def expanded(part: Part, source: Store, levels: Levels, target: Store) -> Part:
    """Copy one file's rows, with a 0/1 feature for each of `levels`. A row of another level has 0 in all of them."""
    indicators = indicator_columns(levels)
    measured = [name for name in part.numeric if name not in levels]
    origins = positions(part.numeric, [*measured, *indicators.values()])
    # A new table may spell one level in several ways, so each code stands for the first that has its name.
    first_codes = {column: np.array([own.index(level) for level in own]) for column, own in part.levels.items()}
    marked_codes = [
        part.levels[column].index(level) if level in part.levels[column] else -1
        for column, names in levels.items()
        for level in names
    ]
    respelled = [
        (at, first_codes[column])
        for at, column in enumerate(indicators.values())
        if len(set(part.levels[column])) < len(part.levels[column])
    ]
    height = max(1, BLOCK_CELLS // max(1, len(origins)))
    census: Census | None = None

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal census
        for batch in (whole.slice(start, height) for whole in source for start in range(0, len(whole), height)):
            values = values_of(batch).take(origins, axis=1)
            codes = values[:, len(measured) :]
            for at, firsts in respelled:
                is_known = ~np.isnan(codes[:, at])
                codes[is_known, at] = firsts[codes[is_known, at].astype(int)]
            codes[:] = np.where(np.isnan(codes), np.nan, codes == marked_codes)
            census = census.followed_by(Census.of(values.T)) if census else Census.of(values.T)
            yield with_values(batch, values)

    target.write(batches())
    assert census is not None
    annotations = {name: [cells[at] for at in origins] for name, cells in part.annotations.items()}
    numeric = [*measured, *indicators]
    return replace(part, numeric=numeric, census=census, annotations=annotations, levels={}, indicators=indicators)


def new_levels(values: Array, features: Sequence[str], levels: Levels) -> Array:
    """Say, for each row of `values` (n, p) and each categorical column (n, c), whether it has none of the `levels`."""
    if not levels:
        return np.zeros((len(values), 0), bool)
    starts = np.cumsum([0, *map(len, levels.values())])[:-1]
    marks = values[:, positions(features, list(indicator_columns(levels)))]
    return np.asarray(np.add.reduceat(marks, starts, axis=1) < 1 - 1e-9)  # means of replicates add up to 1 too


def with_fitted_levels(fitted: Table, account: Account) -> Table:
    """Leave out the features of levels that only rows outside the fit have."""
    indicators = fitted.parts[0].indicators
    if not indicators:
        return fitted
    # A column without any value stays for now, so that it is left out as empty.
    is_absent = fitted.is_indicator & (fitted.census.high == 0)
    fitted = replace(fitted, features=list(compress(fitted.features, ~is_absent)))
    sizes = Counter(indicators[name] for name in fitted.features if name in indicators)
    account.add("categorical", features=len(fitted.features), columns=list(sizes), levels=sizes.total())
    if crowded := [column for column, size in sizes.items() if size > max(FEW_LEVELS, fitted.size / 2)]:
        account.warnings.append(
            f"`categorical` takes {listing(crowded)}, with fewer than two rows for each level. If that is a "
            "measurement or a name, leave it out of `categorical`."
        )
    return fitted


def constant_indicators(table: Table) -> dict[str, str]:
    """Find the 0/1 features that are constant in the analysed rows, as when a level's only row has a gap."""
    if not table.is_indicator.any():
        return {}
    low, high = np.full((2, len(table.features)), np.nan)
    for block in table.blocks():
        low, high = np.fmin(low, np.fmin.reduce(block.values)), np.fmax(high, np.fmax.reduce(block.values))
    return dict.fromkeys(compress(table.features, table.is_indicator & (low == high)), "constant")


def levels_among(table: Table) -> dict[str, list[str]]:
    """List the levels that have a feature in the table, by column."""
    levels: dict[str, list[str]] = {}
    for name in compress(table.features, table.is_indicator):
        column = table.column_of(name)
        levels.setdefault(column, []).append(name.removeprefix(indicator_name(column, "")))
    return levels
