"""The rows on the axes of either method."""

import numpy as np
from matplotlib.axes import Axes

from eigenreport.figures.layout.canvas import INK, NAMED_ROWS, Canvas, Chart
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.figures.marks.outlines import draw_classes, name_classes
from eigenreport.figures.marks.points import draw_points, frame_plane, positions, scatter_plot
from eigenreport.figures.marks.projection import Projection
from eigenreport.methods.blocks import Array

PAIRED_AXES = 5


def score_plot(canvas: Canvas, projection: Projection) -> Chart:
    """Draw the rows on two axes, with the classes' centroids and outlines."""
    scores, codes, shown = projection.plane, canvas.found.sample.codes, canvas.shows_points
    figure, axes = scatter_plot(canvas, scores, codes, projection.plane_labels, shapes=canvas.shapes, shown=shown)
    notes = frame_plane(axes, scores, shown), *draw_classes(axes, scores, codes, canvas)
    points, ids = draw_labelled_rows(canvas, axes, projection, as_dots=not shown)
    if scores.shape[1] > 1 or canvas.shapes:
        canvas.legend(figure, canvas.shape_key)
    if projection.key == "lda":
        canvas.print_verdict(figure)
    labeller = Labeller(axes, positions(scores, codes, canvas.looks) if shown else None)
    name_classes(canvas, labeller, scores, codes)
    labeller.label_points(points, ids)
    what = "Each point is a row, placed by its" if shown else "The classes are placed by their rows'"
    shares = f"Percentages are shares of the {projection.share_of}." if "%" in projection.labels[0] else ""
    fitted = projection.on_training_rows, *projection.beside_classifier()
    return canvas.chart(figure, projection.title, f"{what} scores on {projection.plane_name}.", *fitted, shares, *notes)


def draw_labelled_rows(canvas: Canvas, axes: Axes, projection: Projection, as_dots: bool) -> tuple[Array, list[str]]:
    """Add the rows of `figures.point_labels` that the sample lacks. Returns the points and ids of all of them."""
    sample, wanted = canvas.found.sample, canvas.settings["point_labels"]
    points = positions(projection.plane, sample.codes, canvas.looks)[canvas.named_rows]
    ids = [sample.ids[at] for at in canvas.named_rows]
    if not sample.is_whole and isinstance(wanted, list):
        named = canvas.found.named
        rows = [at for at, name in enumerate(named.ids) if name in wanted]
        if len(wanted) <= NAMED_ROWS and len(ids) + len(rows) <= NAMED_ROWS:
            added = positions(named.scores_on(projection.shown_names)[rows], named.codes[rows], canvas.looks)
            for point, code in zip(added, named.codes[rows], strict=True):
                look = canvas.looks[code]
                axes.plot(*point, marker=look.marker, color=look.colour, markersize=3, markeredgewidth=0)
            points, ids = np.vstack([points, added]), ids + [named.ids[at] for at in rows]
    if ids and as_dots:  # among pale points, or none, a name alone does not show whose it is
        axes.plot(*points.T, "o", color=INK, markersize=2.5, markeredgewidth=0, zorder=6)
    return points, distinctly_short(ids, 18)


def pairs(canvas: Canvas, projection: Projection) -> Chart | None:
    """Draw the rows on each pair of the leading axes."""
    count = min(len(projection.names), PAIRED_AXES)
    if count < 3:
        return None
    figure = canvas.figure(taller=1.25)
    grid = figure.add_gridspec(count - 1, count - 1)
    codes, shown, notes = canvas.found.sample.codes, canvas.shows_points, []
    for row in range(1, count):
        for column in range(row):
            axes, labels = figure.add_subplot(grid[row - 1, column]), [projection.labels[at] for at in (column, row)]
            scores = projection.scores[:, [column, row]]
            draw_points(axes, scores, codes, canvas.looks, labels, small=True, shapes=canvas.shapes, shown=shown)
            notes += [] if shown else draw_classes(axes, scores, codes, canvas)
            axes.label_outer()
    canvas.legend(figure, canvas.shape_key, below=True)
    if projection.key == "lda":
        canvas.print_verdict(figure)
    return canvas.chart(
        figure,
        projection.title,
        f"Scores on each pair of the first {count} axes.",
        projection.on_training_rows,
        *projection.beside_classifier(range(count)),
        *dict.fromkeys(notes),
    )


def beside_sklearn(canvas: Canvas, projection: Projection) -> Chart:
    """Draw our scores beside scikit-learn's."""
    found, paired = canvas.found, canvas.found.paired
    sides = (paired.our_pca, paired.their_pca) if projection.key == "pca" else (paired.our_lda, paired.their_lda)
    # Percentages go only where they hold: not on a refit to a sample, nor on a solution that differs.
    agreed = {
        (check.method.lower(), check.quantity)
        for check in found.checks
        if (check.verdict, check.against) == ("match", "scikit-learn")
    }
    ours = projection.labels if found.sample.is_whole else projection.names
    theirs = ours if (projection.key, "ratios") in agreed else projection.names
    figure, panels = canvas.panels(2, 2, taller=0.8 if projection.key == "lda" else 0.68)
    for axes, scores, labels, title in zip(panels, sides, (ours, theirs), ("eigenreport", "scikit-learn"), strict=True):
        axes.set_title(title)
        if scores.size:
            draw_points(axes, scores[:, : len(labels)], found.sample.codes, canvas.looks, labels, small=True)
        else:
            axes.set_axis_off()
            axes.text(0.5, 0.5, "no solution", ha="center", transform=axes.transAxes)
    canvas.legend(figure, below=True)
    if projection.key == "lda":
        canvas.print_verdict(figure)
    return canvas.chart(
        figure,
        f"{projection.key.upper()} scores from eigenreport (left) and scikit-learn (right) on the same rows.",
        "The sign and scale of scikit-learn's axes are conventions, and are aligned with ours.",
        projection.on_training_rows,
    )
