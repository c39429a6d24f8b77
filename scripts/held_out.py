"""Write each row's held-out class, posteriors and scores on the kept axes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from eigenreport.base.spelling import axis_names
from eigenreport.dataset.plan import Sample
from eigenreport.job.files import open_dataset, open_lda, streamed_table, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.results.storage import restore, save
from eigenreport.validation.auc import log_odds
from eigenreport.validation.folds.alignment import on_fewer_axes
from eigenreport.validation.folds.trial import FoldFits, HeldOutSample, trial_of


def main(job: Job) -> None:
    dataset = open_dataset(job)
    lda = open_lda(job).of_features(dataset.summary)
    if lda.why_absent:
        write_table(job.output.held_out)
        return save(job.output.sampled, HeldOutSample(np.zeros(0), np.zeros((0, 0)), np.zeros((0, 0))))

    classes, names = len(lda.priors), pa.array(dataset.plan.classes, pa.string())
    overlaps = restore(job.input.folds, FoldFits).overlaps
    results_at: Callable[[slice], Array]
    if overlaps.shape[1] >= lda.kept:
        results_at = partial(_cached_rows, job.input.fold_rows, 1 + classes + overlaps.shape[1])
    else:  # there were too many folds and classes to cache every axis
        results_at = trial_of(dataset, lda, job.settings, axes=lda.kept).results

    sampled_positions, sampled = restore(job.input.sample, Sample).positions, []
    headings = [*(f"posterior_{name}" for name in dataset.plan.classes), *axis_names("LD", lda.kept)]
    with streamed_table(job.output.held_out, headings) as write:
        for where, block in dataset.table.numbered_blocks():
            folds, evidence, scores = np.split(results_at(where), [1, 1 + classes], axis=1)
            folds = folds.ravel().astype(int)
            scores = on_fewer_axes(scores, folds, overlaps, lda.kept)
            is_tested = ~np.isnan(evidence[:, 0])
            predicted = np.where(is_tested, evidence.argmax(axis=1), UNLABELLED)

            texts = [block.ids.filter(is_tested), block.labels.filter(is_tested), names.take(predicted[is_tested])]
            write([*texts, folds[is_tested] + 1, *softmax(evidence[is_tested], axis=1).T, *scores[is_tested].T])
            is_sampled = np.isin(np.arange(where.start, where.stop), sampled_positions)
            sampled.append((predicted[is_sampled], evidence[is_sampled], scores[is_sampled]))

    predicted, evidence, scores = map(np.concatenate, zip(*sampled, strict=True))
    with np.errstate(invalid="ignore"):  # rows that were not tested
        save(job.output.sampled, HeldOutSample(predicted, log_odds(evidence), scores))


def _cached_rows(path: Path, width: int, where: slice) -> Array:
    count = (where.stop - where.start) * width
    return np.fromfile(path, np.float64, count, offset=8 * where.start * width).reshape(-1, width)


if __name__ == "__main__":
    run_script(main)
