"""The `eigenreport` command. Imports wait until they are needed, so that `--help` answers at once."""

import argparse
import subprocess
import sys
from collections.abc import Sequence

from eigenreport import SNAKEFILE, __version__
from eigenreport.messages import REFUSAL_MARK, Refusal


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="eigenreport", description="PCA and LDA reports from a labelled table.")
    parser.add_argument("--version", action="version", version=f"eigenreport {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "run",
        help="run the workflow in the current folder",
        usage="eigenreport run [SNAKEMAKE OPTIONS]",
        description="Runs config/config.yaml, or the Iris example if there is none, on all cores. Options such as "
        "--cores 4, --configfile mine.yaml, --dry-run and --keep-going are passed to Snakemake.",
    )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments[:1] == ["run"] and not {"-h", "--help"} & set(arguments):
            return _run(arguments[1:])
        _parser().parse_args(arguments)
    except (Refusal, OSError) as refusal:
        print(f"{REFUSAL_MARK}{refusal}", file=sys.stderr)
        return 1
    return 0


def _run(options: Sequence[str]) -> int:
    # Ours come first, so that the user's own --cores wins and a target is not taken for a value.
    command = [sys.executable, "-m", "snakemake", "--cores", "all", "--snakefile", SNAKEFILE, *options]
    return subprocess.run(command, check=False).returncode
