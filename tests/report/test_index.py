"""Which datasets the index holds comparable, from results that are written by hand."""

import json
import re

import pandas as pd
import pytest

from eigenreport.config.checking import checked_settings
from eigenreport.report.index import write_index

ROWS = {"id": "abcdef", "class": "ppqqrr", "predicted": "pppppp", "fold": "121212"}
SCORES = {"verdict": "overlap", "accuracy": 0.62, "accuracy_interval": [0.5, 0.7], "baseline": 0.4, "method": "2-fold"}


def dataset(folder, rows=ROWS, file="one", test_ids="", **settings):
    for name in ("data", "lda", "predictions"):
        (folder / name).mkdir(parents=True)
    table = pd.DataFrame({name: list(cells) for name, cells in rows.items()})
    table.to_csv(folder / "lda/held_out.tsv", sep="\t", index=False)
    classes = table["class"].value_counts().to_dict()
    contents = {
        "data/profile.json": {"rows": len(table), "features": ["x"], "classes": classes, "files": [{"sha256": file}]},
        "lda/accuracy.json": SCORES | {"rows": len(table), "auc": 0.777},
        "predictions/test.accuracy.json": SCORES
        | {"headline": "Tested.", "is_lower": False, "accuracy": 0.55, "auc": 0.666},
    }
    for name, content in contents.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "predictions/test.tsv").write_text("\n".join(["id", *test_ids]))
    return checked_settings({"label": "class", "rows": {"test": {"set": "later"}}} | settings)


def index_rows(folder, datasets):
    write_index(folder, datasets, list(datasets), {}, folder / "index.html")
    rows = re.findall(r"<tr>.*?</tr>", (folder / "index.html").read_text("utf-8"), re.S)[1:]
    return [" ".join(re.sub(r"<[^>]*>|&#39;", "", row).replace("&nbsp;", " ").split()) for row in rows]


@pytest.mark.parametrize(
    ("change", "word"),
    [
        ({"rows": ROWS | {"predicted": "qqqqqq", "fold": "212121", "class": "xxyyzz"}}, "Yes, with two."),
        ({"rows": {name: cells[:4] for name, cells in ROWS.items()}}, "Not with two: other classes."),
        ({"rows": ROWS | {"class": "ppqqqq"}}, "Not with two: other classes."),
        ({"rows": ROWS | {"id": "abcdeg"}}, "Not with two: other rows."),
        ({"rows": ROWS | {"fold": "122112"}}, "Not with two: other folds."),
        ({"test_ids": "x"}, "Only in cross-validation with two: other test rows."),
        ({"file": "another"}, "No: the others read other files."),
    ],
)
def test_a_comparison_takes_the_same_rows_classes_and_folds(tmp_path, change, word):
    datasets = {"one": dataset(tmp_path / "one"), "two": dataset(tmp_path / "two", **change)}
    assert word in index_rows(tmp_path, datasets)[0]
    assert ("Not all of these" in (tmp_path / "index.html").read_text("utf-8")) != word.startswith("Yes")


def test_only_the_settings_that_differ_are_shown_with_their_values(tmp_path):
    datasets = {
        "one": dataset(tmp_path / "one", transform=[{"top_variance": 500}], figures={"dpi": 50}),
        "two": dataset(tmp_path / "two", transform=[{"top_variance": 50}], lda={"rank": 1}),
        "unrelated": dataset(tmp_path / "unrelated", file="another", scaling="none"),
    }
    one, two, unrelated = index_rows(tmp_path, datasets)
    assert one.endswith("3 classes: p (2), q (2), r (2) transform: [{top_variance: 500}] lda.rank: not set")
    assert two.endswith("(2) transform: [{top_variance: 50}] lda.rank: 1")
    assert unrelated.endswith("(2) scaling: none")
    assert re.search(r"62\.0%.*AUC 0\.777.*55\.0%.*AUC 0\.666", one)


def test_a_clearly_lower_accuracy_comes_first(tmp_path):
    datasets = {"one": dataset(tmp_path / "one")}
    changes = {"lda/accuracy.json": {"grouped_accuracy": 0.123}, "predictions/test.accuracy.json": {"is_lower": True}}
    for name, change in changes.items():
        path = tmp_path / "one" / name
        path.write_text(json.dumps(json.loads(path.read_text()) | change))
    (row,) = index_rows(tmp_path, datasets)
    assert row.index("Tested.") < row.index("in cross-validation") and re.search(r"[\d.]+%", row)[0] == "12.3%"


@pytest.mark.parametrize("verdict", ["suspect", "no_evidence", "too_small", "overlap"])
def test_a_verdict_that_claims_nothing_has_its_reason(tmp_path, verdict):
    datasets, path = {"one": dataset(tmp_path / "one")}, tmp_path / "one/lda/accuracy.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"verdict": verdict, "warning": "The reason."}))
    assert ("The reason." in index_rows(tmp_path, datasets)[0]) == (verdict != "overlap")
