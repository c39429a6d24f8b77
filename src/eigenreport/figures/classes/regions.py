"""The LDA's decision regions in the plotted axes."""

import numpy as np
from matplotlib.patches import Polygon

from eigenreport.figures.layout.canvas import Canvas, Chart
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.marks.outlines import draw_classes, name_classes
from eigenreport.figures.marks.points import frame_plane, scatter_plot
from eigenreport.figures.marks.projection import Projection
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda


def regions_in(frame: Array, lda: Lda, axes: list[int]) -> list[Array]:
    """Return each class's polygon within `frame`, where Bayes' rule on these one or two `axes` chooses it."""
    centroids, weights = np.zeros((len(lda.priors), 2)), np.zeros(2)
    centroids[:, : len(axes)], weights[: len(axes)] = lda.centroids[:, axes], lda.classifying_weights[axes] ** 2
    # Each class's evidence is linear in the scores, so a region is an intersection of half-planes.
    slopes, heights = centroids * weights, np.log(lda.priors) - centroids**2 @ weights / 2
    polygons = []
    for own in range(len(heights)):
        polygon = frame
        for other in range(len(heights)):
            polygon = _clipped(polygon, polygon @ (slopes[own] - slopes[other]) + heights[own] - heights[other])
        polygons.append(polygon)
    return polygons


def _clipped(polygon: Array, margins: Array) -> Array:
    """The part of a convex polygon where the margin, given at its corners, is not negative."""
    if np.all(margins >= 0):
        return polygon
    corners = []
    for start, end, here, there in zip(
        polygon, np.roll(polygon, -1, axis=0), margins, np.roll(margins, -1), strict=True
    ):
        if here >= 0:
            corners.append(start)
        if (here >= 0) != (there >= 0):
            corners.append(start + (end - start) * here / (here - there))
    return np.array(corners).reshape(-1, 2)


def decision_regions(canvas: Canvas, projection: Projection) -> Chart | None:
    """Draw the scores over shaded regions of the most probable class."""
    if min(projection.shown) >= canvas.found.lda.classifying_axes:
        return None
    lda, scores, codes, shown = canvas.found.lda, projection.plane, canvas.found.sample.codes, canvas.shows_points
    figure, axes = scatter_plot(canvas, scores, codes, projection.plane_labels, shapes=canvas.shapes, shown=shown)
    notes = frame_plane(axes, scores, shown), *([] if shown else draw_classes(axes, scores, codes, canvas))
    if scores.shape[1] > 1 or canvas.shapes:
        canvas.legend(figure, canvas.shape_key)
    canvas.print_verdict(figure)
    labeller = Labeller(axes)  # which also settles the frame
    if not shown:
        name_classes(canvas, labeller, scores, codes)
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    frame = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
    for look, polygon in zip(canvas.looks, regions_in(frame, lda, projection.shown), strict=False):
        if len(polygon):
            axes.add_artist(Polygon(polygon, facecolor=(look.colour, 0.14), edgecolor="#777777", lw=0.5, zorder=0))
    shading = f"Shading shows the most probable class given {projection.plane_name} and the priors."
    notes = projection.on_training_rows, *projection.beside_classifier(), *notes
    return canvas.chart(figure, projection.title, shading, *notes)
