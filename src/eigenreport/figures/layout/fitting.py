"""Fitting a drawing into less room than it was designed for, and telling where that fails."""

import textwrap
from itertools import combinations, pairwise
from typing import cast

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

STEPS = 2**24  # across a part; not a power of ten, on whose halves a round size could fall
LEAST_PLOT = 0.4  # of a part's width; the rest is labels
SLACK = 0.015  # inches by which the boxes of texts may overlap, since letters do not fill them


class TightFit(ConstrainedLayoutEngine):
    """A constrained layout that also breaks long titles, and slants tick labels that collide."""

    def execute(self, fig: Figure) -> None:
        """Lay out the axes that are in the layout, and then again with their texts fitted."""
        super().execute(fig)
        for axes in filter(Axes.get_in_layout, fig.axes):
            _break_titles(axes)
            _slant_ticks(axes)
        super().execute(fig)
        _round_places(fig)


def _round_places(figure: Figure) -> None:
    """The solver's last digits differ from run to run, and an SVG names its clipping paths after them."""
    for part in figure.subfigs:
        part.bbox_relative.set_points((part.bbox_relative.get_points() * STEPS).round() / STEPS)
    for axes in filter(Axes.get_in_layout, figure.axes):
        axes.set_position(Bbox((axes.get_position(original=True).get_points() * STEPS).round() / STEPS))
        axes.set_in_layout(True)  # which `set_position` has turned off


def _break_titles(axes: Axes) -> None:
    plot, part = axes.bbox, axes.figure.bbox
    across, up = plot.intervalx.mean(), plot.intervaly.mean()
    rooms = {text: part.x1 - plot.x0 for text in axes.get_children() if isinstance(text, Text)}
    rooms = {text: room for text, room in rooms.items() if text not in axes.texts}
    rooms[axes.xaxis.label] = 2 * min(across - part.x0, part.x1 - across)
    rooms[axes.yaxis.label] = 2 * min(up - part.y0, part.y1 - up)
    for text, room in rooms.items():
        box, lines = text.get_window_extent(), text.get_text().splitlines()
        length = box.height if text.get_rotation() == 90 else box.width
        if lines and length > room > 0:
            share = min(0.9 * room / length, 0.65)  # lines of about equal length
            letters = max(1, int(share * max(map(len, lines))))
            text.set_text("\n".join(textwrap.fill(line, letters, break_long_words=False) for line in lines))


def _slant_ticks(axes: Axes) -> None:
    labels = _tick_labels(axes.xaxis)
    boxes = [label.get_window_extent().padded(SLACK * axes.figure.dpi) for label in labels if not label.get_rotation()]
    if any(one.overlaps(other) for one, other in pairwise(boxes)):
        for label in labels:
            label.set(rotation=35, horizontalalignment="right", rotation_mode="anchor")


def _tick_labels(axis: Axis) -> list[Text]:
    """Those that are drawn."""
    low, high = sorted(axis.get_view_interval())
    return [
        label
        for label in axis.get_majorticklabels()
        if axis.get_visible() and low <= label.get_position()[axis is axis.axes.yaxis] <= high
    ]


def is_crowded(part: Figure) -> bool:
    """Tell whether a drawn part needs more width: it is a grid of plots, or its texts leave no room or collide."""
    plot = part.axes[0]
    grid = cast(GridSpec, plot.get_gridspec())
    if grid.ncols > 1 or grid.nrows > 2 or plot.get_position(original=True).width < LEAST_PLOT:
        return True
    cast(Figure, part.get_figure(root=True)).draw_without_rendering()  # only that puts all texts in their places
    boxes = [text.get_window_extent().padded(-SLACK * part.dpi) for text in _level_texts(part)]
    if not all(part.bbox.contains(*box.min) and part.bbox.contains(*box.max) for box in boxes):
        return True
    return any(one.overlaps(other) for one, other in combinations(boxes, 2))


def _level_texts(part: Figure) -> list[Text]:
    """Those that are drawn, without slanted ones, whose boxes overlap even where they do not."""
    unseen: set[Text] = set()
    for axis in (axis for axes in part.axes for axis in (axes.xaxis, axes.yaxis)):
        unseen |= set(axis.findobj(Text)).difference([axis.label, *_tick_labels(axis)])
    texts = [text for text in part.findobj(Text) if text not in unseen and text.get_visible() and text.get_text()]
    return [text for text in texts if text.get_rotation() % 90 == 0]
