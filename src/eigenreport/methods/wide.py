"""Many shrunk LDAs of one wide table, each without a few rows. They are solved among the rows, not the features."""

from typing import NamedTuple

import numpy as np

from eigenreport.methods.blocks import UNLABELLED, Array, class_sums
from eigenreport.methods.lda import log_joint
from eigenreport.methods.linalg import column_squares, row_squares
from eigenreport.methods.ranks import OnAxes
from eigenreport.methods.whitening import intensity, is_estimated, typical_squares

COLUMNS_AT_ONCE = 2048
# The rows' products keep enough digits only above this shrinkage, and below this ratio of between to within.
LEAST_SHRINKAGE, SHARPEST_FEATURE = 1e-4, 1e5


class Whitened(NamedTuple):
    """Points in coordinates where a fit's within-class covariance is the identity, about its centre."""

    rows: Array  # (m, any) the held-out rows
    centroids: Array  # (K, any)
    counts: Array  # (K,) the fit's rows in each class

    def on_axes(self, priors: Array) -> OnAxes:
        """The rows and centroids on the fit's discriminants."""
        return OnAxes.of_whitened(self.rows, self.centroids, priors * (self.counts > 0))

    def evidence(self, priors: Array, rank: int) -> Array:
        """The log of prior times density (m, K), on the first `rank` discriminants, or on all if that is 0."""
        if rank:
            return self.on_axes(priors).evidence(rank)
        distances = np.column_stack([row_squares(self.rows - centroid) for centroid in self.centroids])
        return log_joint(distances, priors * (self.counts > 0))


class WideTable:
    """`values` (n, p) with p above n. Leaving out rows changes only each column's scale and the class means."""

    def __init__(self, values: Array, codes: Array, classes: int) -> None:
        self.codes, self.known = codes, codes != UNLABELLED
        self.centred = values - values[0]
        self.centred -= self.centred.mean(axis=0)
        self.counts = np.bincount(codes[self.known], minlength=classes)
        self.means = class_sums(self.centred, codes, classes) / np.maximum(self.counts, 1)[:, None]
        self.within = sum(column_squares(self.centred[codes == code] - self.means[code]) for code in range(classes))
        self.total = column_squares(self.centred)

    def without(self, held: Array, priors: Array, setting: str | float) -> Whitened | None:
        """The fit to all labelled rows but those at the mask `held`. None where the general method is needed."""
        kept, gone = self.known & ~held, self.known & held
        counts = np.bincount(self.codes[kept], minlength=len(priors))
        freedom, sizes = counts.sum() - np.count_nonzero(counts), np.maximum(counts, 1)[:, None]
        residuals = self.centred[gone] - self.means[self.codes[gone]]
        shifts = -class_sums(residuals, self.codes[gone], len(priors)) / sizes
        within = self.within - column_squares(residuals) - counts @ shifts**2
        means = self.means + shifts
        between = counts @ (means - counts @ means / counts.sum()) ** 2
        flat = within <= 1e-10 * self.within + 1e-24 * self.total
        lent = flat & (between > 1e-20 * self.total)
        if flat.all() or np.count_nonzero(counts) < 2 or np.any(between[~flat] > SHARPEST_FEATURE * within[~flat]):
            return None

        products = self._products(np.where(flat, 0, 1 / np.sqrt(np.where(flat, 1, within))))
        codes = self.codes[kept]
        membership = (codes == np.arange(len(priors))[:, None]) / sizes

        def less_class_means(rows: Array) -> Array:
            return rows - (membership @ rows)[codes]

        with_residuals = less_class_means(products[kept])  # of each residual with each row
        among_residuals = less_class_means(with_residuals[:, kept].T)
        shrinkage = 0.0 if isinstance(setting, str) else setting
        if is_estimated(setting, int(np.sum(~flat | lent)), freedom):
            fourth_powers = np.sum(np.diag(among_residuals) ** 2)
            shrinkage = intensity(fourth_powers, np.sum(among_residuals**2), counts.sum(), np.sum(~flat))
        if shrinkage < LEAST_SHRINKAGE:
            return None

        # The held-out rows and the centroids, about the fit's centre, as weighted sums of all rows.
        to_means, present = np.zeros((len(priors), len(self.codes))), priors * (counts > 0)
        to_means[:, kept] = membership
        to_held = np.flatnonzero(held)[:, None] == np.arange(len(held))
        to_points = np.vstack([to_held, to_means]) - present @ to_means / present.sum()
        # By Woodbury's identity, their products after whitening need only a system among the residuals.
        along = with_residuals @ to_points.T
        system = (1 - shrinkage) * among_residuals + shrinkage * np.eye(len(codes))
        shrunk_away = (1 - shrinkage) * along.T @ np.linalg.solve(system, along)
        whitened = (to_points @ products @ to_points.T - shrunk_away) / shrinkage
        if lent.any():
            extra = to_points @ self.centred[:, lent] / np.sqrt(typical_squares(within, between, flat)[lent])
            whitened += extra @ extra.T
        squares, vectors = np.linalg.eigh(freedom * whitened)  # any coordinates with these products will do
        rows, centroids = np.split(vectors * np.sqrt(np.maximum(squares, 0)), [len(to_held)])
        return Whitened(rows, centroids * (counts > 0)[:, None], counts)

    def _products(self, weights: Array) -> Array:
        """The rows' inner products (n, n) after weighting the columns, a slice at a time so that it stays in cache."""
        products = np.zeros((len(self.codes), len(self.codes)))
        for start in range(0, len(weights), COLUMNS_AT_ONCE):
            scaled = self.centred[:, start : start + COLUMNS_AT_ONCE] * weights[start : start + COLUMNS_AT_ONCE]
            products += scaled @ scaled.T
        return products
