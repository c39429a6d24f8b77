"""Whether the classes differ in place or in spread, and which differ from which."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from eigenreport.base.spelling import p_equals, percent, plural, quoted
from eigenreport.dataset.plan import Sample
from eigenreport.design.shuffles import FEWEST_SHUFFLES, LEVEL
from eigenreport.methods.blocks import Array
from eigenreport.statistics.lda.pairs import MOST_SHUFFLED, PairFindings, PairShuffles
from eigenreport.statistics.lda.permanova import Permanova
from eigenreport.wording.account import sampling_note
from eigenreport.wording.classical_tests import OBSTACLES, allowing_for, because
from eigenreport.wording.shuffles import how_shuffled, shuffles_made

PAIRS_NAMED = 3


def permanova_json(test: Permanova, sample: Sample) -> dict[str, Any]:
    """Give the content of pca/permanova.json: the numbers, the answer as a `summary`, and the method as a `note`."""
    of_dispersion = ("dispersion_f", "dispersion_p_value", "corrected_dispersion_p_value")
    numbers = {name: getattr(test, name) for name in ("r_squared", "f", "p_value", "permutations", *of_dispersion)}
    if test.obstacle:
        return numbers | {"summary": f"There is no PERMANOVA: {because(test.obstacle)}.", "note": ""}
    note = " ".join([*_method(test), sampling_note(sample)]).strip()
    return numbers | {"summary": f"{_on_place(test)} {_on_spread(test)}", "note": note}


def _method(test: Permanova) -> Iterator[str]:
    yield "The distances are Euclidean, in all the features as the PCA scales them."
    if test.means:
        yield f"Repeats were averaged, which left {test.means:,} means."
    if test.is_after_blocks:
        yield "The classes are tested after the design's blocks or covariates, and R² is a share of what those leave."
    if test.permutations:
        made = shuffles_made(test.permutations, test.is_exhaustive)
        yield f"PERMANOVA's p is from {made}{how_shuffled(test.scheme)}."
    if test.permutations and not test.scheme.is_exact:
        yield "The blocks cross, so it is approximate."
    if test.permutations < test.permutations_wanted and not test.is_exhaustive:
        yield f"That is fewer than the {test.permutations_wanted:,} asked for, to bound the cost."


def _on_place(test: Permanova) -> str:
    share, f = f"The classes account for {percent(test.r_squared)} of the variance", f"PERMANOVA: F = {test.f:,.2f}"
    if test.has_few_arrangements or test.permutations < FEWEST_SHUFFLES:
        scarce = "samples" if test.has_few_arrangements else "shuffles"
        return f"{share} ({f}), but there are too few {scarce} to test that."
    answer = "is more than chance" if test.p_value <= LEVEL else "chance could give"
    return f"{share}, which {answer} ({f}, {p_equals(test.p_value)})."


def _on_spread(test: Permanova) -> str:
    if test.dispersion_obstacle:
        return f"Their spread cannot be compared: {because(test.dispersion_obstacle)}."
    figures = f"dispersion: F = {test.dispersion_f:,.2f}, {p_equals(test.dispersion_p_value)}"
    if (test.dispersion_p_value <= LEVEL) != (test.corrected_dispersion_p_value <= LEVEL):
        figures += f", but {p_equals(test.corrected_dispersion_p_value)} once corrected for the classes' sizes"
    if test.corrected_dispersion_p_value <= LEVEL:
        caution = ", so PERMANOVA may reflect spread as well as place" if test.p_value <= LEVEL else ""
        return f"They differ in spread ({figures}){caution}."
    if test.dispersion_p_value <= LEVEL:
        return f"Whether they differ in spread is not clear ({figures})."
    conclusion = ", which points to a difference in place" if test.p_value <= LEVEL else ""
    return f"There is no evidence that they differ in spread ({figures}){conclusion}."


def alike_pairs(pairs: PairFindings, classes: Sequence[str]) -> str:
    """Name the closest of the pairs that nothing tells apart. Says nothing if there are none, or only two classes."""
    if len(classes) == 2 or not len(pairs.alike):
        return ""
    if len(pairs.alike) == math.comb(len(classes), 2):
        return "No one pair of classes can be told apart on these data."
    return f"These data cannot tell {_named(pairs.alike, classes, 'from', 'or')}."


def pairs_summary(pairs: PairFindings, classes: Sequence[str]) -> str:
    """Say which pairs differ after Holm's adjustment, and which is the closest."""
    distance, tests, differing = pairs.distances[*pairs.closest], pairs.shuffles.tested, len(pairs.differing)
    figures = f"D² = {distance:,.2f}" if math.isfinite(distance) else "an infinite distance"
    if not math.isnan(pairs.accuracy_of_closest):
        figures += f", with {percent(pairs.accuracy_of_closest)} of their unseen rows told apart"
    if pairs.listed == 1:
        return f"The two classes lie at {figures}."
    nearest = f"The closest are {_named(pairs.closest[None], classes, 'and', '')}, at {figures}."
    if math.isinf(distance):
        nearest = "All distances are infinite, since the classes differ where none of them spreads."
    if not pairs.shuffles.permutations:
        return nearest
    if not pairs.shuffles.can_reach_level:
        return f"There are too few samples or shuffles for any pair's PERMANOVA to pass Holm's adjustment. {nearest}"
    tested = plural(tests, "pair" if tests == pairs.listed else "tested pair")
    share = "all" if differing == tests else f"{differing or 'none'} of the"
    are_named = 0 < differing < tests and differing <= PAIRS_NAMED
    which = f": {_named(pairs.differing, classes, 'against', 'and')}" if are_named else ""
    return f"After Holm's adjustment, PERMANOVA finds a difference in {share} {tested}{which}. {nearest}"


def pairs_method(pairs: PairFindings, is_reduced: bool, is_shrunk: bool) -> Iterator[str]:
    """Yield sentences on how the numbers of lda/pairs.tsv were found, and on why any are missing."""
    if pairs.listed < (all_pairs := math.comb(len(pairs.distances), 2)):
        yield f"Only the closest {pairs.listed:,} of the {all_pairs:,} pairs are compared."
    if is_reduced:
        yield "Distances are in the columns that the LDA was fitted to."
    if is_shrunk:
        yield "Distances are under the shrunk covariance."
    if pairs.f_tests.obstacle:
        yield f"The F test is left out: {because(pairs.f_tests.obstacle)}."
    if pairs.f_tests.allowances:
        yield f"The distances describe the rows, but F is taken {allowing_for(pairs.f_tests.allowances)}."
    if pairs.f_tests.has_unlinked_pairs:
        yield "Classes that no blocks link have no F."
    if pairs.listed > MOST_SHUFFLED:
        yield f"PERMANOVA is left out above {MOST_SHUFFLED} pairs."
    if pairs.shuffles.tested:
        yield f"R² is from PERMANOVA of a pair's scaled rows, {_with_shuffles(pairs.shuffles)}."
    if obstacles := pairs.shuffles.obstacles:
        causes = ", or ".join(OBSTACLES[code] for code in dict.fromkeys(obstacles))
        yield f"There is no PERMANOVA of {plural(len(obstacles), 'pair')}: {causes}."
    if pairs.sampled_rows:
        yield f"Any PERMANOVA and the AUC use a seeded, stratified sample of {pairs.sampled_rows:,} rows."


def _with_shuffles(shuffles: PairShuffles) -> str:
    if not shuffles.permutations:
        return "without shuffles"
    scheme = how_shuffled(shuffles.scheme) + ("" if shuffles.scheme.is_exact else " (approximate, as blocks cross)")
    scheme = ", as the design allows" if shuffles.schemes_differ else scheme
    return f"with {shuffles.permutations:,} shuffles of the labels{scheme}"


def _named(pairs: Array, classes: Sequence[str], within: str, between: str) -> str:
    """Such as "'a' from 'b', or 'c' from 'd'"."""
    names = [f" {within} ".join(quoted(classes[code], classes) for code in pair) for pair in pairs[:PAIRS_NAMED]]
    if len(pairs) > PAIRS_NAMED:
        names.append(f"the classes of {plural(len(pairs) - PAIRS_NAMED, 'more pair')}")
    if len(names) > 1:
        names[-1] = f"{between} {names[-1]}"
    return ", ".join(names)
