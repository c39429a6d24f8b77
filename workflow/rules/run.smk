# How a run starts and ends. This comes last, since only the rules know where a host workflow has put our folders.

import os
import sys
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from eigenreport.config.addresses import save_addresses
from eigenreport.cli.closing import Closing
from eigenreport.cli.opening import open_run
from eigenreport.config.repeated_keys import repeated_keys
from eigenreport.job.run import Run

USERS_FILES = [path for given in DATASETS.values() for path in planning.input_files(given)]
RUN = Run(
    results=str(Path(rules.index.output[0]).parent),
    logs=str(Path(rules.index.log[0]).parent),
    datasets=DATASETS,
    digests=ingredients.all_digests(USERS_FILES),
    snakemake_version=version("snakemake"),
).noting_what_is_outdated()
RUN_FILE = RUN.saved()
save_addresses()
CONFIG_FILES = dict.fromkeys(os.path.abspath(path).removeprefix(os.getcwd() + os.sep) for path in config_files())
REPEATED_KEYS = [text for path in CONFIG_FILES for text in repeated_keys(path)]
CLOSING = Closing(RUN, os.getcwd(), IS_EXAMPLE, REPEATED_KEYS)

if is_main_process():
    with refusals_as_errors():
        open_run(RUN, is_made_by_a_rule)
    tell_the_command(asdict(CLOSING))
    if RUN_VARIABLE not in os.environ:
        for text in REPEATED_KEYS:
            logger.warning(WARNING_MARK + text)


def close():
    """Under plain Snakemake, the warnings have been printed as they came."""
    if RUN_VARIABLE not in os.environ:
        print(*CLOSING.summary(with_warnings=False), *CLOSING.refusals(), "", sep="\n", file=sys.stderr)


onstart:
    CLOSING.forget_failures()
    for text in CLOSING.keep_edits():
        CLOSING.warnings.append(text)
        logger.warning(WARNING_MARK + text)
    tell_the_command(asdict(CLOSING) | {"has_started": True})


onsuccess:
    close()


onerror:
    if keeps_going():
        CLOSING.write_index_with_failures()
    close()
