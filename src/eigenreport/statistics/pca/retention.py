"""How many principal components to keep: parallel analysis, and two older rules for those who must quote them.

benchmarks/false_components.py measures how often parallel analysis keeps a component of noise.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenreport.design.design import Design, combined, first_of_each, is_constant_within, numbered
from eigenreport.design.linear_model import NEGLIGIBLE, LinearModel, indicators, level_means
from eigenreport.methods.blocks import Array, Blocks, with_positions
from eigenreport.methods.linalg import column_squares, smaller_product
from eigenreport.methods.pca import Pca, axes_to_keep
from eigenreport.methods.summary import Summary

CUMULATIVE_SHARE = 0.95
PERCENTILE = 95
MOST_DRAWS, FEWEST_DRAWS, BUDGET, WORK_OF_A_CELL = 200, 19, 5e10, 1500
MOST_UNITS = 2000  # or twice the number of features, if that is larger
CELLS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Retention:
    """How many components each rule keeps, and the thresholds of parallel analysis."""

    by_share: int
    by_kaiser: int
    by_parallel_analysis: int
    noise_eigenvalues: Array
    draws: int
    follows_design: bool


@dataclass(frozen=True)
class Layer:
    """One part of the variation, as m units: rows within their cells, or the means of the cells of all groups."""

    values: Array  # (m, p)
    cells: Array  # (m,) ascending. Units change places only within one.
    groups: Array  # (m,) those of one change signs together
    model: LinearModel  # removes from a shuffle what was removed from the table, and weighs each unit by its rows
    squares: Array  # (p,) its part of each feature's variation
    sampled: float  # the share of the table's units that these are

    def shuffled(self, columns: Array, owners: Array, signs: Array, random: np.random.Generator) -> Array:
        """Shuffle some `columns` (c,) apart, unless they share one of the `owners` (c,). Each gets a length of 1."""
        values = self.values[:, columns]
        order = np.argsort(self.cells + random.random((owners.max() + 1, len(values))))[owners].T
        drawn = np.take_along_axis(values, order, axis=0) * signs[self.groups]
        drawn = self.model.residuals(drawn)
        is_lost = column_squares(drawn) <= NEGLIGIBLE * column_squares(values)  # as when two groups become equal
        if is_lost.any():
            drawn[:, is_lost] = self.model.residuals(values[:, is_lost])
        return drawn / np.sqrt(np.maximum(column_squares(drawn), np.finfo(float).tiny))


def components_to_keep(
    summary: Summary, pca: Pca, blocks: Blocks, design: Design, seed: int, tied: Sequence[Array] = ()
) -> Retention:
    """Count the components to keep by share, Kaiser's rule and parallel analysis.

    `tied` has the positions of each categorical column's 0/1 features, which are shuffled together.
    """
    random = np.random.default_rng(seed)
    variances = summary.varying * summary.total_squares / pca.scale**2 / (summary.rows - 1)
    leaders = np.arange(summary.features)
    for positions in tied:
        leaders[positions] = positions[:1]
    if design.groups is not None and design.groups.max() + 1 == summary.rows:
        design = replace(design, groups=None)
    layers = list(_layers(blocks, summary.mean, design, random))
    units = sum(len(layer.values) for layer in layers)
    cost = units * summary.features * (min(units, summary.features) + WORK_OF_A_CELL)
    draws = int(np.clip(BUDGET / cost, FEWEST_DRAWS, MOST_DRAWS))
    spectra = [_noise_spectrum(layers, variances, leaders, random)[: len(pca.eigenvalues)] for _ in range(draws)]
    # This quantile is one that a further draw exceeds 5% of the time, however few the draws.
    noise = np.percentile(spectra, PERCENTILE, axis=0, method="weibull")
    noise = np.pad(noise, (0, len(pca.eigenvalues) - len(noise)))
    margin = 1 + 1e-12
    return Retention(
        by_share=axes_to_keep(pca.eigenvalues, CUMULATIVE_SHARE),
        by_kaiser=int(np.sum(pca.eigenvalues > variances[summary.varying].mean() * margin)),
        by_parallel_analysis=int(np.cumprod(pca.eigenvalues > noise * margin).sum()),
        noise_eigenvalues=noise,
        draws=draws,
        follows_design=design.groups is not None or bool(design.blocks or design.slopes),
    )


def _noise_spectrum(layers: Sequence[Layer], variances: Array, leaders: Array, random: np.random.Generator) -> Array:
    """The eigenvalues of one shuffle, in which the features keep their `variances` (p,) in each layer."""
    ends = np.cumsum([len(layer.values) for layer in layers])
    table = np.empty((ends[-1], len(variances)))
    parts = np.split(table, ends[:-1])
    squares = np.sum([layer.squares for layer in layers], axis=0)
    scale = variances / np.where(squares > 0, squares, 1)
    batches = leaders * len(table) // CELLS_AT_ONCE
    groups = layers[-1].groups.max() + 1
    for columns in (np.flatnonzero(batches == batch) for batch in np.unique(batches)):
        owners = numbered(leaders[columns])
        signs = random.choice([-1, 1], (groups, owners.max() + 1))[:, owners] if groups > 1 else np.ones((1, 1))
        for layer, part in zip(layers, parts, strict=True):
            lengths = np.sqrt(layer.squares[columns] * scale[columns])
            part[:, columns] = layer.shuffled(columns, owners, signs, random) * lengths
    if all(layer.sampled == 1 for layer in layers):
        return np.linalg.eigvalsh(smaller_product(table))[::-1]
    # Chance covariances shrink with the root of the number of units, so a sample tells those of the whole table.
    by_chance = np.where(leaders == leaders[:, None], 0, 0.5)
    covariance = np.zeros(by_chance.shape)
    for layer, part in zip(layers, parts, strict=True):
        covariance += part.T @ part * layer.sampled**by_chance
    np.fill_diagonal(covariance, variances)
    return np.linalg.eigvalsh(covariance)[::-1]


def _layers(blocks: Blocks, mean: Array, design: Design, random: np.random.Generator) -> Iterator[Layer]:
    """Split the variation within and between cells, whose rows are alike but for noise. A tall table is sampled."""
    rows, most = len(design.codes), max(MOST_UNITS, 2 * len(mean))
    if design.groups is None:
        outer = inner = max(design.blocks.values(), key=np.max, default=np.zeros(rows, int))
    else:
        outer = design.groups
        inner = combined([design.specimens if design.has_repeats else outer, *design.blocks.values()])
    sizes = np.bincount(outer)
    largest = np.lexsort([random.random(len(sizes)), -sizes])[:most]
    is_taken = np.isin(outer, largest)
    taken, counts = np.unique(inner[is_taken], return_counts=True)
    picked = _some_of_each(np.flatnonzero(is_taken), inner, most, random)
    values, sums, squares = _read(blocks, mean, picked, np.where(is_taken, np.searchsorted(taken, inner), len(taken)))
    means, cells = sums / counts[:, None], numbered(inner[picked])
    firsts = picked[first_of_each(cells)]
    groups = np.zeros(len(taken), int) if design.groups is None else numbered(outer[firsts])

    if len(picked) > len(taken):
        values -= means[cells]
        model = LinearModel.of(_of_units(design, np.arange(rows), picked), [cells])
        sampled = (len(picked) - len(taken)) / (rows - inner.max() - 1)
        yield Layer(values, cells, groups[cells], model, np.maximum(squares - counts @ means**2, 0), sampled)
    if design.groups is not None:
        # Groups count alike if their rows vary, and by their sizes if their rows are copies. The safer share is taken.
        effective = [np.sum(own) ** 2 / np.sum(own**2) for own in (sizes[largest], sizes)]
        sampled = min(1, max(len(largest) / len(sizes), effective[0] / effective[1]))
        centred = _centred(means, groups, _of_units(design, outer, firsts[first_of_each(groups)]))
        model = LinearModel.of(_of_units(design, inner, firsts), weights=counts)
        yield Layer(centred, np.arange(len(taken)), groups, model, counts @ means**2, sampled)


def _centred(means: Array, groups: Array, of_groups: Design) -> Array:
    """The cells' `means` (m, p) about a centre in which all groups count alike, so a large one keeps its offset."""
    model, group_means = LinearModel.of(of_groups), level_means(means, groups)
    left = model.residuals(group_means)
    left *= np.sqrt(model.rows / max(model.rows - model.rank, 1))  # since each shuffle loses that part again
    return means + (left - group_means)[groups]


def _some_of_each(rows: Array, levels: Array, most: int, random: np.random.Generator) -> Array:
    """Pick about `most` of the `rows`, and two or more of each level that has them, in the order of the levels."""
    rows = random.permutation(rows)
    rows = rows[np.argsort(levels[rows], kind="stable")]
    own = levels[rows]
    return rows[
        np.arange(len(rows)) - np.searchsorted(own, own) < np.maximum(2, np.bincount(own) * most / len(rows))[own]
    ]


def _read(blocks: Blocks, mean: Array, picked: Array, cells: Array) -> tuple[Array, Array, Array]:
    """About the `mean`: the `picked` rows, the sums in each of the `cells` (n,) that they are in, and their squares."""
    count = cells[picked].max() + 1
    members = indicators([cells], len(cells))[:, :count]
    values, sums, squares = np.empty((len(picked), len(mean))), np.zeros((count, len(mean))), np.zeros(len(mean))
    for span, block, _ in with_positions(blocks):
        centred, is_here = block - mean, (span.start <= picked) & (picked < span.stop)
        values[is_here] = centred[picked[is_here] - span.start]
        sums += members[span].T @ centred
        squares += (cells[span] < count) @ centred**2
    return values, sums, squares


def _of_units(design: Design, units: Array, firsts: Array) -> Design:
    """The blocks and slopes that each of the `units` (n,) has one value of, at the rows `firsts`."""
    blocks = {name: levels for name, levels in design.blocks.items() if is_constant_within(levels, units)}
    slopes = {name: numbers for name, numbers in design.slopes.items() if is_constant_within(numbers, units)}
    return Design(design.codes, blocks=blocks, slopes=slopes).where(firsts)
