"""The verdict and the accuracy in words, which the console, the figures and the page all print."""

from collections.abc import Iterable
from typing import Any

from eigenreport.base.spelling import listing, percent, plural, sentences
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.verdict import verdict_on
from eigenreport.wording import classes, doubts
from eigenreport.wording.shuffles import permutation_method, permutation_p

NO_EVIDENCE = {
    "permutation": "shuffled labels often separate as well.",
    "auc": "unseen rows are classified no better than by guessing.",
    "accuracy": "the accuracy on unseen rows is within what guessing could give.",
}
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


def verdict_sentence(accuracy: Accuracy) -> str:
    """Say whether the classes separate. Beside a test set, this speaks of the cross-validation only."""
    verdict = verdict_on(accuracy)
    if verdict.name == "too_small":
        return (
            f"Too few samples to tell: the labels can be arranged in only {accuracy.permutation.arrangements:.0f} "
            "ways, so the permutation test cannot reach p = 0.05."
        )
    if accuracy.suspicion:
        return f"Something other than the class could explain this separation: {doubts.suspicion(accuracy.suspicion)}"
    if verdict.failed_test:
        source = " from the fitted rows" if accuracy.has_test_set else ""
        return f"No evidence{source} that the classes differ: {NO_EVIDENCE[verdict.failed_test]}"
    opening = "In cross-validation, the" if accuracy.has_test_set else "The"
    if accuracy.under_groups:
        return (
            f"{opening} classes differ beyond chance, but expect only {percent(accuracy.expected, 0)} of "
            f"new samples to be recognised: {doubts.observation(accuracy.under_groups.doubts[0])}."
        )
    if verdict.name == "overlap":
        pairs = classes.confused_pairs(accuracy)
        claim = f"{opening} classes differ beyond chance{f', but overlap: {pairs}' if pairs else ''}."
    else:
        which = "classes" if accuracy.sizes.all() else "tested classes"
        rows = "" if accuracy.has_test_set else " on unseen rows"
        claim = f"{opening} {which} separate: each is told from the others{rows}."
    return sentences(claim, classes.remarks_on_classes(accuracy))


def verdict_warning(accuracy: Accuracy) -> str:
    """Say why the picture of the training rows should not be trusted, if there is a reason."""
    verdict = verdict_on(accuracy)
    if verdict.failed_test:
        return f"Do not trust this separation: {NO_EVIDENCE[verdict.failed_test]}"
    if verdict.is_overstated:
        return (
            f"Do not trust the gaps among the training rows: {percent(accuracy.training_accuracy, 0)} of them are "
            f"classified correctly, but only {percent(accuracy.accuracy, 0)} of unseen ones."
        )
    return "" if verdict.claims_a_difference else verdict_sentence(accuracy)


def main_figures(accuracy: Accuracy) -> tuple[str, str]:
    """Give the accuracy and the permutation test's p, as two clauses."""
    test = accuracy.permutation
    own, baseline = f"{accuracy.method} accuracy {percent(accuracy.accuracy)}", f"baseline {percent(accuracy.baseline)}"
    figure = f"{own[0].upper()}{own[1:]} ({baseline})"
    if accuracy.under_groups:
        figure = f"Accuracy {percent(accuracy.expected)} with alike rows held out together ({own}, {baseline})"
    return figure, f"permutation {permutation_p(test)}" if test.permutations else "no permutation test"


def centring_note(columns: list[str]) -> str:
    """Say what an accuracy rests on if levels of these `columns` under `remove` were held out whole."""
    if not columns:
        return ""
    return (
        f"A level of {listing(columns, joint='or')} that was held out whole was centred on its own rows, without their "
        "labels. So the accuracy holds for future samples only if those of a new level come together, with a similar "
        "mix of classes; one alone cannot be classified."
    )


def unanswered_note(unanswered: int, scored: int, noun: str = "labelled row") -> str:
    """Say how many rows an accuracy on `scored` rows leaves out, if any."""
    if not unanswered:
        return ""
    return f"That leaves out {unanswered:,} of the {plural(scored + unanswered, noun)}, which got no prediction."


def accuracy_note(accuracy: Accuracy) -> str:
    """Say whatever is unusual in how an accuracy was found."""
    folds, centring = accuracy.folds, centring_note(accuracy.centred_on_own_rows)
    if not folds:
        unknown = listing(accuracy.classes[accuracy.confusion.shape[1] :])
        return sentences(
            unanswered_note(accuracy.unanswered, accuracy.rows),
            unknown and f"The model has no class {unknown}, so those rows count as errors.",
            accuracy.auc_rows and f"The AUC is that of the first {accuracy.auc_rows:,} labelled rows.",
            centring,
        )
    costly = f"Leaving out one at a time would take {folds.refits_avoided:,} costly refits"
    untested = plural(accuracy.untested_rows, "row")
    return sentences(
        folds.refits_avoided and f"{costly}, so {folds.count} folds are used.",
        centring,
        accuracy.untested_rows and f"{untested} could not be transformed when held out, and went untested.",
        accuracy.auc_rows and f"The AUC is that of a seeded sample of {accuracy.auc_rows:,} rows.",
        doubts.survived(accuracy.outcomes),
    )


def accuracy_in_words(rows: str, accuracy: float, interval: Iterable[float], baseline: float) -> str:
    """Give the accuracy on some `rows`, such as "24 test rows", in a sentence."""
    low, high = interval
    return (
        f"On the {rows}, accuracy is {percent(accuracy)} "
        f"(95% interval {percent(low)} to {percent(high)}; baseline {percent(baseline)})."
    )


def headline(tested: Accuracy, validated: Accuracy) -> str:
    """Give the test set's result, to follow the verdict of the cross-validation without repeating it."""
    doubt = ""
    if tested.suspicion and (tested.suspicion.name == "test_set" or validated.permutation.is_too_small):
        doubt = f"Something else could explain it: {doubts.suspicion(tested.suspicion)}"
    elif tested.suspicion:
        doubt = "The doubt about the cross-validation applies to it too."
    return sentences(
        accuracy_in_words(plural(tested.rows, "test row"), tested.accuracy, tested.accuracy_interval, tested.baseline),
        unanswered_note(tested.unanswered, tested.rows, "test row"),
        doubt,
        tested.is_clearly_below(validated.expected)
        and f"That is clearly below the cross-validated {percent(validated.expected)}, and is the figure to quote.",
        classes.missed_classes(tested),
        classes.weak_classes(tested),
        classes.unknown_classes(tested),
        classes.untested_classes(tested),
        doubts.dismissals(outcome for outcome in tested.outcomes if outcome.name == "test_set"),
    )


def accuracy_json(found: Accuracy | None, note: str = "") -> dict[str, Any]:
    """Give the content of an accuracy.json. Without a result, its figures are null and the `note` says why."""
    if found is None:
        return dict.fromkeys([*FIGURES, "permutation_p", "verdict"]) | {"note": note, "summary": note}
    names = found.classes
    return {name: getattr(found, name) for name in FIGURES} | {
        "permutation_p": found.permutation.p_value,
        "permutation_method": permutation_method(found.permutation) if found.folds else "",
        "recall": dict(zip(names, found.recall, strict=True)),
        "recall_interval": dict(zip(names, found.recall_intervals, strict=True)),
        "confusion": {
            name: dict(zip(names, row, strict=False)) for name, row in zip(names, found.confusion, strict=True)
        },
        "grouped_accuracy": found.under_groups.accuracy if found.under_groups else None,
        "verdict": verdict_on(found).name,
        "summary": sentences(
            verdict_sentence(found), f"{'; '.join(main_figures(found))}.", unanswered_note(found.unanswered, found.rows)
        ),
        "warning": verdict_warning(found),
        "note": accuracy_note(found),
        "doubt": found.suspicion.name if found.suspicion else "",
        "dismissed": doubts.dismissals(found.outcomes),
        "allows_for_groups": found.is_grouped,
        "centred_on_own_rows": found.centred_on_own_rows,
    }
