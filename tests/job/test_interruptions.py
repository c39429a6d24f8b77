"""A killed run or a full disk leaves nothing that passes for finished, and resumes to the same bytes."""

import os
import resource
import signal
import subprocess

import pytest
from helpers import as_csv, contents, gaussian_classes, numbers, read_tsv, snakemake, snakemake_command, write_config
from in_process import without_jobs
from numpy.testing import assert_allclose

VALUES, CODES = gaussian_classes(0, 200_000, 3)
TARGETS = ["results/study/pca/scores.tsv", "results/study/lda/accuracy.json", "results/study/sklearn/diff.tsv"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    (folder / "table.csv").write_text(as_csv(VALUES, CODES))
    write_config(folder, {"study": {"source": str(folder / "table.csv"), "label": "class", "scaling": "none"}})
    snakemake(folder, *TARGETS)
    return folder


def test_a_large_table_streams_and_says_where_it_samples(undisturbed):
    out = undisturbed / "results/study"
    assert_allclose(numbers(out / "pca/variance.tsv", "eigenvalue").sum(), VALUES.var(axis=0, ddof=1).sum())
    assert [row["id"] for row in read_tsv(out / "pca/scores.tsv")] == [str(at) for at in range(1, 200_001)]
    assert all(
        row["verdict"] == "match" and ("sample of" in row["explanation"] or "all 200,000 rows" in row["explanation"])
        for row in read_tsv(out / "sklearn/diff.tsv")
    )
    assert '"method": "5-fold"' in (out / "lda/accuracy.json").read_text()


def test_a_full_disk_then_a_kill(undisturbed, tmp_path):
    options = *TARGETS, "--configfile", str(undisturbed / "config/config.yaml")
    whole = contents(undisturbed / "results")

    def assert_only_finished_files():
        found = contents(tmp_path / "results")
        assert "study/pca/scores.tsv" not in found
        assert [name for name in found if found[name] != whole[name]] == []

    def nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    console = snakemake(tmp_path, *options, succeeds=False, preexec_fn=nearly_full)
    assert "Free some space" in console and "Traceback" not in console
    assert_only_finished_files()

    run = subprocess.Popen(snakemake_command(*options), cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL)
    draft = tmp_path / "results/study/pca/.scores.tsv.partial"
    while not draft.exists():
        assert run.poll() is None
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert_only_finished_files()

    without_jobs(tmp_path, *options, "--unlock")
    snakemake(tmp_path, *options, "--rerun-incomplete")
    assert contents(tmp_path / "results") == whole
    assert not list(tmp_path.rglob("*.partial"))
