"""Columns that give the label away. Each function takes the rows (n, p) of each class."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from eigenreport.methods.blocks import Array

FEWEST_ROWS, MOST_CELLS = 10, 1_000_000  # of a class
FEWEST_AT_CUT = 50  # with fewer rows, classes that differ much often touch by chance
SHARE_OF_COPY, SHARE_OF_PROBABILITY = 0.98, 0.75  # of the variance, between the classes. Iris' petal length has 0.94


def cut_columns(classes: Sequence[Array]) -> list[int]:
    """Find columns in which the classes touch and never overlap. Natural classes thin out before they end."""
    classes = [rows for rows in classes if len(rows) >= FEWEST_ROWS]
    if len(classes) < 2:
        return []
    lows, highs = (np.sort([end.reduce(rows) for rows in classes], axis=0) for end in (np.fmin, np.fmax))
    found = []
    for at in np.flatnonzero(np.all(highs[:-1] <= lows[1:], axis=0) & (highs[0] < highs[-1]) & (lows[0] < lows[-1])):
        ordered = sorted((np.sort(rows[~np.isnan(rows[:, at]), at]) for rows in classes), key=np.mean)
        if all(_is_cut(below, above) for below, above in pairwise(ordered)):
            found.append(int(at))
    return found


def _is_cut(below: Array, above: Array) -> bool:
    """Whether sorted values lie about as densely around the border as within the thinner class."""
    fewest = min(len(below), len(above))
    shared = min(np.mean(below == above[0]), np.mean(above == below[-1]))
    if fewest < FEWEST_ROWS or len(below) + len(above) < FEWEST_AT_CUT or shared > 0.1:
        return False
    reach = max(4, fewest // 5)
    usual = max(np.median(own[2 * reach - 1 :] - own[: 1 - 2 * reach]) for own in (below, above))
    step = np.diff(np.unique(np.append(below, above))).min()
    return bool(above[reach - 1] - below[-reach] <= 1.4 * max(usual, step))


def score_columns(classes: Sequence[Array]) -> list[int]:
    """Find columns that are the label with a little noise, or a lone probability that mostly agrees with it."""
    classes = [rows for rows in classes if len(rows) >= FEWEST_ROWS]
    if len(classes) < 2:
        return []
    classes = [rows[:: 1 + rows.size // MOST_CELLS] for rows in classes]
    values = np.ma.masked_invalid(np.concatenate(classes))
    within = sum((np.ma.masked_invalid(rows).anom(axis=0) ** 2).sum(axis=0) for rows in classes)
    share = 1 - within / (values.anom(axis=0) ** 2).sum(axis=0)
    low, high = values.min(axis=0), values.max(axis=0)
    is_probability = ((low >= 0) & (high <= 1) & (high - low > 0.8)).filled(False)
    least = np.where(is_probability & (is_probability.mean() <= 0.5), SHARE_OF_PROBABILITY, SHARE_OF_COPY)
    is_filled = values.count(axis=0) >= 2 * FEWEST_ROWS
    return [int(at) for at in np.flatnonzero(np.ma.filled(share >= least, False) & is_filled)]
