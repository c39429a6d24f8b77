"""`fit`, `load` and `predict`."""

import io
import pickle
import re

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import (
    DATA,
    IRIS,
    as_csv,
    gaussian_classes,
    iris,
    textbook_eigenvalues,
    write_config,
)
from in_process import make_results
from numpy.testing import assert_allclose

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.cli import main

NAMES = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
FRAME = pd.read_csv(IRIS, names=[*NAMES, "species"])
VERSION_1 = DATA / "model_v1.npz"


def predicted_by_command(capsysbinary, *arguments):
    assert main(["predict", *map(str, arguments)]) == 0
    return pd.read_csv(io.BytesIO(capsysbinary.readouterr().out), sep="\t", dtype={"id": str})


def test_fit_takes_arrays_and_frames():
    for model in (
        eigenreport.fit(*iris()),
        eigenreport.fit(FRAME, label="species"),
        eigenreport.fit(FRAME, FRAME.species),
    ):
        assert_allclose(model.lda.eigenvalues, [32.2719577997, 0.2775668638])
        assert_allclose(model.pca.ratios[:2], [0.7277, 0.2303], atol=5e-5)
    assert eigenreport.fit(FRAME).lda.eigenvalues.size == 0


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        (FRAME.astype(object).replace(7.9, "<LOD"), {}, "row 132, column 'sepal_length', '<LOD'"),
        (FRAME.replace(7.9, np.inf), {}, "row 132, column 'sepal_length' is infinite"),
        (FRAME.replace(7.9, np.nan), {"missing": "error"}, "row 132"),
        (FRAME.replace(7.9, 0), {"transform": "log"}, "row 132, column 'sepal_length': `log`"),
        (FRAME, {"y": [1, 2]}, "one label for each"),
        (FRAME, {"scalng": "none"}, "Did you mean 'scaling'?"),
        (np.ones(5), {}, "two-dimensional"),
        (np.ones((5, 2)), {}, "No feature varies"),
        (iris()[0] * 1e200, {}, "Change its unit"),
    ],
)
def test_fit_refuses(table, options, words):
    with pytest.raises(Refusal, match=re.escape(words)):
        eigenreport.fit(table, **options)


def test_fit_warns_of_dropped_rows_and_shrinkage():
    with pytest.warns(UserWarning, match="Dropped 1 of 150"):
        eigenreport.fit(FRAME.replace(7.9, np.nan), label="species")
    with pytest.warns(UserWarning, match="shrinkage"):
        eigenreport.fit(*gaussian_classes(0, 12, 30))


def test_a_missing_column_is_refused_by_name(tmp_path, capsys):
    FRAME.drop(columns="sepal_width").to_csv(tmp_path / "new.csv")
    assert main(["predict", str(VERSION_1), str(tmp_path / "new.csv")]) == 1
    assert "lacks 1 feature of the model: 'sepal_width'" in capsys.readouterr().err


def test_a_row_outside_the_transforms_domain_spares_the_others(tmp_path, capsysbinary, caplog):
    FRAME.replace(7.9, 0).to_csv(tmp_path / "new.csv", index=False)
    found = predicted_by_command(capsysbinary, VERSION_1, tmp_path / "new.csv")
    assert (len(found), list(found.id[found.predicted.isna()])) == (150, ["132"])
    assert "first line 133: they have values that `log` is not defined for" in caplog.text


def test_a_model_of_a_headerless_file_reads_its_like(iris_run, capsysbinary):
    found = predicted_by_command(capsysbinary, iris_run / "results/iris/model.npz", IRIS)
    assert list(found.id[found.predicted != FRAME.species]) == [
        "71",
        "84",
        "134",
    ]  # the three that every textbook lists


def test_three_ways_to_predict_agree(tmp_path, capsysbinary):
    values, codes = gaussian_classes(0, 70, gap=3)
    table = pd.read_csv(io.StringIO(as_csv(values + 30, np.array(["a", "b", "c"])[codes])))
    table = table.assign(name=[f"s{at}" for at in range(70)])
    new = table[60:].iloc[:, ::-1].assign(extra="x")
    new.loc[61, "x2"], new.loc[62, "x3"] = np.nan, 30_000
    table[:60].to_csv(tmp_path / "old.csv", index=False)
    new.to_csv(tmp_path / "new.csv", index=False, sep=";")
    settings = {"source": "old.csv", "label": "class", "id": "name", "transform": ["log"]}
    write_config(tmp_path, {"study": settings | {"predict": {"batch_2": "new.csv"}}})
    make_results(tmp_path, "results/study/predictions/batch_2.tsv")
    assert b"no prediction" in capsysbinary.readouterr().err

    model = tmp_path / "results/study/model.npz"
    by_workflow = pd.read_csv(tmp_path / "results/study/predictions/batch_2.tsv", sep="\t", dtype={"id": str})
    pd.testing.assert_frame_equal(by_workflow, predicted_by_command(capsysbinary, model, tmp_path / "new.csv"))
    in_python = eigenreport.load(model).predict(new)
    assert_allclose(in_python.iloc[:, 3:], by_workflow[in_python.columns[3:]])
    for found in (by_workflow, in_python):
        assert list(found.id) == list(new.name)
        assert list(found.predicted.isna()) == list(found.atypical.isna()) == list(new.x2.isna())
        assert list(found.predicted)[3:] == list(new["class"])[3:] and list(found.atypical)[2]


@pytest.mark.parametrize(
    ("extra", "options", "warning"),
    [
        (7.0, {"transform": ["sum"]}, "constant: 'extra'"),
        (np.nan, {"missing": "mean", "transform": ["sum"]}, "empty: 'extra'"),
    ],
)
def test_fit_leaves_out_the_columns_that_the_workflow_does(extra, options, warning):
    table, (values, codes) = FRAME.assign(extra=extra), iris()
    with pytest.warns(UserWarning, match=warning):
        model = eigenreport.fit(table, label="species", components=4, **options)
    shares = values / values.sum(axis=1, keepdims=True)
    assert model.features == NAMES
    assert_allclose(model.lda.eigenvalues, textbook_eigenvalues(shares[:, :3], codes))
    assert_allclose(model.pca.eigenvalues, np.linalg.eigvalsh(np.corrcoef(shares.T))[:0:-1] * 150 / 149)
    as_array = model.predict(table.drop(columns="species").to_numpy())
    assert list(as_array.predicted) == list(model.predict(FRAME).predicted)


def test_a_constant_column_without_effect_keeps_its_row_in_the_loadings():
    assert list(eigenreport.fit(FRAME.assign(extra=7.0)).pca.loadings[4]) == [0, 0]


@pytest.mark.parametrize("kind", [pa.table, pl.from_pandas, lambda frame: frame.to_records(index=False)])
def test_any_data_frame_is_matched_by_name(kind):
    model = eigenreport.fit(kind(FRAME), label="species")
    wrong = model.predict(kind(FRAME.iloc[:, ::-1])).predicted != FRAME.species
    assert list(np.flatnonzero(wrong) + 1) == [71, 84, 134]
    with pytest.raises(Refusal, match="lacks 1 feature"):
        model.predict(kind(FRAME.iloc[:, 1:]))


def test_boolean_columns_are_left_out_aloud_or_analysed_on_request():
    table = FRAME.assign(wide=FRAME.sepal_width > 3)
    with pytest.warns(UserWarning, match="Boolean: 'wide'"):
        assert eigenreport.fit(table).features == NAMES
    assert eigenreport.fit(table, features=["wide", "petal_width"]).pca.mean[0] == pytest.approx(67 / 150)


@pytest.mark.parametrize("labels", [np.array([10, 2, -1]), np.array([0.5, 1.0, 2.0]), np.array(["a", "b", "c"])])
def test_labels_come_back_as_text_or_in_their_own_type(labels, tmp_path):
    values, codes = iris()
    eigenreport.fit(values, labels[codes]).save(tmp_path / "model.npz")
    model = eigenreport.load(tmp_path / "model.npz")
    assert isinstance(model.predict(values).predicted[0], str)
    assert np.sum(model.predict_labels(values) == labels[codes]) == 147


@pytest.mark.filterwarnings("ignore:With .* features")
@pytest.mark.parametrize("features", [4, 60])
def test_a_model_can_be_pickled(features):
    values, codes = gaussian_classes(0, 30, features)
    model = eigenreport.fit(values + 50, codes, transform=["log"], missing="median")
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(model)).predict(values + 50), model.predict(values + 50))


@pytest.mark.filterwarnings("ignore:With .* features")
def test_too_few_rows_give_no_limit_and_say_so(tmp_path):
    values = np.random.default_rng(0).normal(size=(4, 50))
    eigenreport.fit(values, [0, 0, 1, 2]).save(tmp_path / "model.npz")
    with pytest.warns(UserWarning, match="too few training rows"):
        found = eigenreport.load(tmp_path / "model.npz").predict(values)
    assert found.atypical.isna().all() and list(found.predicted) == ["0", "0", "1", "2"]


def test_a_row_of_nothing_but_gaps_keeps_its_place():
    new = FRAME[NAMES].copy()
    new.loc[1] = np.nan
    assert list(eigenreport.fit(FRAME, label="species").predict(new[:3]).predicted.isna()) == [False, True, False]
