"""The doubts about a result in words: what was seen, what a correction showed, and the cure."""

from collections.abc import Iterable

from eigenreport.base.spelling import p_equals, percent, plural, quoted
from eigenreport.checks.advice import as_typed
from eigenreport.checks.design.doubt import Doubt, Outcome

CORRECTIONS = {
    "subjects": "with these kept together",
    "replicates": "with these kept together",
    "batch": "within its levels",
    "totals": "after normalising",
    "filter": "without that filter",
}


def observation(doubt: Doubt, in_a_paper: bool = False) -> str:
    """Say in a clause what raised the doubt. A paper names no config key."""
    column = quoted(doubt.column)
    match doubt.name:
        case "subjects":
            shared = f"the {doubt.part} of {column}" if doubt.part else column
            return f"rows that share {shared} seem to be replicates of one subject"
        case "replicates":
            follow = f", which follow {column}" if doubt.column else ""
            return f"the {doubt.rows:,} rows lie in {doubt.count:,} tight clusters, as replicates do{follow}"
        case "batch":
            return f"the classes are spread unevenly over {column}, which may be a batch"
        case "totals":
            largest, smallest = (quoted(name, doubt.classes) for name in doubt.classes)
            return f"row totals are {doubt.ratio:.3g} times as large in {largest} as in {smallest}"
        case "filter":
            name = "the filter on relative standard deviation" if in_a_paper else "`filter.max_rsd`"
            return f"{name} chose the features by their spread in only some of the fitted classes"
        case "leak":
            return "a feature, or a combination, is constant within every class, which may be a leak of the label"
        case "test_set":
            verb = "shares" if doubt.count == 1 else "share"
            return f"{doubt.count:,} of {plural(doubt.rows, 'row')} {verb} a value of {column} with fitted rows"


def finding(outcome: Outcome, in_a_paper: bool = False) -> str:
    """Say in a clause what was seen, and what became of the claim under the correction."""
    seen = ", and ".join(observation(doubt, in_a_paper) for doubt in outcome.doubts)
    if outcome.test is None:
        return f"{seen}, and no correction could be tried" if outcome.survives else seen
    correction = CORRECTIONS[outcome.name] if len(outcome.doubts) == 1 else "with all of that corrected"
    accuracy = "" if outcome.accuracy is None else f"accuracy is {percent(outcome.accuracy)} and "
    result = "there are too few to test" if outcome.test.is_too_small else p_equals(outcome.test.p_value)
    return f"{seen}; {correction}, {accuracy}{result}"


def suspicion(outcome: Outcome) -> str:
    """Say why a result is suspect, and how to settle it. This follows a colon."""
    if outcome.name == "test_set":
        return (
            f"in the test set, {finding(outcome)}, so the model may recognise the groups and not the classes. "
            f"Set whole groups aside, with `rows.test: {{{quoted(outcome.doubts[0].column)}: [...]}}`."
        )
    cures = ", and ".join(map(_cure, outcome.doubts))
    return f"{finding(outcome)}. Set {cures}. If you know better, set `validation.dismiss: [{outcome.name}]`."


def dismissals(outcomes: Iterable[Outcome]) -> str:
    """Give a sentence on each doubt that would stand, but for `validation.dismiss`."""
    return " ".join(
        f"In the test set, {finding(outcome)}; `validation.dismiss` sets that doubt aside."
        if outcome.name == "test_set"
        else f"The config dismisses the doubt `{outcome.name}`: {finding(outcome)}."
        for outcome in outcomes
        if outcome.is_dismissed and not outcome.survives
    )


def _cure(doubt: Doubt) -> str:
    if doubt.name == "leak":
        return "`ignore` to leave it out"
    if doubt.name == "filter":
        return f"{as_typed(doubt.cure)} if these are quality controls, or else remove that filter"
    return as_typed(doubt.cure) or "`validation.group` to a column, added if need be, that names each row's specimen"
