"""How each row is assigned: its held-out posteriors as a stacked bar."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Rectangle

from eigenreport.base.spelling import plural
from eigenreport.figures.layout.canvas import Canvas, Chart
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.methods.blocks import Array
from eigenreport.wording.account import sampling_note

MOST_CLASSES, CLASSES_IN_A_LINE = 30, 5
PANEL_WIDTH = 0.94  # the rest of a class's unit of width is a gap
TINTS = (0, 0.72, 0.42)  # how much white goes into a colour at each further use
INVISIBLE = 0.002  # a posterior
VECTOR_PIECES = 600  # of bars; a panel with more is a bitmap in SVG and PDF, which keeps the files small
EMS_FOR_AN_ID, EMS_FOR_A_LETTER = 0.85, 0.52


@dataclass(frozen=True)
class Panel:
    """The rows of one true class, in the order of their bars."""

    code: int
    rows: Array  # (m,) positions in the sample
    posteriors: Array  # (m, K)

    @property
    def edges(self) -> Array:
        """Return the edges (m + 1,) of the bars, from the panel's left side."""
        return np.linspace(0, PANEL_WIDTH, len(self.rows) + 1)


def membership(canvas: Canvas) -> Chart | None:
    """Draw held-out posteriors in a panel for each class, all of one width, so that a rare class can be seen."""
    found = canvas.found
    hardest = np.sort(np.argsort(found.accuracy.recall, kind="stable")[:MOST_CLASSES])
    panels = [_panel(code, found.sample.codes, found.held_out.predicted, found.held_out.odds) for code in hardest]
    if not any(panel.rows.size for panel in panels):
        return None
    colours = _distinct_colours(canvas, hardest)
    line_count = math.ceil(len(panels) / CLASSES_IN_A_LINE)
    columns = math.ceil(len(panels) / line_count)
    lines = [panels[start : start + columns] for start in range(0, len(panels), columns)]
    panel_ems = 0.85 * canvas.settings["size"][0] * 72 / canvas.settings["font_size"] / columns
    has_ids = max(len(panel.rows) for panel in panels) * EMS_FOR_AN_ID <= panel_ems
    names = distinctly_short(found.plan.classes, max(8, int(panel_ems / EMS_FOR_A_LETTER) - 2))
    ids = distinctly_short(found.sample.ids, 12) if has_ids else []

    room_for_ids = 0.014 * max(map(len, ids), default=0) * len(lines)
    figure = canvas.figure(taller=max(0.5, 0.28 * len(lines)) + room_for_ids)
    for axes, line in zip(figure.subplots(len(lines), squeeze=False).ravel(), lines, strict=True):
        axes.set(xlim=(-0.02, columns - 1 + PANEL_WIDTH), ylim=(0, 1), xticks=[], yticks=[0, 0.5, 1])
        axes.spines["bottom"].set_visible(False)
        for left, panel in enumerate(line):
            _draw_bars(axes, left, panel, colours, are_parted=has_ids)
            _draw_heading(axes, left, f"{names[panel.code]}\n{plural(len(panel.rows), 'row')}", colours[panel.code])
        if has_ids:
            _name_bars(axes, line, ids)
    figure.supylabel("Held-out posterior", size="medium")
    left_out = (
        f"The {MOST_CLASSES} classes with the lowest recall are shown; what goes to the others is left white."
        if len(found.plan.classes) > MOST_CLASSES
        else ""
    )
    return canvas.chart(
        figure,
        f"How each row is assigned by the fit that never saw it ({found.accuracy.method}).",
        "Each bar is a row, under its true class, and is divided by its posteriors, with the true class's at the "
        "bottom. The bands above give the classes' colours. Rows that are assigned rightly come first.",
        left_out,
        sampling_note(found.sample),
        sampled=False,
    )


def _panel(code: int, codes: Array, predicted: Array, odds: Array) -> Panel:
    """Rightly assigned rows come first, and then the others by the class that they went to."""
    rows = np.flatnonzero((codes == code) & (predicted >= 0))
    destination = np.where(predicted[rows] == code, -1, predicted[rows])
    rows = rows[np.lexsort((-odds[rows, code], destination))]
    return Panel(code, rows, scipy.special.expit(odds[rows]))


def _distinct_colours(canvas: Canvas, shown: Array) -> Array:
    """RGB (K, 3). Bars have no symbols to tell classes of one colour apart, so it is paler when it comes again."""
    colours = np.ones((len(canvas.found.plan.classes), 3))
    uses: Counter[str] = Counter()
    for code in shown:
        colour = canvas.looks[code].colour
        tint = TINTS[uses[colour] % len(TINTS)]
        colours[code] = tint + (1 - tint) * np.array(to_rgb(colour))
        uses[colour] += 1
    return colours


def _draw_bars(axes: Axes, left: int, panel: Panel, colours: Array, are_parted: bool) -> None:
    """Each layer is filled from the floor, tallest first, so that no seams show between layers."""
    if not panel.rows.size:
        return
    others = np.flatnonzero(panel.posteriors.max(axis=0) > INVISIBLE)
    layers = np.array([panel.code, *others[others != panel.code]])
    tops = panel.posteriors[:, layers].cumsum(axis=1)
    across = left + np.repeat(panel.edges, 2)
    outlines = [np.column_stack([across, np.pad(np.repeat(top, 2), 1)]) for top in tops.T]
    bars = PolyCollection(outlines[::-1], facecolors=colours[layers[::-1]], linewidths=0, snap=False)
    bars.set_rasterized(tops.size > VECTOR_PIECES)
    axes.add_collection(bars, autolim=False)
    if are_parted:
        axes.vlines(left + panel.edges[1:-1], 0, 1, color="white", linewidth=0.6)


def _draw_heading(axes: Axes, left: int, text: str, colour: Array) -> None:
    axes.add_patch(Rectangle((left, 1.04), PANEL_WIDTH, 0.07, facecolor=tuple(colour), linewidth=0, clip_on=False))
    axes.text(left + PANEL_WIDTH / 2, 1.14, text, ha="center", va="bottom", size="small")


def _name_bars(axes: Axes, line: Sequence[Panel], ids: Sequence[str]) -> None:
    middles = [left + (panel.edges[:-1] + panel.edges[1:]) / 2 for left, panel in enumerate(line)]
    names = [ids[row] for panel in line for row in panel.rows]
    axes.set_xticks(np.concatenate(middles), names, rotation=90, size="x-small")
    axes.tick_params(axis="x", length=0)
