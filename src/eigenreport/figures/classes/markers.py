"""The features that differ most between the classes, each taken alone."""

import textwrap
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eigenreport.base.spelling import SMALLEST_P
from eigenreport.design.design import numbered
from eigenreport.design.shuffles import LEVEL
from eigenreport.figures.layout.canvas import INK, LEGEND_CLASSES, Canvas, Chart
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import distinctly_short, wrapped
from eigenreport.figures.marks.points import VECTOR_POINTS
from eigenreport.figures.table.data import as_analysed, value_label
from eigenreport.findings.findings import Findings
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.stages.imputation import Imputation
from eigenreport.validation.accuracy import design_effect_of, interval
from eigenreport.wording.class_differences import markers_summary
from eigenreport.wording.classical_tests import design_in_tests

BOXES, NAMED, POINTS_PER_BOX = 6, 10, 150
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MIRRORED = -0.98  # a correlation; not -1, since a column may have a rare third level


def _tests(canvas: Canvas, rows: int | None = None) -> pd.DataFrame:
    """Smallest q first, with each feature's position as the index, and its label in place of its name."""
    table = canvas.found.feature_tests.iloc[:rows]
    numbers = ["q_value", "difference"]
    tests = table[numbers].replace("", "nan").astype(float).join(table[["feature", "highest"]])
    tests.index = pd.Index(canvas.found.plan.features).get_indexer(tests["feature"])
    tests["feature"] = [canvas.feature_labels[at] for at in tests.index]
    return tests


def _title(name: str, q_value: float, shuffles: int = 0) -> str:
    if np.isnan(q_value):
        return name
    is_at_floor = shuffles and np.isclose(q_value, 1 / (shuffles + 1))  # more shuffles might give less
    printed = f"≤ {q_value:.2g}" if is_at_floor else _as_printed(q_value)
    return f"{name}\nq {printed}{', no marker' * bool(q_value > LEVEL)}"


def _as_printed(p_value: float) -> str:
    if p_value < SMALLEST_P:
        return "< 10⁻³⁰⁰"
    digits, power = f"{p_value:.1e}".split("e")
    return f"= {p_value:#.2g}" if int(power) >= -3 else f"= {digits} × 10{str(int(power)).translate(SUPERSCRIPTS)}"


def _draw_boxes(canvas: Canvas, axes: Axes, values: Array, random: np.random.Generator) -> None:
    looks = canvas.looks[: len(canvas.found.plan.classes)]
    by_class = [values[canvas.found.sample.codes == look.code] for look in looks]
    lower, middle, upper = np.array([np.percentile(own, [25, 50, 75]) for own in by_class]).T
    for look, own in zip(looks, by_class, strict=True):
        shown = own[:: 1 + len(own) // POINTS_PER_BOX]
        spread = look.code + random.uniform(-0.2, 0.2, len(shown))
        axes.plot(spread, shown, linestyle="", marker=look.marker, color=look.colour, ms=3.2, mew=0, alpha=0.6)
    axes.bar(range(len(looks)), upper - lower, 0.62, lower, fill=False, edgecolor=INK, linewidth=0.7, zorder=3)
    axes.hlines(middle, np.arange(len(looks)) - 0.31, np.arange(len(looks)) + 0.31, INK, linewidth=1.3, zorder=3)
    axes.use_sticky_edges = False
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))


def _strongest(canvas: Canvas) -> tuple[pd.DataFrame, str]:
    """The tests of the features to draw, and a caption's note if a strong one is passed over."""
    tests = _tests(canvas, 2 * BOXES)
    mirrored = mirrored_levels(canvas.found, set(tests.index))
    note = "Of a category's two opposite levels, one is shown." if tests.index[:BOXES].isin(mirrored).any() else ""
    return tests.drop(mirrored).head(BOXES), note


def _class_ticks(canvas: Canvas, across: int) -> tuple[list[str], dict[str, Any], float]:
    """The classes' names under one of so many plots abreast, level if they fit; their style; their height in points."""
    names, font = distinctly_short(canvas.found.plan.classes, 24), FontProperties(size="small")
    em = font.get_size_in_points()
    room = (72 * canvas.settings["size"][0] - 2 * em - 5 * em * across) / across / len(names)

    def widest(texts: list[str]) -> float:
        lines = (line for text in texts for line in text.splitlines())
        return max((text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines), default=0)

    broken = [textwrap.fill(name, max(1, int(room / em / 0.6)), break_long_words=False) for name in names]
    if widest(broken) < room - em / 3:
        return broken, {}, 1.2 * em * (1 + max(name.count("\n") for name in broken))
    if room < 1.7 * em:
        return names, {"rotation": 90}, widest(names)
    return names, {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}, 0.71 * (widest(names) + em)


def box_plots(canvas: Canvas) -> Chart | None:
    """Draw the strongest features by class: as boxes with their points or, if they are 0 or 1, as shares."""
    found = canvas.found
    if len(found.plan.classes) > LEGEND_CLASSES:
        return None
    tests, on_levels = _strongest(canvas)
    random, looks = np.random.default_rng(0), canvas.looks[: len(found.plan.classes)]
    across = 1 if len(looks) > 12 else 2 if len(tests) == 4 or len(looks) > 6 else 3
    ticks, slant, depth = _class_ticks(canvas, across)
    rows = -(-len(tests) // across)
    named_rows = rows if depth < 4 * canvas.settings["font_size"] else 1  # long names stand only below each column
    taller = (0.47 if across > 1 else 0.28) + depth * named_rows / rows / 72 / canvas.settings["size"][1]
    figure, panels = canvas.panels(len(tests), across, taller)
    binary = {column: own for column in tests.index if (own := zeros_and_ones(found, column)) is not None}
    for axes, (column, test), name in zip(
        panels, tests.iterrows(), wrapped(list(tests["feature"]), 78 // across), strict=True
    ):
        if column in binary:
            draw_shares(canvas, axes, binary[column])
        else:
            _draw_boxes(canvas, axes, found.sample.values[:, column], random)
        axes.set_title(_title(name, test["q_value"], found.applicability.shuffles), y=1, fontsize="small")
        is_named = axes in panels[-across * named_rows :]
        axes.set_xticks(range(len(ticks)), ticks if is_named else [], **slant)
        axes.set_xlim(-0.5, len(ticks) - 0.5)
    label = value_label(canvas) + (", or share of rows" if binary else "")
    lines = canvas.wrapped_lines([label if len(binary) < len(tests) else "Share of rows"], figure.get_figheight())
    figure.supylabel("\n".join(lines), fontsize="medium", multialignment="center")
    is_thinned = np.bincount(found.sample.codes + 1)[1:].max() >= POINTS_PER_BOX
    points = f"Up to {POINTS_PER_BOX} points are drawn for a class." if is_thinned else "Points are rows."
    if found.applicability.features:
        ranking = "The features whose classes lie furthest apart for their spread."
    else:
        ranking = "The features with the smallest q, and then the largest F, by class."
    return canvas.chart(
        figure,
        ranking,
        "The design allows no test of them." if found.applicability.features else "",
        markers_summary(found.applicability, len(found.plan.features), found.verdict),
        on_levels,
        *(["Boxes span the middle half, with the median.", points] if len(binary) < len(tests) else []),
        shares_note(found, any(np.isnan(own).any() for own in binary.values())) if binary else "",
        design_in_tests(found.applicability, found.profile["group"]),
        f"These are the best of {len(found.plan.features):,}, so their gaps overstate what new rows will show."
        if len(found.plan.features) > 2 * BOXES
        else "",
        as_analysed(canvas),
    )


def volcano(canvas: Canvas) -> Chart | None:
    """Plot each feature's difference between two classes against its q-value."""
    found = canvas.found
    if len(found.plan.classes) != 2:
        return None
    tests, (first, second) = _tests(canvas).dropna(), distinctly_short(found.plan.classes, 24)
    is_flat = found.lda.whitening.flat[tests.index]
    if is_flat.all():  # also where no feature was tested
        return None
    tests = tests[~is_flat]
    gaps = np.where(tests["highest"] == found.plan.classes[1], 1, -1) * tests["difference"].to_numpy()
    label = f"Difference of means, {second} − {first}"
    are_long = len(first + second) > 20  # too long for one line of the legend
    if not any(name.startswith(("log", "clr")) for name in found.plan.preparation.transforms):  # units may then differ
        gaps = gaps / found.lda.whitening.scale[tests.index] * np.sqrt(found.lda.degrees_of_freedom)
        label += (",\n" if are_long else ", ") + "in within-class standard deviations"
    points = np.column_stack([gaps, -np.log10(np.maximum(tests["q_value"], SMALLEST_P))])
    is_found, figure = (tests["q_value"] <= LEVEL).to_numpy(), canvas.figure()
    axes = figure.add_subplot(xlabel=label, ylabel="−log₁₀ q")
    axes.axhline(-np.log10(LEVEL), color="#A5ADB5", linewidth=0.7, linestyle="--")
    kinds = {"no marker": ("#A5ADB5", ~is_found)}
    kinds |= {f"higher in {first}": (canvas.looks[0].colour, is_found & (gaps < 0))}
    kinds |= {f"higher in {second}": (canvas.looks[1].colour, is_found & (gaps > 0))}
    many = len(points) > VECTOR_POINTS
    style: dict[str, Any] = {"ms": 2.5 if many else 4.5, "mew": 0, "alpha": 0.8, "rasterized": many}
    for name, (colour, own) in kinds.items():
        axes.plot(*points[own].T, "o", color=colour, label=f"{name} ({own.sum():,})", **style)
    axes.set_xlim(*(np.array([-1.2, 1.2]) * np.abs(gaps).max()))
    axes.set_ylim(0, 1.12 * max(points[:, 1].max(), -np.log10(LEVEL)))
    figure.legend(loc="outside lower center", ncols=1 if are_long else 3)
    named = np.flatnonzero(is_found)[:NAMED]
    Labeller(axes, points).label_points(points[named], distinctly_short(list(tests["feature"].iloc[named]), 24))
    return canvas.chart(
        figure,
        "Each feature's difference between the two classes, against its q, with the markers in colour.",
        design_in_tests(found.applicability, found.profile["group"]),
        "The differences are those of that model." if found.applicability.are_means_fitted else "",
        markers_summary(found.applicability, len(found.plan.features), found.verdict),
        "The number of shuffles sets a smallest q, which markers may share." if found.applicability.shuffles else "",
        "Features without spread within the classes are left out." if is_flat.any() else "",
        as_analysed(canvas),
        sampled=False,
    )


def zeros_and_ones(found: Findings, column: int) -> Array | None:
    """Return a 0/1 feature's sampled values (n,), with NaN in filled gaps. Any other feature gives None."""
    values = found.sample.values[:, column]
    is_other = (values != 0) & (values != 1)
    if found.summary.low[column] != 0 or found.summary.high[column] != 1:
        return None
    for stage in found.plan.preparation.stages:
        if isinstance(stage, Imputation):
            fill = stage.fill[found.plan.inputs.index(found.plan.features[column])]
            # A half may as well be a real value, as in genotypes of 0, 0.5 and 1.
            if (fill != 0.5 or found.plan.is_indicator[column]) and (values[is_other] == fill).all():
                return np.where(is_other, np.nan, values)
    return None if is_other.any() else values


def mirrored_levels(found: Findings, among: set[int]) -> list[int]:
    """Find each level that is the opposite of a later one of its column, if both are `among` these positions."""
    mirrored = []
    for levels in found.plan.indicator_sets:
        for first, second in combinations(sorted(among.intersection(levels)), 2):
            pair = found.sample.values[:, [first, second]]
            if np.ptp(pair, axis=0).all() and np.corrcoef(pair.T)[0, 1] < MIRRORED:
                mirrored.append(first)
    return mirrored


def draw_shares(canvas: Canvas, axes: Axes, values: Array) -> None:
    """Draw a bar for each class, with Clopper and Pearson's interval, widened as far as a group's rows are alike."""
    sample = canvas.found.sample
    for look in canvas.looks[: len(canvas.found.plan.classes)]:
        own = (sample.codes == look.code) & ~np.isnan(values)
        if not own.any():
            continue
        ones = values[own]
        design_effect = design_effect_of(ones, numbered(sample.groups[own]) if sample.groups.size else None)
        low, high = interval(ones.sum() / design_effect, np.asarray(len(ones) / design_effect))
        axes.bar(look.code, ones.mean(), 0.62, color=look.colour, alpha=0.35)
        axes.vlines(look.code, low, high, INK, linewidth=0.9)
        axes.plot(look.code, ones.mean(), marker=look.marker, color=look.colour, ms=5, mec=INK, mew=0.5)
    axes.set(ylim=(-0.04, 1.04), yticks=[0, 0.5, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def shares_note(found: Findings, has_gaps: bool) -> str:
    """Return what a caption says of the bars."""
    groups = ", widened where the rows of a group are alike" if found.sample.groups.size else ""
    return (
        "For a feature of 0 and 1, bars give the share of a class's rows that have 1, and lines its 95% "
        f"Clopper-Pearson interval{groups}.{' Rows whose gap was filled with a fraction are left out.' * has_gaps}"
    )
