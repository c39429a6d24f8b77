"""The verdict, held-out scores, selection and reduction, and what SPSS users look for."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy
from helpers import gaussian_classes, iris, stream, validated
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import softmax
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eigenreport
from eigenreport.config.checking import checked_settings
from eigenreport.design.design import Design
from eigenreport.design.shuffles import Shuffles
from eigenreport.methods.pls import fit_pls
from eigenreport.methods.rotation import rotate
from eigenreport.methods.summary import summarise
from eigenreport.pipeline.folds import make_folds
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.training import Recipe, train
from eigenreport.validation.accuracy import interval
from eigenreport.validation.auc import areas_under_roc
from eigenreport.validation.cross_validation import CrossValidation, plan_folds
from eigenreport.validation.permutation import permutation_test
from eigenreport.validation.rivals import compare
from eigenreport.validation.verdict import verdict_on
from eigenreport.wording.rivals import conclusion

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def recipe_of(codes, **given):
    return Recipe.of(checked_settings(given), list("abcdefgh")[: codes.max() + 1])


def tried(values, codes, **given):
    """The trial, and each row's held-out posteriors and scores."""
    recipe, rows = recipe_of(codes, **given), stream(values, codes, 1000)
    trial = CrossValidation(
        plan_folds(rows, train(recipe, rows).lda, recipe, Design(codes), checked_settings(given)["validation"])
    )
    _, evidence, scores = trial.rows.read(slice(0, len(codes)))
    return trial, softmax(evidence, axis=1), scores


def verdict(values, codes, permutations=199, **given):
    test, found = permutation_test(values, Design(codes), permutations, 0), tried(values, codes, **given)[0].accuracy()
    return verdict_on(replace(found, permutation=test))


def noise(rows, features, classes=2, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, features)), np.arange(rows) % classes


def test_each_verdict():
    assert verdict(*iris()).name == "separate"
    values, codes = noise(160, 8, 8)
    twins = verdict(values + 12 * np.eye(8)[np.minimum(codes, 6)], codes)
    assert twins.name == "overlap"
    values, codes = noise(6, 50)
    assert verdict(values + 9 * codes[:, None], codes).name == "too_small"
    values, codes = noise(24, 1000)
    assert verdict(values, codes).name == verdict(values, codes, 0).name == "no_evidence"
    values[:, 0] += 30 * codes
    assert verdict(values, codes).name == "separate"


@pytest.mark.parametrize("permutations", [0, 99])
def test_noise_is_seldom_called_a_difference(permutations):
    claims = sum(verdict(*noise(24, 4, seed=seed), permutations).claims_a_difference for seed in range(150))
    assert claims <= stats.binom.ppf(0.99, 150, 0.05)


def test_arrangements_by_counting():
    def arrangements(codes, groups):
        return Shuffles.of(Design(codes, groups)).arrangements

    assert arrangements(np.repeat([0, 1], 3), None) == 10 and arrangements(np.repeat([0, 1], [3, 4]), None) == 35
    assert arrangements(np.repeat([0, 1], 6), np.arange(12) // 2) == 10
    assert arrangements(np.tile([0, 1], 4), np.arange(8) // 2) == 8


def test_a_count_that_is_level_by_chance_does_not_decide():
    values, codes = noise(6, 400)
    values[:, :60] += 5 * codes[:, None]
    values[:, -1] = [0, 1, 0, 1, 0, 1]
    assert np.isfinite(eigenreport.fit(values, codes).lda.eigenvalues).all()
    values[:, -1] = [0, 1, 0, 1, 0, 0]  # level in the fold that leaves out the last row, which it would misplace
    assert tried(values, codes)[0].accuracy().errors == 0


@pytest.mark.parametrize(
    ("features", "lda"), [(4, {}), (4, {"shrinkage": 0.3}), (90, {}), (12, {"select": 3})], ids=str
)
def test_held_out_scores_are_those_of_refits_turned_by_their_centroids(features, lda):
    values, codes = gaussian_classes(1, 27, features, 3)
    lda, whole = lda | {"priors": "equal"}, eigenreport.fit(values, codes, lda=lda | {"priors": "equal"}).lda
    _, posteriors, scores = tried(values, codes, lda=lda)
    for row in range(0, 27, 4):
        refit = eigenreport.fit(np.delete(values, row, 0), np.delete(codes, row), lda=lda).lda
        turn, _ = scipy.linalg.orthogonal_procrustes(refit.centroids, whole.centroids)
        assert_allclose(scores[[row]], refit.scores(values[[row]]) @ turn, atol=1e-7)
        assert_allclose(posteriors[[row]], refit.posteriors(values[[row]]), atol=1e-8)


@pytest.mark.parametrize("lda", [{}, {"select": 10}, {"select": "auto"}, {"reduce": {"pls": 2}}], ids=str)
def test_held_out_scores_overlap_on_noise_and_part_on_an_effect(lda):
    values, codes = noise(60, 2000)

    def gap(values):
        scores = tried(values, codes, lda=lda, validation={"folds": 10})[2][:, 0]
        trained = eigenreport.fit(values, codes, lda=lda).lda.centroids[:, 0]
        return roc_auc_score(codes, scores * np.sign(trained[1] - trained[0]))

    assert gap(values) < 0.7
    values[:, :100] += 2.5 * codes[:, None]
    assert gap(values) > 0.93


@pytest.mark.parametrize(
    ("lda", "stages"), [({"select": 4}, [SelectKBest(k=4)]), ({"reduce": {"pca": 3}}, [StandardScaler(), PCA(3)])]
)
def test_stages_are_learned_inside_the_folds_as_in_a_scikit_learn_pipeline(lda, stages):
    values, codes = gaussian_classes(2, 36, 40, 3, gap=0.35)
    theirs = make_pipeline(*stages, LinearDiscriminantAnalysis(priors=np.ones(3) / 3))
    trial, _, _ = tried(values, codes, lda=lda)
    assert list(trial.predicted) == list(cross_val_predict(theirs, values, codes, cv=LeaveOneOut()))
    assert trial.accuracy().errors > 0


def test_a_rows_label_cannot_reach_its_own_prediction_even_under_auto():
    values, codes = gaussian_classes(3, 30, 25, 2, gap=0.5)
    lda, flipped = {"select": "auto", "reduce": {"pls": 1}, "priors": "equal"}, np.r_[1 - codes[0], codes[1:]]
    assert_allclose(tried(values, codes, lda=lda)[1][0], tried(values, flipped, lda=lda)[1][0])


def test_auto_prefers_the_simplest_of_equal_choices():
    values, codes = noise(40, 300)
    values[:, 7] += 20 * codes
    fit = train(recipe_of(codes, lda={"select": "auto"}), stream(values, codes))
    assert list(fit.reduced_lda.reduction.stages[0].kept) == [7] and fit.reduced_lda.tuning.accuracy[
        1
    ] == pytest.approx(1)


def test_pls_and_vip_against_scikit_learn():
    values, codes = gaussian_classes(4, 40, 15, 3)
    ours = fit_pls(summarise(values, codes, 3), values.std(axis=0), 4)
    theirs = PLSRegression(4, scale=False, tol=1e-28, max_iter=9999).fit(values / values.std(axis=0), np.eye(3)[codes])
    assert_allclose(np.abs(ours.rotation), np.abs(theirs.x_rotations_), atol=1e-6)
    explained = np.sum(theirs.x_scores_**2, axis=0) * np.sum(theirs.y_loadings_**2, axis=0)
    assert_allclose(ours.vip, np.sqrt(15 * theirs.x_weights_**2 @ explained / explained.sum()), atol=1e-6)


def test_a_reduced_model_survives_its_file(tmp_path):
    values, codes = gaussian_classes(5, 30, 60, 3)
    model = eigenreport.fit(values, codes, lda={"select": 20, "reduce": {"pls": 3}})
    model.save(tmp_path / "model.npz")
    pd.testing.assert_frame_equal(eigenreport.load(tmp_path / "model.npz").predict(values), model.predict(values))


def test_areas_and_intervals():
    odds, codes = noise(50, 3, 3)
    odds = odds.round()  # with ties
    assert_allclose(areas_under_roc(odds, codes), [roc_auc_score(codes == at, odds[:, at]) for at in range(3)])
    for right in (0, 7, 20):
        assert_allclose(interval(np.array(right), np.array(20)), stats.binomtest(right, 20).proportion_ci(), atol=1e-9)


def test_other_classifiers_show_a_curved_boundary():
    values, codes = noise(120, 2)
    values *= 1 + 4 * codes[:, None]
    folds, priors = make_folds(codes, None, 3, 0), np.array([0.5, 0.5])
    results, _ = compare(Rows.of(values, codes), recipe_of(codes), priors, folds)
    theirs = cross_val_predict(
        QuadraticDiscriminantAnalysis(priors=priors), values, codes, cv=PredefinedSplit(folds.of_row)
    )
    assert results[1][:2] == ("QDA", np.sum(theirs != codes))
    assert conclusion(results).startswith("A linear boundary loses")


def test_rotations():
    loadings = np.random.default_rng(0).normal(size=(9, 2))
    unit, angles = loadings / np.linalg.norm(loadings, axis=1, keepdims=True), np.linspace(0, np.pi / 2, 20001)
    turns = np.array([[np.cos(angles), -np.sin(angles)], [np.sin(angles), np.cos(angles)]]).transpose(2, 0, 1)
    best = loadings @ turns[np.var((unit @ turns) ** 2, axis=1).sum(axis=1).argmax()]
    assert_allclose(np.sort(np.abs(rotate(loadings, "varimax").loadings)), np.sort(np.abs(best)), atol=2e-4)
    pattern, correlations, _ = rotate(loadings, "promax")
    assert_allclose(pattern @ correlations @ pattern.T, loadings @ loadings.T, atol=1e-12)
    assert_allclose(np.diag(correlations), 1)
    assert abs(correlations[0, 1]) > 1e-3


@pytest.mark.parametrize("features", [3, 200])
def test_classes_of_one_row_do_not_undo_a_clear_difference(features):
    values, codes = noise(42, features)
    codes[-2:] = 2, 3
    values += 9 * (codes == 1)[:, None]
    assert tried(values, codes)[0].accuracy().auc == 1 and verdict(values, codes).name == "overlap"


@pytest.mark.parametrize(("plates", "is_warned"), [("pq" * 8, True), ("ppqq" * 4, False)])
def test_only_a_batch_that_follows_the_label_is_warned_of(plates, is_warned, tmp_path):
    values, codes = noise(16, 3)
    table = pd.DataFrame(values, columns=list("xyz")).assign(kind=codes, plate=list(plates))
    warnings = validated(tmp_path, table.to_csv(index=False), label="kind").profile["warnings"]
    assert any("coincides with 'plate'" in warning for warning in warnings) == is_warned
