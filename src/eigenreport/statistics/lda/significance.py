"""The classical tests that go with a discriminant analysis."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import scipy

from eigenreport.dataset.dataset import Dataset
from eigenreport.design.linear_model import Anova, benjamini_hochberg, f_ratio
from eigenreport.design.specimens import (
    Allowances,
    NotApplicable,
    Obstacle,
    ObstacleCode,
    Specimens,
    has_independent_rows,
)
from eigenreport.methods.blocks import Array, Blocks, by_code
from eigenreport.methods.lda import Lda, fit_lda
from eigenreport.methods.summary import Summary
from eigenreport.methods.whitening import typical_squares, within_scale
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import as_blocks

BOX_CELLS = 20_000_000
SINGULAR = 1e-10  # a share of the scatter that counts as none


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


@dataclass(frozen=True)
class Applicability:
    """Which of the classical tests are left out, and what the tests of single features allow for."""

    wilks: Obstacle = field(default_factory=Obstacle)
    box: Obstacle = field(default_factory=Obstacle)
    features: Obstacle = field(default_factory=Obstacle)  # their F then only orders them
    allowances: Allowances = field(default_factory=Allowances)
    df_between: int = 0  # both only where there are allowances
    df_within: int = 0
    are_means_fitted: bool = False  # the classes' means come from the tested model, which links them all
    shuffles: int = 0  # behind the q-values; none if the design has too few arrangements
    doubts: list[str] = field(default_factory=list)  # that the q-values allow for
    markers: int = 0  # how many features have a q-value at or below the level


def require_unsupervised(reduction: Preparation) -> None:
    """Raise NotApplicable if the labels had a part in making the columns that the LDA was fitted to."""
    if any(stage.name != "pca" for stage in reduction.stages):
        raise NotApplicable("chosen_by_labels")


def specimens_to_test(dataset: Dataset, reduction: Preparation) -> Specimens | None:
    """Find the labelled specimens, in the columns that the LDA was fitted to. None if the rows are independent."""
    design = dataset.design
    if has_independent_rows(design.where(design.is_labelled)):
        return None
    return Specimens.of(design, as_blocks(reduction.of(dataset.prepared)), design.is_labelled)


def _require_plain_fit(lda: Lda) -> None:
    if lda.shrinkage:
        raise NotApplicable("shrinkage")
    if lda.infinite.any():
        raise NotApplicable("singular")


def wilks_tests(summary: Summary, lda: Lda) -> list[AxisTest]:
    """Test by Bartlett's approximation to Wilks' lambda that the axes from each one on separate nothing."""
    _require_plain_fit(lda)
    counted = fit_lda(summary)  # the test's theory weights classes by their rows, whatever the priors
    return _axis_tests(counted.eigenvalues, lda.whitening.rank, len(lda.counts) - 1, lda.degrees_of_freedom)


def wilks_tests_under_design(specimens: Specimens, lda: Lda) -> list[AxisTest]:
    """Test Wilks' lambda of the classes after the blocks. The `specimens` have the columns that `lda` was fitted to."""
    _require_plain_fit(lda)
    anova = _whitened(specimens, lda).anova_of_classes()
    to_unit_total, shares, _ = _canonical_shares(anova)
    return _axis_tests(shares / (1 - shares), to_unit_total.shape[1], anova.df_between, anova.df_within)


def _canonical_shares(anova: Anova) -> tuple[Array, Array, Array]:
    """A map (p, r) that whitens what the blocks leave, and there the classes' shares (d,) along their axes (d, r)."""
    within = sum(residuals.T @ residuals for _, residuals in anova.residuals())
    totals, axes = np.linalg.eigh(within + anova.between.T @ anova.between)
    is_left = totals > SINGULAR
    rank = int(is_left.sum())
    if not rank:
        raise NotApplicable("constant_in_blocks")
    if rank > anova.df_within:
        raise NotApplicable("little_freedom", df=anova.df_within)
    to_unit_total = axes[:, is_left] / np.sqrt(totals[is_left])
    _, correlations, class_axes = np.linalg.svd(anova.between @ to_unit_total, full_matrices=False)
    shares = correlations**2
    if shares[0] > 1 - SINGULAR:
        raise NotApplicable("singular_residuals")
    return to_unit_total, shares, class_axes


def pair_tests(lda: Lda, distances: Array, pairs: Array) -> Array:
    """Compute Hotelling's F and p (P, 2) for `pairs` (P, 2) of classes, from their squared `distances` (K, K)."""
    _require_plain_fit(lda)
    t_squared = distances[*pairs.T] / np.sum(1 / lda.counts[pairs], axis=1)
    return _hotelling_tests(t_squared, lda.whitening.rank, lda.degrees_of_freedom)


def pair_tests_under_design(specimens: Specimens, lda: Lda, pairs: Array) -> Array:
    """Compute Hotelling's F and p (P, 2) for `pairs` of classes after the blocks. NaN for one that no blocks link."""
    _require_plain_fit(lda)
    anova = _whitened(specimens, lda).anova_of_classes()
    to_unit_total, shares, class_axes = _canonical_shares(anova)
    effects = anova.effects @ to_unit_total @ class_axes.T / np.sqrt(1 - shares)  # where the residuals are white
    squares = np.sum((effects[pairs[:, 0]] - effects[pairs[:, 1]]) ** 2, axis=1)
    t_squared = anova.df_within * squares / anova.variances_of_differences(pairs)
    return _hotelling_tests(t_squared, to_unit_total.shape[1], anova.df_within)


def _hotelling_tests(t_squared: Array, rank: int, df_within: int) -> Array:
    df = df_within - rank + 1
    statistic = t_squared * df / (df_within * rank)
    return np.column_stack([statistic, scipy.special.fdtrc(rank, df, statistic)])


def _whitened(specimens: Specimens, lda: Lda) -> Specimens:
    """In coordinates that are independent, and in which the rows' within-class scatter is the identity."""
    transform = lda.whitening.coordinates
    blocks = specimens.blocks
    return replace(specimens, blocks=lambda: (((values - lda.centre) @ transform, codes) for values, codes in blocks()))


def _axis_tests(eigenvalues: Array, rank: int, df_between: int, df_within: int) -> list[AxisTest]:
    multiplier = df_within + df_between - (rank + df_between + 1) / 2
    tests = []
    for first, correlation in enumerate(np.sqrt(1 / (1 + 1 / eigenvalues))):
        log_inverse = float(np.log1p(eigenvalues[first:]).sum())
        chi_square, df = multiplier * log_inverse, (rank - first) * (df_between - first)
        p_value = scipy.special.chdtrc(df, max(chi_square, 0))
        tests.append(AxisTest(first + 1, np.exp(-log_inverse), chi_square, df, p_value, correlation))
    return tests


def feature_tests(summary: Summary, is_shrunk: bool = False) -> Array:
    """Compute each feature's Wilks' lambda, one-way F, p-value and Benjamini-Hochberg adjusted p-value, as (p, 4).

    Under shrinkage, a feature without spread in the classes is given the typical one, as in the fit.
    """
    between, within, (_, flat) = summary.between_squares, summary.within_squares, within_scale(summary)
    if is_shrunk and not flat.all():
        within = np.where(flat, typical_squares(within, between, flat), within)
    return _f_tests(between, within, summary.varying, len(summary.class_counts) - 1, summary.degrees_of_freedom)


def feature_tests_under_design(anova: Anova, summary: Summary, is_shrunk: bool = False) -> Array:
    """Compute the columns of `feature_tests` after the blocks. A feature that the blocks explain wholly has no test."""
    between, within = anova.between_squares, anova.within_squares
    rounding = summary.noise**2 + SINGULAR**2 * summary.total_squares
    is_flat, is_tested = within <= rounding, between + within > rounding
    within = np.where(is_flat, 0.0, within)
    if is_shrunk and not is_flat.all():
        within = np.where(is_flat, typical_squares(within, between, is_flat), within)
    return _f_tests(between, within, is_tested, anova.df_between, anova.df_within)


def _f_tests(between: Array, within: Array, is_tested: Array, df_between: int, df_within: int) -> Array:
    f = np.where(is_tested, f_ratio(between, within, df_between, df_within), np.nan)
    p_values = scipy.special.fdtrc(df_between, df_within, f)
    return np.column_stack([1 / (1 + f * df_between / df_within), f, p_values, benjamini_hochberg(p_values)])


def box_test(lda: Lda, blocks: Blocks) -> BoxTest:
    """Test for equal class covariances by Box's M, with its chi-square approximation."""
    _require_plain_fit(lda)
    # M does not depend on the coordinates, and in whitened ones the pooled scatter is the identity.
    scatters, transform = _empty_scatters(lda, lda.counts, "few_rows"), lda.whitening.coordinates
    for values, codes in blocks():
        for code, rows in by_code(values, codes):
            residuals = (rows - lda.centre - lda.offsets[code]) @ transform
            scatters[code] += residuals.T @ residuals
    return _box_test(scatters, lda.counts - 1)


def box_test_under_design(specimens: Specimens, lda: Lda) -> BoxTest:
    """Compute Box's M of the specimens' means, which have the columns that `lda` was fitted to."""
    _require_plain_fit(lda)
    if specimens.design.has_effects:
        raise NotApplicable("blocks")
    counts = np.bincount(specimens.design.codes, minlength=len(lda.counts))
    scatters = _empty_scatters(lda, counts, "few_groups")
    for members, values in _whitened(specimens, lda).anova_of_classes().residuals():
        for code, residuals in by_code(values, specimens.design.codes[members]):
            scatters[code] += residuals.T @ residuals
    # Whiten once more, since the means' pooled scatter is not that of the rows.
    pooled, axes = np.linalg.eigh(scatters.sum(axis=0))
    if pooled[0] <= SINGULAR * pooled[-1]:
        raise NotApplicable("singular_class")
    transform = axes / np.sqrt(pooled)
    return _box_test(transform.T @ scatters @ transform, counts - 1)


def _empty_scatters(lda: Lda, counts: Array, if_too_few: ObstacleCode) -> Array:
    """Room (K, r, r) for the scatter of each class, if the `counts` (K,) of its units are enough."""
    rank = lda.whitening.rank
    if counts.min() <= rank:
        raise NotApplicable(if_too_few)
    if len(counts) * rank**2 > BOX_CELLS:
        raise NotApplicable("memory")
    return np.zeros((len(counts), rank, rank))


def _box_test(scatters: Array, freedom: Array) -> BoxTest:
    """From the classes' `scatters` (K, r, r), which add up to the identity."""
    classes, rank, _ = scatters.shape
    spectra = np.linalg.eigvalsh(scatters)
    if np.any(spectra[:, 0] <= 1e-12 * spectra[:, -1]):
        raise NotApplicable("singular_class")
    statistic = float(-freedom @ np.log(spectra * (freedom.sum() / freedom[:, None])).sum(axis=1))
    correction = (np.sum(1 / freedom) - 1 / freedom.sum()) * (2 * rank**2 + 3 * rank - 1)
    chi_square = statistic * (1 - correction / (6 * (rank + 1) * (classes - 1)))
    df = rank * (rank + 1) * (classes - 1) // 2
    return BoxTest(statistic, chi_square, df, scipy.special.chdtrc(df, max(chi_square, 0)))
