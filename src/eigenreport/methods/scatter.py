"""One pass over rows for class means and within-class scatter: fast where safe, exact where not."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import SAFE_FOR_PRODUCTS

CELLS_IN_CACHE = 50_000
CELLS_PER_TASK = 2_000_000


class ClassScatter(NamedTuple):
    """Counts (K,), means as anchor plus shift (K, p), and a factor (r, p) of S_W."""

    counts: Array
    anchors: Array  # each class's first row
    shifts: Array  # class mean less anchor
    factor: Array  # F with F'F = S_W


def class_scatter(values: Array, codes: Array, classes: int) -> ClassScatter:
    """Find the class means and within-class scatter of `values` (n, p), whose `codes` (n,) are all labelled."""
    rows, features = values.shape
    counts = np.bincount(codes, minlength=classes)
    first = np.full(classes, rows)
    np.minimum.at(first, codes, np.arange(rows))
    anchors = np.zeros((classes, features))
    anchors[counts > 0] = values[first[counts > 0]]
    found = _by_products(values, codes, counts, anchors) if rows > 2 * features + classes else None
    return ClassScatter(counts, anchors, *(found or _by_reflections(values, codes, counts, anchors)))


def compressed(factors: list[Array]) -> Array:
    """Stack several scatters' factors into one for their sum, and reduce it by QR once that is worth the work."""
    stacked = np.vstack(factors)
    return np.asarray(np.linalg.qr(stacked, mode="r")) if len(stacked) > 2 * stacked.shape[1] else stacked


def _by_products(values: Array, codes: Array, counts: Array, anchors: Array) -> tuple[Array, Array] | None:
    """Shifts and factor from cross products, or None when those would lose digits."""
    sums, products = _shifted_products(values, codes, anchors)
    shifts = sums / np.maximum(counts, 1)[:, None]
    if not np.isfinite(products).all():
        return shifts, products  # no method can do better; callers test for this
    varying = np.flatnonzero(np.diag(products))
    size = np.sqrt(np.diag(products))[varying]
    scatter = (products - sums.T @ shifts)[np.ix_(varying, varying)] / np.outer(size, size)
    spectrum = np.linalg.eigvalsh(scatter)
    # Errors are relative to the products before centring, whose scaled diagonal is 1.
    if spectrum.size and spectrum[0] < SAFE_FOR_PRODUCTS * max(spectrum[-1], 1.0):
        return None
    factor = np.zeros((len(varying), values.shape[1]))
    factor[:, varying] = np.linalg.cholesky(scatter).T * size
    return shifts, factor


def _shifted_products(values: Array, codes: Array, anchors: Array) -> tuple[Array, Array]:
    """Class sums and cross products of rows less their anchors."""
    rows, features = values.shape
    step = max(CELLS_IN_CACHE // features, 2 * features)
    task_rows = step * max(1, CELLS_PER_TASK // (step * features))

    def task(start: int) -> tuple[Array, Array]:
        sums, products = np.zeros_like(anchors), np.zeros((features, features))
        buffer, positions = np.empty((step, features)), np.arange(step)
        for at in range(start, min(start + task_rows, rows), step):
            own = codes[at : at + step]
            shifted = np.take(anchors, own, axis=0, out=buffer[: len(own)], mode="clip")
            np.subtract(values[at : at + step], shifted, out=shifted)
            membership = np.zeros((len(anchors), len(own)))
            membership[own, positions[: len(own)]] = 1.0
            sums += membership @ shifted
            products += shifted.T @ shifted
        return sums, products

    starts = range(0, rows, task_rows)
    if len(starts) == 1:
        return task(0)
    # Our threads beat BLAS's on products this small. Sums in task order keep the bits the same.
    sums, products = np.zeros_like(anchors), np.zeros((features, features))
    blas = _blas()
    threads = max((pool["num_threads"] for pool in blas.info()), default=os.cpu_count())
    with blas.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        for task_sums, task_products in pool.map(task, starts):
            sums += task_sums
            products += task_products
    return sums, products


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _by_reflections(values: Array, codes: Array, counts: Array, anchors: Array) -> tuple[Array, Array]:
    """Shifts and factor by orthogonal steps alone, which do not square the condition number."""
    features = values.shape[1]
    step = max(4096, 4 * features)
    shifts, factor = np.zeros_like(anchors), np.zeros((0, features))
    pending: list[Array] = []
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(counts)[:-1])
    for code in np.flatnonzero(counts > 1):
        others = values[members[code][1:]]
        others -= anchors[code]
        shifts[code] = others.sum(axis=0) / counts[code]
        # The Householder reflection of linalg.spread_factor, with equal weights and in place.
        others -= shifts[code] / (1 + counts[code] ** -0.5)
        for at in range(0, len(others), step):
            pending.append(others[at : at + step])
            if sum(map(len, pending)) >= step:
                factor, pending = compressed([factor, *pending]), []
    return shifts, compressed([factor, *pending])
