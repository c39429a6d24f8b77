"""Snakemake, with the defaults of `eigenreport run`. It runs in a process of its own, whose output can be held back."""

import os
import signal
import sys

from snakemake.cli import args_to_api, parse_args
from snakemake.utils import available_cpu_count

from eigenreport import SNAKEFILE

FOLDERS_OF_JSON_RESULTS = ("data", "scale", "pca", "lda", "predictions")


def _interrupt(*_: object) -> None:
    """Only once: a second Ctrl-C would cut short the release of the lock."""
    signal.signal(signal.SIGINT, lambda *_: None)
    raise KeyboardInterrupt


def main(options: list[str]) -> int:
    """Run the workflow with Snakemake's `options`."""
    signal.signal(signal.SIGINT, _interrupt)
    parser, arguments = parse_args(["--rerun-incomplete", "--snakefile", SNAKEFILE, *options])
    # --configfile takes every word after it, so give back those that are targets.
    configs = [os.fspath(path) for path in arguments.configfile or []]
    targets = [word for word in configs[1:] if not word.endswith((".yaml", ".yml")) and not _is_json_config(word)]
    if targets:
        arguments.configfile = [path for path in arguments.configfile if os.fspath(path) not in targets]
        arguments.targets = [*arguments.targets, *targets]
    if arguments.cores is None and arguments.jobs is None:  # neither on the command nor in a profile
        arguments.cores = available_cpu_count()
    return 0 if args_to_api(arguments, parser) else 1


def _is_json_config(word: str) -> bool:
    return word.endswith(".json") and os.path.basename(os.path.dirname(word)) not in FOLDERS_OF_JSON_RESULTS


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
