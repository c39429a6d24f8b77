"""This table's own numbers for each stage of the step-by-step section."""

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


def textbook_lines() -> dict[str, str]:
    """The source of each assignment in `eigenreport.textbook`, under a key such as "lda.S_W"."""
    lines = {}
    for function in (textbook.pca, textbook.lda, textbook.classify):
        source = inspect.getsource(function)
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Assign):
                first_name = ast.unparse(node.targets[0]).strip("(").partition(",")[0]
                lines[f"{function.__name__}.{first_name}"] = ast.get_source_segment(source, node) or ""
    return lines


def worked_numbers(found: Findings, names: list[str]) -> dict[str, Any]:
    """The values that "Step by step" shows, cut to the leading features, which have these `names`."""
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
