"""How far each class lies from each other."""

import numpy as np
import scipy
from matplotlib.patches import Rectangle

from eigenreport.figures.layout.canvas import INK, Canvas, Chart
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.methods.blocks import Array

CLASSES_SHOWN, CLASSES_NUMBERED = 30, 12
OUTLINE = "#D55E00"


def heat_map(canvas: Canvas) -> Chart | None:
    """Draw the Mahalanobis distances among three or more classes, with close ones side by side."""
    pairs, classes = canvas.found.pairs, canvas.found.plan.classes
    if len(pairs.distances) < 3:
        return None
    distances = np.sqrt(pairs.distances)
    largest = distances[np.isfinite(distances)].max() or 1.0
    capped = np.minimum(distances, largest)
    shown = _in_order_of_likeness(np.minimum(distances, 2 * largest))
    names = np.array(distinctly_short(classes, 22))[shown].tolist()
    # The lower triangle has no cell in the first row or the last column.
    rows, columns = shown[1:], shown[:-1]
    is_drawn = np.tri(len(rows), dtype=bool)
    cells = np.ma.array(capped[np.ix_(rows, columns)], mask=~is_drawn)
    top = cells.max() or 1.0

    is_slanted = sum(map(len, names)) > 50 or len(names) > CLASSES_NUMBERED
    figure = canvas.figure(taller=float(np.clip(0.4 + 0.04 * len(shown) + 0.2 * is_slanted, 0.55, 1.45)))
    axes = figure.add_subplot()
    mesh = axes.pcolormesh(cells, cmap="Blues_r", vmin=0, vmax=1.15 * top, edgecolors="white", linewidth=0.5)
    figure.colorbar(mesh, label="Mahalanobis distance D").ax.set_ylim(0, top)
    axes.set_xticks(np.arange(len(columns)) + 0.5, names[:-1])
    if is_slanted:
        axes.set_xticks(axes.get_xticks(), names[:-1], rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(rows)) + 0.5, names[1:])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)

    alike = {frozenset(pair) for pair in pairs.alike.tolist()}
    for row, column in np.argwhere(is_drawn):
        if frozenset([rows[row], columns[column]]) in alike:
            axes.add_patch(Rectangle((column, row), 1, 1, fill=False, edgecolor=OUTLINE, lw=2, clip_on=False))
        distance = distances[rows[row], columns[column]]
        if len(shown) <= CLASSES_NUMBERED or np.isinf(distance):
            colour = "white" if cells[row, column] < 0.5 * top else INK
            axes.text(column + 0.5, row + 0.5, _short(distance), ha="center", va="center", color=colour, size="small")
    return canvas.chart(
        figure,
        "Mahalanobis distances between the class means, in pooled standard deviations within classes.",
        "Dark pairs are close; the table gives the squares.",
        "Nothing tells the outlined pairs apart." if axes.patches else "",
        "Few rows or many features make distances too large, so judge a pair by its adjusted p and held-out accuracy.",
        f"The {len(shown)} classes with the nearest neighbours are shown." if len(shown) < len(classes) else "",
        sampled=False,
    )


def _in_order_of_likeness(distances: Array) -> Array:
    """The codes of the classes to show, as average linkage of their finite `distances` (K, K) orders them."""
    to_nearest = np.sort(distances, axis=1)[:, 1]
    shown = np.sort(np.argsort(to_nearest, kind="stable")[:CLASSES_SHOWN])
    condensed = scipy.spatial.distance.squareform(distances[np.ix_(shown, shown)])
    tree = scipy.cluster.hierarchy.linkage(condensed, "average", optimal_ordering=True)
    return shown[scipy.cluster.hierarchy.leaves_list(tree)]


def _short(distance: float) -> str:
    if np.isinf(distance):
        return "∞"
    return f"{distance:.1f}" if distance < 100 else f"{distance:.3g}"
