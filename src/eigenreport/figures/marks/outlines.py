"""Each class's centroid, and its ellipse or hull."""

from itertools import product

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse, Patch, Polygon

from eigenreport.base.spelling import listing
from eigenreport.figures.layout.canvas import INK, LEGEND_CLASSES, NAMED_ROWS, Canvas
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.methods.blocks import UNLABELLED, Array

LEVEL = 0.95
NOTES = {
    "data": "Ellipses are 95% normal data ellipses, with squared radius 2 F(2, m − 1) for a class of m rows; they show "
    "the spread of rows, not the uncertainty of a centroid.",
    "confidence": "Ellipses are Hotelling's 95% confidence regions for the centroids, taking the axes as given; they "
    "do not show the spread of rows.",
    "hull": "Outlines are the classes' convex hulls.",
}
FEWEST_ROWS = {"data": 4, "confidence": 4, "hull": 3}
# How far an outline may widen the frame on a side, as a share of the points' range: to be seen whole, and if it cannot.
REACH, REACH_IF_CUT = 0.3, 0.1


def ellipse_of(points: Array, kind: str = "data") -> tuple[Array, Array, float]:
    """Return the centre, full axes and angle in degrees of the `data` ellipse, or of the mean's `confidence` one."""
    variances, directions = np.linalg.eigh(np.cov(points.T))
    rows = len(points)
    freedom, factor = (rows - 1, rows - 1) if kind == "data" else (rows - 2, (rows - 1) / rows)
    squared_radius = factor * ((1 - LEVEL) ** (-2 / freedom) - 1)  # F(2, freedom) has a closed form
    lengths = 2 * np.sqrt(np.maximum(variances[::-1], 0) * squared_radius)
    return points.mean(axis=0), lengths, float(np.degrees(np.arctan2(directions[1, 1], directions[0, 1])))


def _outline(points: Array, kind: str) -> Patch:
    if kind == "hull":  # QJ copes with points on a line
        return Polygon(points[scipy.spatial.ConvexHull(points - points[0], qhull_options="QJ").vertices])
    middle, (width, height), angle = ellipse_of(points, kind)
    return Ellipse(tuple(middle), width, height, angle=angle)


def _add_within_reach(axes: Axes, outline: Patch, scores: Array) -> bool:
    """The ellipse of a few rows is huge, and must not shrink the points. Returns whether the frame may cut it."""
    corners = outline.get_path().get_extents(outline.get_patch_transform()).get_points()
    is_cut = corners != np.clip(corners, *_frame(scores, REACH))
    axes.add_artist(outline)
    axes.update_datalim(np.where(is_cut, np.clip(corners, *_frame(scores, REACH_IF_CUT)), corners))
    return bool(is_cut.any())


def _frame(scores: Array, reach: float) -> Array:
    """Its lower left and upper right corners (2, 2)."""
    room = reach * np.ptp(scores, axis=0)
    return np.array([scores.min(axis=0) - room, scores.max(axis=0) + room])


def _fills_frame(outline: Patch, scores: Array) -> bool:
    """No edge of it would then be seen, and it would only tint the plot."""
    corners = list(product(*_frame(scores, REACH_IF_CUT).T))
    return bool(outline.get_path().contains_points(corners, outline.get_patch_transform()).all())


def centroids(scores: Array, codes: Array) -> Array:
    """Return the mean (K, 2) of the first two scores for each class that has rows."""
    return np.array([scores[codes == code, :2].mean(axis=0) for code in np.unique(codes[codes >= 0])]).reshape(-1, 2)


def name_classes(canvas: Canvas, labeller: Labeller, scores: Array, codes: Array) -> None:
    """Name the centroids if they stand alone, or are too many to match by colour. Strips are named at the axis."""
    classes = canvas.found.plan.classes
    is_wanted = canvas.has_many_classes or not canvas.shows_points
    if is_wanted and scores.shape[1] > 1 and len(classes) <= (LEGEND_CLASSES if canvas.shows_points else NAMED_ROWS):
        names = distinctly_short(classes, 14 if canvas.has_many_classes else 26)
        present = [names[code] for code in np.unique(codes[codes >= 0])]
        labeller.label_points(centroids(scores, codes), present, "small", weight="bold")


def draw_classes(axes: Axes, scores: Array, codes: Array, canvas: Canvas) -> list[str]:
    """Draw the classes' centroids and outlines from `scores` (n, 1 or 2). Return a caption's sentences on them."""
    classes = [
        (look, scores[codes == look.code]) for look in canvas.looks if look.code != UNLABELLED and look.code in codes
    ]
    many = canvas.has_many_classes and canvas.shows_points  # their ellipses would bury the points
    kind = canvas.settings.get("ellipse", "none" if many else "data")
    is_outlined = kind != "none" and scores.shape[1] > 1 and len(classes) <= LEGEND_CLASSES
    is_any_cut, too_wide = False, []
    for look, own in classes:
        centre = own.mean(axis=0) if own.shape[1] > 1 else (own.mean(), look.code)
        axes.plot(*centre, marker=look.marker, color=look.colour, ms=7.5 if many else 9, mec=INK, mew=0.7, zorder=4)
        if is_outlined and len(own) >= FEWEST_ROWS[kind] and np.ptp(own, axis=0).any():
            outline, fill = _outline(own, kind), (look.colour, 0.0 if canvas.has_many_classes else 0.08)
            if _fills_frame(outline, scores):
                too_wide.append(look.name)
                continue
            outline.set(facecolor=fill, edgecolor=look.colour, linewidth=0.4 if many else 0.9, zorder=1)
            is_any_cut |= _add_within_reach(axes, outline, scores)
    notes = ["Large symbols are class centroids."] if classes else []
    are_large = [is_outlined and len(own) >= FEWEST_ROWS[kind] for _, own in classes]
    if is_outlined and sum(are_large) > len(too_wide):
        notes += [NOTES[kind], *[f"Classes of fewer than {FEWEST_ROWS[kind]} rows have none."] * (not all(are_large))]
    if too_wide:
        notes.append(f"No ellipse is drawn for {listing(too_wide, joint='or')}, since it would fill the whole frame.")
    if is_any_cut:
        notes.append("A wide ellipse may run out of the frame.")
    return notes
