"""Reductions compared for a later classifier, and the rivals that share their folds."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eigenreport.pipeline.folds import make_folds
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.training import Recipe
from eigenreport.validation.reductions import compare_reductions
from eigenreport.validation.rivals import Result, compare
from eigenreport.wording.reductions import which_to_take
from eigenreport.wording.rivals import conclusion

CODES = np.arange(90) % 3
FOLDS = make_folds(CODES, None, 3, 0)
NOISE = np.random.default_rng(0).normal(size=(90, 12))


def compared(values):
    return compare(Rows.of(values, CODES), Recipe([*"abc"], scaling="standard"), np.full(3, 1 / 3), FOLDS)


def test_errors_are_those_of_scikit_learn():
    values = (NOISE + 2 * np.eye(3, 12)[CODES]) * np.arange(1, 13)
    _, found = compared(values)
    steps = {("pca", axes): PCA(axes) for axes in range(1, 11)} | {("none", 12): None}
    steps |= {("lda", axes): LinearDiscriminantAnalysis(n_components=axes) for axes in (1, 2)}
    wanted = {}
    for key, step in steps.items():
        pipeline = make_pipeline(StandardScaler(), step, KNeighborsClassifier(5))
        wanted[key] = np.sum(cross_val_predict(pipeline, values, CODES, cv=PredefinedSplit(FOLDS.of_row)) != CODES)
    assert dict(zip(zip(found.methods, found.axes, strict=True), found.errors, strict=True)) == wanted


def test_noise_gets_no_recommendation():
    assert which_to_take(compared(NOISE)[1]).startswith("No reduction can be recommended")


@pytest.mark.parametrize(("errors", "name"), [(4, "1 principal component:"), (5, "2 principal components:")])
def test_the_fewest_axes_within_chance_of_the_best_are_taken(errors, name):
    # Four lost rows and none gained have p = 1/16, and five have 1/32.
    answers = np.column_stack([np.where(np.arange(90) < count, -1, CODES) for count in (errors, 1, 0)])
    sentence = which_to_take(compare_reductions([{"pca": (3, answers)}], CODES, None, "3-fold"))
    assert f"take {name}" in sentence
    assert "100.0% on 3 principal components" in sentence


@pytest.mark.parametrize(("own_part", "failure"), [(1e-4, ""), (0, "singular")])
def test_qda_declines_only_what_is_singular(own_part, failure):
    results, _ = compared(NOISE[:, :1] + own_part * NOISE[:, 1:4] + CODES[:, None])
    assert results[1].failure == failure


@pytest.mark.parametrize(("p_value", "loses"), [(0.4, False), (0.001, True)])
def test_a_curved_rival_must_also_beat_logistic_regression(p_value, loses):
    results = [
        Result("LDA", 30, 0.7, 0.7, np.nan, ""),
        Result("QDA", 3, 0.97, 0.97, 1e-6, "", p_value),
        Result("logistic regression", 4, 0.96, 0.96, 1e-6, ""),
    ]
    assert conclusion(results).startswith("A linear boundary loses") == loses
