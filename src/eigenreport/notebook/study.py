"""Running a study from Python, and reading the results of any run."""

import html
import signal
import warnings
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from matplotlib.figure import Figure

from eigenreport.api import figure, load
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import quoted, suggestion
from eigenreport.cli.closing import notes_in
from eigenreport.cli.running import STOPPED, carry_out, own_complaint
from eigenreport.config.checking import checked_datasets, dataset_schema
from eigenreport.figures.redrawing import RUN_AGAIN, record_in
from eigenreport.job.ingredients import changed_files, has_other_code, setting
from eigenreport.job.receipts import Ledger, Receipt
from eigenreport.models.python_model import PythonModel
from eigenreport.notebook.project import CONFIG, Project
from eigenreport.result_files.json_files import read_json
from eigenreport.result_files.notes import warnings_in
from eigenreport.result_files.outputs import TABLES, TEXT, declared
from eigenreport.result_files.tsv import read_table

END_OF_FIRST_SCREEN = "<!-- end of the first screen -->"  # in the page's template
WITHOUT_THE_REST = "<style>nav, .file { display: none } a { pointer-events: none }</style>"


def run(table: Any, folder: str | PathLike[str], **settings: Any) -> "Study":
    """Run the workflow in `folder` on a `table`, which is a data frame or a path, with a dataset's `settings`."""
    project = Project(Path(folder).expanduser().resolve())
    project.write(table, settings)
    ended = carry_out([], project.folder)
    if ended.stopped_by:
        if ended.stopped_by != signal.SIGINT:  # it was held back only until the jobs had ended
            signal.raise_signal(ended.stopped_by)
        raise KeyboardInterrupt(STOPPED)
    if failures := ended.failures():
        raise Refusal("\n\n".join(failures))
    if ended.status:
        raise RuntimeError("\n".join([f"In {project.folder}:", *map(str.rstrip, own_complaint(ended.held))]))
    project.remove_unused_frames()
    for text in ended.closing.warnings if ended.closing else []:
        warnings.warn(text, stacklevel=2)
    return Study(project.results)


def results(folder: str | PathLike[str]) -> "Study":
    """Open the results of a finished run, such as results/iris. A warning says if they are out of date."""
    study = Study(Path(folder).expanduser().resolve())
    if study._outdated:
        warnings.warn(study._outdated, stacklevel=2)
    return study


class Study:
    """The results of one dataset, as they were when it was opened."""

    def __init__(self, folder: Path) -> None:
        self.figures: list[str] = record_in(folder)["names"]
        self._folder, self.report = folder, folder / "report.html"
        receipts = Ledger(folder, {}, []).receipts
        if "report" not in receipts or not self.report.is_file():
            raise Refusal(f"The results in {folder} are unfinished: they have no report. {RUN_AGAIN}")
        self._receipt, self._outdated = receipts["report"], _why_outdated(folder, receipts["report"])
        files = sorted(name for receipt in receipts.values() for name in receipt.files)
        tables = (name for name in files if name in TABLES or Path("/", name).match("/predictions/*.tsv"))
        self.tables = [name.removesuffix(".tsv") for name in tables]
        self.accuracy: dict[str, Any] = read_json(folder / "lda/accuracy.json")
        self.verdict: str | None = self.accuracy["verdict"]
        self.summary: str = self.accuracy["summary"]
        notes = (path for path in notes_in(folder) if path.relative_to(folder).as_posix() in files)
        self.warnings = [*filter(None, [self._outdated]), *warnings_in(map(read_json, notes))]

    def table(self, name: str) -> pd.DataFrame:
        """Read one of `tables`. Ids, classes and metadata are text, and an empty cell is a gap."""
        if (name := name.removesuffix(".tsv")) not in self.tables:
            raise Refusal(f"The study has no table {quoted(name)}.{suggestion(name, self.tables)} `tables` lists them.")
        path, kind = self._unchanged() / f"{name}.tsv", declared(f"{name}.tsv").kind
        header = read_table(path, 1).columns
        texts = {at: str for at, heading in enumerate(header) if kind(at, heading) == TEXT}
        gaps = {at: [""] if at in texts else ["", "nan"] for at in range(len(header))}
        exactly = {"dtype": texts, "na_values": gaps, "keep_default_na": False}
        return pd.read_csv(path, sep="\t", header=0, names=range(len(header)), **exactly).set_axis(header, axis=1)

    def figure(self, name: str) -> Figure:
        """Draw one of `figures` again."""
        return figure(self._unchanged(), name)

    @property
    def model(self) -> PythonModel:
        """The fitted model, which predicts new rows."""
        return load(self._unchanged() / "model.npz")

    def _unchanged(self) -> Path:
        """The folder, unless its files would now belong to another run than the verdict does."""
        now = Ledger(self._folder, {}, []).receipts.get("report")
        if now is None or set(now.ingredients) != set(self._receipt.ingredients):
            raise Refusal(
                f"The results in {self._folder} have been replaced or removed since this study was opened. To keep "
                "two studies, give each a folder of its own."
            )
        return self._folder

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self._outdated, self.summary, f"Report: {self.report}"]))

    def _repr_html_(self) -> str:
        """The top of the report itself, in a frame that keeps its styles in and runs no script."""
        top = (self._unchanged() / self.report.name).read_text("utf-8").partition(END_OF_FIRST_SCREEN)[0]
        return (
            (f"<p><b>{html.escape(self._outdated)}</b></p>" if self._outdated else "")
            + '<iframe sandbox title="Summary of the report" style="width: 100%; height: 46rem; border: 0" '
            + f'srcdoc="{html.escape(top + WITHOUT_THE_REST)}"></iframe>'
            + f"<p>The whole report: <code>{html.escape(str(self.report))}</code></p>"
        )


def _why_outdated(folder: Path, report: Receipt) -> str:
    """Hold the report against our code, and against the config and the files if they lie where a run has them."""
    home = folder.parent.parent
    changes = changed_files(report.ingredients, home)
    with suppress(OSError, Refusal, yaml.YAMLError):  # there may be none, or that of a workflow that uses ours
        today = checked_datasets(yaml.safe_load((home / CONFIG).read_bytes()) or {}).get(folder.name)
        if today and any(setting(today, key) not in report.ingredients for key in dataset_schema()["properties"]):
            changes.append(CONFIG)
    changes += ["code"] if has_other_code(report.ingredients) else []
    since = f"they were not made from today's {' and '.join(changes)}"
    return f"The results in {folder} are out of date: {since}. {RUN_AGAIN}" if changes else ""
