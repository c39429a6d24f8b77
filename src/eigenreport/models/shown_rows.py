"""The rows of a predicted table that the figures and the page show."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenreport.base import limits
from eigenreport.dataset.rows.ids import Numbering
from eigenreport.dataset.sampling import metadata_at, stratified_sample
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.models.new_table import describing_columns
from eigenreport.models.predictions import Predicted
from eigenreport.result_files.outputs import AXES, TRUE_CLASS
from eigenreport.result_files.tsv import columns_at

SAMPLED_ROWS = 2_000
ATYPICAL_ROWS = 100  # figures name the first few, even if errors fill the page's table


@dataclass(frozen=True)
class ShownRows:
    """A seeded sample of the table and the rows that the page can list, in the table's order."""

    of_rows: int
    errors: int  # in the whole table
    listed: Array  # positions in the whole table: the misclassified rows, then the atypical ones, then the others
    numbering: Numbering
    ids: list[str]
    classes: list[str]  # the rows' own, which need not be classes of the model; empty for a row without one
    predicted: list[str]
    is_sampled: Array
    is_wrong: Array
    is_atypical: Array
    axes: list[str]
    scores: Array  # rows by `axes`; NaN for a row without a prediction
    metadata: dict[str, list[str]]

    def drawn_as(self, table: str) -> list[str]:
        """Return the rows' own labels or, if none has one, their predictions. A projected row need be of no class."""
        return self.classes if any(self.classes) or table == "projected" else self.predicted

    def scores_on(self, names: list[str]) -> Array:
        """Return the scores (n, k) on the axes of these names."""
        return self.scores[:, [self.axes.index(name) for name in names]]


def shown_rows(table: Table, predicted: Predicted, path: Path, numbering: Numbering) -> ShownRows:
    """Choose among the rows of `table`, whose predictions are in the TSV at `path`."""
    is_wrong, is_atypical = predicted.is_wrong, predicted.is_atypical
    listed = np.lexsort([~is_atypical, ~is_wrong])[: limits.LISTED_ROWS]
    sampled = stratified_sample(np.zeros(table.size, np.int8), SAMPLED_ROWS)
    positions = np.union1d(np.union1d(listed, sampled), np.flatnonzero(is_atypical)[:ATYPICAL_ROWS])
    columns = columns_at(path, positions)
    axes = [name for name in columns if re.fullmatch(AXES, name)]
    return ShownRows(
        of_rows=table.size,
        errors=int(is_wrong.sum()),
        listed=listed,
        numbering=numbering,
        ids=columns["id"],
        classes=columns.get(TRUE_CLASS, [""] * len(positions)),
        predicted=columns["predicted"],
        is_sampled=np.isin(positions, sampled),
        is_wrong=is_wrong[positions],
        is_atypical=is_atypical[positions],
        axes=axes,
        scores=np.array([[float(cell or "nan") for cell in columns[name]] for name in axes]).T,
        metadata=metadata_at(table.all_blocks(), positions, describing_columns(table)),
    )
