"""Placing labels so that they avoid each other, the arrows and, where possible, the points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from eigenreport.figures.layout.canvas import INK, settle
from eigenreport.methods.blocks import Array

GAPS = np.array([4, 8, 15, 24, 35, 48, 64, 84, 110.0])  # points from what is labelled
TURNS = np.radians([0, *(sign * angle for angle in range(15, 181, 15) for sign in (1, -1))])


class Labeller:
    """Works in points on the page, so it fixes the figure's layout: add everything else first."""

    def __init__(self, axes: Axes, points: Array | None = None) -> None:
        figure = axes.figure
        settle(figure)
        axes.set_autoscale_on(False)
        self.axes, self.per_pixel = axes, 72 / figure.dpi
        self.frame = np.array(axes.bbox.extents) * self.per_pixel
        self.points = self._on_page(np.zeros((0, 2)) if points is None else points[:: 1 + len(points) // 500])
        self.lines, self.boxes = np.zeros((0, 2)), np.zeros((0, 4))

    def _on_page(self, points: Array) -> Array:
        return self.axes.transData.transform(points.reshape(-1, 2)) * self.per_pixel

    def _avoid_line(self, start: Array, end: Array) -> None:
        self.lines = np.vstack([self.lines, np.linspace(start, end, 2 + int(np.linalg.norm(end - start) / 2))])

    def avoid(self, points: Array) -> None:
        """Keep labels off the symbols at these points."""
        around = np.array([[0, 0], [-2, -2], [-2, 2], [2, -2], [2, 2]])
        self.lines = np.vstack([self.lines, (self._on_page(points)[:, None] + around).reshape(-1, 2)])

    def label_arrows(self, tips: Array, texts: Sequence[str]) -> list[Text]:
        """Write a text at the tip of each arrow from the origin. Return the labels, in the order of the `texts`."""
        origin, ends = self._on_page(np.zeros(2))[0], self._on_page(tips)
        for end in ends:
            self._avoid_line(origin, end)
        labels = {
            at: self._place(tips[at], texts[at], float(np.arctan2(*(ends[at] - origin)[::-1])), "small")
            for at in np.argsort(-np.linalg.norm(ends - origin, axis=1), kind="stable").tolist()
        }
        return [labels[at] for at in range(len(texts))]

    def label_peaks(self, curve: Array, peaks: Array, texts: Sequence[str], upwards: Array) -> None:
        """Write a text above or below each of the `peaks` (m, 2) of a `curve` (p, 2), and off that curve."""
        self.lines = np.vstack([self.lines, self._on_page(curve[:: 1 + len(curve) // 3000])])
        for peak, text, is_up in zip(peaks, texts, upwards, strict=True):
            self._place(peak, text, np.pi / 2 if is_up else -np.pi / 2, "x-small")

    def label_points(self, points: Array, texts: Sequence[str], size: str = "x-small", **style: Any) -> None:
        """Write a text beside each of `points` (n, 2)."""
        self.avoid(points)
        for point, text in zip(points, texts, strict=True):
            self._place(point, text, np.pi / 4, size, **style)

    def _place(self, point: Array, text: str, angle: float, size: str, **style: Any) -> Text:
        label = self.axes.text(0, 0, text, size=size, color=INK, ha="center", va="center", zorder=7, **style)
        half = np.array(label.get_window_extent().size) * self.per_pixel / 2 + 1.2
        anchor = self._on_page(point)[0]
        gaps, turns = (grid.ravel() for grid in np.meshgrid(GAPS, TURNS))
        towards = np.column_stack([np.cos(angle + turns), np.sin(angle + turns)])
        edges = anchor + gaps[:, None] * towards
        centres = edges + half * towards / np.abs(towards).max(axis=1, keepdims=True)
        boxes = np.hstack([centres - half, centres + half])

        leaders = anchor + np.linspace(0.2, 1, 9)[:, None, None] * (edges - anchor)
        crossed = _inside(self.boxes, leaders.reshape(-1, 2)).any(axis=0).reshape(9, -1).any(axis=0)
        overlaps = ((boxes[:, None, :2] < self.boxes[:, 2:]) & (boxes[:, None, 2:] > self.boxes[:, :2])).all(axis=2)
        outside = (boxes[:, :2] < self.frame[:2]).any(axis=1) | (boxes[:, 2:] > self.frame[2:]).any(axis=1)
        cost = 3000 * (overlaps.sum(axis=1) + outside) + 1000 * _inside(boxes, self.lines).any(axis=1) + 100 * crossed
        cost = cost + gaps + 6 * np.abs(turns) + 2 * np.minimum(_inside(boxes, self.points).sum(axis=1), 6)
        best = int(np.argmin(cost))

        to_data = self.axes.transData.inverted().transform
        label.set_position(tuple(to_data(centres[best] / self.per_pixel)))
        label.set_bbox({"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.6})
        self.boxes = np.vstack([self.boxes, boxes[best]])
        if gaps[best] > GAPS[0]:
            self.axes.plot(*to_data(np.array([anchor, edges[best]]) / self.per_pixel).T, ":", color="#555555", lw=0.6)
            self._avoid_line(anchor, edges[best])
        return label


def _inside(boxes: Array, points: Array) -> Array:
    """Boxes by points."""
    (left, bottom, right, top), (x, y) = boxes.T[:, :, None], points.T
    return (x > left) & (x < right) & (y > bottom) & (y < top)
