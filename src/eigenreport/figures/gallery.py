"""Drawing and saving all of a dataset's figures."""

import signal
import warnings
from collections.abc import Container, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.font_manager import FontEntry, fontManager

from eigenreport.base.spelling import listing
from eigenreport.figures.axes import features, new_rows, scores, trust, variance
from eigenreport.figures.classes import class_distances, held_out, interaction, markers, membership, regions
from eigenreport.figures.layout.canvas import Canvas, Chart, house_style, settle
from eigenreport.figures.layout.fonts import are_truetype, font_families
from eigenreport.figures.layout.panels import draw_panel, height_warning
from eigenreport.figures.layout.parts import Drawing, settled
from eigenreport.figures.marks.projection import Projection, projections
from eigenreport.figures.table import data, spectra
from eigenreport.findings.findings import Findings
from eigenreport.result_files.figure_registry import HEADING_SHARE, REGISTRY, Entry

# The modules that the registry names. Importing them here makes the figures' job rerun when one changes.
MODULES = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        features,
        new_rows,
        scores,
        trust,
        variance,
        data,
        spectra,
        class_distances,
        held_out,
        interaction,
        markers,
        membership,
        regions,
    )
}
# No dates or versions in the files, so that two runs give the same bytes.
SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}


class Gallery:
    """The drawings of one dataset, and their style."""

    def __init__(self, found: Findings, settings: Mapping[str, Any]) -> None:
        canvas, sample = Canvas(found, settings), found.sample
        texts = list(
            chain(
                canvas.feature_labels, found.plan.classes, [found.profile["label"] or ""], sample.ids, sample.metadata
            )
        )
        families, font_warnings = font_families(settings["font"], [*texts, *canvas.titles.values()])
        self.canvas, self.warnings = canvas, canvas.warnings + font_warnings
        self.style = house_style(families, are_truetype(families), settings)
        axes = {own.key: own for own in projections(found, settings.get("axes"))}
        self.drawings: dict[str, Drawing] = {}
        for entry in REGISTRY:
            method = entry.name.partition("_")[0]
            if method != "lda" or method in axes:
                for name, arguments in _variants(entry, axes.get(method), found).items():
                    self.drawings[name] = partial(_draw_entry, entry, arguments)

    def chart(self, name: str, drawn: Container[str]) -> Chart:
        """Draw and lay out a figure or a panel. `drawn` names the figures that the run has."""
        if name in self.drawings:
            return settled(self.drawings[name], self.canvas)
        parts = [self.drawings[part] for part in self.canvas.settings["panels"][name] if part in drawn]
        return draw_panel(parts, self.canvas)

    @contextmanager
    def in_style(self) -> Iterator[None]:
        """Apply the house style within this context. Matplotlib's settings are as before afterwards."""
        with matplotlib.rc_context(), warnings.catch_warnings():
            matplotlib.rcdefaults()  # a user's matplotlibrc must not change the results
            matplotlib.rcParams.update(self.style)
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # fonts.py warns once
            yield


def _variants(entry: Entry, axes: Projection | None, found: Findings) -> dict[str, tuple[Any, ...]]:
    """Return the names of an entry's figures, each with the arguments of its drawing."""
    if entry.takes == "page":
        return {entry.name + f"_{page}" * (page > 1): (page,) for page in range(1, data.PAGES + 1)}
    if entry.takes == "table":
        return {f"{entry.name}_{table}": (axes, table) for table in found.new_rows}
    return {entry.name: (axes,) if entry.takes else ()}


def _draw_entry(entry: Entry, arguments: tuple[Any, ...], canvas: Canvas) -> Chart | None:
    """Call an entry's drawing. Every caption of the LDA gets the verdict, even if its figure has no heading."""
    module, function = entry.drawing.split(".")
    chart: Chart | None = getattr(MODULES[module], function)(canvas, *arguments)
    if chart and entry.name.startswith("lda_") and not chart.verdict:
        return replace(chart, verdict=canvas.verdict_sentences[:1])
    return chart


Captions = dict[str, list[str]]  # the sentences under each figure or panel, by its name


def draw_all(found: Findings, settings: Mapping[str, Any], folder: Path, workers: int) -> tuple[Captions, list[str]]:
    """Write the figures, and then the panels of them, to `folder`. Return their captions and any warnings."""
    gallery, panels = Gallery(found, settings), settings.get("panels", {})
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(workers, initializer=_receive, initargs=(gallery, folder, fontManager.ttflist)) as pool:
        results = zip(gallery.drawings, pool.map(_write_figure, gallery.drawings), strict=True)
        captions = {name: caption for name, caption in results if caption}
        drawn = set(captions)
        messages = [*gallery.warnings, *_lacking(panels, drawn)]
        possible = [name for name, parts in panels.items() if drawn.intersection(parts)]
        written = pool.map(partial(_write_panel, drawn=drawn), possible)
        for name, (caption, warning) in zip(possible, written, strict=True):
            captions[name] = caption
            messages.append(warning)
    return captions, list(filter(None, messages))


def _lacking(panels: Mapping[str, list[str]], drawn: set[str]) -> Iterator[str]:
    """Only the drawing shows which figures a table has. A refusal at that point would cost the report."""
    for name, parts in panels.items():
        if absent := [part for part in parts if part not in drawn]:
            result = "The panel is drawn without" if len(absent) < len(parts) else "So there is no such panel"
            pronoun = "" if len(absent) == len(parts) else " it" if len(absent) == 1 else " them"
            yield (
                f"`figures.panels.{name}` names {listing(absent)}, which this run does not draw. {result}{pronoun}. "
                f"Choose among {listing(sorted(drawn), len(drawn))}."
            )


# These are set in a worker. The gallery is handed over once, since it holds the sampled rows.
_gallery: Gallery
_folder: Path


def _receive(gallery: Gallery, folder: Path, fonts: list[FontEntry]) -> None:
    global _gallery, _folder
    _gallery, _folder = gallery, folder
    fontManager.ttflist = fonts  # a spawned worker lacks those that fonts.py has added
    for stop in (signal.SIGINT, signal.SIGTERM):  # a worker has nothing to tidy, so it may end at once
        signal.signal(stop, signal.SIG_DFL)


def _write_figure(name: str) -> list[str]:
    with _gallery.in_style():
        chart = _gallery.drawings[name](_gallery.canvas)
        return _save(name, chart) if chart else []


def _write_panel(name: str, drawn: set[str]) -> tuple[list[str], str]:
    with _gallery.in_style():
        chart = _gallery.chart(name, drawn)
        return _save(name, chart), height_warning(name, chart.figure)


def _heading_share(chart: Chart) -> float:
    """How much of the figure's height, from the top, holds nothing but the verdict."""
    figure = chart.figure
    titles = [text for text in figure.texts if chart.heading.lines and text.get_text() == figure.get_suptitle()]
    if not titles:
        return 0.0
    edge = max([titles[0].get_window_extent().y0, *(legend.get_window_extent().y1 for legend in figure.legends)])
    return max(0.0, 1 - edge / figure.bbox.height)


def _save(name: str, chart: Chart) -> list[str]:
    """Write a chart in each format, and return its caption's sentences."""
    settle(chart.figure)
    for kind in dict.fromkeys(["png", *_gallery.canvas.settings["formats"]]):  # the report embeds the PNG
        with (_folder / f"{name}.{kind}").open("wb") as file:  # by its name, an SVG gets Windows' line ends
            notes = {HEADING_SHARE: f"{_heading_share(chart):.4f}"} if kind == "png" else {}
            chart.figure.savefig(file, format=kind, **SAVING[kind] | {"metadata": SAVING[kind]["metadata"] | notes})
    return [*chart.description, *chart.verdict]
