"""The doubts about a result in words: what was seen, what a correction showed, and the cure."""

from collections.abc import Iterable

from eigenreport.base.spelling import in_a_series, literal, p_equals, percent, plural, quoted
from eigenreport.checks.advice import as_typed
from eigenreport.checks.design.doubt import Doubt, Outcome

CORRECTIONS = {
    "subjects": "with these kept together",
    "replicates": "with these kept together",
    "batch": "within its levels",
    "covariate": "after its slope",
    "order": "allowing for that",
    "totals": "after normalising",
    "gaps": "with random values in them",
    "filter": "without that filter",
}
# What a corrected test allows for, by the name of the doubt.
ALLOWED_FOR = {
    "subjects": "repeats of one subject",
    "replicates": "replicates",
    "batch": "a possible batch effect",
    "covariate": "a covariate",
    "order": "the order of the rows",
    "totals": "the rows' totals",
    "gaps": "the filled gaps",
    "filter": "the filter's choice",
}


def observation(doubt: Doubt, in_a_paper: bool = False) -> str:
    """Say in a clause what raised the doubt. A paper names no config key."""
    column = f"the {doubt.part} of {quoted(doubt.column)}" if doubt.part else quoted(doubt.column)
    features = "variables" if in_a_paper else "features"
    match doubt.name:
        case "subjects":
            return f"rows that share {column} are alike, as repeats of one subject would be"
        case "replicates":
            return f"the {doubt.rows:,} rows lie in {doubt.count:,} tight clusters, as replicates do"
        case "batch":
            return f"the classes are spread unevenly over {column}, which also goes with the {features}"
        case "covariate":
            return f"the classes differ in {column}, which also goes with the {features}"
        case "order" if doubt.count:
            return f"the {doubt.rows:,} rows come in {doubt.count:,} runs of one class, within which they are alike"
        case "order":
            return f"the {features} drift over the rows, and some classes come earlier than others"
        case "gaps":
            return f"the {plural(doubt.count, 'gap')} that were filled follow the class"
        case "totals":
            largest, smallest = (quoted(name, doubt.classes) for name in doubt.classes)
            if not doubt.ratio:
                return f"row means are {doubt.difference:.3g} higher in {largest} than in {smallest}"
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
    if outcome.p_value is None:
        return f"{seen}, and no correction could be tried" if outcome.survives else seen
    correction = CORRECTIONS[outcome.name] if len(outcome.doubts) == 1 else "with all of that corrected"
    accuracy = "" if outcome.accuracy is None else f"accuracy is {percent(outcome.accuracy)} and "
    return f"{seen}; {correction}, {accuracy}{p_equals(outcome.p_value, is_at_floor=outcome.is_at_floor)}"


def suspicion(outcome: Outcome) -> str:
    """Say why a result is suspect, and how to settle it. This follows a colon."""
    if outcome.name == "test_set":
        return (
            f"in the test set, {finding(outcome)}, so the model may recognise the groups and not the classes. "
            f"Set whole groups aside, with `rows.test: {{{literal(outcome.doubts[0].column)}: [...]}}`."
        )
    cures = ", and ".join(dict.fromkeys(map(_cure, outcome.doubts)))
    return (
        f"{finding(outcome)}. To rule it out, {cures}. If it follows from the class, or you know that it plays no "
        f"part, set `validation.dismiss: [{outcome.name}]`."
    )


def survived(outcomes: Iterable[Outcome]) -> str:
    """Name in one sentence the doubts that were weighed and do not stand. The Methods have their numbers."""
    tried, untried = dict[str, None](), dict[str, None]()
    for outcome in outcomes:
        if outcome.survives:
            column = outcome.doubts[0].column
            name = ALLOWED_FOR[outcome.name] + (f" ({quoted(column)})" if column else "")
            (untried if outcome.p_value is None else tried)[name] = None
    if not tried:
        return f"No test could allow for {in_a_series(list(untried), 'or')}." if untried else ""
    rest = f"; no test could allow for {in_a_series(list(untried), 'or')}" if untried else ""
    return f"The difference holds after allowing for {in_a_series(list(tried), 'or')}{rest}."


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
    if doubt.name == "filter":
        return f"set {as_typed(doubt.cure)} if these are quality controls, or else remove that filter"
    if doubt.cure:
        return f"set {as_typed(doubt.cure)}"
    if doubt.name == "leak":
        return "leave it out with `ignore`"
    if doubt.name == "gaps":
        return "leave out the features that have them, with `filter.max_missing`"
    if doubt.count:
        named = "run" if doubt.name == "order" else "specimen"
        return f"add a column that names each row's {named}, and set `validation.group` to it"
    return "add a column that gives it as a number, and name that under `adjust` in `transform`"
