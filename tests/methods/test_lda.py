"""Fisher's discriminants where they are infinite, or do not exist."""

import mpmath
import numpy as np
import pytest
from helpers import gaussian_classes, textbook_scatters
from numpy.testing import assert_allclose

from eigenreport.methods.lda import NoLda, fit_lda
from eigenreport.methods.summary import summarise
from eigenreport.validation.degeneracy import find_degeneracy


@pytest.mark.parametrize("seed", range(8))
def test_a_combination_constant_within_classes_is_named(seed):
    values, codes = gaussian_classes(seed)
    values = np.column_stack([values, values[:, 0] - 0.3 * values[:, 2] + 0.1 * codes])
    lda = fit_lda(summarise(values, codes, 3))
    assert list(lda.infinite) == [True, False]
    assert find_degeneracy(lda, "abcde").constant_together == ["a", "c", "e"]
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
    assert find_degeneracy(lda, "abc").nearly_constant == ["a"]


@pytest.mark.parametrize(
    ("codes", "priors", "reason"),
    [
        ([-1, -1, -1, -1], None, NoLda.NO_LABELS),
        ([0, 0, 0, -1], None, NoLda.ONE_CLASS),
        ([0, 1, -1, -1], None, NoLda.SINGLE_ROWS),
        ([0, 0, 1, 1], np.array([1, 1e-100]), NoLda.ONE_PRIOR),
        ([0, 1, 1, 0], None, NoLda.EQUAL_MEANS),
        ([0, 0, 1, -1], None, None),
    ],
)
def test_an_lda_without_an_axis_knows_why(codes, priors, reason):
    summary = summarise(np.array([[1.0], [2], [3], [4]]), np.array(codes), 2)
    assert fit_lda(summary, priors).why_absent is reason
