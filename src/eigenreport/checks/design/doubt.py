"""A doubt is another design: what the config may have left unsaid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from eigenreport.design.shuffles import PermutationTest
from eigenreport.methods.blocks import Array


@dataclass(frozen=True)
class Doubt:
    """What was seen in the table, and the settings that would allow for it."""

    name: Literal["subjects", "replicates", "batch", "totals", "filter", "leak", "test_set"]  # for `validation.dismiss`
    cure: dict[str, Any] = field(default_factory=dict)
    column: str = ""
    part: Literal["", "start", "end"] = ""  # of that column's cells
    count: int = 0  # of clusters, or of the test rows that share a group
    rows: int = 0  # that these are among
    ratio: float = 0  # of the row totals in the two `classes`
    classes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Correction:
    """The design and the values under which a claim of a difference is tried again."""

    groups: Array | None = None  # (n,) in place of `validation.group`
    blocks: Mapping[str, Array] = field(default_factory=dict)  # (n,) each, besides those under `remove`
    transform: Sequence[Any] = ()  # in place of the dataset's
    features: Sequence[str] = ()  # besides those that passed the filters
    may_flatter_accuracy: bool = False  # whether a clear loss of accuracy under the `groups` is suspect in itself


@dataclass(frozen=True)
class Outcome:
    """What became of a claim under one doubt, or under several together."""

    doubts: list[Doubt]
    survives: bool
    test: PermutationTest | None = None  # under the correction, if there is one that could be tried
    accuracy: float | None = None  # under its groups
    is_dismissed: bool = False

    @property
    def name(self) -> str:
        """The name by which `validation.dismiss` sets it aside."""
        return self.doubts[-1].name


def removing(column: str, transform: Sequence[Any]) -> list[Any]:
    """The `transform` with one more column under `remove`."""
    entries = list(transform)
    for at, entry in enumerate(entries):
        if isinstance(entry, Mapping) and "remove" in entry:
            entries[at] = {"remove": [*entry["remove"], column]}
            return entries
    return [*entries, {"remove": column}]
