"""Drawing one figure again from a finished run's results."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from eigenreport import __version__
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted, suggestion
from eigenreport.figures.gallery import Gallery
from eigenreport.figures.layout.canvas import settle
from eigenreport.findings.findings import Findings
from eigenreport.result_files.figure_registry import is_figure
from eigenreport.result_files.folder import ResultsFolder
from eigenreport.result_files.json_files import read_json

RECORD = "cache/drawings.json"
RUN_AGAIN = "Run the workflow again."


def record_of(names: Iterable[str], settings: Mapping[str, Any], inputs: ResultsFolder) -> dict[str, Any]:
    """Return what `redraw` needs to know of a run, whose config may have changed since."""
    return {"version": __version__, "settings": settings, "inputs": inputs.inputs, "names": sorted(names)}


def redraw(folder: Path, name: str) -> Figure:
    """Draw again the figure or panel `name` of the dataset whose results are in `folder`."""
    record = record_in(folder)
    if name not in (names := record["names"]):
        hint = "" if is_figure(str(name)) else suggestion(str(name), names)
        raise Refusal(f"The run in {folder} drew no figure {quoted(name)}.{hint} It has {listing(names, len(names))}.")
    inputs = ResultsFolder(folder, [str(folder / own) for own in [*record["inputs"], "cache/named_rows.npz"]])
    try:
        gallery = Gallery(Findings(inputs), record["settings"])
        with gallery.in_style():
            figure = gallery.chart(name, names).figure
            settle(figure)
    except FileNotFoundError as error:
        raise Refusal(f"The results lack {error.filename}. {RUN_AGAIN}") from None
    return figure


def record_in(folder: Path) -> dict[str, Any]:
    """Return the record of the run in a dataset's `folder`, or say why there is none."""
    if (folder / RECORD).is_file():
        record = dict(read_json(folder / RECORD))
        if record["version"] != __version__:  # only the release that wrote a cache can read it
            raise Refusal(f"The results in {folder} are from eigenreport {record['version']}. {RUN_AGAIN}")
        return record
    if not folder.is_dir():
        raise Refusal(f"There is no folder {folder.absolute()}. Give a dataset's results, such as results/my_study.")
    if (folder / "cache").is_dir() or (folder / "report.html").is_file():
        raise Refusal(f"The results in {folder} are unfinished, or lack {RECORD}. {RUN_AGAIN}")
    places = ["*", "results/*", ".."]
    near = sorted(path.parents[1].resolve() for place in places for path in folder.glob(f"{place}/{RECORD}"))
    cure = f"Give {' or '.join(map(str, near[:5]))}" if near else "Give a folder such as results/my_study"
    raise Refusal(f"{folder} does not hold one dataset's results. {cure}.")
