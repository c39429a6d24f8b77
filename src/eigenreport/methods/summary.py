"""The mergeable summary from which PCA, LDA and every column scaling follow."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np

from eigenreport.methods.blocks import UNLABELLED, Array, Blocks
from eigenreport.methods.linalg import EPSILON, column_squares, spread_factor
from eigenreport.methods.scatter import class_scatter, compressed


@dataclass(frozen=True)
class Summary:
    """Counts, means and scatter for each class, and for unlabelled rows as a last group.

    A group's mean is held as one of its own rows (the anchor) plus a shift. Differences of means
    then keep their digits at any offset, and a column constant in a class has exactly no scatter.
    Scatter S is held as a factor F with S = F'F, which is never larger than the rows themselves.
    """

    counts: Array
    anchors: Array
    shifts: Array
    within: Array  # factor of S_W, from labelled rows
    unlabelled: Array  # factor of the unlabelled rows' scatter about their own mean
    low: Array
    high: Array

    @property
    def rows(self) -> int:
        """The number of rows, labelled or not."""
        return int(self.counts.sum())

    @property
    def features(self) -> int:
        """The number of features."""
        return self.anchors.shape[1]

    @property
    def class_counts(self) -> Array:
        """The rows (K,) of each class."""
        return self.counts[:-1]

    @property
    def class_means(self) -> Array:
        """The classes' means (K, p)."""
        return (self.anchors + self.shifts)[:-1]

    @property
    def degrees_of_freedom(self) -> int:
        """The number of labelled rows, less that of classes."""
        return int(self.class_counts.sum() - np.count_nonzero(self.class_counts))

    def means_from(self, origin: Array) -> Array:
        """Subtract `origin` from each group's mean. An empty group gets zeros."""
        return np.where(self.counts[:, None] > 0, (self.anchors - origin) + self.shifts, 0.0)

    def centre(self, weights: Array) -> Array:
        """Average the means of the first len(weights) groups, with these weights."""
        origin = self.anchors[np.argmax(weights)]
        return origin + weights @ self.means_from(origin)[: len(weights)] / weights.sum()

    def between(self, weights: Array) -> Array:
        """Return a factor of the weighted scatter of the first len(weights) groups' means."""
        present = np.flatnonzero(weights)
        return spread_factor(self.means_from(self.anchors[present[0]])[present], weights[present])

    @cached_property
    def mean(self) -> Array:
        """The mean (p,) of all rows."""
        return self.centre(self.counts)

    @cached_property
    def within_squares(self) -> Array:
        """The diagonal (p,) of S_W."""
        return column_squares(self.within)

    @cached_property
    def total_squares(self) -> Array:
        """Each feature's sum of squares (p,) about the mean of all rows."""
        rest = column_squares(self.unlabelled) + column_squares(self.between(self.counts))
        return self.within_squares + rest

    def total(self) -> Array:
        """Return a factor of the scatter of all rows about their mean."""
        return np.vstack([self.within, self.unlabelled, self.between(self.counts)])

    @cached_property
    def noise(self) -> Array:
        """For each column, the norm of the error from storing its values and from our arithmetic."""
        stored = 16 * np.sqrt(self.total_squares + self.rows * self.mean**2)
        return EPSILON * (stored + np.sqrt(self.rows * self.total_squares))

    @cached_property
    def varying(self) -> Array:
        """Which features (p,) vary by more than rounding error."""
        return np.sqrt(self.total_squares) > self.noise

    @cached_property
    def between_squares(self) -> Array:
        """Each feature's sum of squares (p,) between the classes, which are weighted by their rows."""
        return column_squares(self.between(self.class_counts)) if self.class_counts.any() else np.zeros(self.features)

    def projected(self, centre: Array, weights: Array) -> "Summary":
        """Derive the summary of (rows - `centre`) @ `weights` (p, q). Its ranges are not known."""
        unknown = np.full(weights.shape[1], np.nan)
        within, unlabelled = (compressed([factor @ weights]) for factor in (self.within, self.unlabelled))
        return Summary(
            self.counts, (self.anchors - centre) @ weights, self.shifts @ weights, within, unlabelled, unknown, unknown
        )

    def of_columns(self, columns: Sequence[int] | Array) -> "Summary":
        """Cut the summary down to these features."""
        names = ("anchors", "shifts", "within", "unlabelled", "low", "high")
        return replace(self, **{name: getattr(self, name)[..., columns] for name in names})

    def among_classes(self, positions: Sequence[int], classes: int) -> "Summary":
        """Copy the summary with its classes placed at `positions` in a longer list of classes."""

        def placed(own: Array) -> Array:
            wider = np.zeros((classes + 1, *own.shape[1:]), own.dtype)
            wider[[*positions, classes]] = own
            return wider

        return replace(self, counts=placed(self.counts), anchors=placed(self.anchors), shifts=placed(self.shifts))


def summarise(values: Array, codes: Array, classes: int, *, ranges: bool = True) -> Summary:
    """Summarise rows in memory. Only minmax scaling needs the `ranges`, which cost a further pass."""
    unlabelled = codes == UNLABELLED
    labelled = class_scatter(*_rows(values, codes, ~unlabelled), classes)
    others = class_scatter(*_rows(values, np.zeros_like(codes), unlabelled), 1)
    unknown = np.full(values.shape[1], np.nan)
    return Summary(
        counts=np.concatenate([labelled.counts, others.counts]),
        anchors=np.vstack([labelled.anchors, others.anchors]),
        shifts=np.vstack([labelled.shifts, others.shifts]),
        within=labelled.factor,
        unlabelled=others.factor,
        low=values.min(axis=0, initial=np.inf) if ranges else unknown,
        high=values.max(axis=0, initial=-np.inf) if ranges else unknown,
    )


def _rows(values: Array, codes: Array, mask: Array) -> tuple[Array, Array]:
    if mask.all():
        return values, codes
    chosen = np.flatnonzero(mask)
    return values[chosen], codes[chosen]


def summarise_blocks(blocks: Blocks, classes: int, *, ranges: bool = True) -> Summary:
    """Summarise a stream, in memory that does not grow with its rows."""
    return merge(summarise(values, codes, classes, ranges=ranges) for values, codes in blocks())


def merge(summaries: Iterable[Summary]) -> Summary:
    """Combine `summaries` into that of all their rows."""
    return reduce(_merge_two, summaries)


def _merge_two(first: Summary, second: Summary) -> Summary:
    counts = first.counts + second.counts
    new = (first.counts == 0)[:, None]
    shared = (first.counts > 0) & (second.counts > 0)
    gaps = shared[:, None] * ((second.anchors - first.anchors) + (second.shifts - first.shifts))
    share = second.counts / np.maximum(counts, 1)
    # Pooling two sets of a class adds the scatter between their two means.
    bridges = np.sqrt(first.counts * share)[:, None] * gaps
    return Summary(
        counts=counts,
        anchors=np.where(new, second.anchors, first.anchors),
        shifts=np.where(new, second.shifts, first.shifts + share[:, None] * gaps),
        within=compressed([first.within, second.within, bridges[:-1][shared[:-1]]]),
        unlabelled=compressed([first.unlabelled, second.unlabelled, bridges[-1:][shared[-1:]]]),
        low=np.minimum(first.low, second.low),
        high=np.maximum(first.high, second.high),
    )
