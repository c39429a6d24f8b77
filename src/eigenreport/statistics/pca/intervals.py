"""Bootstrap intervals for the kept components' shares of variance and loadings, where they can be trusted.

The limits below come from benchmarks/coverage.py. Run it after changing one.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import scipy

from eigenreport.base.messages import Refusal
from eigenreport.dataset.dataset import Dataset
from eigenreport.design.design import Design, is_constant_within
from eigenreport.design.resamples import ResamplingUnits, UnitKind
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import scale_of
from eigenreport.pipeline.preparation import Step, learn
from eigenreport.pipeline.rows import Held, Rows, Stream, indicators_of, joined

CONFIDENCE = 0.95
MOST_TURN = 13  # degrees towards the next axis, beyond which the two cannot be told apart
CLEAR_TURN = 9  # beyond this, the two may have passed that test by luck
TIED_TURN = 14.5  # intervals widen as the turn nears this, at which they would have no end
MOST_ANGLE = 30  # degrees in any direction, beyond which an axis's loadings get no intervals
MOST_BIAS = 0.25  # of a share, in standard deviations of its resamples
FEWEST_EFFECTIVE = 12  # units that an axis's variance in effect comes from; a third of them, if they are normal
ROUNDING = 1e-12
# A feature is constant in a resample if centring leaves less than this of its sum of squares.
CONSTANT = 1e-12
FEWEST_UNITS, FEWEST_RESAMPLES = 40, 100
CHUNKS, MOST_CHUNKED_FEATURES = 200, 200
# The work of one resample, in multiplications or their equivalent: about a hundredth of a second.
MOST_WORK, WORK_OF_A_CELL, WORK_OF_A_STAGED_CELL = 2e8, 200, 500
MOST_LOADINGS_HELD = 12_000_000  # of all resamples

Absence = Literal["", "few_resamples", "few_units", "memory", "stages", "work", "minmax"]


@dataclass(frozen=True)
class Intervals:
    """The k kept components' intervals. One that is left out is NaN, and there are none if nothing was resampled."""

    ratios: Array = field(default_factory=lambda: np.zeros((0, 2)))  # (k, 2) low and high
    angles: Array = field(default_factory=lambda: np.zeros(0))  # (k,) degrees
    loadings: Array = field(default_factory=lambda: np.zeros((0, 0, 2)))  # (p, k, 2)
    flaws: dict[str, list[bool]] = field(default_factory=dict)  # which axes (k,) lose an interval to each cause
    resamples: int = 0
    units: int = 0
    unit_kind: UnitKind = "rows"
    is_chunked: bool = False  # the units were drawn in `CHUNKS` random chunks
    absence: Absence = ""  # why nothing was resampled, though it was asked for

    @property
    def has_ratio(self) -> Array:
        """Which components' shares (k,) have an interval."""
        return ~np.isnan(self.ratios[:, 0])

    @property
    def has_loadings(self) -> Array:
        """Which components' loadings (k,) have intervals."""
        return ~np.isnan(self.angles)


def intervals_from(fitted_ratios: Array, loadings: Array, ratios: Array, axes: Array, sample_sizes: Array) -> Intervals:
    """Set the intervals of a fit's shares (k,) and `loadings` (p, k) by B resamples.

    Those have `ratios` (B, k + 1) and `axes` (B, p, k + 1). `sample_sizes` (k,) are each axis's effective units.
    """
    cosines = np.einsum("bpk,pk->bk", axes[:, :, :-1], loadings)
    with_next = np.einsum("bpk,pk->bk", axes[:, :, 1:], loadings)
    angles = _quantile(np.degrees(np.arccos(np.minimum(np.abs(cosines), 1))), CONFIDENCE)
    turns = _quantile(np.degrees(np.arctan2(np.abs(with_next), np.abs(cosines))), CONFIDENCE)
    is_close_to_next = turns > MOST_TURN
    is_close = is_close_to_next | np.append(False, is_close_to_next[:-1])

    widening = _widening(np.maximum(turns, np.append(0, turns[:-1])), sample_sizes)
    ratio_ends = _ratio_ends(ratios, widening, turns > CLEAR_TURN)
    angles, ratios = widening * angles, ratios[:, :-1]
    is_biased = np.abs(ratios.mean(axis=0) - fitted_ratios) > MOST_BIAS * ratios.std(axis=0) + ROUNDING
    is_tiny = fitted_ratios < 100 * ROUNDING
    is_narrowly_based = sample_sizes < FEWEST_EFFECTIVE
    is_sound = ~(is_tiny | is_close | is_narrowly_based)
    has_ratio, has_loadings = is_sound & ~is_biased, is_sound & (angles <= MOST_ANGLE)

    # Symmetric, since resampling pulls a large loading towards 0, as sampling has already done once.
    signs = np.where(cosines < 0, -1, 1)[:, None, :]
    reach = widening * _quantile(np.abs(axes[:, :, :-1] * signs - loadings), CONFIDENCE)
    loading_ends = np.clip(np.stack([loadings - reach, loadings + reach], axis=-1), -1, 1)

    flaws = {
        "close_to_next": is_close_to_next & ~is_tiny,
        "tiny": is_tiny,
        "few_samples": is_narrowly_based & ~is_close,
        "biased_share": is_sound & is_biased,
        "unsteady_loadings": is_sound & ~has_loadings,
    }
    return Intervals(
        ratios=np.where(has_ratio[:, None], np.clip(ratio_ends, 0, 1), np.nan),
        angles=np.where(has_loadings, angles, np.nan),
        loadings=np.where(has_loadings[:, None], loading_ends, np.nan),
        flaws={cause: applies.tolist() for cause, applies in flaws.items()},
        resamples=len(ratios),
    )


def _widening(turns: Array, sample_sizes: Array) -> Array:
    """Each axis's factor (k,) for its effective units, as in Student's t, and for its turn towards a neighbour.

    Close axes are shown only when chance has widened their gap, and they then look steadier than they are.
    """
    level = (1 + CONFIDENCE) / 2
    student = scipy.special.stdtrit(sample_sizes, level) / scipy.special.ndtri(level)
    return student / np.sqrt(1 - (np.minimum(turns, MOST_TURN) / TIED_TURN) ** 2)


def _ratio_ends(ratios: Array, widening: Array, is_barely_apart: Array) -> Array:
    """Widened percentile intervals (k, 2). Those of an axis and the next, if barely apart, reach to their tie."""
    low, middle, high = _quantile(ratios, [(1 - CONFIDENCE) / 2, 0.5, (1 + CONFIDENCE) / 2])
    low, high = middle + np.append(widening, 1) * ([low, high] - middle)
    for at in np.flatnonzero(is_barely_apart):
        tie = ratios[:, at : at + 2].mean()
        low[at], high[at + 1] = min(low[at], tie), max(high[at + 1], tie)
    return np.column_stack([low, high])[:-1]


def _quantile(draws: Array, level: float | list[float]) -> Array:
    """Over the first axis. A further draw falls below it this often, however few the draws."""
    return np.quantile(draws, level, axis=0, method="weibull")


class Refit(NamedTuple):
    """One resample's PCA, with one axis more than the k kept ones. Axes that it lacks are zero."""

    ratios: Array  # (k + 1,)
    axes: Array  # (p, k + 1) over the fitted PCA's features
    scale: Array  # of each of its own features


@dataclass(frozen=True)
class Refitter:
    """Repeats the fit that gave `pca`. Each of the `draws` says how often each unit is in a resample."""

    pca: Pca
    features: Sequence[str]
    scaling: str
    units: ResamplingUnits

    def from_rows(self, rows: Rows, steps: Sequence[Step], draws: Iterable[Array]) -> Iterator[Refit]:
        """Refit the PCA to each resample of the `rows`, and learn the `steps` anew from it."""
        for times in draws:
            resample = rows.where(np.repeat(np.arange(len(rows.codes)), times[self.units.of_row]))
            resample = joined(learn(steps, Held(resample))[1])
            yield self._on_fitted_features(self._of_values(resample.values, resample.is_indicator), resample.features)

    def from_chunks(self, prepared: Stream, draws: Iterable[Array]) -> Iterator[Refit]:
        """Refit the PCA to each resample, from one pass that sums the rows of each unit. The units must be few."""
        chunks, is_indicator = ChunkSums.of(prepared, self.units, self.pca.mean), indicators_of(prepared)
        for times in draws:
            rows, sums = times @ chunks.rows, times @ chunks.sums
            products = np.tensordot(times, chunks.products, 1)
            scatter = products - np.outer(sums, sums / rows)
            ranges = chunks.high[times > 0].max(axis=0) - chunks.low[times > 0].min(axis=0)
            varying = np.diag(scatter) > CONSTANT * np.diag(products)
            mean, deviations = self.pca.mean + sums / rows, np.sqrt(np.abs(np.diag(scatter)) / rows)
            scale = np.where(varying, scale_of(self.scaling, mean, deviations, ranges, is_indicator), np.inf)
            yield Refit(*self._leading(scatter / scale / scale[:, None]), scale)

    def _of_values(self, values: Array, is_indicator: Array | None) -> Refit:
        centred = values - values[0]  # a constant feature becomes exactly 0
        centred -= centred.mean(axis=0)
        deviations = np.sqrt(column_squares(centred) / len(values))
        varying = deviations > CONSTANT * np.abs(values[0])
        scale = scale_of(self.scaling, values.mean(axis=0), deviations, np.ptp(values, axis=0), is_indicator)
        scale = np.where(varying, scale, np.inf)
        centred /= scale
        if len(values) >= values.shape[1]:
            return Refit(*self._leading(centred.T @ centred), scale)
        ratios, among_rows = self._leading(centred @ centred.T)
        axes = centred.T @ among_rows
        lengths = np.sqrt(column_squares(axes))
        return Refit(ratios, axes / np.where(lengths > 0, lengths, 1), scale)

    def _leading(self, scatter: Array) -> tuple[Array, Array]:
        """The leading shares of variance, and their eigenvectors."""
        eigenvalues, eigenvectors = np.linalg.eigh(scatter)
        wanted = self.pca.kept + 1
        present = min(wanted, len(eigenvalues))
        ratios, axes = np.zeros(wanted), np.zeros((len(scatter), wanted))
        ratios[:present] = eigenvalues[::-1][:present] / (eigenvalues.sum() or 1)
        axes[:, :present] = eigenvectors[:, ::-1][:, :present]
        return ratios, axes

    def _on_fitted_features(self, refit: Refit, features: Sequence[str]) -> Refit:
        """A stage may choose other features in a resample. One that it has not chosen has a loading of 0."""
        if list(features) == list(self.features):
            return refit
        positions = {name: at for at, name in enumerate(features)}
        with_zeros = np.vstack([refit.axes, np.zeros(refit.axes.shape[1])])
        return refit._replace(axes=with_zeros[[positions.get(name, -1) for name in self.features]])


@dataclass(frozen=True)
class ChunkSums:
    """What the PCA needs of each of c chunks of rows, about a common origin."""

    rows: Array  # (c,)
    sums: Array  # (c, p)
    products: Array  # (c, p, p)
    low: Array  # (c, p)
    high: Array

    @classmethod
    def of(cls, stream: Stream, chunks: ResamplingUnits, origin: Array) -> "ChunkSums":
        """Sum the rows of each chunk, in one pass."""
        shape = (chunks.count, len(origin))
        sums, products = np.zeros(shape), np.zeros((*shape, len(origin)))
        low, high = np.full(shape, np.inf), np.full(shape, -np.inf)
        start = 0
        for block in stream():
            chunk_of_row = chunks.of_row[start : start + len(block.codes)]
            start += len(block.codes)
            order = np.argsort(chunk_of_row, kind="stable")
            present, firsts = np.unique(chunk_of_row[order], return_index=True)
            for chunk, values in zip(present, np.split(block.values[order] - origin, firsts[1:]), strict=False):
                sums[chunk] += values.sum(axis=0)
                products[chunk] += values.T @ values
                low[chunk] = np.minimum(low[chunk], values.min(axis=0))
                high[chunk] = np.maximum(high[chunk], values.max(axis=0))
        return cls(np.bincount(chunks.of_row), sums, products, low, high)


@dataclass(frozen=True)
class Analysis:
    """The rows of a PCA, and how they came to it."""

    raw: Stream
    steps: Sequence[Step]
    prepared: Stream  # the raw rows after the steps
    scaling: str
    design: Design

    @classmethod
    def of(cls, dataset: Dataset, settings: Mapping[str, Any]) -> "Analysis":
        """Describe the PCA of a dataset's fitted rows."""
        recipe = dataset.recipe(settings)
        return cls(dataset.table.raw, recipe.steps, dataset.prepared, recipe.scaling, dataset.design)


def bootstrap(analysis: Analysis, pca: Pca, resamples: int, seed: int) -> Intervals:
    """Find the intervals from resamples of the design's units, each of which refits the steps, scaling and PCA."""
    if not resamples or not pca.kept:
        return Intervals()
    if resamples < FEWEST_RESAMPLES:
        return Intervals(absence="few_resamples")
    units = ResamplingUnits.of(analysis.design)
    if units.count < FEWEST_UNITS:
        return Intervals(absence="few_units", units=units.count, unit_kind=units.kind)
    if resamples * len(pca.mean) * (pca.kept + 1) > MOST_LOADINGS_HELD:
        return Intervals(absence="memory")
    try:
        refits = _refits(analysis, pca, units, resamples, np.random.default_rng(seed))
    except Refusal:
        return Intervals(absence="stages")
    if not refits:
        return Intervals(absence="work")
    if analysis.scaling == "minmax" and not _keep_their_ranges(refits, pca):
        return Intervals(absence="minmax")
    ratios, axes = np.array([refit.ratios for refit in refits]), np.array([refit.axes for refit in refits])
    axes[:, :, len(pca.eigenvalues) :] = 0  # the last axis has no next one to be confused with
    sample_sizes = _effective_sample_sizes(analysis.prepared, pca, units)
    intervals = intervals_from(pca.ratios[: pca.kept], pca.loadings, ratios, axes, sample_sizes)
    is_chunked = units.count > CHUNKS and _is_chunked(analysis, pca, units)
    return replace(intervals, units=units.count, unit_kind=units.kind, is_chunked=is_chunked)


def _must_relearn(analysis: Analysis, units: ResamplingUnits) -> bool:
    """Whether a step learns. A final `remove` of blocks drawn whole does not count: their residuals stay the same."""
    steps = list(analysis.steps)
    are_whole = all(is_constant_within(units.of_row, levels) for levels in analysis.design.blocks.values())
    if steps and steps[-1].name == "remove" and are_whole:
        steps.pop()
    return any(step.learns for step in steps)


def _is_chunked(analysis: Analysis, pca: Pca, units: ResamplingUnits) -> bool:
    rows, features = len(units.of_row), len(pca.mean)
    is_tall = rows * features * (features + WORK_OF_A_CELL) > MOST_WORK / 4
    return is_tall and features <= MOST_CHUNKED_FEATURES and not _must_relearn(analysis, units)


def _refits(
    analysis: Analysis, pca: Pca, units: ResamplingUnits, resamples: int, random: np.random.Generator
) -> list[Refit]:
    """Refit the PCA to each resample. Returns [] above the work limit."""
    features = next(analysis.prepared()).features
    if _is_chunked(analysis, pca, units):
        chunks = units.random_chunks(CHUNKS, random)
        refitter = Refitter(pca, features, analysis.scaling, chunks)
        return list(refitter.from_chunks(analysis.prepared, chunks.draws(resamples, random)))
    steps = analysis.steps if _must_relearn(analysis, units) else []
    stream = analysis.raw if steps else analysis.prepared
    rows, smaller = len(units.of_row), min(len(units.of_row), len(features))
    work = rows * len(features) * (smaller + WORK_OF_A_CELL) + 10 * smaller**3
    if steps:
        work += rows * len(next(stream()).features) * len(steps) * WORK_OF_A_STAGED_CELL
        work += 10 * analysis.design.freedom_removed**3
    if work > MOST_WORK:
        return []
    refitter = Refitter(pca, features, analysis.scaling, units)
    return list(refitter.from_rows(joined(stream), steps, units.draws(resamples, random)))


def _keep_their_ranges(refits: Sequence[Refit], pca: Pca) -> bool:
    """Whether nearly all resamples have the table's own ranges, as ratings on a fixed scale do."""
    is_same = [np.all(np.isclose(refit.scale, pca.scale, atol=0) | np.isinf(refit.scale)) for refit in refits]
    return bool(np.mean(is_same) >= 0.95)


def _effective_sample_sizes(prepared: Stream, pca: Pca, units: ResamplingUnits) -> Array:
    """Kish's effective number of units (k,), when each weighs by its part in a kept component's variance."""
    squares, start = np.zeros((units.count, pca.kept)), 0
    for block in prepared():
        end = start + len(block.codes)
        np.add.at(squares, units.of_row[start:end], pca.scores(block.values) ** 2 / pca.eigenvalues[: pca.kept])
        start = end
    return squares.sum(axis=0) ** 2 / np.sum(squares**2, axis=0)
