"""The classical tables, against published output and SciPy."""

import numpy as np
import pytest
from helpers import gaussian_classes, in_memory, iris
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.datasets import load_iris, load_wine

from eigenreport.methods.lda import fit_lda
from eigenreport.methods.summary import summarise
from eigenreport.statistics import interpretation
from eigenreport.statistics.lda import significance

FISHERS = load_iris(return_X_y=True)


def fitted(values, codes, **options):
    summary = summarise(values, codes, codes.max() + 1)
    return summary, fit_lda(summary, **options)


@pytest.mark.parametrize(("table", "wanted"), [(iris(), 0.0235255), (load_wine(return_X_y=True), 0.0193409)])
def test_wilks_lambda_is_that_of_manova_whatever_the_priors(table, wanted):
    tests = significance.wilks_tests(*fitted(*table, priors=np.array([0.7, 0.2, 0.1])))
    assert tests[0].wilks_lambda == pytest.approx(wanted, abs=5e-8)


def test_fishers_iris_as_spss_prints_it():
    summary, lda = fitted(*FISHERS)
    first, second = significance.wilks_tests(summary, lda)
    assert_allclose([first.chi_square, second.chi_square, first.df, second.df], [546.115, 36.530, 8, 3], atol=5e-4)
    assert_allclose([first.canonical_correlation, second.canonical_correlation], [0.985, 0.471], atol=5e-4)
    assert second.p_value == pytest.approx(stats.chi2.sf(36.530, 3), rel=1e-3)
    assert_allclose(lda.coefficients[:, 0], [-0.829, -1.534, 2.201, 2.810], atol=5e-4)
    assert_allclose(lda.centroids[:, 0], [-7.608, 1.825, 5.783], atol=5e-4)
    standardized = interpretation.standardized_coefficients(summary, lda)
    assert_allclose(standardized[:, 0], [-0.427, -0.521, 0.947, 0.575], atol=5e-4)
    assert_allclose(interpretation.within_structure(summary, lda)[:, 0], [0.223, -0.119, 0.706, 0.633], atol=5e-4)
    box = significance.box_test(lda, in_memory(*FISHERS))
    assert_allclose([box.box_m, box.df], [146.663, 20], atol=5e-4)
    assert box.chi_square == pytest.approx(140.94, abs=5e-3)  # as R's heplots::boxM


def test_feature_tests_are_scipys():
    values, codes = gaussian_classes(3, 40, 9, gap=0.3)
    found = significance.feature_tests(summarise(values, codes, 3))
    wanted = stats.f_oneway(*(values[codes == code] for code in range(3)))
    assert_allclose(found[:, 1:].T, [wanted.statistic, wanted.pvalue, stats.false_discovery_control(wanted.pvalue)])


def test_tests_are_left_out_where_their_assumptions_fail():
    values, codes = gaussian_classes(0, 15, 6)
    with pytest.raises(significance.NotApplicable, match="shrinkage"):
        significance.wilks_tests(*fitted(values, codes, shrinkage=0.2))
    with pytest.raises(significance.NotApplicable, match="singular"):
        significance.wilks_tests(*fitted(np.column_stack([values, codes]), codes))
    with pytest.raises(significance.NotApplicable, match="few_rows"):
        significance.box_test(fitted(values, codes)[1], in_memory(values, codes))
