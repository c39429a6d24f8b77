"""Checks for rows that sum up the others."""

import re
import warnings
from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.features.derived import last_digit
from eigenreport.methods.blocks import Array

# Enough in itself, where it is rare. The other words also name people, states and strains, so they need proof.
SURE_WORD = r"(?i)^((grand|sub)[ -]?)?(total|sum|mean|average|avg|median|st(d|andard)?[ .]*dev(iation)?)s?[.:]?$"
ANY_WORD = re.compile(
    r"\b(totals?|subtotal|sum|means?|average|avg|median|s\.?d|std|stdev|deviation|s\.?e\.?m?|error|var|variance|cv|rsd"
    r"|min|minimum|max|maximum|range|count)\b|^n ?(=|$)",
    re.IGNORECASE,
)
COMPARED = 200  # of a row's numbers


def _statistics(rows: Array) -> list[Array]:
    """Those that people add below a table, each (p,)."""
    count = np.sum(~np.isnan(rows), axis=0)
    with warnings.catch_warnings(action="ignore"):  # a column may be empty
        mean, deviation = np.nanmean(rows, axis=0), np.nanstd(rows, axis=0, ddof=1)
        others = [statistic(rows, axis=0) for statistic in (np.nansum, np.nanmedian, np.nanstd)]
        low, high = np.nanmin(rows, axis=0), np.nanmax(rows, axis=0)
        spreads = [deviation, deviation**2, deviation / np.sqrt(count), deviation / mean, 100 * deviation / mean]
    return [count, mean, low, high, high - low, *others, *spreads]


def _sums_up(row: Array, rows: Array) -> bool:
    """Whether it is a statistic of the `rows`, to within 0.5% and the rounding of its last digit."""
    agreeing = [np.isclose(row, own, rtol=0.005, atol=last_digit(row) / 2).sum() for own in _statistics(rows)]
    return bool(max(agreeing) >= max(2, 0.9 * np.sum(~np.isnan(row))))


def _is_summary_row(seen: Observed, row: int, is_named: Array) -> bool:
    """Whether it sums up all ordinary rows, those of its class, or the run of them just above it."""
    values, ordinary = seen.values[:, :COMPARED], np.flatnonzero(~is_named)
    above = ordinary[ordinary < row]
    runs_above = np.split(above, np.flatnonzero(np.diff(above) > 1) + 1)
    scopes = (ordinary, ordinary[seen.labels[ordinary] == seen.labels[row]], runs_above[-1])
    return any(_sums_up(values[row], values[scope]) for scope in scopes if len(scope) > 1)


def summary_rows(seen: Observed) -> Iterator[Advice]:
    """Find rows of means, deviations or totals, anywhere in the table."""
    if marks := _summary_marks(seen):
        cells = listing(dict.fromkeys(chain(*marks.values())))
        observation = f"The rows marked {cells} seem to sum up the others, and are no samples."
        yield Advice(observation, {"rows": {"drop": marks}})
    else:
        yield from _unnamed_total(seen)


def _summary_marks(seen: Observed) -> dict[str, list[str]]:
    """For each column of text, the cells that mark a summary. The label is tried last."""
    texts, label, marks = seen.texts, seen.part.keys.get("label"), dict[str, list[str]]()
    for name in sorted(texts, key=lambda name: name == label):
        rare = [cell for cell, count in texts[name].value_counts().items() if 3 * count <= len(texts)]
        words = [cell for cell in rare if len(cell) < 40 and ANY_WORD.search(cell)]
        if not 0 < len(words) <= 100:
            continue
        is_marked = texts.isin(marks).any(axis=1).to_numpy()
        is_named = texts[name].isin(words).to_numpy() | is_marked
        for cell in words:
            rows = np.flatnonzero((texts[name] == cell) & ~is_marked)
            is_sure = re.match(SURE_WORD, cell) and len(rows) <= (1 if name == label else len(seen.table.classes) + 1)
            if rows.size and (is_sure or all(_is_summary_row(seen, row, is_named) for row in rows[:5])):
                marks.setdefault(name, []).append(cell)
    return marks


def _unnamed_total(seen: Observed) -> Iterator[Advice]:
    """A last row that no word marks."""
    census = seen.table.parts[-1].census
    telling = (census.numbers > 5) & (np.abs(census.last) > 0)  # false for a gap
    last, rest = census.last[telling], (census.total - census.last)[telling]
    is_total = telling.sum() >= 2 and np.allclose(last, rest, rtol=1e-3, atol=0)
    off_the_mean = np.abs(last - rest / (census.numbers[telling] - 1))
    is_mean = telling.sum() >= 3 and np.all(off_the_mean < 1e-3 * (census.high - census.low)[telling])
    if is_total or is_mean:
        (block,) = deque(seen.table.all_blocks(), maxlen=1)
        kind = "totals" if is_total else "means"
        observation = f"The numbers in {block.place(-1)} are the {kind} of the other rows, so it seems to be no sample."
        yield Advice(observation, {"rows": {"drop": {"id": [block.ids[-1].as_py()]}}})
