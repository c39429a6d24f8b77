"""`adjust` against least squares on the whole design matrix, from the file to new rows."""

import io

import numpy as np
import pandas as pd
import pytest
from helpers import validated
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.cli import main
from eigenreport.config.checking import checked_settings
from eigenreport.pipeline.rows import joined
from eigenreport.validation.cross_validation import cross_validate

RANDOM, ROWS, FEATURES = np.random.default_rng(0), np.arange(40), ["x", "y", "z"]
TABLE = pd.DataFrame(
    {
        "kind": np.array(["a", "b"])[ROWS % 2],
        "age": RANDOM.permutation(40) + 20.5,
        "site": np.array(["north", "south", "west"])[ROWS % 3],
    }
)
TABLE[FEATURES] = RANDOM.normal(size=(40, 3)) + np.outer(TABLE.age, [0.1, -0.2, 0]) + (ROWS % 2 + ROWS % 3)[:, None]
SETTINGS = {"label": "kind", "transform": [{"adjust": ["age", "site"]}]}


def adjusted(training=ROWS, columns=("age", "site")):
    design, values = pd.get_dummies(TABLE[list(columns)], drop_first=True).to_numpy(float), TABLE[FEATURES].to_numpy()
    design = design - design[training].mean(axis=0)
    return values - design @ np.linalg.lstsq(design[training], values[training], rcond=None)[0]


def study(folder, table=TABLE, csv=None, **settings):
    return validated(folder, table.to_csv(index=False, **csv or {}), **SETTINGS | settings)


def prepared(found):
    return joined(found.dataset.prepared).values


def with_age(cell, table=TABLE):
    return table.assign(age=table.age.astype(object).mask(ROWS == 3, cell))


@pytest.mark.parametrize(
    ("changed", "columns", "meant"),
    [
        ({}, ["age", "site"], ["age", "site"]),
        ({}, [3, 2, "age"], ["age", "site"]),
        ({}, "age", ["age"]),
        ({}, "site", ["site"]),
        ({"age": TABLE.age + 1e14}, ["age", "site"], ["age", "site"]),
        ({"age": TABLE.age * 1e-90}, ["age", "site"], ["age", "site"]),
        ({"other": 12 * TABLE.age + 3}, ["age", "other", "site"], ["age", "site"]),
        ({"other": ROWS % 3}, ["age", "other", "site"], ["age", "site"]),
        ({"other": 0.1}, ["age", "other"], ["age"]),
        ({"other": np.where(ROWS % 2, 0.1 + 0.2, 0.3)}, ["age", "other"], ["age"]),
    ],
)
def test_it_is_the_least_squares_fit(tmp_path, changed, columns, meant):
    found = study(tmp_path, TABLE.assign(**changed), features=FEATURES, transform=[{"adjust": columns}])
    assert_allclose(prepared(found), adjusted(columns=meant), atol=1e-9)


def test_its_columns_are_no_features_and_reach_the_design(tmp_path):
    found = study(tmp_path)
    assert found.plan.features == FEATURES and list(found.dataset.design.blocks) == ["site"]
    assert_allclose(found.dataset.design.slopes["age"], TABLE.age)
    assert "age (a slope) and site (3 levels)" in found.plan.preparation.stages[0].sentence()
    assert found.profile["warnings"] == []


def test_numbers_are_read_as_their_own_file_writes_them(tmp_path):
    european = {"sep": ";", "decimal": ","}
    assert_allclose(prepared(study(tmp_path, csv=european, read={"decimal": ","})), adjusted())
    TABLE[["age", "site"]].rename_axis("name").to_csv(sheet := tmp_path / "sheet.csv", **european)
    table = TABLE.drop(columns=["age", "site"]).assign(name=ROWS)
    found = study(tmp_path, table, id="name", samples={"source": str(sheet), "read": {"decimal": ","}})
    assert_allclose(prepared(found), adjusted())
    model = eigenreport.fit(TABLE, **SETTINGS, read={"decimal": ","})
    assert model.preparation.design == {"age": True, "site": False}
    assert model.predict(TABLE).predicted.notna().all()


@pytest.mark.parametrize(("cell", "markers"), [("", []), ("NA", []), (-99, ["-99"]), ("lost", {"age": ["lost"]})])
def test_a_gap_is_refused_and_its_row_can_be_dropped(tmp_path, cell, markers):
    with pytest.raises(Refusal, match=r"line 5: `adjust` needs each row to have a value of 'age'.*rows\.drop"):
        study(tmp_path, with_age(cell), read={"missing_values": markers})
    found = study(tmp_path, with_age(cell), read={"missing_values": markers}, rows={"drop": {"age": cell}})
    assert_allclose(prepared(found), adjusted(ROWS != 3)[ROWS != 3])


def test_refusals(tmp_path):
    with pytest.raises(Refusal, match="`adjust` names the label"):
        study(tmp_path, transform=[{"adjust": "kind"}])
    with pytest.raises(Refusal, match=r"gets a slope instead\. This one holds '>89'"):
        study(tmp_path, with_age(">89"))
    with pytest.raises(Refusal, match="line 5, 'age' holds 'pool'"):
        study(tmp_path, with_age("pool"), rows={"project": {"age": "pool"}})
    with pytest.raises(Refusal, match="Under `adjust`"):
        study(tmp_path, transform=[{"remove": "age"}])


@pytest.mark.parametrize(
    ("transform", "cells", "said"),
    [
        ("remove", np.repeat(np.arange(30, 46), [1, 2, 3, 4] * 4), "name it under `adjust`"),
        ("remove", np.repeat(np.arange(1, 17), [1, 2, 3, 4] * 4), None),  # batches
        ("remove", 1001 + 7 * (ROWS // 2), None),  # pairs
        ("adjust", ["?!", "?!", *ROWS[2:] // 2], "since it holds '?!'"),
    ],
)
def test_a_quantity_that_is_taken_as_levels(tmp_path, transform, cells, said):
    found = study(tmp_path, TABLE.assign(age=cells), transform=[{transform: "age"}])
    texts = [text for text in found.profile["warnings"] if "takes 'age' as" in text]
    assert [said in text for text in texts] == ([True] if said else [])


def test_a_covariate_that_follows_the_class():
    table = TABLE.assign(age=TABLE.age + 30 * (ROWS % 2))
    share = np.corrcoef(table.age, ROWS % 2)[0, 1] ** 2
    with pytest.warns(UserWarning, match=f"`adjust` names 'age', which is confounded.* {share:.0%} of"):
        eigenreport.fit(table, **SETTINGS)


def test_each_fold_fits_its_own_slopes(tmp_path):
    wanted = []
    for row in ROWS:
        values, rest = adjusted(row != ROWS), row != ROWS
        wanted += [LinearDiscriminantAnalysis().fit(values[rest], ROWS[rest] % 2).predict(values[[row]])[0]]
    dataset, settings = study(tmp_path).dataset, checked_settings(SETTINGS)
    assert list(cross_validate(dataset, dataset.trained(settings).lda, settings).predicted) == wanted


def test_new_rows(tmp_path, capsys):
    eigenreport.fit(TABLE[:30], label="kind", transform=[{"adjust": [2, 3]}]).save(path := tmp_path / "model.npz")
    model, values, new = eigenreport.load(path), adjusted(ROWS[:30]), tmp_path / "new.csv"
    assert_allclose(model.predict(TABLE)[["PC1", "PC2"]], model.pca.scores(values), atol=1e-9)
    assert model.predict(TABLE[:0]).empty
    with pytest.raises(Refusal, match="'age' holds 'old', where `adjust` needs a number"):
        model.predict(with_age("old"))
    with pytest.raises(Refusal, match=r"adjust.*'age'"):
        model.predict(TABLE.drop(columns="age"))

    with_age("NA").iloc[:, ::-1].to_csv(new, index=False)
    assert main(["predict", str(path), str(new)]) == 0
    scores = pd.read_csv(io.StringIO(capsys.readouterr().out), sep="\t").PC1
    assert_allclose(scores, np.where(ROWS == 3, np.nan, model.pca.scores(values)[:, 0]), atol=1e-5)


def test_a_new_level_is_centred_after_the_slope():
    model = eigenreport.fit(TABLE, **SETTINGS)
    with pytest.warns(UserWarning, match="has not seen 'east'"):
        scores = model.predict(with_age(np.nan).assign(site="east", age=lambda table: table.age + 50)).PC1
    assert scores.isna().sum() == 1 and scores.mean() == pytest.approx(0, abs=1e-9)
