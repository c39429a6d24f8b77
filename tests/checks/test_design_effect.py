"""The test by which a column, or the order of the rows, is said to act on the features."""

import numpy as np
import pytest
from scipy.stats import f_oneway

from eigenreport.checks.design.sampled_study import Effect, effect_of
from eigenreport.design.linear_model import LinearModel


def test_a_factor_of_many_levels_gets_twice_the_p_of_its_analysis_of_variance():
    values, levels = np.random.default_rng(0).normal(size=(600, 1)), np.arange(600) // 2
    values += 0.4 * (levels[:, None] % 2)
    found = effect_of(values, LinearModel(600, None), LinearModel(600, levels))
    assert found.p_value == pytest.approx(2 * f_oneway(*values.reshape(300, 2)).pvalue, rel=1e-9)


def test_a_term_that_the_model_holds_already_has_no_effect():
    values, levels = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) // 2
    assert effect_of(values, LinearModel(40, levels), LinearModel(40, levels, [levels // 2])) == Effect()
