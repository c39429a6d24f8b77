"""The `init` command, use as a module, and the scikit-learn estimators."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import DATA, cases, numbers, snakemake
from in_process import drawing_only, make_results, without_jobs
from numpy.testing import assert_allclose
from sklearn import decomposition, discriminant_analysis
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets
from eigenreport.estimators import LDA, PCA


@parametrize_with_checks([PCA(), LDA()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_pipeline_agrees_with_scikit_learns():
    values, codes = load_wine(return_X_y=True)
    ours = make_pipeline(PCA(0.9, scaling="standard"), LDA(priors=[0.2, 0.3, 0.5])).fit(values, codes)
    lda = discriminant_analysis.LinearDiscriminantAnalysis(priors=[0.2, 0.3, 0.5])
    theirs = make_pipeline(StandardScaler(), decomposition.PCA(0.9), lda).fit(values, codes)
    assert_allclose(np.abs(ours[0].transform(values)), np.abs(theirs[:2].transform(values)), atol=1e-10)
    assert_allclose(ours[1].explained_variance_ratio_, lda.explained_variance_ratio_)
    assert list(ours.predict(values)) == list(theirs.predict(values))
    assert_allclose((whole := PCA(scaling="pareto").fit(values)).inverse_transform(whole.transform(values)), values)


def test_init_describes_a_table_and_never_overwrites(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = pd.read_csv(DATA / "numerics/base.csv").rename(columns={"class": "no"})
    table.assign(tag=[f"s{at}" for at in range(60)], dose=[10, 20] * 30).to_excel("my: study #1.xlsx", index=False)
    config = Path("config/config.yaml")
    assert main(["init", "my: study #1.xlsx", "--label", "nope"]) == 1 and not config.exists()

    assert main(["init", "my: study #1.xlsx", "--label", "no"]) == 0
    said = capsys.readouterr().out
    assert "a (20), b (20), c (20)" in said and "whole numbers occur in 'dose'" in said
    settings = checked_datasets(yaml.safe_load(written := config.read_text()))["my_study_1"]
    assert (settings["source"], settings["label"], settings["id"]) == (["my: study #1.xlsx"], "no", "tag")
    assert main(["init", "my: study #1.xlsx"]) == 1 and config.read_text() == written


@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_import_nothing_heavy(option):
    program = f"from eigenreport.cli import main; main([{option!r}])"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", program], capture_output=True, text=True, check=True
    )
    assert "eigenreport" in done.stdout
    assert not any(f" {name}\n" in done.stderr for name in ("numpy", "snakemake", "yaml"))


HOST = """
import eigenreport

rule table:
    output: "made.csv"
    shell: "cp {base} {{output}}"

module report:
    snakefile: eigenreport.SNAKEFILE
    config: {{"datasets": {{"study": {{"source": "made.csv", "label": "class", "figures": {{"formats": []}}}}}}}}
    {placement}

use rule * from report as report_*

rule everything:
    default_target: True
    input: rules.report_all.input
"""


@pytest.mark.parametrize(
    ("placement", "results"),
    [('pathvars: results="analysis", logs="analysis/logs"', "analysis"), ('prefix: "sub"', "sub/results")],
)
def test_as_a_module_with_its_own_results_folder(placement, results, tmp_path):
    (host := tmp_path / "Snakefile").write_text(HOST.format(base=DATA / "numerics/base.csv", placement=placement))
    snakemake(tmp_path, target := f"{results}/study/lda/variance.tsv", snakefile=host)
    wanted = cases("numerics")["base"]["expect"]["lda_eigenvalue"]
    assert_allclose(numbers(tmp_path / target, "eigenvalue"), wanted)
    assert "Nothing to be done" in without_jobs(tmp_path, "--dry-run", target, snakefile=host)
    with drawing_only():
        make_results(tmp_path, snakefile=host)
    assert (tmp_path / results / "study/report.html").exists() and not (tmp_path / "results").exists()


def test_none_means_what_it_does_in_scikit_learn():
    values, codes = load_wine(return_X_y=True)
    assert_allclose(
        PCA(scaling=None).fit(values).explained_variance_,
        decomposition.PCA().fit(values).explained_variance_,
        rtol=1e-6,
    )
    assert LDA(priors=None, shrinkage=None).fit(values, codes).score(values, codes) == 1
