"""How the features relate to the axes."""

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.linalg import column_squares
from eigenreport.methods.pca import Pca
from eigenreport.methods.summary import Summary


def pca_correlations(summary: Summary, pca: Pca) -> Array:
    """Correlate each feature with each kept component (p, k). The squares are FactoMineR's cos2."""
    deviations = np.sqrt(summary.total_squares / (summary.rows - 1)) / pca.scale
    spread = pca.loadings * np.sqrt(pca.eigenvalues[: pca.kept])
    return spread / np.where(summary.varying, deviations, np.nan)[:, None]


def pca_contributions(pca: Pca) -> Array:
    """Give each feature's part in each kept component, in per cent."""
    return 100 * pca.loadings**2


def standardized_coefficients(summary: Summary, lda: Lda) -> Array:
    """Give the discriminants' coefficients per pooled within-class standard deviation of each feature."""
    return lda.coefficients * np.sqrt(summary.within_squares / lda.degrees_of_freedom)[:, None]


def within_structure(summary: Summary, lda: Lda) -> Array:
    """Correlate features with discriminant scores within the classes; NaN where either has no such spread."""
    undefined = lda.whitening.flat[:, None] | lda.infinite
    return np.where(undefined, np.nan, _correlations(summary.within, lda.coefficients))


def total_structure(summary: Summary, lda: Lda) -> Array:
    """Correlate features with discriminant scores over all labelled rows."""
    return _correlations(np.vstack([summary.within, summary.between(summary.class_counts)]), lda.coefficients)


def _correlations(factor: Array, coefficients: Array) -> Array:
    scores = factor @ coefficients
    with np.errstate(divide="ignore", invalid="ignore"):
        return factor.T @ scores / np.sqrt(column_squares(factor))[:, None] / np.sqrt(column_squares(scores))


def classification_functions(lda: Lda, is_reduced: bool) -> Array:
    """Give Fisher's linear score for each class (p + 1, K), the constant last. A row goes to the highest scorer.

    Where S_W has no inverse in the features, or only the leading axes classify, a term that all classes share is
    left out.
    """
    whitening = lda.whitening
    if is_reduced or lda.is_truncated or lda.infinite.any():
        weighted = lda.centroids * lda.classifying_weights**2
        slopes = lda.coefficients @ weighted.T
        constants = -np.sum(weighted * lda.centroids, axis=1) / 2 - lda.centre @ slopes
    else:
        means = lda.centre + lda.offsets
        slopes = (
            lda.degrees_of_freedom * (whitening.whiten(whitening.whiten(means / whitening.scale)) / whitening.scale).T
        )
        constants = -np.sum(means * slopes.T, axis=1) / 2
    return np.vstack([slopes, constants + np.log(lda.priors)])
