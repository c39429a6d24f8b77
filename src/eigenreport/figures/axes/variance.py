"""Explained variance, as bars above their running total."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eigenreport.figures.layout.canvas import INK, Canvas, Chart
from eigenreport.figures.marks.projection import Projection
from eigenreport.findings.findings import Findings
from eigenreport.methods.blocks import Array

BARS = 20
KEPT, OTHER = "#4A6785", "#B8C4D1"


def _mark_advice(axes: Axes, found: Findings, bars: int) -> str:
    advice, total = found.retention, found.pca.eigenvalues.sum()
    noise = advice.noise_eigenvalues[:bars] / total
    label = f"parallel analysis: keep {advice.by_parallel_analysis}"
    axes.plot(np.arange(1, bars + 1), noise, "o-", color="#D55E00", ms=2.5, lw=1, label=label)
    within = ", as far as the design allows" if advice.follows_design else ""
    return (
        "Parallel analysis keeps the leading components above the orange line, which is the 95th percentile of "
        f"{advice.draws} tables whose columns were each shuffled{within}."
    )


def _mark_intervals(axes: Axes, found: Findings, heights: Array) -> tuple[Array, str]:
    """Draws whiskers. Returns the top of each bar with its whisker, and a note for the caption."""
    shown = np.flatnonzero(found.intervals.has_ratio[:BARS])
    if not shown.size:
        return heights, ""
    low, high = found.intervals.ratios[shown].T
    axes.errorbar(shown + 1, (low + high) / 2, (high - low) / 2, fmt="none", color=INK, lw=1, capsize=3, zorder=4)
    tops = heights.copy()
    tops[shown] = np.maximum(high, heights[shown])
    return tops, "Whiskers are 95% bootstrap intervals, for the kept axes that allow one."


def _draw_totals(axes: Axes, totals: Array) -> None:
    axes.plot(np.arange(1, len(totals) + 1), totals, "o-", color=INK, ms=2.5, lw=1)
    axes.set(ylabel="Cumulative", ylim=(0, 1.08), yticks=[0, 0.5, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _fit_scale(axes: Axes, tops: Array) -> None:
    """To the bars and the line of noise, with room for the values above the bars, and for the legend on the right."""
    lines = [np.asarray(line.get_ydata(), float) for line in axes.lines if not str(line.get_label()).startswith("_")]
    highest = max(own.max() for own in (tops, *lines))
    on_the_right = max(own[len(own) // 3 :].max() for own in (tops, *lines)) if lines else 0
    axes.set_ylim(0, max(1.13 * highest, 1.45 * on_the_right))
    ticks = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*axes.get_ylim()))
    ticks = ticks[ticks <= min(1.001, axes.get_ylim()[1])]
    axes.set_yticks(ticks, [f"{100 * tick:g}%" for tick in ticks])


def variance_plot(canvas: Canvas, projection: Projection) -> Chart:
    """Draw the scree plot. The running total has a scale of its own, since it may be many times the largest share."""
    found, is_pca = canvas.found, projection.key == "pca"
    fit = found.pca if is_pca else found.lda
    undefined = bool(np.isnan(fit.ratios).any())
    heights = (found.lda.canonical_correlations**2 if undefined else fit.ratios)[:BARS]
    numbers, has_totals = np.arange(1, len(heights) + 1), not undefined and len(heights) > 1
    figure = canvas.figure(taller=0.9 if has_totals else 0.78)
    panels = figure.subplots(1 + has_totals, sharex=True, squeeze=False, height_ratios=[5, 2][: 1 + has_totals])
    axes, lowest = panels[0, 0], panels[-1, 0]
    axes.bar(numbers, heights, 0.72, color=[KEPT if number <= fit.kept else OTHER for number in numbers])
    tops, whiskers = _mark_intervals(axes, found, heights) if is_pca else (heights, "")
    if len(numbers) <= 10:
        axes.set_xticks(numbers, [f"{projection.names[0][:2]}{at}" for at in numbers])
        backing = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 0.8}
        above: dict[str, Any] = {"xytext": (0, 3), "textcoords": "offset points", "ha": "center", "va": "bottom"}
        for number, height, top in zip(numbers, heights, tops, strict=True):
            axes.annotate(f"{height:.1%}", (number, top), fontsize="small", bbox=backing, zorder=5, **above)
    else:
        axes.set_xticks([1, *range(5, len(numbers) + 1, 5)])
    margin = 0.6 + max(0, 4 - len(heights)) / 2
    lowest.set(xlim=(1 - margin, len(heights) + margin), xlabel="Principal component" if is_pca else "Discriminant")
    cut = f"The first {BARS} of {len(fit.ratios):,} axes are shown." if len(fit.ratios) > BARS else ""
    if undefined:
        axes.set_ylabel("Squared canonical correlation")
        what = "An eigenvalue is infinite, so bars give the share of each axis's variance that is between classes."
    else:
        axes.set_ylabel(f"Share of {projection.share_of}")
        what = f"Bars give each axis's share of the {projection.share_of}"
        what += ", and the line below them their running total." if has_totals else "."
    if has_totals:
        _draw_totals(lowest, np.cumsum(heights))
    if is_pca:
        what += f" {_mark_advice(axes, found, len(heights))}"
        axes.legend(loc="upper right", fontsize="small")
    _fit_scale(axes, tops)
    return canvas.chart(
        figure,
        projection.title,
        what,
        "Dark bars are the kept axes.",
        whiskers,
        cut,
        sampled=False,
    )
