"""PCA and LDA as docs/derivation.md writes them: one named line for each step, in NumPy alone.

This module is for reading. It forms and inverts the matrices outright, so it fails on tables that are wide,
singular or ill-conditioned. `eigenreport.methods` gives the same results without those weaknesses, and every
run compares the two.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

__all__ = ["classify", "lda", "pca"]


class PcaSteps(NamedTuple):
    """Every intermediate result of a PCA of n rows and p features."""

    mean: np.ndarray  # (p,)
    centred: np.ndarray  # (n, p)
    covariance: np.ndarray  # (p, p)
    eigenvalues: np.ndarray  # (p,), largest first
    eigenvectors: np.ndarray  # (p, p), a unit column for each eigenvalue
    scores: np.ndarray  # (n, p)


def pca(X: ArrayLike) -> PcaSteps:
    """Find the principal components of `X` (n, p). Scale its columns first if their units differ."""
    X = np.asarray(X, dtype=float)

    mean = X.mean(axis=0)
    centred = X - mean
    covariance = centred.T @ centred / (len(X) - 1)

    # C v = λ v. The matrix is symmetric, so `eigh` applies.
    values, vectors = np.linalg.eigh(covariance)
    order = np.argsort(values)[::-1]
    eigenvalues, eigenvectors = values[order], vectors[:, order]

    scores = centred @ eigenvectors
    return PcaSteps(mean, centred, covariance, eigenvalues, eigenvectors, scores)


class LdaSteps(NamedTuple):
    """Every intermediate result of an LDA of n rows, p features and K classes, with d = min(p, K - 1) axes."""

    classes: np.ndarray  # (K,), sorted
    priors: np.ndarray  # (K,)
    class_means: np.ndarray  # (K, p)
    mean: np.ndarray  # (p,)
    S_W: np.ndarray  # (p, p)
    S_B: np.ndarray  # (p, p)
    eigenvalues: np.ndarray  # (d,), largest first
    eigenvectors: np.ndarray  # (p, d), a unit column for each eigenvalue
    coefficients: np.ndarray  # (p, d), the same directions with a pooled within-class variance of 1
    scores: np.ndarray  # (n, d)


def lda(X: ArrayLike, y: ArrayLike, priors: ArrayLike | None = None) -> LdaSteps:
    """Find Fisher's discriminants of `X` (n, p) for the labels `y` (n,). `priors` (K,) default to the class shares.

    `classify` takes the result on to a class for each new row.
    """
    X = np.asarray(X, dtype=float)
    classes, class_of_row, counts = np.unique(y, return_inverse=True, return_counts=True)
    (n, p), K = X.shape, len(classes)
    priors = counts / n if priors is None else np.asarray(priors) / np.sum(priors)

    class_means = np.array([X[class_of_row == k].mean(axis=0) for k in range(K)])
    mean = priors @ class_means

    # Scatter of the rows about their class means, and of the class means about the overall mean.
    residuals = X - class_means[class_of_row]
    S_W = residuals.T @ residuals
    S_B = sum(n * priors[k] * np.outer(class_means[k] - mean, class_means[k] - mean) for k in range(K))

    # S_B w = λ S_W w. K means span at most K - 1 directions; the other eigenvalues are zero.
    values, vectors = np.linalg.eig(np.linalg.inv(S_W) @ S_B)
    order = np.argsort(values.real)[::-1][: min(p, K - 1)]
    eigenvalues, eigenvectors = values.real[order], vectors.real[:, order]

    coefficients = eigenvectors / np.sqrt(np.diag(eigenvectors.T @ S_W @ eigenvectors) / (n - K))
    scores = (X - mean) @ coefficients
    return LdaSteps(
        classes, priors, class_means, mean, S_W, np.asarray(S_B), eigenvalues, eigenvectors, coefficients, scores
    )


class ClassifySteps(NamedTuple):
    """Every intermediate result of classifying m rows into K classes, on the d axes of an LDA."""

    scores: np.ndarray  # (m, d)
    centroids: np.ndarray  # (K, d), the scores of the class means
    squared_distances: np.ndarray  # (m, K)
    posteriors: np.ndarray  # (m, K), each row adds up to 1
    predicted: np.ndarray  # (m,)


def classify(fit: LdaSteps, X: ArrayLike) -> ClassifySteps:
    """Find the most probable class of each row of `X` (m, p), new or not, under a `fit` from `lda`.

    The fit's eigenvalues must differ: if two tie, `eig` may give correlated axes, on which distances mislead.
    """
    X = np.atleast_2d(np.asarray(X, dtype=float))

    scores = (X - fit.mean) @ fit.coefficients
    centroids = (fit.class_means - fit.mean) @ fit.coefficients

    # On these axes every class is a round cloud of variance 1, so plain distance is what counts.
    squared_distances = np.column_stack([((scores - centroid) ** 2).sum(axis=1) for centroid in centroids])

    # Bayes' rule: prior times normal density, as a share of the row's total. The distance to the nearest
    # centroid cancels in that share. Taking it off first keeps a far row's densities from all rounding to 0.
    excess = squared_distances - squared_distances.min(axis=1, keepdims=True)
    weights = fit.priors * np.exp(-excess / 2)
    posteriors = weights / weights.sum(axis=1, keepdims=True)

    predicted = fit.classes[posteriors.argmax(axis=1)]
    return ClassifySteps(scores, centroids, squared_distances, posteriors, predicted)
