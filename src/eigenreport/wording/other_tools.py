"""Some of this run's numbers as other tools would print them."""

from collections.abc import Sequence

import numpy as np

from eigenreport.findings.findings import Findings

Row = tuple[str, list[float | None], str]


def in_other_tools(found: Findings, names: Sequence[str] = ()) -> list[Row]:
    """Each row's values are ours, R's, SPSS's and scikit-learn's; None where a tool has no such number."""
    pca, lda, rows = found.pca, found.lda, found.summary.rows
    standard, eigenvalue = found.scaler.method == "standard", pca.eigenvalues[0]
    theirs = eigenvalue * (rows - 1) / rows if standard else eigenvalue
    top = int(np.argmax(np.abs(pca.loadings[:, 0])))
    loading = pca.loadings[top, 0]
    table: list[Row] = [
        (
            "First PCA eigenvalue",
            [eigenvalue, theirs, theirs, eigenvalue],
            "FactoMineR and SPSS use the correlation matrix, and prcomp does only with scale. = TRUE. Ours is "
            "n/(n − 1) times that; shares are equal."
            if standard
            else "prcomp and SPSS agree, given the same scaled table and a PCA of its covariance matrix. FactoMineR "
            "divides by n, and so prints (n − 1)/n times this.",
        ),
        (
            f"PC1 loading of {(names or found.plan.features)[top]}",
            [loading, loading, loading * np.sqrt(theirs), loading],
            "We and prcomp give unit eigenvectors. SPSS and FactoMineR multiply them by the root of the eigenvalue.",
        ),
    ]
    if standard and found.plan.is_indicator.any():
        note = "The R value is that of FactoMineR's FAMD, which divides by n. prcomp and SPSS scale levels otherwise."
        table = [("First PCA eigenvalue", [eigenvalue, theirs, None, eigenvalue], note)]
    if lda.why_absent or lda.shrinkage or lda.infinite.any():
        return table
    labelled, freedom = int(lda.counts.sum()), lda.degrees_of_freedom
    first, score = lda.eigenvalues[0], lda.scores(found.sample.values[:1])[0, 0]
    # SPSS uses priors only to classify, so with other priors its axes are not ours.
    like_spss = np.allclose(lda.priors, lda.counts / labelled)
    return [
        *table,
        (
            "First LDA eigenvalue",
            [first, np.sqrt(first * freedom / (len(lda.counts) - 1)), first if like_spss else None, None],
            "MASS prints the root of the F ratio, as svd. scikit-learn gives only shares. SPSS weights its axes "
            "by the classes' sizes, but by default classifies with equal priors.",
        ),
        (
            f"LD1 score of row {found.sample.ids[0]}",
            [score, score, score if like_spss else None, score * np.sqrt(labelled / freedom)],
            "From version 1.9, scikit-learn divides the pooled covariance by n; the others use n − K.",
        ),
    ]
