"""The questions of the page's first screen, and their answers in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from eigenreport.base.spelling import in_a_series, listing, percent, plural, quoted, sentences
from eigenreport.design.shuffles import LEVEL
from eigenreport.findings.findings import Findings
from eigenreport.result_files.tsv import read_table
from eigenreport.wording import class_differences, classes, doubts, terms
from eigenreport.wording.account import numbering_note
from eigenreport.wording.lda import no_lda
from eigenreport.wording.rotated import COMPONENTS_SHOWN, rotated_components
from eigenreport.wording.shuffles import permutation_p
from eigenreport.wording.verdict import verdict_sentence

FEATURES_NAMED, ROWS_NAMED = 4, 5
LEADS = {"separate": "Yes.", "overlap": "Yes, but not cleanly.", "suspect": "Unclear."}  # the others need none


class Answer(NamedTuple):
    """A question, with the lines that answer it."""

    question: str
    lines: list[str]  # the weightiest first; any may be empty
    words: int  # the most that the page shows before it folds the rest
    place: str = ""  # the part of the page that has the details
    lead: str = ""  # the answer in a word or a number, which the first line continues
    tone: str = ""  # a verdict's name, which gives the colour


def answers(found: Findings, labels: Mapping[str, str], outlying: Sequence[str]) -> list[Answer]:
    """Answer a reader's first questions. `labels` name the features, and `outlying` has the oddest rows' ids first."""
    factors = [_factors(found)] if found.terms.tests else []
    if found.lda.why_absent:
        why = [Answer("Do the classes differ?", [no_lda(found.lda.why_absent)], 30)] if found.profile["label"] else []
        return [*why, *factors, _how_many(found), _meaning(found, labels), _odd_rows(found, outlying)]
    tested = []
    if test := found.test_set:
        tone = "suspect" if test["verdict"] == "suspect" else "overlap" if test["is_lower"] else ""
        tested = [Answer("How well in the test set?", [test["headline"]], 85, "predictions", tone=tone)]
    how_well = [*tested, _how_well(found)] if found.is_test_set_lower else [_how_well(found), *tested]
    return [_whether(found), *factors, *how_well, _by_what(found, labels)]


def _whether(found: Findings) -> Answer:
    accuracy, verdict, names = found.accuracy, found.verdict, found.plan.classes
    test, support = accuracy.permutation, ""
    if verdict.claims_a_difference:
        pairs = class_differences.alike_pairs(found.pairs, names)
        if found.pairs.listed - len(found.pairs.differing) <= class_differences.PAIRS_NAMED:
            pairs = class_differences.differing_pairs(found.pairs, names) or pairs
        elif len(found.pairs.alike) > class_differences.PAIRS_NAMED:
            pairs = ""  # the verdict has named the worst
        support = sentences(
            verdict.name == "overlap" and pairs,
            test.p_value <= LEVEL and f"Chance would seldom give so large a difference ({permutation_p(test)}).",
            doubts.survived(accuracy.outcomes),
        )
    elif verdict.failed_test == "permutation":
        support = f"The permutation test gives {permutation_p(test)}."
    lines = [verdict_sentence(accuracy), doubts.dismissals(accuracy.outcomes), support]
    return Answer("Do the classes differ?", lines, 110, "trust", LEADS.get(verdict.name, ""), verdict.name)


def _how_well(found: Findings) -> Answer:
    accuracy, verdict = found.accuracy, found.verdict
    low, high = (percent(end, 0) for end in accuracy.accuracy_interval)
    how = f"by a model that has not seen them (95% interval {low} to {high})"
    if accuracy.under_groups:
        how = "by a model that has seen neither them nor the rows that are alike"
    if verdict.claims_a_difference:
        remark = "" if accuracy.under_groups else classes.lowest_recalls(accuracy)
    elif accuracy.accuracy <= accuracy.baseline:
        remark = ""
    else:
        remark = "The gain may have another cause than the class." if accuracy.suspicion else "The gain may be luck."
    share = percent(accuracy.expected)
    lead, opening = ("", f"{share} of") if found.is_test_set_lower else (share, "of")  # only one figure is stressed
    lines = [
        f"{opening} the rows are put in the right class {how}. "
        f"Always guessing the largest class gets {percent(accuracy.baseline)}.",
        remark,
    ]
    question = "How well in cross-validation?" if found.test_set else "How well can they be told apart?"
    return Answer(question, lines, 60, "accuracy", lead)


def _by_what(found: Findings, labels: Mapping[str, str]) -> Answer:
    tests, verdict, names = found.applicability, found.verdict, found.plan.classes
    count, features = tests.markers, len(found.plan.features)
    if tests.features:
        opening, count = "The design allows no test of single features. These lie furthest apart:", FEATURES_NAMED
    elif not count:
        opening = f"No single feature stands out from chance{', once the doubts are allowed for' * bool(tests.doubts)}."
    else:
        which = f"all {count:,}" if count == features > 1 else f"{count:,} of the {features:,}"
        opening = sentences(
            f"Taken one at a time, {which} features {'differ' if count > 1 else 'differs'}.",
            class_differences.caution(verdict, "difference"),
            count > FEATURES_NAMED and "The clearest:",
        )
    directions: dict[str, list[str]] = {}
    for row in found.feature_tests.head(min(count, FEATURES_NAMED)).to_dict("records"):
        if row["highest"] != row["lowest"]:
            high, low = quoted(row["highest"], names), quoted(row["lowest"], names)
            direction = f"higher in {high} than in {low}" if len(names) == 2 else f"highest in {high}, lowest in {low}"
            directions.setdefault(direction, []).append(labels.get(row["feature"], row["feature"]))
    lines = [f"• {in_a_series(own)}: {direction}." for direction, own in directions.items()]
    return Answer("By which features?", [opening, *lines], 85, "markers")


def _factors(found: Findings) -> Answer:
    remark = ""
    if not found.lda.why_absent and terms.acting_terms(found.terms) and not found.verdict.claims_a_difference:
        remark = "A term's test pools several classes, so it can find what a test of all classes misses."
        remark = class_differences.caution(found.verdict) if found.verdict.name == "suspect" else remark
    return Answer("Which factors act?", [terms.which_terms_act(found.terms), remark], 65, "terms")


def _how_many(found: Findings) -> Answer:
    count, ratios, kept = found.retention.by_parallel_analysis, found.pca.ratios, found.pca.kept
    line = sentences(
        f"{'component stands' if count < 2 else 'components stand'} out from noise"
        + (f", with {percent(ratios[:count].sum(), 0)} of all variation." if count else "."),
        "A component is a pattern in which features vary together.",
        kept != count and f"This run keeps {kept}, with {percent(ratios[:kept].sum(), 0)}.",
    )
    return Answer("How many components matter?", [line], 40, "components", str(count or "No"))


def _meaning(found: Findings, labels: Mapping[str, str]) -> Answer:
    if rotated := rotated_lines(found, labels, FEATURES_NAMED):
        return Answer("What do they stand for?", rotated, 190, "rotation")
    return Answer("What do they stand for?", list(_unrotated_lines(found, labels)), 190, "loadings")


def rotated_lines(found: Findings, labels: Mapping[str, str], most: int | None = None) -> list[str]:
    """Give a line to each leading rotated component, with the `most` features that load on it more than on others."""
    lines = []
    for own in rotated_components(found, labels):
        named = own.features[:most]
        others = own.others + len(own.features) - len(named)
        features = in_a_series([*named, f"{others:,} more"] if others else named) or "no feature loads most on it"
        lines.append(f"• {own.name} ({percent(own.ratio)}): {features}.")
    opening = "After rotation, with each feature where it loads most, and (−) if negatively. Plots are unrotated."
    return [opening, *lines] if lines else []


def _unrotated_lines(found: Findings, labels: Mapping[str, str]) -> Iterator[str]:
    for at, loadings in enumerate(found.pca.loadings.T[:COMPONENTS_SHOWN]):
        sizes = np.abs(loadings)
        strong = np.argsort(-sizes, kind="stable")[: np.sum(sizes >= sizes.max() / 2)]
        sides: dict[str, list[str]] = {}
        for column in strong[:FEATURES_NAMED]:
            sides.setdefault("rises" if loadings[column] > 0 else "falls", []).append(
                labels[found.plan.features[column]]
            )
        trend = "; it ".join(f"{verb} with {in_a_series(names)}" for verb, names in sides.items())
        yield sentences(
            f"• PC{at + 1} ({percent(found.pca.ratios[at])}) {trend}.",
            len(strong) > FEATURES_NAMED and f"{len(strong) - FEATURES_NAMED:,} more weigh at least half as much.",
            at >= found.retention.by_parallel_analysis and "It may be noise.",
        )


def strongest_on(axis: str, path: str, found: Findings, labels: Mapping[str, str]) -> str:
    """Name the feature with the largest entry for an `axis`, in the table at `path`."""
    table = read_table(found.files.path(path))
    sizes = np.nan_to_num(np.abs(table[axis].replace("", "nan").to_numpy(float)))
    name = table["feature"].iloc[sizes.argmax()]
    return quoted(labels.get(name, name))


def best_rival(found: Findings) -> str:
    """Say in a clause which classifier came closest to the LDA in cross-validation, or passed it."""
    rows = [row for row in found.rows_of("lda/classifiers.tsv")[1:] if float(row["accuracy"] or 0) > 0]
    if not rows:
        return "none could be fitted"
    row = max(rows, key=lambda row: float(row["accuracy"]))
    return f"the best, {row['classifier']}, reaches {percent(float(row['accuracy']))} in cross-validation"


def closest_column(found: Findings) -> str:
    """Say in a clause which column accounts for most of a component. The label is named only if no other is."""
    rows = [row for row in found.associations if float(row["r_squared"] or 0) > 0]
    if not rows:
        return "none goes with a component"
    row = max(rows, key=lambda row: (row["column"] != found.profile["label"], float(row["r_squared"])))
    return f"{quoted(row['column'])} accounts for {percent(float(row['r_squared']), 0)} of {row['component']}"


def _odd_rows(found: Findings, outlying: Sequence[str]) -> Answer:
    limits, rows = found.outliers, found.profile["rows"]
    if not limits.t2_limit > 0:
        lines = ["There are too few rows for any to stand out."]
    elif not outlying:
        lines = ["None lies beyond the 99% limits."]
    else:
        unfitted = f", and {plural(limits.beyond_q, 'fits', 'fit')} them poorly" if limits.q_limit > 0 else ""
        lines = [
            f"Furthest out: {listing(outlying[:ROWS_NAMED])}. {plural(limits.beyond_t2, 'row is', 'rows are')} "
            f"extreme on the components{unfitted}. Chance alone would put {rows / 100:,.1f} beyond each limit.",
            numbering_note(found.named.numbering),
        ]
    return Answer("Which rows are odd?", lines, 70, "outliers")
