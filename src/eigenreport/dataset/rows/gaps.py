"""Missing values: refusing them, dropping their rows, or saying how they were filled."""

from collections.abc import Iterator, Mapping
from itertools import compress, islice

import numpy as np
import pyarrow as pa

from eigenreport.base.messages import Notice, Refusal
from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.preparation import IMPUTATIONS

FEW_DROPPED = 0.05  # the loss of this share of the rows calls for no action


class TooManyGaps(Refusal):
    """Dropping incomplete rows would lose most of them."""

    def __init__(self, message: str, table: Table) -> None:
        super().__init__(message)
        self.table = table


def gaps_by_feature(table: Table) -> Array:
    """Count the rows (p,) that lack each feature."""
    return np.asarray(table.size - table.census.numbers)


def gap_counts(table: Table) -> dict[str, int]:
    """Count the gaps of each column that has any, worst first. A categorical column counts once."""
    counts = gaps_by_feature(table)
    order = np.argsort(-counts, kind="stable")
    return {table.column_of(table.features[at]): int(counts[at]) for at in order if counts[at]}


def lacks_levels(table: Table) -> bool:
    """Say whether any categorical column has a gap."""
    return bool(gaps_by_feature(table)[table.is_indicator].any())


def dropped_rows(table: Table) -> Iterator[list[pa.Array]]:
    """Yield each block's rows that are dropped for gaps, as their ids, places, missing features and reason."""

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
    """Refuse the first gap in the table, as `missing: error` asks."""
    for block in table.all_blocks() if gap_counts(table) else []:
        for row, column in np.argwhere(np.isnan(block.values))[:1]:
            raise Refusal(
                f"A value is missing in {block.place(row, column)}, and `missing` is `error`. "
                "Fill it in, or set `missing` to drop, mean, median or half-minimum."
            )


def refuse_unfillable(table: Table) -> None:
    """Refuse gaps that `missing: half-minimum` cannot fill, since it is only for amounts."""
    if names := list(compress(table.features, (gaps_by_feature(table) > 0) & (table.census.high <= 0))):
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
            f"in {with_counts(gaps)}.\nSet `missing: median` (or `mean`) to impute them, leave out sparse features "
            f"with `filter.max_missing`, or add {listing(sparse)} to `ignore`.",
            table,
        )


def gap_warnings(table: Table, missing: str, rows_used: int) -> list[str]:
    """Say what was done about gaps."""
    if not (gaps := gap_counts(table)):
        return []
    worst, rows = with_counts(gaps), table.size
    if missing in IMPUTATIONS:
        fill = "half the feature's minimum" if missing == "half-minimum" else f"the feature's {missing}"
        if missing != "median" and lacks_levels(table):
            fill += " (for a categorical column, the levels' shares)"
        return [Notice(f"Filled {plural(sum(gaps.values()), 'missing value')} with {fill}, in {worst}.")]
    places = (block.part.places.row(line) for block in table.all_blocks() for line in block.lines[block.incomplete])
    first = "; ".join(islice(places, 5))
    more = " and more" if rows - rows_used > 5 else ""
    listed = " data/dropped_rows.tsv lists them." if "source" in table.parts[0].origin else ""
    text = (
        f"Dropped {rows - rows_used:,} of {rows:,} rows for missing values in {worst}: {first}{more}.{listed} "
        "`missing: median` would keep them."
    )
    return [Notice(text) if rows - rows_used <= FEW_DROPPED * rows else text]


def with_counts(counts: Mapping[str, int]) -> str:
    """List the first five columns, each with its count, for a message."""
    named = ", ".join(f"{quoted(name)} ({count:,})" for name, count in islice(counts.items(), 5))
    return f"{named} and {len(counts) - 5:,} more" if len(counts) > 5 else named
