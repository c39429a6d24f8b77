"""The choice of shrinkage."""

import numpy as np
import pytest
from helpers import gaussian_classes, in_memory
from sklearn.covariance import ledoit_wolf_shrinkage

from eigenreport.methods.summary import summarise
from eigenreport.methods.whitening import choose_shrinkage


@pytest.mark.parametrize(("rows", "features"), [(90, 5), (24, 70), (33, 30), (32, 30), (300, 2)])
@pytest.mark.parametrize("seed", range(2))
def test_ledoit_wolf_equals_scikit_learns_on_standardized_residuals(seed, rows, features):
    values, codes = gaussian_classes(seed, rows, features)
    residuals = values - np.array([values[codes == code].mean(axis=0) for code in range(3)])[codes]
    summary, blocks = summarise(values, codes, 3), in_memory(values, codes)
    wanted = ledoit_wolf_shrinkage(residuals / residuals.std(axis=0))
    assert choose_shrinkage("ledoit-wolf", summary, blocks) == pytest.approx(wanted)
    assert choose_shrinkage("auto", summary, blocks) == pytest.approx(wanted * (values.shape[1] > len(codes) - 3))


def test_uncorrelated_features_are_shrunk_no_further_than_to_the_diagonal():
    signs = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1.1]])
    values, codes = np.vstack([signs, signs + 5]), np.repeat([0, 1], 4)
    assert choose_shrinkage("ledoit-wolf", summarise(values, codes, 2), in_memory(values, codes)) == 1
