"""What a confusion matrix shows of each class, in words."""

import numpy as np

from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.methods.blocks import Array
from eigenreport.validation.accuracy import Accuracy

LEAST_RECALL = 0.9
NEAR_ZERO = 0.1  # a recall
GAIN_FROM_EQUAL_PRIORS = 0.25  # in a class's recall, for its prior to be blamed
PAIRS_NAMED, CLASSES_NAMED = 4, 3
ROUNDING = 1e-12


def is_weak(accuracy: Accuracy) -> Array:
    """Which classes were tested, and too often missed."""
    return accuracy.recall < LEAST_RECALL - ROUNDING


def is_learnable(accuracy: Accuracy) -> Array:
    """Which classes were known to the fits that classified their rows."""
    is_known = np.arange(len(accuracy.classes)) < accuracy.confusion.shape[1]
    return is_known & ~_is_lone(accuracy)


def is_missed(accuracy: Accuracy) -> Array:
    """Which classes could have been recognised, and hardly ever were."""
    return is_learnable(accuracy) & (accuracy.recall <= NEAR_ZERO + ROUNDING)


def names_of(accuracy: Accuracy, is_named: Array) -> str:
    """The first few of the classes that a mask picks."""
    return listing([accuracy.classes[code] for code in np.flatnonzero(is_named)], CLASSES_NAMED, among=accuracy.classes)


def confused_pairs(accuracy: Accuracy) -> str:
    """A clause on the pairs in which a weak class loses rows, those with the most errors first. It may be empty."""
    learnable = is_learnable(accuracy)
    wrong = _errors(accuracy) * np.outer(learnable, learnable)
    losses = wrong * is_weak(accuracy)[:, None]
    first, second = np.nonzero(np.triu(losses + losses.T))
    errors = wrong[first, second] + wrong[second, first]
    order = np.lexsort((accuracy.sizes[first] + accuracy.sizes[second], -errors))
    named = [
        " with ".join(quoted(accuracy.classes[side[pair]], accuracy.classes) for side in (first, second))
        for pair in order[:PAIRS_NAMED]
    ]
    if len(order) > PAIRS_NAMED:
        named.append(plural(len(order) - PAIRS_NAMED, "more pair"))
    if len(named) > 1:
        named[-1] = f"and {named[-1]}"
    return f"the LDA confuses {', '.join(named)}" if named else ""


def remarks_on_classes(accuracy: Accuracy) -> list[str]:
    """Sentences on the classes that were missed, could not be learned, or were not tested."""
    remarks = [missed_classes(accuracy), _prior_as_cause(accuracy), *_lone_classes(accuracy)]
    return [remark for remark in [*remarks, unknown_classes(accuracy), untested_classes(accuracy)] if remark]


def missed_classes(accuracy: Accuracy) -> str:
    """A sentence on the classes with a recall near 0; empty if there are none."""
    missed = is_missed(accuracy)
    if not missed.any():
        return ""
    right, rows = int(accuracy.right[missed].sum()), int(accuracy.sizes[missed].sum())
    how_often = "hardly ever" if right else "never"
    return f"{_subject(accuracy, missed, 'is', 'are')} {how_often} recognised ({right:,} of {plural(rows, 'row')})."


def unknown_classes(accuracy: Accuracy) -> str:
    """A sentence on the classes that only the tested table has; empty if there are none."""
    unknown = np.arange(len(accuracy.classes)) >= accuracy.confusion.shape[1]
    return f"{_subject(accuracy, unknown, 'is', 'are')} unknown to the model." if unknown.any() else ""


def untested_classes(accuracy: Accuracy) -> str:
    """A sentence on the classes without a tested row; empty if there are none."""
    untested = accuracy.sizes == 0
    return f"No row of {names_of(accuracy, untested)} was tested." if untested.any() else ""


def _prior_as_cause(accuracy: Accuracy) -> str:
    if not accuracy.right_with_equal_priors.size:
        return ""
    gained = accuracy.right_with_equal_priors - accuracy.right
    is_cured = is_missed(accuracy) & (gained >= GAIN_FROM_EQUAL_PRIORS * accuracy.sizes)
    if not is_cured.any():
        return ""
    return f"For {names_of(accuracy, is_cured)}, a small prior is the likely cause: try `lda.priors: equal`."


def _lone_classes(accuracy: Accuracy) -> list[str]:
    lone = _is_lone(accuracy) & (accuracy.sizes > 0)
    if not lone.any():
        return []
    if accuracy.is_grouped:
        cause = f"{_subject(accuracy, lone, 'lies', 'each lie')} in a single group"
    else:
        cause = f"{_subject(accuracy, lone, 'has', 'each have')} a single row"
    remarks = [f"{cause}, so no fold can both learn and test {'it' if lone.sum() == 1 else 'them'}."]
    loses_rows = is_weak(accuracy) & is_learnable(accuracy) & _errors(accuracy)[:, lone].any(axis=1)
    if loses_rows.any():
        gains_rows = lone & _errors(accuracy)[loses_rows].any(axis=0)
        remarks.append(f"Rows of {names_of(accuracy, loses_rows)} are taken for {names_of(accuracy, gains_rows)}.")
    return remarks


def _is_lone(accuracy: Accuracy) -> Array:
    return np.array([name in accuracy.lone_classes for name in accuracy.classes], bool)


def _errors(accuracy: Accuracy) -> Array:
    """The confusion matrix made square, with an empty diagonal."""
    wrong = np.pad(accuracy.confusion, [(0, 0), (0, len(accuracy.classes) - accuracy.confusion.shape[1])])
    np.fill_diagonal(wrong, 0)
    return wrong


def _subject(accuracy: Accuracy, is_named: Array, singular_verb: str, plural_verb: str) -> str:
    names = names_of(accuracy, is_named)
    return f"Class {names} {singular_verb}" if is_named.sum() == 1 else f"Classes {names} {plural_verb}"
