"""The stratified sample of a long table."""

import numpy as np

from eigenreport.dataset.sampling import stratified_sample


def test_a_sample_is_proportional_and_keeps_rare_classes():
    codes = np.repeat([0, 1, 2, 3], [75_000, 25_000, 60, 2])
    assert list(np.bincount(codes[stratified_sample(codes, 1000)])) == [750, 250, 20, 2]
