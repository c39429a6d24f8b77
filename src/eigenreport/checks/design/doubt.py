"""A doubt is another design: what the config may have left unsaid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from eigenreport.design.design import Design
from eigenreport.methods.blocks import Array

# As `validation.dismiss` takes them.
DoubtName = Literal[
    "subjects", "replicates", "batch", "covariate", "order", "totals", "gaps", "filter", "leak", "test_set"
]


@dataclass(frozen=True)
class Doubt:
    """What was seen in the table, and the settings that would allow for it."""

    name: DoubtName
    cure: dict[str, Any] = field(default_factory=dict)
    column: str = ""
    part: Literal["", "start", "end"] = ""  # of that column's cells
    count: int = 0  # of clusters, runs or gaps, or of the test rows that share a group
    rows: int = 0  # that these are among
    ratio: float = 0  # of the row totals in the two `classes`
    difference: float = 0  # of the row means instead, if the values are logs
    classes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Correction:
    """The design and the values under which a claim of a difference is tried again."""

    groups: Array | None = None  # (n,) in place of `validation.group`
    blocks: Mapping[str, Array] = field(default_factory=dict)  # (n,) each, besides those under `remove`
    transform: Sequence[Any] = ()  # in place of the dataset's
    features: Sequence[str] = ()  # besides those that passed the filters
    slopes: Mapping[str, Array] = field(default_factory=dict)  # (n,) each, besides those under `adjust`
    redraws_gaps: bool = False  # each gap gets a random value of its feature

    def applied_to(self, design: Design) -> Design:
        """Give the design with these groups, blocks and slopes."""
        for name, cells in self.blocks.items():
            design = design.blocked_by(name, cells)
        design = replace(design, slopes={**design.slopes, **self.slopes})
        return design if self.groups is None else design.grouped_by(self.groups)


@dataclass(frozen=True)
class Outcome:
    """What became of a claim under one doubt, or under several together."""

    doubts: list[Doubt]
    survives: bool
    p_value: float | None = None  # under the correction, if there is one that could be tried
    accuracy: float | None = None  # under its groups, if that is clearly lower than without them
    is_dismissed: bool = False
    is_at_floor: bool = False  # no random shuffle did as well, so the p-value is a bound

    @property
    def name(self) -> str:
        """The name by which `validation.dismiss` sets it aside."""
        return self.doubts[-1].name


def with_effect(stage: str, column: str, transform: Sequence[Any]) -> list[Any]:
    """Give the `transform` with one more column under `remove` or `adjust`."""
    entries = list(transform)
    for at, entry in enumerate(entries):
        if isinstance(entry, Mapping) and stage in entry:
            entries[at] = {stage: [*entry[stage], column]}
            return entries
    return [*entries, {stage: column}]
