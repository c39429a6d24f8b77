"""Whether one classifier is better than another on the same rows."""

import numpy as np
import scipy

from eigenreport.methods.blocks import Array

MOST_EXACT_GROUPS = 1_000


def p_of_better(is_right: Array, other_is_right: Array, groups: Array | None = None) -> float:
    """Test whether the first answers (n,) are right more often than the others, with any `groups` (n,) as the units."""
    gains = is_right.astype(int) - other_is_right
    return sign_flip_test(gains if groups is None else np.bincount(groups, gains).astype(int))


def sign_flip_test(gains: Array) -> float:
    """Give the chance of so large a sum, if each of the whole numbers `gains` were as likely to have the other sign.

    Where each is that of one row, this is McNemar's exact one-sided test.
    """
    sizes, gained = np.abs(gains[gains != 0]), int(gains[gains > 0].sum())
    if np.all(sizes == 1):
        return float(scipy.stats.binom.sf(gained - 1, len(sizes), 0.5))
    if len(sizes) > MOST_EXACT_GROUPS:
        return float(scipy.stats.norm.sf(gains.sum() / np.linalg.norm(sizes)))
    chances = np.ones(1)  # of each sum of the positive gains
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    return float(chances[gained:].sum())
