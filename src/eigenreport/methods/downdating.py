"""The summary of a tall table without a few of its rows: the whole's cross products, less those rows' own."""

import numpy as np
import scipy

from eigenreport.methods.blocks import Array, class_sums
from eigenreport.methods.linalg import SAFE_FOR_PRODUCTS
from eigenreport.methods.summary import Summary, summarise
from eigenreport.methods.whitening import fit_whitening

# Subtracting keeps enough digits only if it leaves this share of each column's scatter.
LEAST_LEFT = 1e-2
# On columns of unit length, what remains of a column that the others determine is below this.
ROUNDING = 1e-11


class TallTable:
    """Labelled `values` (n, p), whose `gaps` (n, p) have been filled.

    A fold fills them with other numbers, which adds to each column a multiple of the 0/1 column that marks its gaps.
    So those marks are summarised along with the values.
    """

    def __init__(self, values: Array, codes: Array, classes: int, gaps: Array) -> None:
        self.codes, self.features = codes, values.shape[1]
        self.with_gaps = np.flatnonzero(gaps.any(axis=0))
        self.marked = np.hstack([values, gaps[:, self.with_gaps]])
        self.whole = summarise(self.marked, codes, classes, ranges=False)
        self.products = self.whole.within.T @ self.whole.within
        self.rank = fit_whitening(self.whole.of_columns(np.arange(self.features)), 0).rank

    def without(self, held: Array, refill: Array) -> Summary | None:
        """Of the rows outside the mask `held`, with `refill` (p,) added in the gaps. None if digits would be lost."""
        whole, codes = self.whole, self.codes[held]
        counts = whole.counts - np.bincount(codes, minlength=len(whole.counts))
        if np.count_nonzero(counts) < np.count_nonzero(whole.counts):
            return None
        residuals = self.marked[held] - whole.anchors[codes] - whole.shifts[codes]
        moves = -class_sums(residuals, codes, len(counts)) / np.maximum(counts, 1)[:, None]
        lost = self._refilled(np.vstack([residuals, np.sqrt(counts)[:, None] * moves]), refill)
        scatter = self._refilled(self._refilled(self.products, refill).T, refill) - lost.T @ lost
        if np.any(np.diag(scatter) < LEAST_LEFT * np.diag(self.products)[: self.features]):
            return None
        factor = _factor_of_rank(scatter, self.rank)
        if factor is None:
            return None
        anchors, shifts = self._refilled(whole.anchors, refill), self._refilled(whole.shifts + moves, refill)
        unknown = np.full(self.features, np.nan)
        return Summary(counts, anchors, shifts, factor, np.zeros((0, self.features)), unknown, unknown)

    def _refilled(self, marked: Array, refill: Array) -> Array:
        values = marked[:, : self.features].copy()
        values[:, self.with_gaps] += marked[:, self.features :] * refill[self.with_gaps]
        return values


def _factor_of_rank(scatter: Array, rank: int) -> Array | None:
    """F (rank, p) with F'F = `scatter`, by Cholesky with pivoting. None unless it clearly has that `rank`."""
    sizes = np.sqrt(np.diag(scatter))
    units = np.where(sizes > 0, sizes, 1)
    upper, order, found, _ = scipy.linalg.lapack.dpstrf(scatter / np.outer(units, units), tol=ROUNDING)
    if found != rank or not rank or upper[rank - 1, rank - 1] ** 2 < SAFE_FOR_PRODUCTS:
        return None
    return np.triu(upper[:rank])[:, np.argsort(order)] * sizes
