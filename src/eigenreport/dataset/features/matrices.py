"""Refusing a matrix that relates columns to each other, and so has no samples."""

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.dataset.table import Table

LARGEST = 3_000


def refuse_matrix(table: Table) -> None:
    """Refuse a matrix of correlations, covariances or distances, or one triangle of it."""
    if table.parts[0].chosen or not 3 <= table.size == len(table.features) <= LARGEST:
        return
    values = np.concatenate([block.values for block in table.all_blocks()])
    above = np.triu_indices(table.size, 1)
    upper, lower, diagonal = values[above], values.T[above], np.diag(values)
    pairs = np.fmax(upper, lower)
    is_symmetric = np.isnan(upper).all() or np.isnan(lower).all() or np.allclose(upper, lower, rtol=1e-3, atol=0)
    if not (is_symmetric and np.ptp(pairs) > 0):
        return
    kind = "correlation" if np.allclose(diagonal, 1) else "covariance" if np.all(diagonal > 0) else "distance"
    raise Refusal(
        f"The table seems to be a {kind} matrix: it is square, and has one number for each pair of its columns. "
        "Give the table from which it was worked out, with a row for each sample. If these rows are samples, list "
        "the columns in `features`."
    )
