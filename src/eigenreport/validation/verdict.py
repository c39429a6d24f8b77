"""The verdict: one word and one sentence on whether the classes separate. docs/verdict.md gives the rules."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import scipy

from eigenreport.base.spelling import percent
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.auc import auc_deviation_by_chance
from eigenreport.validation.confusions import confused_pairs, is_weak, remarks_on_classes
from eigenreport.validation.permutation import FEWEST_SHUFFLES, LEVEL

OVERSTATED = 0.10  # training accuracy this far above the cross-validated
# Folds share their training rows, so on noise their accuracy varies more than that of independent rows.
FOLDS_OVERLAP = 2
ONE_CLASS_LEVEL = 0.01  # strict, since noise that passes the permutation test tends to have a lucky class
FIGURES = (
    "method",
    "rows",
    "errors",
    "accuracy",
    "balanced_accuracy",
    "baseline",
    "training_errors",
    "accuracy_interval",
    "auc",
)


class Verdict(NamedTuple):
    """The console, the figures and the page all print this."""

    name: str  # too_small, suspect, no_evidence, overlap or separate
    sentence: str
    warning: str  # why not to trust the picture of the training rows; empty if there is no reason

    @property
    def claims_a_difference(self) -> bool:
        """Whether the classes are said to differ beyond chance."""
        return self.name in ("overlap", "separate")


def verdict_on(accuracy: Accuracy) -> Verdict:
    """The first that holds."""
    if accuracy.permutation.is_too_small:
        sentence = (
            f"Too few samples to tell: the labels can be arranged in only {accuracy.permutation.arrangements:.0f} "
            "ways, so the permutation test cannot reach p = 0.05."
        )
        return Verdict("too_small", sentence, sentence)
    if accuracy.suspicion:
        sentence = f"Do not trust this separation: {accuracy.suspicion}"
        return Verdict("suspect", sentence, sentence)
    if reason := _why_no_evidence(accuracy):
        source = " from the fitted rows" if accuracy.has_test_set else ""
        sentence = f"No evidence{source} that the classes differ: {reason}"
        return Verdict("no_evidence", sentence, f"Do not trust this separation: {reason}")
    name = "overlap" if is_weak(accuracy).any() else "separate"
    return Verdict(name, " ".join([_claim(accuracy), *remarks_on_classes(accuracy)]), _overstated(accuracy))


def _claim(accuracy: Accuracy) -> str:
    """The first sentence of `overlap` or `separate`. Beside a test set, it speaks of the cross-validation only."""
    opening = "In cross-validation, the" if accuracy.has_test_set else "The"
    if is_weak(accuracy).any():
        pairs = confused_pairs(accuracy)
        return f"{opening} classes differ beyond chance{f', but overlap: {pairs}' if pairs else ''}."
    classes = "classes" if accuracy.sizes.all() else "tested classes"
    rows = "" if accuracy.has_test_set else " on unseen rows"
    return f"{opening} {classes} separate: each is told from the others{rows}."


def _overstated(accuracy: Accuracy) -> str:
    if accuracy.training_accuracy - accuracy.accuracy > OVERSTATED + 1e-12:
        return (
            f"Do not trust the gaps among the training rows: {percent(accuracy.training_accuracy, 0)} of them are "
            f"classified correctly, but only {percent(accuracy.accuracy, 0)} of unseen ones."
        )
    return ""


def _why_no_evidence(accuracy: Accuracy) -> str:
    if accuracy.permutation.permutations >= FEWEST_SHUFFLES:
        if accuracy.permutation.p_value > LEVEL:
            return "shuffled labels often separate as well."
        if accuracy.auc > 0.5 or _one_class_stands_out(accuracy):
            return ""
        return "unseen rows are classified no better than by guessing."
    tested, accuracy = accuracy.sizes > 0, replace(accuracy, redundancy=accuracy.redundancy * FOLDS_OVERLAP)
    # The mean of the recalls' lower ends would be too low, as they do not all fall at once; so add their variances.
    reach = (accuracy.recall - accuracy.recall_intervals[:, 0])[tested]
    balanced = accuracy.balanced_accuracy - np.sqrt(np.sum(reach**2)) / tested.sum()
    guessed = 1 / max(tested.sum(), min(accuracy.confusion.shape[1], 2))
    if accuracy.accuracy_interval[0] > accuracy.baseline or balanced > guessed:
        return ""
    return "the accuracy on unseen rows is within what guessing could give."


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


def as_json(found: Accuracy | None, note: str = "") -> dict[str, Any]:
    """The content of an accuracy.json. Without a result, its figures are null and the `note` says why."""
    if found is None:
        return dict.fromkeys([*FIGURES, "permutation_p", "verdict"]) | {"note": note, "summary": note}
    verdict, classes = verdict_on(found), found.classes
    return {name: getattr(found, name) for name in FIGURES} | {
        "permutation_p": found.permutation.p_value,
        "permutation_method": found.permutation.method,
        "recall": dict(zip(classes, found.recall, strict=True)),
        "recall_interval": dict(zip(classes, found.recall_intervals, strict=True)),
        "confusion": {
            name: dict(zip(classes, row, strict=False)) for name, row in zip(classes, found.confusion, strict=True)
        },
        "verdict": verdict.name,
        "summary": f"{verdict.sentence} {found.figures}.",
        "warning": verdict.warning,
        "note": found.note,
        "doubt": found.doubt,
        "dismissed": found.dismissed,
        "allows_for_groups": found.is_grouped,
        "centred_on_own_rows": found.centred_on_own_rows,
    }
