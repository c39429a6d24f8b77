"""A doubt is another design: what the config may have left unsaid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from eigenreport.methods.blocks import Array


@dataclass(frozen=True)
class Doubt:
    """A claim of a difference is suspect unless it survives the correction that `groups` to `features` describe."""

    name: str  # as `validation.dismiss` takes it
    saw: str  # a clause
    correction: str  # begins a clause, such as "with these kept together"
    cure: str  # completes "Set ..."
    groups: Array | None = None  # (n,) in place of `validation.group`
    blocks: Mapping[str, Array] = field(default_factory=dict)  # (n,) each, besides those under `remove`
    transform: Sequence[Any] = ()  # in place of the dataset's
    features: Sequence[str] = ()  # besides those that passed the filters
    may_flatter_accuracy: bool = False  # whether a clear loss of accuracy under the `groups` is suspect in itself


def removing(column: str, transform: Sequence[Any]) -> list[Any]:
    """The `transform` with one more column under `remove`."""
    entries = list(transform)
    for at, entry in enumerate(entries):
        if isinstance(entry, Mapping) and "remove" in entry:
            entries[at] = {"remove": [*entry["remove"], column]}
            return entries
    return [*entries, {"remove": column}]
