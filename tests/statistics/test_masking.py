"""The robust screen, and what it says of outliers that hide each other."""

import re

import numpy as np
import pytest
import yaml
from helpers import IRIS, as_csv, validated
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from eigenreport.methods.pca import fit_pca
from eigenreport.methods.robust import robust_distances, spatial_median
from eigenreport.methods.scaling import fit_scaler
from eigenreport.statistics.pca.masking import screen, stand_apart
from eigenreport.wording.outliers import masking_warnings, screen_summary


def screened(folder, content, **settings):
    study = validated(folder, content, **settings)
    dataset, sample = study.dataset, study.sample
    pca = fit_pca(dataset.summary, fit_scaler(dataset.summary, "standard"), 2)
    result = screen(sample, dataset.design, pca, "standard", dataset.plan.classes)
    return result, masking_warnings(result, sample)


def with_cluster(rows, features, shifted):
    values = np.random.default_rng(0).normal(size=(rows, features))
    values[:shifted] += 8
    return values


@pytest.mark.parametrize("features", [1, 5, 200])
def test_a_hidden_cluster_is_named_and_the_setting_removes_it(features, tmp_path):
    table = as_csv(with_cluster(40, features, 7), ["a"] * 40)
    result, (warning,) = screened(tmp_path, table, ignore=["class"])
    assert len(result.hiding) == 7
    drop = yaml.safe_load(re.search(r"`rows.drop: (.*)`", warning)[1])
    assert drop == {"id": list("1234567")}
    result, warnings = screened(tmp_path, table, ignore=["class"], rows={"drop": drop})
    assert result.classes[0].size == 33 and not warnings


def test_a_class_or_one_odd_subject_is_no_hidden_cluster(tmp_path):
    values = with_cluster(100, 4, 20)
    assert not screened(tmp_path, as_csv(values, ["a"] * 20 + ["b"] * 80), label="class")[1]
    subjects = as_csv(values, ["odd"] * 20 + [f"s{at // 4}" for at in range(80)])
    assert screened(tmp_path, subjects, ignore=["class"])[1]
    assert not screened(tmp_path, subjects, validation={"group": "class"})[1]


@pytest.mark.parametrize("settings", [{"label": 5}, {"ignore": [5]}])
def test_iris_gets_no_warning(settings, tmp_path):
    result, warnings = screened(tmp_path, IRIS, **settings)
    assert result.classes and not warnings


def test_it_records_what_it_leaves_out(tmp_path):
    values = with_cluster(60, 3, 0)
    values[20:50] = 1
    labels = ["a"] * 20 + ["tied"] * 30 + ["small"] * 7 + [""] * 3
    result, _ = screened(tmp_path, as_csv(values, labels), label="class")
    assert [one.size for one in result.classes] == [20]
    assert (result.too_small, result.too_tied, result.too_many, result.skips_unlabelled) == (1, 1, 0, True)


def test_few_clean_rows_are_flagged():
    tables = np.random.default_rng(0).normal(size=(8, 80, 6))
    assert np.mean([robust_distances(values).excess > 1 for values in tables]) <= 0.03


def test_the_page_names_rows_beyond_a_gap_and_not_a_skewed_tail(tmp_path):
    values = np.exp(0.5 * np.random.default_rng(0).normal(size=(300, 4)))
    values[6] = 100
    table = as_csv(values, ["a"] * 300)
    result, _ = screened(tmp_path, table, ignore=["class"])
    assert len(result.flagged) > 10 and [row.id for row in result.apart] == ["7"]
    said = screen_summary(result, validated(tmp_path, table, ignore=["class"]).sample)["sentence"]
    assert "1 of 300 rows from the bulk (7)" in said


def test_the_spatial_median():
    values = with_cluster(30, 3, 5)
    least = minimize(lambda centre: np.linalg.norm(values - centre, axis=1).sum(), np.zeros(3))
    assert_allclose(spatial_median(values), least.x, atol=1e-3)


def test_a_tail_is_not_apart():
    assert not stand_apart(np.geomspace(0.01, 5, 100)).any()
    assert stand_apart(np.r_[np.linspace(0, 1.2, 95), np.linspace(3, 4, 5)]).sum() == 5
