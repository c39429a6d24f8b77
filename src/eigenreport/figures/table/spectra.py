"""Features that form an ordered axis, such as wavenumbers or ppm, are drawn as curves over it."""

from collections.abc import Sequence

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from eigenreport.dataset.curves import GAP, CurveCollector, Curves, positions_in
from eigenreport.figures.axes.variance import KEPT
from eigenreport.figures.layout.canvas import FAINT, INK, LEGEND_CLASSES, Canvas, Chart
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import distinctly_short, one_line
from eigenreport.figures.table.data import as_analysed, derivative, value_label
from eigenreport.findings.findings import Findings
from eigenreport.methods.blocks import Array

MOST_PEAKS = 8
LEAST_PROMINENCE = 0.05  # as a share of the curve's range
LEAST_EXTREME = 0.25  # as a share of the curve's largest value in size
LEAST_DISTANCE = 0.03  # as a share of the axis
POINTS_COMPARED = 1000  # with their neighbours; a longer axis gives evenly spaced ones


def ordered_axis(found: Findings) -> Array | None:
    """Return each analysed feature's position (p,), if they are points of a spectrum."""
    axis = positions_in(found.plan.features)
    # A derivative may be too rough to be recognised by itself.
    if axis is not None and (_is_spectrum(axis, found.sample.values[:200]) or _measured_axis(found) is not None):
        return axis
    return None


def _measured_axis(found: Findings) -> Array | None:
    """The same before the transforms, if there are any."""
    rows = found.sample.measured.rows
    axis = positions_in(found.plan.inputs) if rows.size else None
    return axis if axis is not None and _is_spectrum(axis, rows) else None


def _is_spectrum(axis: Array, rows: Array) -> bool:
    """Whole numbers may only count genes or questions. In a spectrum, neighbours also vary together."""
    steps = np.abs(np.diff(axis))
    if np.any(axis % 1) and np.std(steps[steps < GAP * np.median(steps)]) < 0.2 * np.median(steps):
        return True
    points = np.arange(0, len(axis), 1 + len(axis) // POINTS_COMPARED)
    values = np.ma.masked_invalid([rows[:, points - shift] for shift in (0, 1, len(axis) // 3)])
    values = values - values.mean(axis=1, keepdims=True)
    values = values / values.std(axis=1, keepdims=True)  # masked where a feature is constant
    near, far = (np.abs(values[0] - others).compressed() for others in values[1:])
    return bool(near.size and far.size and np.median(near) < 0.5 * np.median(far))


def _gaps(axis: Array) -> Array:
    """Find where the axis resumes after a region that was cut out."""
    steps = np.abs(np.diff(axis))
    return np.flatnonzero(steps > GAP * np.median(steps)) + 1


def _broken(axis: Array, values: Array) -> tuple[Array, Array]:
    """With NaN in the gaps, so that no line bridges one. `values` is (..., p)."""
    gaps = _gaps(axis)
    return np.insert(axis, gaps, np.nan), np.insert(values, gaps, np.nan, axis=-1)


def _frame(canvas: Canvas, panels: Sequence[Axes], axis: Array) -> None:
    for axes in panels:
        axes.set_xlim(axis[0], axis[-1])
        axes.margins(y=0.14)  # room for the peaks' labels
        axes.tick_params(labelbottom=axes is panels[-1])
    panels[-1].set_xlabel(one_line(canvas.titles.get("position", "Position, from the features' names")))


def _label_peaks(canvas: Canvas, axes: Axes, axis: Array, curve: Array, peaks: Array, upwards: Array) -> None:
    """With their positions or, where they have any, their `figures.feature_labels`."""
    plan = canvas.found.plan
    names = plan.features if len(axis) == len(plan.features) else plan.inputs
    labels = {name: label for name, label in zip(plan.features, canvas.feature_labels, strict=True) if label != name}
    decimals = max(0, -int(np.floor(np.log10(1.001 * np.median(np.abs(np.diff(axis)))))))
    texts = [labels.get(names[at], f"{axis[at]:z.{decimals}f}".replace("-", "−")) for at in peaks]
    points = np.column_stack([axis, curve])
    Labeller(axes).label_peaks(points[np.isfinite(curve)], points[peaks], distinctly_short(texts, 24), upwards)


def _label_extremes(canvas: Canvas, axes: Axes, axis: Array, curve: Array) -> None:
    peaks = extremes(axis, curve)
    _label_peaks(canvas, axes, axis, curve, peaks, curve[peaks] > 0)


def curves(canvas: Canvas, axis: Array, weights: Array, titles: Sequence[str], name: str, ends: Array) -> Figure:
    """Draw a curve for each column of `weights` (p, k), with a band between its `ends` (p, k, 2) unless NaN."""
    figure, panels = canvas.panels(len(titles), 1, taller=0.4)
    for axes, title, column, spans in zip(panels, titles, weights.T, ends.swapaxes(0, 1), strict=True):
        axes.axhline(0, color=FAINT, linewidth=0.7)
        if not np.isnan(spans).all():
            positions, (low, high) = _broken(axis, spans.T)
            axes.fill_between(positions, low, high, color=KEPT, alpha=0.3, linewidth=0)
        axes.plot(*_broken(axis, column), color=KEPT, linewidth=0.9)
        axes.set_title(title)
    order = derivative(canvas)
    figure.supylabel(f"{name}\nof the {order}" if order else name, fontsize="medium", multialignment="center")
    _frame(canvas, panels, axis)
    for axes, column in zip(panels, weights.T, strict=True):
        _label_extremes(canvas, axes, axis, column)
    return figure


def note_on_weights(canvas: Canvas) -> str:
    """Return what a caption says of the `curves`."""
    order = derivative(canvas)
    flanks = f" The curves are for the {order} of the spectra, not the spectra as measured." if order else ""
    return f"Labels mark the main peaks and troughs.{flanks}"


def as_measured(canvas: Canvas) -> Chart | None:
    """Draw single rows and class means before the transforms."""
    if (axis := _measured_axis(canvas.found)) is None:
        return None
    measured = canvas.found.sample.measured
    figure, (axes,) = canvas.panels(1, 1, taller=0.8)
    lines = _draw_rows(canvas, axes, axis, measured)
    axes.set_ylabel("Value as measured")
    _frame(canvas, [axes], axis)
    canvas.legend(figure, below=True)
    is_averaged = any(step["step"] == "rows.average" for step in canvas.found.profile["steps"])
    return canvas.chart(
        figure,
        "The rows as curves, before the transforms.",
        "Repeats are already averaged." if is_averaged else "",
        lines,
        _label_bands(canvas, axes, axis, measured),
    )


def by_class(canvas: Canvas) -> Chart | None:
    """Draw single rows and class means as analysed and, below, how those means differ from the overall one."""
    if (axis := ordered_axis(canvas.found)) is None:
        return None
    sample, classes, order = canvas.found.sample, len(canvas.found.plan.classes), derivative(canvas)
    collector = CurveCollector(sample.codes, classes, len(axis))
    collector.add(sample.values)
    analysed, compared = collector.curves(), 1 < classes <= LEGEND_CLASSES
    figure, panels = canvas.panels(1 + compared, 1, taller=0.55 if compared else 0.8)
    lines = _draw_rows(canvas, panels[0], axis, analysed)
    panels[0].set_ylabel(value_label(canvas))
    if compared:
        for look in canvas.looks[:LEGEND_CLASSES]:
            gap = analysed.class_means[look.code] - analysed.mean
            panels[1].plot(*_broken(axis, gap), color=look.colour, linewidth=0.9)
        panels[1].set_ylabel("Class mean − overall mean" + (f"\nof the {order}" if order else ""))
    _frame(canvas, panels, axis)
    canvas.legend(figure, below=True)
    if order:
        _label_extremes(canvas, panels[0], axis, analysed.mean)
        labels = "Labels mark the main peaks and troughs of the mean derivative, not those of the spectra."
    else:
        labels = _label_bands(canvas, panels[0], axis, analysed)
    return canvas.chart(
        figure,
        f"The {order} of each row as a curve." if order else "The rows as curves.",
        lines,
        "Below, each class's mean less the overall mean." if compared else "",
        labels,
        as_analysed(canvas),
    )


def _draw_rows(canvas: Canvas, axes: Axes, axis: Array, own: Curves) -> str:
    """Returns a caption's note on the lines."""
    has_classes = bool(canvas.found.plan.classes)
    x, single = _broken(axis, own.rows)
    colours = [canvas.looks[code].colour for code in own.codes]
    lines = LineCollection([np.column_stack([x, row]) for row in single], colors=colours, linewidths=0.4, alpha=0.25)
    axes.add_collection(lines).set_rasterized(True)
    for look in canvas.looks[:LEGEND_CLASSES]:
        axes.plot(*_broken(axis, own.class_means[look.code]), color=look.colour if has_classes else INK, linewidth=0.9)
    thin = "single rows" if len(single) == len(canvas.found.sample.codes) else f"{len(single)} rows drawn at random"
    return f"Thin lines are {thin}, and {'bold ones class means' if has_classes else 'the dark one their mean'}."


def _label_bands(canvas: Canvas, axes: Axes, axis: Array, own: Curves) -> str:
    """Returns a caption's note on the labels."""
    peaks, upwards = bands(axis, own.mean)
    outermost = (np.fmax if upwards else np.fmin).reduce(own.class_means)
    _label_peaks(canvas, axes, axis, outermost, peaks, np.full(len(peaks), upwards))
    return f"The main {'peaks' if upwards else 'troughs'} of the overall mean are labelled." if peaks.size else ""


def bands(axis: Array, spectrum: Array) -> tuple[Array, bool]:
    """Find the most prominent bands, and whether they point up. In transmittance, they hang from the baseline."""
    low, baseline, high = np.nanpercentile(spectrum, [0, 50, 100])
    upwards = bool(2 * (high - baseline) >= baseline - low)
    peaks, prominences = _peaks(axis, spectrum if upwards else -spectrum)
    return _spaced(axis, peaks[np.argsort(-prominences, kind="stable")]), upwards


def extremes(axis: Array, curve: Array) -> Array:
    """Find where the highest peaks above zero and the deepest troughs below it are."""
    peaks, troughs = _peaks(axis, curve)[0], _peaks(axis, -curve)[0]
    least = LEAST_EXTREME * np.abs(curve).max()
    peaks, troughs = peaks[curve[peaks] > least], troughs[curve[troughs] < -least]
    both = np.concatenate([_spaced(axis, own[np.argsort(-np.abs(curve[own]))]) for own in (peaks, troughs)])
    return both[np.argsort(-np.abs(curve[both]), kind="stable")][:MOST_PEAKS]


def _peaks(axis: Array, curve: Array) -> tuple[Array, Array]:
    """With their prominences. The edge of a region that was cut out is no peak."""
    least = LEAST_PROMINENCE * (np.nanmax(curve) - np.nanmin(curve))
    peaks, prominences = [], []
    for region in np.split(np.arange(len(axis)), _gaps(axis)):
        known = region[np.isfinite(curve[region])]
        found, properties = scipy.signal.find_peaks(curve[known], prominence=least)
        peaks.append(known[found])
        prominences.append(properties["prominences"])
    return np.concatenate(peaks), np.concatenate(prominences)


def _spaced(axis: Array, best_first: Array) -> Array:
    """The first few, without those that crowd a better one."""
    chosen: list[int] = []
    left, least = best_first, LEAST_DISTANCE * np.ptp(axis)
    while left.size and len(chosen) < MOST_PEAKS:
        chosen.append(left[0])
        left = left[np.abs(axis[left] - axis[left[0]]) > least]
    return np.array(chosen, int)
