"""Several files give the result of one."""

import re
import shutil

import numpy as np
import pytest
from helpers import (
    as_csv,
    contents,
    gaussian_classes,
    jobs_in,
    numbers,
    snakemake,
    textbook_eigenvalues,
    textbook_scatters,
    validated,
    write_config,
)
from in_process import make_results, planned
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal
from eigenreport.dataset import part_summary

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


def test_on_a_cluster_and_a_new_file_is_the_only_one_read(tmp_path):
    for name, piece in (("b", slice(0, 40)), ("c", slice(40, 70))):
        (tmp_path / f"{name}.csv").write_text(as_csv(VALUES[piece], CODES[piece]))
    write_config(tmp_path, {"study": {"source": "*.csv", "label": "class"}})
    target = "results/study/lda/variance.tsv"
    assert on_a_cluster(tmp_path, target) == ["lda", "read", "read", "summarise", "summarise", "validate"]
    assert_allclose(numbers(tmp_path / target, "eigenvalue"), textbook_eigenvalues(VALUES[:70], CODES[:70]))

    (tmp_path / "a.csv").write_text(as_csv(VALUES[70:], CODES[70:]))
    assert planned(tmp_path, target) == ["lda", "read", "summarise", "validate"]
    snakemake(tmp_path, target)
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
