"""The LDA as a classifier, in words: its rank, and its worth as a diagnostic test."""

import math
from typing import Any

from eigenreport.base.spelling import percent, plural, quoted, sentences
from eigenreport.methods.lda import Lda
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.auc import FEWEST_UNITS, UNITS_PER_FEATURE, AucInterval
from eigenreport.validation.diagnostic_test import THRESHOLDS, DiagnosticTest
from eigenreport.validation.ranks import Ranks
from eigenreport.wording.verdict import unanswered_note

NOT_COUNTED = {
    "no_lda": "there is no LDA",
    "unordered": "several discriminants separate classes perfectly, and so have no order",
    "cost": "with so many classes, finding each left-out row's own axes would take too long",
}


def rank_conclusion(ranks: Ranks, lda: Lda) -> str:
    """Say how many discriminants are needed. `lda` is the fit to all rows."""
    if ranks.obstacle:
        return f"Errors are not counted by rank: {NOT_COUNTED[ranks.obstacle]}."
    if len(ranks.errors) == 1:
        return "There is one discriminant, so there is no rank to choose."
    return sentences(_held_out(ranks), _as_set(ranks, lda), _caution(ranks, lda))


def rank_warnings(ranks: Ranks, lda: Lda) -> list[str]:
    """Warn if `lda.rank` leaves out axes that are needed: the verdict would blame the classes for that."""
    if ranks.obstacle or lda.classifying_axes >= ranks.enough:
        return []
    return [
        f"`lda.rank: {lda.rank}` makes {plural(ranks.classifier_errors, 'held-out error')} in {ranks.rows:,} rows, "
        f"where {ranks.enough} discriminants make {ranks.errors[ranks.enough - 1]:,}. "
        "So some of the overlap may come from the rank, and not from the classes."
    ]


def _held_out(ranks: Ranks) -> str:
    axes, enough, errors = len(ranks.errors), ranks.enough, ranks.errors
    rows = f"a seeded sample of {ranks.rows:,}" if ranks.is_sampled else f"{ranks.rows:,}"
    counted = f"{plural(int(errors[enough - 1]), 'error')} in {rows} held-out rows"
    other = axes - 1 if enough == axes else axes  # the rank to set beside it
    if enough == axes:
        said = f"All {axes} discriminants are needed: they make {counted}, against {errors[-2]:,} without the last"
    else:
        leading = "The first" if enough == 1 else f"The first {enough}"
        verb = "comes" if enough == 1 else "come"
        said = (
            f"{leading} of the {axes} discriminants {verb} within one standard error of the best rank, "
            f"with {counted} against {errors[-1]:,} for all"
        )
    if ranks.test_rows:
        tested = f"{ranks.test_errors[enough - 1]:,} against {ranks.test_errors[other - 1]:,}"
        said += f"; on the {plural(ranks.test_rows, 'test row')} it is {tested}"
    return sentences(f"{said}.", unanswered_note(ranks.unanswered, ranks.test_rows, "test row"))


def _as_set(ranks: Ranks, lda: Lda) -> str:
    if ranks.errors[lda.classifying_axes - 1] == ranks.classifier_errors:
        return ""
    return f"The classifier itself makes {ranks.classifier_errors:,} held-out errors, since some folds have more axes."


def _caution(ranks: Ranks, lda: Lda) -> str:
    if ranks.enough == len(ranks.errors) and not lda.is_truncated:
        return ""
    fair = "the test rows are a fair check only if they play no part in the choice"
    if not ranks.test_rows:
        fair = "only new rows can check it"
    return f"If `lda.rank` is chosen by these errors, the cross-validated accuracy is too hopeful, and {fair}."


def diagnostic_sentence(test: DiagnosticTest, accuracy: Accuracy) -> str:
    """Say how the LDA would serve as a diagnostic test at a posterior of 0.5, or why that cannot be said."""
    if test.obstacle == "units":
        unit = "groups" if accuracy.is_grouped else "rows"
        return f"Thresholds for a diagnostic test need two tested {unit} in each class."
    if test.obstacle:
        return "Thresholds for a diagnostic test need two classes, which `classes` can make by merging."
    _, sensitivity, specificity, ppv, npv = test.thresholds[THRESHOLDS == 0.5][0]
    if math.isnan(ppv) or math.isnan(npv):
        predictive = f"every row tests {'negative' if math.isnan(ppv) else 'positive'}"
    else:
        predictive = f"{percent(ppv)} of positive results and {percent(npv)} of negative ones are right"
    return (
        f"As a test for {quoted(accuracy.classes[1], accuracy.classes)} at a held-out posterior of 0.5 or more, "
        f"sensitivity is {percent(sensitivity)} and specificity {percent(specificity)}; {predictive}. "
        f"Predictive values hold only at this table's prevalence, {percent(test.prevalence)}."
    )


def sampled_for_test(accuracy: Accuracy) -> str:
    """Say that the diagnostic test rests on a sample of very many rows, if it does."""
    return f"Based on a seeded, stratified sample of {accuracy.auc_rows:,} rows." if accuracy.auc_rows else ""


def diagnostic_json(test: DiagnosticTest, is_grouped: bool) -> dict[str, Any]:
    """Give what accuracy.json holds of the diagnostic test."""
    interval = test.auc_interval
    return {
        "auc_interval": interval.ends if interval.ends.size else None,
        "auc_interval_note": interval.obstacle and f"The AUC has no interval: {_obstacle(interval, is_grouped)}.",
        "brier": test.brier,
    }


def _obstacle(interval: AucInterval, is_grouped: bool) -> str:
    repeats = ", counting a class's rows in one group once" if interval.has_repeats else ""
    units = "groups" if is_grouped else "rows"
    return {
        "units": f"it needs {FEWEST_UNITS} {units} in each class, and one has {interval.units}",
        "features": f"it needs {UNITS_PER_FEATURE} rows for each feature, and there are {interval.units:,} for "
        f"{plural(interval.features, 'feature')}{repeats}",
        "levels": "rows in one small level of `remove` are not independent, so name that column in `validation.group`",
        "near_chance": "for a table of this size it is not far enough above 0.5, and DeLong's would be too narrow",
        "near_one": "too few rows are ranked wrongly to tell how much it varies",
        "doubt": "it would not allow for the doubt in the verdict",
    }[interval.obstacle]
