# The checked config, and the helpers that rules share. RUN and RUN_FILE, which some of them use, come from run.smk.

import json
import os
import re
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from eigenreport.config import planning
from eigenreport.config.checking import checked_datasets, dataset_schema
from eigenreport.config.settings import as_list, is_remote
from eigenreport.base.messages import WARNING_MARK, Refusal
from eigenreport.cli.closing import RUN_VARIABLE
from eigenreport.cli.opening import OUT_OF_DATE
from eigenreport.job import ingredients
from eigenreport.job.ingredients import SCRIPTS
from eigenreport.job.description import JobDescription, job_name
from eigenreport.job.run import saved
from eigenreport.result_files.figure_registry import listed_figures
from eigenreport.result_files.outputs import TABLES

# `configfile:` merges, so the default is loaded only when the user names no datasets.
IS_EXAMPLE = "datasets" not in config and not os.path.exists("config/config.yaml")
if "datasets" not in config:

    configfile: workflow.source_path("../../config/config.yaml") if IS_EXAMPLE else "config/config.yaml"


def tell_the_command(content):
    """`eigenreport run` closes the run itself: last of all, and also when there was nothing to do."""
    if RUN_VARIABLE in os.environ and is_main_process():
        Path(os.environ[RUN_VARIABLE]).write_text(json.dumps(content), encoding="utf-8")


@contextmanager
def refusals_as_errors():
    try:
        yield
    except Refusal as refusal:
        tell_the_command({"refusal": str(refusal)})
        raise WorkflowError(str(refusal)) from None


with refusals_as_errors():
    DATASETS = {
        name: planning.with_parts(name, given, is_made_by_a_rule) for name, given in checked_datasets(config).items()
    }

OUT = "<results>/{dataset}"
CACHE = f"{OUT}/cache"
NOTES = f"{CACHE}/notes"  # a job's warnings and software versions, for the report
LOGS = "<logs>/{dataset}"
ENVIRONMENT = "../envs/eigenreport.yaml"
RUN_SCRIPT = "{params.script:q} --job {params.job:q} --run {params.run_file:q} --threads {threads} --log {log:q}"


wildcard_constraints:
    dataset="|".join(map(re.escape, DATASETS)),
    part=r"\w*-[0-9a-f]{10}",


# How a rule runs its script, and when it runs again.


def script(file, settings=(), reads=lambda wildcards: []):
    """The `params` of a rule that runs scripts/<file>.

    The script gets the rule's `input` and `output` by their names, and only these `settings`; in a key, `/` leads into
    a mapping. `reads` gives the user's files. Those are no inputs, since Snakemake goes by their dates, and takes `{`
    and `<` in a path for patterns. A job reruns when its settings change, or the digests of its code and those files.
    """
    name = Path(file).stem

    def keys(wildcards):
        return [key.format(**wildcards) for key in settings]

    def job(wildcards, input, output):
        files = dict(input.items()), dict(output.items())
        described = JobDescription(name, dict(wildcards.items()), *files, keys(wildcards), reads(wildcards))
        return str(saved(f"jobs/{described.dataset}/{name}", vars(described)))

    def values(wildcards):
        return [ingredients.setting(ledger(wildcards.get("dataset", "")).settings, key) for key in keys(wildcards)]

    def digests(wildcards):
        own = [path for path in reads(wildcards) if path not in DATASETS[wildcards.dataset]["made_by_host"]]
        return ingredients.digests(name, own)

    command = untracked(lambda: [*python(), str(SCRIPTS / file)])
    return dict(script=command, job=job, run_file=untracked(lambda: str(RUN_FILE)), settings=values, digests=digests)


@cache
def ledger(dataset):
    """A dataset's receipts as they were when the run was planned."""
    return RUN.ledger(dataset)


def out_of_date(rule):
    """An input that makes a job run if its receipt says that it must, and Snakemake would not see that for itself.

    That is so after a clone, a failure, `--touch` or a lost figure, and under `--rerun-triggers mtime`.
    """

    def marker(wildcards):
        receipts, job = ledger(wildcards.get("dataset", "")), job_name(rule, wildcards)
        must_run = is_main_process() and not uses_storage() and not receipts.is_done(job)
        if must_run and job in receipts.outdated:
            output = receipts.folder / next(iter(receipts.receipts[job].outputs))
            must_run = not will_notice(output, receipts.changed.intersection(receipts.receipts[job].ingredients))
        return local(OUT_OF_DATE.as_posix()) if must_run else ancient(local(OUT_OF_DATE.as_posix()))

    return marker


# Inputs that depend on the config.


def from_the_host(files):
    """Those of the user's `files` that a workflow makes which uses ours as a module."""
    return lambda wildcards: [
        local(path) for path in files(wildcards) if path in DATASETS[wildcards.dataset]["made_by_host"]
    ]


def sources_of(wildcards):
    return as_list(DATASETS[wildcards.dataset]["parts"][wildcards.part])


def files_to_read(wildcards):
    return planning.files_behind(DATASETS[wildcards.dataset], sources_of(wildcards))


def files_to_predict(wildcards):
    table = DATASETS[wildcards.dataset]["predict"].get(wildcards.table)
    return planning.table_files(table) if table else []


def has_test_set(given):
    return "test" in given.get("rows", {})


def doubts_to_inherit(wildcards):
    """Only the test set waits for the cross-validation."""
    is_test_set = wildcards.table == "test" and has_test_set(DATASETS[wildcards.dataset])
    return expand(f"{CACHE}/accuracy.npz", dataset=wildcards.dataset) if is_test_set else []


def each_part(*patterns):
    """For each of the dataset's parts."""
    return lambda wildcards: expand(patterns, dataset=wildcards.dataset, part=DATASETS[wildcards.dataset]["parts"])


def each_prediction(*patterns):
    """For each table that is predicted: those of `predict`, and the rows that are set aside or have no label."""
    return lambda wildcards: expand(patterns, dataset=wildcards.dataset, table=DATASETS[wildcards.dataset]["predicted"])


def parsed_files(wildcards):
    """The rows of each of the dataset's parts, and what is known of it."""
    rows, facts = each_part(f"{OUT}/data/table/{{part}}.arrow"), each_part(f"{CACHE}/parts/{{part}}.facts.npz")
    return {"rows": rows(wildcards), "facts": facts(wildcards)}


def validated_table(wildcards):
    """All that a script needs to pass through the analysed rows."""
    folder = CACHE.format(dataset=wildcards.dataset)
    settled = {"plan": f"{folder}/plan.npz", "summary": f"{folder}/summary.npz", "subsets": f"{folder}/subsets.json"}
    return parsed_files(wildcards) | settled | {"stored_folder": [f"{folder}/rows"] if uses_storage() else []}


def only_if(condition, paths):
    """`paths`, which may be a function, if the `condition` holds for the dataset's settings."""
    return branch(lambda wildcards: bool(condition(DATASETS[wildcards.dataset])), then=paths, otherwise=[])


def result_tables(wildcards):
    """Every declared table that the settings ask for."""
    is_compared = DATASETS[wildcards.dataset]["validation"]["compare"]
    names = [name for name, table in TABLES.items() if is_compared or not table.on_request]
    return expand(f"{OUT}/{{name}}", dataset=wildcards.dataset, name=names)


# The order of jobs, resources, and `snakemake --report`.


def later_datasets(wildcards):
    names = list(DATASETS)
    return names[names.index(wildcards.dataset) + 1 :]


def in_turn(urgency=0):
    """A `priority` that puts a dataset's jobs before those of the next. Among its own, `urgency` (0 to 9) decides."""
    return lambda wildcards: 10 * len(later_datasets(wildcards)) + urgency


def spare_threads(most):
    """One thread while later datasets have work to do, since Snakemake saves up no cores for a job that needs several.

    It would hand each free core to their jobs, whatever the priority, and this report would wait for them all.
    """

    def threads(wildcards):
        is_last = all(ledger(name).is_done("verify") for name in later_datasets(wildcards))
        return most if is_last else 1

    return threads


def shape(wildcards):
    """The table's rows and columns, once it has been read."""
    parts = [wildcards.part] if "part" in wildcards.keys() else DATASETS[wildcards.dataset]["parts"]
    return planning.shape_of([Path(RUN.results, wildcards.dataset, f"cache/parts/{part}.json") for part in parts])


def memory(wildcards):
    return planning.memory_mb(*shape(wildcards))


def fold_threads(wildcards):
    """Quick folds leave the cores to other jobs. `--set-threads` gives long ones more."""
    return 4 if planning.may_refit_for_long(DATASETS[wildcards.dataset], *shape(wildcards)) else 1


def fold_memory(wildcards, threads):
    return memory(wildcards) * threads


def reading_memory(wildcards):
    read = DATASETS[wildcards.dataset]["read"]
    return planning.reading_memory_mb(sources_of(wildcards), read["transpose"], bool(read.get("long")))


@cache
def report_heading(dataset):
    """`--report` runs no job, and packs whatever is there."""
    if ledger(dataset).receipts and not ledger(dataset).outdated:
        return dataset
    logger.warning(f"{WARNING_MARK}The results of {dataset} are out of date. Run the workflow, then --report again.")
    return f"{dataset} (out of date)"


def reported(path, section, label, dataset=None):
    """The file also goes into Snakemake's own report."""
    heading = lambda wildcards: report_heading(dataset or wildcards.dataset)
    return report(path, category=heading, subcategory=section, labels={"result": label})


def figures_to_report(wildcards):
    """The figures are no declared outputs, so `--report` gets them as inputs of `all`. A run does not wait for them."""
    lists = [] if runs_jobs() else [Path(RUN.results, name, "figures.tsv") for name in DATASETS]
    pictures = [path for own in lists if own.exists() for path in listed_figures(own) if path.suffix == ".png"]
    return [
        reported(local(path.as_posix()), "figures", path.stem, path.parts[-3]) for path in pictures if path.exists()
    ]
