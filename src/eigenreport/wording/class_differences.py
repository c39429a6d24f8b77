"""How much the classes differ, whether in spread, which from which, and in which features."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from eigenreport.base.spelling import in_a_series, p_equals, percent, plural, quoted, sentences
from eigenreport.dataset.plan import Sample
from eigenreport.design.shuffles import LEVEL
from eigenreport.methods.blocks import Array
from eigenreport.statistics.lda.pairs import MOST_SHUFFLED, PairFindings, PairShuffles
from eigenreport.statistics.lda.permanova import Permanova
from eigenreport.statistics.lda.significance import Applicability
from eigenreport.validation.verdict import Verdict
from eigenreport.wording.account import sampling_note
from eigenreport.wording.classical_tests import OBSTACLES, because
from eigenreport.wording.doubts import ALLOWED_FOR
from eigenreport.wording.shuffles import how_shuffled

PAIRS_NAMED = 3
CAUTIONS = {
    "no_evidence": "The verdict finds no evidence that the classes differ, so any {p} here is only a lead.",
    "suspect": "The doubt about the separation applies here too.",
    "too_small": "There are too few samples for a verdict, so any {p} here is only a lead.",
}


def caution(verdict: Verdict, p: str = "small p") -> str:
    """Say what a verdict that claims no difference means for a narrower test, whose finding is called `p`."""
    return CAUTIONS.get(verdict.name, "").format(p=p)


def permanova_json(test: Permanova, sample: Sample) -> dict[str, Any]:
    """Give the content of pca/permanova.json: the numbers, the answer as a `summary`, and the method as a `note`."""
    of_dispersion = ("dispersion_f", "dispersion_p_value", "corrected_dispersion_p_value")
    numbers = {name: getattr(test, name) for name in ("r_squared", "f", "p_value", "permutations", *of_dispersion)}
    if test.obstacle:
        return numbers | {
            "summary": f"The classes cannot be compared in size of effect or in spread: {because(test.obstacle)}.",
            "note": "",
        }
    note = " ".join([*_method(test), sampling_note(sample)]).strip()
    share = f"The classes account for {percent(test.r_squared)} of the variance (PERMANOVA's R², which is no test)."
    return numbers | {"summary": f"{share} {_on_spread(test)}", "note": note}


def _method(test: Permanova) -> Iterator[str]:
    yield "The distances are Euclidean, in all the features as the PCA scales them."
    if test.means:
        yield f"Repeats were averaged, which left {test.means:,} means."
    if test.is_after_blocks:
        yield "The classes are compared after the design's blocks or covariates, and R² is a share of what those leave."


def _on_spread(test: Permanova) -> str:
    if test.dispersion_obstacle:
        return f"Their spread cannot be compared: {because(test.dispersion_obstacle)}."
    p_value = test.corrected_dispersion_p_value
    claim = "They differ in spread" if p_value <= LEVEL else "There is no evidence that they differ in spread"
    return f"{claim} (corrected test of dispersion, {p_equals(p_value)})."


def alike_pairs(pairs: PairFindings, classes: Sequence[str]) -> str:
    """Name the closest of the pairs that nothing tells apart. Says nothing if there are none, or only two classes."""
    if len(classes) == 2 or not len(pairs.alike):
        return ""
    if len(pairs.alike) == math.comb(len(classes), 2):
        return "No one pair of classes can be told apart on these data."
    return f"These data cannot tell {_named(pairs.alike, classes, 'from', 'or')}."


def closest_pair(pairs: PairFindings, classes: Sequence[str]) -> str:
    """Name the two classes that lie closest."""
    return _named(pairs.closest[None], classes, "and", "")


def differing_pairs(pairs: PairFindings, classes: Sequence[str]) -> str:
    """Say which pairs differ after Holm's adjustment, by naming the exceptions. Says nothing if no pair could."""
    tests, differing, every = pairs.shuffles.tested, len(pairs.differing), math.comb(len(classes), 2)
    if every == 1 or not (pairs.shuffles.permutations and pairs.shuffles.can_reach_level):
        return ""
    if differing == every:
        return f"All {every} pairs of classes differ on average."
    if not differing:
        return "No one pair of classes is shown to differ."
    tested = plural(tests, "pair" if tests == every else "tested pair")
    counted = f"A difference is shown in {differing} of the {tested}"
    if tests < every:
        return f"{counted}."
    is_open = np.triu(np.ones_like(pairs.distances, bool), 1)
    is_open[*pairs.differing.T] = is_open[*pairs.differing.T[::-1]] = False
    others = np.argwhere(is_open)[np.argsort(pairs.distances[is_open], kind="stable")]
    if len(others) <= min(PAIRS_NAMED, differing):
        return f"All pairs differ but {_named(others, classes, 'and', 'and')}, where no difference is shown."
    if differing <= PAIRS_NAMED:
        return f"A difference is shown only between {_named(pairs.differing, classes, 'and', 'and')}."
    return f"{counted}, but not between {_named(others, classes, 'and', 'or')}."


def pairs_summary(pairs: PairFindings, classes: Sequence[str], verdict: Verdict) -> str:
    """Say which pairs differ, if the verdict lets any, and which is the closest."""
    distance = pairs.distances[*pairs.closest]
    figures = f"D² = {distance:,.2f}" if math.isfinite(distance) else "an infinite distance"
    if not math.isnan(pairs.accuracy_of_closest):
        figures += f", with {percent(pairs.accuracy_of_closest)} of their unseen rows told apart"
    if pairs.listed == 1:
        return f"The two classes lie at {figures}."
    nearest = f"The closest are {closest_pair(pairs, classes)}, at {figures}."
    if math.isinf(distance):
        nearest = "All distances are infinite, since the classes differ where none of them spreads."
    if not verdict.claims_a_difference:
        return f"No pair is said to differ. {caution(verdict)} {nearest}"
    if not pairs.shuffles.permutations:
        return nearest
    if not pairs.shuffles.can_reach_level:
        return f"There are too few samples or shuffles for any pair to pass Holm's adjustment. {nearest}"
    return sentences(differing_pairs(pairs, classes), nearest)


def pairs_method(pairs: PairFindings, is_reduced: bool, is_shrunk: bool) -> Iterator[str]:
    """Yield sentences on how the page's numbers from lda/pairs.tsv were found, and on why any are missing."""
    if pairs.listed < (all_pairs := math.comb(len(pairs.distances), 2)):
        yield f"Only the closest {pairs.listed:,} of the {all_pairs:,} pairs are compared."
    if is_reduced:
        yield "Distances are in the columns that the LDA was fitted to."
    if is_shrunk:
        yield "Distances are under the shrunk covariance."
    if pairs.listed > MOST_SHUFFLED:
        yield f"Pairs are not tested above {MOST_SHUFFLED} pairs."
    if pairs.shuffles.tested:
        yield "R² is the share of a pair's scaled variance that lies between its two classes."
    if pairs.shuffles.permutations:
        yield f"Each pair's rows get the verdict's permutation test, {_with_shuffles(pairs.shuffles)}."
        yield f"A pair is said to differ if its p is at most {LEVEL} after Holm's adjustment."
    if obstacles := pairs.shuffles.obstacles:
        causes = ", or ".join(OBSTACLES[code] for code in dict.fromkeys(obstacles))
        yield f"There is no test of {plural(len(obstacles), 'pair')}: {causes}."
    if pairs.sampled_rows:
        yield f"Any test, R² and the AUC use a seeded, stratified sample of {pairs.sampled_rows:,} rows."


def _with_shuffles(shuffles: PairShuffles) -> str:
    scheme = how_shuffled(shuffles.scheme) + ("" if shuffles.scheme.is_exact else " (approximate, as blocks cross)")
    scheme = ", as the design allows" if shuffles.schemes_differ else scheme
    return f"with up to {shuffles.permutations:,} shuffles of the labels{scheme}"


def markers_summary(tests: Applicability, features: int, verdict: Verdict) -> str:
    """Say how many of the features are markers, and what that rests on. Says nothing if they have no tests."""
    if tests.features:
        return ""
    return sentences(
        f"Of {plural(features, 'feature')}, {f'{tests.markers:,}' if tests.markers else 'none'} "
        f"{'are markers' if tests.markers > 1 else 'is a marker'} (q ≤ {LEVEL}).",
        basis_of_q(tests),
        tests.markers and caution(verdict, "small q"),
        verdict.claims_a_difference and not tests.markers and "The classes can differ without any one standing out.",
    )


def basis_of_q(tests: Applicability, source: str = "", in_paper: bool = False) -> str:
    """Say which tests the q-values come from. A paper has it in the past tense, and cites a `source`."""
    is_, rests = ("was", "rested") if in_paper else ("is", "rests")
    origins = ["from the F distribution"]
    if tests.shuffles:
        origins.append(f"from {tests.shuffles:,} shuffles of the labels")
    if tests.doubts:
        origins.append(f"from F tests that allow for {in_a_series([ALLOWED_FOR[name] for name in tests.doubts])}")
    return sentences(
        f"Each q {is_} the {'largest ' * (len(origins) > 1)}Benjamini–Hochberg adjusted p-value"
        f"{source and f' ({source})'} {in_a_series(origins)}.",
        not tests.shuffles
        and f"With too few samples to shuffle, it {rests} on that distribution's assumptions of normal noise and "
        "equal spread, which so few samples cannot check.",
    )


def _named(pairs: Array, classes: Sequence[str], within: str, between: str) -> str:
    """Such as "'a' from 'b', or 'c' from 'd'"."""
    names = [f" {within} ".join(quoted(classes[code], classes) for code in pair) for pair in pairs[:PAIRS_NAMED]]
    if len(pairs) > PAIRS_NAMED:
        names.append(f"the classes of {plural(len(pairs) - PAIRS_NAMED, 'more pair')}")
    if len(names) > 1:
        names[-1] = f"{between} {names[-1]}"
    return ", ".join(names)
