"""What a confusion matrix shows of each class, in words."""

import numpy as np

from eigenreport.base.spelling import in_a_series, listing, percent, plural, quoted, sentences
from eigenreport.methods.blocks import Array
from eigenreport.validation.accuracy import LEAST_RECALL, Accuracy

PAIRS_NAMED, CLASSES_NAMED = 4, 3


def _names(accuracy: Accuracy, is_named: Array) -> str:
    """The first few of the classes that a mask picks."""
    return listing([accuracy.classes[code] for code in np.flatnonzero(is_named)], CLASSES_NAMED, among=accuracy.classes)


def confused_pairs(accuracy: Accuracy) -> str:
    """Name, in a clause, any pairs in which a weak class loses rows. Those with the most errors come first."""
    learnable = accuracy.is_learnable
    wrong = accuracy.confused * np.outer(learnable, learnable)
    losses = wrong * accuracy.is_weak[:, None]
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


def remarks_on_classes(accuracy: Accuracy) -> str:
    """Say which classes were missed, could not be learned, or were not tested."""
    by_prior = _names(accuracy, accuracy.is_missed_for_its_prior)
    return sentences(
        missed_classes(accuracy),
        by_prior and f"For {by_prior}, a small prior is the likely cause: try `lda.priors: equal`.",
        *_lone_classes(accuracy),
        unknown_classes(accuracy),
        untested_classes(accuracy),
    )


def missed_classes(accuracy: Accuracy) -> str:
    """Name the classes with a recall near 0, if there are any."""
    missed = accuracy.is_missed
    if not missed.any():
        return ""
    right, rows = int(accuracy.right[missed].sum()), int(accuracy.sizes[missed].sum())
    how_often = "hardly ever" if right else "never"
    return f"{_subject(accuracy, missed, 'is', 'are')} {how_often} recognised ({right:,} of {plural(rows, 'row')})."


def unknown_classes(accuracy: Accuracy) -> str:
    """Name the classes that only the tested table has, if there are any."""
    unknown = accuracy.is_unknown
    return f"{_subject(accuracy, unknown, 'is', 'are')} unknown to the model." if unknown.any() else ""


def untested_classes(accuracy: Accuracy) -> str:
    """Name the classes without a tested row, if there are any."""
    untested = accuracy.sizes == 0
    return f"No row of {_names(accuracy, untested)} was tested." if untested.any() else ""


def weak_classes(accuracy: Accuracy) -> str:
    """Name the classes whose recall is low but not near 0, if there are any."""
    weak = accuracy.is_weak & accuracy.is_learnable & ~accuracy.is_missed
    opening = f"Recall is below {percent(LEAST_RECALL, 0)} for"
    if weak.sum() > CLASSES_NAMED:
        return sentences(f"{opening} {weak.sum()} classes.", lowest_recalls(accuracy))
    return f"{opening} {_names(accuracy, weak)}." if weak.any() else ""


def lowest_recalls(accuracy: Accuracy) -> str:
    """Name the classes that are recognised least often: one of a few, or three of many. Says nothing if all tie."""
    tested = np.flatnonzero(accuracy.sizes)
    recall = accuracy.recall[tested]
    lowest = np.argsort(recall, kind="stable")[: CLASSES_NAMED if len(tested) > 2 * CLASSES_NAMED else 1]
    named = [
        f"{quoted(accuracy.classes[tested[at]], accuracy.classes)} ({percent(recall[at], 0)} right)"
        for at in lowest
        if recall[at] < recall.max()
    ]
    return f"Hardest to recognise: {in_a_series(named)}." if named else ""


def _lone_classes(accuracy: Accuracy) -> list[str]:
    lone = accuracy.is_lone & (accuracy.sizes > 0)
    if not lone.any():
        return []
    if accuracy.is_grouped:
        cause = f"{_subject(accuracy, lone, 'lies', 'each lie')} in a single group"
    else:
        cause = f"{_subject(accuracy, lone, 'has', 'each have')} a single row"
    remarks = [f"{cause}, so no fold can both learn and test {'it' if lone.sum() == 1 else 'them'}."]
    loses_rows = accuracy.is_weak & accuracy.is_learnable & accuracy.confused[:, lone].any(axis=1)
    if loses_rows.any():
        gains_rows = lone & accuracy.confused[loses_rows].any(axis=0)
        remarks.append(f"Rows of {_names(accuracy, loses_rows)} are taken for {_names(accuracy, gains_rows)}.")
    return remarks


def _subject(accuracy: Accuracy, is_named: Array, singular_verb: str, plural_verb: str) -> str:
    names = _names(accuracy, is_named)
    return f"Class {names} {singular_verb}" if is_named.sum() == 1 else f"Classes {names} {plural_verb}"
