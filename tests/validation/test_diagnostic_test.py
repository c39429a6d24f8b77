"""Thresholds, the AUC's interval, calibration and the membership plot."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import as_csv, gaussian_classes, validated
from numpy.testing import assert_allclose
from scipy.special import logit
from scipy.stats import binomtest, norm
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, precision_score, recall_score, roc_auc_score

from eigenreport.checks.design.doubt import Doubt, Outcome
from eigenreport.config.checking import checked_settings
from eigenreport.design.design import Design
from eigenreport.figures.classes.membership import membership
from eigenreport.figures.layout.canvas import Canvas
from eigenreport.pipeline.folds import FoldScheme
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.auc import auc_and_variance, auc_interval
from eigenreport.validation.cross_validation import cross_validate
from eigenreport.validation.diagnostic_test import calibration_table, diagnostic_test, threshold_table
from eigenreport.wording.classifier import diagnostic_sentence


def tried(folder, values, labels, **settings):
    dataset = validated(folder, as_csv(values, labels), label="class", **settings).dataset
    settings = checked_settings(settings)
    return cross_validate(dataset, dataset.trained(settings).lda, settings)


def refitted_posteriors(values, codes):
    """Of the second class, leaving out each row under the whole table's priors."""
    posteriors = []
    for row in range(len(codes)):
        rest, labels = np.delete(values, row, 0), np.delete(codes, row)
        means = np.array([rest[labels == code].mean(axis=0) for code in (0, 1)])
        residuals = rest - means[labels]
        weights = np.linalg.solve(residuals.T @ residuals / (len(rest) - 2), means[1] - means[0])
        posteriors.append(1 / (1 + np.exp(-(values[row] - means.mean(axis=0)) @ weights - logit(codes.mean()))))
    return np.array(posteriors)


def ranked_rightly(scores, is_positive):
    return (1 + np.sign(scores[is_positive, None] - scores[~is_positive])) / 2


def delong_variance(pairs):
    return pairs.mean(axis=1).var(ddof=1) / pairs.shape[0] + pairs.mean(axis=0).var(ddof=1) / pairs.shape[1]


def test_every_figure_is_that_of_refits_without_the_row(tmp_path):
    codes = np.repeat([0, 1], [140, 70])
    values = np.random.default_rng(0).normal(size=(213, 3))
    values[:210, 0] += 1.3 * codes
    trial = tried(tmp_path, values[::-1], [*codes, "", "", ""][::-1])  # the unlabelled rows come first
    test, posteriors = diagnostic_test(trial, trial.accuracy(), 3), refitted_posteriors(values[:210], codes)

    assert_allclose(test.thresholds[:, 0], np.linspace(0.05, 0.95, 19))
    for threshold, *figures in test.thresholds[::3]:
        calls = (posteriors >= threshold).astype(int)
        scores = [(recall_score, 1), (recall_score, 0), (precision_score, 1), (precision_score, 0)]
        assert_allclose(figures, [score(codes, calls, pos_label=side, zero_division=np.nan) for score, side in scores])
    assert_allclose(test.brier, brier_score_loss(codes, posteriors))
    assert_allclose(test.calibration[:, [2, 1]].T, calibration_curve(codes, posteriors, n_bins=10))
    rows, _, share, *ends = test.calibration[2]
    assert_allclose(ends, binomtest(round(rows * share), int(rows)).proportion_ci())
    deviation = np.sqrt(delong_variance(ranked_rightly(posteriors, codes == 1)))
    assert_allclose(test.auc_interval.ends, norm.interval(0.95, roc_auc_score(codes, posteriors), deviation))
    assert f"sensitivity is {recall_score(codes, posteriors >= 0.5):.1%}" in diagnostic_sentence(test, trial.accuracy())
    assert test.prevalence == pytest.approx(1 / 3)

    doubted = diagnostic_test(trial, replace(trial.accuracy(), outcomes=[Outcome([Doubt("batch")], False)]), 3)
    assert not doubted.auc_interval.ends.size and doubted.auc_interval.obstacle == "doubt"


def test_very_many_rows_are_sampled_and_it_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "eigenreport.validation.cross_validation.stratified_sample", lambda codes, _: np.arange(0, len(codes), 2)
    )
    monkeypatch.setattr("eigenreport.validation.folds.held_out_file.CELLS_AT_A_TIME", 21)
    values, codes = gaussian_classes(0, classes=2, gap=0.5)
    trial = tried(tmp_path, values, codes)
    test = diagnostic_test(trial, trial.accuracy(), 4)
    assert_allclose(test.brier, brier_score_loss(codes[::2], refitted_posteriors(values, codes)[::2]))
    assert trial.accuracy().auc_rows == 30


def test_copies_within_a_group_do_not_narrow_the_calibration():
    is_positive, groups = np.arange(60) < 24, np.arange(60) // 3
    ((rows, _, _, *ends),) = calibration_table(np.full(60, 0.5), is_positive, groups)
    assert rows == 60 and ends == pytest.approx(list(binomtest(8, 20).proportion_ci()))


def test_a_posterior_at_the_threshold_is_positive():
    table = threshold_table(np.array([0.3, 0.15, 0.1, 0.3]), np.array([True, True, False, False]))
    assert_allclose(table[[2, 5, 6], 1:], [[1, 0.5, 2 / 3, 1], [0.5] * 4, [0, 1, np.nan, 0.5]])


def test_ties_count_half_and_copies_in_a_group_add_nothing():
    is_positive = np.arange(50) < 20
    scores = (np.random.default_rng(1).normal(size=50) + is_positive).round()
    scores[:2] = np.inf
    pairs = ranked_rightly(scores, is_positive)
    expected = pairs.mean(), delong_variance(pairs)
    assert_allclose(auc_and_variance(scores, is_positive), expected)
    assert_allclose(auc_and_variance(scores.repeat(3), is_positive.repeat(3), np.arange(150) // 3), expected)


def test_pairs_vary_by_the_sum_of_their_placements():
    random, is_positive = np.random.default_rng(2), np.arange(60) < 30
    scores = np.tile(random.normal(size=30), 2) + 0.3 * random.normal(size=60) + is_positive
    pairs = ranked_rightly(scores, is_positive)
    expected = np.var(pairs.mean(axis=0) + pairs.mean(axis=1), ddof=1) / 30
    assert_allclose(auc_and_variance(scores, is_positive, np.arange(60) % 30)[1], expected)


@pytest.mark.parametrize(
    ("design", "gap", "features", "reason"),
    [
        (Design(np.repeat([0, 1], [81, 19])), 1.5, 2, "units"),
        (Design(np.arange(100) // 50, np.arange(100) // 5), 1.5, 2, "units"),
        (Design(np.arange(100) % 2), 1.5, 11, "features"),
        (Design(np.arange(100) % 2, blocks={"pair": np.arange(100) // 2}), 1.5, 2, "levels"),
        (Design(np.arange(100) % 2), 0, 2, "near_chance"),
        (Design(np.arange(100) % 2), 9, 2, "near_one"),
        (Design(np.repeat([0, 1], [80, 20])), 2.4, 2, "near_one"),  # it goes by the smaller class
    ],
)
def test_the_interval_is_left_out_with_its_reason(design, gap, features, reason):
    interval = auc_interval(np.random.default_rng(3).normal(size=100) + gap * design.codes, design, features)
    assert not interval.ends.size and reason == interval.obstacle


@pytest.mark.parametrize(("labels", "reason"), [(np.arange(12) % 3, "classes"), (np.arange(12) // 11, "units")])
def test_it_says_when_it_cannot_apply(tmp_path, labels, reason):
    trial = tried(tmp_path, gaussian_classes(0, rows=12, features=2)[0], labels)
    test = diagnostic_test(trial, trial.accuracy(), 2)
    assert not test.applies and reason == test.obstacle


def test_a_feature_that_is_the_class_gives_a_perfect_test(tmp_path):
    codes = np.arange(60) % 2
    trial = tried(tmp_path, np.column_stack([gaussian_classes(0)[0], codes + 0.5]), codes)
    test = diagnostic_test(trial, trial.accuracy(), 5)
    assert_allclose(test.thresholds[:, 1:], 1)
    assert test.brier < 1e-12 and not test.auc_interval.ends.size


def membership_of(posteriors, codes):
    classes, ids = posteriors.shape[1], [f"r{row}" for row in range(len(codes))]
    names = [f"class {code}" for code in range(classes)]
    found = SimpleNamespace(
        lda=SimpleNamespace(why_absent=""),
        plan=SimpleNamespace(classes=names, features=[]),
        sample=SimpleNamespace(codes=codes, ids=ids, metadata={}, note="", is_whole=True),
        held_out=SimpleNamespace(predicted=np.where(codes < 0, -1, posteriors.argmax(axis=1)), odds=logit(posteriors)),
        accuracy=Accuracy(FoldScheme(5), names, np.diag(np.arange(classes)[::-1] + 1) + 1, np.ones(classes)),
    )
    chart = membership(Canvas(found, checked_settings({})["figures"]))
    return chart


def test_bars_are_named_and_stacked_from_the_true_class():
    second = np.array([0.4, 0.1, 0.7, 0.5, 0.2, 0.9])
    (axes,) = membership_of(np.column_stack([1 - second, second]), np.array([0, 0, 0, -1, 1, 1])).figure.axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["r1", "r0", "r2", "r5", "r4"]
    for bars, heights in zip(axes.collections[::2], [[0.9, 0.6, 0.3], [0.9, 0.2]], strict=True):
        whole, true_class = (path.vertices[1:-2:2, 1] for path in bars.get_paths())
        assert_allclose(whole, 1)
        assert_allclose(true_class, heights)


def test_the_thirty_hardest_classes_each_have_a_colour():
    chart = membership_of(np.random.default_rng(0).dirichlet(np.ones(32), 320), np.arange(320) % 32)
    headings = [text.get_text() for axes in chart.figure.axes for text in axes.texts]
    assert headings == [f"class {code}\n10 rows" for code in range(2, 32)]
    assert len({band.get_facecolor() for axes in chart.figure.axes for band in axes.patches}) == 30
