"""A chain of stages: learning it, applying it, and keeping it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import quoted
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows, Stream, mapped
from eigenreport.pipeline.stage import Stage
from eigenreport.pipeline.stages.imputation import HalfMinimum, Imputation, Mean, Median
from eigenreport.pipeline.stages.logarithms import CentredLogRatio, Log, Log1p, Log2, Log10, SquareRoot
from eigenreport.pipeline.stages.normalisation import (
    CentreRows,
    CountsPerMillion,
    Hellinger,
    ProbabilisticQuotient,
    ScatterCorrection,
    SizeFactors,
    StandardNormalVariate,
    UnitLength,
    UnitTotal,
)
from eigenreport.pipeline.stages.reduction import REDUCTIONS, SelectByF, Stepwise, TopVariance
from eigenreport.pipeline.stages.removal import Adjust, RemoveEffects
from eigenreport.pipeline.stages.smoothing import SavitzkyGolay

# The one list of stages. The schema repeats their names, and a test holds the two together.
_KINDS: list[type[Stage]] = [
    *(Mean, Median, HalfMinimum),
    *(Log, Log2, Log10, Log1p, CentredLogRatio, SquareRoot),
    *(UnitLength, UnitTotal, CountsPerMillion, Hellinger, CentreRows, StandardNormalVariate),
    *(SizeFactors, ProbabilisticQuotient, ScatterCorrection),
    *(SavitzkyGolay, TopVariance, RemoveEffects, Adjust),
    *(SelectByF, Stepwise),
    *REDUCTIONS.values(),
]
STAGES = {kind.name: kind for kind in _KINDS}
IMPUTATIONS = [name for name, kind in STAGES.items() if issubclass(kind, Imputation)]


class Step(NamedTuple):
    """A stage before it is fitted."""

    name: str
    option: Any = None

    @property
    def learns(self) -> bool:
        """Whether the stage depends on the training rows."""
        return STAGES[self.name].learns


def steps_of(settings: Mapping[str, Any]) -> list[Step]:
    """List the steps that a dataset's `missing` and `transform` ask for, in order."""
    steps = [Step(settings["missing"])] if settings.get("missing") in IMPUTATIONS else []
    for entry in settings.get("transform", []):
        steps.append(Step(entry) if isinstance(entry, str) else Step(*next(iter(entry.items()))))
    return steps


class OutsideDomain(Refusal):
    """A value, or with `feature` None a whole row, that a stage is not defined for."""

    def __init__(self, number: int, feature: str | None, reason: str) -> None:
        column = "" if feature is None else f", column {quoted(feature)}"
        super().__init__(f"In row {number}{column}: {reason}")
        self.number, self.feature, self.reason = number, feature, reason

    def __reduce__(self) -> tuple[Any, ...]:  # a fold may raise it in another process
        return type(self), (self.number, self.feature, self.reason)


@dataclass(frozen=True)
class Preparation:
    """Fitted stages, in order."""

    stages: Sequence[Stage] = ()

    @property
    def imputes(self) -> bool:
        """Whether a row with gaps gets through."""
        return any(isinstance(stage, Imputation) for stage in self.stages)

    @property
    def transforms(self) -> list[str]:
        """The names of the stages other than imputation."""
        return [stage.name for stage in self.stages if not isinstance(stage, Imputation)]

    @property
    def design(self) -> dict[str, bool]:
        """The metadata columns that the stages read, and whether each has a slope."""
        return {column: has_slope for stage in self.stages for column, has_slope in stage.design.items()}

    @property
    def freedom_removed(self) -> int:
        """The degrees of freedom that `remove` and `adjust` have used up in the training rows, at most."""
        removals = [stage for stage in self.stages if isinstance(stage, RemoveEffects)]
        levels = {name: len(own) for stage in removals for name, own in zip(stage.columns, stage.levels, strict=True)}
        return sum(count - 1 for count in levels.values()) + sum(self.design.values())

    def empty_design(self, rows: int) -> dict[str, Array]:
        """Make a `Rows.design` in which every cell is a gap."""
        return {
            name: np.full(rows, np.nan) if has_slope else np.full(rows, "", object)
            for name, has_slope in self.design.items()
        }

    def adapted_to(self, new: Stream) -> tuple["Preparation", list[str]]:
        """Adapt the stages to these `new` rows as a whole, and return any notes on that too."""
        if not self.design:
            return self, []
        stages, notes = [], []
        for stage in self.stages:
            own, said = stage.adapted_to(_seen_by(type(stage), new))
            stages.append(own)
            notes += said
            new = mapped(new, partial(Preparation([own]).apply, strict=False))
        return Preparation(stages), notes

    def features(self, names: Sequence[str]) -> list[str]:
        """Name the features that come out of the last stage, given those that go into the first."""
        for stage in self.stages:
            names = stage.features(names)
        return list(names)

    def apply(self, rows: Rows, *, strict: bool = True) -> Rows:
        """Take a block through every stage. Unless `strict`, a row outside a stage's domain comes back as NaN."""
        for stage in self.stages:
            with np.errstate(all="ignore"):
                values = _applied(stage, rows)
            if not (defined := np.isfinite(values)).all():
                if strict:
                    raise _outside_domain(stage, rows, defined)
                values = np.where(defined.all(axis=1, keepdims=True), values, np.nan)
            is_indicator = stage.indicators(rows.is_indicator)
            rows = replace(rows, values=values, features=stage.features(rows.features), is_indicator=is_indicator)
        return rows

    def of(self, stream: Stream) -> Stream:
        """Take each block of a stream through every stage."""
        return mapped(stream, self.apply)

    def packed(self) -> dict[str, Any]:
        """Flatten the stages into arrays and JSON values: their `names`, and each field as `<position>.<field>`."""
        own = {
            f"{at}.{field.name}": getattr(stage, field.name)
            for at, stage in enumerate(self.stages)
            for field in fields(stage)
        }
        return {"names": [stage.name for stage in self.stages], **own}

    @classmethod
    def unpacked(cls, packed: Mapping[str, Any]) -> Self:
        """Rebuild the stages from what `packed` gave."""
        stages = []
        for at, name in enumerate(packed["names"]):
            own = {key.removeprefix(f"{at}."): value for key, value in packed.items() if key.startswith(f"{at}.")}
            stages.append(STAGES[name](**own))
        return cls(stages)


def learn(steps: Sequence[Step], training: Stream) -> tuple[Preparation, Stream]:
    """Fit each stage on what the ones before it give. Returns them, and the prepared training rows."""
    stages = []
    for name, option in steps:
        stages.append(STAGES[name].fit(_seen_by(STAGES[name], training), option))
        training = Preparation(stages[-1:]).of(training)
    return Preparation(stages), training


def _seen_by(kind: type[Stage], stream: Stream) -> Stream:
    return mapped(stream, Rows.measured) if kind.spares_indicators else stream


def _applied(stage: Stage, rows: Rows) -> Array:
    if rows.is_indicator is None or not stage.spares_indicators:
        return stage.apply(rows)
    values = rows.values.copy()
    if not rows.is_indicator.all():
        values[:, ~rows.is_indicator] = stage.apply(rows.measured())
    return values


def _outside_domain(stage: Stage, rows: Rows, defined: Array) -> OutsideDomain:
    row, column = divmod(int(np.argmin(defined)), defined.shape[1])
    needs, of_rows, cure = stage.domain
    met = "" if of_rows else f", but meets {rows.values[row, column]:g}"
    feature = None if of_rows else rows.features[column]
    return OutsideDomain(int(rows.numbers[row]), feature, f"`{stage.name}` needs {needs}{met}. {cure}")
