"""Turning the kept components so that each feature loads mainly on one."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import row_squares, signs

PROMAX_POWER = 4
MOST_TURNS = 2_000


class Rotated(NamedTuple):
    """k components of p features, largest first."""

    loadings: Array  # (p, k); under promax, the pattern
    correlations: Array  # (k, k) among the components
    variances: Array  # (k,), which add up to those of the unrotated components


def rotate(loadings: Array, method: str) -> Rotated:
    """Rotate `loadings` (p, k), the eigenvectors times the roots of their eigenvalues, by varimax or promax."""
    turned, correlations = _varimax(loadings), np.eye(loadings.shape[1])
    if method == "promax":
        # The least-squares fit to a sharpened copy, scaled so that the components keep a variance of 1.
        turn = np.linalg.lstsq(turned, turned * np.abs(turned) ** (PROMAX_POWER - 1))[0]
        turn *= np.sqrt(np.diag(np.linalg.inv(turn.T @ turn)))
        turned, correlations = turned @ turn, np.linalg.inv(turn.T @ turn)
    variances = np.diag(correlations @ turned.T @ turned)
    order, flips = np.argsort(-variances, kind="stable"), signs(turned)
    return Rotated(
        (turned * flips)[:, order], (correlations * np.outer(flips, flips))[np.ix_(order, order)], variances[order]
    )


def _varimax(loadings: Array) -> Array:
    """With Kaiser's normalisation. Each pair of columns is turned in turn by the best angle, until none moves."""
    lengths = np.sqrt(row_squares(loadings))[:, None]
    shared = lengths[:, 0] > 0
    unit = loadings[shared] / lengths[shared]
    for _ in range(MOST_TURNS):
        largest = 0.0
        for first, second in combinations(range(unit.shape[1]), 2):
            points = unit[:, first] + 1j * unit[:, second]
            gain = np.sum(points**4) - np.sum(points**2) ** 2 / len(points)
            angle = np.angle(gain) / 4 if abs(gain) > 1e-13 * len(points) else 0.0
            points *= np.exp(-1j * angle)
            unit[:, first], unit[:, second], largest = points.real, points.imag, max(largest, abs(angle))
        if largest < 1e-10:  # the criterion then changes by far less than 1e-12
            break
    turned = np.zeros_like(loadings)
    turned[shared] = unit * lengths[shared]
    return turned
