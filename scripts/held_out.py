"""Write each row's held-out class, posteriors and scores on the kept axes."""

import numpy as np
import pyarrow as pa
from scipy.special import softmax

from eigenreport.base.spelling import axis_names
from eigenreport.dataset.plan import Sample
from eigenreport.job.files import open_dataset, open_lda, streamed_table, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.result_files.storage import restore, save
from eigenreport.validation.auc import log_odds
from eigenreport.validation.cross_validation import FoldFits, HeldOutSample, cross_validate
from eigenreport.validation.folds.alignment import on_fewer_axes
from eigenreport.validation.folds.held_out_file import HeldOutFile


def main(job: Job) -> None:
    dataset = open_dataset(job)
    lda = open_lda(job).of_features(dataset.summary)
    if lda.why_absent:
        write_table(job.output.held_out)
        return save(job.output.sampled, HeldOutSample(np.zeros(0), np.zeros((0, 0)), np.zeros((0, 0))))

    names, overlaps = pa.array(dataset.plan.classes, pa.string()), restore(job.input.folds, FoldFits).overlaps
    if overlaps.shape[1] >= lda.kept:
        rows = HeldOutFile(job.input.fold_rows)
    else:  # there were too many folds and classes to cache every axis
        rows = cross_validate(dataset, lda, job.settings, axes=lda.kept).rows

    sampled_positions, sampled = restore(job.input.sample, Sample).positions, []
    headings = [*(f"posterior_{name}" for name in dataset.plan.classes), *axis_names("LD", lda.kept)]
    with streamed_table(job.output.held_out, headings) as write:
        for where, block in dataset.table.numbered_blocks():
            folds, log_joint, scores = results = rows.read(where)
            scores = on_fewer_axes(scores, folds, overlaps, lda.kept)
            is_tested, predicted = folds >= 0, results.predicted

            texts = [block.ids.filter(is_tested), block.labels.filter(is_tested), names.take(predicted[is_tested])]
            write([*texts, folds[is_tested] + 1, *softmax(log_joint[is_tested], axis=1).T, *scores[is_tested].T])
            is_sampled = np.isin(np.arange(where.start, where.stop), sampled_positions)
            sampled.append((predicted[is_sampled], log_joint[is_sampled], scores[is_sampled]))

    predicted, log_joint, scores = map(np.concatenate, zip(*sampled, strict=True))
    with np.errstate(invalid="ignore"):  # rows that were not tested
        save(job.output.sampled, HeldOutSample(predicted, log_odds(log_joint), scores))


if __name__ == "__main__":
    run_script(main)
