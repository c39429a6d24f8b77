"""Gaps that cost many rows: leave out the column that has them, or else fill them."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.rows.gaps import gaps_by_feature
from eigenreport.dataset.table import Table

FILL_GAPS = Advice(
    "Most rows have a gap, so they cannot be dropped. If a gap means too little to detect, use half-minimum.",
    {"missing": "median"},
)
LEAST_SHARE_REGAINED, MOST_COLUMNS = 0.2, 3


def sparse_columns(seen: Observed) -> Iterator[Advice]:
    """One column behind most dropped rows."""
    advice = without_sparse_columns(seen.table)
    if advice:
        yield advice


def without_sparse_columns(table: Table) -> Advice | None:
    """Ignoring the column with the most gaps, and any that tie with it, if that keeps more numbers than it loses."""
    gaps = gaps_by_feature(table)
    is_sparse = gaps == gaps.max()
    others = np.sum(~is_sparse)
    if table.parts[0].chosen or not table.drop_incomplete or gaps.max() < LEAST_SHARE_REGAINED * table.size:
        return None
    if is_sparse.sum() > MOST_COLUMNS or others < 2:
        return None
    dropped = still_dropped = 0
    for block in table.all_blocks():
        dropped += int(block.incomplete.sum())
        still_dropped += int(np.isnan(block.values[:, ~is_sparse]).any(axis=1).sum())
    regained = dropped - still_dropped
    keeps_more = others * (table.size - still_dropped) > len(gaps) * (table.size - dropped)
    if regained < LEAST_SHARE_REGAINED * table.size or regained <= still_dropped or not keeps_more:
        return None
    names = list(dict.fromkeys(map(table.column_of, compress(table.features, is_sparse))))
    saw = (
        f"Gaps in {listing(names)} alone cost {regained:,} of {table.size:,} rows, which seem worth more. "
        "`missing: median` instead would keep both."
    )
    return Advice(saw, {"ignore": names})
