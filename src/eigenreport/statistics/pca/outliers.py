"""Rows far out along the kept components (Hotelling's T2) or far from their plane (Q)."""

from dataclasses import dataclass

import numpy as np
import scipy

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import row_squares
from eigenreport.methods.pca import Pca

LEVEL = 0.01


@dataclass(frozen=True)
class Outliers:
    """Both limits, and how many rows lie beyond each."""

    t2_limit: float  # NaN where all rows must have the same value
    q_limit: float
    beyond_t2: int = 0
    beyond_q: int = 0


def distances(pca: Pca, values: Array) -> tuple[Array, Array]:
    """Compute T2 (n,) and Q (n,) of `values` (n, p)."""
    centred = pca.centred(values)
    scores = centred @ pca.loadings
    centred -= scores @ pca.loadings.T
    residual = row_squares(centred) if pca.kept < len(pca.eigenvalues) else np.zeros(len(values))
    return scores**2 @ (1 / pca.eigenvalues[: pca.kept]), residual


def outlier_limits(pca: Pca, rows: int) -> Outliers:
    """Compute the limits of T2 and Q for the very rows that made the fit.

    For normal data, such a row's squared score on component j is (n-1)^2/n * lambda_j * w_j, where the
    n - 1 weights w follow a Dirichlet(1/2) law. So T2 has a beta law, and Q has known moments.
    """

    axes, size = rows - 1, (rows - 1) ** 2 / rows
    t2 = size * scipy.stats.beta.isf(LEVEL, pca.kept / 2, (axes - pca.kept) / 2) if pca.kept < axes else np.nan
    rest = pca.eigenvalues[pca.kept :]
    return Outliers(float(t2), size * rest[0] * _weighted_quantile(rest / rest[0], axes) if rest.size else np.nan)


def _weighted_quantile(weights: Array, axes: int) -> float:
    """The upper quantile of sum(weights * w), from the (Pearson III) gamma law with its first three moments."""

    mean = weights.sum() / axes
    second, third = (np.sum((weights - mean) ** power) + (axes - len(weights)) * (-mean) ** power for power in (2, 3))
    deviation = np.sqrt(2 * second / (axes * (axes + 2.0)))
    skew = 8 * third / (axes * (axes + 2.0) * (axes + 4.0)) / deviation**3
    return float(scipy.stats.pearson3.isf(LEVEL, skew, mean, deviation))
