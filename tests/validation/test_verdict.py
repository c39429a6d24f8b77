"""The verdict's sentences are true of each class, and of the design."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import stream

from eigenreport.checks.design.doubt import Doubt, Outcome
from eigenreport.config.checking import checked_settings
from eigenreport.design.design import Design
from eigenreport.design.shuffles import PermutationTest
from eigenreport.pipeline.folds import FoldScheme
from eigenreport.pipeline.training import Recipe, train
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.cross_validation import CrossValidation, plan_folds
from eigenreport.validation.doubts import outcomes_for_test_set
from eigenreport.validation.verdict import verdict_on
from eigenreport.wording.verdict import accuracy_json, headline, verdict_sentence

SIGNIFICANT = PermutationTest(0.001, 999)


def accuracy_of(confusion, **fields):
    classes = list("abcdefgh")[: len(confusion)]
    accuracy = Accuracy(FoldScheme(5), classes, np.array(confusion), np.full(len(confusion[0]), 0.9))
    return replace(accuracy, **{"permutation": SIGNIFICANT} | fields)


def validated(values, codes, groups=None, **given):
    settings = checked_settings(given)
    recipe, rows = Recipe.of(settings, list("abcdefgh")[: codes.max() + 1]), stream(values, codes, 1000)
    trial = CrossValidation(
        plan_folds(rows, train(recipe, rows).lda, recipe, Design(codes, groups), settings["validation"])
    )
    return replace(trial.accuracy(), permutation=SIGNIFICANT)


def noise(rows, features=3, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, features))


def test_the_most_confused_pairs_come_first_and_the_rest_are_counted():
    confusion = [[5, 1, 2, 3], [0, 50, 30, 4], [0, 10, 50, 9], [0, 0, 0, 50]]
    assert verdict_sentence(accuracy_of(confusion)).endswith(
        "confuses 'b' with 'c', 'c' with 'd', 'b' with 'd', 'a' with 'd', and 2 more pairs."
    )


@pytest.mark.parametrize(("right", "name"), [(90, "separate"), (89, "overlap")])
def test_a_recall_below_nine_in_ten_is_an_overlap(right, name):
    assert verdict_on(accuracy_of([[right, 100 - right], [0, 100]])).name == name


def test_an_untested_class_is_not_said_to_be_told_from_the_others():
    sentence = verdict_sentence(accuracy_of([[9, 0, 0], [0, 9, 0], [0, 0, 0]]))
    assert sentence.startswith("The tested classes separate") and sentence.endswith("No row of 'c' was tested.")


@pytest.mark.parametrize(("rows", "words"), [(4, "lies in a single group"), (1, "has a single row")])
def test_a_class_that_no_fold_can_learn_is_not_called_confused(rows, words):
    codes = np.repeat([0, 1, 2], [20, 20, rows])
    groups = np.arange(len(codes)) // 4 if rows > 1 else None
    accuracy = validated(noise(len(codes)) + 20 * np.eye(3)[codes], codes, groups)
    assert verdict_on(accuracy).name == "overlap" and f"Class 'c' {words}" in verdict_sentence(accuracy)
    assert not any(word in verdict_sentence(accuracy) for word in ("confuses", "overlap", "priors"))


def test_rows_that_are_taken_for_a_class_of_one_group_are_mentioned():
    accuracy = accuracy_of([[5, 0, 4], [0, 9, 0], [3, 0, 0]], lone_classes=["c"], is_grouped=True)
    assert verdict_sentence(accuracy).endswith("Rows of 'a' are taken for 'c'.")


def test_equal_priors_are_suggested_for_a_missed_class_and_cure_it():
    codes = np.repeat([0, 1], [600, 20])
    values = noise(620, 1) + 0.9 * codes[:, None]
    sentence = verdict_sentence(validated(values, codes))
    assert "Class 'b' is never recognised (0 of 20 rows)" in sentence and "`lda.priors: equal`" in sentence
    assert validated(values, codes, lda={"priors": "equal"}).recall[1] > 0.5


@pytest.mark.parametrize("priors", ["equal", "proportional"])
def test_they_are_not_suggested_where_they_would_not_help(priors):
    codes = np.repeat([0, 1, 2], [60, 60, 20])
    centres = np.append(20.0 * codes[:120] - 10, [-12, 12] * 10)  # 'c' lies beyond the others, on both sides
    sentence = verdict_sentence(validated(0.3 * noise(140, 1) + centres[:, None], codes, lda={"priors": priors}))
    assert "Class 'c' is never recognised" in sentence and "priors" not in sentence


@pytest.mark.parametrize(
    ("best", "specimens", "name"),
    [(1.0, 6, "overlap"), (0.75, 6, "no_evidence"), (1.0, 2, "no_evidence")],
    ids=["clear", "significant only if it were the one class", "too few groups"],
)
def test_one_class_can_carry_the_claim(best, specimens, name):
    aucs = np.array([best, *[0.3] * 7])
    accuracy = accuracy_of(np.ones((8, 8), int), aucs=aucs, auc_specimens=np.full(8, specimens))
    assert accuracy.auc < 0.5 and verdict_on(accuracy).name == name


def test_the_specimens_behind_an_auc_are_groups():
    codes = np.arange(36) // 12
    assert list(validated(noise(36), codes, np.arange(36) // 4).auc_specimens) == [3, 3, 3]


@pytest.mark.parametrize(
    ("folds", "expected"),
    [([0, 0, 1, 1, 2], ["donor"]), ([0, 1, 0, 1, 2], []), ([0, -1, -1, -1, 1], []), ([-1, -1, 0, 0, -1], ["donor"])],
)
def test_which_levels_are_held_out_whole(folds, expected):
    design = Design(np.zeros(5, int), blocks={"donor": np.array([0, 0, 1, 1, 2])})
    assert design.blocks_held_out_whole(np.array(folds)) == expected


def test_a_test_set_inherits_the_doubt_about_the_cross_validation():
    outcomes = [Outcome([Doubt("leak")], False, is_dismissed=True), Outcome([Doubt("batch")], False)]
    doubted = accuracy_of([[9, 0], [0, 9]], outcomes=outcomes)
    design = Design(np.array([0, 1, 0, 1]), np.arange(4), is_test=np.arange(4) > 1)
    tested = accuracy_of([[5, 0], [0, 5]], outcomes=outcomes_for_test_set(doubted, design, "patient", ["test_set"]))
    published = accuracy_json(tested)
    assert (published["verdict"], published["doubt"]) == ("suspect", "batch") and "`leak`" in published["dismissed"]
    assert "applies to it too" in headline(tested, doubted)
