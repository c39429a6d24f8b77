"""The last words of a run: each dataset's warnings, verdict and report, and then any refusal."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenreport.base.messages import REFUSAL_MARK, WARNING_MARK
from eigenreport.job.receipts import Ledger, Receipt
from eigenreport.job.run import FAILURES, INDEX, Run
from eigenreport.result_files.checksums import checksum
from eigenreport.result_files.json_files import read_json
from eigenreport.result_files.notes import NOTES, warnings_in

# Names a file in which the workflow describes itself to `eigenreport run`.
RUN_VARIABLE = "EIGENREPORT_RUN"
WARNINGS_SHOWN = 12
OF_THE_TABLE = ("validate", "profile")
NO_CONFIG = (
    "There is no config/config.yaml here, so this is the Iris example, not your data.",
    "To analyse your own table, type: eigenreport init TABLE --label COLUMN",
)


@dataclass(frozen=True)
class Closing:
    """What only the Snakefile knows of a run."""

    run: Run
    folder: str  # the working directory
    is_example: bool
    warnings: list[str]  # that are about no one dataset

    def failures(self) -> dict[str, str]:
        """Tell why each dataset stopped, from the first of the records that its failed jobs left."""
        records = {name: sorted(Path(self.folder, FAILURES, name).glob("*.json")) for name in self.run.datasets}
        first = {name: read_json(paths[0]) for name, paths in records.items() if paths}
        return {name: f"{failure['message']}\n(from {failure['log']})" for name, failure in first.items()}

    def forget_failures(self) -> None:
        """Remove the records of earlier runs' failed jobs."""
        for name in self.run.datasets:
            shutil.rmtree(FAILURES / name, ignore_errors=True)

    def summary(self, with_warnings: bool) -> Iterator[str]:
        """Give lines on the results that are current. Those of an earlier config are never announced."""
        if with_warnings:
            yield from (WARNING_MARK + text for text in self.warnings)
        for name in self.run.datasets:
            ledger = self.run.ledger(name)
            accuracy, page = ledger.folder / "lda/accuracy.json", ledger.folder / "report.html"
            warnings = _warnings(ledger) if with_warnings else []
            lines = [WARNING_MARK + text for text in warnings[:WARNINGS_SHOWN]]
            if len(warnings) > WARNINGS_SHOWN:
                lines.append(f"There are {len(warnings) - WARNINGS_SHOWN} more warnings in the report and the logs.")
            if ledger.is_current(accuracy):
                lines += _verdict_lines(ledger, read_json(accuracy))
            if self.is_example:
                lines += NO_CONFIG
            if ledger.is_current(page):
                lines.append(f"Report: {page.absolute()}")
            elif page.exists():
                lines.append(f"{page} is out of date: it was not made from today's config, data and code.")
            if lines:
                yield from ["", f"{name}:", *lines]

    def refusals(self) -> Iterator[str]:
        """Give lines on what failed. Snakemake follows a failed job with many of its own, so these go last."""
        for text in dict.fromkeys(self.failures().values()):
            yield from ["", REFUSAL_MARK + text]

    def keep_edits(self) -> list[str]:
        """Copy each result that the user has edited, before Snakemake deletes it. Returns a line on each."""
        lines = []
        for ledger in map(self.run.ledger, [*self.run.datasets, ""]):
            lines += ledger.keep_copies(
                ledger.folder / name for own in ledger.receipts.values() for name in own.outputs
            )
        return lines

    def write_index_with_failures(self) -> None:
        """Write the index, which Snakemake skips once a report that it needs has failed."""
        from eigenreport.report.index import write_index  # no other path through the Snakefile needs its libraries

        results = Path(self.run.results)
        results.mkdir(parents=True, exist_ok=True)
        datasets = self.run.datasets
        reported = [name for name in datasets if self.run.ledger(name).is_current(results / name / "report.html")]
        write_index(results, datasets, reported, self.failures(), results / INDEX)
        # No job is given this ingredient, so the next run writes the index again.
        self.run.ledger("").add("index", Receipt(["failures"], {INDEX: checksum(results / INDEX)}, {}))


def _verdict_lines(ledger: Ledger, validated: dict[str, Any]) -> list[str]:
    """The verdict with any dismissed doubts, and the result of any test set, which leads if it is clearly lower."""
    lines = [f"Verdict: {validated['summary']} {validated.get('dismissed', '')}".strip()]
    path = ledger.folder / "predictions/test.accuracy.json"
    tested = read_json(path) if ledger.is_current(path) else {}
    if "headline" in tested:
        lines.insert(0 if tested["is_lower"] else 1, f"Test set: {tested['headline']}")
    return lines


def notes_in(folder: Path) -> list[Path]:
    """List the jobs' notes on a dataset, with those about the table first."""
    return sorted(folder.glob(f"{NOTES}/*.json"), key=lambda path: (path.stem not in OF_THE_TABLE, path))


def _warnings(ledger: Ledger) -> list[str]:
    return warnings_in(read_json(path) for path in notes_in(ledger.folder) if ledger.is_current(path))
