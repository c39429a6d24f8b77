"""Tests by shuffling: the units that a design lets move, and what each labelling of them explains."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy

from eigenreport.design.design import Design, first_of_each, numbered
from eigenreport.design.linear_model import NEGLIGIBLE, Anova, LinearModel, level_means
from eigenreport.design.shuffles import LEVEL, Shuffles
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares

BATCH_CELLS = 4_000_000
REWEIGHTINGS = 3
DENSE_CLASSES = 12  # with more, summing by class is quicker than a dense product


def p_value_of_means(values: Array, design: Design) -> float:
    """Test the classes against their specimens' means, where those are too few to shuffle. NaN if that is no test.

    Each feature is scaled by its deviation within specimens, and their squares are added and counted as one feature.
    That is cautious: it asks that the classes differ far more than the specimens of one class do.
    """
    specimens = design.specimens
    means, of_means = level_means(values, specimens), design.of_units(specimens)
    anova = Anova.of_factor(LinearModel.of(of_means), of_means.codes, means)
    if not anova.has_test:
        return np.nan
    spread = column_squares(values - (means[specimens] if design.has_repeats else values.mean(axis=0)))
    return float(anova.p_values(anova.pooled_f(np.where(spread > 0, spread, np.inf))))


class Units:
    """What a shuffle moves: the labelled rows, or the means of their repeats.

    A mean of more repeats is less noisy. If `is_weighted`, it counts for more, so that all units are alike again.
    """

    def __init__(self, values: Array, design: Design, is_weighted: bool = True) -> None:
        values, design = values[design.is_labelled], design.where(design.is_labelled)
        values, design = values - values[0], replace(design, codes=numbered(design.codes))
        self.shuffles = Shuffles.of(design)
        # A few sites that each hold every class leave nothing to shuffle. Their rows may move, if the sites agree.
        has_few_sites = self.shuffles.are_too_few and design.has_repeats and design.is_in_mixed_group.any()
        if has_few_sites and p_value_of_means(values, design) <= LEVEL:
            self.shuffles = Shuffles.of(design, by_row=True)
        units = self.shuffles.units
        self.points = level_means(values, units) if units.max() + 1 < len(units) else values[first_of_each(units)]
        self.design = design.of_units(units)
        self.codes, self.model = self.design.codes, LinearModel.of(self.design)
        repeats = np.bincount(units, design.replicates)
        self._has_weights = bool(is_weighted and np.ptp(repeats) > 0)
        for _ in range(REWEIGHTINGS * self._has_weights):
            self.model = LinearModel.of(self.design, weights=self._inverse_variances(repeats))

    def _inverse_variances(self, repeats: Array) -> Array:
        """A unit's variance is a + b / repeats. Both parts are estimated from all features, without the labels."""
        weights = self.model.weights
        leverage = np.minimum(self.model.rank * weights / weights.sum(), 0.9)  # about; the fit takes that share
        squares = np.mean(self._standardized(self.model.residuals(self.points)) ** 2, axis=1) / weights / (1 - leverage)
        parts = np.column_stack([np.ones(len(repeats)), 1 / repeats])
        return 1 / (parts @ scipy.optimize.nnls(parts, squares)[0]) if squares.any() else repeats

    def _standardized(self, residuals: Array) -> Array:
        squares = column_squares(residuals)
        return residuals / np.where(squares > NEGLIGIBLE**2 * column_squares(self.points), np.sqrt(squares), np.inf)

    @cached_property
    def residuals(self) -> Array:
        """What the design's blocks and slopes leave of the points (units, p)."""
        return self.model.residuals(self.points)

    @cached_property
    def standardized(self) -> Array:
        """The residuals in columns of unit length, whose squares between classes are shares that rank as F does."""
        return self._standardized(self.residuals)

    @cached_property
    def anova(self) -> Anova:
        """The analysis of variance of the true classes."""
        return Anova.of_factor(self.model, self.codes, self.points)

    def under_shuffles(
        self, residuals: Array, statistic: Callable[[Array], Array], wanted: int, seed: int, span: Array | None = None
    ) -> Array:
        """Compute a statistic for the true labels, which come first, and for the `wanted` shuffles of them.

        `statistic` gets the squares (m, q) that some labellings explain in each column of the `residuals` (units, q).
        With a `span` (K, k), the classes explain only what its columns do, such as the levels of one of their factors.
        """
        classes = self.codes.max() + 1
        size = max(1, BATCH_CELLS // (classes * max(*residuals.shape, classes)))
        weighted = residuals * np.sqrt(self.model.weights)[:, None] if self._has_weights else residuals
        # Where every level keeps its mix of classes, the contrasts of all labellings have the same lengths.
        is_balanced = self.shuffles.scheme.is_exact and not self.design.slopes and not self._has_weights
        shared = self._roots(self.codes[None], span) if is_balanced else None
        statistics = []
        for labellings in self.shuffles.labellings(wanted, seed, size):
            members, count = self._members(labellings), len(labellings)
            roots = self._roots(labellings, span) if shared is None else shared
            if classes <= DENSE_CLASSES:  # there are fewer contrasts than classes, so they are formed first
                contrasts = np.tensordot(roots @ members.toarray().reshape(count, classes, -1), weighted, 1)
            else:
                contrasts = roots @ (members @ weighted).reshape(count, classes, -1)
            statistics.append(statistic(np.einsum("mkq,mkq->mq", contrasts, contrasts)))
        return np.concatenate(statistics)

    def _members(self, labellings: Array) -> "scipy.sparse.csc_array":
        """A 0/1 row (m K, units) for each class of each of the `labellings` (m, units)."""
        (count, units), classes = labellings.shape, self.codes.max() + 1
        cells = (labellings + classes * np.arange(count)[:, None]).T.ravel()
        starts = count * np.arange(units + 1)
        return scipy.sparse.csc_array((np.ones(cells.size), cells, starts), (count * classes, units))

    def _roots(self, labellings: Array, span: Array | None) -> Array:
        """For each labelling, the map (k, K) from the classes' sums to orthonormal contrasts after the model."""
        left = self.model.residuals(self._members(labellings).toarray().T).T
        left = left.reshape(len(labellings), -1, len(self.codes))
        products = left @ left.mT
        squares, axes = np.linalg.eigh(products if span is None else span.T @ products @ span)
        axes = axes if span is None else span @ axes
        is_real = squares > NEGLIGIBLE * len(self.codes)
        return (axes.mT / np.sqrt(np.where(is_real, squares, np.inf))[:, :, None])[:, is_real.any(axis=0)]
