"""`eigenreport run`: progress while Snakemake works, then a few lines on what came of it."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Thread, current_thread, main_thread
from typing import IO

import psutil
from tqdm import tqdm

from eigenreport.base.messages import REFUSAL_MARK, Refusal, refuse_read_only
from eigenreport.cli.closing import RUN_VARIABLE, Closing
from eigenreport.job.ingredients import SCRIPTS
from eigenreport.job.run import Run

STEPS_DONE = re.compile(r"(\d+) of (\d+) steps|total +(\d+)$")
ABOUT_JOBS = re.compile(r"Job stats:|Nothing to be done|\d+ of \d+ steps")
LONG_STEP = re.compile(r"\[([^]]+)\] (?!Warning|Note)(.*: \d+%)$")
SECONDS_BETWEEN_LINES = 30
STOPPED = "Stopped. Finished steps are kept: run again to go on."


def say(lines: Iterable[str], stream: IO[str]) -> None:
    """Print, and carry on in silence once the reader has gone, as `head` does."""
    for line in lines:
        try:
            print(line.rstrip("\n"), file=stream, flush=True)
        except OSError:  # a broken pipe, which Windows calls an invalid argument
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Progress:
    """A bar on a terminal or in a notebook. Elsewhere, a line now and then."""

    def __init__(self) -> None:
        self.bar: tqdm | None = None
        self.next_line = 0.0

    def follow(self, line: str) -> None:
        if counted := STEPS_DONE.match(line):
            done, steps = int(counted[1] or 0), int(counted[2] or counted[3])
            if self.bar is None:
                shape = "{percentage:3.0f}% {bar:30} {n}/{total} steps, {elapsed}{postfix}"
                hidden = False if "ipykernel" in sys.modules else None  # None asks whether this is a terminal
                self.bar = tqdm(total=steps, leave=False, disable=hidden, bar_format=shape, mininterval=0)
            self.bar.set_postfix_str("", refresh=False)
            self.bar.update(done - self.bar.n)
            self._now_and_then(f"{done} of {steps} steps done" if done else f"Running {steps} steps")
        elif self.bar is not None and (long_step := LONG_STEP.match(line)):
            self.bar.set_postfix_str(long_step[2])
            self._now_and_then(long_step[2])

    def _now_and_then(self, text: str) -> None:
        if self.bar is not None and self.bar.disable and time.monotonic() > self.next_line:
            say([text], sys.stderr)
            self.next_line = time.monotonic() + SECONDS_BETWEEN_LINES

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


class _Snakemake:
    """The running workflow. Its messages are shown as they come if `verbose`, and otherwise held back."""

    def __init__(self, options: list[str], folder: Path, described: Path, verbose: bool) -> None:
        self.verbose, self.stopped_by = verbose, 0
        self.spoke_of_jobs = False
        self.held: deque[str] = deque(maxlen=2000)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "eigenreport.cli.launch", *options],
            cwd=folder,
            env=os.environ | {RUN_VARIABLE: str(described), "PYTHONIOENCODING": "utf-8"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        )

    def wait(self) -> int:
        assert self.process.stdout and self.process.stderr
        stops = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()  # no other gets signals
        before = {number: signal.signal(number, self._on_signal) for number in stops}
        # Standard output is what was asked for, as with --dry-run or --dag.
        relay = Thread(target=say, args=(self._watched(self.process.stdout), sys.stdout))
        relay.start()
        progress = _Progress()
        for line in self._watched(self.process.stderr):
            self.held.append(line)
            if not self.verbose:
                progress.follow(line)
            elif not self.stopped_by:
                say([line], sys.stderr)
        progress.close()
        relay.join()
        self.process.communicate()  # closes the pipes
        for number, handler in before.items():
            signal.signal(number, handler)
        return self.process.returncode

    def _watched(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            if ABOUT_JOBS.match(line):
                self.spoke_of_jobs = True
            yield line

    def _on_signal(self, number: int, _: object) -> None:
        if not self.stopped_by:
            self.stopped_by = number
            Thread(target=self._stop, daemon=True).start()

    def _stop(self) -> None:
        """Snakemake cancels a cluster's jobs when interrupted, but waits for local ones, so those are ended here."""
        with suppress(psutil.NoSuchProcess):
            if os.name == "posix":  # on Windows, Ctrl-C has reached it already
                self.process.send_signal(signal.SIGINT)
            while self.process.poll() is None:
                for job in psutil.Process(self.process.pid).children(recursive=True):
                    with suppress(psutil.Error):
                        if any(Path(word).parent == SCRIPTS for word in job.cmdline()):
                            job.terminate()
                time.sleep(0.5)


@dataclass(frozen=True)
class Outcome:
    """How Snakemake ended."""

    status: int
    stopped_by: int  # a signal, or 0
    closing: Closing | None  # if it got as far as planning jobs
    is_about_jobs: bool  # any other request gets its own output alone, and no word of an earlier run's failures
    held: list[str]  # its last messages, unless they have been shown

    def failures(self) -> list[str]:
        """Give the messages of the steps that failed, each once."""
        has_failed = self.status and self.is_about_jobs
        return list(dict.fromkeys(self.closing.failures().values())) if self.closing and has_failed else []


def carry_out(options: list[str], folder: Path) -> Outcome:
    """Run the workflow in `folder` with Snakemake's `options`, and show its progress."""
    verbose = "--verbose" in options
    if not any(option.startswith(("-d", "--directory")) for option in options):
        refuse_read_only(str(folder), str(folder / ".snakemake"))
    with tempfile.TemporaryDirectory() as scratch:
        described = Path(scratch, "run.json")
        snakemake = _Snakemake([option for option in options if option != "--verbose"], folder, described, verbose)
        status = snakemake.wait()
        told = json.loads(described.read_text("utf-8")) if described.exists() and not snakemake.stopped_by else {}
    if "refusal" in told:
        raise Refusal(told["refusal"])
    is_about_jobs = told.pop("has_started", False) or snakemake.spoke_of_jobs
    closing = Closing(**told | {"run": Run(**told["run"])}) if told else None
    return Outcome(status, snakemake.stopped_by, closing, is_about_jobs, [] if verbose else list(snakemake.held))


def run(options: list[str]) -> int:
    """Run the workflow here, say what came of it, and return the exit status."""
    ended = carry_out(options, Path())
    if ended.stopped_by:
        say([STOPPED], sys.stderr)
        return 128 + ended.stopped_by
    if ended.closing and not ended.status and not any(map(ABOUT_JOBS.match, ended.held)):
        say(ended.held, sys.stderr)  # a request such as --unlock or --report
    if ended.closing and ended.is_about_jobs:
        with chdir(ended.closing.folder):
            say(ended.closing.summary(with_warnings=True), sys.stdout)
    if ended.status:
        say([f"\n{REFUSAL_MARK}{text}" for text in ended.failures()] or own_complaint(ended.held), sys.stderr)
    return ended.status


def own_complaint(held: list[str]) -> list[str]:
    """For a failure that no step has explained, such as a locked folder or an unknown option."""
    if not held:
        return []
    ending = [line for line in held[-15:] if not line.startswith((" " * 15, "usage:", "Complete log", "Elapsed"))]
    return [f"{REFUSAL_MARK}Snakemake stopped. --verbose shows all that it said; it ended with:", *ending]
