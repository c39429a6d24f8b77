# The checked config, and the helpers that rules share.

import os
import re
import sys
import time
from pathlib import Path

from snakemake.io import flag
from snakemake.path_modifier import PATH_MODIFIER_FLAG

from eigenreport import planning
from eigenreport.config import checked_datasets
from eigenreport.messages import REFUSAL_MARK, REPORT_LIST_VARIABLE, Refusal

# `configfile:` merges, so the default is loaded only when the user names no datasets.
if "datasets" not in config:
    default = "config/config.yaml"

    configfile: default if os.path.exists(default) else workflow.source_path(f"../../{default}")


try:
    DATASETS = checked_datasets(config)
    PARTS = {name: planning.parts_of(name, settings) for name, settings in DATASETS.items()}
except Refusal as refusal:
    raise WorkflowError(str(refusal)) from None

STARTED = time.time()
PATHVARS = workflow.pathvars  # under `module`, this attribute is the host's by the time that jobs run
OUT = "<results>/{dataset}"
LOGS = "<logs>/{dataset}"
CACHE = f"{OUT}/cache"
ENVIRONMENT = "../envs/eigenreport.yaml"


wildcard_constraints:
    dataset="|".join(map(re.escape, DATASETS)),
    part=r"\w*-[0-9a-f]{10}",


def step(name, *libraries):
    """The module in eigenreport.steps to run, with a digest that changes when its code does."""
    return f"{name} {planning.code_version(name, libraries)}"


def setting(*keys):
    def look_up(wildcards):
        value = DATASETS[wildcards.dataset]
        for key in keys:
            value = value.get(key)
        return value

    return look_up


def each_part(pattern):
    return lambda wildcards: expand(pattern, dataset=wildcards.dataset, part=PARTS[wildcards.dataset])


def each_prediction(pattern):
    return lambda wildcards: expand(pattern, dataset=wildcards.dataset, table=DATASETS[wildcards.dataset]["predict"])


def new_table(wildcards):
    return DATASETS[wildcards.dataset]["predict"][wildcards.table]


def users_files(paths):
    """Leaves out a file that is absent, so that only its own job fails and says why."""
    paths = [path for path in map(os.path.expanduser, paths) if os.path.isfile(path) or is_made_by_a_rule(path)]
    return [flag(path, PATH_MODIFIER_FLAG) for path in paths]  # a module's `prefix` is for our files, not these


def is_made_by_a_rule(path):
    return any(rule.is_producer(path) for rule in workflow.rules)


def stamps(paths):
    return [planning.file_stamp(os.path.expanduser(path)) for path in paths if not is_made_by_a_rule(path)]


def source_of(wildcards):
    return PARTS[wildcards.dataset][wildcards.part]


def download_of(wildcards):
    return [f"{OUT}/data/raw/{{part}}".format(**wildcards)] if planning.is_remote(source_of(wildcards)) else []


def files_to_read(wildcards):
    paths = [source_of(wildcards), DATASETS[wildcards.dataset].get("samples")]
    return [path for path in paths if path and not planning.is_remote(path)]


def reading_settings(wildcards):
    settings = DATASETS[wildcards.dataset]
    keys = ("sha256", "label", "columns", "id", "features", "ignore", "samples", "read")
    return {key: settings[key] for key in keys if key in settings} | {"group": settings["validation"].get("group")}


def memory(wildcards):
    parts = [wildcards.part] if "part" in wildcards.keys() else PARTS[wildcards.dataset]
    shapes = expand(f"{CACHE}/parts/{{part}}.json", dataset=wildcards.dataset, part=parts)
    return planning.memory_mb([PATHVARS.apply(path) for path in shapes])


def repeat_refusals():
    """Snakemake follows a failed job with many lines of its own, so the cause goes last."""
    said = set()
    for log in sorted(Path(PATHVARS.apply("<logs>")).glob("*/**/*.log")):
        if log.stat().st_mtime >= STARTED:
            text = log.read_text(encoding="utf-8", errors="replace")
            refusal = f"\n{text}".partition(f"\n{REFUSAL_MARK}")[2]
            if refusal and refusal not in said:
                said.add(refusal)
                print(f"\n{REFUSAL_MARK}{refusal.strip()}\n(from {log})\n", file=sys.stderr)


def report_pages():
    return [os.path.abspath(PATHVARS.apply(f"<results>/{name}/report.html")) for name in DATASETS]


def announce_reports():
    for page in filter(os.path.exists, report_pages()):
        print(f"Report: {page}", file=sys.stderr)


# What a step needs to stream the dataset's rows.
ROWS = {
    "plan": f"{CACHE}/plan.npz",
    "rows": each_part(f"{OUT}/data/table/{{part}}.arrow"),
    "facts": each_part(f"{CACHE}/parts/{{part}}.facts.npz"),
}
