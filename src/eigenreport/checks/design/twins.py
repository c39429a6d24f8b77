"""Tight replicates that only the numbers give away."""

from collections.abc import Iterator

import numpy as np
import scipy

from eigenreport.checks.design.columns import can_group
from eigenreport.checks.design.doubt import Correction, Doubt
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.design.design import combined, connected, first_of_each, is_constant_within, numbered
from eigenreport.design.linear_model import level_means
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import row_squares

NEIGHBOURS, FEWEST_FEATURES, ROWS_AT_ONCE = 10, 3, 500
FEWEST_DISTINCT_ROWS = 8
# The jump in distance after a row's replicates. With few features, chance alone gives larger ones.
JUMP, JUMP_IN_FEW_FEATURES, FEW_FEATURES = 1.4, 2.0, 10


def twin_clusters(values: Array) -> Array | None:
    """Find each row's cluster (n,), if most rows of `values` (n, p) have a few neighbours far nearer than the next."""
    varying = values[:, np.ptp(values, axis=0) > 0]
    if varying.shape[1] < FEWEST_FEATURES:
        return None
    copies = numbered(np.array([hash(row.tobytes()) for row in varying]))
    distinct = varying[first_of_each(copies)]
    is_continuous = 2 * np.median([len(np.unique(column)) for column in distinct.T[:50]]) > len(distinct)
    if not is_continuous and len(np.unique(distinct[:, :50])) <= 20:  # in scores and votes, chance makes twins
        return None
    if len(distinct) >= FEWEST_DISTINCT_ROWS:
        points = (distinct - distinct.mean(axis=0)) / distinct.std(axis=0)
        least_jump = JUMP if points.shape[1] >= FEW_FEATURES else JUMP_IN_FEW_FEATURES
        _, some_jumps = _neighbours(points, np.arange(len(points))[:: 1 + len(points) // ROWS_AT_ONCE])
        if np.median(some_jumps.max(axis=1)) >= least_jump:
            clusters = _linked(points, least_jump)
            if _are_tight_on_every_axis(points, clusters):
                return clusters[copies]
    return copies if is_continuous and len(values) >= 1.5 * len(distinct) else None


def _are_tight_on_every_axis(points: Array, clusters: Array) -> bool:
    """Along one axis, such as a baseline, chance makes clusters. Replicates agree on the next axes too."""
    count = min(len(points) // 3, clusters.max())
    axes, lengths, _ = np.linalg.svd(points[:, :: 1 + points.shape[1] // 500], full_matrices=False)
    axes = axes[:, lengths > 1e-8 * lengths[0]][:, : max(count, 1)]
    within = np.sum((axes - level_means(axes, clusters)[clusters]) ** 2) / axes.shape[1]
    return bool(within < (1 - clusters.max() / (len(points) - 1)) / 2)  # half of what chance would leave


def _neighbours(points: Array, rows: Array) -> tuple[Array, Array]:
    """The nearest k other points to each of some `rows`, and the ratio of the next one's distance to each's."""
    count = min(NEIGHBOURS, len(points) // 4) + 1
    squares = row_squares(points[rows])[:, None] + row_squares(points) - 2 * points[rows] @ points.T
    squares[np.arange(len(rows)), rows] = np.inf
    nearest = np.argpartition(squares, range(count), axis=1)[:, :count]
    distances = np.sqrt(np.maximum(np.take_along_axis(squares, nearest, axis=1), 1e-12))
    return nearest[:, :-1], distances[:, 1:] / distances[:, :-1]


def _linked(points: Array, least_jump: float) -> Array:
    """Two points are linked if each is among the other's neighbours before the largest jump."""
    links = scipy.sparse.lil_array((len(points), len(points)), dtype=bool)
    for rows in np.array_split(np.arange(len(points)), 1 + len(points) // ROWS_AT_ONCE):
        for row, nearest, jumps in zip(rows, *_neighbours(points, rows), strict=True):
            if jumps.max() >= least_jump:
                links[row, nearest[: jumps.argmax() + 1]] = True
    return scipy.sparse.csgraph.connected_components(links.tocsr().multiply(links.T.tocsr()), directed=False)[1]


def twin_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """Raise a doubt over tight clusters, unless they are the classes, are grouped already, or follow from a column."""
    is_indicator = study.dataset.plan.is_indicator  # rows that share their levels are no replicates
    measured = study.values[:, ~is_indicator] if is_indicator.any() else study.values
    design, clusters = study.design, twin_clusters(measured)
    if clusters is None or (design.groups is not None and is_constant_within(design.groups, clusters)):
        return
    groups = clusters if design.groups is None else connected([design.groups, clusters])
    if not can_group(design, groups):
        return
    count = clusters.max() + 1
    for cells in study.columns.values():  # a harmless batch cuts each class into clusters too
        cells_by_class = combined([cells, design.codes])
        is_explained = is_constant_within(cells_by_class, clusters) and cells_by_class.max() + 1 >= 0.8 * count
        if is_explained and not is_constant_within(design.codes, cells):
            return
    yield Doubt("replicates", count=int(count), rows=len(clusters)), Correction(groups)
