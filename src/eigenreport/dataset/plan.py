"""What validation settles for later steps: the plan of the analysis and a sample of its rows."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from eigenreport.dataset.curves import Curves
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.preparation import Preparation
from eigenreport.reading.cells.levels import indicator_columns

SPREAD_PERCENTILES = (5, 25, 50, 75, 95)


@dataclass(frozen=True)
class Plan:
    """The features, classes and fitted stages."""

    inputs: list[str]  # the features that are read
    features: list[str]  # those that come out of the last stage
    classes: list[str]
    preparation: Preparation
    annotations: dict[str, list[str]]  # for each of `features`
    left_out_by_class: list[str] = field(default_factory=list)  # by a `max_rsd` that looked at some fitted classes
    levels: dict[str, list[str]] = field(default_factory=dict)  # of each categorical column among the `inputs`
    replicates: dict[str, int] = field(default_factory=dict)  # behind each mean of `rows.average`, by its id

    @property
    def is_indicator(self) -> Array:
        """Which of `features` (p,) are the 0/1 features of categorical columns."""
        indicators = indicator_columns(self.levels)
        return np.array([name in indicators for name in self.features], bool)

    @property
    def indicator_sets(self) -> list[Array]:
        """For each categorical column, the positions of its 0/1 features among `features`."""
        indicators, sets = indicator_columns(self.levels), defaultdict(list)
        for at, name in enumerate(self.features):
            if name in indicators:
                sets[indicators[name]].append(at)
        return [np.array(members) for members in sets.values()]


@dataclass(frozen=True)
class Sample:
    """Every row of a small table; a seeded, stratified sample of a large one."""

    values: Array  # imputed and transformed
    codes: Array
    positions: Array  # among the fitted rows
    ids: list[str]
    metadata: dict[str, list[str]]
    raw_spread: Array  # (n, 5) SPREAD_PERCENTILES of each row before the stages; empty without a transform
    of_rows: int
    measured: Curves  # before the stages; without features unless there is a transform and they may be a spectrum
    groups: Array  # (n,) by `validation.group`; empty without one
    numeric_columns: list[str]  # the metadata columns that hold varying numbers
    numbers: Array  # (n, m) their values, with NaN for gaps

    @property
    def is_whole(self) -> bool:
        """Whether every row is in it."""
        return len(self.codes) == self.of_rows

    @property
    def mask(self) -> Array:
        """Which of the fitted rows are in it."""
        return np.isin(np.arange(self.of_rows), self.positions)
