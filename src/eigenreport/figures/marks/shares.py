"""A feature of 0 and 1 is shown by the share of ones in each class."""

from itertools import combinations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from eigenreport.design.design import numbered
from eigenreport.figures.layout.canvas import INK, Canvas
from eigenreport.findings.findings import Findings
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.stages.imputation import Imputation
from eigenreport.validation.accuracy import design_effect_of, interval

MIRRORED = -0.98  # a correlation; not -1, since a column may have a rare third level


def zeros_and_ones(found: Findings, column: int) -> Array | None:
    """A feature's sampled values (n,), with NaN where a gap was filled with a fraction. None if it has other values."""
    values = found.sample.values[:, column]
    is_other = (values != 0) & (values != 1)
    if found.summary.low[column] != 0 or found.summary.high[column] != 1:
        return None
    for stage in found.plan.preparation.stages:
        if isinstance(stage, Imputation):
            fill = stage.fill[found.plan.inputs.index(found.plan.features[column])]
            # A half may as well be a real value, as in genotypes of 0, 0.5 and 1.
            if (fill != 0.5 or found.plan.is_indicator[column]) and (values[is_other] == fill).all():
                return np.where(is_other, np.nan, values)
    return None if is_other.any() else values


def mirrored_levels(found: Findings, among: set[int]) -> list[int]:
    """The position of each level that is the opposite of a later one of its column, if both are `among` these."""
    mirrored = []
    for levels in found.plan.indicator_sets:
        for first, second in combinations(sorted(among.intersection(levels)), 2):
            pair = found.sample.values[:, [first, second]]
            if np.ptp(pair, axis=0).all() and np.corrcoef(pair.T)[0, 1] < MIRRORED:
                mirrored.append(first)
    return mirrored


def draw_shares(canvas: Canvas, axes: Axes, values: Array) -> None:
    """A bar for each class, with Clopper and Pearson's interval, widened as far as a group's rows are alike."""
    sample = canvas.found.sample
    for look in canvas.looks[: len(canvas.found.plan.classes)]:
        own = (sample.codes == look.code) & ~np.isnan(values)
        if not own.any():
            continue
        ones = values[own]
        design_effect = design_effect_of(ones, numbered(sample.groups[own]) if sample.groups.size else None)
        low, high = interval(ones.sum() / design_effect, np.asarray(len(ones) / design_effect))
        axes.bar(look.code, ones.mean(), 0.62, color=look.colour, alpha=0.35)
        axes.vlines(look.code, low, high, INK, linewidth=0.9)
        axes.plot(look.code, ones.mean(), marker=look.marker, color=look.colour, ms=5, mec=INK, mew=0.5)
    axes.set(xlim=(-0.5, len(canvas.found.plan.classes) - 0.5), ylim=(-0.04, 1.04), yticks=[0, 0.5, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def shares_note(found: Findings, has_gaps: bool) -> str:
    """What a caption says of the bars."""
    groups = ", widened where the rows of a group are alike" if found.sample.groups.size else ""
    return (
        "For a feature of 0 and 1, bars give the share of a class's rows that have 1, and lines its 95% "
        f"Clopper-Pearson interval{groups}.{' Rows whose gap was filled with a fraction are left out.' * has_gaps}"
    )
