"""Figures on how far the results can be trusted."""

import numpy as np
from matplotlib.axes import Axes

from eigenreport.base.spelling import plural
from eigenreport.figures.layout.canvas import INK, LEGEND_CLASSES, Canvas, Chart
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.figures.marks.points import scatter_plot
from eigenreport.methods.blocks import Array
from eigenreport.statistics.pca.outliers import distances

NAMED_OUTLIERS = 6
ASSOCIATIONS_SHOWN = 15


def _heat_map(axes: Axes, shares: Array, rows: list[str], columns: list[str], texts: Array) -> None:
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, rasterized=shares.size > 2000)
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set(visible=True, color="#BBBBBB")
    size = "medium" if max(shares.shape) <= 12 else "x-small"
    for row, column in np.argwhere(texts != ""):
        colour = "white" if shares[row, column] > 0.55 else INK
        axes.text(column + 0.5, row + 0.5, texts[row, column], ha="center", va="center", color=colour, size=size)


def confusion(canvas: Canvas) -> Chart:
    """Draw the cross-validated confusion matrix."""
    accuracy, classes = canvas.found.accuracy, canvas.found.plan.classes
    counts, named = accuracy.confusion, len(classes) <= LEGEND_CLASSES
    names = distinctly_short(classes, 22) if named else []
    slanted = sum(map(len, names)) > 50
    figure = canvas.figure(taller=float(np.clip(0.5 + 0.035 * len(classes) + 0.2 * slanted, 0.7, 1.45)))
    axes = figure.add_subplot()
    texts = np.where(named & ((counts > 0) | (len(classes) <= 6)), counts.astype(str), "")
    _heat_map(axes, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), names, names, texts)
    if slanted:
        axes.set_xticks(axes.get_xticks(), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set(xlabel="Predicted class", ylabel="True class")
    return canvas.chart(
        figure,
        f"Confusion matrix from {accuracy.method} cross-validation of {accuracy.rows:,} rows.",
        "Numbers count rows; shading gives the share of the true class, from 0 (white) to 1.",
        sampled=False,
    )


def outliers(canvas: Canvas) -> Chart | None:
    """Plot each row's T2 against Q, with their limits."""
    found, limits = canvas.found, canvas.found.outliers
    bounds = np.array([limits.t2_limit, limits.q_limit])
    if np.isnan(bounds[0]):
        return None
    t2, q = distances(found.pca, found.sample.values)
    codes, ids, rows = found.sample.codes, found.sample.ids, found.sample.positions
    if not found.sample.is_whole:  # the most extreme rows need not be in the sample
        named = found.named
        added = np.argsort(-np.fmax(named.t2 / bounds[0], named.q / bounds[1]), kind="stable")[:NAMED_OUTLIERS]
        t2, q = np.append(t2, named.t2[added]), np.append(q, named.q[added])
        rows = np.append(rows, named.positions[added])
        codes, ids = np.append(codes, named.codes[added]), ids + [named.ids[at] for at in added]
    has_q = not np.isnan(bounds[1])
    points = np.column_stack([t2, q if has_q else rows + 1])
    names = ["Hotelling's T²", "Residual distance Q" if has_q else "Row"]
    figure, axes = scatter_plot(canvas, points, codes, names)
    for line, bound in list(zip((axes.axvline, axes.axhline), bounds, strict=True))[: 1 + has_q]:
        line(bound, color=INK, linestyle="--", linewidth=0.8)
    axes.margins(0.08)
    canvas.legend(figure)
    excess = np.nanmax(np.column_stack([t2, q]) / bounds, axis=1)
    worst = [at for at in np.argsort(-excess, kind="stable")[:NAMED_OUTLIERS] if excess[at] > 1]
    Labeller(axes, points).label_points(points[worst], distinctly_short([ids[at] for at in worst], 18))
    return canvas.chart(
        figure,
        f"Distance of each row from the centre along the {plural(found.pca.kept, 'kept component')} (T²)"
        + (" and squared distance from the space that they span (Q)." if has_q else "."),
        "Dashed lines are 99% limits for normal data, so about 1% of ordinary rows lie beyond each.",
        f"The most extreme rows{'' if found.sample.is_whole else ' of the whole table'} carry their ids."
        if worst
        else "",
    )


def associations(canvas: Canvas) -> Chart | None:
    """Draw a heat map of how far each component goes with each metadata column."""
    shares: dict[str, dict[str, float]] = {}
    for row in canvas.found.associations:
        shares.setdefault(row["column"], {})[row["component"]] = float(row["r_squared"])
    if len(shares) < 1 + (canvas.found.profile["label"] in shares):  # only with metadata to compare
        return None
    names = sorted(shares, key=lambda name: -max(shares[name].values()))[:ASSOCIATIONS_SHOWN]
    components = list(shares[names[0]])[:12]
    table = np.array([[shares[name][component] for component in components] for name in names])
    figure = canvas.figure(taller=0.15 + 0.075 * len(names))
    _heat_map(figure.add_subplot(), table, distinctly_short(names, 26), components, np.char.mod("%.2f", table))
    return canvas.chart(
        figure,
        "Share of each component's variance that goes with a column that is no feature (R²).",
        f"The strongest {len(names)} of {len(shares)} columns are shown." if len(names) < len(shares) else "",
        "A high value for a column such as batch or date points to an effect of that column.",
    )
