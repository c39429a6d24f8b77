"""What is in results/ follows from the config and the data, whatever was done to the folder before."""

import os
import random
import shutil
import time
from pathlib import Path

import numpy as np
import oracle
import pandas as pd
import pytest
from eigenreport.results.own_files import own_files, refuse_outputs_as_inputs
from helpers import as_csv, console_of, contents, gaussian_classes, snakemake, write_config
from in_process import planned, without_jobs
from numpy.testing import assert_allclose

from eigenreport.base import planning
from eigenreport.base.config import checked_datasets
from eigenreport.base.messages import Refusal
from eigenreport.console.opening import open_run
from eigenreport.console.repeated_keys import repeated_keys
from eigenreport.reruns.run import Run
from eigenreport.results.json_files import read_json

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
        snakemake(where, *wanted, succeeds=succeeds)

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


def test_outdated_results_go_but_the_users_files_stay(study, tmp_path):
    folder = shutil.copytree(study.parents[1], tmp_path / "copy")
    out, mine = folder / "results/study", ["predictions/mine.tsv", "figures/mine.svg"]
    for name in mine:
        (out / name).write_text("mine")
    without_jobs(folder, "--touch", "--forceall")  # so that Snakemake has notes of every job
    assert "Report: " in console_of(folder, "--dry-run")

    write_config(folder, {"study": oracle.SETTINGS | {"predict": {}}})
    assert "report.html is out of date" in console_of(folder, "--dry-run")
    assert "results of study are out of date" in without_jobs(folder, "--report", "packed.html")
    assert "study (out of date)" in (folder / "packed.html").read_text("utf-8")

    # As Snakemake leaves it when it is interrupted while figures are drawn.
    shutil.copytree(out / "figures", folder / ".snakemake/backups/results/study/figures")
    console = console_of(folder, "--configfile", "config/config.yaml", "results/study/figures", "-j", "1", "--verbose")
    assert "Provided cores: 1" in console and "Report: " not in console
    assert not any(
        (out / name).exists()
        for name in ("predictions/new.tsv", "figures/lda_new_new.png", "report.html", "../index.html")
    )
    assert all((out / name).exists() for name in [*mine, "figures/lda_scores.png", "lda/scores.tsv"])


def test_results_from_elsewhere_are_made_again_even_if_dated_ahead(study, tmp_path):
    """They are as the first release left them: no receipts or panels, and a table that is no longer predicted."""
    later = shutil.ignore_patterns(".snakemake", "cache", *(f"{panel}.*" for panel in oracle.PANELS))
    folder = shutil.copytree(study.parents[1], tmp_path / "copy", ignore=later)
    out, mine = folder / "results/study", ["predictions/mine.tsv", "figures/pca_scores_edited.svg", "notes.txt"]
    (out / "predictions/new.accuracy.json").unlink()
    for name in mine:
        shutil.copy(out / "predictions/new.tsv", out / name)
    for path in (folder / "results").rglob("*"):
        os.utime(path, (time.time() + 7200,) * 2)
    before = contents(folder / "results")
    assert {"read", "validate", "lda", "report"} <= set(planned(folder))
    assert contents(folder / "results") == before

    label = oracle.SETTINGS["label"]
    kept = oracle.OLD[oracle.OLD[label] != oracle.OLD[label].dropna().iloc[0]]
    kept.to_csv(folder / "old.csv", index=False)
    write_config(folder, {"study": {"source": "old.csv", "label": label}})
    snakemake(folder, "results/study/scale/scaler.json")
    left = {name for name in contents(folder / "results") if not name.startswith(("study/cache/", "study/data/table/"))}
    assert left == {f"study/{name}" for name in [*mine, "scale/scaler.json"]}
    assert read_json(out / "cache/validated.json")["rows_read"] == len(kept)


def test_every_file_of_a_run_is_known_as_ours(study):
    assert {str(path.relative_to(study)) for path in own_files(study)} == set(contents(study))


def test_a_mended_setting_is_noticed_after_a_refusal(tmp_path):
    """Snakemake forgets the settings of a job that has failed."""
    write_table(tmp_path / "a.csv", 0)
    target = "results/study/scale/scaler.json"
    for site, succeeds in (("p", True), ("typo", False), ("q", True)):
        write_config(tmp_path, {"study": {"source": "a.csv", "label": "class", "rows": {"keep": {"site": site}}}})
        snakemake(tmp_path, target, succeeds=succeeds)
        assert (tmp_path / target).exists()
    wanted = pd.read_csv(tmp_path / "a.csv").query("site == 'q'")[["x1", "x2", "x3"]].mean()
    assert_allclose(read_json(tmp_path / target)["centre"], wanted)


@pytest.mark.parametrize(
    "spelling", ["{folder}/results/a/{name}", "results/./b/../a/{name}", "link/{name}", "~/{name}"]
)
@pytest.mark.parametrize("name", ["predictions/new.tsv", "pca/scores.tsv", "cache/table.csv"])
def test_an_input_that_is_an_output_is_refused_however_it_is_spelled(spelling, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "results/a"))
    for path in (Path("results/a", name), Path("results/a/predictions/mine.tsv"), Path("results/b/x")):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    Path("link").symlink_to("results/a")
    places = Path("results"), Path("logs"), {"a": {"predicted": ["new"]}}
    refuse_outputs_as_inputs([spelling.format(folder=tmp_path, name="predictions/mine.tsv")], *places)
    with pytest.raises(Refusal, match="Copy it to a folder of your own"):
        refuse_outputs_as_inputs([spelling.format(folder=tmp_path, name=name)], *places)


@pytest.mark.parametrize("key", ["source", "samples", "predict"])
def test_every_kind_of_input_is_held_against_the_outputs(key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = tmp_path / "results/study/lda/scores.tsv"
    table.parent.mkdir(parents=True)
    table.write_text("mine")
    given = {"source": "a.csv", key: {"new": str(table)} if key == "predict" else str(table)}
    settings = planning.with_parts("study", checked_datasets({"datasets": {"study": given}})["study"])
    with pytest.raises(Refusal, match="a run would replace it"):
        open_run(Run("results", "logs", {"study": settings}, [], ""))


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
