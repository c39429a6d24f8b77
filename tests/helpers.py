"""Ways to run the package and the workflow, and textbook oracles that share no code with them."""

import csv
import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml

import eigenreport
from eigenreport.checks.registry import review
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.part_summary import summarise_part
from eigenreport.dataset.validation import validate
from eigenreport.findings.findings import Findings
from eigenreport.pipeline.preparation import learn, steps_of
from eigenreport.pipeline.rows import Rows, joined
from eigenreport.reading.part import ArrowFile
from eigenreport.reading.reader import read_part
from eigenreport.result_files.folder import ResultsFolder

ROOT = Path(__file__).parents[1]
DATA = Path(__file__).with_name("data")
IRIS = Path(eigenreport.__file__).parent / "reading" / "bundled" / "iris.data"


def iris():
    return np.loadtxt(IRIS, delimiter=",", usecols=range(4)), np.repeat([0, 1, 2], 50)


def gaussian_classes(seed, rows=60, features=4, classes=3, gap=1.5):
    random = np.random.default_rng(seed)
    codes = random.permutation(np.arange(rows) % classes)
    mixing = np.eye(features) + 0.4 * random.normal(size=(features, features)) / np.sqrt(features)
    return (random.normal(size=(rows, features)) + gap * random.normal(size=(classes, features))[codes]) @ mixing, codes


def as_csv(values, labels, names=None):
    names = names or [f"x{at + 1}" for at in range(values.shape[1])]
    rows = [",".join([*map(repr, row), str(label)]) for row, label in zip(values.tolist(), labels, strict=True)]
    return "\n".join([",".join([*names, "class"]), *rows]) + "\n"


def validated(folder, *contents, **settings):
    """Read, summarise and validate files given as paths, text or bytes."""
    settings = checked_settings(settings)
    parts, paths = [], []
    for at, content in enumerate(contents):
        path = content if isinstance(content, Path) else folder / f"table{at}.csv"
        if path is not content:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        paths.append(ArrowFile(folder / f"part{at}.arrow"))
        parts.append(read_part(path, path.name, settings, paths[-1]))
    is_sharded = len(parts) > 1 and not settings.get("rows")
    summaries = [summarise_part(part, path, settings) for part, path in zip(parts, paths, strict=True) if is_sharded]
    found = validate(parts, paths, settings, (lambda: iter(summaries)) if summaries else None)
    found.profile["warnings"] += review(found.dataset, found.sample, settings)
    return found


def stream(values, codes=None, size=17, **design):
    """The rows as stages take them, in several blocks."""
    rows = replace(Rows.of(values, codes), design={name: np.asarray(cells, object) for name, cells in design.items()})
    return lambda: (rows.where(np.arange(at, min(at + size, len(values)))) for at in range(0, len(values), size))


def prepared(values, **settings):
    """The values after the stages of these settings, which learn from them."""
    return joined(learn(steps_of(checked_settings(settings)), stream(values))[1]).values


def cases(folder):
    return json.loads((DATA / folder / "cases.json").read_text("utf-8"))


def textbook_scatters(values, codes, priors=None):
    groups = [values[codes == code] for code in np.unique(codes)]
    priors = np.array([len(group) for group in groups]) / len(values) if priors is None else priors
    centre = sum(prior * group.mean(axis=0) for prior, group in zip(priors, groups, strict=True))
    within = sum((group - group.mean(axis=0)).T @ (group - group.mean(axis=0)) for group in groups)
    gaps = [group.mean(axis=0) - centre for group in groups]
    return within, sum(len(values) * prior * np.outer(gap, gap) for prior, gap in zip(priors, gaps, strict=True))


def textbook_eigenvalues(values, codes, priors=None, shrinkage=0.0):
    within, between = textbook_scatters(values, codes, priors)
    within = (1 - shrinkage) * within + shrinkage * np.diag(np.diag(within))
    found = np.sort(np.linalg.eigvals(np.linalg.inv(within) @ between).real)[::-1]
    return found[: min(len(np.unique(codes)) - 1, values.shape[1])]


def write_config(folder, datasets):
    (folder / "config").mkdir(exist_ok=True)
    (folder / "config" / "config.yaml").write_text(yaml.safe_dump({"datasets": datasets}), encoding="utf-8")


def snakemake_command(*options, snakefile=ROOT / "Snakefile"):
    return [sys.executable, "-m", "snakemake", "--cores", "2", "--snakefile", str(snakefile), *options]


def snakemake(folder, *options, succeeds=True, snakefile=ROOT / "Snakefile", **keywords):
    """Returns the console's text."""
    command = snakemake_command(*options, snakefile=snakefile)
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", **keywords
    )
    assert (done.returncode == 0) == succeeds, done.stdout
    return done.stdout


def jobs_in(console):
    lines = console.splitlines()
    names = [line.split()[1].rstrip(":") for line in lines if line.startswith(("rule ", "localrule "))]
    return sorted(name for name in names if name not in ("all", "default"))


def read_tsv(path):
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def numbers(path, *columns):
    return np.array([[float(row[column]) for column in columns] for row in read_tsv(path)]).squeeze()


def contents(folder):
    """Every file's bytes, without Snakemake's own markers."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def findings_of(folder):
    return Findings(ResultsFolder(folder, [str(path) for path in folder.rglob("*") if path.is_file()]))


def command(*options):
    return [str(Path(sys.executable).with_name("eigenreport")), *options]


def console_of(folder, *options, status=0, **keywords):
    """What `eigenreport run` prints."""
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(command("run", *options), cwd=folder, **piped, **keywords)
    assert done.returncode == status, done.stdout
    return done.stdout


def in_memory(values, codes):
    """A stream of one block."""
    return lambda: iter([(values, codes)])
