"""Drawing and saving all of a dataset's figures."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.colors import is_color_like

from eigenreport.figures import data, new_rows, scores, trust, variance
from eigenreport.figures.canvas import Canvas, Chart, house_style, settle
from eigenreport.figures.fonts import font_families
from eigenreport.figures.projection import projections
from eigenreport.findings import Findings
from eigenreport.messages import Refusal, listing, quoted

OF_THE_TABLE = (
    data.histograms,
    data.scalings,
    data.first_features,
    trust.confusion,
    trust.outliers,
    trust.associations,
)
OF_EACH_METHOD = (scores.score_plot, scores.beside_sklearn, variance.variance_plot, new_rows.new_rows)
# No dates or versions in the files, so that two runs give the same bytes.
METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def draw_all(
    files: Mapping[str, Any], settings: Mapping[str, Any], folder: Path, workers: int
) -> tuple[dict[str, str], list[str]]:
    """Returns each figure's caption by its name, and any warnings."""
    found = Findings(files)
    doubts = _check_settings(found, settings)
    sample = found.sample
    texts = chain(found.plan.features, found.plan.classes, [found.profile["label"] or ""], sample.ids, sample.metadata)
    families, font_doubts = font_families(settings["font"], texts)
    folder.mkdir(parents=True, exist_ok=True)
    tasks = range(len(_start(files, settings, families, folder, found)))
    if workers > 1:
        with ProcessPoolExecutor(workers, initializer=_start, initargs=(files, settings, families, folder)) as pool:
            captions = list(pool.map(_draw, tasks))
    else:
        captions = list(map(_draw, tasks))
    return dict(chain.from_iterable(captions)), doubts + font_doubts


def _check_settings(found: Findings, settings: Mapping[str, Any]) -> list[str]:
    for name, colour in settings["colours"].items():
        if not is_color_like(colour):
            raise Refusal(
                f'`figures.colours` gives {quoted(name)} the colour {quoted(colour)}. Use a name or "#RRGGBB".'
            )
    if unknown := [name for name in settings["colours"] if name not in found.plan.classes]:
        return [f"`figures.colours` names {listing(unknown)}, but the classes are {listing(found.plan.classes)}."]
    return []


# Each process's own drawing tasks. A forked worker inherits them; a spawned one makes them.
_tasks: dict[Path, list[Callable[[], list[tuple[str, str]]]]] = {}


def _start(
    files: Mapping[str, Any],
    settings: Mapping[str, Any],
    families: list[str],
    folder: Path,
    found: Findings | None = None,
) -> list[Any]:
    if found or folder not in _tasks:
        found = found or Findings(files)
        canvas = Canvas(found, settings)
        drawings: list[Callable[[], Iterator[Chart]]] = [partial(draw, canvas) for draw in OF_THE_TABLE]
        drawings += [partial(draw, canvas, own) for own in projections(found) for draw in OF_EACH_METHOD]
        _tasks.clear()
        _tasks[folder] = [partial(_save, drawing, settings, families, folder) for drawing in drawings]
    return _tasks[folder]


def _draw(task: int) -> list[tuple[str, str]]:
    return next(iter(_tasks.values()))[task]()


def _save(
    drawing: Callable[[], Iterator[Chart]], settings: Mapping[str, Any], families: list[str], folder: Path
) -> list[tuple[str, str]]:
    captions = []
    with (
        matplotlib.rc_context({**matplotlib.rcParamsDefault, **house_style(families, settings)}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # fonts.py warns once
        for chart in drawing():
            settle(chart.figure)
            for kind in dict.fromkeys(["png", *settings["formats"]]):  # the report embeds the PNG
                chart.figure.savefig(folder / f"{chart.name}.{kind}", metadata=METADATA[kind])
            captions.append((chart.name, chart.caption))
    return captions
