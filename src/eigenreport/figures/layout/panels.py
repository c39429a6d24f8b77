"""Several figures as one, with letters, one legend and one caption.

Labels are placed in points on the page, so a part's size must be known before it is drawn. Each part is therefore
drawn on trial first, which shows its height, its legend, and whether half the width is enough for it.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from string import ascii_lowercase
from typing import Any, TypeVar

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from eigenreport.figures.layout.canvas import ALERT, INK, Canvas, Chart, Heading, Line, columns_that_fit
from eigenreport.figures.layout.fitting import TightFit, is_crowded
from eigenreport.figures.layout.fonts import HouseFigure
from eigenreport.figures.layout.parts import Drawing, Part, PartCanvas, settled

HALF_HEIGHT, WHOLE_HEIGHT = 0.62, 0.85  # of a figure's own height, for a part of half the width and of all of it
NARROWEST_EMS = 19  # of a part beside another
LETTER_EMS, LINE_EMS, AXIS_EMS = 1.5, 1.25, 3.5  # heights
MARGIN, GUTTER, PAGE = 0.06, 0.14, 11  # inches
Text = TypeVar("Text", str, Line)
EDGE_TO_EDGE = {"left": 0, "right": 1, "bottom": 0, "top": 1}


@dataclass(frozen=True)
class Sketch:
    """What a part turned out to need."""

    drawing: Drawing
    size: tuple[float, float]  # its `figures.size`
    height: float  # in inches
    chart: Chart
    marks: Sequence[Artist] | None
    is_half: bool = False


def draw_panel(drawings: Sequence[Drawing], canvas: Canvas) -> Chart:
    """Draw figures as one, two abreast where they are readable so, at the width of `figures.size`."""
    width, em = canvas.settings["size"][0], canvas.settings["font_size"] / 72
    rows = _rows([_fitted(drawing, canvas, is_alone=len(drawings) == 1) for drawing in drawings])
    sketches = [sketch for row in rows for sketch in row]
    charts = [sketch.chart for sketch in sketches]
    verdict = joint_heading(charts, canvas)
    heading = canvas.wrapped_lines(verdict.lines, width) if canvas.settings["verdict"] else []
    entries = _legend_entries(sketches, canvas)
    legend_row = _row_for_legend(rows, entries, canvas)

    # From the top: the verdict, then a line of letters and a row of parts in turn, then the legend.
    heights = [len(heading) * LINE_EMS * em + MARGIN * (1 + bool(heading))]
    for row in rows:
        heights += [LETTER_EMS * em, max(sketch.height for sketch in row)]
    heights.append(MARGIN + (_legend_size(entries, canvas, below=True)[1] if entries and legend_row is None else 0))
    panel = HouseFigure(figsize=(width, sum(heights)))
    half = (width - GUTTER) / 2
    grid = panel.add_gridspec(
        len(heights), 3, width_ratios=[half, GUTTER, half], height_ratios=heights, wspace=0, hspace=0, **EDGE_TO_EDGE
    )

    def write(text: str, left: float, row: int, **style: Any) -> None:
        top = 1 - (sum(heights[:row]) or MARGIN) / sum(heights)
        panel.text((left + MARGIN) / width, top, text, va="top", **style)

    if heading:
        write("\n".join(heading), 0, 0, color=ALERT if verdict.is_alarming else INK)
    letters, drawn = iter(ascii_lowercase), []
    for at, row in enumerate(rows):
        is_shared = len(row) == 2 or at == legend_row
        for column, sketch in enumerate(row):
            write(next(letters), column * (half + GUTTER), 2 * at + 1, weight="bold", size="large")
            part = Part(panel, grid[2 * at + 2, 2 * column] if is_shared else grid[2 * at + 2, :])
            drawn.append(_draw_in(panel, part, sketch, canvas))
    for axes in panel.axes:
        axes.set_in_layout(True)
    if entries:
        place = grid[-1, :] if legend_row is None else grid[2 * legend_row + 2, -1]
        cell = place.get_position(panel)
        _add_legend(panel, entries, canvas, below=legend_row is None).set_bbox_to_anchor(cell, panel.transFigure)

    return Chart(panel, joint_description(drawn), verdict=joint_verdict(drawn, canvas))


def height_warning(name: str, panel: Figure) -> str:
    """Warn of a panel that neither fits a page nor keeps the proportions of one. Return "" for any other."""
    width, height = panel.get_size_inches()
    if height <= max(PAGE, 1.5 * width):
        return ""
    return (
        f"The panel `{name}` is {height:.1f} inches tall, which is more than a page. Share its figures among "
        "two panels, or lower the height in `figures.size`."
    )


def _fitted(drawing: Drawing, canvas: Canvas, is_alone: bool) -> Sketch:
    """At half the width if that leaves it readable."""
    width, height = canvas.settings["size"]
    if not is_alone and width / 2 * 72 / canvas.settings["font_size"] >= NARROWEST_EMS:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "constrained_layout not applied")
            sketch = _try(drawing, canvas, ((width - GUTTER) / 2, HALF_HEIGHT * height))
        if not is_crowded(sketch.chart.figure):
            return replace(sketch, is_half=True)
    return _try(drawing, canvas, (width, WHOLE_HEIGHT * height))


def _try(drawing: Drawing, canvas: Canvas, size: tuple[float, float]) -> Sketch:
    def place(height: float) -> Part:
        # Text does not shrink with the part, so a low one needs a little more than its share.
        roomier = min(height + AXIS_EMS * canvas.settings["font_size"] / 72, size[1])
        sheet = Figure(figsize=(size[0], max(height, roomier)), layout=TightFit())
        return Part(sheet, sheet.add_gridspec()[0])

    own = PartCanvas(canvas, size, place)
    chart = settled(drawing, own)
    return Sketch(drawing, size, chart.figure.get_figheight(), chart, own.marks)


def _rows(sketches: Sequence[Sketch]) -> list[list[Sketch]]:
    rows: list[list[Sketch]] = []
    for sketch in sketches:
        if sketch.is_half and rows and len(rows[-1]) == 1 and rows[-1][0].is_half:
            rows[-1].append(sketch)
        else:
            rows.append([sketch])
    return rows


def _draw_in(panel: Figure, part: Part, sketch: Sketch, canvas: Canvas) -> Chart:
    panel.set_layout_engine(TightFit())
    chart = settled(sketch.drawing, PartCanvas(canvas, sketch.size, lambda height: part))
    for axes in part.axes:  # laying out the next part must not move this one from under its labels
        axes.set_in_layout(False)
    return chart


def _legend_entries(sketches: Sequence[Sketch], canvas: Canvas) -> list[tuple[Artist, str]]:
    """The classes and all parts' further marks, if any part would have had such a legend."""
    wanted = [sketch.marks for sketch in sketches if sketch.marks is not None]
    marks = {mark.get_label(): mark for own in wanted for mark in own}
    return list(zip(*canvas.legend_entries(list(marks.values())), strict=True)) if wanted else []


def _row_for_legend(rows: Sequence[Sequence[Sketch]], entries: list[tuple[Artist, str]], canvas: Canvas) -> int | None:
    """The first whose right half is free and large enough, if it is the last or has a use for the legend."""
    if not entries:
        return None
    width, height = _legend_size(entries, canvas, below=False)
    for at, (sketch, *others) in enumerate(rows):
        is_free = sketch.is_half and not others and width <= sketch.size[0] and height <= sketch.height
        if is_free and (sketch.marks is not None or at == len(rows) - 1):
            return at
    return None


def _legend_size(entries: list[tuple[Artist, str]], canvas: Canvas, below: bool) -> tuple[float, float]:
    """In inches."""
    box = _add_legend(sheet := canvas.figure(), entries, canvas, below).get_window_extent()
    return box.width / sheet.dpi, box.height / sheet.dpi


def _add_legend(figure: Figure, entries: list[tuple[Artist, str]], canvas: Canvas, below: bool) -> Legend:
    handles, names = zip(*entries, strict=True)
    size = canvas.settings["font_size"] * (0.833 if len(entries) > 12 else 1)
    columns = columns_that_fit(names, figure.get_figwidth() * 72 / size) if below else 1 + (len(entries) > 12)
    title = canvas.legend_title(below) if canvas.legend_entries([])[0] else None
    return figure.legend(
        handles, names, loc="center", ncols=columns, fontsize=size, columnspacing=1.0, title=title, alignment="left"
    )


def joint_description(charts: Sequence[Chart]) -> tuple[str, ...]:
    """Put the parts' sentences under their letters. One that several parts share is given once, under all of theirs."""
    letters = _letters_of(chart.description for chart in charts)
    openings = {chart.description[0] for chart in charts}

    def place(sentence: str) -> tuple[bool, str, bool]:
        """Shared notes come last, but a shared opening comes before the first part that it introduces."""
        is_note = sentence not in openings
        return is_note and len(letters[sentence]) > 1, letters[sentence][0], is_note

    return _lettered(sorted(letters, key=place), letters)


def joint_verdict(charts: Sequence[Chart], canvas: Canvas) -> tuple[str, ...]:
    """Put the verdict under the letters of the parts that it is about, and then any remarks on single parts."""
    letters = _letters_of(chart.verdict for chart in charts)
    general = [sentence for sentence in letters if sentence in canvas.verdict_sentences]
    letters |= dict.fromkeys(general, "".join(sorted({letter for own in general for letter in letters[own]})))
    return _lettered(sorted(letters, key=lambda sentence: sentence not in general), letters)


def _lettered(sentences: Sequence[str], letters: dict[str, str]) -> tuple[str, ...]:
    """Give a sentence its letters unless the one before it has the same."""
    return tuple(
        sentence if letters[sentence] == letters.get(before) else _under(letters[sentence], sentence)
        for before, sentence in pairwise(["", *sentences])
    )


def joint_heading(charts: Sequence[Chart], canvas: Canvas) -> Heading:
    """Give the verdict once, and then what holds only for some parts, under their letters."""
    letters = _letters_of(chart.heading.lines for chart in charts)
    general = canvas.verdict_lines if letters else ()
    lines: list[Line] = [line for line in general if line in letters]
    lines += [_under(own, str(line)) for line, own in letters.items() if line not in general]
    return Heading(tuple(lines), any(chart.heading.is_alarming for chart in charts))


def _letters_of(texts_by_part: Iterable[Sequence[Text]]) -> dict[Text, str]:
    """For each text, in the order of their first use, the letters of the parts that have it."""
    letters: dict[Text, str] = {}
    for letter, texts in zip(ascii_lowercase, texts_by_part, strict=False):
        for text in dict.fromkeys(texts):
            letters[text] = letters.get(text, "") + letter
    return letters


def _under(letters: str, text: str) -> str:
    return f"({', '.join(letters)}) {text}"
