"""The warnings that go with a good result: overfitting, leaks, and new rows unlike the old."""

import numpy as np
import pandas as pd
import pytest
from helpers import as_csv, gaussian_classes, stream
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import eigenreport
from eigenreport.cli import main
from eigenreport.design.design import Design
from eigenreport.design.shuffles import PermutationTest
from eigenreport.pipeline.folds import FoldScheme
from eigenreport.pipeline.training import Recipe, train
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.doubts import leak
from eigenreport.validation.verdict import verdict_on


def verdict_with(training_errors):
    """On 100 rows, of which 20 are misclassified when held out."""
    confusion, test = np.array([[40, 10], [10, 40]]), PermutationTest(0.001, 999)
    return verdict_on(
        Accuracy(
            FoldScheme(5), ["a", "b"], confusion, np.full(2, 0.9), training_errors=training_errors, permutation=test
        )
    )


@pytest.mark.parametrize("training_errors", [0, 9])
def test_a_training_accuracy_over_ten_points_higher_is_warned_of(training_errors):
    verdict = verdict_with(training_errors)
    assert verdict.name == "overlap" and verdict.is_overstated


@pytest.mark.parametrize("training_errors", [10, 20, 35])
def test_any_other_training_accuracy_is_not(training_errors):
    verdict = verdict_with(training_errors)
    assert (verdict.name, verdict.is_overstated) == ("overlap", False)


def leak_in(values, codes, shrinkage):
    fit = train(Recipe(["a", "b"], shrinkage=shrinkage), stream(values, codes))
    return "".join(outcome.name for outcome in leak(fit.summary, fit.lda, Design(codes)))


@pytest.mark.parametrize("shrinkage", [0.0, 0.3])
def test_a_feature_that_all_but_repeats_the_label_is_a_leak(shrinkage):
    values, codes = gaussian_classes(0, 30, 4, 2, gap=0)
    values[:, 3] = codes + 1e-5 * values[:, 3]
    assert "leak" in leak_in(values, codes, shrinkage)


def test_a_combination_that_repeats_the_label_is_a_leak():
    values, codes = gaussian_classes(0, 30, 4, 2, gap=0)
    values[:, 3] = values[:, 0] - values[:, 1] + codes
    assert "leak" in leak_in(values, codes, 0.0)


@pytest.mark.parametrize(("features", "gap"), [(4, 30), (60, 0)], ids=["strong effect", "more features than rows"])
def test_perfect_separation_alone_is_no_leak(features, gap):
    assert leak_in(*gaussian_classes(0, 30, features, 2, gap=gap), 0.0) == ""


VALUES, CODES = gaussian_classes(0, 400, 3, gap=1)
OLD, NEW = slice(0, 300), slice(300, 400)


def said_of(values, labels, folder, capsys, caplog):
    """What `eigenreport predict` says beside its table, with a model of the old rows."""
    (folder / "new.csv").write_text(as_csv(values, labels))
    old = dict(zip(["x1", "x2", "x3"], VALUES[OLD].T, strict=True)) | {"class": CODES[OLD]}
    eigenreport.fit(pd.DataFrame(old), label="class").save(folder / "model.npz")
    assert main(["predict", str(folder / "model.npz"), str(folder / "new.csv")]) == 0
    return capsys.readouterr().err + caplog.text


@pytest.mark.parametrize(("far", "is_alarming"), [(4, False), (6, False), (30, True)])
def test_only_many_atypical_rows_suggest_another_kind_of_table(far, is_alarming, tmp_path, capsys, caplog):
    values = np.array([VALUES[code == CODES].mean(axis=0) for code in CODES[NEW]])  # as typical as rows can be
    values[:far] += 100
    said = said_of(values, CODES[NEW], tmp_path, capsys, caplog)
    assert f"{far} of 100 rows are atypical" in said
    assert ("far more than chance" in said, "expected by chance" in said) == (is_alarming, not is_alarming)


@pytest.mark.parametrize(("far", "rows", "is_warned_of"), [(1, 100, False), (3, 100, False), (1, 3, True)])
def test_atypical_rows_are_warned_of_only_beyond_chance(far, rows, is_warned_of, tmp_path, capsys, caplog):
    codes = CODES[NEW][:rows]
    values = np.array([VALUES[code == CODES].mean(axis=0) for code in codes])
    values[:far] += 100
    assert ("atypical" in said_of(values, codes, tmp_path, capsys, caplog)) == is_warned_of


def test_rows_of_an_unknown_class_count_as_errors_and_unlabelled_ones_do_not_count(tmp_path, capsys, caplog):
    wrong = LinearDiscriminantAnalysis().fit(VALUES[OLD], CODES[OLD]).predict(VALUES[NEW]) != CODES[NEW]
    said = said_of(VALUES[NEW], ["other"] * 7 + [""] * 3 + list(CODES[NEW][10:]), tmp_path, capsys, caplog)
    assert f"{7 + wrong[10:].sum()} of 97 wrong" in said and "no class 'other'" in said
