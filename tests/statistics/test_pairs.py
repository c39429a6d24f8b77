"""Which classes differ from which."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import gaussian_classes, iris, validated
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.metrics import roc_auc_score

from eigenreport.config.checking import checked_settings
from eigenreport.result_files.outputs import TABLES
from eigenreport.statistics.lda import pairs as pairs_module
from eigenreport.statistics.lda.pairs import are_alike, compare_pairs, holm
from eigenreport.validation.cross_validation import cross_validate
from eigenreport.validation.verdict import Verdict
from eigenreport.wording.class_differences import alike_pairs, pairs_summary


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
        share = gap @ gap * 25 / (99 * values[rows].var(axis=0, ddof=1).sum())
        wanted = [distance, f, stats.f.sf(f, 4, 144), share, 1 / 200, 3 / 200]
        wanted += [np.mean((odds > 0) == is_second), roc_auc_score(is_second, odds)]
        assert_allclose(table.loc[f"c{first} vs c{second}"], wanted)
    assert len(findings.differing) == 3 and not findings.alike.size and list(findings.closest) == [1, 2]


def test_the_pairwise_f_is_that_of_the_linear_model_with_blocks(tmp_path):
    values, codes = gaussian_classes(6, rows=45, features=3, classes=4, gap=0.5)
    days = np.where(codes == 3, 3, np.arange(45) % 3)
    table, _, _ = compared(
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
    assert table.loc["c0 vs c3", ["f", "permutation_p"]].isna().all()


def test_twin_classes_are_named(tmp_path):
    values, codes = gaussian_classes(7, rows=40, classes=2, gap=4)
    twins = values[codes == 1] + 1e-3
    _, findings, _ = compared(tmp_path, np.vstack([values, twins]), np.append(codes, np.full(20, 2)))
    assert findings.alike.tolist() == [[1, 2]] and findings.differing.tolist() == [[0, 1], [0, 2]]
    assert "'b' from 'c'" in alike_pairs(findings, "abc") and "but 'b' and 'c'" in pairs_summary(
        findings, "abc", Verdict("overlap")
    )
    for name in ("no_evidence", "suspect", "too_small"):
        summary = pairs_summary(findings, "abc", Verdict(name))
        assert summary.startswith("No pair is said to differ") and "2 of the 3" not in summary


def test_a_pair_that_differs_under_a_size_axis_is_found(tmp_path):
    random, codes = np.random.default_rng(0), np.repeat([0, 1, 2], 12)
    values = 30 * random.normal(size=(36, 1)) + random.normal(size=(36, 4)) + 6 * np.eye(4)[codes]
    table, findings, _ = compared(tmp_path, values, codes)
    assert (table.r_squared < 0.2).all() and (table.accuracy > 0.9).all() and len(findings.differing) == 3


def test_a_pair_differs_only_if_it_passes_holms_adjustment(tmp_path):
    # Three classes of the same rows, one of them shifted until Student's test gives p = 0.03.
    rows = stats.norm.ppf(np.linspace(0.02, 0.98, 20))
    shift = stats.t.isf(0.015, 38) * rows.std(ddof=1) * np.sqrt(2 / 20)
    values, codes = np.concatenate([rows, rows, rows + shift])[:, None], np.repeat([0, 1, 2], 20)
    table, findings, _ = compared(tmp_path, values, codes, validation={"permutations": 1999})
    assert list(table.permutation_p <= 0.05) == [False, True, True] and not findings.differing.size


@pytest.mark.parametrize(
    ("auc", "specimens", "p_value", "permutation_p", "is_alike"),
    [
        (0.6, 10, 0.5, np.nan, True),
        (0.6, 200, 0.5, 0.5, False),  # Mann and Whitney's z is 3.5
        (0.85, 3, 0.5, 0.5, False),  # z is only 1.5, but the ranking is clear
        (0.6, 10, 0.04, 0.5, False),
        (0.6, 10, np.nan, 0.04, False),
        (np.nan, 10, 0.5, 0.5, False),
    ],
)
def test_a_pair_is_alike_only_if_nothing_tells_it_apart(auc, specimens, p_value, permutation_p, is_alike):
    table = pd.DataFrame({"auc": [auc], "p_value": p_value, "permutation_p": permutation_p})
    assert list(are_alike(table, np.full((1, 2), specimens))) == [is_alike]


def test_an_infinite_axis_and_a_class_of_one_row(tmp_path):
    values, codes = gaussian_classes(8, rows=31)
    codes[-1] = 3
    table, _, _ = compared(tmp_path, np.column_stack([values, codes == 0]), codes)
    assert list(np.isinf(table.distance)) == [True] * 3 + [False] * 3
    assert list(table.accuracy.isna()) == ["c3" in pair for pair in table.index]
    assert table.f.isna().all()


def test_many_classes_are_bounded(tmp_path, monkeypatch):
    values, codes = gaussian_classes(9, rows=80, classes=8)
    whole, findings, _ = compared(tmp_path, values, codes)
    assert findings.shuffles.permutations > 20 * 28 and whole.adjusted_p_value.min() <= 0.05
    monkeypatch.setattr(pairs_module, "MOST_LISTED", 10)
    monkeypatch.setattr(pairs_module, "MOST_SHUFFLED", 5)
    table, findings, _ = compared(tmp_path, values, codes)
    assert set(table.index) == set(whole.distance.nsmallest(10).index)
    assert table.r_squared.isna().all() and findings.listed == 10


def test_holms_adjustment():
    assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6, 0.7])), [0.12, np.nan, 0.05, 0.12, 1, 1])
