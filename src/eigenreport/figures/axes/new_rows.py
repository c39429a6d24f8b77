"""New rows drawn over the training plots."""

from itertools import compress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from eigenreport.base.spelling import plural, quoted
from eigenreport.figures.layout.canvas import ALERT, INK, Canvas, Chart
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.figures.layout.palette import HOLLOW, Look, looks_of, with_other_labels
from eigenreport.figures.marks.outlines import draw_classes, name_classes
from eigenreport.figures.marks.points import draw_points, frame_plane, positions
from eigenreport.figures.marks.projection import Projection
from eigenreport.methods.blocks import Array
from eigenreport.models.shown_rows import ShownRows
from eigenreport.wording.verdict import accuracy_in_words, unanswered_note

NAMED, NAMED_AMONG_MANY_CLASSES = 15, 5
# What is drawn over a row's own symbol: the mark, its colour, and its size as a multiple of the symbol's.
MARKS = {"misclassified": ("o", ALERT, 2.0), "atypical": ("x", ALERT, 1.7), "off the scale": ("*", INK, 3.0)}


def new_rows(canvas: Canvas, projection: Projection, name: str) -> Chart | None:
    """Draw the rows of the predicted table `name` over the training rows."""
    found, plane, codes = canvas.found, projection.plane, canvas.found.sample.codes
    shown = found.new_rows[name]
    if np.isnan(shown.scores[:, 0]).all():
        return None
    is_named, on_names = _rows_to_name(shown, NAMED_AMONG_MANY_CLASSES if canvas.has_many_classes else NAMED)
    is_drawn = (shown.is_sampled | is_named) & ~np.isnan(shown.scores[:, 0])
    kind = f"{name} row" if name in ("test", "projected") else "new row"
    labels, classes = list(compress(shown.drawn_as(name), is_drawn)), found.plan.classes
    nameless = "without a label" if any(labels) else kind
    others, own_codes = with_other_labels(classes, [label or nameless for label in labels])
    looks = looks_of(classes, {}, len(canvas.looks) > len(classes), others)
    looks[: len(classes)] = canvas.looks[: len(classes)]

    figure = canvas.score_figure(plane.shape[1])
    draw_points(axes := figure.add_subplot(), plane, codes, looks, projection.plane_labels, faded=True)
    notes = frame_plane(axes, plane), *draw_classes(axes, plane, codes, canvas)
    # One absurd row must not shrink the rest to a dot, so it is drawn at the edge.
    scores, (low, high) = shown.scores_on(projection.shown_names)[is_drawn], np.percentile(plane, [0, 100], axis=0)
    within = np.clip(scores, low - (high - low) / 2, high + (high - low) / 2)
    placed, is_moved = positions(within, own_codes, looks), (within != scores).any(axis=1)
    are_ringed = not canvas.has_many_classes or shown.errors <= NAMED
    marked = [shown.is_wrong[is_drawn] & are_ringed, shown.is_atypical[is_drawn], is_moved]
    canvas.legend(figure, _draw(axes, looks, kind, placed, own_codes, marked))

    scored = found.scored.get(name)
    result = _result(scored, name) if scored else ""
    if scored:
        canvas.print_verdict(figure, of_training_rows=False, result=result, is_doubted=scored["verdict"] == "suspect")
    elif projection.key == "lda":
        canvas.print_verdict(figure)
    ids = distinctly_short([shown.ids[at] for at in np.flatnonzero(is_named)], 18)
    labeller = Labeller(axes, placed)
    if canvas.has_many_classes:
        name_classes(canvas, labeller, plane, codes)
    labeller.label_points(placed[is_named[is_drawn]], ids)

    has_lda = not found.lda.why_absent
    subject = f"{name} rows" if name in ("test", "projected") else f"rows of {quoted(name)}"
    whose = "true" if any(shown.classes) else "predicted"
    colouring = f", with the colour and symbol of their {whose} class" if (own_codes < len(classes)).any() else ""
    is_sample = shown.is_sampled.sum() < shown.of_rows
    return canvas.chart(
        figure,
        projection.title,
        f"The {subject} are outlined{colouring}; the training rows are pale.",
        f"A seeded sample of {shown.is_sampled.sum():,} of the {shown.of_rows:,} {subject} is drawn."
        if is_sample
        else "",
        "White rows have no label that the model knows." if others and classes else "",
        "Rings mark the rows that the LDA misclassifies." if marked[0].any() else "",
        "" if are_ringed else "The misclassified rows are too many to mark.",
        f"Crosses mark atypical rows, which {'fit no class' if has_lda else 'are unlike the training rows'} "
        "(level 0.01), wherever they fall in this picture."
        if marked[1].any()
        else "",
        on_names,
        "These ids are row numbers." if on_names and shown.numbering.rows else "",
        "Stars stand in for rows far outside the range shown." if is_moved.any() else "",
        *projection.beside_classifier(),
        *notes,
        f"The {subject} take no part in the centroids{' and outlines' * bool(axes.patches)}." if notes[1:] else "",
        result.replace("`", ""),
    )


def _rows_to_name(shown: ShownRows, most: int) -> tuple[Array, str]:
    """The first atypical rows, and the errors if they are few. Returns a mask, and a caption's note on it."""
    is_named = shown.is_atypical & (np.cumsum(shown.is_atypical) <= most)
    kinds = []
    if is_named.any():
        kinds.append("atypical rows" if shown.is_atypical.sum() <= most else f"first {most} atypical rows")
    if 0 < shown.errors <= most:
        is_named |= shown.is_wrong
        kinds.append("misclassified rows")
    return is_named, f"The {' and the '.join(kinds)} carry their ids." if kinds else ""


def _result(scored: dict[str, Any], name: str) -> str:
    """`scored` is the content of the table's accuracy.json."""
    if "headline" in scored:
        return str(scored["headline"])
    rows = f"{plural(scored['rows'], 'labelled row')} of {quoted(name)}"
    result = accuracy_in_words(rows, scored["accuracy"], scored["accuracy_interval"], scored["baseline"])
    return f"{result} {unanswered_note(scored['unanswered'], scored['rows'])}".strip()


def _draw(axes: Axes, looks: list[Look], kind: str, points: Array, codes: Array, marked: list[Array]) -> list[Line2D]:
    """`marked` has a mask for each of MARKS. Returns the legend's entries."""
    size = float(np.clip(70 / np.sqrt(len(points)), 3, 6))
    outlined: dict[str, Any] = {"linestyle": "", "mec": INK, "mew": size / 9, "zorder": 5}
    drawn = [looks[code] for code in np.unique(codes)]
    for look in drawn:
        axes.plot(*points[codes == look.code].T, marker=look.marker, mfc=look.colour, ms=size, **outlined)
    hollow = [look for look in drawn if look.colour == HOLLOW]
    symbols = {kind: "o"} if len(hollow) < len(drawn) else {}
    symbols |= zip(distinctly_short([look.name for look in hollow], 26), [look.marker for look in hollow], strict=True)
    key = [Line2D([], [], marker=own, mfc=HOLLOW, ms=5.5, label=name, **outlined) for name, own in symbols.items()]
    for (label, (marker, colour, scale)), is_marked in zip(MARKS.items(), marked, strict=True):
        if is_marked.any():
            style: dict[str, Any] = {"linestyle": "", "marker": marker, "mfc": "none", "mec": colour, "label": label}
            axes.plot(*points[is_marked].T, ms=size * scale, mew=size / 6, zorder=6, **style)
            key.append(Line2D([], [], ms=4.5 * scale, mew=0.9, **style))
    return key
