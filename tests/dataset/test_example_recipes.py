"""The example configs, from their data to a whole study, and `like`, by which they share settings."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import ROOT, contents, read_tsv, validated
from in_process import make_results
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_datasets

EXAMPLES = ROOT / "config" / "examples"
RECIPES = sorted(path.stem for path in EXAMPLES.glob("*.yaml") if "examples/data/" in path.read_text())


def test_like_merges_mappings_and_replaces_lists():
    datasets = yaml.safe_load(
        """
        c: {like: b, filter: , source: other.csv}
        a: {source: a.csv, sha256: %s, transform: [sum, log], lda: {priors: equal}, filter: {max_missing: 0}}
        b: {like: a, transform: [snv], lda: {shrinkage: 0.1}}
    """
        % ("a" * 64)
    )
    c, a, b = checked_datasets({"datasets": datasets}).values()
    assert b == a | {"transform": ["snv"], "lda": {"priors": "equal", "shrinkage": 0.1}}
    assert c["lda"] == b["lda"] and not {"filter", "sha256"} & set(c)
    for datasets, words in (
        ({"a": {"like": "b"}, "b": {"like": "a"}}, "circle"),
        ({"iris": {"like": "irsi"}}, "mean 'iris'"),
    ):
        with pytest.raises(Refusal, match=words):
            checked_datasets({"datasets": datasets})


def test_the_examples_data_are_what_the_script_makes(tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "make_data.py", tmp_path], check=True)
    assert contents(tmp_path) == contents(EXAMPLES / "data")


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_is_in_the_manual_and_draws_no_doubt(recipe, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (EXAMPLES / f"{recipe}.yaml").read_text()
    assert text.partition("datasets:\n")[2] in (ROOT / "docs/recipes.md").read_text("utf-8")
    for settings in checked_datasets(yaml.safe_load(text)).values():
        found = validated(tmp_path, ROOT / settings.pop("source")[0], **settings)
        assert [text for text in found.profile["warnings"] if not text.startswith("Filled")] == []


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    (folder / "config").symlink_to(ROOT / "config")
    settings = yaml.safe_load((EXAMPLES / "metabolomics.yaml").read_text())["datasets"]["metabolomics"]
    settings["rows"]["test"] = {"id": [f"inj{at}" for at in range(31, 41)]}
    (folder / "run.json").write_text(
        json.dumps({"datasets": {"study": settings | {"figures": {"formats": [], "dpi": 60}}}})
    )
    make_results(folder, "--configfile", "run.json")
    return folder / "results/study"


def test_a_whole_study(examples):
    table = pd.read_csv(EXAMPLES / "data/metabolomics.csv", index_col=0).drop(columns="group")
    fitted, pools = table[:30], table[40:46]
    kept = table.columns[(fitted.isna().mean() <= 0.2) & (pools.std() / pools.mean() <= 0.2)]
    filled = table[kept].fillna(fitted[kept].min() / 2)
    logs = np.log10(filled.div((filled / filled[:30].median()).median(axis=1), axis=0))
    scaled = (logs - logs[:30].mean()) / logs[:30].std(ddof=0)
    scores = scaled @ np.linalg.svd(scaled[:30])[2][:2].T
    for name, rows in (
        ("pca/scores", slice(30)),
        ("predictions/test", slice(30, 40)),
        ("predictions/projected", slice(40, 46)),
    ):
        found = pd.read_csv(examples / f"{name}.tsv", sep="\t", index_col=0)
        assert list(found.index) == list(table.index[rows])
        assert_allclose(found[["PC1", "PC2"]].abs(), scores[rows].abs())
    assert [row["id"] for row in read_tsv(examples / "data/dropped_rows.tsv")] == ["inj47", "inj48"]
    assert {row["feature"] for row in read_tsv(examples / "data/dropped_features.tsv")} == set(
        table.columns.difference(kept)
    )
    page = (examples / "report.html").read_text("utf-8")
    tightness = (scores[40:46].var().sum() / scores[:30].var().sum()) ** 0.5
    for words in (
        f"spread <b>{tightness:.0%}</b>",
        "We set aside 10 observations",
        "figure-preparation",
        "applied once",
    ):
        assert words in page
