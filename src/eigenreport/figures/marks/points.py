"""Drawing rows as points, in a plane or along one axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from eigenreport.figures.layout.canvas import FAINT, LEGEND_CLASSES, Canvas
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.figures.layout.palette import Look, Shapes
from eigenreport.methods.blocks import UNLABELLED, Array

STRIP_NOTE = "There is one axis, so points are spread vertically at random."
VECTOR_POINTS = 2000


def positions(scores: Array, codes: Array, looks: Sequence[Look]) -> Array:
    """Return where rows are drawn: by their first two scores, or by one score in their class's strip."""
    if scores.shape[1] > 1:
        return scores[:, :2]
    strips = np.where(codes == UNLABELLED, len(looks) - 1, codes)
    return np.column_stack([scores[:, 0], strips + np.random.default_rng(0).uniform(-0.28, 0.28, len(codes))])


def scatter_plot(
    canvas: Canvas, scores: Array, codes: Array, labels: Sequence[str], **style: Any
) -> tuple[Figure, Axes]:
    """Start a figure of one plot, with the rows at their `scores` (n, 1 or 2). `style` is for `draw_points`."""
    figure = canvas.score_figure(scores.shape[1])
    draw_points(axes := figure.add_subplot(), scores, codes, canvas.looks, labels, **style)
    return figure, axes


def draw_points(
    axes: Axes,
    scores: Array,
    codes: Array,
    looks: Sequence[Look],
    labels: Sequence[str],
    *,
    small: bool = False,
    faded: bool = False,
    shapes: Shapes | None = None,
    shown: bool = True,
) -> None:
    """Plot `scores` (n, 1 or more) by class, if they are to be `shown`, and name the axes."""
    points = positions(scores, codes, looks)
    size = float(np.clip(60 / np.sqrt(len(codes)), 2.2, 5.5)) * (0.72 if small else 1)
    alpha = (0.85 if len(codes) < 500 else 0.6) * (0.45 if faded else 1)
    common: dict[str, Any] = {"markersize": size, "alpha": alpha, "rasterized": len(codes) > VECTOR_POINTS}
    # Large classes first, so that they do not bury small ones.
    for look in sorted(looks if shown else [], key=lambda look: -np.count_nonzero(codes == look.code)):
        own = codes == look.code
        if not shapes:
            axes.plot(*points[own].T, linestyle="", marker=look.marker, color=look.colour, markeredgewidth=0, **common)
            continue
        for code in np.unique(shapes.codes[own]):
            axes.plot(*points[own & (shapes.codes == code)].T, **shapes.style(code, look.colour), **common)
    axes.set_xlabel(labels[0], fontsize="small" if small else None)
    axes.xaxis.set_major_locator(MaxNLocator(4 if small else 7, steps=[1, 2, 5, 10]))
    if small:
        axes.ticklabel_format(scilimits=(-3, 4))
    if scores.shape[1] > 1:
        axes.set_ylabel(labels[1], fontsize="small" if small else None)
        axes.yaxis.set_major_locator(MaxNLocator(4 if small else 7, steps=[1, 2, 5, 10]))
    else:
        named = looks if not small and 1 < len(looks) <= LEGEND_CLASSES else []
        axes.set_yticks(range(len(named)), distinctly_short([look.name for look in named], 22))
        axes.set_ylim(len(looks) - 0.4, -0.6)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)


def frame_plane(axes: Axes, scores: Array, shown: bool = True) -> str:
    """Add cross-hairs, and equal units unless that would flatten the picture. Return a caption's note on it."""
    axes.axvline(0, color=FAINT, linewidth=0.6, zorder=0)
    if scores.shape[1] == 1:
        return STRIP_NOTE if shown else ""
    axes.axhline(0, color=FAINT, linewidth=0.6, zorder=0)
    spans = np.ptp(scores[:, :2], axis=0)
    if spans.max() > 6 * spans.min():
        return "The two axes are drawn to different scales."
    axes.set_aspect("equal", adjustable="datalim")
    return ""
