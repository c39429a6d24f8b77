"""How far the accuracy on `rows.test` can be trusted, and its words beside the cross-validated verdict."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from eigenreport.base.spelling import percent, plural, quoted
from eigenreport.design.design import Design
from eigenreport.validation import confusions
from eigenreport.validation.accuracy import Accuracy

TEST_SET = "test_set"  # this doubt's name under `validation.dismiss`


def shared_groups(design: Design, group: str) -> str:
    """A clause on the rows set apart that share their `group` with fitted ones; empty if none does."""
    is_shared = design.shares_fitted_group
    if design.is_test is None or not is_shared.any():
        return ""
    rows = plural(int(design.is_test.sum()), "row")
    verb = "shares" if is_shared.sum() == 1 else "share"
    return f"{is_shared.sum():,} of {rows} {verb} a value of {quoted(group)} with fitted rows"


def with_doubts(tested: Accuracy, validated: Accuracy, design: Design, group: str, dismiss: Sequence[str]) -> Accuracy:
    """The test set's accuracy, with its own doubt or else that of the cross-validation.

    `design` is of the fitted and the test rows, and `group` names the column of `validation.group`.
    """
    tested = replace(tested, suspicion=validated.suspicion, doubt=validated.doubt, dismissed=validated.dismissed)
    shared = shared_groups(design, group)
    if not shared:
        return tested
    if TEST_SET in dismiss:
        dismissal = f"In the test set, {shared}; `validation.dismiss` sets that doubt aside."
        return replace(tested, dismissed=f"{validated.dismissed} {dismissal}".strip())
    suspicion = (
        f"in the test set, {shared}, so the model may recognise the groups and not the classes. "
        f"Set whole groups aside, with `rows.test: {{{quoted(group)}: [...]}}`."
    )
    return replace(tested, suspicion=suspicion, doubt=TEST_SET)


def accuracy_in_words(rows: str, accuracy: float, interval: Iterable[float], baseline: float) -> str:
    """A sentence on some `rows`, such as "24 test rows"."""
    low, high = interval
    return (
        f"On the {rows}, accuracy is {percent(accuracy)} "
        f"(95% interval {percent(low)} to {percent(high)}; baseline {percent(baseline)})."
    )


def headline(tested: Accuracy, validated: Accuracy) -> str:
    """The test set's result, to follow the verdict of the cross-validation without repeating it."""
    figures = accuracy_in_words(
        plural(tested.rows, "test row"), tested.accuracy, tested.accuracy_interval, tested.baseline
    )
    doubt = ""
    if tested.doubt == TEST_SET or (tested.suspicion and validated.permutation.is_too_small):
        doubt = f"Do not trust it: {tested.suspicion}"
    elif tested.suspicion:
        doubt = "Do not trust it either: the doubt about the cross-validation applies to it too."
    sentences = [
        figures,
        doubt,
        confusions.missed_classes(tested),
        _weak_classes(tested),
        confusions.unknown_classes(tested),
        confusions.untested_classes(tested),
        tested.dismissed.removeprefix(validated.dismissed).strip(),
    ]
    return " ".join(filter(None, sentences))


def _weak_classes(tested: Accuracy) -> str:
    is_weak = confusions.is_weak(tested) & confusions.is_learnable(tested) & ~confusions.is_missed(tested)
    if not is_weak.any():
        return ""
    return f"Recall is below {percent(confusions.LEAST_RECALL, 0)} for {confusions.names_of(tested, is_weak)}."
