"""Whether an LDA of two classes can serve as a diagnostic test: thresholds, calibration and the Brier score."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import scipy

from eigenreport.base.spelling import percent, quoted
from eigenreport.methods.blocks import Array
from eigenreport.validation.accuracy import Accuracy, interval, redundancy_of
from eigenreport.validation.auc import AucInterval, auc_interval, has_trained_class
from eigenreport.validation.folds.trial import Trial

THRESHOLDS = np.arange(1, 20) / 20
FINE_BINS, COARSE_BINS, ROWS_FOR_FINE_BINS = 10, 5, 200
ROWS_AT_A_TIME = 125_000


@dataclass(frozen=True)
class DiagnosticTest:
    """The held-out posteriors of the second class, taken as a test for it."""

    sentence: str  # the answer, or why there is none
    # (thresholds, 5): the threshold, sensitivity, specificity, and positive and negative predictive value
    thresholds: Array = field(default_factory=lambda: np.zeros((0, 5)))
    # (bins with rows, 5): the rows, their mean posterior, the share of positives, and the ends of its interval
    calibration: Array = field(default_factory=lambda: np.zeros((0, 5)))
    prevalence: float = float("nan")
    brier: float = float("nan")
    auc_interval: AucInterval = field(default_factory=AucInterval)
    note: str = ""  # on the sampling of very many rows

    @property
    def applies(self) -> bool:
        """Whether there are two classes that could both be tested."""
        return bool(self.thresholds.size)

    @property
    def brier_of_guessing(self) -> float:
        """The Brier score of giving every row the prevalence."""
        return self.prevalence * (1 - self.prevalence)

    @property
    def figures(self) -> dict[str, Any]:
        """What accuracy.json holds of it."""
        reason = self.auc_interval.why_absent
        return {
            "auc_interval": self.auc_interval.ends if self.auc_interval.ends.size else None,
            "auc_interval_note": f"The AUC has no interval: {reason}." if reason else "",
            "brier": self.brier,
        }


def diagnostic_test(trial: Trial, accuracy: Accuracy, features: int) -> DiagnosticTest:
    """From the rows that give the AUC of a `trial`, whose LDA had so many `features` to learn from."""
    if len(trial.classes) != 2:
        return DiagnosticTest("Thresholds for a diagnostic test need two classes, which `classes` can make by merging.")
    is_used = trial.is_in_auc & (trial.predicted >= 0)
    design = trial.design.where(is_used)
    if design.specimen_counts(2).min() < 2:
        unit = "rows" if design.groups is None else "groups"
        return DiagnosticTest(f"Thresholds for a diagnostic test need two tested {unit} in each class.")

    odds = _held_out_odds(trial, is_used)
    posteriors, is_positive = scipy.special.expit(odds), design.codes == 1
    if accuracy.suspicion:
        ends = AucInterval(why_absent="it would not allow for the doubt in the verdict")
    else:
        is_ranked = has_trained_class(np.column_stack([-odds, odds]), design.codes)
        ends = auc_interval(odds[is_ranked], design.where(is_ranked), features)
    thresholds, prevalence = threshold_table(posteriors, is_positive), float(is_positive.mean())
    return DiagnosticTest(
        _sentence(quoted(trial.classes[1], trial.classes), thresholds, prevalence),
        thresholds,
        calibration_table(posteriors, is_positive, design.groups),
        prevalence,
        float(np.mean((posteriors - is_positive) ** 2)),
        ends,
        "" if trial.is_in_auc.all() else f"Based on a seeded, stratified sample of {len(odds):,} rows.",
    )


def threshold_table(posteriors: Array, is_positive: Array) -> Array:
    """See `DiagnosticTest.thresholds`. A predictive value is NaN if no row gets that result."""
    positives, negatives = np.sort(posteriors[is_positive]), np.sort(posteriors[~is_positive])
    false_negatives, true_negatives = np.searchsorted(positives, THRESHOLDS), np.searchsorted(negatives, THRESHOLDS)
    true_positives, false_positives = len(positives) - false_negatives, len(negatives) - true_negatives
    with np.errstate(invalid="ignore"):
        ppv = true_positives / (true_positives + false_positives)
        npv = true_negatives / (true_negatives + false_negatives)
    return np.column_stack([THRESHOLDS, true_positives / len(positives), true_negatives / len(negatives), ppv, npv])


def calibration_table(posteriors: Array, is_positive: Array, groups: Array | None) -> Array:
    """See `DiagnosticTest.calibration`. The bins have equal widths."""
    bins = FINE_BINS if len(posteriors) >= ROWS_FOR_FINE_BINS else COARSE_BINS
    bin_of_row = np.minimum((posteriors * bins).astype(int), bins - 1)
    table = []
    for number in np.flatnonzero(np.bincount(bin_of_row)):
        rows = np.flatnonzero(bin_of_row == number)
        outcomes = is_positive[rows]
        redundancy = redundancy_of(outcomes, None if groups is None else groups[rows])
        ends = interval(np.array(outcomes.sum() / redundancy), np.array(len(rows) / redundancy))
        table.append([len(rows), posteriors[rows].mean(), outcomes.mean(), *ends])
    return np.array(table)


def _held_out_odds(trial: Trial, is_used: Array) -> Array:
    """The log-odds of the second class, for the rows that a mask (n,) picks."""
    odds = []
    for start in range(0, len(is_used), ROWS_AT_A_TIME):
        where = slice(start, min(start + ROWS_AT_A_TIME, len(is_used)))
        evidence = trial.spool.read(where)[is_used[where]]
        odds.append(evidence[:, 1] - evidence[:, 0])
    return np.concatenate(odds)


def _sentence(positive: str, thresholds: Array, prevalence: float) -> str:
    _, sensitivity, specificity, ppv, npv = thresholds[THRESHOLDS == 0.5][0]
    if np.isnan(ppv) or np.isnan(npv):
        predictive = f"every row tests {'negative' if np.isnan(ppv) else 'positive'}"
    else:
        predictive = f"{percent(ppv)} of positive results and {percent(npv)} of negative ones are right"
    return (
        f"As a test for {positive} at a held-out posterior of 0.5 or more, sensitivity is "
        f"{percent(sensitivity)} and specificity {percent(specificity)}; {predictive}. "
        f"Predictive values hold only at this table's prevalence, {percent(prevalence)}."
    )
