"""Bootstrapping the PCA under the study's design, at a bounded cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.dataset.dataset import Dataset
from eigenreport.design.design import Design, is_constant_within
from eigenreport.design.resamples import Units
from eigenreport.methods.blocks import Array
from eigenreport.methods.pca import Pca
from eigenreport.pipeline.preparation import Step
from eigenreport.pipeline.rows import Stream, joined
from eigenreport.statistics.pca.intervals import Intervals, intervals_from
from eigenreport.statistics.pca.refits import Refit, Refitter

FEWEST_UNITS, FEWEST_RESAMPLES = 40, 100
CHUNKS, MOST_CHUNKED_FEATURES = 200, 200
# The work of one resample, in multiplications or their equivalent: about a hundredth of a second.
MOST_WORK, WORK_OF_A_CELL, WORK_OF_A_STAGED_CELL = 2e8, 200, 500
MOST_LOADINGS_HELD = 12_000_000  # of all resamples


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
        """Of a dataset's fitted rows."""
        recipe = dataset.recipe(settings)
        return cls(dataset.table.raw, recipe.steps, dataset.prepared, recipe.scaling, dataset.design)


def bootstrap(analysis: Analysis, pca: Pca, resamples: int, seed: int) -> Intervals:
    """Each resample draws the design's units with replacement, and refits the steps, the scaling and the PCA."""
    if not resamples or not pca.kept:
        return Intervals.left_out("")
    if resamples < FEWEST_RESAMPLES:
        return Intervals.left_out(f"they need `validation.bootstrap` to be at least {FEWEST_RESAMPLES}.")
    units = Units.of(analysis.design)
    if units.count < FEWEST_UNITS:
        return Intervals.left_out(
            f"with fewer than {FEWEST_UNITS} {units.name} they tend to be too narrow, and this table has {units.count}."
        )
    if resamples * len(pca.mean) * (pca.kept + 1) > MOST_LOADINGS_HELD:
        return Intervals.left_out("the resamples' loadings would take too much memory, with so many features and axes.")
    try:
        refits = _refits(analysis, pca, units, resamples, np.random.default_rng(seed))
    except Refusal:
        return Intervals.left_out("`missing` or `transform` could not be fitted to every resample.")
    if not refits:
        return Intervals.left_out("refitting a table of this size to every resample would take too long.")
    if analysis.scaling == "minmax" and not _keep_their_ranges(refits, pca):
        return Intervals.left_out("`minmax` scaling rests on extreme values, whose uncertainty resampling cannot show.")
    ratios, axes = np.array([refit.ratios for refit in refits]), np.array([refit.axes for refit in refits])
    axes[:, :, len(pca.eigenvalues) :] = 0  # the last axis has no next one to be confused with
    carriers = _carriers(analysis.prepared, pca, units)
    intervals = intervals_from(pca.ratios[: pca.kept], pca.loadings, ratios, axes, carriers)
    chunks = f", in {CHUNKS} random chunks" if units.count > CHUNKS and _is_chunked(analysis, pca, units) else ""
    return replace(intervals, units=f"{units.count:,} {units.name}{chunks}")


def _must_relearn(analysis: Analysis, units: Units) -> bool:
    """Not if no step learns, or only a final `remove` of blocks that are drawn whole: their residuals stay the same."""
    steps = list(analysis.steps)
    are_whole = all(is_constant_within(units.of_row, levels) for levels in analysis.design.blocks.values())
    if steps and steps[-1].name == "remove" and are_whole:
        steps.pop()
    return any(step.learns for step in steps)


def _is_chunked(analysis: Analysis, pca: Pca, units: Units) -> bool:
    rows, features = len(units.of_row), len(pca.mean)
    is_tall = rows * features * (features + WORK_OF_A_CELL) > MOST_WORK / 4
    return is_tall and features <= MOST_CHUNKED_FEATURES and not _must_relearn(analysis, units)


def _refits(analysis: Analysis, pca: Pca, units: Units, resamples: int, random: np.random.Generator) -> list[Refit]:
    """Empty if they would be too much work."""
    features = next(analysis.prepared()).features
    if _is_chunked(analysis, pca, units):
        chunks = units.dealt(CHUNKS, random)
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


def _carriers(prepared: Stream, pca: Pca, units: Units) -> Array:
    """Kish's effective number of units (k,), when each weighs by its part in a kept component's variance."""
    squares, start = np.zeros((units.count, pca.kept)), 0
    for block in prepared():
        end = start + len(block.codes)
        np.add.at(squares, units.of_row[start:end], pca.scores(block.values) ** 2 / pca.eigenvalues[: pca.kept])
        start = end
    return squares.sum(axis=0) ** 2 / np.sum(squares**2, axis=0)
