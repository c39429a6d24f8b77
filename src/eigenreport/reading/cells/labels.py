"""The order of classes, and the limits on a column of labels."""

import re
from collections.abc import Iterable, Mapping

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.reading.cells.numbers import looks_numeric


def natural_order(names: Iterable[str]) -> list[str]:
    """Sorted so that 2 comes before 10, whatever the order of the rows."""

    def key(name: str) -> tuple[list[str], str]:
        return [run.zfill(20) if run.isdigit() else run for run in re.split(r"(\d+)", name.casefold())], name

    return sorted(names, key=key)


def refuse_too_many(counts: Mapping[str, int], column: str) -> None:
    """Hold the labels' `counts` to the limit on classes."""
    if len(counts) - ("" in counts) > limits.CLASSES:
        refuse_measurement(counts, column, crowded=True)
        raise Refusal(
            f"The label {quoted(column)} has more than {limits.CLASSES} different values, the limit for "
            "classes. Set `label` to a column of classes; a column that names each row is the `id`."
        )


def refuse_measurement(counts: Mapping[str, int], column: str, crowded: bool = False) -> None:
    """Refuse labels that are mostly distinct numbers."""
    numbers = [name for name in counts if looks_numeric(name)]
    rows = sum(count for name, count in counts.items() if name)
    if 2 * len(numbers) > len(counts) and (crowded or (len(numbers) > 5 and 2 * len(numbers) > rows)):
        raise Refusal(
            f"The label {quoted(column)} looks like a measurement: its values are mostly distinct numbers, "
            f"such as {listing(numbers[:3])}. Set `label` to a column of classes, or leave it out for PCA alone."
        )
