"""Principal component analysis: the basis in which the covariance matrix is diagonal."""

from dataclasses import dataclass

import numpy as np
import scipy

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import SAFE_FOR_PRODUCTS, significant_axes, signs
from eigenreport.methods.scaling import Scaler
from eigenreport.methods.summary import Summary

# Beyond the kept axes, enough to show a small table's whole eigenproblem.
SPARE_AXES = 12


@dataclass(frozen=True)
class Pca:
    """A fitted PCA of p features."""

    eigenvalues: Array  # every nonzero one, largest first
    axes: Array  # leading unit eigenvectors, as columns
    kept: int
    mean: Array  # in the input's units
    scale: Array

    @property
    def ratios(self) -> Array:
        """Each component's share of the variance."""
        return self.eigenvalues / self.eigenvalues.sum()

    @property
    def loadings(self) -> Array:
        """The kept unit eigenvectors (p, kept)."""
        return self.axes[:, : self.kept]

    def centred(self, values: Array) -> Array:
        """Centre and scale `values` (n, p)."""
        return (values - self.mean) / self.scale

    def scores(self, values: Array, axes: int | None = None) -> Array:
        """Project `values` (n, p) on the first `axes`, by default the kept ones."""
        return (values - self.mean) @ (self.axes[:, : axes or self.kept] / self.scale[:, None])


def covariance_factor(summary: Summary, scaler: Scaler) -> Array:
    """Return A such that A'A is the covariance matrix of the scaled features, with divisor n - 1."""
    factor = summary.total()
    factor *= summary.varying / (scaler.scale * np.sqrt(summary.rows - 1))
    return factor


def fit_pca(summary: Summary, scaler: Scaler, components: float) -> Pca:
    """Find the eigenpairs of the scaled features' covariance matrix, without forming it."""
    # With A = U D V', the covariance A'A is V D^2 V': its eigenvectors are the columns of V.
    noise = summary.noise * summary.varying / (scaler.scale * np.sqrt(summary.rows - 1))
    singular_values, eigenvectors = significant_axes(covariance_factor(summary, scaler), noise)
    eigenvalues = singular_values**2
    kept = axes_to_keep(eigenvalues, components)
    axes = eigenvectors[:, : max(kept, SPARE_AXES)]
    return Pca(eigenvalues, axes * signs(axes), kept, summary.mean, scaler.scale)


def leading_axes(summary: Summary, scaler: Scaler, count: float) -> Array:
    """Find only the first `count` loadings or, below 1, those that reach that share of the variance."""
    # Far above rounding error, the covariance matrix gives a few of them sooner.
    if 2 <= 2 * count < summary.features <= 2 * len(summary.within):
        factor, features = covariance_factor(summary, scaler), summary.features
        eigenvalues, axes = scipy.linalg.eigh(factor.T @ factor, subset_by_index=(features - int(count), features - 1))
        noise = np.sum((summary.noise * summary.varying / scaler.scale) ** 2) / (summary.rows - 1)
        if SAFE_FOR_PRODUCTS * eigenvalues[0] > max(SAFE_FOR_PRODUCTS**2 * eigenvalues[-1], noise):
            return axes[:, ::-1] * signs(axes[:, ::-1])
    return fit_pca(summary, scaler, count).loadings


def axes_to_keep(eigenvalues: Array, components: float) -> int:
    """Count the axes that `components` asks for: it is their number or, below 1, the share of variance to reach."""
    if components < 1:
        cumulative = np.cumsum(eigenvalues) / eigenvalues.sum()
        components = int(np.searchsorted(cumulative, components - 1e-12)) + 1
    return min(int(components), len(eigenvalues))
