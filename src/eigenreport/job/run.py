"""One run of the workflow, as the Snakefile describes it to its jobs and to the console."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from eigenreport.job.receipts import Ledger
from eigenreport.result_files.checksums import SCRATCH, text_digest

FIRST_STEPS = ("download", "read", "summarise", "validate")  # they write only working files
INDEX = "index.html"
FAILURES = SCRATCH / "failures"  # a folder for each dataset, in which a failed job leaves its message


def saved(name: str, content: Any) -> Path:
    """A JSON file for jobs to read. It is named by its content, so that one run never alters another's."""
    text = json.dumps(content)
    path = SCRATCH / f"{name}-{text_digest(text)}.json"
    if not path.exists() or path.stat().st_size != len(text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    return path


@dataclass(frozen=True)
class Run:
    """Settled before the first job, so that an edit during the run cannot set jobs against each other."""

    results: str
    logs: str
    datasets: dict[str, Any]  # each one's checked settings
    digests: list[str]  # of all code, and of all the user's files
    snakemake_version: str
    # For each dataset, the jobs that were outdated when the run began, with the times of their receipts.
    outdated: dict[str, dict[str, int]] = field(default_factory=dict)

    def saved(self) -> Path:
        """Write the file from which jobs learn of the run."""
        return saved("runs/run", asdict(self))

    def ledger(self, dataset: str) -> Ledger:
        """The receipts of a dataset or, for no name, of the index."""
        settings = self.datasets[dataset] if dataset else {"datasets": self.datasets}
        return Ledger(Path(self.results, dataset), settings, self.digests)

    def noting_what_is_outdated(self) -> Self:
        """The same run, with the jobs whose results are to be cleared away."""
        ledgers = {name: self.ledger(name) for name in [*self.datasets, ""]}
        return replace(self, outdated={name: _times(own, sorted(own.outdated)) for name, own in ledgers.items()})

    def clear_away(self, dataset: str, newly_validated: bool = False) -> None:
        """Remove the results that are outdated. After `validate`, that is all but those of the first steps."""
        ledger, jobs = self.ledger(dataset), self._still_outdated(dataset)
        if newly_validated:
            jobs |= {job for job in ledger.receipts if job.partition(".")[0] not in FIRST_STEPS}
        ledger.remove(jobs)
        if newly_validated or "report" in jobs or self._still_outdated(""):
            self.ledger("").remove(["index"])

    def _still_outdated(self, dataset: str) -> set[str]:
        before = self.outdated.get(dataset, {})
        return {job for job, time in _times(self.ledger(dataset), list(before)).items() if time == before[job]}


def _times(ledger: Ledger, jobs: list[str]) -> dict[str, int]:
    times = {}
    for job in jobs:
        with suppress(FileNotFoundError):
            times[job] = ledger.path_of(job).stat().st_mtime_ns
    return times
