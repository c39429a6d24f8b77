"""A permutation test of whether the labels have anything to do with the features."""

import numpy as np

from eigenreport.design.design import Design
from eigenreport.design.shuffles import FEWEST_PERMUTATIONS, PermutationTest, share_as_large
from eigenreport.design.units import Units
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import smaller_product

BUDGET = 2e11  # operations; some seconds


def permutation_test(values: Array, design: Design, wanted: int, seed: int) -> PermutationTest:
    """Shuffle the labels of `values` (n, p) up to `wanted` times, as the `design` allows.

    Pillai's trace finds a weak effect in many features, and the largest F a strong one in a few. Each labelling gets
    a p-value for each statistic from the same shuffles, and is ranked by the smallest, so the test stays exact.
    """
    units = Units(values, design)
    shuffles, table = units.shuffles, units.standardized
    if not wanted:
        return PermutationTest(arrangements=shuffles.arrangements)
    axes, weights = _whitened(table, len(table) - units.model.rank + 1)
    columns = np.hstack([axes, table])

    def statistics(squares: Array) -> Array:
        return np.column_stack([squares[:, : len(weights)] @ weights, squares[:, len(weights) :].max(axis=1)])

    count = min(wanted, max(FEWEST_PERMUTATIONS, int(BUDGET / ((units.codes.max() + 1) * columns.size))))
    found = units.under_shuffles(columns, statistics, count, seed)
    return PermutationTest(
        _share_as_good_as_first(found),
        permutations=len(found) - 1,
        arrangements=shuffles.arrangements,
        scheme=shuffles.scheme,
        wanted=wanted,
        is_exhaustive=shuffles.are_enumerated(count),
        leading_components=int(weights[:, 1].sum()) if weights.shape[1] > 1 else 0,
    )


def _share_as_good_as_first(statistics: Array) -> float:
    """Labellings (rows) are ranked by their best statistic, then by the others. A tie counts against the first."""
    p_values = np.column_stack([share_as_large(column, column) for column in statistics.T])
    merit = np.unique(np.sort(p_values, axis=1), axis=0, return_inverse=True)[1]
    return float(np.mean(merit <= merit[0]))


def _whitened(table: Array, free_rows: int) -> tuple[Array, Array]:
    """The table's principal axes (n, r) at unit length, and each one's weight (r, 1 or 2) in Pillai's trace.

    They use no label, so the test is exact at any width. Whitening all of a wide table would make every labelling
    look alike, so it gets two traces: one with a ridge, and one on its leading axes, which also sees what lies under
    a size or a baseline.
    """
    if table.shape[1] <= free_rows / 2 or not table.any():
        left, lengths, _ = np.linalg.svd(table, full_matrices=False)
        is_real = lengths > 1e-12 * lengths[0]
        return left[:, is_real], np.ones((is_real.sum(), 1))
    squares, vectors = np.linalg.eigh(smaller_product(table))
    is_real = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]
    squares, vectors = squares[is_real], vectors[:, is_real]
    axes = table @ vectors / np.sqrt(squares) if len(table) >= table.shape[1] else vectors
    return axes, np.column_stack(
        [squares / (squares + squares.mean()), np.arange(len(squares)) < max(1, free_rows // 3)]
    )
