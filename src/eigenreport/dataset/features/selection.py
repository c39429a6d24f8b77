"""Which numeric columns become features."""

import re
from collections.abc import Sequence
from functools import reduce

from eigenreport.base import limits
from eigenreport.base.messages import Notice, Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.dataset.features.row_counters import is_surely_row_counter
from eigenreport.reading.layouts.sample_file import ID_NAME
from eigenreport.reading.part import Census, Part

DATE = re.compile(r"(^|[ _.-])(date|datetime|timestamp)($|[ _.-])", re.IGNORECASE)
REASONS = {
    "empty": "Left out, as empty: {}.",
    "constant": "Left out, as constant: {}.",
    "date": "Left out, as a date stored as a number: {}. To analyse such a column, list it in `features`.",
    "row counter": "Left out, as a row counter or id: {}. To analyse such a column, list it in `features`.",
}


def shared_numeric(parts: Sequence[Part]) -> tuple[list[str], Census]:
    """Return the numeric columns of a dataset's files and their joint census, refusing files that differ."""
    first = parts[0]
    for part in parts[1:]:
        _refuse_difference(first, part)
    everywhere = set(first.numeric).intersection(*(part.numeric for part in parts))
    names = [name for name in first.numeric if name in everywhere]
    for part in parts:
        for name, numbers in zip(part.numeric, part.census.numbers, strict=True):
            if numbers and name not in everywhere:
                other = next(other for other in parts if name not in other.numeric)
                raise Refusal(
                    f"Column {quoted(name)} holds numbers in {part.origin['source']} but text in "
                    f"{other.origin['source']}. Correct it, add the text to `read.missing_values`, "
                    "or add the column to `ignore`."
                )
    return names, joint_census(parts, names)


def joint_census(parts: Sequence[Part], names: Sequence[str]) -> Census:
    """Take the census of these numeric columns over all the files."""
    censuses = (part.census.of_columns(positions(part.numeric, names)) for part in parts)
    return reduce(lambda one, other: one.followed_by(other, same_file=False), censuses)


def positions(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Find where in `names` each of `wanted` is."""
    index = {name: at for at, name in enumerate(names)}
    return [index[name] for name in wanted]


def _refuse_difference(first: Part, part: Part) -> None:
    own, expected = set(part.columns), set(first.columns)
    lacks = [name for name in first.columns if name not in own]
    adds = [name for name in part.columns if name not in expected]
    if lacks or adds:
        faults = [f"{verb} {listing(names)}" for verb, names in (("lacks", lacks), ("adds", adds)) if names]
        what, cure = "columns", "Files of one dataset must share their columns."
        if first.keys.get("id") == ID_NAME:
            what = "positions"
            cure = "Export all samples over one range and in the same steps, or leave this file out of `source`."
        raise Refusal(
            f"{part.origin['source']} does not have the {what} of {first.origin['source']}: it "
            f"{' and '.join(faults)}. {cure}"
        )
    for name, unit in part.notation.units.items():
        if first.notation.units.get(name, unit) != unit:
            raise Refusal(
                f"Column {quoted(name)} is in {quoted(first.notation.units[name])} in {first.origin['source']} but in "
                f"{quoted(unit)} in {part.origin['source']}. Convert it to one unit."
            )
    for key, name in first.keys.items():
        if part.keys.get(key) != name:
            raise Refusal(
                f"The {key} is column {quoted(name)} in {first.origin['source']} but not in "
                f"{part.origin['source']}. Give `{key}` by name."
            )


def measurements(parts: Sequence[Part]) -> tuple[list[str], dict[str, str]]:
    """Return the numeric columns that measure something, and the reason for leaving out each of the others."""
    names, census = shared_numeric(parts)
    longest, unnamed = max(part.rows for part in parts), set(parts[0].unnamed)
    features, left_out = [], {}
    for at, name in enumerate(names):
        may_be_other = not parts[0].chosen and name not in parts[0].levels and census.low[at] < census.high[at]
        if may_be_other and census.whole[at] and is_surely_row_counter(name, census, at, longest):
            left_out[name] = "row counter"
        elif may_be_other and DATE.search(name) and census.low[at] > 10_000:  # as Excel or Unix count time
            left_out[name] = "date"
        elif census.numbers[at] or name not in unnamed:
            features.append(name)
    return features, left_out


def without_variation(
    parts: Sequence[Part], features: Sequence[str], keep_constant: bool = False, gaps_differ: bool = False
) -> dict[str, str]:
    """Find the `features` that are empty or constant, and hold the others to the limits on size.

    With `keep_constant`, a constant column is spared if it has no gaps, and so cannot cost a row. With
    `gaps_differ`, a gap will be filled with another value, so a column that has one is not constant.
    """
    census, rows, found = joint_census(parts, features), sum(part.rows for part in parts), {}
    for name, count, low, high in zip(features, census.numbers, census.low, census.high, strict=True):
        size = max(abs(low), abs(high))
        if not count:
            found[name] = "empty"
        elif low == high and not (keep_constant if count == rows else gaps_differ):
            found[name] = "constant"
        elif size > limits.MAGNITUDE or 0 < size < 1 / limits.MAGNITUDE:
            raise Refusal(
                f"Column {quoted(name)} reaches {size:g}; sizes from {1 / limits.MAGNITUDE:g} to "
                f"{limits.MAGNITUDE:g} are supported. Change its unit, or list the value in "
                "`read.missing_values` if it marks a gap."
            )
    return found


def left_out_warnings(left_out: dict[str, str]) -> list[str]:
    """Warn of the columns that were left out, once for each reason."""
    grouped = {reason: [name for name, why in left_out.items() if why == reason] for reason in REASONS}
    return [Notice(REASONS[reason].format(listing(names, 20))) for reason, names in grouped.items() if names]
