"""What is in results/ follows from the config and the data, whatever was done to the folder before."""

import os
import random
import shutil

import numpy as np
import oracle
import pandas as pd
import pytest
import yaml
from helpers import ROOT, as_csv, console_of, contents, gaussian_classes, write_config
from in_process import carry_out, commands_for, make_results, planned, run_here, without_jobs
from numpy.testing import assert_allclose

from eigenreport.config import planning
from eigenreport.config.repeated_keys import repeated_keys
from eigenreport.reading.reader import read_part
from eigenreport.result_files.json_files import read_json

SCALER = "results/study/scale/scaler.json"
FILES = ("data/profile.json", "pca/variance.tsv", "lda/scores.tsv")


def write_table(path, seed):
    values, codes = gaussian_classes(seed, 24, 3)
    lines = as_csv(values + 20, np.array(list("abc"))[codes]).splitlines()
    path.write_text("".join(f"{line},{'pq'[at % 2] if at else 'site'}\n" for at, line in enumerate(lines)))
    os.utime(path, (1e9, 1e9))  # so that only its content can tell


EDITS = [
    lambda settings, folder: settings.update(label={"class": "site", "site": "class"}[settings["label"]]),
    lambda settings, folder: settings["source"].reverse(),
    lambda settings, folder: settings.update(scaling="minmax" if settings["scaling"] == "none" else "none"),
    lambda settings, folder: settings.update(transform=[] if settings["transform"] else ["log"]),
    lambda settings, folder: write_table(folder / settings["source"][0], len(str(contents(folder / "results")))),
]


@pytest.mark.parametrize("seed", [int(own) for own in os.environ.get("CURRENCY_SEEDS", "3").split()])
def test_any_history_ends_in_the_bytes_of_a_fresh_run(seed, tmp_path):
    choose, folder = random.Random(seed), tmp_path / "0"
    settings = {"source": ["a.csv", "b.csv"], "label": "class", "scaling": "none", "transform": []}
    targets = [f"results/study/{name}" for name in FILES]
    folder.mkdir()
    for at, name in enumerate(settings["source"]):
        write_table(folder / name, at)

    def run(where, wanted, succeeds=True, **changes):
        write_config(where, {"study": settings | changes})
        run_here(where, *wanted, succeeds=succeeds)

    def public(where):
        return {
            name: text for name, text in contents(where / "results").items() if name.removeprefix("study/") in FILES
        }

    run(folder, targets)
    shutil.copytree(folder / "results", tmp_path / "old commit")
    for turn, event in enumerate(choose.sample(["clone", "checkout", "refusal", "one table"], 4), 1):
        choose.choice(EDITS)(settings, folder)
        if event == "clone":  # without Snakemake's notes, and with new times in no order
            shutil.copytree(
                folder,
                folder := tmp_path / str(turn),
                ignore=shutil.ignore_patterns(".snakemake"),
                copy_function=shutil.copy,
            )
            run(folder, targets)
        elif event == "checkout":
            shutil.copytree(tmp_path / "old commit", folder / "results", dirs_exist_ok=True, copy_function=shutil.copy)
        elif event == "refusal":
            before = public(folder)
            run(folder, targets, succeeds=False, lda={"priors": {"nobody": 1}})
            assert public(folder) == before
        else:
            run(folder, [choose.choice(targets)])

    shutil.copytree(folder, fresh := tmp_path / "fresh", ignore=shutil.ignore_patterns(".snakemake", "results"))
    run(fresh, targets)
    run(folder, targets[1:2])
    assert public(folder).items() <= public(fresh).items()  # what was not asked for is current, or gone
    run(folder, targets)
    assert contents(folder / "results") == contents(fresh / "results")


def test_outdated_results_are_called_so_and_then_cleared_away(study, tmp_path):
    folder = shutil.copytree(study.parents[1], tmp_path / "copy")
    assert "Report: " in console_of(folder, "--dry-run")

    write_config(folder, {"study": oracle.SETTINGS | {"predict": {}}})
    assert "report.html is out of date" in console_of(folder, "--dry-run")
    assert "results of study are out of date" in without_jobs(folder, "--report", "packed.html")
    assert "study (out of date)" in (folder / "packed.html").read_text("utf-8")

    out, target = folder / "results/study", "results/study/scale/scaled.parquet"
    console = console_of(folder, "--configfile", "config/config.yaml", target, "-j", "1", "--verbose")
    assert "Provided cores: 1" in console and "Report: " not in console
    gone = ("predictions/new.tsv", "figures/lda_scores.png", "report.html", "../index.html")
    assert not any((out / name).exists() for name in gone) and (out / "lda/scores.tsv").exists()


AFTER_THE_FIGURES = ["figures", "index", "report", "verify"]


@pytest.mark.parametrize(
    ("lost", "rules"),
    [
        ("figures/pca_scores.png", AFTER_THE_FIGURES),
        ("cache/drawings.json", AFTER_THE_FIGURES),  # which no rule has as an input
        ("references.bib", ["index", "report", "verify"]),
    ],
)
def test_any_lost_output_is_made_again(lost, rules, iris_run, tmp_path):
    folder = shutil.copytree(iris_run, tmp_path / "copy")
    (folder / "results/iris" / lost).unlink()
    assert planned(folder) == rules


def test_only_a_failed_job_and_those_after_it_run_again(iris_run, tmp_path, monkeypatch):
    folder = shutil.copytree(iris_run, tmp_path / "copy")
    settings = yaml.safe_load((ROOT / "config/config.yaml").read_text())["datasets"]["iris"]
    write_config(folder, {"iris": settings | {"figures": {"font_size": 12}}})
    monkeypatch.setattr("eigenreport.figures.gallery.draw_all", None)
    assert "Error in rule figures" in run_here(folder, succeeds=False)
    assert planned(folder) == AFTER_THE_FIGURES


@pytest.fixture(scope="module")
def scaled(tmp_path_factory):
    """A folder in which Snakemake has made SCALER from a.csv."""
    folder = tmp_path_factory.mktemp("scaled")
    write_table(folder / "a.csv", 0)
    write_config(folder, {"study": {"source": "a.csv", "label": "class"}})
    run_here(folder, SCALER)
    return folder


@pytest.mark.parametrize("way", ["mtime", "touch", "no metadata", "no notes at all"])
def test_a_changed_table_is_noticed_whatever_snakemake_knows(way, scaled, tmp_path):
    folder = shutil.copytree(scaled, tmp_path / "copy")
    options = [SCALER, *(["--rerun-triggers", "mtime"] if way == "mtime" else [])]
    if way.startswith("no "):
        shutil.rmtree(folder / (".snakemake/metadata" if way == "no metadata" else ".snakemake"))
    assert planned(folder, *options) == []
    write_table(folder / "a.csv", 1)
    if way == "touch":
        without_jobs(folder, SCALER, "--touch")
    assert planned(folder, *options) == ["read", "scale", "validate"]


def test_a_table_that_is_saved_after_the_planning_is_recorded_as_it_was_read(tmp_path):
    write_table(tmp_path / "a.csv", 0)
    write_config(tmp_path, {"study": {"source": "a.csv", "label": "class"}})
    commands = commands_for(tmp_path, SCALER)
    write_table(tmp_path / "a.csv", 1)
    carry_out(tmp_path, commands)
    assert_allclose(read_json(tmp_path / SCALER)["centre"], pd.read_csv(tmp_path / "a.csv").iloc[:, :3].mean())
    assert planned(tmp_path, SCALER) == []
    write_table(tmp_path / "a.csv", 0)
    assert planned(tmp_path, SCALER) == ["read", "scale", "validate"]


def test_a_table_that_is_saved_while_it_is_read_is_refused(tmp_path, monkeypatch):
    def read_and_save(*arguments):
        part = read_part(*arguments)
        write_table(tmp_path / "a.csv", 1)
        return part

    write_table(tmp_path / "a.csv", 0)
    write_config(tmp_path, {"study": {"source": "a.csv", "label": "class"}})
    monkeypatch.setattr("eigenreport.reading.reader.read_part", read_and_save)
    with pytest.raises(AssertionError, match="saved while it was being read"):
        make_results(tmp_path, SCALER)
    assert contents(tmp_path / "results") == {}


def test_a_mended_setting_is_noticed_after_a_refusal(tmp_path):
    """Snakemake forgets the settings of a job that has failed."""
    write_table(tmp_path / "a.csv", 0)
    for site, succeeds in (("p", True), ("typo", False), ("q", True)):
        write_config(tmp_path, {"study": {"source": "a.csv", "label": "class", "rows": {"keep": {"site": site}}}})
        run_here(tmp_path, SCALER, succeeds=succeeds)
        assert (tmp_path / SCALER).exists()
    wanted = pd.read_csv(tmp_path / "a.csv").query("site == 'q'")[["x1", "x2", "x3"]].mean()
    assert_allclose(read_json(tmp_path / SCALER)["centre"], wanted)


def test_a_key_given_twice_is_pointed_out(tmp_path):
    (path := tmp_path / "config.yaml").write_text(
        "datasets:\n  a:\n    scaling: none\n    label: x\n    scaling: pareto\n  b: {scaling: none}\n"
    )
    (warning,) = repeated_keys(path)
    assert "`datasets.a.scaling` twice, on lines 3 and 5. The last is used: 'pareto'" in warning


def test_a_glob_skips_lock_files(tmp_path):
    for name in ("a.xlsx", "~$a.xlsx"):
        (tmp_path / name).touch()
    assert list(planning.parts_of("study", {"source": [f"{tmp_path}/*.xlsx"]}).values()) == [f"{tmp_path}/a.xlsx"]
