"""Explained variance, as bars with the cumulative step line."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import PercentFormatter

from eigenreport.figures.canvas import INK, Canvas, Chart
from eigenreport.figures.projection import Projection

BARS = 20
KEPT, OTHER = "#4A6785", "#B8C4D1"


def variance_plot(canvas: Canvas, projection: Projection) -> Iterator[Chart]:
    fit = canvas.found.pca if projection.key == "pca" else canvas.found.lda
    undefined = bool(np.isnan(fit.ratios).any())
    heights = (canvas.found.lda.canonical_correlations**2 if undefined else fit.ratios)[:BARS]
    numbers = np.arange(1, len(heights) + 1)
    figure = canvas.figure(taller=0.78)
    axes = figure.add_subplot()
    bars = axes.bar(numbers, heights, 0.72, color=[KEPT if number <= fit.kept else OTHER for number in numbers])
    if len(heights) <= 13:
        texts = [f"{100 * height:.1f}" + "%" * (len(heights) <= 10) for height in heights]
        for text in axes.bar_label(bars, texts, padding=2, fontsize="small"):
            text.set_zorder(5)
    axes.set_xticks(numbers, [f"{projection.names[0][:2] * (len(numbers) <= 10)}{number}" for number in numbers])
    axes.set(xlim=(0.4, max(len(heights), 3) + 0.6), ylim=(0, 1.08))
    axes.set_xlabel("Principal component" if projection.key == "pca" else "Discriminant")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    cut = f"The first {BARS} of {len(fit.ratios):,} axes are shown." * (len(fit.ratios) > BARS)
    if undefined:
        axes.set_ylabel("Squared canonical correlation")
        what = "An eigenvalue is infinite, so bars give the share of each axis's variance that is between classes."
    else:
        axes.set_ylabel(f"Share of {projection.share_of}")
        axes.stairs(
            np.cumsum(heights),
            np.append(numbers, numbers[-1] + 1) - 0.5,
            baseline=None,
            color=INK,
            label="cumulative",
        )
        axes.legend(loc="center right")
        what = f"Bars give each axis's share of the {projection.share_of}, and the step line their running total."
    yield canvas.chart(
        f"{projection.key}_variance",
        figure,
        projection.title,
        what,
        "Dark bars are the kept axes.",
        cut,
        sampled=False,
    )
