"""Cross-validation against real refits, and tests and limits against their stated levels."""

import numpy as np
import pytest
from helpers import gaussian_classes, iris, stream, textbook_scatters
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.datasets import load_wine

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.design.design import Design
from eigenreport.methods.summary import summarise
from eigenreport.pipeline.folds import FoldCost, make_folds
from eigenreport.pipeline.preparation import steps_of
from eigenreport.pipeline.training import Recipe, train
from eigenreport.statistics.pca.outliers import distances, outlier_limits
from eigenreport.statistics.pca.retention import components_to_keep
from eigenreport.validation.cross_validation import CrossValidation, plan_folds
from eigenreport.validation.folds import shortcuts as cross_validation
from eigenreport.validation.folds.alignment import on_fewer_axes
from eigenreport.validation.folds.closed_form import has_closed_form
from eigenreport.validation.folds.one_fold import FoldTask
from eigenreport.validation.permutation import permutation_test

pytestmark = pytest.mark.filterwarnings("ignore:With .* features")


def held_out(values, codes, folds="loo", groups=None, priors=None, **options):
    blocks, counts = stream(values, codes), np.bincount(codes[codes >= 0])
    priors = counts / counts.sum() if priors is None else priors
    recipe = Recipe(
        list(map(str, counts)), steps_of(options), priors=priors, shrinkage=options.get("shrinkage", "auto")
    )
    lda, made = train(recipe, blocks).lda, make_folds(codes, groups, folds, 0)
    posteriors = np.full((len(codes), len(counts)), np.nan)
    for rows in cross_validation.held_out(FoldTask(blocks, lda, recipe, made)):
        assert np.isnan(posteriors[rows.positions]).all()
        posteriors[rows.positions] = softmax(rows.log_joint, axis=1)
    return posteriors, made, recipe, lda


def textbook_held_out(values, codes, folds, priors, shrinkage=0.0):
    """Refit for each fold: median imputation, then Bayes' rule with an inverted covariance matrix."""
    posteriors = np.full((len(codes), len(priors)), np.nan)
    for fold in range(folds.count):
        held = folds.of_row == fold
        filled = np.where(np.isnan(values), np.nanmedian(values[~held], axis=0), values)
        train, own = filled[~held & (codes >= 0)], codes[~held & (codes >= 0)]
        means = {code: train[own == code].mean(axis=0) for code in np.unique(own)}
        residuals = train - [means[code] for code in own]
        share = ledoit_wolf_shrinkage(residuals / residuals.std(axis=0)) if shrinkage == "ledoit-wolf" else shrinkage
        within = textbook_scatters(train, own)[0] / (len(own) - len(means))
        precision = np.linalg.pinv((1 - share) * within + share * np.diag(np.diag(within)))
        evidence = np.full((held.sum(), len(priors)), -np.inf)
        for code, mean in means.items():
            gaps = filled[held] - mean
            evidence[:, code] = np.log(priors[code]) - np.sum(gaps @ precision * gaps, axis=1) / 2
        posteriors[held] = softmax(evidence, axis=1)
    return posteriors


@pytest.mark.parametrize("seed", range(8))
def test_closed_form_leave_one_out_equals_refits(seed):
    values, codes = gaussian_classes(seed, 40, 1 + seed, gap=0.6)
    codes[:5] = [3, 4, 4, -1, -1]  # classes of one and two rows, and rows without a label
    if seed % 2:  # a feature that only one row has, and a repeated one
        values = np.column_stack([values, np.arange(40) == 9, 2 * values[:, 0]])
    priors = np.random.default_rng(seed).dirichlet(np.ones(5))
    posteriors, folds, recipe, lda = held_out(values, codes, priors=priors)
    assert has_closed_form(lda, recipe)
    assert_allclose(posteriors, textbook_held_out(values, codes, folds, priors), atol=1e-9)


@pytest.mark.parametrize(
    ("features", "folds", "grouped", "options"),
    [
        (4, 5, False, {"shrinkage": 0.0}),
        (4, "auto", True, {"shrinkage": 0.0}),
        (4, 3, True, {"shrinkage": 0.3}),
        (4, "loo", False, {"shrinkage": 0.3}),
        (4, "loo", False, {"shrinkage": 0.0, "missing": "median"}),
        (60, "loo", False, {"shrinkage": "ledoit-wolf"}),
        (46, "loo", False, {"shrinkage": 2e-4}),
        (60, 3, True, {"shrinkage": 1.0}),
        (200, 5, False, {"shrinkage": 0.01}),
    ],
)
def test_every_route_learns_inside_the_fold(features, folds, grouped, options):
    values, codes = gaussian_classes(1, 45, features, gap=0.4)
    if "missing" in options:
        values[np.random.default_rng(0).random(values.shape) < 0.15] = np.nan
    groups = np.arange(45) // 4 if grouped else None
    posteriors, made, recipe, _ = held_out(values, codes, folds, groups, **options)
    assert_allclose(posteriors, textbook_held_out(values, codes, made, recipe.priors, options["shrinkage"]), atol=1e-9)
    if grouped:
        assert all(len(set(made.of_row[groups == group])) == 1 for group in groups)


@pytest.mark.parametrize(("table", "errors"), [(iris(), 3), (load_wine(return_X_y=True), 2)])
def test_leave_one_out_errors_are_those_of_mass(table, errors):
    assert np.sum(held_out(*table)[0].argmax(axis=1) != table[1]) == errors


def test_folds_are_stratified_and_bounded():
    codes = np.repeat([0, 1], [10_000, 50])
    folds = make_folds(codes, None, "auto", 0)
    assert (folds.scheme.name, list(np.bincount(folds.of_row[codes == 1]))) == ("5-fold", [10] * 5)
    assert make_folds(codes[50:], None, "auto", 0).scheme.name == "leave-one-out"
    assert make_folds(codes[50:], None, "auto", 0, cost=FoldCost(operations=1e10)).scheme.refits_avoided
    with pytest.raises(Refusal, match="hours"):
        make_folds(codes, None, "loo", 0, cost=FoldCost(operations=1e12))


@pytest.mark.parametrize("features", [3, 25, 200])
@pytest.mark.parametrize("design", ["rows", "subjects", "batches"])
def test_the_permutation_test_keeps_its_level(features, design):
    random, groups, rejections = np.random.default_rng(features), np.arange(30) // 3, 0
    # Subjects have one class each. Batches mix classes unevenly, so ignoring them would mislead.
    codes = {"rows": np.arange(30) % 3, "subjects": groups % 2, "batches": (groups + (np.arange(30) % 3 == 0)) % 2}[
        design
    ]
    for seed in range(600):
        values = random.normal(size=(30, features)) + 2 * random.normal(size=(10, features))[groups] * (
            design != "rows"
        )
        rejections += (
            permutation_test(values, Design(codes, None if design == "rows" else groups), 39, seed).p_value <= 0.05
        )
    assert 15 <= rejections <= 48  # 30 expected; the central 99.8% of the binomial law


@pytest.mark.parametrize("features", [3, 25, 200])
def test_the_permutation_test_finds_real_differences(features):
    values, codes = gaussian_classes(0, 30, features)
    assert permutation_test(values, Design(codes), 999, 0).p_value <= 0.002


@pytest.mark.parametrize(("rows", "features"), [(20, 6), (400, 6), (25, 300)])
def test_outlier_limits_keep_their_level(rows, features):
    random, beyond, tables = np.random.default_rng(0), np.zeros(2), 10_000 // rows
    for _ in range(tables):
        values = random.normal(size=(rows, features)) * 3 / np.arange(1, features + 1)
        pca = eigenreport.fit(values, scaling="none").pca
        limits, (t2, q) = outlier_limits(pca, rows), distances(pca, values)
        beyond += (t2 > limits.t2_limit).sum(), (q > limits.q_limit).sum()
    assert np.all(np.abs(beyond - 100) < 35)  # 3.5 binomial deviations


@pytest.mark.parametrize(("rows", "features", "tables"), [(18, 6, 150), (300, 10, 20), (24, 150, 40)])
def test_about_one_fresh_row_in_a_hundred_is_atypical(rows, features, tables):
    marked = []
    for seed in range(tables):
        values, codes = gaussian_classes(seed, rows + 600, features, gap=6)
        model = eigenreport.fit(values[:rows] + 50, codes[:rows])
        marked.append(model.predict(values[rows:] + 50).atypical.mean())
        wrong_unit = values[rows : rows + 20] + 50
        wrong_unit[:, 2] *= 1000
        assert model.predict(wrong_unit).atypical.all()
    assert 0.005 < np.mean(marked) < 0.02


def test_a_row_off_the_discriminant_plane_is_atypical_whatever_its_posterior():
    values, codes = gaussian_classes(0, 300, 6, gap=4)
    model = eigenreport.fit(values, codes)
    unseen = np.linalg.svd(model.lda.coefficients)[0][:, -1]
    found = model.predict(values[codes == 0].mean(axis=0) + np.outer([0, 30], unseen))
    assert list(found["atypical"]) == [False, True] and (found["posterior_0"] > 0.99).all()


@pytest.mark.parametrize(("rows", "features"), [(500, 12), (40, 300)])
def test_parallel_analysis_finds_the_planted_factors(rows, features):
    random = np.random.default_rng(0)
    values = np.repeat(random.normal(size=(rows, 3)), features // 3, axis=1) + random.normal(size=(rows, features))
    codes, pca = np.zeros(rows, int), eigenreport.fit(values).pca
    advice = components_to_keep(summarise(values, codes, 1), pca, lambda: [(values, codes)], Design(codes), 0)
    assert advice.by_parallel_analysis == 3
    assert advice.by_kaiser == np.sum(np.linalg.eigvalsh(np.corrcoef(values.T)) > 1)


@pytest.mark.parametrize(
    ("features", "options"), [(6, {}), (6, {"folds": 4}), (6, {"shrinkage": "ledoit-wolf"}), (200, {"shrinkage": 0.5})]
)
def test_scores_on_fewer_axes_are_those_of_folds_run_with_fewer(features, options):
    values, codes = gaussian_classes(0, 40, features, classes=5)
    rows, recipe = stream(values, codes), Recipe(list("abcde"), shrinkage=options.get("shrinkage", "auto"))
    given = rows, train(recipe, rows).lda, recipe, Design(codes), {"folds": options.get("folds", "loo"), "seed": 0}
    every, fewer = CrossValidation(plan_folds(*given)), CrossValidation(plan_folds(*given, axes=2))
    scores = every.rows.read(slice(0, 40)).scores
    derived = on_fewer_axes(scores, every.folds.of_row, every.fold_fits.overlaps, 2)
    assert_allclose(derived, fewer.rows.read(slice(0, 40)).scores, atol=1e-9)
    assert np.abs(derived - scores[:, :2]).max() > 1e-3
