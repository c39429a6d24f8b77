"""Whether an LDA of two classes can serve as a diagnostic test: thresholds, calibration and the Brier score."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import scipy

from eigenreport.methods.blocks import Array
from eigenreport.validation.accuracy import Accuracy, design_effect_of, interval
from eigenreport.validation.auc import AucInterval, auc_interval, has_trained_class
from eigenreport.validation.cross_validation import CrossValidation

THRESHOLDS = np.arange(1, 20) / 20
FINE_BINS, COARSE_BINS, ROWS_FOR_FINE_BINS = 10, 5, 200


@dataclass(frozen=True)
class DiagnosticTest:
    """The held-out posteriors of the second class, taken as a test for it."""

    obstacle: Literal["", "no_lda", "classes", "units"] = ""  # why there is no test
    # (thresholds, 5): the threshold, sensitivity, specificity, and positive and negative predictive value
    thresholds: Array = field(default_factory=lambda: np.zeros((0, 5)))
    # (bins with rows, 5): the rows, their mean posterior, the share of positives, and the ends of its interval
    calibration: Array = field(default_factory=lambda: np.zeros((0, 5)))
    prevalence: float = float("nan")
    brier: float = float("nan")
    auc_interval: AucInterval = field(default_factory=AucInterval)

    @property
    def applies(self) -> bool:
        """Whether there are two classes that could both be tested."""
        return bool(self.thresholds.size)

    @property
    def brier_of_guessing(self) -> float:
        """The Brier score of giving every row the prevalence."""
        return self.prevalence * (1 - self.prevalence)


def diagnostic_test(validated: CrossValidation, accuracy: Accuracy, features: int) -> DiagnosticTest:
    """Take the rows that give the AUC as a diagnostic test. The LDA had so many `features` to learn from."""
    if len(validated.classes) != 2:
        return DiagnosticTest("classes")
    is_used, odds = validated.odds_for_auc()
    design = validated.design.where(is_used)
    if design.specimen_counts(2).min() < 2:
        return DiagnosticTest("units")
    posteriors, is_positive = scipy.special.expit(odds[:, 1]), design.codes == 1
    ends, is_ranked = AucInterval(obstacle="doubt"), has_trained_class(odds, design.codes)
    if not accuracy.suspicion:
        ends = auc_interval(odds[is_ranked, 1], design.where(is_ranked), features)
    return DiagnosticTest(
        thresholds=threshold_table(posteriors, is_positive),
        calibration=calibration_table(posteriors, is_positive, design.groups),
        prevalence=float(is_positive.mean()),
        brier=float(np.mean((posteriors - is_positive) ** 2)),
        auc_interval=ends,
    )


def threshold_table(posteriors: Array, is_positive: Array) -> Array:
    """Make `DiagnosticTest.thresholds`. A predictive value is NaN if no row gets that result."""
    positives, negatives = np.sort(posteriors[is_positive]), np.sort(posteriors[~is_positive])
    false_negatives, true_negatives = np.searchsorted(positives, THRESHOLDS), np.searchsorted(negatives, THRESHOLDS)
    true_positives, false_positives = len(positives) - false_negatives, len(negatives) - true_negatives
    with np.errstate(invalid="ignore"):
        ppv = true_positives / (true_positives + false_positives)
        npv = true_negatives / (true_negatives + false_negatives)
    return np.column_stack([THRESHOLDS, true_positives / len(positives), true_negatives / len(negatives), ppv, npv])


def calibration_table(posteriors: Array, is_positive: Array, groups: Array | None) -> Array:
    """Make `DiagnosticTest.calibration`. The bins have equal widths."""
    bins = FINE_BINS if len(posteriors) >= ROWS_FOR_FINE_BINS else COARSE_BINS
    bin_of_row = np.minimum((posteriors * bins).astype(int), bins - 1)
    table = []
    for number in np.flatnonzero(np.bincount(bin_of_row)):
        rows = np.flatnonzero(bin_of_row == number)
        outcomes = is_positive[rows]
        design_effect = design_effect_of(outcomes, None if groups is None else groups[rows])
        ends = interval(np.array(outcomes.sum() / design_effect), np.array(len(rows) / design_effect))
        table.append([len(rows), posteriors[rows].mean(), outcomes.mean(), *ends])
    return np.array(table)
