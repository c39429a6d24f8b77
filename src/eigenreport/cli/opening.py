"""What happens before Snakemake plans any job."""

import os
import time
from collections.abc import Callable
from pathlib import Path

from eigenreport.base.messages import Refusal, refuse_read_only
from eigenreport.config.planning import input_files
from eigenreport.dataset.check_settings import refuse_impossible
from eigenreport.job.run import Run
from eigenreport.result_files.checksums import SCRATCH
from eigenreport.result_files.json_files import read_json

# Newer than every result. A job that has it as an input runs, whatever Snakemake's triggers and notes are.
OUT_OF_DATE = SCRATCH / "out_of_date"


def open_run(run: Run, is_output: Callable[[str], bool]) -> None:
    """Refuse a run that could only cost the user files, and renew OUT_OF_DATE. `is_output` says if a rule makes a path.

    Snakemake deletes a job's old outputs before the job can refuse anything.
    """
    refuse_read_only(run.results, run.logs, *(f"{run.results}/{name}" for name in run.datasets))
    ours = [path for name in [*run.datasets, ""] for path in _own_files(run, name, is_output)]
    _refuse_outputs_as_inputs(run, ours)
    for name, settings in run.datasets.items():
        validated = Path(run.results, name, "cache/validated.json")
        # Otherwise `validate` is still to run, and makes the same check.
        if run.ledger(name).is_current(validated) and not settings["made_by_host"]:
            try:
                refuse_impossible(settings, read_json(validated))
            except Refusal as refusal:
                raise Refusal(f"In the dataset {name}: {refusal}") from None
    for path in ours:
        if path.is_file() and path.stat().st_mtime > time.time():  # no input could be newer than that
            os.utime(path, (time.time() - 10,) * 2)
    OUT_OF_DATE.parent.mkdir(parents=True, exist_ok=True)
    OUT_OF_DATE.write_bytes(str(time.time_ns()).encode())  # Snakemake passes over a newer file with old content


def _own_files(run: Run, dataset: str, is_output: Callable[[str], bool]) -> list[Path]:
    """Those of a dataset, or of the index, that a receipt or a rule names."""
    recorded, pattern = run.ledger(dataset).files, "**/*" if dataset else "*"
    found = [*Path(run.results, dataset).glob(pattern), *Path(run.logs, dataset).glob(pattern)]
    return [*recorded, *(path for path in found if path not in recorded and is_output(path.as_posix()))]


def _refuse_outputs_as_inputs(run: Run, outputs: list[Path]) -> None:
    """A run replaces its outputs, so it would destroy such an input. Files are compared, and not their paths."""
    by_identity = {_identity(path): path for path in outputs}
    for given in (path for settings in run.datasets.values() for path in input_files(settings)):
        if (identity := _identity(Path(given).expanduser())) and identity in by_identity:
            raise Refusal(
                f"The input {given} is also a file that the workflow writes, {by_identity[identity]}, so a run "
                "would replace it. Copy it to a folder of your own, and name the copy in the config."
            )


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
