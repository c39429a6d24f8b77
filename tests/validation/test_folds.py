"""Folds that subtract, share a factorisation or run side by side give what plain refits give; and their cost."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import gaussian_classes
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.impute import SimpleImputer
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from eigenreport.cli.init.starter import CONFIG, start
from eigenreport.config.checking import checked_settings
from eigenreport.design.design import Design, numbered
from eigenreport.methods.downdating import TallTable
from eigenreport.methods.ranks import classes_on_leading
from eigenreport.methods.summary import summarise
from eigenreport.pipeline.preparation import OutsideDomain
from eigenreport.pipeline.rows import Held, Rows
from eigenreport.pipeline.training import Recipe, train
from eigenreport.result_files.storage import restore, save
from eigenreport.validation.cross_validation import CrossValidation, plan_folds
from eigenreport.validation.folds.one_fold import FoldShare
from eigenreport.validation.folds.shortcuts import held_out


def plan(values, codes, cells=None, **given):
    settings, cells = checked_settings(given), cells or {}
    rows = Held(replace(Rows.of(values, codes), design=cells))
    recipe = Recipe.of(settings, [str(code) for code in range(codes.max() + 1)])
    design = Design(codes, blocks={name: numbered(own) for name, own in cells.items()})
    return plan_folds(rows, train(recipe, rows).lda, recipe, design, settings["validation"], by_rank=True)


def table_with_gaps(kind):
    values, codes = gaussian_classes(0, 60, 10)
    random = np.random.default_rng(1)
    values[random.random(values.shape) < 0.05] = np.nan
    if kind == "collinear":
        values[:, 1] = 1 - values[:, 0]
    if kind == "constant":
        values[:, 2] = np.where(np.isnan(values[:, 2]), np.nan, 0.1)
    if kind == "one row alone varies":
        values[:, 3] = np.arange(60) == 7
    if kind == "outlier":
        values[5, 4] = 1e7
    return values + (1e6 if kind == "offset" else 0), codes


@pytest.mark.parametrize("missing", ["mean", "median"])
@pytest.mark.parametrize("kind", ["plain", "collinear", "constant", "one row alone varies", "outlier", "offset"])
def test_leaving_one_out_with_gaps_and_components_is_sklearns_pipeline(kind, missing):
    values, codes = table_with_gaps(kind)
    trial = CrossValidation(plan(values, codes, missing=missing, scaling="none", lda={"reduce": {"pca": 4}}))
    lda = LinearDiscriminantAnalysis(priors=np.bincount(codes) / 60)
    pipeline = make_pipeline(SimpleImputer(strategy=missing), PCA(4, svd_solver="full"), lda)
    assert_array_equal(trial.predicted, cross_val_predict(pipeline, values, codes, cv=LeaveOneOut()))


@pytest.mark.parametrize("kind", ["plain", "collinear", "constant", "offset"])
def test_a_summary_less_some_rows_has_the_others_means_and_scatter(kind):
    values, codes = table_with_gaps(kind)
    gaps, held = np.isnan(values), np.isin(np.arange(60), [3, 4, 30])
    whole, own = np.nanmedian(values, axis=0), np.nanmedian(values[~held], axis=0)
    summary = TallTable(np.where(gaps, whole, values), codes, 3, gaps).without(held, own - whole)
    classes = pd.DataFrame(np.where(gaps, own, values)[~held]).groupby(codes[~held])
    residuals = (classes.obj - classes.transform("mean")).to_numpy()
    assert_allclose(summary.class_means, classes.mean(), rtol=1e-12, atol=1e-12)
    assert_allclose(summary.within.T @ summary.within, residuals.T @ residuals, atol=1e-6)


@pytest.mark.parametrize(("kind", "row"), [("one row alone varies", 7), ("outlier", 5)])
def test_no_row_is_subtracted_that_holds_nearly_all_of_a_columns_scatter(kind, row):
    values, codes = table_with_gaps(kind)
    table = TallTable(np.nan_to_num(values), codes, 3, np.isnan(values))
    assert table.without(np.arange(60) == row, np.zeros(10)) is None


def test_one_factorisation_gives_the_lda_of_each_number_of_leading_columns():
    values, codes = gaussian_classes(2, 400, 6)
    priors, summary = np.array([0.6, 0.3, 0.1]), summarise(values[:60], codes[:60], 3)
    found = classes_on_leading(summary, priors, values[60:], range(1, 7))
    for width, classes in enumerate(found, 1):
        training = pd.DataFrame(values[:60, :width]).groupby(codes[:60])
        residuals = (training.obj - training.transform("mean")).to_numpy()
        gaps = values[60:, None, :width] - training.mean().to_numpy()
        distances = np.einsum("ikp,pq,ikq->ik", gaps, np.linalg.inv(residuals.T @ residuals / 57), gaps)
        assert_array_equal(classes, np.argmax(np.log(priors) - distances / 2, axis=1))
    assert classes_on_leading(summarise(values[:, [0, 1, 0]], codes, 3), priors, values[:, :3], [3]) is None


def as_bytes(blocks):
    return [[np.asarray(value).tobytes() for value in vars(rows).values()] for rows in blocks]


@pytest.mark.parametrize(
    ("features", "given"),
    [(8, {"lda": {"select": 3}}), (8, {"transform": [{"top_variance": 4}]}), (200, {}), (8, {})],
    ids=["subtracted", "refitted", "wide", "closed form"],
)
def test_the_bytes_depend_neither_on_the_cores_nor_on_the_jobs(features, given, tmp_path):
    task = plan(*gaussian_classes(0, 45, features), **given).task
    with threadpool_limits(1):
        alone = as_bytes(held_out(task))
        assert as_bytes(held_out(task, workers=2)) == alone
        for share in range(50):  # more jobs than folds
            save(tmp_path / f"{share}.npz", FoldShare(list(held_out(task, share=(share, 50)))))
    assert as_bytes(rows for at in range(50) for rows in restore(tmp_path / f"{at}.npz", FoldShare).blocks) == alone


def test_a_refusal_comes_back_from_another_process():
    values, codes = gaussian_classes(0, 45, 4)
    values = np.exp(values)
    task = plan(values, codes, transform=["pqn", "log2"]).task
    values[9, 2] = -1
    with pytest.raises(OutsideDomain, match="In row 10"):
        list(held_out(task, workers=2))


def test_probabilities_by_subtracting_are_those_of_refits():
    values, codes = table_with_gaps("collinear")
    task = plan(values, codes, missing="mean", lda={"reduce": {"pls": 3}}).task
    refitting = replace(task, recipe=replace(task.recipe, priors=task.lda.priors))
    for rows in held_out(task):
        (refitted,) = refitting.by_refitting(np.arange(60) == rows.positions[0])
        assert_allclose(softmax(rows.log_joint, axis=1), softmax(refitted.log_joint, axis=1), atol=1e-10)


def levels(rows, count):
    return np.array([f"b{at % count}" for at in range(rows)], object)


TUNED = {"select": "auto", "reduce": {"pls": "auto"}}


@pytest.mark.parametrize(
    ("rows", "given", "cells", "method"),
    [
        (1500, {"lda": TUNED}, {}, "leave-one-out"),
        (9000, {"lda": TUNED}, {}, "5-fold"),  # each fit is tiny, but there are 200,000 of them
        (1500, {"lda": TUNED | {"shrinkage": 0.2}}, {}, "5-fold"),
        (2000, {"transform": [{"remove": ["a"]}]}, {"a": 900}, "leave-one-out"),
        (2000, {"transform": [{"remove": ["a", "b"]}]}, {"a": 900, "b": 7}, "5-fold"),
    ],
)
def test_auto_counts_each_fits_fixed_cost_and_the_levels(rows, given, cells, method):
    cells = {name: levels(rows, count) for name, count in cells.items()}
    assert plan(*gaussian_classes(0, rows, 20), cells, **given).task.folds.scheme.name == method


@pytest.mark.parametrize(("rows", "is_slow"), [(40, False), (900, True)])
def test_init_writes_ten_folds_where_one_at_a_time_is_slow(rows, is_slow, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values, codes = gaussian_classes(0, rows, 20)
    pd.DataFrame(values).add_prefix("x").assign(kind=np.array(list("abc"))[codes]).to_csv("t.csv", index=False)
    start({"source": "t.csv", "label": "kind", "lda": TUNED})
    assert ("validation: {folds: 10}" in CONFIG.read_text()) == is_slow
