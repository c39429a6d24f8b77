"""What the stages did to the rows."""

from collections.abc import Iterator

import numpy as np

from eigenreport.dataset.plan import SPREAD_PERCENTILES
from eigenreport.figures.layout.canvas import INK, Canvas, Chart
from eigenreport.figures.table.data import as_analysed

ROWS_SHOWN = 120


def before_and_after(canvas: Canvas) -> Iterator[Chart]:
    """Each row's distribution of values, raw and as analysed."""
    sample = canvas.found.sample
    if not sample.raw_spread.size:
        return
    order = np.argsort(sample.codes % len(canvas.looks), kind="stable")
    shown = order[np.linspace(0, len(order) - 1, min(len(order), ROWS_SHOWN)).round().astype(int)]
    colours = [canvas.looks[code].colour for code in sample.codes[shown]]
    spreads = sample.raw_spread[shown], np.percentile(sample.values[shown], SPREAD_PERCENTILES, axis=1).T
    figure, panels = canvas.panels(2, 1, taller=0.5)
    at, width = np.arange(1, len(shown) + 1), float(np.clip(250 / len(shown), 1.5, 14))
    for axes, spread, title in zip(panels, spreads, ("As read", "As analysed"), strict=True):
        low, lower, middle, upper, high = spread.T
        axes.vlines(at, low, high, colours, linewidth=0.6)
        axes.vlines(at, lower, upper, colours, linewidth=width)
        axes.plot(at, middle, "_", color=INK, markersize=width, markeredgewidth=1)
        axes.set(title=title, ylabel="Value", xticks=[], xlim=(0, len(shown) + 1))
        if np.nanmin(low) > 0 and np.nanmax(high) > 100 * np.nanmin(low):
            axes.set_yscale("log")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.set_ylabel("Value (log scale)")
    panels[1].set_xlabel("Rows, by class" if canvas.found.plan.classes else "Rows")
    canvas.legend(figure, below=True)
    yield canvas.chart(
        "preparation",
        figure,
        "The values in each row before and after the transforms.",
        "Bars span the middle half of a row's values, lines the middle 90%, and dashes mark the median.",
        as_analysed(canvas).replace("Values are", "The lower values are"),
        f"Of {len(order):,} rows, {len(shown)} evenly spaced ones are shown." if len(shown) < len(order) else "",
    )
