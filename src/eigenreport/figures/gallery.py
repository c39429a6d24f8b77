"""Drawing and saving all of a dataset's figures."""

import signal
import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.font_manager import FontEntry, fontManager

from eigenreport.base.spelling import listing
from eigenreport.figures.axes import features, new_rows, scores, trust, variance
from eigenreport.figures.classes import calibration, class_distances, held_out, markers, membership, ranks, regions
from eigenreport.figures.layout.canvas import Canvas, Chart, house_style, settle
from eigenreport.figures.layout.fonts import are_truetype, font_families
from eigenreport.figures.layout.panels import draw_panel, height_warning
from eigenreport.figures.layout.parts import Drawing, Source
from eigenreport.figures.marks.projection import projections
from eigenreport.figures.table import data, preparation, spectra
from eigenreport.findings.findings import Findings

OF_THE_TABLE = (
    data.histograms,
    spectra.as_measured,
    spectra.by_class,
    data.scalings,
    preparation.before_and_after,
    data.first_features,
    markers.box_plots,
    markers.volcano,
    held_out.roc,
    calibration.calibration,
    membership.membership,
    held_out.tuning,
    ranks.errors_by_rank,
    trust.confusion,
    class_distances.heat_map,
    trust.outliers,
    trust.associations,
)
OF_EACH_METHOD = (
    scores.score_plot,
    held_out.held_out_scores,
    scores.pairs,
    scores.beside_sklearn,
    variance.variance_plot,
    features.biplot,
    features.top_loadings,
    features.correlation_circle,
    regions.decision_regions,
    new_rows.new_rows,
)
# No dates or versions in the files, so that two runs give the same bytes.
SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 3}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
}
Origins = dict[str, tuple[str, int]]  # for each figure, its drawing and how many figures that gives before it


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
        self.drawings: dict[str, Drawing] = {_name_of(draw): draw for draw in OF_THE_TABLE}
        for own in projections(found, settings.get("axes")):
            self.drawings |= {f"{_name_of(draw)}:{own.key}": partial(draw, projection=own) for draw in OF_EACH_METHOD}

    def chart(self, name: str, origins: Origins) -> Chart:
        """Draw one figure or panel again."""

        def source(figure: str) -> Source:
            drawing, earlier = origins[figure]
            return Source(self.drawings[drawing], earlier)

        if name in origins:
            return source(name).chart(self.canvas)
        parts = self.canvas.settings["panels"][name]
        return draw_panel(name, [source(part) for part in parts if part in origins], self.canvas)

    @contextmanager
    def in_style(self) -> Iterator[None]:
        """Draw within this. Matplotlib's settings are as before afterwards."""
        with matplotlib.rc_context(), warnings.catch_warnings():
            matplotlib.rcdefaults()  # a user's matplotlibrc must not change the results
            matplotlib.rcParams.update(self.style)
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # fonts.py warns once
            yield


def _name_of(draw: Callable[..., Iterator[Chart]]) -> str:
    return f"{draw.__module__.rpartition('.')[2]}.{draw.__name__}"


class Drawn(NamedTuple):
    """What `draw_all` has made."""

    captions: dict[str, str]  # by the name of the figure or panel
    origins: Origins
    warnings: list[str]


def draw_all(found: Findings, settings: Mapping[str, Any], folder: Path, workers: int) -> Drawn:
    """Write the figures, and then the panels of them, to `folder`."""
    gallery, panels = Gallery(found, settings), settings.get("panels", {})
    drawn = Drawn({}, {}, list(gallery.warnings))
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(
        workers, initializer=_receive, initargs=(_Job(gallery, folder), fontManager.ttflist)
    ) as pool:
        for drawing, captions in zip(gallery.drawings, pool.map(_draw, gallery.drawings), strict=True):
            drawn.captions.update(captions)
            drawn.origins.update({name: (drawing, earlier) for earlier, name in enumerate(captions)})
        drawn.warnings.extend(_lacking(panels, drawn.origins))
        possible = [name for name, parts in panels.items() if drawn.origins.keys() & parts]
        results = pool.map(partial(_draw_panel, origins=drawn.origins), possible)
        for name, (caption, warning) in zip(possible, results, strict=True):
            drawn.captions[name] = caption
            drawn.warnings.extend(filter(None, [warning]))
    return drawn


def _lacking(panels: Mapping[str, list[str]], origins: Origins) -> Iterator[str]:
    """Only the drawing shows which figures a table has. A refusal at that point would cost the report."""
    for name, parts in panels.items():
        if absent := [part for part in parts if part not in origins]:
            result = "The panel is drawn without" if len(absent) < len(parts) else "So there is no such panel"
            pronoun = "" if len(absent) == len(parts) else " it" if len(absent) == 1 else " them"
            yield (
                f"`figures.panels.{name}` names {listing(absent)}, which this run does not draw. {result}{pronoun}. "
                f"Choose among {listing(sorted(origins), len(origins))}."
            )


@dataclass(frozen=True)
class _Job:
    gallery: Gallery
    folder: Path


_job: _Job  # in a worker; handed over once, since it holds the sampled rows


def _receive(job: _Job, fonts: list[FontEntry]) -> None:
    global _job
    _job = job
    fontManager.ttflist = fonts  # a spawned worker lacks those that fonts.py has added
    for stop in (signal.SIGINT, signal.SIGTERM):  # a worker has nothing to tidy, so it may end at once
        signal.signal(stop, signal.SIG_DFL)


def _draw(drawing: str) -> dict[str, str]:
    gallery = _job.gallery
    with gallery.in_style():
        return {chart.name: _save(chart) for chart in gallery.drawings[drawing](gallery.canvas)}


def _draw_panel(name: str, origins: Origins) -> tuple[str, str]:
    with _job.gallery.in_style():
        chart = _job.gallery.chart(name, origins)
        return _save(chart), height_warning(chart)


def _save(chart: Chart) -> str:
    """Returns the caption."""
    settle(chart.figure)
    for kind in dict.fromkeys(["png", *_job.gallery.canvas.settings["formats"]]):  # the report embeds the PNG
        with (_job.folder / f"{chart.name}.{kind}").open("wb") as file:  # by its name, an SVG gets Windows' line ends
            chart.figure.savefig(file, format=kind, **SAVING[kind])
    return chart.caption
