"""What the axes are made of: biplots, top loadings and the correlation circle."""

import numpy as np
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from eigenreport.base.spelling import plural
from eigenreport.figures.axes.scores import draw_labelled_rows
from eigenreport.figures.axes.variance import KEPT
from eigenreport.figures.layout.canvas import FAINT, INK, Canvas, Chart
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import wrapped
from eigenreport.figures.marks.arrows import Arrows, arrows_of, supplementary_note
from eigenreport.figures.marks.outlines import centroids, draw_classes, name_classes
from eigenreport.figures.marks.points import VECTOR_POINTS, frame_plane, scatter_plot
from eigenreport.figures.marks.projection import Projection
from eigenreport.figures.table import spectra
from eigenreport.statistics.interpretation import pca_correlations, total_structure

BARS, PANELS = 12, 4


def biplot(canvas: Canvas, projection: Projection) -> Chart | None:
    """Draw the rows as points and features as arrows."""
    found, scores, shown = canvas.found, projection.plane, projection.shown
    if scores.shape[1] < 2:
        return None
    if projection.key == "pca":
        tips = found.pca.loadings[:, shown] * np.sqrt(found.pca.eigenvalues[shown])
        meaning = "loadings times the root of the eigenvalue"
    else:
        tips = total_structure(found.summary, found.lda)[:, shown]
        meaning = "structure correlations (with the scores, over all classes)"
    arrows, scaling = _like_features(canvas, projection, arrows_of(canvas, projection, tips))
    reach, longest = np.abs(scores).max(axis=0), np.abs(arrows.tips).max(axis=0)
    room = np.maximum(reach, 0.55 * reach.max())
    stretch = float(f"{0.75 / np.max(longest / room):.2g}") if longest.any() else 1
    arrows = arrows.times(stretch)

    codes, has_points = found.sample.codes, canvas.shows_points
    figure, axes = scatter_plot(
        canvas, scores, codes, projection.plane_labels, faded=True, shapes=canvas.shapes, shown=has_points
    )
    notes = frame_plane(axes, np.vstack([scores, arrows.tips])), *draw_classes(axes, scores, codes, canvas)
    points, ids = draw_labelled_rows(canvas, axes, projection, as_dots=True)
    arrows.draw(axes)
    canvas.legend(figure, canvas.shape_key)
    if projection.key == "lda":
        canvas.print_verdict(figure)
    labeller = Labeller(axes, scores if has_points else None)
    labeller.avoid(np.vstack([centroids(scores, codes), points]))
    arrows.label(labeller)
    if not has_points:
        name_classes(canvas, labeller, scores, codes)
    labeller.label_points(points, ids)
    return canvas.chart(
        figure,
        projection.title,
        "Points are rows." if has_points else "",
        f"Arrows are the features' {meaning}, multiplied by {stretch:g} to fit.",
        arrows.note,
        "Dark dots mark the rows that carry their ids." if ids else "",
        *supplementary_note(canvas, projection, scaling),
        projection.on_training_rows,
        *projection.beside_classifier(),
        *notes,
    )


def _like_features(canvas: Canvas, projection: Projection, arrows: Arrows) -> tuple[Arrows, str]:
    """With the metadata's arrows on the features' scale, and a caption's words for that.

    In a PCA, a feature's arrow is its correlations times its standard deviation after scaling.
    """
    found = canvas.found
    if projection.key == "lda":
        return arrows, ", multiplied by the same factor"
    if found.scaler.method == "standard":
        deviation, words = np.sqrt(found.summary.rows / (found.summary.rows - 1)), "a standardized feature"
    else:  # the column's own unit has nothing to do with the features'
        deviations = np.sqrt(found.summary.total_squares / (found.summary.rows - 1)) / found.pca.scale
        deviation = (deviations[arrows.features] if arrows.features.size else deviations).max()
        words = f"the most variable feature{' that is drawn' if arrows.features.size else ''}"
    return arrows.times(np.where(arrows.is_supplementary, deviation, 1)[:, None]), f", on the scale of {words}"


def top_loadings(canvas: Canvas, projection: Projection) -> Chart:
    """Draw bars for the features that go most with each axis or, over an ordered axis, curves."""
    found, features = canvas.found, canvas.feature_labels
    if projection.key == "pca":
        weights, name, meaning = found.pca.loadings, "Loading", "Loadings are entries of the unit eigenvectors."
    else:
        # Within the classes they are undefined for a perfect axis, and mostly noise for a wide table.
        weights, name = np.nan_to_num(total_structure(found.summary, found.lda)), "Structure correlation"
        meaning = (
            "A structure correlation is that of a feature with the scores, here over all classes and not within "
            "them. Unlike a coefficient, it is not distorted by features that vary together."
        )
    drawn = sorted(
        {*projection.shown, *range(len(projection.names))[: PANELS - sum(at >= PANELS for at in projection.shown)]}
    )
    labels, weights = [projection.labels[at] for at in drawn], weights[:, drawn]
    ends = np.full((*weights.shape, 2), np.nan)
    if projection.key == "pca" and found.intervals.has_loadings.any():
        ends = found.intervals.loadings[:, drawn]
    confidence = "" if np.isnan(ends).all() else "are 95% bootstrap intervals, for the axes that allow them."
    count = min(BARS, int(weights.any(axis=1).sum()))
    if (axis := spectra.ordered_axis(found)) is not None:
        figure = spectra.curves(canvas, axis, weights, labels, name, ends)
        bands = confidence and f"Bands {confidence}"
        notes = meaning, spectra.note_on_weights(canvas), bands
        return canvas.chart(figure, projection.title, *notes, sampled=False)
    tops = np.argsort(-np.abs(weights), axis=0, kind="stable")[:count].T
    named = np.unique(tops)  # one name for a feature in every panel, and no two alike
    names = dict(zip(named, wrapped([features[at] for at in named], 26), strict=True))
    per_bar = 0.066 if any("\n" in own for own in names.values()) else 0.042
    figure, panels = canvas.panels(len(labels), 2, taller=0.18 + per_bar * count)
    for axes, label, column, top, spans in zip(panels, labels, weights.T, tops, ends.swapaxes(0, 1), strict=True):
        axes.barh(range(count), column[top], 0.7, color=np.where(column[top] >= 0, KEPT, "#C0714A"))
        if not np.isnan(spans).all():
            axes.hlines(range(count), *spans[top].T, color=INK, linewidth=1)
        axes.set_yticks(range(count), [names[at] for at in top], linespacing=0.95)
        axes.axvline(0, color=INK, linewidth=0.7)
        axes.set(title=label, xlabel=name, ylim=(count - 0.4, -0.6))
        reach = np.nanmax(np.abs([column[top], *spans[top].T]))
        axes.set_xlim(-1.08 * reach, 1.08 * reach)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3))
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    strongest = "with most weight on" if projection.key == "pca" else "most correlated with"
    shown = f"The {plural(count, 'feature')} {strongest} each axis." if count < len(features) else ""
    lines = confidence and f"Lines {confidence}"
    return canvas.chart(figure, projection.title, shown, meaning, lines, sampled=False)


def correlation_circle(canvas: Canvas, projection: Projection) -> Chart | None:
    """Draw the features' correlations with the plotted components."""
    if len(projection.names) < 2:
        return None
    sample = canvas.found.sample
    correlations = pca_correlations(canvas.found.summary, canvas.found.pca)[:, projection.shown]
    arrows = arrows_of(canvas, projection, correlations)
    figure = canvas.figure(taller=1.05)
    axes = figure.add_subplot(aspect="equal", xlim=(-1.75, 1.75), ylim=(-1.2, 1.2))
    axes.add_artist(Circle((0, 0), 1, fill=False, color="#888888", linewidth=0.8))
    axes.plot([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], color=FAINT, linewidth=0.6)
    if arrows.note:
        many = len(correlations) > VECTOR_POINTS
        axes.plot(*correlations.T, ".", color="#8FA0B3", markersize=2.5 if many else 4, mew=0, rasterized=many)
    arrows.draw(axes)
    ticks = [-1, -0.5, 0, 0.5, 1]
    axes.set(xlabel=projection.plane_labels[0], ylabel=projection.plane_labels[1], xticks=ticks, yticks=ticks)
    arrows.label(Labeller(axes))
    return canvas.chart(
        figure,
        projection.title,
        f"Arrows give each feature's correlations with {projection.plane_name}; one that reaches the unit circle "
        "lies wholly in this plane.",
        arrows.note,
        arrows.note and f"Dots mark the{' other' if arrows.features.size else ''} features.",
        *supplementary_note(canvas, projection, "" if sample.is_whole else f" of {len(sample.codes):,} sampled rows"),
        sampled=False,
    )
