"""The one linear model and its shuffles, against dense least squares and plain counting."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from eigenreport.design.design import Design
from eigenreport.design.linear_model import Anova, LinearModel
from eigenreport.design.shuffles import Shuffles
from eigenreport.design.specimens import Specimens
from eigenreport.design.units import Units
from eigenreport.validation.permutation import permutation_test

ROW = np.arange(36)
CODES, PLATE, DAY = ROW % 3, ROW // 4, ROW * 7 % 5
AGE = 1e9 + np.random.default_rng(0).normal(size=36) + CODES
VALUES = np.random.default_rng(1).normal(size=(36, 4)) + np.outer(AGE - 1e9, [1, 0, 2, 0])


def dummies(levels):
    return np.eye(levels.max() + 1)[levels]


def f_by_least_squares(before, term, values, weights):
    roots, both = np.sqrt(weights)[:, None], np.hstack([before, term])
    left = [roots * (values - own @ np.linalg.lstsq(roots * own, roots * values)[0]) for own in (before, both)]
    (total, within), (small, large) = np.sum(np.square(left), axis=1), map(np.linalg.matrix_rank, (before, both))
    return (total - within) / (large - small) / (within / (len(values) - large))


@pytest.mark.parametrize("weights", [np.ones(36), 1.0 + ROW % 5], ids=["plain", "weighted"])
def test_a_term_after_crossed_blocks_and_a_slope(weights):
    design = Design(CODES, blocks={"plate": PLATE, "day": DAY}, slopes={"age": AGE})
    before = np.column_stack([dummies(PLATE), dummies(DAY), AGE - 1e9])
    expected = f_by_least_squares(before, dummies(CODES), VALUES, weights)
    assert_allclose(Anova.of_factor(LinearModel.of(design, weights=weights), CODES, VALUES).f, expected, rtol=1e-6)


def test_a_stream_of_repeats_is_tested_on_its_means_and_their_mean_slopes():
    design = Design(ROW // 2 % 3, ROW // 2, slopes={"age": AGE - 1e9})
    blocks = lambda: ((VALUES[at : at + 7], design.codes[at : at + 7]) for at in range(0, 36, 7))  # noqa: E731
    means = np.column_stack([AGE - 1e9, VALUES]).reshape(18, 2, -1).mean(axis=1)
    before = np.column_stack([np.ones(18), means[:, 0]])
    expected = f_by_least_squares(before, dummies(ROW[:18] % 3), means[:, 1:], np.ones(18))
    assert_allclose(Specimens.of(design, blocks).anova_of_classes().f, expected)
    assert_allclose(Units(VALUES, design).anova.f, expected)


def drawn(design, wanted):
    shuffles = Shuffles.of(design)
    return [tuple(labels[shuffles.units]) for batch in shuffles.labellings(wanted, 0, 50) for labels in batch]


def test_shuffles_keep_blocks_and_move_repeats_as_one():
    row = np.arange(48)
    by_subject = [[0, 0, 0, 1, 1, 1], [1, 1, 1, 0, 0, 0]]
    every = sorted(tuple(itertools.chain(*choice)) for choice in itertools.product(by_subject, repeat=8))
    assert sorted(drawn(Design(row // 3 % 2, row // 6), 999)) == every
    some = drawn(Design(row // 3 % 2, row // 6), 100)
    assert len(some) == 101 and len(set(some)) > 70 and set(some) < set(every)
    assert len(set(drawn(Design(ROW[:8] % 2, blocks={"plate": ROW[:8] // 4}), 999))) == 36


def test_few_arrangements_give_an_exact_p():
    pairs = Design(ROW[:8] % 2, ROW[:8] // 2)
    assert permutation_test(VALUES[:8, 1:2] + 9 * pairs.codes[:, None], pairs, 999, 0).p_value == 0.125
    values, codes = VALUES[:9, 1:2], np.repeat([0, 1], [4, 5])
    f = lambda *sides: stats.f_oneway(*sides).statistic  # noqa: E731
    expected = stats.permutation_test([values[:4, 0], values[4:, 0]], f, alternative="greater").pvalue
    assert permutation_test(values, Design(codes), 999, 0).p_value == pytest.approx(expected)


def noise_after_a_slope(random):
    age = random.normal(size=24) + 1.5 * (ROW[:24] % 2)
    values = random.normal(size=(24, 40)) + np.outer(age, random.normal(size=40))
    return values, Design(ROW[:24] % 2, slopes={"age": age})


def noise_in_unequal_repeats(random):
    replicates = np.repeat([6, 1], [18, 6])
    values = random.normal(size=(24, 40)) * np.sqrt(0.1 + 1 / replicates)[:, None]
    return values, Design((replicates == 1).astype(int), replicates=replicates)


@pytest.mark.parametrize("draw", [noise_after_a_slope, noise_in_unequal_repeats])
def test_the_approximate_tests_keep_their_level(draw):
    random = np.random.default_rng(0)
    p_values = np.array([permutation_test(*draw(random), 39, seed).p_value for seed in range(200)])
    assert 2 <= np.sum(p_values <= 0.05) <= 21  # the central 99.8% of the binomial law


def test_a_difference_in_shape_is_seen_under_a_size_axis():
    random, codes = np.random.default_rng(0), ROW[:30] % 2
    values = random.normal(size=(30, 1)) + 0.05 * random.normal(size=(30, 24)) + 0.1 * np.outer(codes, [1, -1] * 12)
    assert permutation_test(values, Design(codes), 199, 0).p_value <= 0.01
