"""Three rules for how many principal components to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from eigenreport.design.strata import Stratum
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares, smaller_product
from eigenreport.methods.pca import Pca, axes_to_keep
from eigenreport.methods.summary import Summary

CUMULATIVE_SHARE = 0.95
PERCENTILE = 95
MOST_DRAWS, FEWEST_DRAWS, BUDGET = 200, 19, 5e10
MOST_UNITS_DRAWN = 500  # or the number of features, if that is larger


@dataclass(frozen=True)
class Retention:
    """How many components each rule keeps, and the rules' thresholds."""

    by_share: int
    by_kaiser: int
    by_parallel_analysis: int
    mean_eigenvalue: float
    noise_eigenvalues: Array
    draws: int
    follows_design: bool = False  # the noise was given the design's strata
    ties_levels: bool = False  # and the correlations among each categorical column's features


def components_to_keep(
    summary: Summary, pca: Pca, seed: int, strata: Sequence[Stratum] = (), tied: Sequence[Array] = ()
) -> Retention:
    """Count the components to keep by share, Kaiser's rule and parallel analysis. No `strata` means independent rows.

    `tied` has the positions of each categorical column's 0/1 features, which are correlated even in noise.
    """
    variances = (summary.total_squares / pca.scale**2 / (summary.rows - 1))[summary.varying]
    cost = len(variances) * min(summary.rows, len(variances)) * (min(summary.rows, len(variances)) + 400)
    draws = int(np.clip(BUDGET / cost, FEWEST_DRAWS, MOST_DRAWS))
    random = np.random.default_rng(seed)
    follows_design = bool(strata)
    strata = strata or [Stratum(summary.rows - 1, summary.total_squares, np.ones(1))]
    parts = [(stratum.squares / pca.scale**2 / (summary.rows - 1))[summary.varying] for stratum in strata]
    weights = _unit_variances(strata, parts)
    mixing = _mixing(summary, tied) if tied else None
    spectra = [_noise_spectrum(parts, weights, len(pca.eigenvalues), random, mixing) for _ in range(draws)]
    # This quantile is one that a further draw exceeds 5% of the time, however few the draws.
    noise = np.percentile(spectra, PERCENTILE, axis=0, method="weibull")
    margin = 1 + 1e-12
    above_noise = int(np.cumprod(pca.eigenvalues > noise * margin).sum())
    above_mean = int(np.sum(pca.eigenvalues > variances.mean() * margin))
    by_share = axes_to_keep(pca.eigenvalues, CUMULATIVE_SHARE)
    mean = float(variances.mean())
    return Retention(by_share, above_mean, above_noise, mean, noise, draws, follows_design, bool(tied))


def _mixing(summary: Summary, tied: Sequence[Array]) -> Any:
    """A sparse matrix that gives uncorrelated noise the varying features' correlations within each `tied` set."""
    factor, mixing = summary.total(), scipy.sparse.identity(summary.features, format="lil")
    for members in (positions[summary.varying[positions]] for positions in tied):
        if len(members) > 1:
            standardized = factor[:, members] / np.sqrt(summary.total_squares[members])
            _, roots, axes = np.linalg.svd(standardized, full_matrices=False)
            mixing[np.ix_(members, members)] = axes.T * roots @ axes
    return mixing.tocsr()[summary.varying][:, summary.varying]


def _unit_variances(strata: Sequence[Stratum], parts: Sequence[Array]) -> list[Array | int]:
    """For each stratum, the relative variance of each degree of freedom; or just their number, if they count alike.

    A large group's effect is in more rows than a small one's, so it weighs more in the scatter.
    """
    features = len(parts[0])
    of_rows = parts[-1].sum() / strata[-1].df
    variances: list[Array | int] = []
    for stratum, part in zip(strata, parts, strict=True):
        excess = part.sum() / stratum.df - of_rows
        if excess <= 0 or np.ptp(stratum.sizes) == 0:
            variances.append(stratum.df)
            continue
        about_mean = stratum.sizes * (1 - stratum.sizes / stratum.sizes.sum())
        sizes = _spread(about_mean, stratum.df)
        weights = of_rows + excess * sizes / sizes.mean()
        if stratum.df <= max(features, MOST_UNITS_DRAWN):
            variances.append(weights)
        else:  # Satterthwaite's equivalent number
            variances.append(int(weights.sum() ** 2 / np.sum(weights**2)))
    return variances


def _spread(sizes: Array, count: int) -> Array:
    """`count` of the `sizes`, evenly by rank from the largest."""
    return np.sort(sizes)[np.linspace(len(sizes) - 1, 0, count).round().astype(int)]


def _noise_spectrum(
    parts: Sequence[Array], weights: Sequence[Array | int], axes: int, random: np.random.Generator, mixing: Any
) -> Array:
    """The leading eigenvalues (axes,) of uncorrelated normal features with these `parts` of variance by stratum."""
    factors = []
    for variances, units in zip(parts, weights, strict=True):
        factor = _noise_factor(units, len(variances), random)
        factor = factor if mixing is None else factor @ mixing
        factor *= np.sqrt(variances / column_squares(factor))
        factors.append(factor)
    spectrum = np.linalg.eigvalsh(smaller_product(np.vstack(factors) if factors[1:] else factor))[::-1][:axes]
    return np.pad(spectrum, (0, axes - len(spectrum)))


def _noise_factor(units: Array | int, features: int, random: np.random.Generator) -> Array:
    """A factor of the scatter of normal noise, for a number of like units or for units with these variances."""
    if isinstance(units, np.ndarray):
        return np.sqrt(units)[:, None] * random.standard_normal((len(units), features))
    factor = random.standard_normal((min(units, features), features))
    if units >= features:  # Bartlett's factor of a Wishart matrix, whose cost does not grow with the rows
        factor = np.triu(factor, 1) + np.diag(np.sqrt(random.chisquare(units - np.arange(features))))
    return factor
