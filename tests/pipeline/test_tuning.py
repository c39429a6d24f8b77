"""The inner cross-validation of `auto`, against scikit-learn's pipelines on the same folds."""

import numpy as np
import pandas as pd
import pytest
from helpers import gaussian_classes, stream, textbook_eigenvalues
from numpy.testing import assert_allclose
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eigenreport
from eigenreport.config.checking import checked_settings
from eigenreport.pipeline.folds import make_folds
from eigenreport.pipeline.rows import GROUP
from eigenreport.pipeline.training import Recipe, train
from eigenreport.validation.degeneracy import fold_warnings

SIZES, COMPONENTS = [1, 2, 5, 10, 20, 24], [1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20]  # as the manual lists them
BATCHES = np.repeat(list("pqrst"), 18)  # five, so that each is an inner fold however they are dealt


def weak_effect(seed):
    """Classes of equal size, which differ so little that the best features change from fold to fold."""
    return gaussian_classes(seed, 90, 24, 3, gap=0.25)


def selecting(size):
    return [SelectKBest(k=size)]


def reducing(count):
    return [StandardScaler(), PCA(count, svd_solver="full")]


def accuracies(values, codes, folds, stages, counts):
    lda = LinearDiscriminantAnalysis(priors=np.ones(3) / 3)
    pipelines = [make_pipeline(*stages(count), lda) for count in counts]
    predicted = [cross_val_predict(own, values, codes, groups=folds, cv=LeaveOneGroupOut()) for own in pipelines]
    return np.mean(np.array(predicted) == codes, axis=1)


def tuning_of(rows, lda):
    return train(Recipe.of(checked_settings({"lda": lda}), list("abc")), rows).reduced_lda.tuning


@pytest.mark.parametrize(
    ("lda", "stages", "counts"),
    [({"select": "auto"}, selecting, SIZES), ({"reduce": {"pca": "auto"}}, reducing, COMPONENTS)],
    ids=["select", "pca"],
)
def test_an_inner_fold_learns_from_its_training_rows_alone(lda, stages, counts):
    values, codes = weak_effect(0)
    tuning, folds = tuning_of(stream(values, codes), lda), make_folds(codes, None, 5, 0).of_row
    assert list(tuning.choices.max(axis=1)) == counts
    assert_allclose(tuning.accuracy, accuracies(values, codes, folds, stages, counts))


def test_inner_folds_keep_groups_together():
    values, codes = weak_effect(0)
    tuning = tuning_of(stream(values, codes, **{GROUP: BATCHES}), {"select": "auto"})
    assert_allclose(tuning.accuracy, accuracies(values, codes, BATCHES, selecting, SIZES))


def test_auto_takes_the_fewest_features_within_one_standard_error_of_the_best():
    values, codes = weak_effect(7)
    found = accuracies(values, codes, BATCHES, selecting, SIZES)
    error = np.sqrt(found.max() * (1 - found.max()) / len(codes))
    size = min(size for size, own in zip(SIZES, found, strict=True) if own >= found.max() - error)
    assert SIZES[0] < size < SIZES[found.argmax()]  # neither the simplest nor the best would pass

    table = pd.DataFrame(values).add_prefix("x").assign(batch=BATCHES)
    model = eigenreport.fit(table, codes, lda={"select": "auto"}, validation={"group": "batch"})
    assert list(model.lda.directions.any(axis=1)) == list(SelectKBest(k=size).fit(values, codes).get_support())


def shifted(seed, rows, features, changed, gap):
    """Two classes of independent features, of which the first few differ by `gap`."""
    codes = np.arange(rows) % 2
    effect = gap * (np.arange(features) < changed)
    return np.random.default_rng(seed).normal(size=(rows, features)) + np.outer(codes, effect), codes


def shrunk_predictions(training, codes, new):
    """LDA with equal priors, under scikit-learn's Ledoit-Wolf intensity. Returns that too."""
    means = np.array([training[codes == code].mean(axis=0) for code in (0, 1)])
    residuals = training - means[codes]
    intensity = ledoit_wolf_shrinkage(residuals / residuals.std(axis=0), assume_centered=True)
    within = residuals.T @ residuals
    direction = np.linalg.solve((1 - intensity) * within + intensity * np.diag(np.diag(within)), means[1] - means[0])
    return ((new - means.mean(axis=0)) @ direction > 0).astype(int), intensity


@pytest.mark.parametrize("features", [300, 110], ids=["among rows", "among features"])
def test_keeping_all_features_is_tried_as_a_shrunk_lda(features):
    values, codes = shifted(0, 60, features, features, 0.2)
    tuning = train(Recipe(["a", "b"], select="auto"), stream(values, codes)).reduced_lda.tuning
    folds, predicted = make_folds(codes, None, 5, 0).of_row, np.zeros(60)
    for held in (folds == fold for fold in range(5)):
        predicted[held], _ = shrunk_predictions(values[~held], codes[~held], values[held])
    assert tuning.choices[-1, 0] == features
    assert tuning.accuracy[-1] == pytest.approx(np.mean(predicted == codes))


def test_auto_keeps_every_feature_of_a_weak_dense_effect():
    values, codes = shifted(0, 460, 2000, 2000, 0.18)  # the best possible accuracy is above 99.99%
    fit = train(Recipe(["a", "b"], select="auto"), stream(values[:60], codes[:60]))
    assert np.mean(fit.lda.posteriors(values[60:]).argmax(axis=1) == codes[60:]) > 0.95
    assert len(fit.reduced_lda.reduction.stages[0].kept) == 2000


def test_a_choice_that_was_shrunk_in_the_inner_folds_is_delivered_shrunk():
    values, codes = shifted(0, 460, 500, 60, 0.8)  # 50 features are too many for 48 rows, but not for 60
    with pytest.warns(UserWarning, match="50 features and 58 rows .* singular in an inner fold"):
        model = eigenreport.fit(values[:60], codes[:60], lda={"select": "auto"})
    kept = SelectKBest(k=50).fit(values[:60], codes[:60]).get_support()
    expected, intensity = shrunk_predictions(values[:60, kept], codes[:60], values[60:, kept])
    assert model.lda.shrinkage == pytest.approx(intensity)
    assert list(model.predict_labels(values[60:])) == list(expected)


@pytest.mark.parametrize("options", [{"select": 50}, {"select": "auto", "shrinkage": 0}])
def test_a_fit_that_no_inner_fold_shrank_is_not_shrunk(options):
    assert train(Recipe(["a", "b"], **options), stream(*shifted(0, 60, 500, 60, 0.8))).lda.shrinkage == 0


@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_an_inner_fold_may_have_one_training_row(scaling):
    values, codes = shifted(0, 8, 1, 1, 5)
    rows = stream(values, codes, **{GROUP: list("aaaaaaab")})
    fit = train(Recipe(["a", "b"], scaling=scaling, reduce={"pca": "auto"}), rows)
    assert_allclose(fit.lda.eigenvalues, textbook_eigenvalues(values, codes))
    # The lone row is classified rightly, and can only give its own class to the other seven, of which three have it.
    assert_allclose(fit.reduced_lda.tuning.accuracy, [4 / 8])


@pytest.mark.parametrize(
    ("features", "folds", "shrinkage", "least"),
    [
        (30, 5, "auto", None),
        (31, 5, "auto", 30),
        (37, "auto", "auto", None),
        (38, "auto", "auto", 37),
        (39, 5, "auto", None),
        (35, 5, 0, None),
    ],
)
def test_folds_that_shrink_without_the_whole_fit_are_named(features, folds, shrinkage, least):
    values, codes = shifted(0, 40, features, 1, 1)
    recipe = Recipe(["a", "b"], shrinkage=shrinkage)
    lda = train(recipe, stream(values, codes)).lda
    said = fold_warnings(lda, features, recipe, make_folds(codes, None, folds, 0), codes)
    assert [text.partition(" beyond")[0] for text in said] == ([f"A fold has as few as {least} rows"] if least else [])
