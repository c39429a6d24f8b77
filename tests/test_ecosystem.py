"""The `init` command, and use as a module."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from helpers import DATA, ROOT, cases, numbers
from in_process import drawing_only, make_results, run_here, without_jobs
from numpy.testing import assert_allclose

from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets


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


USE_SKLEARN = {"compare_classifiers", "diff", "outliers"}
SCRIPTS = {path.stem for path in (ROOT / "scripts").glob("*.py")}


@pytest.mark.parametrize(
    ("scripts", "unwanted"),
    [
        ({"download", "index", "scale", "verify", "workbook"}, {"pandas", "scipy.special"}),
        (SCRIPTS - USE_SKLEARN - {"figures"}, {"jsonschema", "matplotlib", "scipy.optimize", "scipy.stats", "sklearn"}),
    ],
)
def test_scripts_start_without_libraries_that_they_may_not_need(scripts, unwanted):
    program = "import runpy, sys; [runpy.run_path(path) for path in sys.argv[1:]]; print(*sys.modules)"
    paths = [ROOT / "scripts" / f"{name}.py" for name in scripts]
    loaded = subprocess.check_output([sys.executable, "-c", program, *paths], text=True).split()
    assert "eigenreport.job.runner" in loaded and not unwanted.intersection(loaded)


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
    run_here(tmp_path, target := f"{results}/study/lda/variance.tsv", snakefile=host)
    wanted = cases("numerics")["base"]["expect"]["lda_eigenvalue"]
    assert_allclose(numbers(tmp_path / target, "eigenvalue"), wanted)
    assert "Nothing to be done" in without_jobs(tmp_path, "--dry-run", target, snakefile=host)
    with drawing_only():
        make_results(tmp_path, snakefile=host)
    assert (tmp_path / results / "study/report.html").exists() and not (tmp_path / "results").exists()
