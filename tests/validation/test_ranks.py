"""`lda.rank` and the errors by rank, against refits by SciPy's generalised eigensolver."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy
from helpers import DATA, gaussian_classes, iris, stream, textbook_scatters
from numpy.testing import assert_allclose, assert_array_equal

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.crosscheck.lda import check_lda
from eigenreport.design.design import Design
from eigenreport.estimators import LDA
from eigenreport.figures.classes.regions import regions_in
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.folds import make_folds
from eigenreport.pipeline.training import Recipe, train
from eigenreport.statistics.interpretation import classification_functions
from eigenreport.validation import ranks
from eigenreport.validation.cross_validation import CrossValidation, plan_folds
from eigenreport.validation.ranks import Ranks, with_test_rows
from eigenreport.wording.classifier import rank_conclusion, rank_warnings

VALUES, CODES = gaussian_classes(1, 50, 6, 4, gap=0.6)
SHARES = np.bincount(CODES) / len(CODES)


def posteriors(values, codes, new, rank, priors=SHARES, shrinkage=0.0):
    present = np.unique(codes)
    own_priors = priors[present] / priors[present].sum()
    within, between = textbook_scatters(values, codes, own_priors)
    within = (1 - shrinkage) * within + shrinkage * np.diag(np.diag(within))
    axes = scipy.linalg.eigh(between, within / (len(codes) - len(present)))[1][:, ::-1][:, :rank]
    means = np.array([values[codes == code].mean(axis=0) for code in present])
    distances = scipy.spatial.distance.cdist(new @ axes, means @ axes, "sqeuclidean")
    result = np.zeros((len(new), len(priors)))
    result[:, present] = scipy.special.softmax(np.log(own_priors) - distances / 2, axis=1)
    return result


def held_out(values, codes, folds, *options):
    result = np.zeros((len(codes), codes.max() + 1))
    for fold in np.unique(folds):
        is_held = folds == fold
        result[is_held] = posteriors(values[~is_held], codes[~is_held], values[is_held], *options)
    return result


def fitted(values=VALUES, codes=CODES, **lda):
    recipe = Recipe.of(checked_settings({"lda": lda}), list("abcde")[: codes.max() + 1])
    return train(recipe, stream(values, codes))


def trial(values, codes, folds="loo", **lda):
    fit, validation = fitted(values, codes, **lda), {"folds": folds, "seed": 0}
    return CrossValidation(
        plan_folds(stream(values, codes), fit.lda, fit.recipe, Design(codes), validation, by_rank=True)
    ), fit.lda


@pytest.mark.parametrize("rank", [None, 2])
@pytest.mark.parametrize(
    ("features", "folds", "options"),
    [
        (6, "loo", {}),
        (3, "loo", {"priors": {"a": 1, "b": 2, "c": 3, "d": 4, "e": 1}}),
        (6, 5, {}),
        (6, 5, {"select": 6}),
        (110, 5, {"shrinkage": 0.3}),
    ],
    ids=["closed form", "few features", "summaries", "refits", "wide"],
)
def test_every_kind_of_fold_uses_its_own_leading_axes(features, folds, options, rank):
    values, codes = gaussian_classes(1, 50, features, 4, gap=1.5 / features**0.5)
    codes[0] = 4  # a class that one fold lacks
    tried, lda = trial(values, codes, folds, **options, **({"rank": rank} if rank else {}))
    axes = len(lda.eigenvalues)
    expected = [
        held_out(values, codes, tried.folds.of_row, count, lda.priors, options.get("shrinkage", 0))
        for count in range(1, axes + 1)
    ]
    errors = [np.sum(at_rank.argmax(axis=1) != codes) for at_rank in expected]
    assert_array_equal(tried.rank_tally.ranks.errors, errors)
    evidence = tried.rows.read(slice(0, 50)).log_joint
    assert_allclose(scipy.special.softmax(evidence, axis=1), expected[(rank or axes) - 1], atol=1e-9)


@pytest.mark.parametrize("features", [8, 110])
def test_the_inner_folds_use_the_rank(features):
    values, codes = gaussian_classes(2, 48, features, 4, gap=0.6)
    tuning = fitted(values, codes, select="auto", shrinkage=0.3, rank=1).reduced_lda.tuning
    folds = make_folds(codes, None, 5, 0).of_row
    expected = held_out(values, codes, folds, 1, np.full(4, 0.25), 0.3).argmax(axis=1)
    assert_allclose(tuning.accuracy[-1], np.mean(expected == codes))


def test_python_the_model_file_and_the_functions_use_the_rank(tmp_path):
    expected = posteriors(VALUES, CODES, VALUES, 2)
    eigenreport.fit(VALUES, CODES, lda={"rank": 2}, components=1).save(tmp_path / "model.npz")
    model = eigenreport.load(tmp_path / "model.npz")
    assert_allclose(model.predict(VALUES).filter(like="posterior"), expected)
    assert_allclose(LDA(rank=2).fit(VALUES, CODES).predict_proba(VALUES), expected)
    functions = classification_functions(model.lda, False)
    assert_allclose(scipy.special.softmax(VALUES @ functions[:-1] + functions[-1], axis=1), expected)


@pytest.mark.parametrize("version", [1, 2])
def test_earlier_models_classify_on_all_axes(version, tmp_path):
    model = eigenreport.load(DATA / f"model_v{version}.npz")
    assert model.lda.classifying_axes == 2
    model.save(tmp_path / "model.npz")
    assert np.load(tmp_path / "model.npz")["format_version"] == 3
    pd.testing.assert_frame_equal(eigenreport.load(tmp_path / "model.npz").predict(iris()[0]), model.predict(iris()[0]))


@pytest.mark.parametrize("rank", [0, 4, 1.5, None])
def test_a_model_with_an_impossible_rank_is_refused(rank, tmp_path):
    path = tmp_path / "model.npz"
    eigenreport.fit(VALUES, CODES).save(path)
    arrays = dict(np.load(path))
    np.savez(path, **arrays | {"description": json.dumps(json.loads(str(arrays["description"])) | {"lda_rank": rank})})
    with pytest.raises(Refusal, match="damaged"):
        eigenreport.load(path)


@pytest.mark.parametrize("shrinkage", [0, 0.3])
def test_the_diff_matches_and_would_catch_an_ignored_rank(shrinkage, monkeypatch):
    lda = fitted(rank=2, shrinkage=shrinkage).lda
    assert {check.verdict for check in check_lda(VALUES, CODES, lda)[0]} == {"match"}
    monkeypatch.setattr(Lda, "classifying_weights", Lda.axis_weights)
    assert check_lda(VALUES, CODES, lda)[0][-1].verdict == "mismatch"


def test_the_regions_of_one_discriminant_are_upright_bands():
    frame = np.array([[-9.0, -9], [9, -9], [9, 9], [-9, 9]])
    corners = np.vstack(regions_in(frame, fitted(rank=1).lda, [0, 1]))
    assert_allclose(np.abs(corners[:, 1]), 9)


def test_test_rows_are_scored_as_their_accuracy_is():
    new, codes = gaussian_classes(1, 50, 6, 4, gap=0.9)
    new[0, 0], codes[1] = np.nan, -1  # a gap, and a class that the fit lacks
    counted = with_test_rows(Ranks(np.zeros(3, int)), fitted().lda, [(new, codes)])
    errors = [np.sum(posteriors(VALUES, CODES, new[1:], rank).argmax(axis=1) != codes[1:]) for rank in (1, 2, 3)]
    assert (counted.test_rows, list(counted.test_errors)) == (49, errors)


def test_the_sentence_warns_of_choosing_by_these_errors():
    lda, counted = fitted().lda, Ranks(np.array([20, 11, 9]), 50, classifier_errors=9)  # the margin is 2.7
    said = rank_conclusion(counted, lda)
    assert said.startswith("The first 2 of the 3") and "11 errors in 50 held-out rows against 9 for all" in said
    assert "too hopeful, and only new rows" in said
    tested = replace(counted, test_errors=np.array([9, 7, 5]), test_rows=30)
    assert "30 test rows it is 7 against 5" in rank_conclusion(tested, lda)
    assert "hopeful" not in rank_conclusion(replace(counted, errors=np.array([20, 15, 9])), lda)
    assert replace(counted, design_effect=20).enough == 1
    assert rank_warnings(counted, replace(lda, rank=1)) and not rank_warnings(counted, replace(lda, rank=2))


def test_many_rows_are_sampled_and_the_sentence_says_so(monkeypatch):
    monkeypatch.setattr(ranks, "MOST_ROWS", 200)
    tried, lda = trial(*gaussian_classes(0, 300), folds=5)
    assert "a seeded sample of 200 held-out rows" in rank_conclusion(tried.rank_tally.ranks, lda)


def test_infinite_axes_have_no_order():
    values = np.column_stack([VALUES, CODES == 0, CODES == 1])
    tried, lda = trial(values, CODES, folds=3)
    assert "have no order" in rank_conclusion(tried.rank_tally.ranks, lda)
    with pytest.warns(UserWarning) as caught:
        eigenreport.fit(values, CODES, lda={"rank": 1})
    assert any("arbitrary" in str(warning.message) for warning in caught)


def test_a_rank_above_the_axes_uses_them_all():
    with pytest.warns(UserWarning, match="only 3 discriminants"):
        model = eigenreport.fit(VALUES, CODES, lda={"rank": 9})
    assert_allclose(model.predict(VALUES).filter(like="posterior"), posteriors(VALUES, CODES, VALUES, 3))


def test_a_version_3_model_opens_whole():
    """The fixture is UCI Iris with `lda.rank: 1`, and a categorical `bed` that alternates by row."""
    values, codes = iris()
    is_odd = np.arange(150) % 2
    frame = pd.DataFrame(values, columns=["sepal_length", "sepal_width", "petal_length", "petal_width"])
    predicted = eigenreport.load(DATA / "model_v3.npz").predict(frame.assign(bed=np.where(is_odd, "odd", "even")))
    coded = np.column_stack([values, is_odd])
    assert_allclose(
        predicted.filter(like="posterior"), posteriors(coded, codes, coded, 1, np.full(3, 1 / 3)), atol=1e-9
    )


def test_groups_widen_the_standard_error_that_decides_the_rank():
    """With 20 errors in 100 rows it is 4, and 8 where four rows are worth one."""
    counted = Ranks(np.array([27, 20]), rows=100)
    assert (counted.enough, replace(counted, design_effect=4).enough) == (2, 1)
