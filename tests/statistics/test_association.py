"""How the components go with a column."""

import numpy as np
from helpers import gaussian_classes
from numpy.testing import assert_allclose
from scipy import stats

from eigenreport.statistics.pca import association


def test_associations_are_scipys():
    scores, codes = gaussian_classes(0, 50, 2, gap=0.4)
    wanted = stats.f_oneway(*(scores[codes == code] for code in range(3)))
    assert_allclose(association.with_categories(scores, codes).p_values, wanted.pvalue)
    line, found = stats.linregress(np.arange(50.0), scores[:, 1]), association.with_numbers(scores, np.arange(50.0))
    assert_allclose([found.r_squared[1], found.p_values[1]], [line.rvalue**2, line.pvalue])


def test_a_column_with_more_levels_than_half_the_rows_is_like_an_id():
    scores = gaussian_classes(0, 20, 2)[0]
    assert association.with_categories(scores, np.arange(20) % 10)
    assert association.with_categories(scores, np.arange(20) % 11) is None
