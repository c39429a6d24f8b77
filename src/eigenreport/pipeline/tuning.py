"""`auto` for `lda.select` and `lda.reduce`: an inner cross-validation, within whatever rows are being trained on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.ranks import classes_on_leading
from eigenreport.methods.summary import Summary, summarise
from eigenreport.methods.whitening import is_estimated
from eigenreport.methods.wide import WideTable
from eigenreport.pipeline.folds import Folds, make_folds
from eigenreport.pipeline.rows import GROUP, Held, Rows, Stream
from eigenreport.pipeline.stages.reduction import (
    REDUCTIONS,
    LinearStage,
    ReductionOptions,
    SelectByF,
    Stepwise,
    separation,
)

INNER_FOLDS = 5
FEATURES_TRIED = (1, 2, 5, 10, 20, 50, 100)
COMPONENTS_TRIED = {"pls": range(1, 11), "pca": (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30)}
LEDOIT_WOLF = "ledoit-wolf"

# Gives the LDA of some rows, from their summary, the rows themselves and a value of `lda.shrinkage`.
FitLda = Callable[[Summary, Stream, str | float], Lda]


class Search(NamedTuple):
    """The settings that shape the inner cross-validation."""

    select: int | str | None
    reduce: Mapping[str, float | str]
    scaling: str
    shrinkage: str | float
    seed: int
    rank: int = 0
    freedom_removed: int = 0


@dataclass(frozen=True)
class Tuning:
    """The choices that were tried, simplest first. All is empty if nothing was `auto`."""

    choices: Array = field(default_factory=lambda: np.zeros((0, 2), int))  # (c, 2) features and components; 0 for all
    accuracy: Array = field(default_factory=lambda: np.zeros(0))  # (c,) on the inner folds, weighted by the priors
    margin: float = 0.0  # the standard error of the best
    is_shrunk: Array = field(default_factory=lambda: np.zeros(0, bool))  # (c,) by `shrinkage: auto`, in every fold

    @property
    def shrinks(self) -> bool:
        """Whether `shrinkage: auto` shrank the choice that won. Then it must in the fit to all rows too."""
        return bool(self.is_shrunk.size and self.is_shrunk[self.chosen])

    @property
    def chosen(self) -> int:
        """The first choice within one standard error of the best."""
        return int(np.argmax(self.accuracy >= self.accuracy.max() - self.margin - 1e-12))


def tune(rows: Rows, priors: Array, search: Search, fit_lda: FitLda) -> Tuning:
    """Cross-validate each choice of features and components on the labelled `rows`."""
    row_count, features = rows.values.shape
    classes = len(priors)
    folds = make_folds(rows.codes, _groups(rows), INNER_FOLDS, search.seed)
    if search.select == "auto":
        sizes = [size for size in FEATURES_TRIED if size < features] + [features]
    else:
        sizes = [0 if search.select == Stepwise.name else min(int(search.select or 0), features)]
    counts = _counts_tried(search, max(sizes) or features, row_count * (folds.count - 1) // folds.count - classes)
    is_shrunk = _shrunk_choices(rows, folds, sizes, counts, search.shrinkage)

    is_right = np.zeros((len(sizes), len(counts), row_count), bool)
    subsets = [size for size in sizes if 0 < size < features]
    rankings = _rankings(rows, folds.of_row, classes, max(subsets)) if subsets else []
    is_wide = features in sizes and not search.reduce and features > 2 * row_count and search.shrinkage != 0
    wide = WideTable(rows.values, rows.codes, classes) if is_wide else None
    for fold in range(folds.count):
        is_held = folds.of_row == fold
        if subsets:
            ranked = _InnerFold.of(rows.of_columns(rankings[fold]), is_held, classes, search)
        for at, size in enumerate(sizes):
            settings = [LEDOIT_WOLF if shrinks else search.shrinkage for shrinks in is_shrunk[at]]
            whitened = wide.without(is_held, priors, settings[0]) if wide and size == features else None
            if whitened:
                is_right[at, 0, is_held] = whitened.evidence(priors, search.rank).argmax(axis=1) == rows.codes[is_held]
                continue
            inner = ranked.with_first(size) if size in subsets else _InnerFold.of(rows, is_held, classes, search)
            inner = inner.reduced(search, max(counts))
            predicted = inner.classes([int(count) for count in counts], settings, priors, search.rank, fit_lda)
            is_right[at][:, is_held] = predicted == rows.codes[is_held]

    class_sizes = np.maximum(np.bincount(rows.codes, minlength=classes), 1)
    weights = (priors / class_sizes)[rows.codes]
    weights /= weights.sum()
    accuracy = is_right.reshape(-1, row_count) @ weights
    margin = np.sqrt(max(accuracy.max() * (1 - accuracy.max()), 0) * weights @ weights)
    tried = np.array([(size, count) for size in sizes for count in counts])
    return Tuning(tried, accuracy, float(margin), is_shrunk.ravel())


@dataclass(frozen=True)
class _InnerFold:
    """Stages are fitted to `training` alone, and only applied to `held_out`."""

    training: Rows
    summary: Summary  # of `training`
    held_out: Rows

    @classmethod
    def of(cls, rows: Rows, is_held: Array, classes: int, search: Search) -> "_InnerFold":
        training = rows.where(~is_held)
        summary = summarise(training.values, training.codes, classes, ranges=search.scaling == "minmax")
        fold = cls(training, summary, rows.where(is_held))
        if search.select != Stepwise.name:
            return fold
        options = ReductionOptions(summary, freedom_removed=search.freedom_removed)
        return fold._through(Stepwise.fit(Held(training), options))

    def with_first(self, columns: int) -> "_InnerFold":
        if not 0 < columns < self.summary.features:
            return self
        return self._through(SelectByF(np.arange(columns), self.summary.features))

    def reduced(self, search: Search, count: float) -> "_InnerFold":
        """To `count` components. The leading ones do not depend on how many follow, so one fit serves every number."""
        if not search.reduce:
            return self
        (method,) = search.reduce
        options = ReductionOptions(self.summary, count, search.scaling)
        return self._through(REDUCTIONS[method].fit(Held(self.training), options))

    def classes(
        self, counts: Sequence[int], shrinkages: Sequence[str | float], priors: Array, rank: int, fit_lda: FitLda
    ) -> Array:
        """The held-out rows' classes (counts, m) on that many leading columns; 0 stands for all."""
        summary, values = self.summary, self.held_out.values
        if not rank and set(shrinkages) <= {"auto", 0}:
            predicted = classes_on_leading(summary, priors, values, [count or summary.features for count in counts])
            if predicted is not None:
                return predicted
        choices = zip(map(self.with_first, counts), shrinkages, strict=True)
        return np.array([choice._classes_by_own_fit(fit_lda, shrinkage) for choice, shrinkage in choices])

    def _classes_by_own_fit(self, fit_lda: FitLda, shrinkage: str | float) -> Array:
        lda = fit_lda(self.summary, Held(self.training), shrinkage)
        return np.asarray(lda.posteriors(self.held_out.values).argmax(axis=1))

    def _through(self, stage: LinearStage) -> "_InnerFold":
        is_indicator = stage.indicators(self.training.is_indicator)
        training = replace(self.training, values=stage.apply(self.training), is_indicator=is_indicator)
        held_out = replace(self.held_out, values=stage.apply(self.held_out))
        return _InnerFold(training, stage.summarised(self.summary), held_out)


def _groups(rows: Rows) -> Array | None:
    """None too where the training rows all lie in one group."""
    if GROUP not in rows.design:
        return None
    groups, names = pd.factorize(rows.design[GROUP], sort=True)
    return np.asarray(groups) if len(names) > 1 else None


def _counts_tried(search: Search, features: int, degrees_of_freedom: int) -> list[float]:
    """The numbers of components, or their share of the variance; 0 alone without a reduction."""
    method, components = next(iter(search.reduce.items()), ("", 0))
    if components != "auto":
        return [float(components) if 0 < float(components) < 1 else int(components)]
    most = min(features, max(1, degrees_of_freedom))
    return [count for count in COMPONENTS_TRIED[method] if count <= most]


def _shrunk_choices(
    rows: Rows, folds: Folds, sizes: Sequence[int], counts: Sequence[float], shrinkage: str | float
) -> Array:
    """Which choices (sizes, counts) `shrinkage: auto` shrinks: those with too many columns for some fold."""
    freedom = folds.least_freedom(rows.codes)
    if shrinkage != "auto" or freedom is None:
        return np.zeros((len(sizes), len(counts)), bool)
    varying = np.count_nonzero((rows.values != rows.values[0]).any(axis=0))
    # A share of the variance counts as no column here, so each fit decides for itself.
    widths = [[min(varying, size or varying, count or varying) for count in counts] for size in sizes]
    return np.array([[is_estimated(shrinkage, int(width), freedom) for width in of_size] for of_size in widths])


def _rankings(rows: Rows, fold_of_row: Array, classes: int, count: int) -> list[Array]:
    """For each fold, the `count` best features by F among the other folds' rows. Two products serve all folds."""
    folds, shifted = fold_of_row.max() + 1, rows.values - rows.values[0]
    outside = fold_of_row != np.arange(folds)[:, None]
    membership = (outside[:, None] & (rows.codes == np.arange(classes)[:, None])).astype(float)  # (folds, K, n)
    sums = (membership.reshape(-1, len(shifted)) @ shifted).reshape(folds, classes, -1)
    squares, rankings = outside.astype(float) @ np.square(shifted, out=shifted), []
    for own, own_squares, sizes in zip(sums, squares, membership.sum(axis=2), strict=True):
        explained = (1 / np.maximum(sizes, 1)) @ own**2
        merits = separation(np.maximum(own_squares - explained, 0), explained - own.sum(axis=0) ** 2 / sizes.sum())
        best = np.sort(np.argpartition(-merits, count - 1)[:count])
        rankings.append(best[np.argsort(-merits[best], kind="stable")])
    return rankings
