# All that rests on parts of Snakemake that it does not document. pyproject.toml bounds its version for that reason.

import sys
from pathlib import Path

from snakemake.io import IOFile

import eigenreport
from eigenreport.config.addresses import up_to_any_url

# Snakemake logs its command line, and `--config` may hold a URL with a password.
sys.argv[1:] = map(up_to_any_url, sys.argv[1:])


def is_main_process():
    """On a cluster, every job reads the Snakefile again."""
    return workflow.is_main_process


def keeps_going():
    return workflow.execution_settings.keep_going


def config_files():
    return workflow.configfiles


def is_made_by_a_rule(path):
    """By one of the rules so far. Before ours, those are the rules of a workflow that uses ours as a module."""
    return any(rule.is_producer(path) for rule in workflow.rules)


def python():
    """The words that start a script. `script:` would choose them for us, but fails if a path holds a space."""
    if any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method):
        launcher = Path(eigenreport.SNAKEFILE).with_name("envs") / "with_package.py"
        return ["python", "-P", str(launcher), str(Path(eigenreport.__file__).parents[1])]
    return [sys.executable, "-P"]  # without -P, scripts/profile.py would hide Python's own module of that name


def untracked(function):
    """Snakemake reruns no job for a change in a parameter whose function takes `output`."""
    return lambda wildcards, output: function()


def runs_jobs():
    """It is false under `--report`, `--dag` and the like, and true in a dry run."""
    return workflow.execution_settings is not None


def will_notice(output, ingredients):
    """Whether Snakemake compares `params`, and has one of these changed `ingredients` in its notes on the `output`."""
    if not any(trigger.name == "PARAMS" for trigger in workflow.rerun_triggers):
        return False
    noted = " ".join(workflow.persistence.params(IOFile(output.as_posix())) or [])
    return any(repr(text) in noted for text in ingredients)


def uses_storage():
    return workflow.storage_settings.default_storage_provider is not None


def only_in_storage(folder):
    """A storage provider moves only declared outputs. Elsewhere, Snakemake must not own a folder that users write to."""
    return directory(folder) if uses_storage() else []
