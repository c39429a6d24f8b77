"""What is found amiss with an LDA whose within-class scatter is singular or nearly so."""

import numpy as np
import pytest
from helpers import gaussian_classes, stream

from eigenreport.pipeline.training import Recipe, train
from eigenreport.validation.degeneracy import find_degeneracy


@pytest.mark.parametrize(
    ("rows", "features", "shrinkage", "is_advised"),
    [
        (42, 20, "auto", False),
        (42, 21, "auto", True),
        (42, 40, 0, True),
        (42, 41, "auto", False),
        (42, 30, 0.2, False),
        (42, 30, "ledoit-wolf", False),
        (3, 1, "auto", False),
    ],
)
def test_shrinkage_is_advised_above_half_the_degrees_of_freedom(rows, features, shrinkage, is_advised):
    lda = train(Recipe(["a", "b"], shrinkage=shrinkage), stream(*gaussian_classes(0, rows, features, 2))).lda
    assert find_degeneracy(lda, list(map(str, range(features)))).is_crowded == is_advised


@pytest.mark.parametrize(("stretch", "is_tied"), [(1, True), (1.001, False)])
def test_a_rank_that_cuts_between_equal_eigenvalues_is_found(stretch, is_tied):
    angles, cloud = 2 * np.pi * np.arange(3) / 3, np.vstack([np.eye(2), -np.eye(2)])
    corners = np.column_stack([stretch * np.cos(angles), np.sin(angles)])  # of an equilateral triangle
    rows = stream(np.vstack([corner + cloud for corner in corners]), np.repeat(range(3), 4))
    assert find_degeneracy(train(Recipe(list("abc"), rank=1), rows).lda, "xy").is_rank_tied == is_tied
