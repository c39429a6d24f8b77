"""Running a rule's script: its files, its messages in its log and on the console, and its receipt."""

import argparse
import errno
import logging
import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from eigenreport.base.messages import REFUSAL_MARK, WARNING_MARK, Notice, Refusal, warn, write_utf8
from eigenreport.config.settings import as_list, picked
from eigenreport.job import ingredients
from eigenreport.job.description import JobDescription
from eigenreport.job.job import Job
from eigenreport.job.receipts import Ledger, Receipt
from eigenreport.job.run import FAILURES, FIRST_STEPS, Run
from eigenreport.result_files.checksums import checksum
from eigenreport.result_files.drafts import Drafts
from eigenreport.result_files.folder import ResultsFolder
from eigenreport.result_files.json_files import read_json, write_json
from eigenreport.result_files.notes import loaded_versions

Script = Callable[[Job], None]
logger = logging.getLogger("eigenreport")


class _Warnings(logging.Handler):
    """Keeps a job's warnings, which the report repeats."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING:
            text = record.getMessage().removeprefix(WARNING_MARK)
            self.texts.append(Notice(text) if getattr(record, "is_notice", False) else text)


def run_script(main: Script) -> None:
    """Call a script's `main` with the job that the command line describes, and exit."""
    for stop in (signal.SIGINT, signal.SIGTERM):  # an exit, and no traceback, lets the job remove its drafts
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    sys.exit(run_job(main, sys.argv[1:]))


def run_job(main: Script, words: Sequence[str]) -> int:
    """Call `main` with the job that these words of a command describe, and return the exit status."""
    parser = argparse.ArgumentParser(description="Run one job. `snakemake --printshellcmds` shows each job's command.")
    parser.add_argument("--job", required=True, help="a JSON file with the rule's inputs, outputs and wildcards")
    parser.add_argument("--run", required=True, help="a JSON file with the checked settings")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--log", required=True)
    given = parser.parse_args(words)
    described, warnings = JobDescription(**read_json(given.job)), _Warnings()
    write_utf8()
    in_file, on_console = logging.FileHandler(given.log, "w", encoding="utf-8"), logging.StreamHandler()
    on_console.setFormatter(logging.Formatter(f"[{f'{described.dataset} {described.rule}'.strip()}] %(message)s"))
    on_console.setLevel(logging.INFO)
    logger.handlers, logger.propagate = [in_file, on_console, warnings], False
    logger.setLevel(logging.DEBUG)
    logging.raiseExceptions = False  # on a full disk the log fails too, and the console must still be readable
    failure = Path(FAILURES, described.dataset, f"{described.name}.json")
    try:
        failure.unlink(missing_ok=True)  # of an earlier attempt
        _carry_out(main, described, Run(**read_json(given.run)), given.threads, warnings.texts)
    except Refusal as refusal:
        message = str(refusal)
        logger.error("%s%s", REFUSAL_MARK, message)
    except OSError as error:
        cure = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) else "Correct that"
        if isinstance(error, PermissionError):
            cure = "Close any program that has the file open, or correct its permissions,"
        message = f"{error}. {cure} and run again; finished steps are kept."
        logger.error("%s%s", REFUSAL_MARK, message)
    except Exception:
        message = f"Step {described.rule} failed on a fault in eigenreport itself. Please report it, with its log."
        logger.exception("%s%s", REFUSAL_MARK, message)
    else:
        logger.debug("Finished %s.", described.rule)
        return 0
    finally:
        in_file.close()
    with suppress(OSError):  # the disk may be full
        failure.parent.mkdir(parents=True, exist_ok=True)
        write_json(failure, {"message": message.strip(), "log": given.log})
    return 1


def _carry_out(main: Script, described: JobDescription, run: Run, threads: int, warnings: list[str]) -> None:
    if described.rule not in FIRST_STEPS:  # a refusal up to `validate` must leave the old results as they are
        run.clear_away(described.dataset)
    ledger, drafts = run.ledger(described.dataset), Drafts()
    # Taken now, since a file may have been saved after the run was planned.
    digests = ingredients.contents(described.reads)
    try:
        job = Job(
            input=_by_name(described.input, Path),
            output=_by_name(described.output, lambda path: drafts.add(Path(path))),
            settings=picked(ledger.settings, described.settings),
            wildcards=described.wildcards,
            threads=threads,
            results=ResultsFolder(ledger.folder, [path for own in described.input.values() for path in as_list(own)]),
            all_settings=ledger.settings,
            drafts=drafts,
        )
        main(job)
        for path in described.reads:
            if not set(ingredients.contents([path])).issubset(digests):
                raise Refusal(f"{path} was saved while it was being read. Run again.")
        if described.name in ledger.receipts:  # without one, nothing tells an earlier release's files from the user's
            warn(ledger.keep_copies(drafts.files_in_folders()))
        if "notes" in described.output:
            versions = loaded_versions() | {"snakemake": run.snakemake_version}
            notices = [text for text in warnings if isinstance(text, Notice)]
            write_json(job.output.notes, {"warnings": warnings, "notices": notices, "versions": versions})
        if described.rule == "validate":
            run.clear_away(described.dataset, newly_validated=True)
        used = {*(ingredients.setting(ledger.settings, key) for key in described.settings), *digests}
        used.update(ingredients.code_among(run.digests, described.rule))
        _publish(drafts, ledger, described.name, used | ledger.ingredients_of(job.results.inputs))
    finally:
        drafts.discard()


def _by_name(files: Mapping[str, str | list[str]], as_path: Callable[[str], Path]) -> SimpleNamespace:
    paths: dict[str, Any] = {
        name: as_path(own) if isinstance(own, str) else list(map(as_path, own)) for name, own in files.items()
    }
    return SimpleNamespace(**paths)


def _publish(drafts: Drafts, ledger: Ledger, job: str, used: set[str]) -> None:
    """Replace what the job wrote last time, and its receipt."""

    def checksums(files: Mapping[Path, Path]) -> dict[str, str]:
        return {path.relative_to(ledger.folder).as_posix(): checksum(draft) for path, draft in files.items()}

    receipt = Receipt(sorted(used), checksums(drafts.files()), checksums(drafts.files_in_folders()))
    ledger.remove([job])
    ledger.add(job, receipt)
    drafts.publish()
