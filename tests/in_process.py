"""The workflow within the test's own process. Most of a small run's time goes to starting Python, job after job."""

import io
import logging
import runpy
import shlex
import subprocess
import threading
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest
import snakemake.cli
import snakemake.workflow
from helpers import ROOT, jobs_in

from eigenreport.figures import gallery
from eigenreport.figures.axes.scores import score_plot
from eigenreport.figures.classes.held_out import held_out_scores
from eigenreport.job.runner import run_job
from eigenreport.result_files.json_files import read_json


def without_jobs(folder, *options, succeeds=True, snakefile=ROOT / "Snakefile"):
    """What Snakemake prints, under options with which it starts no job."""
    console = io.StringIO()
    with (
        chdir(folder),
        mock.patch.dict(vars(snakemake.workflow)),  # a Snakefile's names go there, and would reach the next one
        redirect_stdout(console),
        redirect_stderr(console),
        pytest.raises(SystemExit) as end,
    ):
        snakemake.cli.main(["--cores", "2", "--snakefile", str(snakefile), *options])
    assert (end.value.code == 0) == succeeds, console.getvalue()
    return console.getvalue()


def run_here(folder, *options, **keywords):
    """What Snakemake prints in a run that it schedules and keeps notes of. Scripts are called, not started."""
    start, one_at_a_time = subprocess.Popen, threading.Lock()

    def call_or_start(command, **how):
        if " --job " not in str(command):
            return start(command, **how)
        _python, _flag, script, *words = shlex.split(command.removeprefix("set -euo pipefail;"))
        with one_at_a_time:
            status = run_job(runpy.run_path(script)["main"], words)
        return start(f"exit {status}", **how)

    for_the_shell = SimpleNamespace(**vars(subprocess) | {"Popen": call_or_start})
    with _logging_restored(), mock.patch("snakemake.shell.sp", for_the_shell):
        return without_jobs(folder, *options, "--scheduler", "greedy", **keywords)


def planned(folder, *options):
    """The rules that a run would execute, one entry for each job."""
    return jobs_in(without_jobs(folder, "--dry-run", *options))


def make_results(folder, *options, **keywords):
    """Do what a run would. The jobs leave their receipts, but Snakemake has no notes of them."""
    carry_out(folder, commands_for(folder, *options, **keywords))


def commands_for(folder, *options, **keywords):
    """The commands of a dry run, which lists each job after those that it needs."""
    plan = without_jobs(folder, "--dry-run", "--printshellcmds", *options, **keywords).splitlines()
    return [shlex.split(line.removeprefix("Shell command: ")) for line in plan if " --job " in line]


def carry_out(folder, commands):
    with chdir(folder), _logging_restored():
        for _python, _flag, script, *words in commands:
            outputs, log = read_json(words[1])["output"].values(), words[-1]
            for path in filter(None, [*outputs, log]):
                Path(path).parent.mkdir(parents=True, exist_ok=True)
            assert run_job(runpy.run_path(script)["main"], words) == 0, Path(log).read_text("utf-8")


@contextmanager
def drawing_only(*drawings):
    """Within this, `make_results` draws only these and the score plots, without which there is no report."""
    functions = {drawing.__name__ for drawing in (*drawings, score_plot, held_out_scores)}
    with pytest.MonkeyPatch.context() as patch:
        kept = [entry for entry in gallery.REGISTRY if entry.drawing.partition(".")[2] in functions]
        patch.setattr(gallery, "REGISTRY", kept)
        yield


@contextmanager
def _logging_restored():
    """A job sets it up for the rest of its process."""
    logger = logging.getLogger("eigenreport")
    before = logger.handlers, logger.propagate, logger.level, logging.raiseExceptions
    try:
        yield
    finally:
        logger.handlers, logger.propagate, level, logging.raiseExceptions = before
        logger.setLevel(level)
