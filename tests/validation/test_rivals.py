"""Other classifiers on the test rows."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from helpers import as_csv, gaussian_classes, validated
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

from eigenreport.config.checking import checked_settings
from eigenreport.validation.rivals import Result, Scored, score_test_rows
from eigenreport.validation.sign_flips import sign_flip_test
from eigenreport.wording.rivals import conclusion_on_test

RESULTS = [Result("LDA", 30, 0.7, 0.7, np.nan, ""), Result("QDA", 3, 0.97, 0.97, 0.0, "")]


def test_errors_are_those_of_scikit_learn(tmp_path):
    values, codes = gaussian_classes(0, rows=120, gap=0.6)
    labels = [*map(str, codes[:-2]), "new", ""]
    table = as_csv(np.column_stack([values, np.arange(120) >= 70]), labels)
    settings = {"label": "class", "rows": {"test": {"x5": 1}}}
    study = validated(tmp_path, table, **settings)
    reduced = study.dataset.trained(checked_settings(settings)).reduced_lda
    test = replace(study.dataset.table, parts=study.set_aside["test"].parts, stores=study.set_aside["test"].stores)
    scored = score_test_rows(study.dataset, study.sample, reduced, test, None, 0)
    assert scored.rows == 49
    for name, theirs in {"LDA": LinearDiscriminantAnalysis(), "QDA": QuadraticDiscriminantAnalysis()}.items():
        predicted = theirs.fit(values[:70], codes[:70]).predict(values[70:-2])
        assert scored.errors(name) == np.sum(predicted != codes[70:-2]) + 1  # the new class


def test_the_sign_flip_test():
    gains = np.array([3, -1, 0, 2, 5, -2, 1])
    sums = np.array(list(product([-1, 1], repeat=7))) @ gains
    assert sign_flip_test(gains) == pytest.approx(np.mean(sums >= gains.sum()))
    mcnemar = stats.binomtest(9, 11, alternative="greater").pvalue
    assert sign_flip_test(np.repeat([1, -1, 0], [9, 2, 4])) == pytest.approx(mcnemar)


@pytest.mark.parametrize(
    ("groups", "is_suspect", "words"),
    [
        (None, False, "better than chance explains"),
        (np.arange(40) // 5, False, "no classifier is shown to be better than the LDA (p = 0.25"),
        (np.arange(40) // 20, False, "too few test groups"),
        (None, True, "ranks none"),
    ],
)
def test_the_sentence_leads_with_the_test_rows(groups, is_suspect, words):
    scored = Scored({"LDA": np.arange(40) >= 10, "QDA": np.ones(40, bool)}, groups)
    text = conclusion_on_test(scored, RESULTS, is_suspect)
    assert text.startswith("On the 40 test rows, QDA reaches 100.0% beside the LDA's 75.0%") and words in text
    assert text.endswith("97.0% and 70.0%.")
