"""`validation.compare`: other classifiers on the same folds and stages, to see what a linear boundary loses."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eigenreport.base.messages import Progress
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.features.categorical import new_levels
from eigenreport.dataset.plan import Sample
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.folds import Folds
from eigenreport.pipeline.rows import Held, Rows, joined, select
from eigenreport.pipeline.training import Recipe, ReducedLda, train
from eigenreport.validation.folds.one_fold import unseen_rows
from eigenreport.validation.reductions import Reductions, compare_reductions, neighbours_answers
from eigenreport.validation.sign_flips import p_of_better

MOST_FOLDS, FEWER_FOLDS = 200, 10
LOGISTIC = "logistic regression"
# QDA declines a class with less variance than this in some direction, where each feature has the variance 1.
QDA_TOLERANCE = float(np.finfo(float).eps)
Failure = Literal["", "few_rows", "singular"]


class Result(NamedTuple):
    """What the folds give to a row of lda/classifiers.tsv."""

    classifier: str
    errors: float
    accuracy: float
    balanced_accuracy: float
    p_value: float  # of McNemar's exact test that it is better than the LDA
    failure: Failure
    p_against_logistic: float = np.nan  # of the same test against logistic regression, if that could be fitted


def _rivals(priors: Mapping[int, float], weights: Mapping[int, float], seed: int) -> dict[str, Any]:
    quadratic = QuadraticDiscriminantAnalysis(priors=list(priors.values()), tol=QDA_TOLERANCE)
    return {
        "QDA": make_pipeline(StandardScaler(), quadratic),
        LOGISTIC: make_pipeline(StandardScaler(), LogisticRegression(class_weight=weights, max_iter=1000)),
        "random forest": RandomForestClassifier(class_weight=weights, random_state=seed % 2**32),  # its limit
    }


def fitted_rivals(training: Rows, lda: Lda, seed: int) -> tuple[dict[str, Any], dict[str, Failure]]:
    """Fit the rivals to the labelled `training` rows with the LDA's priors, and say why any cannot be fitted."""
    counts = np.bincount(training.codes)
    priors = {int(code): lda.priors[code] for code in np.flatnonzero(counts)}
    weights = {code: prior * counts.sum() / counts[code] for code, prior in priors.items()}
    fitted, failures = {}, dict[str, Failure]()
    for name, rival in _rivals(priors, weights, seed).items():
        if name == "QDA" and counts[counts > 0].min() <= training.values.shape[1]:
            failures[name] = "few_rows"
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                fitted[name] = rival.fit(training.values, training.codes)
        except (ValueError, np.linalg.LinAlgError):
            failures[name] = "singular"
    return fitted, failures


def _predict(rivals: Mapping[str, Any], values: Array, into: Mapping[str, Array], rows: Array) -> dict[str, Failure]:
    """Write each rival's classes at `rows`, and return those that fail, as the forest does beyond single precision."""
    failures = dict[str, Failure]()
    for name, rival in rivals.items():
        try:
            with warnings.catch_warnings(action="ignore"):
                into[name][rows] = rival.predict(values)
        except ValueError:
            failures[name] = "singular"
    return failures


def compare(
    rows: Rows, recipe: Recipe, priors: Array, folds: Folds, groups: Array | None = None
) -> tuple[list[Result], Reductions]:
    """Cross-validate the LDA, its rivals and the reductions. A rival sees the columns that reach its fold's LDA."""
    recipe, progress = replace(recipe, priors=priors), Progress("Comparing classifiers")
    predicted = {name: np.full(len(rows.codes), -1) for name in ["LDA", *_rivals({}, {}, 0)]}
    failures = dict[str, Failure]()
    answered, answers = [], []
    for fold in range(folds.count):
        fit = train(recipe, select(Held(rows), ~(held := folds.of_row == fold)))
        training = joined(fit.rows)
        training = training.where(training.codes >= 0)
        ((positions, values),) = unseen_rows(fit.preparation, Held(rows), held)
        if not positions.size:
            continue
        predicted["LDA"][positions] = fit.lda.posteriors(values).argmax(axis=1)
        reduced = fit.reduced_lda.reduction.apply(Rows.of(values)).values
        rivals, unfitted = fitted_rivals(fit.reduced_lda.reduction.apply(training), fit.lda, recipe.seed)
        failures |= unfitted | _predict(rivals, reduced, predicted, positions)
        answered.append(positions)
        answers.append(neighbours_answers(fit, training, values))
        progress.reach((fold + 1) / folds.count)
    tested = predicted["LDA"] >= 0
    right = {name: (own == rows.codes)[tested] for name, own in predicted.items()}
    results = [_result(name, right, rows.codes[tested], failures) for name in predicted]
    if not answered:
        return results, Reductions()
    order = np.concatenate(answered)
    units = None if groups is None else groups[order]
    return results, compare_reductions(answers, rows.codes[order], units, folds.scheme.name)


def _result(name: str, is_right: Mapping[str, Array], codes: Array, failures: Mapping[str, Failure]) -> Result:
    if name in failures:
        return Result(name, np.nan, np.nan, np.nan, np.nan, failures[name])
    right = is_right[name]
    p_value, against_logistic = (
        np.nan if other == name or other in failures else p_of_better(right, is_right[other])
        for other in ("LDA", LOGISTIC)
    )
    balanced = np.mean([right[codes == code].mean() for code in np.unique(codes)])
    return Result(name, int(np.sum(~right)), float(right.mean()), float(balanced), p_value, "", against_logistic)


@dataclass(frozen=True)
class Scored:
    """The classifiers' answers for the m test rows that have a label and a prediction."""

    is_right: Mapping[str, Array]  # (m,) for the LDA, and for each rival that could be fitted
    groups: Array | None  # (m,)
    unanswered: int = 0  # further labelled rows, which got no prediction

    @property
    def rows(self) -> int:
        """How many were scored."""
        return len(self.is_right["LDA"])

    def errors(self, name: str) -> float:
        """Count a classifier's errors, or give NaN if it scored no row."""
        return int(np.sum(~self.is_right[name])) if self.rows and name in self.is_right else np.nan

    def p_value(self, name: str) -> float:
        """Test whether a classifier is better than the LDA."""
        return p_of_better(self.is_right[name], self.is_right["LDA"], self.groups)


def score_test_rows(
    dataset: Dataset, sample: Sample, reduced: ReducedLda, test: Table, groups: Array | None, seed: int
) -> Scored:
    """Score the `test` rows, whose `groups` these are, by the delivered LDA and by rivals fitted to the sample."""
    lda = reduced.of_features(dataset.summary)
    training = reduced.reduction.apply(Rows.of(sample.values, sample.codes).where(sample.codes >= 0))
    rivals, _ = fitted_rivals(training, lda, seed)
    has_label = np.concatenate([np.array(block.labels.to_pylist(), object) != "" for block in test.blocks()])
    predicted = {name: np.full(len(has_label), -1) for name in ["LDA", *rivals]}
    failed = dict[str, Failure]()
    for positions, values in unseen_rows(dataset.plan.preparation, test.raw, np.ones(len(has_label), bool)):
        if not positions.size:
            continue
        predicted["LDA"][positions] = lda.posteriors(values).argmax(axis=1)
        columns = reduced.reduction.apply(Rows.of(values)).values
        failed |= _predict(rivals, columns, predicted, positions)
    is_new = np.concatenate([new_levels(block.values, test.features, dataset.plan.levels) for block in test.blocks()])
    is_scored = has_label & (predicted["LDA"] >= 0) & ~is_new.any(axis=1)
    codes = test.codes()  # a class that was not fitted has no code, and so counts as an error
    is_right = {name: (answers == codes)[is_scored] for name, answers in predicted.items() if name not in failed}
    return Scored(is_right, None if groups is None else groups[is_scored], int(np.sum(has_label & ~is_scored)))
