"""`validation.compare`: other classifiers on the same folds and stages, to see what a linear boundary loses."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import stats
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from eigenreport.base.messages import Progress
from eigenreport.base.spelling import percent
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.folds import Folds
from eigenreport.pipeline.rows import Held, Rows, joined, select
from eigenreport.pipeline.training import Recipe, train
from eigenreport.validation.folds.one_fold import unseen_rows
from eigenreport.validation.permutation import LEVEL

MOST_FOLDS, FEWER_FOLDS = 200, 10
CURVED = ("QDA", "random forest")
CANNOT_FIT = "scikit-learn cannot fit it to these rows, as when a class's covariance is singular."


class Result(NamedTuple):
    """What the folds give to a row of lda/classifiers.tsv."""

    classifier: str
    errors: float
    accuracy: float
    balanced_accuracy: float
    p_value: float  # of McNemar's exact test that it is better than the LDA
    note: str


def _rivals(priors: Mapping[int, float], weights: Mapping[int, float], seed: int) -> dict[str, Any]:
    return {
        "QDA": make_pipeline(StandardScaler(), QuadraticDiscriminantAnalysis(priors=list(priors.values()))),
        "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(class_weight=weights, max_iter=1000)),
        "random forest": RandomForestClassifier(class_weight=weights, random_state=seed % 2**32),  # its limit
    }


def fitted_rivals(training: Rows, lda: Lda, seed: int) -> tuple[dict[str, Any], dict[str, str]]:
    """Those that can be fitted to the labelled `training` rows with the LDA's priors, and why the others cannot."""
    counts = np.bincount(training.codes)
    priors = {int(code): lda.priors[code] for code in np.flatnonzero(counts)}
    weights = {code: prior * counts.sum() / counts[code] for code, prior in priors.items()}
    fitted, failures = {}, {}
    for name, rival in _rivals(priors, weights, seed).items():
        if name == "QDA" and counts[counts > 0].min() <= training.values.shape[1]:
            failures[name] = "It needs more rows than features in every class."
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                fitted[name] = rival.fit(training.values, training.codes)
        except (ValueError, np.linalg.LinAlgError):
            failures[name] = CANNOT_FIT
    return fitted, failures


def answers_of(rival: Any, values: Array) -> Array:
    """A fitted rival's classes (n,). The forest raises a ValueError for values beyond single precision."""
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(rival.predict(values))


def compare(rows: Rows, recipe: Recipe, priors: Array, folds: Folds) -> list[Result]:
    """Each classifier sees the very columns that reach the LDA of its fold."""
    recipe, progress = replace(recipe, priors=priors), Progress("Comparing classifiers")
    predicted = {name: np.full(len(rows.codes), -1) for name in ["LDA", *_rivals({}, {}, 0)]}
    notes = dict.fromkeys(predicted, "")
    for fold in range(folds.count):
        fit = train(recipe, select(Held(rows), ~(held := folds.of_row == fold)))
        training = joined(fit.reduced_lda.reduction.of(fit.rows))
        training = training.where(training.codes >= 0)
        ((positions, values),) = unseen_rows(fit.preparation, Held(rows), held)
        if not positions.size:
            continue
        predicted["LDA"][positions] = fit.lda.posteriors(values).argmax(axis=1)
        reduced = fit.reduced_lda.reduction.apply(Rows.of(values)).values
        rivals, failures = fitted_rivals(training, fit.lda, recipe.seed)
        notes |= failures
        for name, rival in rivals.items():
            try:
                predicted[name][positions] = answers_of(rival, reduced)
            except ValueError:
                notes[name] = CANNOT_FIT
        progress.reach((fold + 1) / folds.count)
    tested = predicted["LDA"] >= 0
    right = {name: (own == rows.codes)[tested] for name, own in predicted.items()}
    return [_result(name, right[name], right["LDA"], rows.codes[tested], notes[name]) for name in predicted]


def _result(name: str, right: Array, ours: Array, codes: Array, note: str) -> Result:
    if note:
        return Result(name, np.nan, np.nan, np.nan, np.nan, note)
    gained, lost = int(np.sum(right & ~ours)), int(np.sum(ours & ~right))
    p_value = np.nan if name == "LDA" else float(stats.binom.sf(gained - 1, gained + lost, 0.5))
    balanced = np.mean([right[codes == code].mean() for code in np.unique(codes)])
    return Result(name, int(np.sum(~right)), float(right.mean()), float(balanced), p_value, "")


def conclusion(results: list[Result]) -> str:
    """Whether a curved boundary does better than chance would allow, given that two are tried."""
    curved = [own for own in results if own.classifier in CURVED and not own.note]
    if not curved:
        return "No classifier with a curved boundary could be fitted."
    best = min(curved, key=lambda own: (own.p_value, own.errors))
    numbers = f"{best.classifier} reaches {percent(best.accuracy)} beside the LDA's {percent(results[0].accuracy)}"
    if best.p_value * len(curved) <= LEVEL:
        return f"A linear boundary loses something here: {numbers} (p = {best.p_value:.2g})."
    return f"There is no sign that a linear boundary loses anything: {numbers} (p = {best.p_value:.2g})."
