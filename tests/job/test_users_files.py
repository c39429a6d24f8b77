"""A run destroys nothing of the user's."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import oracle
import pytest
from helpers import as_csv, command, contents, gaussian_classes, snakemake, write_config
from in_process import drawing_only, make_results, planned, run_here, without_jobs

from eigenreport.figures.axes.new_rows import new_rows
from eigenreport.result_files.json_files import read_json

LOOK_ALIKES = [
    "figures/pca_new_colours.png",
    "figures/histograms_2024.pdf",
    "data/raw/export.csv",
    "predictions/colours.tsv",
    "predictions/colours.accuracy.json",
    "cache/rows/fitted_00007.arrow",
    "cache/notes/mine.json",
]


def scatter(folder, choose):
    """Files whose names resemble ours, in every folder that a run has made. Returns their contents by their paths."""
    paths = [folder / name for name in LOOK_ALIKES]
    for own in choose.sample(sorted(path for path in folder.rglob("[!.]*.*") if ".receipts" not in path.parts), 30):
        paths.append(own.with_stem(choose.choice(["{}_2", "{} copy", "my_{}", "{}.old"]).format(own.stem)))
    files = {path: choose.randbytes(20) for path in paths}
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return files


@pytest.mark.skipif(os.name != "posix", reason="it limits file sizes, and sends signals")
@pytest.mark.parametrize("seed", [int(own) for own in os.environ.get("SCATTER_SEEDS", "0").split()])
def test_look_alikes_outlive_edits_failures_interrupts_and_clean_ups(seed, tmp_path):
    import resource

    choose, out = random.Random(seed), tmp_path / "results/study"
    (tmp_path / "table.csv").write_text(as_csv(*gaussian_classes(seed, 24, 3)))
    settings = {"source": "table.csv", "label": "class", "classes": {"0": "a"}, "predict": {"again": "table.csv"}}

    def configure(**changes):
        settings.update(changes, figures={"formats": [], "dpi": 50, "font_size": choose.uniform(7, 12)})
        write_config(tmp_path, {"study": settings})

    def remake():
        with drawing_only(new_rows):
            make_results(tmp_path, "--rerun-incomplete")

    def edit():
        configure(predict={} if settings["predict"] else {"again": "table.csv"}, classes={"0": choose.choice("bcd")})

    def full_disk():
        configure()
        snakemake(tmp_path, succeeds=False, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000,) * 2))

    def interrupt_beside_a_dry_run():
        configure()
        run = subprocess.Popen(command("run"), cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while not (out / ".figures.partial").exists():
            assert run.poll() is None
            time.sleep(0.05)
        without_jobs(tmp_path, "--dry-run", "--rerun-incomplete")
        run.send_signal(signal.SIGINT)
        run.wait()

    def clean_up():
        without_jobs(tmp_path, "--delete-all-output", "--rerun-incomplete")
        assert not (out / "report.html").exists()

    def lose_the_record():
        for name in (tmp_path / ".snakemake", out / ".receipts"):
            shutil.rmtree(name)

    configure()
    remake()
    mine = scatter(out, choose)
    for event in choose.sample([edit, full_disk, interrupt_beside_a_dry_run, clean_up, lose_the_record], 5):
        event()
        remake()
        assert {path: path.read_bytes() for path in mine if path.exists()} == mine, event.__name__
        assert (out / "report.html").exists() and (out / "figures/pca_scores.png").exists()


@pytest.fixture
def copy(study, tmp_path):
    return shutil.copytree(study.parents[1], tmp_path / "copy")


def test_every_file_of_a_run_has_a_receipt(study):
    recorded = {name for path in study.glob(".receipts/*") for name in read_json(path)["outputs"]}
    recorded |= {name for path in study.glob(".receipts/*") for name in read_json(path)["listed"]}
    assert recorded == {name for name in contents(study) if not name.startswith(".receipts")}


def test_outdated_figures_go_unless_they_were_edited(copy):
    figures = copy / "results/study/figures"
    for name in ("lda_new_new.png", "pca_scores.png"):
        (figures / name).write_bytes(name.encode())
    assert planned(copy) == []

    write_config(copy, {"study": oracle.SETTINGS | {"predict": {}}})
    with drawing_only(new_rows):
        make_results(copy)
    assert not (figures / "pca_new_new.png").exists() and not (figures.parent / "predictions/new.tsv").exists()
    assert (figures / "lda_new_new.png").read_bytes() == b"lda_new_new.png"
    assert (figures / "pca_scores.png").read_bytes().startswith(b"\x89PNG")
    assert [path.read_bytes() for path in figures.glob("pca_scores.edited-*.png")] == [b"pca_scores.png"]


def test_an_edited_table_is_kept_when_it_is_made_again(copy):
    table = copy / "results/study/lda/directions.tsv"
    original = table.read_bytes()
    table.write_bytes(original + b"my remark\n")
    assert "is kept as directions.edited-" in run_here(copy, "results/study/lda/directions.tsv")
    assert table.read_bytes() == original
    assert [path.read_bytes() for path in table.parent.glob("directions.edited-*")] == [original + b"my remark\n"]


def test_without_receipts_declared_outputs_are_replaced_and_all_else_stays(copy):
    """The results are as an earlier release left them, and dated ahead."""
    out = copy / "results/study"
    for folder in (copy / ".snakemake", out / ".receipts"):
        shutil.rmtree(folder)
    for path in out.rglob("*"):
        os.utime(path, (time.time() + 7200,) * 2)
    (out / "figures/pca_scores.png").write_bytes(b"as drawn then")
    before = contents(out)
    write_config(copy, {"study": oracle.SETTINGS | {"predict": {}, "scaling": "minmax"}})
    assert {"read", "validate", "lda", "report"} <= set(planned(copy)) and contents(out) == before

    with drawing_only():
        make_results(copy)
    after = {name: content for name, content in contents(out).items() if not name.startswith(".receipts")}
    assert after.keys() == before.keys() and after["predictions/new.tsv"] == before["predictions/new.tsv"]
    assert b"minmax" in after["scale/scaler.json"] and after["figures/pca_scores.png"].startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("key", "spelling", "name"),
    [
        ("source", "{folder}/results/a/{name}", "pca/scores.tsv"),
        ("samples", "results/./b/../a/{name}", "predictions/unlabelled.tsv"),
        ("predict", "link/{name}", "lda/scores.tsv"),
        ("source", "~/{name}", "pca/scores.tsv"),
    ],
)
def test_an_input_that_is_an_output_is_refused_however_it_is_spelled(key, spelling, name, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "results/a"))
    for path in (Path("a", name), Path("a/predictions/mine.tsv"), Path("b/x")):
        (tmp_path / "results" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "results" / path).touch()
    (tmp_path / "link").symlink_to("results/a")
    for table, is_refused in (("predictions/mine.tsv", False), (name, True)):
        path = spelling.format(folder=tmp_path, name=table)
        write_config(tmp_path, {"a": {"source": "a.csv", "label": 1, key: {"new": path} if key == "predict" else path}})
        console = without_jobs(tmp_path, "--list-rules", succeeds=not is_refused)
        assert ("Copy it to a folder of your own" in console) == is_refused
