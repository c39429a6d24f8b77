"""The `eigenreport` command. Imports wait until they are needed, so that `--help` answers at once."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Sequence
from typing import NoReturn

from eigenreport import __version__
from eigenreport.base.messages import REFUSAL_MARK, Refusal, warn, write_utf8
from eigenreport.cli.options import as_column, as_source, for_command, read_settings
from eigenreport.config.addresses import public_form, up_to_any_url
from eigenreport.config.file_systems import with_slashes


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It repeats the arguments that it cannot place."""
        super().error(up_to_any_url(message))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="eigenreport", description="PCA and LDA reports from a labelled table.")
    parser.add_argument("--version", action="version", version=f"eigenreport {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser(
        "init", help="look at a table and write its config", description="Writes config/config.yaml for TABLE."
    )
    init.add_argument(
        "tables",
        metavar="TABLE",
        nargs="+",
        type=with_slashes,
        help="a text, Excel, ODS, Parquet, Feather, SPSS, Stata, SAS or ARFF file; or several, or a folder",
    )
    init.add_argument("--label", metavar="COLUMN", type=as_column, help="the column of classes, by name or position")
    init.add_argument("--id", metavar="COLUMN", type=as_column, help="the column that names each row")
    init.add_argument("--ignore", metavar="COLUMN", type=as_column, action="append", help="may be repeated")
    init.add_argument("--samples", metavar="SHEET", type=with_slashes, help="a sample sheet, which may hold the label")
    init.add_argument("--missing", metavar="METHOD", help="what to do about gaps, such as median; drop by default")
    init.set_defaults(handler=_init)
    commands.add_parser(
        "run",
        help="run the workflow in the current folder",
        usage="eigenreport run [--verbose] [TARGET ...] [SNAKEMAKE OPTIONS]",
        description="Runs config/config.yaml, or the Iris example if there is none, on all cores. Options such as "
        "--cores 4, --configfile mine.yaml, --dry-run and --keep-going are passed to Snakemake. --verbose "
        "shows Snakemake's own messages in place of the progress bar.",
    )
    predict = commands.add_parser(
        "predict", help="classify new rows", description="Prints a TSV with a line for each row of TABLE."
    )
    predict.add_argument("model", metavar="MODEL", help="a model.npz from the results")
    predict.add_argument("table", metavar="TABLE")
    predict.add_argument("--samples", metavar="SHEET", help="a sample sheet for the new rows")
    predict.add_argument("--id", metavar="COLUMN", type=as_column, help="the column that names each new row")
    predict.set_defaults(handler=_predict)
    for command in (init, predict):
        command.add_argument(
            "--read", action="append", default=[], metavar="KEY=VALUE", help="a `read` setting, such as transpose=true"
        )
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    write_utf8()
    try:
        if arguments[:1] == ["run"] and not {"-h", "--help"} & set(arguments):
            from eigenreport.cli.running import run

            return run(list(arguments[1:]))
        options = _parser().parse_args(arguments)
        options.handler(options)
    except BrokenPipeError:  # piped into `head`
        return 0
    except KeyboardInterrupt:
        return 130
    except (Refusal, OSError) as refusal:
        print(REFUSAL_MARK + for_command(str(refusal), arguments[0]), file=sys.stderr)
        return 1
    return 0


def _init(options: argparse.Namespace) -> None:
    from eigenreport.cli.init.starter import start

    given = {key: getattr(options, key) for key in ("label", "id", "samples", "ignore", "missing")}
    given = {"source": as_source(options.tables, options.samples), **given, "read": read_settings(options.read)}
    print(start({key: value for key, value in given.items() if value not in (None, {})}))


def _predict(options: argparse.Namespace) -> None:
    from eigenreport.models.file_format import load_model
    from eigenreport.models.model import Model
    from eigenreport.models.new_table import new_table
    from eigenreport.models.predictions import write_predictions
    from eigenreport.wording.predictions import prediction_warnings
    from eigenreport.wording.verdict import accuracy_note

    model = load_model(public_form(options.model), Model)
    given = {"source": options.table, "read": read_settings(options.read)}
    given |= {key: value for key in ("samples", "id") if (value := getattr(options, key))}
    # Through a file, so that a refusal halfway prints no rows.
    with new_table(model, given) as table, tempfile.TemporaryFile() as whole:
        found = write_predictions(model, table, whole)
        warn(prediction_warnings(model, found, public_form(options.table)))
        if scored := found.accuracy:
            print(
                f"Against the table's own labels: {scored.errors:,} of {scored.rows:,} wrong. {accuracy_note(scored)}",
                file=sys.stderr,
            )
        whole.seek(0)
        shutil.copyfileobj(whole, sys.stdout.buffer)
