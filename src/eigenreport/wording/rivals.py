"""What the other classifiers show, in words."""

import numpy as np

from eigenreport.base.spelling import p_equals, percent, plural, sentences
from eigenreport.design.shuffles import LEVEL
from eigenreport.validation.rivals import LOGISTIC, Result, Scored
from eigenreport.wording.verdict import unanswered_note

CURVED = ("QDA", "random forest")
FAILURES = {
    "": "",
    "few_rows": "It needs more rows than features in every class.",
    "singular": "scikit-learn cannot fit it to these rows, as when a class's covariance is singular.",
}


def conclusion(results: list[Result]) -> str:
    """Say whether a curved boundary beats both linear ones by more than chance, given that two are tried."""
    curved = [own for own in results if own.classifier in CURVED and not own.failure]
    if not curved:
        return "No classifier with a curved boundary could be fitted."
    level = LEVEL / len(curved)
    winners = [own for own in curved if np.fmax(own.p_value, own.p_against_logistic) <= level]
    best = min(winners or curved, key=lambda own: (own.p_value, own.errors))
    numbers = f"{best.classifier} reaches {percent(best.accuracy)} beside the LDA's {percent(results[0].accuracy)}"
    numbers += f" ({p_equals(best.p_value, 2)})"
    if best.p_value <= level and not np.isnan(best.p_against_logistic):
        logistic = next(own for own in results if own.classifier == LOGISTIC)
        numbers += (
            f", {'and' if winners else 'but'} {LOGISTIC}, which is linear too, reaches {percent(logistic.accuracy)} "
            f"({p_equals(best.p_against_logistic, 2)})"
        )
    if winners:
        return f"A linear boundary loses something here: {numbers}."
    if best.p_value <= level:
        return f"A curved boundary is not shown to be needed: {numbers}."
    return f"There is no sign that a linear boundary loses anything: {numbers}."


def conclusion_on_test(scored: Scored, results: list[Result], is_suspect: bool) -> str:
    """Compare on the test rows first, and then the same rival in the cross-validation, which gave `results`."""
    rivals = [name for name in scored.is_right if name != "LDA"]
    adjusted = {name: min(1.0, scored.p_value(name) * len(rivals)) for name in rivals}
    winners = [name for name in rivals if adjusted[name] <= LEVEL and not is_suspect]
    best = min(winners or rivals, key=scored.errors)
    figures = (
        f"On the {plural(scored.rows, 'test row')}, {best} reaches {percent(scored.is_right[best].mean())} beside "
        f"the LDA's {percent(scored.is_right['LDA'].mean())}"
    )
    groups = scored.rows if scored.groups is None else len(np.unique(scored.groups))
    allowance = "" if scored.groups is None else f" and for {plural(groups, 'group')}"
    test = f"{p_equals(adjusted[best], 2)}, allowing for {plural(len(rivals), 'rival')}{allowance}"
    if is_suspect:
        finding = ", but the doubt about the test set's accuracy applies to every classifier, so this ranks none."
    elif winners:
        finding = f", which is better than chance explains ({test})."
    elif 0.5**groups * len(rivals) > LEVEL:
        units = "rows" if scored.groups is None else "groups"
        finding = f", but there are too few test {units} to show that any classifier is better."
    else:
        finding = f", and no classifier is shown to be better than the LDA ({test})."
    validated = {result.classifier: result for result in results}
    finding = sentences(finding, unanswered_note(scored.unanswered, scored.rows, "test row"))
    if validated[best].failure:
        return figures + finding
    return (
        f"{figures}{finding} In cross-validation on the fitted rows, the two reach "
        f"{percent(validated[best].accuracy)} and {percent(validated['LDA'].accuracy)}."
    )
