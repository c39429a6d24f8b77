"""The house style, and what every figure is made from."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from eigenreport.base.messages import matching_name
from eigenreport.base.spelling import listing, quoted
from eigenreport.figures.layout.fonts import HouseFigure
from eigenreport.figures.layout.names import distinctly_short, feature_labels, one_line, short
from eigenreport.figures.layout.palette import MARKERS, Look, Shapes, looks_of
from eigenreport.figures.marks.arrow_choice import arrow_choice
from eigenreport.findings.findings import Findings
from eigenreport.reading.cells.levels import natural_order
from eigenreport.wording.account import sampling_note
from eigenreport.wording.verdict import main_figures, verdict_sentence, verdict_warning

INK, FAINT, ALERT = "#222222", "#D4D4D4", "#B3261E"
MANY_CLASSES, LEGEND_BESIDE, LEGEND_CLASSES = 8, 12, 40
NAMED_ROWS = 150
OF_TRAINING_ROWS = "Training rows are shown."
Line = str | tuple[str, ...]  # of a heading; several clauses share one line if they fit


def house_style(families: Sequence[str], truetype: bool, settings: Mapping[str, Any]) -> dict[Any, Any]:
    """Return Matplotlib's rcParams for all figures."""
    return {
        "font.family": list(families),
        "font.size": settings["font_size"],
        "text.parse_math": False,  # users' text stays text
        "axes.titlesize": "medium",
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.7,
        "axes.formatter.limits": (-4, 6),
        "xtick.labelsize": "small",
        "ytick.labelsize": "small",
        "legend.frameon": False,
        "legend.handletextpad": 0.3,
        "figure.dpi": settings["dpi"],
        "svg.fonttype": "none",  # editable text
        "pdf.fonttype": 42 if truetype else 3,  # Matplotlib can embed only TrueType fonts as editable ones
        "ps.fonttype": 42 if truetype else 3,
        "svg.hashsalt": "eigenreport",  # the same bytes on every run
    }


@dataclass(frozen=True)
class Heading:
    """The verdict as it stands above one figure, unless `figures.verdict` keeps it to the caption."""

    lines: tuple[Line, ...] = ()
    is_alarming: bool = False


@dataclass(frozen=True)
class Chart:
    """A figure with its caption, whose sentences stay apart so that the parts of a panel can share them."""

    figure: Figure
    description: tuple[str, ...]
    heading: Heading = Heading()
    verdict: tuple[str, ...] = ()  # the sentences that follow the description

    @property
    def caption(self) -> str:
        """Join the description and the verdict."""
        return " ".join([*self.description, *self.verdict])


class Canvas:
    """The findings and the `figures` settings, with what all drawings share."""

    def __init__(self, found: Findings, settings: Mapping[str, Any]) -> None:
        self.found, self.settings = found, settings
        self.looks = looks_of(found.plan.classes, settings["colours"], bool((found.sample.codes < 0).any()))
        self.feature_labels = feature_labels(found.plan, settings)  # draw these, never `plan.features`
        self.warnings: list[str] = []
        self._heading, self._verdict = Heading(), tuple[str, ...]()  # of the figure that is being drawn
        self._check_colours(settings["colours"])
        self.arrows, self.titles = arrow_choice(found, settings), settings.get("titles", {})
        self.warnings += self.arrows.warnings
        self.named_rows = self._rows_to_name(settings["point_labels"])
        self.has_many_classes = len(found.plan.classes) > MANY_CLASSES
        self.shows_points = settings["points"] or not found.plan.classes
        if self.shows_points and not settings["points"]:
            self.warnings.append("`figures.points: false` is not used, since there are no classes to draw instead.")
        self.shapes = self._shapes(matching_name(settings.get("shape", ""), list(found.sample.metadata)))
        if self.shapes:  # symbols can have only one meaning
            self.looks = [replace(look, marker="o") for look in self.looks]

    def _shapes(self, column: str | None) -> Shapes | None:
        if not column or not self.shows_points:
            return None
        cells = self.found.sample.metadata[column]
        if len(levels := natural_order(dict.fromkeys(cells))) > 2 * len(MARKERS):
            self.warnings.append(
                f"`figures.shape` is not used: {quoted(column)} has {len(levels):,} values, and there are "
                f"{2 * len(MARKERS)} symbols."
            )
            return None
        return Shapes(column, levels, pd.Index(levels).get_indexer(cells))

    @property
    def shape_key(self) -> list[Line2D]:
        """Return a legend's entries for `figures.shape`."""
        if not (shapes := self.shapes):
            return []
        names = distinctly_short([level or "(empty)" for level in shapes.levels], 18)
        return [
            Line2D([], [], markersize=5.5, label=f"{short(shapes.column, 12)}: {name}", **shapes.style(code, "#555555"))
            for code, name in enumerate(names)
        ]

    def _check_colours(self, colours: Mapping[str, str]) -> None:
        classes = self.found.plan.classes
        if unknown := [name for name in colours if name not in classes]:
            self.warnings.append(f"`figures.colours` names {listing(unknown)}, but the classes are {listing(classes)}.")

    def _rows_to_name(self, wanted: bool | list[str]) -> list[int]:
        ids = self.found.sample.ids
        names = set(wanted if isinstance(wanted, list) else ids if wanted else [])
        if absent := sorted(names.difference(ids, () if self.found.sample.is_whole else self.found.named.ids)):
            self.warnings.append(f"`figures.point_labels` names {listing(absent)}, not among the plotted rows' ids.")
        rows = [at for at, name in enumerate(ids) if name in names]
        if max(len(rows), len(names) - len(absent)) > NAMED_ROWS:
            self.warnings.append(
                f"Over {NAMED_ROWS} labels would be unreadable. List fewer ids in `figures.point_labels`."
            )
            return []
        return rows

    def score_figure(self, axes: int) -> Figure:
        """Make a figure for scores. A single axis needs only the height of its strips, and a long legend more room."""
        if axes == 1:
            return self.figure(taller=float(np.clip(0.45 + 0.06 * len(self.looks), 0.6, 1.4)))
        return self.figure(taller=1.45 if self._legend_is_long else 1)

    @property
    def _legend_is_long(self) -> bool:
        return LEGEND_BESIDE < len(self.looks) <= LEGEND_CLASSES

    def figure(self, taller: float = 1.0) -> Figure:
        """Make an empty figure of the configured width, and `taller` times the configured height."""
        width, height = self.settings["size"]
        return HouseFigure(figsize=(width, height * taller), layout="constrained")

    def panels(self, count: int, columns: int, taller: float) -> tuple[Figure, list[Axes]]:
        """Make a grid in which each row of panels takes `taller` of the usual height."""
        columns = min(columns, count)
        rows = -(-count // columns)
        figure = self.figure(taller=max(rows * taller, 0.6))
        grid = figure.add_gridspec(rows, columns)
        return figure, [figure.add_subplot(grid[divmod(at, columns)]) for at in range(count)]

    def legend_entries(self, extra: Sequence[Artist]) -> tuple[list[Artist], list[str]]:
        """Return the symbols and names of the classes, and of any `extra` marks."""
        looks = self.looks if self.found.plan.classes and len(self.looks) <= LEGEND_CLASSES else []
        handles = [*(marker_of(look) for look in looks), *extra]
        return handles, distinctly_short([look.name for look in looks], 26) + [str(mark.get_label()) for mark in extra]

    def legend(self, figure: Figure, extra: Sequence[Artist] = (), below: bool = False) -> None:
        """Add a legend of the classes, and of any `extra` marks."""
        handles, names = self.legend_entries(extra)
        if not handles:
            return
        small = len(handles) > 12
        line = self.settings["font_size"] / 72 * (0.833 if small else 1)
        below = below or self._legend_is_long or 1.6 * line * len(handles) > figure.get_figheight()
        columns = columns_that_fit(names, figure.get_figwidth() / line) if below else 1
        figure.legend(
            handles,
            names,
            loc="outside lower center" if below else "outside right center",
            ncols=columns,
            fontsize="small" if small else "medium",
            columnspacing=1.0,
            title=self.legend_title(below) if len(handles) > len(extra) else None,
            alignment="left",
        )

    def legend_title(self, below: bool = False) -> str:
        """Return the legend's title under `figures.titles` or, where it costs no height, the label's name."""
        if "legend" in self.titles:
            return textwrap.fill(one_line(self.titles["legend"]), 60 if below else 26)
        return "" if below else short(self.found.profile["label"], 22)

    def chart(self, figure: Figure, *sentences: str, sampled: bool = True) -> Chart:
        """Give a figure its caption, without any empty sentences. One of `sampled` rows says so if they are not all."""
        if sampled and len(self.looks) > LEGEND_CLASSES:
            sentences += ("There are too many classes for a legend.",)
        description = tuple(filter(None, [*sentences, sampling_note(self.found.sample) if sampled else ""]))
        chart = Chart(figure, description, self._heading, self._verdict)
        self._heading, self._verdict = Heading(), ()
        return chart

    @property
    def verdict_lines(self) -> tuple[str, tuple[str, ...]]:
        """Return the verdict and its numbers as a heading gives them. They hold for all of the LDA's figures."""
        return _plain(verdict_sentence(self.found.accuracy)), tuple(main_figures(self.found.accuracy))

    @property
    def verdict_sentences(self) -> tuple[str, ...]:
        """Return the verdict and its numbers as a caption gives them."""
        verdict, numbers = self.verdict_lines
        return verdict, f"{'; '.join(numbers)}."

    def print_verdict(
        self, figure: Figure, of_training_rows: bool = True, result: str = "", is_doubted: bool = False
    ) -> None:
        """Put the verdict in the caption and, by default, on the figure. Any `result` of other rows leads."""
        verdict = self.found.verdict
        remark = verdict_warning(self.found.accuracy) if of_training_rows and verdict.is_overstated else ""
        if of_training_rows and self.found.is_wide and not verdict.distrusts_training_rows:
            remark = "With this many features, unseen rows may spread far more than the training rows."
        is_alarming = not verdict.claims_a_difference or (of_training_rows and verdict.is_overstated)
        lines: list[Line] = [*self.verdict_lines, _plain(f"{OF_TRAINING_ROWS} {remark}") if of_training_rows else ""]
        sentences = [*self.verdict_sentences, _plain(remark)]  # the description tells which rows are shown
        if result:  # of the cross-validation, only a doubt matters here
            sentences = [] if verdict.claims_a_difference else [self.verdict_lines[0]]
            lines = [_plain(result), *sentences]
            is_alarming = is_alarming or is_doubted
        self._verdict = tuple(filter(None, sentences))
        self._heading = Heading(tuple(filter(None, lines)), is_alarming)
        if self.settings["verdict"]:
            added_lines = len(self.wrapped_lines([result], figure.get_figwidth()))  # they must not squeeze the plot
            figure.set_figheight(figure.get_figheight() + added_lines * 1.2 * self.settings["font_size"] / 72)
            text = "\n".join(self.wrapped_lines(self._heading.lines, figure.get_figwidth()))
            figure.suptitle(text, x=0.012, ha="left", size="medium", color=ALERT if is_alarming else INK)

    def wrapped_lines(self, lines: Sequence[Line], inches: float) -> list[str]:
        """Break a heading's `lines` to fit that width."""
        width = int(inches * 72 / (0.56 * self.settings["font_size"]))
        pieces: list[str] = []
        for line in lines:
            clauses = [line] if isinstance(line, str) else line
            pieces += [whole] if len(whole := "; ".join(clauses)) <= width else clauses
        return [own for piece in pieces for own in textwrap.wrap(piece, width)]


def _plain(message: str) -> str:
    return one_line(message).replace("`", "")


def columns_that_fit(names: Sequence[str], width_in_ems: float) -> int:
    """Return the most columns in which a legend of these `names` fits that width."""
    widths = np.array([3.5 + sum(1.0 if ord(letter) > 0x2E00 else 0.6 for letter in name) for name in names])
    fitting = (
        count for count in range(len(names), 0, -1) if sum(map(max, np.array_split(widths, count))) < width_in_ems
    )
    return next(fitting, 1)


def settle(figure: Figure | SubFigure) -> None:
    """Lay the figure out, once and for all formats."""
    whole = figure.get_figure(root=True)
    if whole is None or (engine := whole.get_layout_engine()) is None:
        return
    engine.execute(whole)
    whole.set_layout_engine(None)
    for axes in figure.axes:
        axes.apply_aspect()


def marker_of(look: Look) -> Line2D:
    """Return a class's symbol for a legend."""
    return Line2D([], [], linestyle="", marker=look.marker, color=look.colour, markersize=5.5, markeredgewidth=0)
