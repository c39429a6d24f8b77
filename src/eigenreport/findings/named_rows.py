"""The fitted rows that the report names, but that the sample of a large table lacks."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from eigenreport.dataset.rows.ids import Numbering
from eigenreport.methods.blocks import Array


def _no_rows() -> Array:
    return np.zeros(0, int)


@dataclass(frozen=True)
class NamedRows:
    """Listed outliers, listed misclassified rows, and those of `figures.point_labels`, in the table's order."""

    numbering: Numbering = field(default_factory=Numbering)  # of all fitted rows
    positions: Array = field(default_factory=_no_rows)  # among the fitted rows
    ids: list[str] = field(default_factory=list)
    codes: Array = field(default_factory=_no_rows)
    predicted: Array = field(default_factory=_no_rows)  # when held out; negative for a row that was not tested
    t2: Array = field(default_factory=_no_rows)
    q: Array = field(default_factory=_no_rows)
    axes: list[str] = field(default_factory=list)
    scores: Array = field(default_factory=_no_rows)  # rows by `axes`
    held_out: Array = field(default_factory=_no_rows)  # rows by the kept discriminants
    metadata: dict[str, list[str]] = field(default_factory=dict)

    def scores_on(self, names: Sequence[str]) -> Array:
        """The scores (n, k) on the axes of these names."""
        return self.scores[:, [self.axes.index(name) for name in names]] if self.ids else np.zeros((0, len(names)))
