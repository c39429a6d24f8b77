"""Checks of gaps, and of numbers that stand for them: codes, detection limits, and zeros for "not found"."""

import re
from collections.abc import Iterator, Mapping
from itertools import compress
from typing import Any

import numpy as np

from eigenreport.base.spelling import listing, percent, plural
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
LEAST_SHARE_REGAINED, MOST_COLUMNS = 0.2, 3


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
    limited, limits, repeats = [], set[float](), 0
    odd: list[str] = []
    for at in np.flatnonzero(seen.extremes[0] < 0):
        column = seen.values[:, at]
        negative, positive = -column[column < 0], np.unique(column[column > 0])
        if (
            not negative.size
            or len(set(negative)) > 3
            or len(positive) < 5
            or 0 in column
            or positive[0] < negative.min()
            or (positive[-1] <= 10 and not np.any(positive % 1))  # a rating scale
        ):
            return
        limited.append(seen.features[at])
        values, times = np.unique(negative, return_counts=True)
        if any(count == 1 and float(f"{value:.1g}") != value for value, count in zip(values, times, strict=True)):
            odd.append(seen.features[at])  # a limit recurs, or is a round number
        limits, repeats = limits | set(negative), repeats + len(negative) - len(set(negative))
    if repeats >= 2 and not all(CODE.fullmatch(f"{-limit:g}") for limit in limits):
        limited = [name for name in limited if name not in odd]
        observation = (
            f"The negative values in {listing(limited, 5)} match the smallest positive ones, like detection limits."
        )
        if odd:
            observation += (
                f" But the setting would also change those in {listing(odd, 5)}, which look like measurements."
            )
        yield Advice(observation, {"read": {"below_limit": "-"}}, is_doubtful=bool(odd))


def zeros_for_not_found(seen: Observed) -> Iterator[Advice]:
    """Find zeros that mean "not found". Intensities are large or exactly 0, but counts take the values between."""
    with_zeros = seen.values[:, (seen.values == 0).any(axis=0)]
    if with_zeros.shape[1] < 3 or np.nanmin(seen.extremes[0]) < 0 or _has_spoken(seen, "*"):
        return
    if (positive := with_zeros[with_zeros > 0]).size and (faintest := np.percentile(positive, 1)) >= FAINTEST_INTENSITY:
        observation = (
            f"{percent(np.mean(seen.values == 0))} of the values are zero, in "
            f"{plural(with_zeros.shape[1], 'feature')}, and "
            f'hardly any lie between zero and {faintest:,.0f}: a zero seems to mean "not found".'
        )
        filling = {"missing": "half-minimum"} if seen.settings["missing"] == "drop" else {}
        is_narrow = len(seen.features) < FEWEST_PEAKS  # such as sources of income, where a zero is true
        yield Advice(observation, {"read": {"missing_values": {"*": [0]}}, **filling}, is_doubtful=is_narrow)


def sparse_columns(table: Table) -> Iterator[Advice]:
    """Advise ignoring the column with the most gaps, and any that tie with it, if that keeps more numbers."""
    gaps = gaps_by_feature(table)
    is_sparse = gaps == gaps.max()
    others = np.sum(~is_sparse)
    if table.parts[0].chosen or not table.drop_incomplete or gaps.max() < LEAST_SHARE_REGAINED * table.size:
        return
    if is_sparse.sum() > MOST_COLUMNS or others < 2:
        return
    dropped = still_dropped = 0
    for block in table.all_blocks():
        dropped += int(block.incomplete.sum())
        still_dropped += int(np.isnan(block.values[:, ~is_sparse]).any(axis=1).sum())
    regained = dropped - still_dropped
    keeps_more = others * (table.size - still_dropped) > len(gaps) * (table.size - dropped)
    if regained < LEAST_SHARE_REGAINED * table.size or regained <= still_dropped or not keeps_more:
        return
    names = list(dict.fromkeys(map(table.column_of, compress(table.features, is_sparse))))
    observation = (
        f"Gaps in {listing(names)} alone cost {regained:,} of {table.size:,} rows, which seem worth more. "
        "`missing: median` instead would keep both."
    )
    yield Advice(observation, {"ignore": names})
