"""The table before either method: its distributions, and the effects of the transforms and of scaling."""

import numpy as np
from matplotlib.patches import StepPatch
from matplotlib.ticker import FixedLocator, MaxNLocator

from eigenreport.dataset.plan import SPREAD_PERCENTILES
from eigenreport.figures.layout.canvas import INK, Canvas, Chart
from eigenreport.figures.layout.names import distinctly_short, wrapped
from eigenreport.figures.marks.points import draw_points, scatter_plot
from eigenreport.figures.marks.projection import share
from eigenreport.pipeline.stages.smoothing import SavitzkyGolay

PER_PAGE, PAGES = 16, 4
OVERLAID_CLASSES = 6
LABEL_LETTERS = 26
ROWS_SHOWN = 120


def derivative(canvas: Canvas) -> str:
    """Name the derivative that the transforms take, such as "first derivative". Return "" for none."""
    order = sum(stage.derivative for stage in canvas.found.plan.preparation.stages if isinstance(stage, SavitzkyGolay))
    return {0: "", 1: "first derivative", 2: "second derivative"}.get(order, f"derivative of order {order}")


def as_analysed(canvas: Canvas, subject: str = "Values") -> str:
    """Return a caption's note on the transforms, if there are any."""
    changes = ", then ".join(canvas.found.profile["transforms"])
    return f"{subject} are after {changes}." if changes else ""


def value_label(canvas: Canvas) -> str:
    """Label an axis of values as analysed. Where the transforms take many words, the caption alone names them."""
    if not (changes := " and ".join(canvas.found.profile["transforms"])):
        return "Value"
    if order := derivative(canvas):
        return order.capitalize()
    return f"Value after {changes}" if len(changes) <= LABEL_LETTERS else "Transformed value"


def histograms(canvas: Canvas, page: int = 1) -> Chart | None:
    """Draw one `page` of histograms of each feature's distribution by class."""
    found = canvas.found
    features, values, codes = canvas.feature_labels, found.sample.values, found.sample.codes
    shown, choice = np.arange(len(features)), ""
    if len(features) > PER_PAGE * PAGES:
        total = found.summary.total_squares
        by_class = len(found.plan.classes) > 1
        merit = 1 - found.summary.within_squares / np.where(total > 0, total, np.nan) if by_class else total
        shown = np.argsort(-merit, kind="stable")[:PER_PAGE]
        choice = f"Of {len(features):,} features, these {'differ most between classes' if by_class else 'vary most'}."
    stacked = len(canvas.looks) > OVERLAID_CLASSES
    start = (page - 1) * PER_PAGE
    columns = shown[start : start + PER_PAGE]
    if not columns.size:
        return None
    across = 2 if len(shown) <= 4 else 3 if len(shown) <= 9 else 4
    figure, panels = canvas.panels(len(columns), across, taller=0.5 if across == 2 else 0.36)
    titles = wrapped([features[column] for column in columns], 72 // across)
    for axes, column, title in zip(panels, columns, titles, strict=True):
        edges = _bin_edges(values[:, column])
        counts = np.array([np.histogram(values[codes == look.code, column], edges)[0] for look in canvas.looks])
        tops = counts.cumsum(axis=0) if stacked else counts
        for look, top in reversed(list(zip(canvas.looks, tops, strict=True))):
            fill = (look.colour, 1.0 if stacked else 0.3)
            axes.add_artist(
                StepPatch(top, edges, facecolor=fill, edgecolor=look.colour, linewidth=0 if stacked else 0.9)
            )
        axes.set(xlim=edges[[0, -1]] + np.array([-0.5, 0.5]) * np.diff(edges[:2]), ylim=(0, 1.05 * tops.max()))
        # Without `y`, Matplotlib measures every tick label to place each title.
        axes.set_title(title, y=1, fontsize="medium" if across == 2 else "small")
        axes.xaxis.set_major_locator(_ticks(edges, 10 // across + 1))
        if (found.summary.low[column], found.summary.high[column]) == (0, 1):
            axes.xaxis.set_major_locator(FixedLocator([0, 1]))
        axes.ticklabel_format(axis="x", scilimits=(-2, 4))
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True, steps=[1, 2, 5, 10]))
        if not found.sample.is_whole:  # a sample's counts would be taken for the table's
            axes.yaxis.set_visible(False)
            axes.spines["left"].set_visible(False)
    figure.supylabel("Rows", fontsize="medium")
    canvas.legend(figure, below=True)
    how = " by class, stacked" if stacked else " by class" if found.plan.classes else ""
    if len(shown) > PER_PAGE:
        first, last = start + 1, start + len(columns)
        choice = f"Features {first} to {last} of {len(shown)}." if last > first else f"The last of {last} features."
    return canvas.chart(figure, f"Distribution of each feature{how}.", choice, as_analysed(canvas))


def _ticks(edges: np.ndarray, bins: int) -> MaxNLocator:
    """Fewer where their labels are long, as in a narrow range far from zero."""
    if np.abs(edges).max() > 20 * np.ptp(edges):
        return MaxNLocator(bins - 1, steps=[1, 2, 3, 4, 5, 10])
    return MaxNLocator(bins, steps=[1, 2, 5, 10])


def _bin_edges(column: np.ndarray) -> np.ndarray:
    """Bins that each span the same number of a rounded feature's possible values."""
    levels, bins = np.unique(column), int(np.clip(1.6 * np.sqrt(len(column)), 6, 30))
    step = np.diff(levels).min() if len(levels) > 1 else max(abs(levels[0]), 1.0)
    width = step * np.ceil((levels[-1] - levels[0] + step) / (bins * step))
    return levels[0] - step / 2 + width * np.arange(np.ceil((levels[-1] - levels[0] + 0.75 * step) / width) + 1)


def first_features(canvas: Canvas) -> Chart:
    """Draw the rows in the plane of the first two features."""
    sample, names = canvas.found.sample, distinctly_short(canvas.feature_labels[:2], 50)
    figure, _ = scatter_plot(canvas, sample.values[:, :2], sample.codes, names)
    canvas.legend(figure)
    title = f"The rows in their first {'two features' if len(names) > 1 else 'feature'}, before any scaling."
    return canvas.chart(figure, title, as_analysed(canvas))


def scalings(canvas: Canvas) -> Chart:
    """Draw the PCA under each scaling."""
    comparison = canvas.found.comparison
    figure, panels = canvas.panels(len(comparison.scalings), 3, taller=0.53)
    for axes, name, ratios, silhouette, scores in zip(
        panels, comparison.scalings, comparison.ratios, comparison.silhouettes, comparison.scores, strict=True
    ):
        labels = [f"PC{at + 1} ({share(ratio)})" for at, ratio in enumerate(ratios)]
        draw_points(axes, scores[:, : 1 + (ratios[1] > 0)], canvas.found.sample.codes, canvas.looks, labels, small=True)
        axes.set_title(name if np.isnan(silhouette) else f"{name}: silhouette {silhouette:.2f}", fontsize="small")
    canvas.legend(figure, below=True)
    return canvas.chart(
        figure,
        "The leading principal components under four column scalings, and with rows scaled to unit length (l2).",
        "The silhouette, from −1 to 1, measures how well the classes cluster in each plane."
        if np.isfinite(comparison.silhouettes).any()
        else "",
    )


def before_and_after(canvas: Canvas) -> Chart | None:
    """Draw each row's distribution of values, raw and as analysed."""
    sample = canvas.found.sample
    if not sample.raw_spread.size:
        return None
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
    return canvas.chart(
        figure,
        "The values in each row before and after the transforms.",
        "Bars span the middle half of a row's values, lines the middle 90%, and dashes mark the median.",
        as_analysed(canvas, "The lower values"),
        f"Of {len(order):,} rows, {len(shown)} evenly spaced ones are shown." if len(shown) < len(order) else "",
    )
