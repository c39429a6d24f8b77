"""Missing values: refusing them, dropping their rows, or saying how they were filled."""

from collections.abc import Iterator
from itertools import compress, islice

import numpy as np
import pyarrow as pa

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.dataset.features.selection import positions
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.preparation import IMPUTATIONS


class TooManyGaps(Refusal):
    """Dropping incomplete rows would lose most of them."""

    def __init__(self, message: str, table: Table) -> None:
        super().__init__(message)
        self.table = table


def gaps_by_feature(table: Table) -> Array:
    """How many rows (p,) lack each feature."""
    return np.sum(
        [part.rows - part.census.numbers[positions(part.numeric, table.features)] for part in table.parts], axis=0
    )


def gap_counts(table: Table) -> dict[str, int]:
    """The columns that have gaps, worst first. A categorical one counts once."""
    counts = gaps_by_feature(table)
    order = np.argsort(-counts, kind="stable")
    return {table.column_of(table.features[at]): int(counts[at]) for at in order if counts[at]}


def dropped_rows(table: Table) -> Iterator[list[pa.Array]]:
    """For each block, the ids, places, missing features and reason of the rows that are dropped for gaps."""

    def gaps_of(row: Array) -> str:
        columns = list(dict.fromkeys(map(table.column_of, compress(table.features, np.isnan(row)))))
        names = ", ".join(columns[:20])
        return f"{names} and {len(columns) - 20} more" if len(columns) > 20 else names

    for whole in table.all_blocks() if table.drop_incomplete and gap_counts(table) else []:
        block = whole.where(whole.incomplete)
        places = [block.place(row) for row in range(len(block.codes))]
        gaps = pa.array(map(gaps_of, block.values), pa.string())
        yield [block.ids, pa.array(places, pa.string()), gaps, pa.repeat("missing values", len(places))]


def refuse_any_gap(table: Table) -> None:
    """For `missing: error`."""
    for block in table.all_blocks() if gap_counts(table) else []:
        for row, column in np.argwhere(np.isnan(block.values))[:1]:
            raise Refusal(
                f"A value is missing in {block.place(row, column)}, and `missing` is `error`. "
                "Fill it in, or set `missing` to drop, mean, median or half-minimum."
            )


def refuse_unfillable(table: Table) -> None:
    """For `missing: half-minimum`, which makes sense only for amounts."""
    _, highest = table.extremes()
    if names := list(compress(table.features, (gaps_by_feature(table) > 0) & (highest <= 0))):
        raise Refusal(
            f"`missing: half-minimum` needs a value above 0 in each feature with gaps, and there is none in "
            f"{listing(names)}. It is for amounts; for values that are logs already, use `median`."
        )


def refuse_dropping_most(table: Table, rows_used: int) -> None:
    """Refuse a table that loses more than half of its rows for their gaps."""
    gaps, rows = gap_counts(table), table.size
    if gaps and table.drop_incomplete and 2 * rows_used < rows:
        sparse = [name for name, count in gaps.items() if 4 * count > rows] or list(gaps)
        raise TooManyGaps(
            f"Dropping rows with missing values would lose {rows - rows_used:,} of {rows:,} rows. The gaps are "
            f"in {_worst(gaps)}.\nSet `missing: median` (or `mean`) to impute them, leave out sparse features with "
            f"`filter.max_missing`, or add {listing(sparse)} to `ignore`.",
            table,
        )


def gap_warnings(table: Table, missing: str, rows_used: int) -> list[str]:
    """Say what was done about gaps."""
    if not (gaps := gap_counts(table)):
        return []
    worst, rows = _worst(gaps), table.size
    if missing in IMPUTATIONS:
        fill = "half the feature's minimum" if missing == "half-minimum" else f"the feature's {missing}"
        if missing != "median" and gaps_by_feature(table)[table.is_indicator].any():
            fill += " (for a categorical column, the levels' shares)"
        return [f"Filled {plural(sum(gaps.values()), 'missing value')} with {fill}, in {worst}."]
    places = (place for _, places, *_ in dropped_rows(table) for place in places.to_pylist())
    first = "; ".join(place.rpartition(", ")[2] for place in islice(places, 5))
    more = " and more" if rows - rows_used > 5 else ""
    listed = " data/dropped_rows.tsv lists them." if "source" in table.parts[0].origin else ""
    return [
        f"Dropped {rows - rows_used:,} of {rows:,} rows for missing values in {worst}: {first}{more}.{listed} "
        "`missing: median` would keep them."
    ]


def _worst(gaps: dict[str, int]) -> str:
    named = ", ".join(f"{quoted(name)} ({count:,})" for name, count in list(gaps.items())[:5])
    return f"{named} and {len(gaps) - 5:,} more" if len(gaps) > 5 else named
