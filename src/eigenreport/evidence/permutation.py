"""A permutation test of whether the labels have anything to do with the features."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pandas as pd
import scipy

from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.linalg import smaller_product

BUDGET = 2e11  # operations; some seconds
FEWEST_PERMUTATIONS = 99
BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class PermutationTest:
    """A p-value, and how it was found."""

    p_value: float
    permutations: int
    method: str


def permutation_test(values: Array, codes: Array, groups: Array | None, wanted: int, seed: int) -> PermutationTest:
    """Shuffle the `codes` (n,) of `values` (n, p) up to `wanted` times, respecting any `groups` (n,).

    Pillai's trace finds a weak effect in many features, and the largest F a strong one in a few. Each labelling gets
    both p-values from the same shuffles, and is ranked by the smaller, so the test stays exact.
    """
    if not wanted:
        return PermutationTest(float("nan"), 0, "No permutation test was asked for.")
    labelled = codes != UNLABELLED
    table = _standardized(values[labelled])
    points, statistic = _whitened(table)
    _, codes = np.unique(codes[labelled], return_inverse=True)
    shuffled, scheme = _shuffler(codes, None if groups is None else groups[labelled], np.random.default_rng(seed))
    classes = np.arange(codes.max() + 1)[:, None]
    count = min(wanted, max(FEWEST_PERMUTATIONS, int(BUDGET / (len(classes) * (points.size + table.size)))))

    def statistics(labellings: Array) -> Array:
        membership = (labellings[:, None] == classes).astype(float)
        membership /= np.sqrt(membership.sum(axis=2, keepdims=True))
        flat, shape = membership.reshape(-1, len(codes)), (len(labellings), len(classes), -1)
        dense, single = (np.sum((flat @ own).reshape(shape) ** 2, axis=1) for own in (points, table))
        return np.column_stack([dense.sum(axis=1), single.max(axis=1)])

    labellings, batch = (
        chain([codes], (shuffled() for _ in range(count))),
        max(1, BATCH_CELLS // (len(classes) * max(table.shape))),
    )
    found = np.vstack([statistics(np.array(own)) for own in iter(lambda: list(islice(labellings, batch)), [])])
    # How many labellings do at least as well in each; a tie counts against us.
    ranks = np.column_stack([len(own) - np.searchsorted(np.sort(own), own * (1 - 1e-10)) for own in found.T])
    merit = ranks.min(axis=1) * (count + 2) + ranks.max(axis=1)
    method = f"{statistic} and the largest single-feature F in {count:,} shuffles of the labels{scheme}."
    if count < wanted:
        method += f" That is fewer than the {wanted:,} asked for, to bound the cost."
    return PermutationTest(float(np.mean(merit <= merit[0])), count, method)


def arrangements(codes: Array, groups: Array | None) -> float:
    """How many labellings the shuffles can give. Those that only swap the classes' names count once."""
    labelled = codes != UNLABELLED
    table = pd.crosstab(
        groups[labelled] if groups is not None else np.zeros(labelled.sum()), codes[labelled]
    ).to_numpy()
    # Groups of one class exchange their labels as if they were the rows of one more group.
    pure = np.count_nonzero(table, axis=1) == 1
    table = np.vstack([table[~pure], np.count_nonzero(table[pure], axis=0)])
    _, alike = np.unique(table, axis=1, return_counts=True)
    logarithm = _log_factorials(table.sum(axis=1)) - _log_factorials(table) - _log_factorials(alike)
    return float(np.round(np.exp(min(logarithm, 100))))


def _log_factorials(counts: Array) -> float:
    return float(scipy.special.gammaln(counts + 1).sum())


def _standardized(values: Array) -> Array:
    """Centred columns of unit length, whose squares between classes are then shares that rank as F does."""
    table = values - values[0]
    table -= table.mean(axis=0)
    norms = np.linalg.norm(table, axis=0)
    table /= np.where(norms > 0, norms, np.inf)
    return table


def _whitened(table: Array) -> tuple[Array, str]:
    """Rows whitened by their total scatter. That uses no label, so the test is exact at any width."""
    if table.shape[1] <= len(table) / 2:
        left, singular_values, _ = np.linalg.svd(table, full_matrices=False)
        return left[:, singular_values > 1e-12 * singular_values[0]], "Pillai's trace"
    # Full whitening of a wide table would make every labelling look alike.
    squares, vectors = np.linalg.eigh(smaller_product(table))
    squares, vectors = squares[real := squares > 1e-12 * squares[-1]], vectors[:, real]
    scores = table @ vectors if len(table) >= table.shape[1] else vectors * np.sqrt(squares)
    return scores / np.sqrt(squares + squares.mean()), "Pillai's trace (with a ridge)"


def _shuffler(codes: Array, groups: Array | None, random: np.random.Generator) -> tuple[Callable[[], Array], str]:
    if groups is None:
        return lambda: random.permutation(codes), ""
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    pure = np.bincount(groups, codes != codes[first][groups]) == 0
    by_group, in_pure = np.argsort(groups, kind="stable"), pure[groups]

    def shuffled() -> Array:
        labels, of_group = np.empty_like(codes), codes[first]
        labels[by_group] = codes[np.argsort(groups + random.random(len(codes)))]
        of_group[pure] = random.permutation(of_group[pure])
        return np.where(in_pure, of_group[groups], labels)

    if pure.all():
        return shuffled, ", between whole groups"
    return shuffled, ", between whole groups and within groups" if pure.any() else ", within groups"
