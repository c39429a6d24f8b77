"""The classical tests that go with a discriminant analysis."""

from typing import NamedTuple

import numpy as np
import scipy

from eigenreport.methods.blocks import Array, Blocks, by_code
from eigenreport.methods.lda import Lda, fit_lda
from eigenreport.methods.summary import Summary
from eigenreport.methods.whitening import typical_squares, within_scale

BOX_CELLS = 20_000_000


class NotApplicable(Exception):
    """A test's assumptions fail. The message says how."""


class AxisTest(NamedTuple):
    """A row of lda/tests.tsv."""

    from_component: int
    wilks_lambda: float
    chi_square: float
    df: int
    p_value: float
    canonical_correlation: float


class BoxTest(NamedTuple):
    """The row of lda/box_m.tsv."""

    box_m: float
    chi_square: float
    df: int
    p_value: float


def _require_plain_fit(lda: Lda) -> None:
    if lda.why_absent:
        raise NotApplicable(lda.why_absent)
    if lda.shrinkage:
        raise NotApplicable("its distribution is not known under shrinkage")
    if lda.infinite.any():
        raise NotApplicable("the within-class scatter is singular")


def wilks_tests(summary: Summary, lda: Lda) -> list[AxisTest]:
    """Bartlett's test that the axes from each one on separate nothing."""
    _require_plain_fit(lda)
    counted = fit_lda(summary)  # the test's theory weights classes by their rows, whatever the priors
    rows, classes, rank = int(lda.counts.sum()), len(lda.counts), lda.whitening.rank
    tests = []
    for first, correlation in enumerate(counted.canonical_correlations):
        log_inverse = float(np.log1p(counted.eigenvalues[first:]).sum())
        chi_square, df = (rows - 1 - (rank + classes) / 2) * log_inverse, (rank - first) * (classes - 1 - first)
        tests.append(
            AxisTest(first + 1, np.exp(-log_inverse), chi_square, df, scipy.stats.chi2.sf(chi_square, df), correlation)
        )
    return tests


def feature_tests(summary: Summary, is_shrunk: bool = False) -> Array:
    """Each feature's Wilks' lambda, one-way F, p-value and Benjamini-Hochberg adjusted p-value, as (p, 4).

    Under shrinkage, a feature without spread in the classes is given the typical one, as in the fit.
    """
    between, within, (_, flat) = summary.between_squares, summary.within_squares, within_scale(summary)
    if is_shrunk and not flat.all():
        within = np.where(flat, typical_squares(within, between, flat), within)
    df_between, df_within = len(summary.class_counts) - 1, summary.degrees_of_freedom
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(summary.varying, between / within, np.nan)
    statistic = ratio * df_within / df_between
    p_values = scipy.stats.f.sf(statistic, df_between, df_within)
    adjusted, tested = p_values.copy(), ~np.isnan(p_values)
    adjusted[tested] = scipy.stats.false_discovery_control(p_values[tested])
    return np.column_stack([1 / (1 + ratio), statistic, p_values, adjusted])


def box_test(lda: Lda, blocks: Blocks) -> BoxTest:
    """Box's M for equal class covariances, with its chi-square approximation."""
    _require_plain_fit(lda)
    rank, classes, freedom = lda.whitening.rank, len(lda.counts), lda.counts - 1
    if freedom.min() < rank:
        raise NotApplicable("every class needs more rows than there are features")
    if classes * rank**2 > BOX_CELLS:
        raise NotApplicable("a covariance matrix for each class would take too much memory")
    # M does not depend on the coordinates, and in whitened ones the pooled scatter is the identity.
    transform = lda.whitening.coordinates
    scatters = np.zeros((classes, rank, rank))
    for values, codes in blocks():
        for code, rows in by_code(values, codes):
            residuals = (rows - lda.centre - lda.offsets[code]) @ transform
            scatters[code] += residuals.T @ residuals
    spectra = np.linalg.eigvalsh(scatters)
    if np.any(spectra[:, 0] <= 1e-12 * spectra[:, -1]):
        raise NotApplicable("a class has a singular covariance matrix")
    statistic = float(-freedom @ np.log(spectra * (freedom.sum() / freedom[:, None])).sum(axis=1))
    correction = (np.sum(1 / freedom) - 1 / freedom.sum()) * (2 * rank**2 + 3 * rank - 1)
    chi_square = statistic * (1 - correction / (6 * (rank + 1) * (classes - 1)))
    df = rank * (rank + 1) * (classes - 1) // 2
    return BoxTest(statistic, chi_square, df, scipy.stats.chi2.sf(chi_square, df))
