"""The paragraphs of Methods on how the LDA was validated, and on the further tests."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from eigenreport.base.spelling import in_a_series, listing, percent, plural, quoted
from eigenreport.design.shuffles import LEVEL
from eigenreport.findings.findings import Findings
from eigenreport.validation.accuracy import Accuracy
from eigenreport.wording.class_differences import basis_of_q
from eigenreport.wording.classical_tests import design_in_tests
from eigenreport.wording.doubts import finding, observation
from eigenreport.wording.reductions import reductions_method
from eigenreport.wording.shuffles import permutation_method, permutation_p
from eigenreport.wording.verdict import centring_note, unanswered_note

Settings = Mapping[str, Any]
Cite = Callable[..., str]  # `Bibliography.cite`

# What a separation may be an artefact of, by the name of the doubt.
ARTEFACTS = {
    "subjects": "repeated observations of the same subjects",
    "replicates": "replicates that were treated as independent",
    "batch": "a batch effect that follows the classes",
    "covariate": "a covariate that differs between the classes",
    "order": "the order in which the observations were made",
    "totals": "row totals that differ between the classes",
    "gaps": "missing values that follow the classes",
    "filter": "a filter that looked at one of the classes",
    "leak": "a variable, or a combination, that leaks the class label",
}


def validation(found: Findings, settings: Settings, cite: Cite) -> Iterator[str]:
    """Sentences on the cross-validation, the doubts about it, and any test set."""
    accuracy, group = found.accuracy, found.profile["group"]
    is_plain_k_fold = accuracy.folds and not (accuracy.folds.leaves_one_out or accuracy.folds.is_grouped)
    method = f"stratified {accuracy.method}" if is_plain_k_fold else accuracy.method
    grouped = f", with observations grouped by {quoted(group)}" if group else ""
    test_set = list(_test_set(found, found.files.record("cache/scored/test.npz", Accuracy))) if found.test_set else []
    if found.is_test_set_lower:
        yield test_set.pop(0)
        yield "That was clearly lower than in cross-validation, and is our estimate for new observations."
    if (lower := accuracy.under_groups) and lower.accuracy is not None:
        yield (
            f"Cross-validated accuracy was {percent(lower.accuracy)} with alike observations held out together, since "
            f"{observation(lower.doubts[0], in_a_paper=True)}. The figures that follow do not allow for that."
        )
    yield (
        f"In {method} cross-validation{grouped}, accuracy was {percent(accuracy.accuracy)} "
        f"({_interval(accuracy)}), balanced accuracy {percent(accuracy.balanced_accuracy)}, and the "
        f"majority-class baseline {percent(accuracy.baseline)}."
    )
    allowance = ", with the counts divided by the groups' design effect" if group else ""
    yield f"Confidence intervals for accuracy followed the Clopper–Pearson method ({cite('clopper1934')}){allowance}."
    yield from _discrimination(found, cite)
    yield from _what_folds_learned(found, settings)
    if (test := accuracy.permutation).permutations:
        yield f"A permutation test gave {permutation_p(test)}, from {permutation_method(test, in_a_paper=True)}"
    if found.verdict.name == "too_small":
        yield "There were too few samples for any permutation test to reach p = 0.05."
    if accuracy.suspicion:
        yield f"The separation may be an artefact of {ARTEFACTS[accuracy.suspicion.name]}, which we have not ruled out."
    dismissed = {outcome.name for outcome in accuracy.outcomes if outcome.is_dismissed and not outcome.survives}
    for cause in (cause for name, cause in ARTEFACTS.items() if name in dismissed):
        yield f"A check suggested that the separation may be an artefact of {cause}; we set that doubt aside."
    for outcome in accuracy.outcomes:
        if outcome.survives:
            yield f"We checked for an artefact: {finding(outcome, in_a_paper=True)}."
    yield from test_set
    if settings["validation"].get("compare"):
        yield from _rivals(found, cite)
        yield from filter(None, [reductions_method(found.reductions)])


def further_tests(found: Findings, cite: Cite) -> Iterator[str]:
    """Sentences on the pairs of classes, and on the single features."""
    if found.pairs.shuffles.permutations and len(found.plan.classes) > 2:
        yield f"Each pair of classes was given the same permutation test, with Holm's adjustment ({cite('holm1979')})."
    if found.applicability.features:
        yield "The design allowed no F tests of single variables."
        return
    yield f"Each variable was tested by analysis of variance (ANOVA), and called a marker if q ≤ {LEVEL}."
    yield basis_of_q(found.applicability, cite("benjamini1995"), in_paper=True)
    yield design_in_tests(found.applicability, found.profile["group"], in_paper=True)


def _interval(accuracy: Accuracy) -> str:
    low, high = accuracy.accuracy_interval
    return f"95% CI {percent(low)} to {percent(high)}"


def _discrimination(found: Findings, cite: Cite) -> Iterator[str]:
    accuracy, test = found.accuracy, found.diagnostic_test
    if math.isnan(accuracy.auc):
        return
    detail = ", as the mean over the classes, each against the rest" if len(found.plan.classes) > 2 else ""
    if test.auc_interval.ends.size:
        low, high = test.auc_interval.ends
        method = "DeLong's method for clustered data" if accuracy.is_grouped else "DeLong's method"
        sources = cite("delong1988", "obuchowski1997") if accuracy.is_grouped else cite("delong1988")
        detail = f" (95% CI {low:.3f} to {high:.3f}, by {method}; {sources})"
    yield (
        f"The held-out predictions had an area under the receiver operating characteristic curve (AUC; "
        f"{cite('hanley1982')}) of {accuracy.auc:.3f}{detail}."
    )
    if (brier := found.validated.get("brier")) is not None:
        yield f"Their Brier score ({cite('brier1950')}) was {brier:.3f}."


def _what_folds_learned(found: Findings, settings: Settings) -> Iterator[str]:
    centred, by_class = found.accuracy.centred_on_own_rows, found.plan.left_out_by_class
    exceptions = ["the priors"]
    if centred:
        exceptions.append("the centring of held-out levels")
    if found.plan.levels:
        exceptions.append("the list of levels")
    if settings.get("filter"):
        exceptions.append("the quality-control filters")
    yield (
        "Everything learned from the data was learned anew from each fold's training observations, except for "
        f"{in_a_series(exceptions)}."
    )
    if found.tuning.choices.size:
        yield "That includes the inner choice, so the cross-validation was nested."
    if by_class:
        yield (
            f"The filters were applied once, and removed {plural(len(by_class), 'variable')} by the variation within a "
            "fitted class, so class labels had a part in the choice of variables."
        )
    elif "max_rsd" in settings.get("filter", {}):
        yield "The filters were applied once, and removed no variable by the variation within a fitted class."
    elif settings.get("filter"):
        yield "The filters used no class labels and were applied once."
    yield centring_note(centred)


def _test_set(found: Findings, tested: Accuracy) -> Iterator[str]:
    auc = "" if math.isnan(tested.auc) else f", and the AUC {tested.auc:.3f}"
    yield (
        f"On the {plural(tested.rows, 'test observation')}, accuracy was {percent(tested.accuracy)} "
        f"({_interval(tested)}), balanced accuracy {percent(tested.balanced_accuracy)}{auc}."
    )
    if tested.unanswered:
        yield unanswered_note(tested.unanswered, tested.rows, "test observation")
    if missed := [name for name, recall in zip(tested.classes, tested.recall, strict=True) if recall == 0]:
        yield f"No test observation of {listing(missed, joint='or')} was classified correctly."
    shared = f"Test observations shared values of {quoted(found.profile['group'])} with the training observations"
    if tested.suspicion and tested.suspicion.name == "test_set":
        yield f"{shared}, so this is not an independent test, and may overstate the accuracy."
    elif tested.suspicion:
        yield "The possible artefact applies to the test observations too."
    if any(outcome.name == "test_set" and outcome.is_dismissed for outcome in tested.outcomes):
        yield f"{shared}; we set that doubt aside."
    centred = tested.centred_on_own_rows
    if centred and centred == found.accuracy.centred_on_own_rows:
        yield "Levels that only the test set held were likewise centred on their own rows."
    elif centred:
        yield f"The test set held levels that the training observations did not. {centring_note(centred)}"


def _rivals(found: Findings, cite: Cite) -> Iterator[str]:
    ours, *rivals = found.rows_of("lda/classifiers.tsv")
    rivals, results = [row for row in rivals if not row["note"]], []
    for row in rivals:
        name = {"QDA": "quadratic discriminant analysis (QDA)"}.get(row["classifier"], row["classifier"])
        name = f"a random forest ({cite('breiman2001')})" if name == "random forest" else name
        results.append(f"{percent(float(row['accuracy']))} for {name}")
    if results:
        yield (
            "In a further cross-validation, on common folds and with the same preprocessing, accuracy was "
            f"{percent(float(ours['accuracy']))} for the LDA, against {in_a_series(results)}."
        )
        errors = [float(row["test_errors"] or "nan") for row in (ours, *rivals)]
        if not math.isnan(sum(errors)):
            counts = in_a_series([f"{count:,.0f}" for count in errors])
            which = "observations with a prediction" if found.test_set and found.test_set["unanswered"] else "set"
            yield f"On the test {which}, they made {counts} errors, respectively."
