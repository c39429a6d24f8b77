"""Seeded property tests of the mathematics."""

import numpy as np
import pytest
from helpers import gaussian_classes, in_memory, textbook_eigenvalues, textbook_scatters
from numpy.testing import assert_allclose

from eigenreport.methods.lda import fit_lda
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.summary import merge, summarise
from eigenreport.methods.whitening import choose_shrinkage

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
def test_a_derived_column_adds_no_axis(seed):
    random = np.random.default_rng(seed)
    values, codes = gaussian_classes(seed, 3000 if seed % 2 else 40, 3)
    values += 1000
    padded = np.column_stack([values, values @ random.normal(size=3), values[:, 0] * 2.54])
    found = results(padded, codes)
    assert len(found[0]) == 3
    assert_allclose(found[1], textbook_eigenvalues(values, codes), rtol=1e-8)
