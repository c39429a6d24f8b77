"""`remove` finds the same column, and the same levels, in every table."""

import io
import json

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
from eigenreport.models.file_format import save_model
from eigenreport.validation.cross_validation import cross_validate

FEATURES = ["x", "y", "z"]
ROWS = np.arange(48)
TABLE = pd.DataFrame(
    {
        "kind": np.array(["a", "b"])[ROWS % 2],
        "name": [f"s{row}" for row in ROWS],
        "batch": np.array(["1", "2", "3"])[ROWS // 16],
        "site": np.array(["north", "south"])[ROWS // 2 % 2],
    }
)
TABLE[FEATURES] = np.random.default_rng(0).normal(size=(48, 3)) + (ROWS % 2 + 4 * (ROWS // 16))[:, None]
CENTRED = TABLE[FEATURES] - TABLE.groupby("batch")[FEATURES].transform("mean")
EXPECTED = list(LinearDiscriminantAnalysis().fit(CENTRED, TABLE.kind).predict(CENTRED))
SETTINGS = {"label": "kind", "id": "name", "transform": [{"remove": 3}]}


def stored_with(folder, model, **fields):
    """The model, as if its file had these fields for the first stage."""
    save_model(model, path := folder / "model.npz")
    arrays = dict(np.load(path))
    description = json.loads(str(arrays["description"]))
    description["stages"] |= {f"0.{name}": value for name, value in fields.items()}
    np.savez(path, **arrays | {"description": json.dumps(description)})
    return eigenreport.load(path)


@pytest.fixture(scope="module")
def model():
    return eigenreport.fit(TABLE, **SETTINGS)


def test_a_position_is_stored_as_a_name(model):
    assert model.preparation.design == {"batch": False}
    assert "effect of batch (3 levels)" in model.preparation.stages[0].sentence()
    assert list(model.predict(TABLE.drop(columns="kind")).predicted) == EXPECTED


def test_folds_remove_the_column_at_a_position(tmp_path):
    dataset = validated(tmp_path, TABLE.to_csv(index=False), **SETTINGS).dataset
    settings = checked_settings(SETTINGS)
    predicted = cross_validate(dataset, dataset.trained(settings).lda, settings).predicted
    for row in ROWS:
        rest = TABLE.drop(row)
        centred = TABLE[FEATURES] - rest.groupby("batch")[FEATURES].mean().loc[TABLE.batch].to_numpy()
        lda = LinearDiscriminantAnalysis(priors=[0.5, 0.5]).fit(centred.drop(row), rest.kind)
        assert "ab"[predicted[row]] == lda.predict(centred.loc[[row]])[0]


def test_a_position_must_be_one_column_in_all_files(tmp_path):
    table = TABLE.assign(batch="run " + TABLE.batch)
    swapped = table[["kind", "name", "site", "batch", *FEATURES]]
    with pytest.raises(Refusal, match="column 3, but the files have 'batch' and 'site' there"):
        validated(tmp_path, table[:24].to_csv(index=False), swapped[24:].to_csv(index=False), **SETTINGS)


def test_the_label_is_refused_by_position_too():
    with pytest.raises(Refusal, match="`remove` names the label 'kind'"):
        eigenreport.fit(TABLE, label="kind", transform=[{"remove": 1}])


def test_a_split_by_position_holds_for_new_tables():
    table = TABLE.assign(batch="run_" + TABLE.batch).rename(columns={"batch": "run"})
    model = eigenreport.fit(table, label="kind", split={3: "run_{batch}"}, transform=[{"remove": "batch"}])
    assert list(model.predict(table.drop(columns="kind")).predicted) == EXPECTED


@pytest.mark.parametrize(
    "columns",
    [["kind", "name", "batch", "site"], ["name", "batch", "site"], ["batch", "site"], ["site", "name", "batch"]],
)
def test_a_model_that_stores_a_position_finds_its_column(tmp_path, model, columns, capsysbinary):
    old, table = stored_with(tmp_path, model, columns=["3"]), TABLE[columns + FEATURES]
    assert list(old.predict(table).predicted) == EXPECTED
    table.to_csv(tmp_path / "new.csv", index=False)
    assert main(["predict", str(tmp_path / "model.npz"), str(tmp_path / "new.csv")]) == 0
    assert list(pd.read_csv(io.BytesIO(capsysbinary.readouterr().out), sep="\t").predicted) == EXPECTED


def test_a_model_that_stores_a_position_takes_new_levels(tmp_path, model):
    table = TABLE.assign(batch="new " + TABLE.batch)
    with pytest.warns(UserWarning, match="has not seen 'new 1'"):
        assert list(stored_with(tmp_path, model, columns=["3"]).predict(table).predicted) == EXPECTED


def test_a_model_that_stores_a_position_does_not_guess(tmp_path, model):
    old, table = stored_with(tmp_path, model, columns=["3"]), TABLE.drop(columns="kind").assign(site=ROWS % 3 + 1)
    with pytest.raises(Refusal, match=r"could be 'batch' or 'site'\. Give the right one the heading '3'"):
        old.predict(table)
    assert list(old.predict(table.rename(columns={"batch": "3"})).predicted) == EXPECTED


@pytest.mark.parametrize(("stored", "given"), [("", ".0"), (".0", ""), (".0", ".00")])
def test_a_level_is_the_same_with_zeros_after_the_point(tmp_path, model, stored, given):
    old = stored_with(tmp_path, model, levels=[[level + stored for level in "123"]])
    lone_rows = TABLE.assign(batch=TABLE.batch + given)[::16]  # an unseen level of one row would get no prediction
    assert list(old.predict(lone_rows).predicted) == EXPECTED[::16]


def test_a_model_that_stores_both_spellings_keeps_them_apart(tmp_path, model):
    old = stored_with(tmp_path, model, levels=[["1", "1.0", "3"]])
    assert list(old.predict(TABLE.replace({"batch": {"2": "1.0"}})).predicted) == EXPECTED


def test_training_joins_spellings_of_a_level_but_not_ids(tmp_path):
    cells = np.array(["1", "1.0", "01", "01", "1.1", "1.1", "1.10", "1.10", "10", "10.00", "100", "100"])[ROWS % 12]
    dataset = validated(tmp_path, TABLE.assign(batch=cells).to_csv(index=False), **SETTINGS).dataset
    levels, values = ROWS % 12 // 2, TABLE[FEATURES]
    expected = values - values.groupby(levels).transform("mean") + values.mean()
    assert_allclose(next(dataset.prepared()).values, expected)
    assert list(pd.factorize(dataset.design.blocks["batch"])[0]) == list(levels)
