"""This table's own numbers for the step-by-step section, and as other tools would print them."""

import ast
import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenreport import textbook
from eigenreport.findings.findings import Findings
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda, between_factor, log_joint
from eigenreport.methods.pca import SPARE_AXES

SHOWN_CLASSES = 12
Row = tuple[str, list[float | None], str]


def textbook_lines() -> dict[str, str]:
    """Return the source of each assignment in `eigenreport.textbook`, under a key such as "lda.S_W"."""
    lines = {}
    for function in (textbook.pca, textbook.lda, textbook.classify):
        source = inspect.getsource(function)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Assign):
                first_name = ast.unparse(node.targets[0]).strip("(").partition(",")[0]
                lines[f"{function.__name__}.{first_name}"] = ast.get_source_segment(source, node) or ""
    return lines


def worked_numbers(found: Findings, names: list[str]) -> dict[str, Any]:
    """Return the values that "Step by step" shows, cut to the leading features, which have these `names`."""
    summary, pca, lda, sample = found.summary, found.pca, found.lda, found.sample
    centre, scale = found.scaler.centre, found.scaler.scale
    row = sample.values[:1]
    shown = slice(0, SPARE_AXES)
    numbers = {
        "small": summary.features <= SPARE_AXES,
        "features": names[shown],
        "has_levels": found.plan.is_indicator.any(),
        "id": sample.ids[0],
        "scaling": np.array([centre, scale, row[0], (row[0] - centre) / scale])[:, shown],
        "eigenpairs": np.vstack([pca.eigenvalues[: pca.axes.shape[1]], pca.axes[shown]])[:, shown],
        "mean": ((pca.mean - centre) / scale)[None, shown].round(12),
        "pca_scores": pca.scores(row)[0, shown],
    }
    if not lda.why_absent:
        direction = lda.directions[:, 0]
        numbers |= {
            "discriminants": np.vstack([lda.eigenvalues, lda.directions[shown]])[:, shown],
            "has_criterion": not (found.reduction.stages and lda.shrinkage),  # its target is of the reduced columns
            "between": np.sum((between_factor(summary, lda.priors) @ direction) ** 2),
            "within": (1 - lda.shrinkage) * np.sum((summary.within @ direction) ** 2)
            + lda.shrinkage * (lda.whitening.scale**2 * ~lda.whitening.flat) @ direction**2,
            "lda_scores": lda.scores(row)[0, shown],
            "classified": _classified(lda, row, found.plan.classes),
        }
    return numbers


def _classified(lda: Lda, row: Array, classes: Sequence[str]) -> dict[str, Any]:
    """Bayes' rule for one `row` (1, p), cut to the most probable classes, of which the first is the prediction."""
    squared_distances = lda.distances(row)[0]
    posteriors = lda.posteriors(row)[0]
    # Posteriors of far classes all round to 0, and their logarithms do not.
    ranking = np.argsort(-log_joint(squared_distances, lda.priors), kind="stable")
    shown = ranking[:SHOWN_CLASSES]
    return {
        "classes": [classes[code] for code in shown],
        "table": np.column_stack([squared_distances, lda.priors, posteriors])[shown],
    }


def in_other_tools(found: Findings, names: Sequence[str] = ()) -> list[Row]:
    """Give some numbers as we, R, SPSS and scikit-learn print them, with None where a tool has no such number."""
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
