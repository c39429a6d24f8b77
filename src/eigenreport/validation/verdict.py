"""The verdict: one word on whether the classes separate. docs/verdict.md gives the rules."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import scipy

from eigenreport.design.shuffles import FEWEST_SHUFFLES, LEVEL
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.auc import auc_deviation_by_chance

OVERSTATED = 0.10  # training accuracy this far above the cross-validated
# Folds share their training rows, so on noise their accuracy varies more than that of independent rows.
FOLDS_OVERLAP = 2
ONE_CLASS_LEVEL = 0.01  # strict, since noise that passes the permutation test tends to have a lucky class

FailedTest = Literal["", "permutation", "auc", "accuracy"]


class Verdict(NamedTuple):
    """What the evidence comes to. `wording/verdict.py` says it in sentences."""

    name: Literal["too_small", "suspect", "no_evidence", "overlap", "separate"]
    failed_test: FailedTest = ""  # under `no_evidence`
    is_overstated: bool = False  # the training rows are classified far better than unseen ones

    @property
    def claims_a_difference(self) -> bool:
        """Whether the classes are said to differ beyond chance."""
        return self.name in ("overlap", "separate")

    @property
    def distrusts_training_rows(self) -> bool:
        """Whether a picture of the training rows would mislead."""
        return self.is_overstated or not self.claims_a_difference


def verdict_on(accuracy: Accuracy) -> Verdict:
    """Return the first verdict whose condition holds."""
    if accuracy.permutation.is_too_small:
        return Verdict("too_small")
    if accuracy.suspicion:
        return Verdict("suspect")
    if failed_test := _failed_test(accuracy):
        return Verdict("no_evidence", failed_test)
    is_overstated = accuracy.training_accuracy - accuracy.accuracy > OVERSTATED + 1e-12
    return Verdict(
        "overlap" if accuracy.is_weak.any() or accuracy.under_groups else "separate", is_overstated=is_overstated
    )


def _failed_test(accuracy: Accuracy) -> FailedTest:
    if accuracy.permutation.permutations >= FEWEST_SHUFFLES:
        if accuracy.permutation.p_value > LEVEL:
            return "permutation"
        return "" if accuracy.auc > 0.5 or _one_class_stands_out(accuracy) else "auc"
    tested, accuracy = accuracy.sizes > 0, replace(accuracy, design_effect=accuracy.design_effect * FOLDS_OVERLAP)
    # The mean of the recalls' lower ends would be too low, as they do not all fall at once; so add their variances.
    reach = (accuracy.recall - accuracy.recall_intervals[:, 0])[tested]
    balanced = accuracy.balanced_accuracy - np.sqrt(np.sum(reach**2)) / tested.sum()
    guessed = 1 / max(tested.sum(), min(accuracy.confusion.shape[1], 2))
    return "" if accuracy.accuracy_interval[0] > accuracy.baseline or balanced > guessed else "accuracy"


def _one_class_stands_out(accuracy: Accuracy) -> bool:
    """Whether some class's AUC is above 0.5 by Mann and Whitney's test, with Bonferroni's correction."""
    specimens = accuracy.auc_specimens if accuracy.auc_specimens.size else accuracy.sizes[: len(accuracy.aucs)]
    is_ranked = ~np.isnan(accuracy.aucs) & (specimens > 0) & (specimens < specimens.sum())
    if not is_ranked.any():
        return False
    members = specimens[is_ranked]
    deviation = auc_deviation_by_chance(members, specimens.sum() - members)
    p_values = scipy.special.ndtr((0.5 - accuracy.aucs[is_ranked]) / deviation)
    return bool(p_values.min() <= ONE_CLASS_LEVEL / is_ranked.sum())
