"""Several files give the result of one."""

import re
import shutil

import numpy as np
import pyarrow as pa
import pytest
from helpers import (
    as_csv,
    contents,
    gaussian_classes,
    jobs_in,
    numbers,
    read_tsv,
    snakemake,
    textbook_eigenvalues,
    textbook_scatters,
    validated,
    write_config,
)
from in_process import make_results, planned, run_here, without_jobs
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal
from eigenreport.config import planning
from eigenreport.config.checking import checked_settings
from eigenreport.dataset import part_summary
from eigenreport.dataset.plan import Sample
from eigenreport.pipeline.rows import Rows, gathered
from eigenreport.reading.part import ArrowFile, ParsedFiles
from eigenreport.result_files.json_files import read_json
from eigenreport.result_files.storage import restore

VALUES, CODES = gaussian_classes(0, 90, 3)
VALUES, CODES = VALUES[np.argsort(CODES)] + 20, np.sort(CODES)  # so that each shard lacks a class
PIECES = [slice(0, 25), slice(25, 26), slice(26, 90)]


@pytest.mark.parametrize("settings", [{}, {"transform": ["l2"]}, {"missing": "median"}])
def test_shards_merge_to_the_whole(settings, tmp_path):
    site = np.repeat([1.5, 2.5, 9], [25, 1, 64])  # constant in each file, but not across them
    values = np.column_stack([VALUES, site, np.full(90, 7.0)])
    values[3, 0] = values[40, 4] = np.nan
    texts = [as_csv(values[piece], CODES[piece]) for piece in PIECES]
    texts[2] = as_csv(values[26:, ::-1], CODES[26:], ["x5", "x4", "x3", "x2", "x1"])
    found = validated(tmp_path, *texts, label="class", **settings)

    wanted, codes = values[:, :4].copy(), CODES
    if "missing" in settings:
        wanted[3, 0] = np.nanmedian(wanted[:, 0])
    else:
        wanted, codes = np.delete(wanted, 3, axis=0), np.delete(codes, 3)
    if "transform" in settings:
        wanted /= np.linalg.norm(wanted, axis=1, keepdims=True)
    assert found.plan.features == ["x1", "x2", "x3", "x4"]
    assert_allclose(found.sample.values, wanted)
    assert_allclose(found.summary.within.T @ found.summary.within, textbook_scatters(wanted, codes)[0], atol=1e-10)


def test_merging_uses_the_cached_summaries(tmp_path, monkeypatch):
    calls, original = [], part_summary.summarise_table
    monkeypatch.setattr(part_summary, "summarise_table", lambda *given: calls.append(1) or original(*given))
    validated(tmp_path, *(as_csv(VALUES[piece], CODES[piece]) for piece in PIECES), label="class")
    assert len(calls) == len(PIECES)


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ("a,c,class\n1,2,x\n", "table1.csv does not have the columns of table0.csv: it lacks 'b' and adds 'c'"),
        ("a,b,class\n1,ND,x\n", "Column 'b' holds numbers in table0.csv but text in table1.csv"),
    ],
)
def test_files_that_differ_are_refused_by_name(second, words, tmp_path):
    with pytest.raises(Refusal, match=re.escape(words)):
        validated(tmp_path, "a,b,class\n1,2,x\n3,5,y\n", second, label="class")


def on_a_cluster(folder, *options):
    """The rules of the jobs, each of which must have been submitted."""
    (submit := folder / "submit").write_text('#!/bin/sh\nsh "$1" >>jobs.txt 2>&1 &\necho $!\n')
    submit.chmod(0o755)
    cluster = "--executor", "cluster-generic", "--cluster-generic-submit-cmd", str(submit), "--jobs", "2"
    console = snakemake(folder, *options, *cluster, "--seconds-between-status-checks", "1")
    assert console.count("with external jobid") == len(jobs_in(console))
    return jobs_in(console)


def write_large(path, piece):
    """Spaces after the labels make the file large."""
    padding = " " * (planning.SMALL_FILE_BYTES // len(CODES[piece]))
    path.write_text(as_csv(VALUES[piece], [f"{code}{padding}" for code in CODES[piece]]))


def test_small_neighbours_share_a_part_and_other_files_have_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(planning, "FILES_IN_A_PART", 3)
    for name in ("a", "b", "c", "d", "e", "f", "g", "hosts", "h"):
        (tmp_path / name).touch()
    write_large(tmp_path / "large", PIECES[0])
    sources = [*"abcde", "large", *"fg", "hosts", "h", "absent", "builtin:iris"]
    settings = planning.with_parts("study", checked_settings({"source": sources}), lambda path: path == "hosts")
    assert list(settings["parts"].values()) == [[*"abc"], [*"de"], "large", [*"fg"], *sources[-4:]]


def test_small_files_beside_a_large_one_give_the_whole_and_rerun_exactly(tmp_path):
    def write(name, piece):
        (tmp_path / f"{name}.csv").write_text(as_csv(VALUES[piece], CODES[piece]))

    def assert_result_of(rows):
        make_results(tmp_path, target)
        assert_allclose(numbers(tmp_path / target, "eigenvalue"), textbook_eigenvalues(VALUES[rows], CODES[rows]))
        assert_allclose(restore(tmp_path / "results/study/cache/sample.npz", Sample).values, VALUES[rows])

    write("a", slice(0, 10))
    write("b", slice(10, 11))
    write_large(tmp_path / "z.csv", slice(20, 90))
    write_config(tmp_path, {"study": {"source": "*.csv", "label": "class"}})
    target, again = "results/study/lda/variance.tsv", ["lda", "read", "summarise", "validate"]
    assert_result_of(np.r_[:11, 20:90])
    assert planned(tmp_path, target) == []
    for change, rows in (
        (lambda: write("b", slice(10, 15)), np.r_[:15, 20:90]),
        (lambda: write("c", slice(15, 20)), np.r_[:90]),
        ((tmp_path / "b.csv").unlink, np.r_[:10, 15:90]),
    ):
        change()
        assert planned(tmp_path, target) == again
        assert_result_of(rows)


def test_the_small_file_at_fault_is_named(tmp_path):
    for name, text in (("a", "x,y,class\n1,2,p\n"), ("b", "x,y,kind\n3,5,q\n"), ("c", "x,y,class\n2,7,q\n")):
        (tmp_path / f"{name}.csv").write_text(text)
    write_config(tmp_path, {"study": {"source": "*.csv", "label": "class"}})
    with pytest.raises(AssertionError, match=r"b\.csv: .*'class'"):
        make_results(tmp_path, "results/study/cache/plan.npz")


def test_small_blocks_are_gathered_in_their_order(monkeypatch):
    monkeypatch.setattr("eigenreport.pipeline.rows.FEWEST_CELLS", 40 * 3)
    blocks = list(gathered(Rows.of(VALUES, CODES).where(slice(at, at + 1)) for at in range(90)))
    assert [rows.numbers.tolist() for rows in blocks] == [[*range(1, 41)], [*range(41, 81)], [*range(81, 91)]]
    assert_allclose(np.concatenate([rows.values for rows in blocks]), VALUES)


def test_rows_that_are_written_again_leave_those_before_them(tmp_path):
    first, discarded, second = (pa.record_batch({"x": cells}) for cells in ([1, 2], ["a"] * 99, [0.5]))
    (store := ArrowFile(tmp_path / "rows")).write([first])
    following = ArrowFile(store.path, (tmp_path / "rows").stat().st_size)
    following.write([discarded])
    following.write([second, second])
    assert (list(store), list(following)) == ([first], [second, second])


def test_earlier_datasets_go_first_and_wait_for_no_cores(tmp_path):
    write_config(tmp_path, {name: {"source": "builtin:iris", "label": "class"} for name in ("first", "second")})
    priorities, threads = {"first": [], "second": []}, {}
    for job in without_jobs(tmp_path, "--dry-run").split("rule ")[1:]:
        facts = dict(re.findall(r"(dataset|priority|threads)(?:=|: )(\w+)", job))
        if "dataset" in facts:
            priorities[facts["dataset"]].append(int(facts.get("priority", 0)))
            threads[facts["dataset"], job.partition(":")[0]] = int(facts.get("threads", 1))
    assert min(priorities["first"]) > max(priorities["second"])
    assert (threads["first", "figures"], threads["second", "figures"]) == (1, 2)


def test_on_a_cluster_and_a_new_file_is_the_only_one_read(tmp_path):
    for name, piece in (("b", slice(0, 40)), ("c", slice(40, 70))):
        write_large(tmp_path / f"{name}.csv", piece)
    write_config(tmp_path, {"study": {"source": "*.csv", "label": "class"}})
    target = "results/study/lda/variance.tsv"
    assert jobs_in(run_here(tmp_path, target)) == ["lda", "read", "read", "summarise", "summarise", "validate"]
    assert_allclose(numbers(tmp_path / target, "eigenvalue"), textbook_eigenvalues(VALUES[:70], CODES[:70]))

    (tmp_path / "a.csv").write_text(as_csv(VALUES[70:], CODES[70:]))
    assert on_a_cluster(tmp_path, target) == ["lda", "read", "summarise", "validate"]
    assert_allclose(numbers(tmp_path / target, "eigenvalue"), textbook_eigenvalues(VALUES, CODES))
    (tmp_path / "a.csv").unlink()
    assert planned(tmp_path, target) == ["lda", "validate"]


def test_folds_that_are_spread_over_a_cluster_give_the_same_bytes(tmp_path):
    (plain := tmp_path / "plain").mkdir()
    (plain / "table.csv").write_text(as_csv(VALUES, CODES))
    refitted = {"transform": ["pqn"], "validation": {"folds": 7}}  # each fold learns its own medians
    write_config(plain, {"study": {"source": "table.csv", "label": "class", **refitted}})
    make_results(plain, "results/study/lda/variance.tsv")
    spread, scatter = shutil.copytree(plain, tmp_path / "spread"), ("--set-scatter", "folds=3")

    jobs = on_a_cluster(spread, "results/study/lda/accuracy.json", *scatter)
    assert jobs == ["cross_validate", *3 * ["share_of_folds"]]
    make_results(spread, "results/study/lda/held_out.tsv", *scatter)
    make_results(plain, "results/study/lda/held_out.tsv")
    found, wanted = (contents(folder / "results/study/lda") for folder in (spread, plain))
    assert found == wanted and {"accuracy.json", "held_out.tsv", "ranks.tsv"} <= set(wanted)


def with_a_file_for_each_sample(folder, values=VALUES[::3], sheet_lacks=(), **settings):
    """Files of positions and values, and a sheet of their classes. Returns the dataset's results folder."""
    (folder / "samples").mkdir()
    for at, row in enumerate(values):
        lines = [f"{400 + 10 * position},{value!r}\n" for position, value in enumerate(row.tolist())]
        (folder / f"samples/s{at:02}.csv").write_text("".join(["position,value\n", *lines]))
    listed = [f"s{at:02},{code}\n" for at, code in enumerate(CODES[::3]) if at not in sheet_lacks]
    (folder / "sheet.csv").write_text("".join(["id,class\n", *listed]))
    given = {"source": "samples", "samples": "sheet.csv", "label": "class", "read": {"transpose": True}}
    write_config(folder, {"study": given | settings})
    make_results(folder, "results/study/lda/variance.tsv", "results/study/data/profile.json")
    return folder / "results/study"


def test_files_of_one_sample_are_stacked_and_each_is_still_named(tmp_path):
    values = VALUES[::3].copy()
    values[4], values[7, 1], values[20] = values[3], np.nan, values[19]
    out = with_a_file_for_each_sample(tmp_path, values, rows={"drop": {"id": ["s04"]}})
    (facts,) = out.glob("cache/parts/*.facts.npz")
    assert [part.rows for part in restore(facts, ParsedFiles).parts] == [30]
    used = np.delete(np.arange(30), [4, 7])
    assert_allclose(
        numbers(out / "lda/variance.tsv", "eigenvalue"), textbook_eigenvalues(values[used], CODES[::3][used])
    )
    dropped = {row["id"]: row["place"] for row in read_tsv(out / "data/dropped_rows.tsv")}
    assert dropped == {"s04": "samples/s04.csv, column 2", "s07": "samples/s07.csv, column 2"}
    profile = read_json(out / "data/profile.json")
    assert [file["source"] for file in profile["files"]] == [f"samples/s{at:02}.csv" for at in range(30)]
    (copies,) = (text for text in profile["warnings"] if "identical" in text)
    assert "s19.csv" in copies and "s20.csv" in copies


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sheet_lacks": [11]}, r"samples/s11\.csv: .*'s11'"),
        (
            {"values": np.where(np.arange(30)[:, None] == 12, -1, VALUES[::3]), "transform": ["log"]},
            r"s12\.csv, line 2",
        ),
    ],
)
def test_a_refusal_names_its_file_in_a_stack(options, words, tmp_path):
    with pytest.raises(AssertionError, match=words):
        with_a_file_for_each_sample(tmp_path, **options)
