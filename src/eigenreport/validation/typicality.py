"""Whether a new row resembles any class at all. Posteriors cannot say: they always add up to 1."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.linalg import row_squares
from eigenreport.methods.summary import Summary
from eigenreport.methods.whitening import Whitening
from eigenreport.methods.wide import WideTable
from eigenreport.pipeline.rows import Stream, as_one_class, held_if_small, joined, select
from eigenreport.pipeline.training import Recipe, train
from eigenreport.validation.folds.shortcuts import is_wide

LEVEL = 0.01
CALIBRATION_ROWS = 100
# Where training rows obey an exact relation, missing it by a few per cent of a deviation is atypical.
EXACT_RELATION_WEIGHT = 1e4
NO_LIMIT = "There are too few training rows to estimate how far a typical row may lie, so `atypical` is left empty."


@dataclass(frozen=True)
class Typicality:
    """Distances to G classes in p features, and their law for a new row of the class."""

    centre: Array  # (p,)
    offsets: Array  # (G, p) class means less the centre
    varying: Array  # (p,)
    whitening: Whitening
    null_weight: float
    degrees_of_freedom: int
    limits: Array  # (G,) on the squared distance; empty if none can be estimated
    counts: Array  # (G,) rows of each class; empty if the law is not known
    calibration: Array  # mean, deviation and number of held-out cube roots; empty under Hotelling's law

    def distances(self, values: Array) -> Array:
        """Squared Mahalanobis distances (n, G) of `values` (n, p), in the whole feature space."""

        def whitened(offsets: Array) -> Array:
            scaled = offsets * (self.varying / self.whitening.scale)
            # The two parts are orthogonal, so their squared lengths add.
            return self.whitening.whiten(scaled) + np.sqrt(self.null_weight) * self.whitening.null_part(scaled)

        rows, means = whitened(values - self.centre), whitened(self.offsets)
        return self.degrees_of_freedom * np.column_stack([row_squares(rows - mean) for mean in means])

    def atypical(self, distances: Array) -> Array:
        """Which rows (n,) lie beyond the limit of every class."""
        return np.asarray(~(distances <= self.limits).any(axis=1))

    def p_values(self, distances: Array) -> Array:
        """The chance (n, G) that a new row of each class lies at least this far from it; NaN if not known."""
        if not self.counts.size:
            return np.full(distances.shape, np.nan)
        from_true_mean = distances / (1 + 1 / self.counts)  # this allows for the error in each class's mean
        if self.calibration.size:
            middle, spread, freedom = self._law_of_roots()
            return np.asarray(scipy.special.stdtr(freedom, (middle - np.cbrt(from_true_mean)) / spread))
        rank, rest, scale = self._hotellings_law()
        return np.asarray(scipy.special.fdtrc(rank, rest, from_true_mean / scale))

    def limit(self) -> float:
        """The squared distance from a class's true mean that a new row of it passes with the chance LEVEL."""
        if self.calibration.size:
            middle, spread, freedom = self._law_of_roots()
            return float(middle - spread * scipy.special.stdtrit(freedom, LEVEL)) ** 3
        rank, rest, scale = self._hotellings_law()
        return float(scale * scipy.special.fdtri(rank, rest, 1 - LEVEL))

    def _law_of_roots(self) -> tuple[float, float, float]:
        """Cube roots of chi-square-like values are close to normal. So a new one follows a shifted and scaled t."""
        mean, deviation, count = self.calibration
        return mean, deviation * np.sqrt(1 + 1 / count), count - 1

    def _hotellings_law(self) -> tuple[int, int, float]:
        """A scaled F, which allows for the error in the covariance: its degrees of freedom, and the scale."""
        rank, freedom = max(self.whitening.rank, 1), self.degrees_of_freedom
        return rank, freedom - rank + 1, freedom * rank / (freedom - rank + 1)


def fit_typicality(summary: Summary, lda: Lda, rows: Stream, shrinkage: str | float) -> Typicality:
    """`rows` are those that reach the LDA. Without an LDA, they count as one class."""
    if lda.why_absent and len(lda.counts) != 1:
        fit = train(Recipe([""], shrinkage=shrinkage), rows := as_one_class(rows))
        summary, lda = fit.summary, fit.lda
    found = _without_limits(summary, lda)
    if needs_rows(lda):
        roots = np.cbrt(_held_out_distances(rows, lda))
        if len(roots) < 3 or not roots.std() > 1e-9 * roots.mean():
            return found
        found = replace(found, calibration=np.array([roots.mean(), roots.std(ddof=1), len(roots)]))
    # The last factor allows for the error in each class's mean.
    return replace(found, counts=lda.counts, limits=found.limit() * (1 + 1 / lda.counts))


def needs_rows(lda: Lda) -> bool:
    """Whether `fit_typicality` must go back to the training rows."""
    return bool(lda.shrinkage or _short_of_rows(lda) or (lda.why_absent and len(lda.counts) != 1))


def _short_of_rows(lda: Lda) -> bool:
    return lda.degrees_of_freedom <= lda.whitening.rank < (~lda.whitening.flat).sum()


def _without_limits(summary: Summary, lda: Lda) -> Typicality:
    weight, none = 1.0 if _short_of_rows(lda) else EXACT_RELATION_WEIGHT, np.zeros(0)
    freedom = lda.degrees_of_freedom
    return Typicality(lda.centre, lda.offsets, summary.varying, lda.whitening, weight, freedom, none, none, none)


def _inflation(degrees_of_freedom: int) -> float:
    """Dividing by estimated variances lengthens distances by this factor, which a smaller refit overdoes."""
    return degrees_of_freedom / (degrees_of_freedom - 2)


def _held_out_distances(rows: Stream, lda: Lda) -> list[float]:
    """No law is known under shrinkage, so refit without a few rows at a time and see how far they fall."""
    if lda.degrees_of_freedom < 2:  # a refit would have no scatter left
        return []
    codes = np.concatenate([block.codes.astype(np.int16) for block in rows()])
    rows = rows if is_wide(lda, len(codes)) else held_if_small(rows, len(codes) * len(lda.centre))
    eligible = np.flatnonzero((codes != UNLABELLED) & (lda.counts > 1)[codes])
    size = int(np.clip(len(eligible) // 50, 1, 5000))
    chosen = np.random.default_rng(0).choice(eligible, min(len(eligible), max(size, CALIBRATION_ROWS)), replace=False)
    # The limit is for this model, so for its shrinkage.
    recipe = Recipe([""] * len(lda.counts), priors=lda.priors, shrinkage=lda.shrinkage)
    found, wide = [], None
    if is_wide(lda, len(codes)):
        wide = WideTable(joined(rows).values, codes, len(lda.counts))
    for start in range(0, len(chosen), size):
        held = np.zeros(len(codes), bool)
        held[chosen[start : start + size]] = True
        own = codes[held]
        if wide and (whitened := wide.without(held, lda.priors, lda.shrinkage)):
            counts, distances = whitened.counts, row_squares(whitened.rows - whitened.centroids[own])
        else:
            refit = train(recipe, select(rows, ~held))
            every = _without_limits(refit.summary, refit.lda).distances(joined(select(rows, held)).values)
            counts, distances = refit.lda.counts, every[np.arange(len(own)), own]
        if lda.shrinkage and (freedom := counts.sum() - np.count_nonzero(counts)) > 2:
            distances *= _inflation(lda.degrees_of_freedom) / _inflation(freedom)
        found += list((distances * counts[own] / (counts[own] + 1))[counts[own] > 0])
    return found
