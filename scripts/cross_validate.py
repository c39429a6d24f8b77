"""Accuracy on held-out rows, a permutation test, and the verdict."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import scipy.linalg  # noqa: F401  # `threadpool_limits` reaches only the libraries that are loaded
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from eigenreport.base.messages import note, warn
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.features.categorical import new_levels
from eigenreport.dataset.plan import Plan, Sample
from eigenreport.dataset.table import Table
from eigenreport.job.files import open_dataset, open_lda, open_subset, streamed_table, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import restore, save
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.assessment import assess
from eigenreport.validation.cross_validation import CrossValidation, FoldFits, FoldPlan
from eigenreport.validation.diagnostic_test import DiagnosticTest, diagnostic_test
from eigenreport.validation.folds.one_fold import FoldShare, HeldOutRows
from eigenreport.validation.ranks import Ranks, with_test_rows
from eigenreport.wording.classifier import diagnostic_json, rank_warnings
from eigenreport.wording.lda import no_lda
from eigenreport.wording.verdict import accuracy_json


def main(job: Job) -> None:
    with threadpool_limits(1):  # the cores go to whole folds, so that no sum depends on their number
        _cross_validate(job)


def _folds(job: Job, planned: FoldPlan) -> Iterator[HeldOutRows]:
    """Those that other jobs have run, or else all of them now."""
    if job.input.shares:
        return (rows for share in job.input.shares for rows in restore(share, FoldShare).blocks)
    return planned.held_out(job.threads)


def _cross_validate(job: Job) -> None:
    dataset, reduced = open_dataset(job), open_lda(job)
    lda = reduced.of_features(dataset.summary)
    if lda.why_absent:
        return _write_nothing(job, no_lda(lda.why_absent))
    sample = restore(job.input.sample, Sample)
    validated, accuracy, warnings = assess(
        dataset, sample, reduced, job.settings, partial(_folds, job), job.output.fold_rows
    )
    accuracy = replace(accuracy, training_errors=_write_misclassified(job, dataset, lda, validated))
    warn(warnings)
    as_a_test = diagnostic_test(validated, accuracy, len(dataset.plan.features))
    figures = accuracy_json(accuracy) | diagnostic_json(as_a_test, accuracy.is_grouped)
    _write_diagnostic_test(job, as_a_test)
    note(figures["note"])
    note(figures["summary"])
    write_json(job.output.verdict, figures)
    write_table(job.output.confusion, accuracy.classes, accuracy.confusion, further=accuracy.classes)
    save(job.output.accuracy, accuracy)
    save(job.output.folds, validated.fold_fits)
    _write_ranks(job, dataset, lda, validated, accuracy)


def _write_misclassified(job: Job, dataset: Dataset, lda: Lda, validated: CrossValidation) -> int:
    """List the misclassified rows. Returns the errors of the fit that saw them all."""
    classes = pa.array(dataset.plan.classes, pa.string())
    training_errors = 0
    with streamed_table(job.output.misclassified) as write:
        for where, block, values in dataset.numbered_blocks():
            log_joint, predicted = validated.rows.read(where).log_joint, validated.predicted[where]
            is_tested = predicted >= 0
            training_errors += int(np.sum(is_tested & (lda.posteriors(values).argmax(axis=1) != block.codes)))
            is_wrong = is_tested & (predicted != block.codes)
            posteriors = softmax(log_joint[is_wrong], axis=1)
            wrong = block.where(is_wrong)
            write([wrong.ids, wrong.labels, classes.take(predicted[is_wrong]), posteriors.max(axis=1)])
    return training_errors


def _write_ranks(job: Job, dataset: Dataset, lda: Lda, validated: CrossValidation, accuracy: Accuracy) -> None:
    """The errors on each number of discriminants: those that the folds counted, and those on `rows.test`."""
    assert validated.rank_tally
    ranks = replace(validated.rank_tally.ranks, design_effect=accuracy.design_effect)
    ranks = with_test_rows(ranks, lda, _labelled_test_rows(job, dataset.plan))
    warn(rank_warnings(ranks, lda))
    count = len(ranks.errors)
    of_test_rows = [ranks.test_errors, [ranks.test_rows] * count] if ranks.test_rows else [[""] * count] * 2
    write_table(job.output.ranks, np.arange(1, count + 1), ranks.errors, [ranks.rows] * count, *of_test_rows)
    save(job.output.errors_by_rank, ranks)


def _labelled_test_rows(job: Job, plan: Plan) -> Iterator[tuple[Array, Array]]:
    """Their values, prepared as `predict` does it, and their codes."""
    parts, stores = open_subset(job, "test")
    table = Table(parts, stores, plan.inputs, plan.classes, False, plan.preparation.design)
    if not table.size:
        return
    preparation, _ = plan.preparation.adapted_to(table.raw)
    for block in table.all_blocks():
        is_labelled = np.array(block.labels) != ""
        is_new = new_levels(block.values, plan.inputs, plan.levels).any(axis=1, keepdims=True)
        values = np.where(is_new, np.nan, preparation.apply(block.rows, strict=False).values)
        yield values[is_labelled], block.codes[is_labelled]


def _write_diagnostic_test(job: Job, as_a_test: DiagnosticTest) -> None:
    write_table(job.output.thresholds, *as_a_test.thresholds.T)
    save(job.output.diagnostic_test, as_a_test)


def _write_nothing(job: Job, reason: str) -> None:
    write_json(job.output.verdict, accuracy_json(None, reason))
    write_table(job.output.confusion)
    write_table(job.output.misclassified)
    write_table(job.output.ranks)
    save(job.output.errors_by_rank, Ranks(obstacle="no_lda"))
    _write_diagnostic_test(job, DiagnosticTest("no_lda"))
    save(job.output.accuracy, Accuracy.of_no_rows())
    save(job.output.folds, FoldFits(np.zeros((0, 0, 0)), {}))
    job.output.fold_rows.touch()


if __name__ == "__main__":
    run_script(main)
