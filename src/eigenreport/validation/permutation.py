"""A permutation test of whether the labels have anything to do with the features."""

from dataclasses import replace

import numpy as np
import scipy

from eigenreport.design.design import Design, first_of_each, numbered
from eigenreport.design.shuffles import LEVEL, PermutationTest, Shuffles
from eigenreport.methods.blocks import Array
from eigenreport.methods.effects import Effects, level_means
from eigenreport.methods.linalg import smaller_product

BUDGET = 2e11  # operations; some seconds
FEWEST_PERMUTATIONS = 99
BATCH_CELLS = 4_000_000


def permutation_test(values: Array, design: Design, wanted: int, seed: int) -> PermutationTest:
    """Shuffle the labels of `values` (n, p) up to `wanted` times, as the `design` allows.

    Pillai's trace finds a weak effect in many features, and the largest F a strong one in a few. Each labelling gets
    both p-values from the same shuffles, and is ranked by the smaller, so the test stays exact.
    """
    values, design = values[design.is_labelled], design.where(design.is_labelled)
    design = replace(design, codes=numbered(design.codes))
    effects = Effects(list(design.blocks.values()) + design.mixed_groups, len(values))
    table = _standardized(values, effects)
    shuffles = allowed_shuffles(table, design)
    if not wanted:
        return PermutationTest(arrangements=shuffles.arrangements)

    points, has_ridge = _whitened(table, len(table) - effects.rank + 1)
    classes = design.codes.max() + 1
    count = min(wanted, max(FEWEST_PERMUTATIONS, int(BUDGET / (classes * (points.size + table.size)))))
    random, batch = np.random.default_rng(seed), max(1, BATCH_CELLS // (classes * max(table.shape)))
    statistics = []
    for start in range(0, count + 1, batch):
        turns = range(start, min(start + batch, count + 1))
        labellings = np.array([shuffles.draw(random) if turn else design.codes for turn in turns])
        contrasts = _contrasts(labellings, classes, None if shuffles.scheme.is_exact else effects)
        dense, single = _between_squares(contrasts, points), _between_squares(contrasts, table)
        statistics.append(np.column_stack([dense.sum(axis=1), single.max(axis=1)]))

    p_value = _share_as_good_as_first(np.vstack(statistics))
    return PermutationTest(p_value, count, shuffles.arrangements, shuffles.scheme, wanted, has_ridge)


def allowed_shuffles(table: Array, design: Design) -> Shuffles:
    """Repeats move as one, unless that leaves nothing to test in a few groups, such as sites, that agree."""
    shuffles = Shuffles.of(design)
    if not shuffles.are_too_few or not design.has_repeats or not _groups_agree(table, design):
        return shuffles
    by_row = Shuffles.of(design, by_row=True)
    return replace(by_row, scheme=replace(by_row.scheme, by_row=True))


def _groups_agree(table: Array, design: Design) -> bool:
    """Whether the classes differ beyond how that difference varies between groups.

    This F test adds up the features' squares, and counts them as one feature, which is cautious.
    """
    if design.groups is None or not design.is_in_mixed_group.any():
        return False
    first = first_of_each(design.specimens)
    means, groups = level_means(table, design.specimens), design.groups[first]
    without, with_classes = Effects([groups], len(means)), Effects([groups, design.codes[first]], len(means))
    between, rest = with_classes.rank - without.rank, len(means) - with_classes.rank
    if not rest:
        return False
    total, unexplained = np.sum(without.residuals(means) ** 2), np.sum(with_classes.residuals(means) ** 2)
    return bool((total - unexplained) / between > scipy.special.fdtri(between, rest, 1 - LEVEL) * unexplained / rest)


def _contrasts(labellings: Array, classes: int, effects: Effects | None) -> Array:
    """Orthonormal rows (labellings, K, n) that span each labelling's classes, after any `effects`."""
    members = (labellings[:, None] == np.arange(classes)[:, None]).astype(float)
    if effects is None:
        return members / np.sqrt(members.sum(axis=2, keepdims=True))
    residuals = effects.residuals(members.reshape(-1, members.shape[2]).T).T.reshape(members.shape)
    _, lengths, axes = np.linalg.svd(residuals, full_matrices=False)
    return axes * (lengths > 1e-8)[:, :, None]


def _between_squares(contrasts: Array, table: Array) -> Array:
    """Of each labelling and column."""
    products = contrasts.reshape(-1, len(table)) @ table
    return np.sum(products.reshape(*contrasts.shape[:2], -1) ** 2, axis=1)


def _share_as_good_as_first(statistics: Array) -> float:
    """Labellings (rows) are ranked by their better statistic, then by the other. A tie counts against the first."""
    count = len(statistics)
    ranks = np.column_stack([count - np.searchsorted(np.sort(column), column * (1 - 1e-10)) for column in statistics.T])
    merit = ranks.min(axis=1) * (count + 1) + ranks.max(axis=1)
    return float(np.mean(merit <= merit[0]))


def _standardized(values: Array, effects: Effects) -> Array:
    """Columns of unit length after the `effects`, whose squares between classes are shares that rank as F does."""
    shifted = values - values[0]
    table = effects.residuals(shifted)
    norms = np.linalg.norm(table, axis=0)
    table /= np.where(norms > 1e-10 * np.linalg.norm(shifted, axis=0), norms, np.inf)
    return table


def _whitened(table: Array, free_rows: int) -> tuple[Array, bool]:
    """Rows whitened by their total scatter. That uses no label, so the test is exact at any width."""
    if table.shape[1] <= free_rows / 2 or not table.any():
        left, singular_values, _ = np.linalg.svd(table, full_matrices=False)
        return left[:, singular_values > 1e-12 * singular_values[0]], False
    # Full whitening of a wide table would make every labelling look alike.
    squares, vectors = np.linalg.eigh(smaller_product(table))
    is_real = squares > 1e-12 * squares[-1]
    squares, vectors = squares[is_real], vectors[:, is_real]
    scores = table @ vectors if len(table) >= table.shape[1] else vectors * np.sqrt(squares)
    return scores / np.sqrt(squares + squares.mean()), True
