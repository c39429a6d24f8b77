"""Checks of gaps, and of numbers that stand for them: codes, detection limits, and zeros for "not found"."""

import re
from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.rows.gaps import gaps_by_feature
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.numbers import NumberFormat
from eigenreport.reading.vocabulary import means

CODE = re.compile(r"-?(9+[78]?|88+|77+|9+\.9+)|-1|-666+")
WIDE = 500  # among more features than this, one will hold a 99 by chance
NAMED_COLUMNS = 25
FAINTEST_INTENSITY, FEWEST_PEAKS = 100, 10
LEAST_SHARE_REGAINED = 0.2


def _has_spoken(seen: Observed, name: str) -> bool:
    """An empty list under a column, or under "*", says that it has no codes."""
    markers = seen.settings["read"]["missing_values"]
    return isinstance(markers, Mapping) and [] in (markers.get(name), markers.get("*"))


def _rounded(number: float) -> float:
    return int(number) if number % 1 == 0 else float(f"{number:.7g}")


def _codes_in(column: Array, low: float, high: float) -> list[float]:
    """The values at either end that look like codes, and lie where no measurement could."""
    levels = np.unique(np.append(column[~np.isnan(column)], [low, high]))
    is_code = np.array([bool(CODE.fullmatch(f"{level:.7g}")) and abs(level) not in (7, 8) for level in levels])
    if (~is_code).sum() < 2:
        return []
    rest = levels[~is_code]
    least, most, width, ordinary = rest[0], rest[-1], np.ptp(rest), np.isin(column, rest).sum()

    def stands_apart(code: float) -> bool:
        gap, times = max(least - code, code - most), np.sum(column == code)
        if code == -1:  # also a true value on many scales
            return bool(least > 0 and times > 1 and (gap > width or np.any(rest % 1)))
        if code < 0:
            return bool(gap > 0 and ((least >= 0 and (code < -9 or gap > width)) or gap > 5 * width))
        if code == 9:  # on a rating scale
            return bool(least >= 1 and most <= 5 and not np.any(rest % 1) and ordinary >= 20)
        return bool(gap > (3 if times > 1 else 10) * width)

    return [_rounded(code) for code in levels[is_code] if ordinary >= 5 and stands_apart(code)]


def missing_codes(seen: Observed) -> Iterator[Advice]:
    """Find codes for a missing value, such as -999 among positive values, or 99 on a scale of 1 to 5."""
    found: dict[str, list[float]] = {}
    for name, column, low, high in zip(seen.features, seen.values.T, *seen.extremes, strict=True):
        if (CODE.fullmatch(f"{low:.7g}") or CODE.fullmatch(f"{high:.7g}")) and not _has_spoken(seen, name):
            found[name] = _codes_in(column, low, high)
    found = {name: codes for name, codes in found.items() if codes}
    is_chance = len(seen.features) > WIDE and 100 * len(found) < len(seen.features)
    if not (found := {name: codes for name, codes in found.items() if min(codes) < -9 or not is_chance}):
        return
    codes = sorted({code for own in found.values() for code in own})
    observation = (
        f"{' and '.join(map(str, codes))} in {listing(found, 5)} lies far outside the other values, like a code for "
        f"a missing value."
    )
    # One entry serves all columns if the codes occur nowhere else.
    elsewhere = np.isin(seen.values[:, [name not in found for name in seen.features]], codes).any()
    yield Advice(
        observation,
        {"read": {"missing_values": {"*": codes} if len(found) > NAMED_COLUMNS and not elsewhere else found}},
    )


def low_markers(settings: Mapping[str, Any]) -> list[str]:
    """List the markers in `read.missing_values` that mean too little to measure."""
    return [marker for marker in NumberFormat.of(settings["read"]).missing_values if means("low", marker)]


def low_values_dropped(seen: Observed) -> Iterator[Advice]:
    """Find markers such as `< LOD` whose rows are dropped, which leaves only those in which everything is high."""
    low = low_markers(seen.settings)
    if low and seen.settings["missing"] == "drop" and np.isnan(seen.values).any() and np.nanmin(seen.extremes[0]) >= 0:
        observation = (
            f"{listing(low)} seems to mean too little to measure, so dropping its rows would keep only high values."
        )
        yield Advice(observation, {"missing": "half-minimum"})


def negative_limits(seen: Observed) -> Iterator[Advice]:
    """Find detection limits that are written as negative values, as geochemists write -0.5 for "below 0.5"."""
    if "below_limit" in seen.settings["read"] or _has_spoken(seen, "*"):
        return
    columns = {seen.features[at]: seen.values[:, at] for at in np.flatnonzero(seen.extremes[0] < 0)}
    if not all(map(_has_limits, columns.values())):
        return
    found = [
        pair for own in columns.values() for pair in zip(*np.unique(own[own < 0], return_counts=True), strict=True)
    ]
    if sum(times - 1 for _, times in found) >= 2 and not all(CODE.fullmatch(f"{value:g}") for value, _ in found):
        # A limit recurs, or is a round number. Any other value may be a measurement, which the cure would change.
        is_doubtful = any(times == 1 and float(f"{value:.1g}") != value for value, times in found)
        observation = f"The negative values in {listing(columns, 5)} look like detection limits."
        yield Advice(observation, {"read": {"below_limit": "-"}}, is_doubtful=is_doubtful)


def _has_limits(column: Array) -> bool:
    """Whether a few negative values match the smallest positive ones, and it is no rating scale."""
    limits, positive = np.unique(-column[column < 0]), np.unique(column[column > 0])
    is_amount = len(positive) >= 5 and 0 not in column and (positive[-1] > 10 or np.any(positive % 1))
    return bool(is_amount and 0 < len(limits) <= 3 and positive[0] >= limits[0])


def zeros_for_not_found(seen: Observed) -> Iterator[Advice]:
    """Find zeros that mean "not found" or "not measured". Counts, in which a zero is true, take the values above it."""
    has_zeros = (seen.values == 0).any(axis=0) & (seen.extremes[0] == 0) & (seen.extremes[1] > 0)
    columns = zip(compress(seen.features, has_zeros), seen.values.T[has_zeros], strict=True)
    positive = {name: column[column > 0] for name, column in columns if not _has_spoken(seen, name)}
    pooled = np.concatenate([[], *positive.values()])
    names = [name for name, own in positive.items() if _is_far_above_zero(own)]
    is_narrow = len(seen.features) < FEWEST_PEAKS  # such as sources of income, where a zero is true
    may_be_peaks = len(positive) >= 3 and pooled.size and np.nanmin(seen.extremes[0]) >= 0 and not (is_narrow and names)
    if may_be_peaks and (faintest := np.percentile(pooled, 1)) >= FAINTEST_INTENSITY:
        observation = f'Some values are zero, and hardly any others below {faintest:,.0f}: zero may mean "not found".'
        filling = {"missing": "half-minimum"} if seen.settings["missing"] == "drop" else {}
        yield Advice(observation, {"read": {"missing_values": {"*": [0]}}, **filling}, is_doubtful=is_narrow)
    elif len(names) > max(len(positive) / 10, len(seen.features) / 100):  # among many counts, a few look so by chance
        observation = f'The zeros in {listing(names, 5)} lie far below all other values, and may mean "not measured".'
        zeros = {name: [0] for name in (["*"] if len(names) == len(positive) > NAMED_COLUMNS else names)}
        yield Advice(observation, {"read": {"missing_values": zeros}}, is_doubtful=len(names) < 3)


def _is_far_above_zero(values: Array) -> bool:
    if len(values) < 10 or values.min() < values.std() or len(np.unique(values)) < 10:
        return False
    low, first, third = np.percentile(values, [5, 25, 75])
    return bool(low > 1.8 * (third - first))


def sparse_columns(table: Table) -> Iterator[Advice]:
    """Advise ignoring the few columns with the most gaps: as many of them as keeps the most numbers."""
    gaps = gaps_by_feature(table) / table.size
    most = max(min(3, int(np.sum(gaps >= LEAST_SHARE_REGAINED))), min(NAMED_COLUMNS, int(np.sum(gaps > 0.5))))
    if table.parts[0].chosen or not table.drop_incomplete or (most := min(most, len(gaps) - 2)) < 1:
        return
    order, kept = np.argsort(-gaps, kind="stable"), np.zeros(most + 1, int)  # rows, without the worst 0, 1, ... columns
    for block in table.all_blocks():
        last_gaps = (np.isnan(block.values[:, order]) * np.arange(1, len(gaps) + 1)).max(axis=1)
        kept += np.sum(last_gaps[:, None] <= np.arange(most + 1), axis=0)
    count = np.argmax(kept * (len(gaps) - np.arange(most + 1)))
    if (regained := kept[count] - kept[0]) >= LEAST_SHARE_REGAINED * table.size and regained > table.size - kept[count]:
        names = list(dict.fromkeys(table.column_of(table.features[at]) for at in sorted(order[:count])))
        observation = f"Gaps in {listing(names)} alone cost {regained:,} of {table.size:,} rows, which seem worth more."
        yield Advice(f"{observation} `missing: median` instead would keep both.", {"ignore": names})
