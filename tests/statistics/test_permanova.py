"""PERMANOVA and the test of dispersion."""

from itertools import product

import numpy as np
import pytest
from helpers import gaussian_classes
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import pdist

from eigenreport.design.design import Design
from eigenreport.statistics.lda.permanova import permanova


def andersons_r_squared(values, codes):
    """From the distances alone."""
    within = sum(np.sum(pdist(values[codes == code]) ** 2) / np.sum(codes == code) for code in set(codes))
    return 1 - within / (np.sum(pdist(values) ** 2) / len(values))


@pytest.mark.parametrize("features", [3, 40])
def test_permanova_and_dispersion_follow_their_definitions(features):
    values, codes = gaussian_classes(1, rows=20, features=features, gap=0.3)
    with_unlabelled = np.vstack([values, np.full(features, 50.0)]), Design(np.append(codes, -1))
    answer, share = permanova(*with_unlabelled, 99, 0), andersons_r_squared(values, codes)
    assert_allclose([answer.r_squared, answer.f], [share, share / (1 - share) * 17 / 2])
    by_class = [values[codes == code] for code in range(3)]
    spread = stats.f_oneway(*(np.linalg.norm(rows - rows.mean(axis=0), axis=1) for rows in by_class))
    assert_allclose([answer.dispersion_f, answer.dispersion_p_value], spread)


def test_paired_classes_get_the_paired_test_and_its_sign_flips():
    random = np.random.default_rng(2)
    subjects, codes = np.repeat(np.arange(8), 2), np.tile([0, 1], 8)
    values = 10 * random.normal(size=8)[subjects] + random.normal(size=16) + 0.8 * codes
    answer = permanova(values[:, None], Design(codes, subjects), 9999, 0)
    assert_allclose(answer.f, stats.ttest_rel(values[::2], values[1::2]).statistic ** 2)
    gains = values[1::2] - values[::2]
    flipped = np.abs(np.array(list(product([1, -1], repeat=8))) @ gains)
    exact = np.mean(flipped >= abs(gains.sum()) - 1e-9)
    assert abs(answer.p_value - exact) < 4 * np.sqrt(exact * (1 - exact) / 9999)


def test_repeats_count_once():
    values, codes = gaussian_classes(3, rows=12, gap=0.3)
    subjects = np.repeat(np.arange(12), np.arange(12) % 4 + 1)
    answer, share = (
        permanova(values[subjects], Design(codes[subjects], subjects), 99, 0),
        andersons_r_squared(values, codes),
    )
    assert_allclose(answer.f, share / (1 - share) * 9 / 2)


def test_small_classes_of_wide_noise_do_not_differ_in_spread_once_corrected():
    random, codes = np.random.default_rng(4), np.repeat([0, 1], [4, 16])
    answers = [permanova(random.normal(size=(20, 500)), Design(codes), 0, 0) for _ in range(60)]
    assert sum(answer.dispersion_p_value <= 0.05 for answer in answers) > 50
    assert sum(answer.corrected_dispersion_p_value <= 0.05 for answer in answers) <= 8
    wider = random.normal(size=(20, 500)) * (1 + codes[:, None])
    assert permanova(wider, Design(codes), 0, 0).corrected_dispersion_p_value <= 0.05


def test_the_corrected_dispersion_leaves_out_a_class_of_two_and_deflates_f():
    values, codes = np.random.default_rng(6).normal(size=(9, 5)), np.repeat([0, 1, 2], [3, 4, 2])
    by_class = [values[codes == code] for code in (0, 1)]
    distances = [np.linalg.norm(rows - rows.mean(axis=0), axis=1) / np.sqrt(1 - 1 / len(rows)) for rows in by_class]
    f = stats.f_oneway(*distances).statistic / np.mean([2 / 1, 3 / 2])
    assert_allclose(permanova(values, Design(codes), 0, 0).corrected_dispersion_p_value, stats.f.sf(f, 1, 5))


@pytest.mark.parametrize(
    ("design", "code", "lacks_dispersion"),
    [
        (Design(np.full(6, -1)), "one_class", False),
        (Design(np.arange(6)), "no_freedom", False),
        (Design(np.arange(6) // 3, blocks={"day": np.arange(6) // 3}), "confounded", False),
        (Design(np.arange(6) // 3), "", False),
        (Design(np.arange(6) // 2), "", True),
    ],
)
def test_permanova_records_why_it_cannot_apply(design, code, lacks_dispersion):
    answer = permanova(np.random.default_rng(5).normal(size=(6, 2)), design, 99, 0)
    assert answer.obstacle.code == code and bool(answer.dispersion_obstacle) == lacks_dispersion
