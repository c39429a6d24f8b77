"""The rows on the axes of either method."""

from collections.abc import Iterator

from eigenreport.figures.canvas import Canvas, Chart
from eigenreport.figures.points import draw_classes, draw_points, frame_plane
from eigenreport.figures.projection import Projection


def score_plot(canvas: Canvas, projection: Projection) -> Iterator[Chart]:
    scores, codes = projection.scores, canvas.found.sample.codes
    figure = canvas.figure(taller=1 if scores.shape[1] > 1 or len(canvas.looks) > 4 else 0.7)
    axes = figure.add_subplot()
    draw_points(axes, scores, codes, canvas.looks, projection.labels)
    notes = frame_plane(axes, scores), draw_classes(axes, scores, codes, canvas.looks)
    if scores.shape[1] > 1:
        canvas.legend(figure)
    if projection.key == "lda":
        canvas.print_verdict(figure)
    shown = f"Each point is a row, placed by its scores on {' and '.join(projection.names[:2])}."
    shares = f"Percentages are shares of the {projection.share_of}." * ("%" in projection.labels[0])
    yield canvas.chart(f"{projection.key}_scores", figure, projection.title, shown, shares, *notes)


def beside_sklearn(canvas: Canvas, projection: Projection) -> Iterator[Chart]:
    paired, sample = canvas.found.paired, canvas.found.sample
    ours, theirs = (paired.our_pca, paired.their_pca) if projection.key == "pca" else (paired.our_lda, paired.their_lda)
    figure, panels = canvas.panels(2, 2, taller=0.68)
    labels = projection.labels if sample.is_whole else projection.names
    agreed = {
        (check["method"].lower(), check["quantity"]) for check in canvas.found.checks if check["verdict"] == "match"
    }
    their_labels = labels if (projection.key, "ratios") in agreed else projection.names
    ours = ours[:, : len(labels)]
    for axes, scores, title in zip(
        panels, (ours, theirs[:, : ours.shape[1]]), ("eigenreport", "scikit-learn"), strict=True
    ):
        axes.set_title(title)
        if scores.size:
            draw_points(
                axes,
                scores,
                sample.codes,
                canvas.looks,
                labels if scores is ours else their_labels,
                small=True,
            )
        else:
            axes.set_axis_off()
            axes.text(0.5, 0.5, "no solution", ha="center", transform=axes.transAxes)
    canvas.legend(figure, below=True)
    yield canvas.chart(
        f"{projection.key}_sklearn",
        figure,
        f"{projection.key.upper()} scores from eigenreport (left) and scikit-learn (right) on the same rows.",
        "The sign and scale of scikit-learn's axes are conventions, and are aligned with ours.",
    )
