"""Each feature's variation, split among a design's blocks, groups, specimens and rows."""

from typing import NamedTuple

import numpy as np

from eigenreport.design.design import Design, is_constant_within
from eigenreport.design.linear_model import LinearModel, indicators, inverse_root
from eigenreport.design.specimens import means_in_batches
from eigenreport.methods.blocks import Array, Blocks, with_positions
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.summary import Summary


class Stratum(NamedTuple):
    """The variation among some units, such as groups, that the strata before it leave."""

    df: int
    squares: Array  # (p,)
    sizes: Array  # the rows in each unit; a single 1 if the units count alike


def strata_of(design: Design, blocks: Blocks, summary: Summary) -> list[Stratum]:
    """Split all rows' variation in sequence, coarsest first. Strata without degrees of freedom are left out."""
    alike = np.ones(1)
    units: list[tuple[Array, Array]] = [(np.zeros(summary.rows, int), alike)]
    if design.groups is not None:
        units.append((design.groups, np.bincount(design.groups)))
        if design.has_repeats and design.specimens.max() > design.groups.max():
            units.append((design.specimens, np.bincount(design.specimens)))
    strata, rank_before, squares_before = [], 1, np.zeros(summary.features)
    for levels, sizes in units:
        rank, squares = _explained(levels, design, blocks, summary.mean)
        strata.append(Stratum(rank - rank_before, np.maximum(squares - squares_before, 0), sizes))
        rank_before, squares_before = rank, squares
    strata.append(Stratum(summary.rows - rank_before, np.maximum(summary.total_squares - squares_before, 0), alike))
    return [stratum for stratum in strata if stratum.df]


def _explained(levels: Array, design: Design, blocks: Blocks, mean: Array) -> tuple[int, Array]:
    """The rank of the model of these `levels` (n,) and the design's blocks, and the squares (p,) that it explains."""
    rows, counts = len(levels), np.bincount(levels)
    crossing = indicators([block for block in design.blocks.values() if not is_constant_within(block, levels)], rows)
    rows_in_common = (indicators([levels], rows).T @ crossing).tocsr()
    squares, sums = np.zeros(len(mean)), np.zeros((crossing.shape[1], len(mean)))
    if len(counts) > 1:
        for members, means in means_in_batches(blocks, np.arange(rows), levels, np.arange(len(counts)), mean):
            squares += counts[members] @ means**2
            sums -= rows_in_common[members].T @ means
    if sums.size:
        for span, values, _ in with_positions(blocks):
            sums += crossing[span].T @ (values - mean)
    root = inverse_root(LinearModel(rows, levels).products(crossing, crossing), crossing)
    return len(counts) + root.shape[1], squares + column_squares(root.T @ sums)
