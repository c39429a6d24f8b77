"""The Kaiser-Meyer-Olkin measure and Bartlett's test."""

import numpy as np
import pytest
from helpers import gaussian_classes, in_memory, iris

from eigenreport.design.design import Design
from eigenreport.methods.summary import summarise
from eigenreport.statistics.pca.adequacy import adequacy


def adequacy_of(values, codes):
    return adequacy(summarise(values, codes, 3), Design(codes), in_memory(values, codes))


def test_kmo_and_bartlett_on_iris():
    found = adequacy_of(*iris())
    assert found.kmo == pytest.approx(0.54, abs=0.005) and found.df == 6  # as R's psych::KMO prints it
    assert found.chi_square == pytest.approx(-(149 - 13 / 6) * np.log(np.linalg.det(np.corrcoef(iris()[0].T))))


def test_there_are_no_measures_of_wide_or_collinear_features():
    assert adequacy_of(*gaussian_classes(0, 9, 9)).obstacle.code == "size"
    values, codes = iris()
    assert adequacy_of(np.column_stack([values, values.sum(axis=1)]), codes).obstacle.code == "collinear"
