"""How the components go with a column."""

import numpy as np
from helpers import gaussian_classes
from numpy.testing import assert_allclose
from scipy import stats

from eigenreport.design.design import Design
from eigenreport.statistics.pca.association import association


def of_rows(scores, cells, is_number=False):
    return association(scores, cells, Design(np.zeros(len(cells), int)), is_number)


def test_associations_are_scipys():
    scores, codes = gaussian_classes(0, 50, 2, gap=0.4)
    wanted = stats.f_oneway(*(scores[codes == code] for code in range(3)))
    assert_allclose(of_rows(scores, codes).p_values, wanted.pvalue)
    line, found = stats.linregress(np.arange(50.0), scores[:, 1]), of_rows(scores, np.arange(50.0), is_number=True)
    assert_allclose([found.r_squared[1], found.p_values[1]], [line.rvalue**2, line.pvalue])


def test_a_column_with_more_levels_than_half_the_rows_is_like_an_id():
    scores = gaussian_classes(0, 20, 2)[0]
    assert of_rows(scores, np.arange(20) % 10)
    assert of_rows(scores, np.arange(20) % 11) is None
