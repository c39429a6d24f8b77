"""The fast and the exact way to the within-class scatter."""

import numpy as np
from helpers import gaussian_classes, textbook_eigenvalues, textbook_scatters
from numpy.testing import assert_allclose

from eigenreport.methods import scatter
from eigenreport.methods.lda import fit_lda
from eigenreport.methods.summary import summarise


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
