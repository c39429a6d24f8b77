"""The workflow itself: the main job, exact reruns, and how it fails."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import (
    DATA,
    IRIS,
    ROOT,
    command,
    console_of,
    contents,
    jobs_in,
    numbers,
    read_tsv,
    snakemake,
    write_config,
)
from in_process import commands_for, drawing_only, make_results, planned, run_here, without_jobs
from numpy.testing import assert_allclose

from eigenreport.crosscheck import comparisons


@pytest.fixture
def rerun(iris_run, tmp_path):
    return shutil.copytree(iris_run, tmp_path / "run")


@pytest.fixture
def edited_package(tmp_path):
    """edited_package(module, old, new) gives the environment of a run with that edit in a copy of the source."""

    def edit(module, old, new):
        home = tmp_path / "checkout"
        for name in ("src", "workflow", "scripts", "config"):
            shutil.copytree(ROOT / name, home / name)
        path = (home / "src" / "eigenreport" / module).resolve()
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
        return os.environ | {"PYTHONPATH": str(home / "src")}

    return edit


def with_iris_settings(folder, **changes):
    default = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())["datasets"]["iris"]
    write_config(folder, {"iris": default | changes})


def test_the_default_run_writes_the_published_numbers(iris_run):
    out = iris_run / "results" / "iris"
    assert_allclose(numbers(out / "pca/variance.tsv", "ratio")[:2], [0.7277, 0.2303], atol=5e-5)
    assert_allclose(numbers(out / "lda/variance.tsv", "eigenvalue"), [32.2719577997, 0.2775668638], atol=5e-11)
    assert_allclose(numbers(out / "lda/scatter_within.tsv", "sepal_length"), [38.9562, 13.683, 24.614, 5.6556])
    assert_allclose(numbers(out / "pca/scores.tsv", "PC1", "PC2").var(axis=0, ddof=1), [2.9303537756, 0.9274036215])
    assert_allclose(numbers(out / "lda/scores.tsv", "LD1").var() * 150 / 147, 1 + 32.2719577997)
    assert {row["verdict"] for row in read_tsv(out / "sklearn/diff.tsv")} == {"match"}
    assert json.loads((out / "data/profile.json").read_text())["warnings"] == []
    assert (iris_run / "console.txt").read_text().count(f"Report: {out / 'report.html'}") == 1


def test_the_report_is_self_contained_and_its_links_hold(iris_run):
    for page in (iris_run / "results").rglob("*.html"):
        text = page.read_text("utf-8")
        assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', text))
        for link in re.findall(r'<a [^>]*href="([^"]*)"', text):
            file = page.parent / link.partition("?")[0]
            assert f'id="{link[1:]}"' in text if link.startswith("#") else file.exists(), link
    report = (iris_run / "results/iris/report.html").read_text("utf-8")
    assert all(words in report for words in ("72.77%", "99.15%", "38.9562", "6f608b71a731"))
    assert report.count('<figure id="figure-') == len(list((iris_run / "results/iris/figures").glob("*.png")))


def test_a_second_run_does_nothing_even_with_more_memory(rerun, edited_package):
    environment = edited_package("../../workflow/rules/report.smk", "mem_mb=600", "mem_mb=900")
    snakefile = Path(environment["PYTHONPATH"]).with_name("workflow") / "Snakefile"
    assert "Nothing to be done" in snakemake(rerun, snakefile=snakefile, env=environment)


def test_output_for_machines_stands_alone(rerun):
    printed = subprocess.run(
        command("run", "--detailed-summary"), cwd=rerun, capture_output=True, text=True, check=True
    )
    assert printed.stdout.startswith("output_file\t") and "Verdict" not in printed.stdout + printed.stderr


def without_loaded_libraries(results):
    """A job's notes list those that its process had loaded, and `iris_run` had one process for all its jobs."""
    files = contents(results)
    for name, content in files.items():
        if "cache/notes/" in name:
            files[name] = json.loads(content) | {"versions": None}
        elif ".receipts/" in name:
            files[name] = re.sub(rb'("cache/notes/[^"]*": )"\w+"', rb"\1", content)  # the notes' checksums
    return files


def test_the_command_in_an_empty_folder_gives_the_same_bytes(iris_run, tmp_path):
    # Also from a Python whose path holds what a shell or Snakemake might misread.
    (home := tmp_path / "my {env} <1>").symlink_to(sys.prefix)
    program = [home / "bin" / "python", "-c", "import sys, eigenreport.cli; sys.exit(eigenreport.cli.main())", "run"]
    for _ in ("from scratch", "with nothing to do"):
        lines = subprocess.check_output(program, cwd=tmp_path, stderr=subprocess.STDOUT, text=True).splitlines()
        lines = [line for line in lines if not line.endswith(" steps done")]  # a slower machine prints more of these
        assert lines[-1] == f"Report: {tmp_path / 'results/iris/report.html'}" and len(lines) < 10
        assert "Iris example" in lines[-3] and "eigenreport init" in lines[-2] and "98.0%" in lines[-4]
    ours, theirs = (without_loaded_libraries(folder / "results") for folder in (tmp_path, iris_run))
    assert [name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)] == []


FROM_THE_PCA = {"pca", "outliers", "pca_intervals", "pca_statistics", "diff", "model", "predict", "workbook"}


@pytest.mark.parametrize(
    ("change", "reason", "rules"),
    [
        ({"scaling": "minmax"}, 'scaling="minmax"', {"scale", "compare_classes", *FROM_THE_PCA}),
        ({"components": 1}, "components=1", {"lda_scores", "held_out", *FROM_THE_PCA}),
        ({"figures": {"font_size": 12}}, "figures=", set()),
    ],
)
def test_a_changed_setting_reruns_only_what_depends_on_it(change, reason, rules, rerun):
    with_iris_settings(rerun, **change)
    console = without_jobs(rerun, "--dry-run")
    assert jobs_in(console) == sorted({"figures", "report", "verify", "index", *rules})
    assert re.search(rf"reason: Params have changed.* now: .*{reason}", console)


def test_a_further_table_to_predict_refits_nothing(rerun):
    with_iris_settings(rerun, predict={"again": str(IRIS)})
    assert planned(rerun) == ["figures", "index", "predict", "report", "verify", "workbook"]


def test_an_edited_module_reruns_only_what_uses_it(rerun, edited_package):
    environment = edited_package("validation/permutation.py", "A tie counts", "Ties count")
    jobs = set(jobs_in(snakemake(rerun, "--dry-run", env=environment)))
    assert {"cross_validate", "report"} <= jobs
    assert not jobs & {"download", "read", "validate", "pca", "lda", "pca_statistics"}


def test_a_download_outlives_any_edit_of_our_code(rerun, edited_package):
    environment = edited_package("job/runner.py", "finished steps are kept", "nothing is lost")
    jobs = jobs_in(snakemake(rerun, "--dry-run", env=environment))
    assert "read" in jobs and "download" not in jobs


def test_commands_suit_windows_whatever_the_settings(tmp_path):
    settings = {"source": [f"plate {at} <&>.csv" for at in range(200)], "label": "a < b", "rows": {"drop": {"x": "<1"}}}
    write_config(tmp_path, {"plasma_metabolomics_2025_batch2": settings})
    commands = [" ".join(words) for words in commands_for(tmp_path)]
    assert len(commands) > 200 and max(map(len, commands)) < 1000 and not set("<>&|%^") & set("".join(commands))


def test_each_rule_has_a_script_of_its_name(tmp_path):
    rules = set(without_jobs(tmp_path, "--list-rules").split("\n"))
    names = {line.partition(" ")[0] for line in rules if re.match(r"[a-z_]+( \(|$)", line)}
    assert names - {"all", "default"} == {path.stem for path in (ROOT / "scripts").glob("*.py")}


@pytest.mark.parametrize(
    ("file", "old"),
    [("job/runner.py", "finished steps are kept"), ("../../workflow/schemas/config.schema.yaml", "The one source")],
)
def test_the_runner_and_the_schema_count_as_every_steps_code(file, old, edited_package):
    program = [
        sys.executable,
        "-c",
        "from eigenreport.job.ingredients import *; print(code_digest('read'))",
    ]
    assert subprocess.check_output(program, env=edited_package(file, old, old + "!")) != subprocess.check_output(
        program
    )


def test_an_error_in_our_fit_fails_the_run_after_the_report(rerun, monkeypatch):
    def with_a_wrong_pca(rows, summary, scaler, pca, *others):
        pca.eigenvalues[0] *= 1.001
        return compare(rows, summary, scaler, pca, *others)

    compare = comparisons.compare_with_others
    monkeypatch.setattr(comparisons, "compare_with_others", with_a_wrong_pca)
    monkeypatch.setattr(np, "__version__", "2.99.0")  # the report is written under another NumPy than made the fit
    with drawing_only():
        assert "PCA eigenvalues" in run_here(rerun, "--forcerun", "diff", succeeds=False)[-1500:]
    monkeypatch.undo()
    page = (rerun / "results/iris/report.html").read_text("utf-8")
    assert "without an explanation" in page
    assert f"NumPy {np.__version__} (Harris" in page and f"numpy {np.__version__} and 2.99.0" in page


def test_the_public_rules_exist_and_the_model_does_not_wait_for_the_diff(tmp_path):
    manual = (ROOT / "docs/integration.md").read_text("utf-8")
    public = re.findall(r"^\| `(\w+)` \|", manual, re.MULTILINE)
    assert len(public) == 20 and set(public) <= set(without_jobs(tmp_path, "--list-rules").split())
    assert planned(tmp_path, "results/iris/model.npz") == [
        "download",
        "lda",
        "model",
        "pca",
        "read",
        "scale",
        "validate",
    ]


def test_another_config_runs_alone(rerun):
    (rerun / "config").mkdir()
    shutil.copy(ROOT / "config" / "config.yaml", rerun / "config")
    console = without_jobs(rerun, "--dry-run", "--configfile", str(ROOT / "config/examples/wine.yaml"))
    assert "results/wine/report.html" in console and "results/iris" not in console


def test_the_scaled_table_and_snakemakes_own_report(rerun):
    make_results(rerun, "results/iris/scale/scaled.parquet")
    scaled = pd.read_parquet(rerun / "results/iris/scale/scaled.parquet").iloc[:, 2:]
    assert_allclose([scaled.mean(), scaled.std(ddof=0)], [np.zeros(4), np.ones(4)], atol=1e-12)
    without_jobs(rerun, "--report", "snakemake.html")
    assert "pca_scores.png" in (rerun / "snakemake.html").read_text("utf-8")


def test_refusals_come_last_and_spare_other_datasets_and_an_older_file_is_noticed(tmp_path):
    shutil.copy(DATA / "numerics/base.csv", table := tmp_path / "my {table} <v2>.csv")
    sources = {"good": table.name, "stray": str(DATA / "typed/below_limit.csv"), "absent": "nowhere.csv"}
    write_config(tmp_path, {name: {"source": source, "label": "class"} for name, source in sources.items()})
    console = console_of(tmp_path, *(f"results/{name}/data/profile.json" for name in sources), "--keep-going", status=1)
    assert "line 8, column 'x2', '<LOD'" in console and "nowhere.csv: There is no such file" in console
    assert console.endswith(".log)\n") and len(console.splitlines()) < 15
    working = "stray/cache/parts/", "stray/data/table/", "stray/.receipts/"  # it is read before `validate` refuses it
    left = [name for name in contents(tmp_path / "results") if not name.startswith(working)]
    assert {name.split("/")[0] for name in left} == {"good", "index.html", ".receipts"}
    index = (tmp_path / "results/index.html").read_text("utf-8")
    assert index.count("Failed.") == 2 and "&lt;LOD" in index and 'href="good' not in index

    shutil.copy(DATA / "numerics/two_columns.csv", table)
    os.utime(table, (1e9, 1e9))
    assert planned(tmp_path, "results/good/data/profile.json") == ["profile", "read", "validate"]
