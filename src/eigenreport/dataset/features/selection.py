"""Which numeric columns become features."""

import re
from collections.abc import Sequence
from functools import reduce

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.reading.layouts.sample_file import ID_NAME
from eigenreport.reading.part import Census, Part

# Whole numbers under one of these names identify something; under a COUNTER's, only if they rise.
IDENTIFIER = re.compile(
    r"(?i:(^|[ _.-])id|^unnamed: \d+|^(index|idx|no\.|#)"
    r"|^(subject|subj|patient|participant|animal|specimen|sample|serial)[ _.-]?(id|no\.?|nr|num|number|#)?)$"
    r"|[a-z]I[dD]$"
)
COUNTER = re.compile(r"(row|no|nr|num|number|obs|case|s\.? ?no)\.?", re.IGNORECASE)
DATE = re.compile(r"(^|[ _.-])(date|datetime|timestamp)($|[ _.-])", re.IGNORECASE)
REASONS = {
    "empty": "Left out, as empty: {}.",
    "constant": "Left out, as constant: {}.",
    "date": "Left out, as a date stored as a number: {}. To analyse such a column, list it in `features`.",
    "row counter": "Left out, as a row counter or id: {}. To analyse such a column, list it in `features`.",
}


def shared_numeric(parts: Sequence[Part]) -> tuple[list[str], Census]:
    """The numeric columns of files that must share their columns, and their joint census."""
    first = parts[0]
    for part in parts[1:]:
        _refuse_difference(first, part)
    everywhere = set(first.numeric).intersection(*(part.numeric for part in parts))
    names = [name for name in first.numeric if name in everywhere]
    censuses = [part.census.of_columns(positions(part.numeric, names)) for part in parts]
    for part in parts:
        for name, numbers in zip(part.numeric, part.census.numbers, strict=True):
            if numbers and name not in everywhere:
                other = next(other for other in parts if name not in other.numeric)
                raise Refusal(
                    f"Column {quoted(name)} holds numbers in {part.origin['source']} but text in "
                    f"{other.origin['source']}. Correct it, add the text to `read.missing_values`, "
                    "or add the column to `ignore`."
                )
    return names, reduce(lambda one, other: one.followed_by(other, same_file=False), censuses)


def positions(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Where in `names` each of `wanted` is."""
    index = {name: at for at, name in enumerate(names)}
    return [index[name] for name in wanted]


def _refuse_difference(first: Part, part: Part) -> None:
    own, expected = set(part.columns), set(first.columns)
    lacks = [name for name in first.columns if name not in own]
    adds = [name for name in part.columns if name not in expected]
    if lacks or adds:
        faults = [f"{verb} {listing(names)}" for verb, names in (("lacks", lacks), ("adds", adds)) if names]
        if first.keys.get("id") == ID_NAME:
            raise Refusal(
                f"{part.origin['source']} does not have the positions of {first.origin['source']}: it "
                f"{' and '.join(faults)}. Export all samples over one range and in the same steps, or leave this "
                "file out of `source`."
            )
        raise Refusal(
            f"{part.origin['source']} does not have the columns of {first.origin['source']}: it "
            f"{' and '.join(faults)}. Files of one dataset must share their columns."
        )
    for key, name in first.keys.items():
        if part.keys.get(key) != name:
            raise Refusal(
                f"The {key} is column {quoted(name)} in {first.origin['source']} but not in "
                f"{part.origin['source']}. Give `{key}` by name."
            )


def measurements(parts: Sequence[Part]) -> tuple[list[str], dict[str, str]]:
    """The numeric columns that measure something, and the reason for each of the others."""
    names, census = shared_numeric(parts)
    longest, unnamed = max(part.rows for part in parts), set(parts[0].unnamed)
    features, left_out = [], {}
    for at, name in enumerate(names):
        may_be_other = not parts[0].chosen and name not in parts[0].levels and census.low[at] < census.high[at]
        if may_be_other and census.whole[at] and _counts_rows(name, census, at, longest):
            left_out[name] = "row counter"
        elif may_be_other and DATE.search(name) and census.low[at] > 10_000:  # as Excel or Unix count time
            left_out[name] = "date"
        elif census.numbers[at] or name not in unnamed:
            features.append(name)
    return features, left_out


def without_variation(
    parts: Sequence[Part], features: Sequence[str], keep_constant: bool = False, gaps_differ: bool = False
) -> dict[str, str]:
    """Those of the `features` that are empty or constant. The others are held to the limits on size.

    With `keep_constant`, a constant column is spared if it has no gaps, and so cannot cost a row. With
    `gaps_differ`, a gap will be filled with another value, so a column that has one is not constant.
    """
    names, census = shared_numeric(parts)
    census, rows, found = census.of_columns(positions(names, features)), sum(part.rows for part in parts), {}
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


def _counts_rows(name: str, census: Census, at: int, longest_file: int) -> bool:
    if IDENTIFIER.search(name):
        return True
    if not census.rising[at] or longest_file < 5:
        return False
    # Across several files a counter either goes on or starts again.
    in_steps_of_one = census.high[at] - census.low[at] + 1 in (census.numbers[at], longest_file)
    return bool(COUNTER.fullmatch(name) or (in_steps_of_one and (census.low[at] in (0, 1) or longest_file >= 10)))


def left_out_warnings(left_out: dict[str, str]) -> list[str]:
    """One warning for each reason."""
    grouped = {reason: [name for name, why in left_out.items() if why == reason] for reason in REASONS}
    return [REASONS[reason].format(listing(names, 20)) for reason, names in grouped.items() if names]
