"""Finding the rows that the report names beyond the sample. The `figures` step does it, as it knows `point_labels`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy

from eigenreport.base import limits
from eigenreport.base.spelling import axis_names
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.sampling import blocks_at, metadata_at
from eigenreport.findings.findings import Findings, NamedRows
from eigenreport.job.files import numbering_of_own_rows, open_dataset
from eigenreport.job.job import Job
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.result_files.tsv import columns_at
from eigenreport.statistics.pca.outliers import distances
from eigenreport.validation.folds.held_out_file import HeldOutFile


def named_rows(job: Job, found: Findings) -> NamedRows:
    """Find the listed and labelled rows that the sample lacks. There are none if it is the whole table."""
    numbering = numbering_of_own_rows(job)
    if found.sample.is_whole:
        return NamedRows(numbering)
    dataset, labels = open_dataset(job), job.settings["figures"]["point_labels"]
    codes, t2, q, is_labelled = _every_row(dataset, found, labels if isinstance(labels, list) else [])
    predicted, posteriors = _held_out_classes(job, found)
    excess = np.fmax(t2 / found.outliers.t2_limit, q / found.outliers.q_limit)
    named = [
        _strongest(excess, among=excess > 1),
        _strongest(posteriors, among=(predicted >= 0) & (predicted != codes)),
        np.flatnonzero(is_labelled)[: limits.LISTED_ROWS],
    ]
    positions = np.setdiff1d(np.concatenate(named), found.sample.positions)
    if not positions.size:
        return NamedRows(numbering)

    ids, scores = [], []
    for block in blocks_at(dataset.table.blocks(), positions):
        values = dataset.plan.preparation.apply(block.rows).values
        discriminant_scores = [] if found.lda.why_absent else [found.lda.scores(values)]
        ids += block.ids.to_pylist()
        scores.append(np.hstack([found.pca.scores(values), *discriminant_scores]))
    discriminants = [] if found.lda.why_absent else axis_names("LD", found.lda.kept)
    return NamedRows(
        numbering=numbering,
        positions=positions,
        ids=ids,
        codes=codes[positions],
        predicted=predicted[positions],
        t2=t2[positions],
        q=q[positions],
        axes=[*axis_names("PC", found.pca.kept), *discriminants],
        scores=np.vstack(scores),
        held_out=_held_out_scores(job, positions, predicted >= 0, discriminants),
        metadata=metadata_at(dataset.table.blocks(), positions, list(found.sample.metadata)),
    )


def _every_row(dataset: Dataset, found: Findings, labels: Sequence[str]) -> tuple[Array, ...]:
    """Each fitted row's class code, T2 and Q, and whether its id is among `labels`."""
    wanted, pieces = pa.array(labels, pa.string()), []
    for block, values in dataset.blocks():
        is_wanted = pc.is_in(block.ids, wanted).to_numpy(zero_copy_only=False)
        pieces.append((block.codes, *distances(found.pca, values), is_wanted))
    return tuple(map(np.concatenate, zip(*pieces, strict=True)))


def _held_out_classes(job: Job, found: Findings) -> tuple[Array, Array]:
    """Each fitted row's class code when held out, and the posterior of that class."""
    rows = found.sample.of_rows
    if found.lda.why_absent:
        return np.full(rows, UNLABELLED), np.zeros(rows)
    predicted, posteriors = [], []
    for block in HeldOutFile(job.input.fold_rows).blocks(rows):
        predicted.append(block.predicted)
        posteriors.append(scipy.special.softmax(block.log_joint, axis=1).max(axis=1))
    return np.concatenate(predicted), np.concatenate(posteriors)


def _strongest(strengths: Array, among: Array) -> Array:
    """The positions of as many rows as the page can list, chosen as it chooses them."""
    candidates = np.flatnonzero(among)
    return candidates[np.argsort(-strengths[candidates], kind="stable")[: limits.LISTED_ROWS]]


def _held_out_scores(job: Job, positions: Array, is_tested: Array, axes: Sequence[str]) -> Array:
    """Of the fitted rows at `positions`. The file has a line only for those that were tested."""
    scores = np.full((len(positions), len(axes)), np.nan)
    lines = (np.cumsum(is_tested) - 1)[positions[is_tested[positions]]]
    columns = columns_at(job.input.held_out, lines)
    for at, name in enumerate(axes):
        scores[is_tested[positions], at] = [float(cell or "nan") for cell in columns[name]]
    return scores
