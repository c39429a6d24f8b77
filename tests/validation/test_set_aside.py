"""A test set's result wherever it is shown, and what Methods says of the design."""

import html
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import console_of, findings_of, write_config
from in_process import drawing_only, make_results, planned
from scipy import stats

from eigenreport.checks.design.doubt import Doubt, Outcome
from eigenreport.config.checking import checked_settings
from eigenreport.figures.axes.new_rows import new_rows
from eigenreport.wording.bibliography import Bibliography
from eigenreport.wording.methods_text import methods_text

PATIENT, VISIT = np.divmod(np.arange(72), 4)
ARM = PATIENT % 3
SHARED = "18 of 18 rows share a value of 'patient' with fitted rows"
COMMON = {"source": "table.csv", "label": "arm", "figures": {"formats": ["svg"], "dpi": 50}}
BY_VISIT = COMMON | {"rows": {"test": {"visit": "V3"}}, "validation": {"group": "patient"}}
DATASETS = {
    "shared": BY_VISIT | {"predict": {"again": "table.csv"}},
    "apart": COMMON
    | {"source": "moved.csv", "rows": {"test": {"site": ["S4", "S5"]}}, "transform": [{"remove": ["site"]}]}
    | {"validation": {"group": "site"}},
}
DISMISSED = BY_VISIT | {"validation": {"group": "patient", "dismiss": ["test_set"]}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Three clear arms, with one patient of each at a site. In moved.csv, arm 'c' is like 'b' at the last two sites."""
    folder = tmp_path_factory.mktemp("set_aside")
    noise = np.random.default_rng(0).normal(size=(72, 3))
    described = {"arm": np.array(list("abc"))[ARM], "patient": [f"P{code}" for code in PATIENT]}
    described |= {"visit": [f"V{code}" for code in VISIT], "site": [f"S{code}" for code in PATIENT // 3]}
    for name, like in {"table": ARM, "moved": np.where((ARM == 2) & (PATIENT >= 12), 1, ARM)}.items():
        table = pd.DataFrame(noise + 15 * np.eye(3)[like], columns=["x", "y", "z"])
        table.assign(**described).to_csv(folder / f"{name}.csv", index=False)
    write_config(folder, DATASETS)
    with drawing_only(new_rows):
        make_results(folder)
    (folder / "console.txt").write_text(console_of(folder, "--cores", "2"), "utf-8")
    return folder


def words(path, section=""):
    page = path.read_text("utf-8")
    page = re.search(section, page, re.S)[0] if section else page
    return " ".join(html.unescape(re.sub(r"<(script|style).*?</\1>|<[^>]*>", " ", page, flags=re.S)).split())


def scored(folder, dataset, table="test"):
    return json.loads((folder / f"results/{dataset}/predictions/{table}.accuracy.json").read_text("utf-8"))


OVERVIEW, PREDICTIONS, METHODS = 'class="overview".*?</dl>', 'id="predictions".*?</details>', "<blockquote>.*?</bl"


def test_a_test_set_that_shares_groups_is_suspect_wherever_it_is_shown(folder):
    page, figure = folder / "results/shared/report.html", folder / "results/shared/figures/lda_new_test.svg"
    assert scored(folder, "shared")["verdict"] == "suspect"
    places = [words(page, OVERVIEW), words(page, PREDICTIONS).split("True classes")[-2], words(figure)]
    for text in [*places, words(folder / "results/index.html"), words(folder / "console.txt")]:
        assert SHARED in text and "rows.test: {'patient'" in text
    assert "not an independent test" in words(page, METHODS)


def test_a_table_to_predict_that_shares_groups_only_warns(folder):
    assert scored(folder, "shared", "again")["verdict"] == "separate"
    assert "Warning: In table.csv, 72 of 72 rows share a value of 'patient'" in words(folder / "console.txt")


def test_the_interval_allows_for_groups(folder):
    expected = stats.binomtest(18, 18).proportion_ci()  # 72 rows, all right, of 18 patients
    assert scored(folder, "shared", "again")["accuracy_interval"] == pytest.approx(expected)
    assert scored(folder, "apart")["allows_for_groups"]


def test_a_class_that_the_test_set_misses_stands_beside_the_verdict(folder):
    assert scored(folder, "apart")["verdict"] != "suspect"
    overview, console = words(folder / "results/apart/report.html", OVERVIEW), words(folder / "console.txt")
    for text in (overview, console, words(folder / "results/index.html")):
        assert "On the 24 test rows, accuracy is 66.7%" in text and "Class 'c' is never recognised" in text
    for text in (overview, console):
        assert "In cross-validation, the classes separate" in text and "others on unseen rows" not in text


def test_levels_that_are_centred_on_their_own_rows_are_stated(folder):
    methods = words(folder / "results/apart/report.html", METHODS)
    assert "centred on its own rows" in methods and "future samples" in methods and "likewise centred" in methods
    assert "centred on its own rows" in findings_of(folder / "results/apart").validated["note"]
    assert "own rows" not in words(folder / "results/shared/report.html", METHODS)


def methods_of(findings, **given):
    versions = dict.fromkeys(["eigenreport", "Python", "numpy", "snakemake", "scikit-learn"], "1")
    return " ".join(methods_text(findings, checked_settings(given), versions, Bibliography()))


def test_methods_says_whether_the_filters_saw_a_class(folder):
    findings = findings_of(folder / "results/shared")
    by_rsd = {"max_rsd": {"percent": 20, "among": {"arm": "a"}}}
    assert "used no class labels" in methods_of(findings, filter={"max_missing": 0.5})
    assert "no class labels" not in methods_of(findings, filter=by_rsd)
    findings.plan = replace(findings.plan, left_out_by_class=["u", "v"])
    assert "removed 2 variables by the variation within a fitted class" in methods_of(findings, filter=by_rsd)


def test_methods_names_the_doubt_and_those_that_were_dismissed(folder):
    findings = findings_of(folder / "results/shared")
    failed = [Outcome([Doubt(name)], False, is_dismissed=name == "totals") for name in ("totals", "batch")]
    findings.accuracy = replace(findings.accuracy, outcomes=failed)
    methods = methods_of(findings)
    assert "artefact of a batch effect" in methods and "config" not in methods
    assert "row totals that differ between the classes; we set that doubt aside" in methods


def test_only_the_test_set_waits_for_the_cross_validation(tmp_path, folder):
    write_config(tmp_path, {"shared": DATASETS["shared"] | {"source": str(folder / "table.csv")}})
    (tmp_path / "table.csv").write_bytes((folder / "table.csv").read_bytes())
    assert "cross_validate" not in planned(tmp_path, "results/shared/predictions/again.tsv")
    assert "predict" not in planned(tmp_path, "results/shared/lda/accuracy.json")


def test_the_doubt_can_be_dismissed_and_that_is_said(tmp_path, folder):
    write_config(tmp_path, {"known": DISMISSED | {"source": str(folder / "table.csv")}})
    make_results(tmp_path, "results/known/model.npz", "results/known/lda/accuracy.json")
    console = console_of(tmp_path, "results/known/predictions/test.accuracy.json", "--cores", "2")
    figures = scored(tmp_path, "known")
    assert figures["verdict"] == "separate" and SHARED in figures["dismissed"]
    assert "`validation.dismiss` sets that doubt aside" in console
