"""The PCA of each bootstrap resample, from its rows or, for a tall table, from sums over chunks of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from eigenreport.design.resamples import Units
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import scale_of
from eigenreport.pipeline.preparation import Step, learn
from eigenreport.pipeline.rows import Held, Rows, Stream, indicators_of, joined

# A feature is constant in a resample if centring leaves less than this of its sum of squares.
CONSTANT = 1e-12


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
    units: Units

    def from_rows(self, rows: Rows, steps: Sequence[Step], draws: Iterable[Array]) -> Iterator[Refit]:
        """The `steps` are learned anew from each resample of the `rows`."""
        for times in draws:
            resample = rows.where(np.repeat(np.arange(len(rows.codes)), times[self.units.of_row]))
            resample = joined(learn(steps, Held(resample))[1])
            yield self._on_fitted_features(self._of_values(resample.values, resample.is_indicator), resample.features)

    def from_chunks(self, prepared: Stream, draws: Iterable[Array]) -> Iterator[Refit]:
        """The same without steps, from one pass that sums the rows of each unit. The units must be few."""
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
    def of(cls, stream: Stream, chunks: Units, origin: Array) -> "ChunkSums":
        """From one pass."""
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
