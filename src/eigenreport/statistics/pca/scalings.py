"""The first two principal components under each scaling, and how well they show the classes."""

from dataclasses import dataclass

import numpy as np
import scipy

from eigenreport.methods.blocks import UNLABELLED, Array, Blocks
from eigenreport.methods.linalg import row_squares
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import SCALINGS, fit_scaler
from eigenreport.methods.summary import Summary, summarise_blocks

DISTANCES_AT_ONCE = 200_000


@dataclass(frozen=True)
class Comparison:
    """The first two components under each scaling."""

    scalings: list[str]
    ratios: Array  # scalings x 2
    silhouettes: Array
    scores: Array  # scalings x sampled rows x 2; zero where there is no second axis


def compare_scalings(
    summary: Summary, blocks: Blocks, sample: Array, codes: Array, is_indicator: Array | None = None
) -> Comparison:
    """Fit two components to all `blocks` under each scaling, and score the rows `sample` (n, p)."""

    def unit_rows(values: Array) -> Array:
        lengths = np.sqrt(row_squares(values))[:, None]
        return values / np.where(lengths > 0, lengths, 1)

    on_sphere = summarise_blocks(
        lambda: ((unit_rows(values), np.zeros_like(own)) for values, own in blocks()), 1, ranges=False
    )
    names = [*SCALINGS, "l2"]
    ratios, scores = np.zeros((len(names), 2)), np.zeros((len(names), len(sample), 2))
    for at, name in enumerate(names):
        source, method, rows = (on_sphere, "none", unit_rows(sample)) if name == "l2" else (summary, name, sample)
        pca = fit_pca(source, fit_scaler(source, method, is_indicator), 2)
        ratios[at, : pca.kept], scores[at, :, : pca.kept] = pca.ratios[: pca.kept], pca.scores(rows)
    return Comparison(names, ratios, np.array([silhouette(plane, codes) for plane in scores]), scores)


def silhouette(points: Array, codes: Array) -> float:
    """Compute Rousseeuw's mean silhouette of labelled `points` (n, 2); NaN without two classes to compare."""
    points, codes = points[codes != UNLABELLED], np.unique(codes[codes != UNLABELLED], return_inverse=True)[1]
    sizes, rows = np.bincount(codes), np.arange(len(codes))
    if not 1 < len(sizes) < len(codes):
        return float("nan")
    # scikit-learn has this too, but importing it takes longer than all the rest of the job.
    members = np.split(points[np.argsort(codes)], np.cumsum(sizes)[:-1])
    sums = np.column_stack([_summed_distances(points, own) for own in members])
    inside = sums[rows, codes] / np.maximum(sizes[codes] - 1, 1)
    sums[rows, codes] = np.inf
    nearest = np.min(sums / sizes, axis=1)
    larger = np.maximum(inside, nearest)
    is_defined = (sizes[codes] > 1) & (larger > 0)  # the other rows count as 0
    return float(np.sum((nearest - inside)[is_defined] / larger[is_defined]) / len(codes))


def _summed_distances(points: Array, others: Array) -> Array:
    pieces = np.array_split(points, 1 + len(points) * len(others) // DISTANCES_AT_ONCE)
    return np.concatenate([scipy.spatial.distance.cdist(piece, others).sum(axis=1) for piece in pieces])
