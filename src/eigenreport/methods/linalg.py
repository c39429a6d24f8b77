"""The numerical care behind both methods: accurate singular values, rank and sign."""

import numpy as np

from eigenreport.methods.blocks import Array

EPSILON = float(np.finfo(float).eps)
# A product A'A squares the condition number. Above this ratio of its extreme eigenvalues
# it still holds about ten digits; below it we factor A itself.
SAFE_FOR_PRODUCTS = 1e-6


def column_squares(matrix: Array) -> Array:
    """Add up the squares (p,) in each column of an (n, p) matrix."""
    return np.einsum("ij,ij->j", matrix, matrix)


def row_squares(matrix: Array) -> Array:
    """Add up the squares (n,) in each row of an (n, p) matrix."""
    return np.einsum("ij,ij->i", matrix, matrix)


def smaller_product(matrix: Array) -> Array:
    """Return A'A or AA', whichever is smaller. They share their nonzero eigenvalues."""
    return matrix.T @ matrix if len(matrix) >= matrix.shape[1] else matrix @ matrix.T


def significant_axes(matrix: Array, noise: Array) -> tuple[Array, Array]:
    """Find the singular values, largest first, and right singular vectors (columns) that rounding cannot explain.

    `noise` bounds the norm of the rounding error in each column. Each direction is judged by the
    columns that it draws on, so a column's units cannot hide or invent a direction.
    """
    if not matrix.size:
        return np.zeros(0), np.zeros((matrix.shape[1], 0))
    values, vectors, solver_error = _singular_pairs(matrix)
    width = max(1.0, matrix.shape[1] / len(matrix))
    rounding = np.sqrt(width * np.einsum("ji,ji,j->i", vectors, vectors, noise**2))
    real = values > rounding + solver_error
    return (values, vectors) if real.all() else (values[real], vectors[:, real])


def _singular_pairs(matrix: Array) -> tuple[Array, Array, float]:
    rows, columns = matrix.shape
    if columns > 2 * rows:
        squares, left = np.linalg.eigh(matrix @ matrix.T)
        if squares[0] > SAFE_FOR_PRODUCTS * squares[-1]:
            values = np.sqrt(squares[::-1])
            return values, ((left[:, ::-1] / values).T @ matrix).T, 0.0
    if columns > rows:  # LAPACK is several times faster on the tall orientation
        right, values, _ = np.linalg.svd(matrix.T, full_matrices=False)
    else:
        _, values, right = np.linalg.svd(matrix, full_matrices=False)
        right = right.T
    sizes = np.sqrt(column_squares(matrix))
    sizes = sizes[sizes > 0]
    if rows >= columns and values[-1] < 1e-6 * values[0] and sizes.min() < 1e-3 * sizes.max():
        return *_jacobi_pairs(matrix), 0.0
    return values, right, 16 * EPSILON * values[0]


def _jacobi_pairs(matrix: Array) -> tuple[Array, Array]:
    """Slower, but keeps the digits of small singular values when columns differ hugely in size."""
    from scipy.linalg.lapack import dgejsv

    values, _, right, work, _, _ = dgejsv(matrix, joba=0, jobu=0, jobv=0, jobr=0, jobt=0, jobp=0)
    return values * (work[0] / work[1]), right


def signs(vectors: Array) -> Array:
    """Choose for each column the sign that makes its first entry within 1e-8 of the largest positive."""
    sizes = np.abs(vectors)
    leading = np.argmax(sizes >= sizes.max(axis=0, initial=0) * (1 - 1e-8), axis=0)
    return np.where(vectors[leading, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)


def spread_factor(points: Array, weights: Array) -> Array:
    """Return F, with one row fewer than `points`, such that F'F is their weighted scatter about their mean.

    A Householder reflection removes the mean exactly; subtracting it would leave a row of noise.
    """
    shares = weights / weights.sum()
    gaps = points[1:] - points[0]
    pivot = shares[1:] @ gaps / (1 + np.sqrt(shares[0]))
    return np.sqrt(weights[1:, None]) * (gaps - pivot)
