"""Which classes differ from which: distances, tests and held-out accuracy for each pair."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from eigenreport.base.spelling import percent, plural, quoted
from eigenreport.design.anova import NotApplicable
from eigenreport.design.design import Design
from eigenreport.methods.blocks import Array, by_code
from eigenreport.methods.lda import Lda
from eigenreport.statistics.lda.permanova import BUDGET, Units, compacted, shuffle_cost
from eigenreport.validation.auc import auc_deviation_by_chance
from eigenreport.validation.permutation import FEWEST_PERMUTATIONS, LEVEL

MOST_LISTED, MOST_SHUFFLED = 5_000, 500  # all pairs of 100 classes, and of 32
SHUFFLES_PER_PAIR = 40  # so that Holm's adjusted p-value can reach half the level
APART_ON_INFINITE_AXIS = 1e-6  # its total variance is 1
CLEAR_AUC = 0.8  # a pair that is ranked this well is not called alike, however few its rows
PAIRS_NAMED = 3


@dataclass(frozen=True)
class PairFindings:
    """What the figure and the page show beside lda/pairs.tsv. All is empty without an LDA."""

    distances: Array = field(default_factory=lambda: np.zeros((0, 0)))  # (K, K) squared
    alike: Array = field(default_factory=lambda: np.zeros((0, 2), int))  # the codes of pairs that nothing tells apart
    on_alike: str = ""  # a sentence that names them
    summary: str = ""
    note: str = ""  # how the numbers were found, and why any are missing
    permutations: int = 0


class PairShuffles(NamedTuple):
    """PERMANOVA of each of P pairs. NaN where there is none."""

    r_squared: Array  # (P,)
    p_values: Array  # (P,)
    permutations: int
    note: str
    can_reach_level: bool = False  # whether any adjusted p-value could be significant


def squared_distances(lda: Lda) -> Array:
    """Mahalanobis's (K, K) between the class means, under the fit's covariance. Infinite where that has no spread."""
    whitened = lda.whitening.whiten(lda.offsets / lda.whitening.scale)
    distances = lda.degrees_of_freedom * scipy.spatial.distance.pdist(compacted(whitened), "sqeuclidean")
    if lda.infinite.any():
        distances[scipy.spatial.distance.pdist(lda.centroids[:, lda.infinite]) > APART_ON_INFINITE_AXIS] = np.inf
    return scipy.spatial.distance.squareform(distances)


def listed_pairs(distances: Array) -> Array:
    """The codes (P, 2) of all pairs or, if those are too many, of the closest. Both come in the classes' order."""
    pairs = np.column_stack(np.triu_indices(len(distances), 1))
    closest = np.argsort(distances[*pairs.T], kind="stable")[:MOST_LISTED]
    return pairs[np.sort(closest)]


def pair_accuracies(held_out: Iterable[tuple[Array, Array]], classes: int) -> Array:
    """The share (K, K) of two classes' rows whose own class has the larger posterior of the two.

    `held_out` gives blocks of log evidence (m, K) with their codes (m,). A row counts only if its fold knew both.
    """
    right, tested = np.zeros((2, classes, classes))
    for block, codes in held_out:
        for code, evidence in by_code(block, codes):
            is_known = np.isfinite(evidence) & np.isfinite(evidence[:, [code]])
            wins_tie = np.arange(classes) > code
            wins = np.where(wins_tie, evidence[:, [code]] >= evidence, evidence[:, [code]] > evidence)
            right[code] += np.sum(wins & is_known, axis=0)
            tested[code] += is_known.sum(axis=0)
    return (right + right.T) / np.where(tested * tested.T > 0, tested + tested.T, np.nan)


def pair_aucs(evidence: Array, codes: Array, pairs: Array) -> Array:
    """The area (P,) under each pair's ROC curve, from the held-out log `evidence` (n, K) for its two classes."""
    known = np.where(np.isfinite(evidence), evidence, np.nan)
    of_class = [known[codes == code] for code in range(known.shape[1])]
    areas = np.full(len(pairs), np.nan)
    for at, (first, second) in enumerate(pairs):
        odds = [rows[:, second] - rows[:, first] for rows in (of_class[first], of_class[second])]
        negatives, positives = (np.sort(side[~np.isnan(side)]) for side in odds)
        if negatives.size and positives.size:
            below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
            areas[at] = below.sum() / (2 * negatives.size * positives.size)
    return areas


def pair_shuffles(values: Array, design: Design, pairs: Array, wanted: int, seed: int) -> PairShuffles:
    """PERMANOVA on each pair's rows of the scaled `values` (n, p). Many pairs get more shuffles than are `wanted`."""
    r_squared, p_values = np.full((2, len(pairs)), np.nan)
    if len(pairs) > MOST_SHUFFLED:
        return PairShuffles(r_squared, p_values, 0, f"PERMANOVA is left out above {MOST_SHUFFLED} pairs.")
    count = _shuffle_count(values.shape[1], design, pairs, wanted)
    values, random = compacted(values), np.random.default_rng(seed)
    reasons, schemes, most_arrangements = [], [], 0.0
    for at, pair in enumerate(pairs):
        is_in_pair = np.isin(design.codes, pair)
        units = Units(values[is_in_pair], design.where(is_in_pair))
        try:
            r_squared[at] = units.place().r_squared
        except NotApplicable as reason:
            reasons.append(str(reason))
            continue
        p_values[at] = units.shuffled_p_value(count, random)
        schemes.append(units.shuffles.words + ("" if units.shuffles.is_exact else " (approximate, as blocks cross)"))
        most_arrangements = max(most_arrangements, units.shuffles.arrangements)

    sentences = []
    if schemes:
        scheme = schemes[0] if len(set(schemes)) == 1 else ", as the design allows"
        tested = f", with {count:,} shuffles of the labels{scheme}" if count else ", without shuffles"
        sentences.append(f"R² is from PERMANOVA of a pair's scaled rows{tested}.")
    if reasons:
        causes = ", or ".join(dict.fromkeys(reasons))
        sentences.append(f"There is no PERMANOVA of {plural(len(reasons), 'pair')}: {causes}.")
    can_reach_level = bool(schemes) and len(schemes) <= LEVEL * min(count + 1, most_arrangements)
    return PairShuffles(r_squared, p_values, count if schemes else 0, " ".join(sentences), can_reach_level)


def _shuffle_count(columns: int, design: Design, pairs: Array, wanted: int) -> int:
    if not wanted:
        return 0
    sizes = np.bincount(design.codes[design.is_labelled])
    cost = sum(shuffle_cost(int(rows), columns, 2, design) for rows in sizes[pairs].sum(axis=1))
    needed = max(wanted, SHUFFLES_PER_PAIR * len(pairs) - 1)
    return min(needed, max(FEWEST_PERMUTATIONS, int(BUDGET / cost)))


def holm(p_values: Array) -> Array:
    """Holm's adjustment (P,) for the tests that were made. NaN stays NaN."""
    tests = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values, kind="stable")[:tests]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(tests, 0, -1)), 1)
    return adjusted


def are_alike(table: pd.DataFrame, specimens: Array) -> Array:
    """Which rows (P,) of lda/pairs.tsv show no difference in any way, even before adjusting for their number.

    `specimens` (P, 2) counts the independent units behind each AUC, which gets Mann and Whitney's test.
    """
    aucs = table["auc"].to_numpy()
    deviation = auc_deviation_by_chance(*specimens.T)
    is_ranked_by_chance = (aucs < CLEAR_AUC) & (scipy.special.ndtr((0.5 - aucs) / deviation) > LEVEL)
    is_significant = (table[["p_value", "permutation_p"]].to_numpy() <= LEVEL).any(axis=1)
    return is_ranked_by_chance & ~is_significant


def alike_sentence(table: pd.DataFrame, pairs: Array, is_alike: Array, classes: Sequence[str]) -> str:
    """Names the closest of the pairs that nothing tells apart. Empty if there are none, or only two classes."""
    if len(classes) == 2 or not is_alike.any():
        return ""
    if is_alike.sum() == len(classes) * (len(classes) - 1) // 2:
        return "No one pair of classes can be told apart on these data."
    closest_first = pairs[is_alike][np.argsort(table["distance"].to_numpy()[is_alike], kind="stable")]
    return f"These data cannot tell {_named(closest_first, classes, 'from', 'or')}."


def pairs_summary(table: pd.DataFrame, pairs: Array, shuffles: PairShuffles, classes: Sequence[str]) -> str:
    """Which pairs differ after Holm's adjustment, and which is the closest."""
    closest = int(table["distance"].argmin())
    distance, accuracy = table["distance"].iloc[closest], table["accuracy"].iloc[closest]
    figures = f"D² = {distance:,.2f}" if np.isfinite(distance) else "an infinite distance"
    if not np.isnan(accuracy):
        figures += f", with {percent(accuracy)} of their unseen rows told apart"
    if len(pairs) == 1:
        return f"The two classes lie at {figures}."
    nearest = f"The closest are {_named(pairs[[closest]], classes, 'and', '')}, at {figures}."
    if np.isinf(distance):
        nearest = "All distances are infinite, since the classes differ where none of them spreads."
    if not shuffles.permutations:
        return nearest
    if not shuffles.can_reach_level:
        return f"There are too few samples or shuffles for any pair's PERMANOVA to pass Holm's adjustment. {nearest}"
    differs = table["adjusted_p_value"].to_numpy() <= LEVEL
    tests = int(table["adjusted_p_value"].count())
    tested = plural(tests, "pair" if tests == len(pairs) else "tested pair")
    share = "all" if differs.sum() == tests else f"{differs.sum() or 'none'} of the"
    which = f": {_named(pairs[differs], classes, 'against', 'and')}" if 0 < differs.sum() < tests else ""
    which = which if differs.sum() <= PAIRS_NAMED else ""
    return f"After Holm's adjustment, PERMANOVA finds a difference in {share} {tested}{which}. {nearest}"


def _named(pairs: Array, classes: Sequence[str], within: str, between: str) -> str:
    """Such as "'a' from 'b', or 'c' from 'd'"."""
    names = [f" {within} ".join(quoted(classes[code], classes) for code in pair) for pair in pairs[:PAIRS_NAMED]]
    if len(pairs) > PAIRS_NAMED:
        names.append(f"the classes of {plural(len(pairs) - PAIRS_NAMED, 'more pair')}")
    if len(names) > 1:
        names[-1] = f"{between} {names[-1]}"
    return ", ".join(names)
