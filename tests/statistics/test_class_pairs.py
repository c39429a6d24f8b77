"""PERMANOVA, the test of dispersion, and which classes differ from which."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from helpers import as_csv, gaussian_classes, iris, validated
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn.metrics import roc_auc_score

from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.design.design import Design
from eigenreport.results.outputs import TABLES
from eigenreport.statistics.lda import pairs as pairs_module
from eigenreport.statistics.lda.pair_table import compare_pairs
from eigenreport.statistics.lda.pairs import holm
from eigenreport.statistics.lda.permanova import permanova
from eigenreport.validation.cross_validation import cross_validate


def compared(folder, values, codes, columns=None, **settings):
    """The table by pair, the findings, and each row's held-out evidence. Features are not scaled."""
    table = pd.DataFrame(values).add_prefix("x").assign(kind=[f"c{code}" for code in codes], **(columns or {}))
    settings = {"label": "kind", "features": ["x*"], "validation": {"permutations": 199}} | settings
    study = validated(folder, table.to_csv(index=False), **settings)
    settings = checked_settings(settings)
    fit = study.dataset.trained(settings)
    results = cross_validate(study.dataset, fit.lda, settings).rows.read(slice(0, len(codes)))
    evidence = results.log_joint
    blocks = np.array_split(evidence, 3)
    pairs, findings = compare_pairs(study.dataset, fit.reduced_lda, study.sample, blocks, settings["validation"])
    assert list(pairs) == list(TABLES["lda/pairs.tsv"].columns)
    return pairs.set_index("pair"), findings, evidence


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


def test_small_classes_of_wide_noise_are_not_said_to_differ_in_spread():
    random, codes = np.random.default_rng(4), np.repeat([0, 1], [4, 16])
    answers = [permanova(random.normal(size=(20, 500)), Design(codes), 0, 0) for _ in range(60)]
    assert sum(answer.dispersion_p_value <= 0.05 for answer in answers) > 50
    assert sum("They differ in spread" in answer.summary for answer in answers) <= 8
    wider = random.normal(size=(20, 500)) * (1 + codes[:, None])
    assert "They differ in spread" in permanova(wider, Design(codes), 0, 0).summary


@pytest.mark.parametrize(
    ("design", "words"),
    [
        (Design(np.full(6, -1)), "two or more classes"),
        (Design(np.arange(6)), "no degrees of freedom"),
        (Design(np.arange(6) // 3, blocks={"day": np.arange(6) // 3}), "no block holds several classes"),
        (Design(np.arange(6) // 3), "too few samples"),
        (Design(np.arange(6) // 2), "spread cannot be compared"),
    ],
)
def test_permanova_says_when_it_cannot_apply(design, words):
    assert words in permanova(np.random.default_rng(5).normal(size=(6, 2)), design, 99, 0).summary


def test_each_column_of_the_pairs_of_iris(tmp_path):
    values, codes = iris()
    table, findings, evidence = compared(tmp_path, values, codes)
    pooled = np.mean([np.cov(values[codes == code].T) for code in range(3)], axis=0)
    for first, second in combinations(range(3), 2):
        gap = values[codes == first].mean(axis=0) - values[codes == second].mean(axis=0)
        distance = gap @ np.linalg.solve(pooled, gap)
        f = 25 * distance * 144 / (147 * 4)
        rows = np.isin(codes, [first, second])
        odds, is_second = (evidence[:, second] - evidence[:, first])[rows], codes[rows] == second
        wanted = [distance, f, stats.f.sf(f, 4, 144), andersons_r_squared(values[rows], codes[rows]), 1 / 200, 3 / 200]
        wanted += [np.mean((odds > 0) == is_second), roc_auc_score(is_second, odds)]
        assert_allclose(table.loc[f"c{first} vs c{second}"], wanted)
    assert "all 3 pairs" in findings.summary and not findings.on_alike


def test_the_pairwise_f_is_that_of_the_linear_model_with_blocks(tmp_path):
    values, codes = gaussian_classes(6, rows=45, features=3, classes=4, gap=0.5)
    days = np.where(codes == 3, 3, np.arange(45) % 3)
    table, findings, _ = compared(
        tmp_path, values, codes, {"day": [f"d{day}" for day in days]}, transform=[{"remove": ["day"]}]
    )

    def residual_scatter(classes):
        model = np.hstack([np.eye(4)[days], np.eye(4)[classes]])
        residuals = values - model @ np.linalg.lstsq(model, values, rcond=None)[0]
        return np.linalg.det(residuals.T @ residuals)

    wilks = residual_scatter(codes) / residual_scatter(np.where(codes == 2, 0, codes))
    df = 45 - 6 - 3 + 1
    f = (1 / wilks - 1) * df / 3
    assert_allclose(table.loc["c0 vs c2", ["f", "p_value"]], [f, stats.f.sf(f, 3, df)])
    assert table.loc["c0 vs c3", ["f", "permutation_p"]].isna().all() and "no blocks link" in findings.note


def test_twin_classes_are_named(tmp_path):
    values, codes = gaussian_classes(7, rows=40, classes=2, gap=4)
    twins = values[codes == 1] + 1e-3
    _, findings, _ = compared(tmp_path, np.vstack([values, twins]), np.append(codes, np.full(20, 2)))
    assert findings.on_alike == "These data cannot tell 'c1' from 'c2'."
    assert "2 of the 3 pairs: 'c0' against 'c1', and 'c0' against 'c2'" in findings.summary


def test_an_infinite_axis_and_a_class_of_one_row(tmp_path):
    values, codes = gaussian_classes(8, rows=31)
    codes[-1] = 3
    table, findings, _ = compared(tmp_path, np.column_stack([values, codes == 0]), codes)
    assert list(np.isinf(table.distance)) == [True] * 3 + [False] * 3
    assert list(table.accuracy.isna()) == ["c3" in pair for pair in table.index]
    assert table.f.isna().all() and "singular" in findings.note


def test_many_classes_are_bounded(tmp_path, monkeypatch):
    values, codes = gaussian_classes(9, rows=48, classes=8)
    whole, findings, _ = compared(tmp_path, values, codes)
    assert findings.permutations > 20 * 28 and whole.adjusted_p_value.min() <= 0.05
    monkeypatch.setattr(pairs_module, "MOST_LISTED", 10)
    monkeypatch.setattr(pairs_module, "MOST_SHUFFLED", 5)
    table, findings, _ = compared(tmp_path, values, codes)
    assert set(table.index) == set(whole.distance.nsmallest(10).index)
    assert table.r_squared.isna().all() and "closest 10 of the 28" in findings.note


def test_holms_adjustment():
    assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6, 0.7])), [0.12, np.nan, 0.05, 0.12, 1, 1])


@pytest.mark.parametrize("row", [[0, 0], [3, -1]])
def test_hellinger_refuses_an_empty_row_and_a_negative_count(row, tmp_path):
    table = as_csv(np.array([[1, 2], [2, 1], row, [4, 1]]), "aabb")
    with pytest.raises(Refusal, match="line 4: `hellinger` needs values of 0 or more"):
        validated(tmp_path, table, label="class", transform=["hellinger"])
