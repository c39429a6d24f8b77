"""Seeded property tests of the mathematics."""

import mpmath
import numpy as np
import pytest
from helpers import gaussian_classes, in_memory, prepared, textbook_eigenvalues, textbook_scatters
from numpy.testing import assert_allclose
from sklearn.covariance import ledoit_wolf_shrinkage

from eigenreport.dataset.sampling import stratified_sample
from eigenreport.methods import scatter
from eigenreport.methods.lda import fit_lda
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.summary import merge, summarise
from eigenreport.methods.whitening import choose_shrinkage
from eigenreport.wording.lda import lda_warnings

seeds = pytest.mark.parametrize("seed", range(8))


def shaped(seed):
    random = np.random.default_rng(seed)
    rows, features = [(90, 5), (24, 70), (40, 30), (300, 2)][seed % 4]
    return random, *gaussian_classes(seed, rows, features, classes=3)


def results(values, codes, summary=None):
    summary = summary or summarise(values, codes, 3)
    pca = fit_pca(summary, fit_scaler(summary, "standard"), 2)
    lda = fit_lda(summary, shrinkage=choose_shrinkage("auto", summary, in_memory(values, codes)))
    return pca.eigenvalues, lda.eigenvalues, np.abs(pca.scores(values)), np.abs(lda.scores(values))


def assert_same(found, wanted, tolerance=1e-8):
    for one, other in zip(found, wanted, strict=True):
        assert_allclose(one, other, rtol=tolerance, atol=tolerance)


@seeds
def test_row_and_column_order_change_nothing(seed):
    random, values, codes = shaped(seed)
    rows, columns = random.permutation(len(codes)), random.permutation(values.shape[1])
    *eigenvalues, pca_scores, lda_scores = results(values, codes)
    assert_same(results(values[rows][:, columns], codes[rows]), [*eigenvalues, pca_scores[rows], lda_scores[rows]])


@seeds
def test_offsets_and_units_change_nothing(seed):
    random, values, codes = shaped(seed)
    values = np.round(values * 2**16) / 2**16  # so that the offset is added without rounding
    moved = (values + random.integers(-(10**7), 10**7, values.shape[1])) * 2.0 ** random.integers(
        -90, 90, values.shape[1]
    )
    assert_same(results(moved, codes)[:2], results(values, codes)[:2], 1e-7)


@seeds
@pytest.mark.parametrize("size", [1, 7, 50])
def test_merged_blocks_equal_the_whole(seed, size):
    random, values, codes = shaped(seed)
    codes = np.where(random.random(len(codes)) < 0.1, -1, codes)
    merged = merge(summarise(values[at : at + size], codes[at : at + size], 3) for at in range(0, len(codes), size))
    assert_same(results(values, codes, merged), results(values, codes))
    assert_allclose(merged.total().T @ merged.total(), np.cov(values.T) * (len(codes) - 1), atol=1e-9)
    assert_allclose([merged.low, merged.high], [values.min(axis=0), values.max(axis=0)])


@seeds
def test_lda_equals_the_textbook_form_for_any_priors_and_shrinkage(seed):
    random, values, codes = shaped(seed)
    priors = random.dirichlet(np.ones(3))
    shrinkage = random.uniform(0.05, 1) if seed % 4 == 1 or seed > 3 else 0.0
    lda = fit_lda(summarise(values, codes, 3), priors, shrinkage)
    assert_allclose(lda.eigenvalues, textbook_eigenvalues(values, codes, priors, shrinkage), rtol=1e-7)
    within, between = textbook_scatters(values, codes, priors)
    within = (1 - shrinkage) * within + shrinkage * np.diag(np.diag(within))
    assert_allclose(between @ lda.coefficients, within @ lda.coefficients * lda.eigenvalues, atol=1e-6)
    assert_allclose(lda.coefficients.T @ within @ lda.coefficients / (len(codes) - 3), np.eye(2), atol=1e-9)


@seeds
def test_ledoit_wolf_equals_scikit_learns_on_standardized_residuals(seed):
    _, values, codes = shaped(seed)
    residuals = values - np.array([values[codes == code].mean(axis=0) for code in range(3)])[codes]
    summary, blocks = summarise(values, codes, 3), in_memory(values, codes)
    wanted = ledoit_wolf_shrinkage(residuals / residuals.std(axis=0))
    assert choose_shrinkage("ledoit-wolf", summary, blocks) == pytest.approx(wanted)
    assert choose_shrinkage("auto", summary, blocks) == pytest.approx(wanted * (values.shape[1] > len(codes) - 3))


@seeds
def test_a_derived_column_adds_no_axis(seed):
    random = np.random.default_rng(seed)
    values, codes = gaussian_classes(seed, 3000 if seed % 2 else 40, 3)
    values += 1000
    padded = np.column_stack([values, values @ random.normal(size=3), values[:, 0] * 2.54])
    found = results(padded, codes)
    assert len(found[0]) == 3
    assert_allclose(found[1], textbook_eigenvalues(values, codes), rtol=1e-8)


@seeds
def test_a_combination_constant_within_classes_is_named(seed):
    values, codes = gaussian_classes(seed)
    values = np.column_stack([values, values[:, 0] - 0.3 * values[:, 2] + 0.1 * codes])
    lda = fit_lda(summarise(values, codes, 3))
    assert list(lda.infinite) == [True, False]
    assert "combination of 'a', 'c' and 'e'" in lda_warnings(lda, "abcde", "auto")[0]
    assert (lda.posteriors(values).argmax(axis=1) == codes).all()
    assert abs(np.corrcoef(lda.scores(values).T)[0, 1]) < 1e-9


def test_a_huge_eigenvalue_does_not_hide_a_small_one():
    values, codes = gaussian_classes(0, 60, 3)
    values[:, 0] = codes + 1e-9 * values[:, 0]
    with mpmath.workdps(60):
        within, between = textbook_scatters(np.vectorize(mpmath.mpf)(values), codes, [mpmath.mpf(1) / 3] * 3)
        exact = mpmath.eig(mpmath.matrix(within.tolist()) ** -1 * mpmath.matrix(between.tolist()), right=False)
    lda = fit_lda(summarise(values, codes, 3))
    assert_allclose(lda.eigenvalues, sorted((float(value.real) for value in exact), reverse=True)[:2], rtol=1e-5)
    assert "Almost constant within every class: 'a'" in lda_warnings(lda, "abc", "auto")[0]


def test_the_fast_path_gives_way_when_products_would_lose_digits():
    values, codes = gaussian_classes(0, 500, 3)
    hidden = np.column_stack([values[:, :2], values[:, 0] + 1e-7 * values[:, 2]])  # the same span
    assert_allclose(fit_lda(summarise(hidden, codes, 3)).eigenvalues, textbook_eigenvalues(values, codes), rtol=1e-7)


def test_threaded_products_equal_the_definition(monkeypatch):
    monkeypatch.setattr(scatter, "CELLS_IN_CACHE", 100)
    monkeypatch.setattr(scatter, "CELLS_PER_TASK", 300)
    values, codes = gaussian_classes(1, 1003)
    factor = summarise(values, codes, 3).within
    assert_allclose(factor.T @ factor, textbook_scatters(values, codes)[0])


@pytest.mark.parametrize(("method", "oracle"), [("mean", np.nanmean), ("median", np.nanmedian)])
def test_imputation_over_blocks(method, oracle):
    random = np.random.default_rng(0)
    values = np.where(random.random((51, 6)) < 0.3, np.nan, random.normal(size=(51, 6)))
    values[:17, 0] = np.nan
    assert_allclose(prepared(values, missing=method), np.where(np.isnan(values), oracle(values, axis=0), values))


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        (["l2"], [1 / 3, 2 / 3, 2 / 3]),
        (["sum"], [0.2, 0.4, 0.4]),
        (["snv"], np.array([-2, 1, 1]) / np.sqrt(3)),
        (["log1p"], np.log([2, 3, 3])),
        (["sum", "log"], np.log([0.2, 0.4, 0.4])),
    ],
)
def test_transforms(names, wanted):
    assert_allclose(prepared(np.array([[1.0, 2, 2]]), transform=names)[0], wanted)


def test_a_sample_is_proportional_and_keeps_rare_classes():
    codes = np.repeat([0, 1, 2, 3], [75_000, 25_000, 60, 2])
    assert list(np.bincount(codes[stratified_sample(codes, 1000)])) == [750, 250, 20, 2]
