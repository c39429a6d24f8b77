"""Which classes differ from which: distances, tests and held-out accuracy for each pair."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy

from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.design.design import Design
from eigenreport.design.shuffles import FEWEST_PERMUTATIONS, LEVEL, ShuffleScheme
from eigenreport.design.specimens import Allowances, NotApplicable, Obstacle, ObstacleCode
from eigenreport.design.units import Units
from eigenreport.methods.blocks import Array, by_code
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.training import ReducedLda
from eigenreport.statistics.lda.permanova import BUDGET, compacted, pseudo_f, shuffle_cost, shuffled_p_value
from eigenreport.statistics.lda.significance import (
    pair_tests,
    pair_tests_under_design,
    require_unsupervised,
    specimens_to_test,
)
from eigenreport.validation.auc import auc, auc_deviation_by_chance

MOST_LISTED, MOST_SHUFFLED = 5_000, 500  # all pairs of 100 classes, and of 32
SHUFFLES_PER_PAIR = 40  # so that Holm's adjusted p-value can reach half the level
APART_ON_INFINITE_AXIS = 1e-6  # its total variance is 1
CLEAR_AUC = 0.8  # a pair that is ranked this well is not called alike, however few its rows


@dataclass(frozen=True)
class PairShuffles:
    """How the PERMANOVAs of the pairs were made."""

    tested: int = 0
    permutations: int = 0
    can_reach_level: bool = False  # whether any adjusted p-value could be significant
    scheme: ShuffleScheme = field(default_factory=ShuffleScheme)  # of the first tested pair's shuffles
    schemes_differ: bool = False
    obstacles: list[ObstacleCode] = field(default_factory=list)  # one for each pair that has no test


@dataclass(frozen=True)
class PairFTests:
    """How the pairs' F tests were made, or why there are none."""

    obstacle: Obstacle = field(default_factory=Obstacle)
    allowances: Allowances = field(default_factory=Allowances)
    has_unlinked_pairs: bool = False


@dataclass(frozen=True)
class PairFindings:
    """What the figure and the page show beside lda/pairs.tsv. A pair is two class codes. Empty without an LDA."""

    distances: Array = field(default_factory=lambda: np.zeros((0, 0)))  # (K, K) squared
    listed: int = 0
    alike: Array = field(default_factory=lambda: np.zeros((0, 2), int))  # nothing tells them apart; closest first
    differing: Array = field(default_factory=lambda: np.zeros((0, 2), int))  # after Holm's adjustment
    closest: Array = field(default_factory=lambda: np.zeros(0, int))
    accuracy_of_closest: float = np.nan
    shuffles: PairShuffles = field(default_factory=PairShuffles)
    f_tests: PairFTests = field(default_factory=PairFTests)
    sampled_rows: int = 0  # if PERMANOVA and the AUC did not use all


def compare_pairs(
    dataset: Dataset, reduced: ReducedLda, scaled: Sample, evidence: Iterable[Array], validation: Mapping[str, Any]
) -> tuple[pd.DataFrame, PairFindings]:
    """Make the table of lda/pairs.tsv, and record what it shows.

    `scaled` has the values that the PCA sees. `evidence` gives blocks (m, K) of all rows' held-out log evidence.
    """
    classes, design = dataset.plan.classes, dataset.design.where(scaled.positions)
    distances = squared_distances(reduced.inner)
    pairs = listed_pairs(distances)
    f_and_p, f_tests = _f_tests(dataset, reduced, distances, pairs)
    r_squared, p_values, shuffles = pair_permanovas(
        scaled.values, design, pairs, validation["permutations"], validation["seed"]
    )
    accuracies, sampled_evidence = _held_out(evidence, dataset.design.codes, scaled.mask, len(classes))
    table = pd.DataFrame(
        {
            "pair": [f"{classes[first]} vs {classes[second]}" for first, second in pairs],
            "distance": distances[*pairs.T],
            "f": f_and_p[:, 0],
            "p_value": f_and_p[:, 1],
            "r_squared": r_squared,
            "permutation_p": p_values,
            "adjusted_p_value": holm(p_values),
            "accuracy": accuracies[*pairs.T],
            "auc": pair_aucs(sampled_evidence, design.codes, pairs),
        }
    )
    is_alike = are_alike(table, design.specimen_counts(len(classes))[pairs])
    closest_first = np.argsort(distances[*pairs.T], kind="stable")
    return table, PairFindings(
        distances,
        listed=len(pairs),
        alike=pairs[closest_first][is_alike[closest_first]],
        differing=pairs[table["adjusted_p_value"].to_numpy() <= LEVEL],
        closest=pairs[closest_first[0]],
        accuracy_of_closest=table["accuracy"].iloc[closest_first[0]],
        shuffles=shuffles,
        f_tests=f_tests,
        sampled_rows=0 if scaled.is_whole else len(scaled.codes),
    )


def _f_tests(dataset: Dataset, reduced: ReducedLda, distances: Array, pairs: Array) -> tuple[Array, PairFTests]:
    """Each pair's F and p-value (P, 2), and how they were found."""
    try:
        require_unsupervised(reduced.reduction)
        specimens = specimens_to_test(dataset, reduced.reduction)
        if specimens is None:
            return pair_tests(reduced.inner, distances, pairs), PairFTests()
        tests = pair_tests_under_design(specimens, reduced.inner, pairs)
    except NotApplicable as error:
        return np.full((len(pairs), 2), np.nan), PairFTests(error.obstacle)
    return tests, PairFTests(Obstacle(), specimens.allowances(), bool(np.isnan(tests).any()))


def squared_distances(lda: Lda) -> Array:
    """Compute Mahalanobis's D² (K, K) between the class means. It is infinite where the classes have no spread."""
    whitened = lda.whitening.whiten(lda.offsets / lda.whitening.scale)
    distances = lda.degrees_of_freedom * scipy.spatial.distance.pdist(compacted(whitened), "sqeuclidean")
    if lda.infinite.any():
        distances[scipy.spatial.distance.pdist(lda.centroids[:, lda.infinite]) > APART_ON_INFINITE_AXIS] = np.inf
    return scipy.spatial.distance.squareform(distances)


def listed_pairs(distances: Array) -> Array:
    """List the codes (P, 2) of all pairs or, if those are too many, of the closest, in the classes' order."""
    pairs = np.column_stack(np.triu_indices(len(distances), 1))
    closest = np.argsort(distances[*pairs.T], kind="stable")[:MOST_LISTED]
    return pairs[np.sort(closest)]


def _held_out(evidence: Iterable[Array], codes: Array, is_sampled: Array, classes: int) -> tuple[Array, Array]:
    """In one pass: the pairs' accuracies (K, K) over all rows, and the sampled rows' evidence."""
    sampled = []

    def with_codes() -> Iterator[tuple[Array, Array]]:
        start = 0
        for block in evidence:
            span = slice(start, start + len(block))
            start = span.stop
            sampled.append(block[is_sampled[span]])
            yield block, codes[span]

    accuracies = pair_accuracies(with_codes(), classes)
    return accuracies, np.concatenate(sampled)


def pair_accuracies(held_out: Iterable[tuple[Array, Array]], classes: int) -> Array:
    """Find the share (K, K) of two classes' rows whose own class has the larger posterior of the two.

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
    """Compute the area (P,) under each pair's ROC curve, from the held-out log `evidence` (n, K)."""
    known = np.where(np.isfinite(evidence), evidence, np.nan)
    areas = np.full(len(pairs), np.nan)
    rows_of_class = [np.flatnonzero(codes == code) for code in range(known.shape[1])]
    for at, (first, second) in enumerate(pairs):
        rows = np.concatenate([rows_of_class[first], rows_of_class[second]])
        odds = known[rows, second] - known[rows, first]
        is_scored = ~np.isnan(odds)
        areas[at] = auc(odds[is_scored], codes[rows][is_scored] == second)
    return areas


def pair_permanovas(
    values: Array, design: Design, pairs: Array, wanted: int, seed: int
) -> tuple[Array, Array, PairShuffles]:
    """Find PERMANOVA's R² (P,) and p-value (P,) in each pair's rows of the scaled `values` (n, p), or NaN.

    Many pairs get more shuffles than are `wanted`, and too many get no test.
    """
    r_squared, p_values = np.full((2, len(pairs)), np.nan)
    if len(pairs) > MOST_SHUFFLED:
        return r_squared, p_values, PairShuffles()
    count = _shuffle_count(values.shape[1], design, pairs, wanted)
    values = compacted(values)
    obstacles, schemes, most_arrangements = [], [], 0.0
    for at, pair in enumerate(pairs):
        is_in_pair = np.isin(design.codes, pair)
        units = Units(values[is_in_pair], design.where(is_in_pair), is_weighted=False)
        try:
            r_squared[at] = pseudo_f(units)[0]
        except NotApplicable as error:
            obstacles.append(error.obstacle.code)
            continue
        p_values[at] = shuffled_p_value(units, count, seed)[0]
        schemes.append(units.shuffles.scheme)
        most_arrangements = max(most_arrangements, units.shuffles.arrangements)
    if not schemes:
        return r_squared, p_values, PairShuffles(obstacles=obstacles)
    can_reach_level = len(schemes) <= LEVEL * min(count + 1, most_arrangements)
    differ = any(scheme != schemes[0] for scheme in schemes)
    return r_squared, p_values, PairShuffles(len(schemes), count, can_reach_level, schemes[0], differ, obstacles)


def _shuffle_count(columns: int, design: Design, pairs: Array, wanted: int) -> int:
    if not wanted:
        return 0
    sizes = np.bincount(design.codes[design.is_labelled])
    cost = sum(shuffle_cost(int(rows), columns, 2, design) for rows in sizes[pairs].sum(axis=1))
    needed = max(wanted, SHUFFLES_PER_PAIR * len(pairs) - 1)
    return min(needed, max(FEWEST_PERMUTATIONS, int(BUDGET / cost)))


def holm(p_values: Array) -> Array:
    """Adjust the `p_values` (P,) by Holm's method for the tests that were made. NaN stays NaN."""
    tests = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values, kind="stable")[:tests]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(tests, 0, -1)), 1)
    return adjusted


def are_alike(table: pd.DataFrame, specimens: Array) -> Array:
    """Tell which rows (P,) of lda/pairs.tsv show no difference in any way, even before adjusting for their number.

    `specimens` (P, 2) counts the independent units behind each AUC, which gets Mann and Whitney's test.
    """
    aucs = table["auc"].to_numpy()
    deviation = auc_deviation_by_chance(*specimens.T)
    is_ranked_by_chance = (aucs < CLEAR_AUC) & (scipy.special.ndtr((0.5 - aucs) / deviation) > LEVEL)
    is_significant = (table[["p_value", "permutation_p"]].to_numpy() <= LEVEL).any(axis=1)
    return is_ranked_by_chance & ~is_significant
