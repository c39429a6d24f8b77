"""Run other classifiers on the LDA's folds and stages, and on its test rows; and compare the reductions."""

from dataclasses import replace

import numpy as np

from eigenreport.base.messages import note
from eigenreport.dataset.dataset import Dataset, design_of
from eigenreport.dataset.plan import Sample
from eigenreport.job.files import open_dataset, open_lda, open_subset, write_records, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.pipeline.rows import joined, select
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import restore, save
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.folds.fold_cost import fold_cost
from eigenreport.validation.reductions import Reductions
from eigenreport.validation.rivals import FEWER_FOLDS, MOST_FOLDS, Scored, compare, score_test_rows
from eigenreport.wording.account import sampling_note
from eigenreport.wording.reductions import which_to_take
from eigenreport.wording.rivals import FAILURES, conclusion, conclusion_on_test


def main(job: Job) -> None:
    dataset = open_dataset(job)
    lda = open_lda(job).of_features(dataset.summary)
    records, sentences, reductions = [], [], Reductions()
    if not lda.why_absent:
        sample, recipe = restore(job.input.sample, Sample), dataset.recipe(job.settings)
        rows, design = joined(select(dataset.raw(recipe), sample.mask)), dataset.design.where(sample.positions)
        validation, cost = job.settings["validation"], fold_cost(lda, recipe, design, rows.values.shape[1])
        folds = design.folds(validation["folds"], validation["seed"], cost)
        if folds.count > MOST_FOLDS:
            folds = design.folds(FEWER_FOLDS, validation["seed"], cost)
            sentences.append(f"To bound the cost, all four ran on {folds.count} folds.")
        with dataset.table.naming_places():
            results, reductions = compare(rows, recipe, lda.priors, folds, design.groups)
        scored, is_suspect = _on_test_rows(job, dataset, sample)
        records = [(*own[:5], FAILURES[own.failure], scored.errors(own.classifier)) for own in results]
        sampling = sampling_note(sample)
        if scored.rows and len(scored.is_right) > 1:
            lead = conclusion_on_test(scored, results, is_suspect)
            if sampling:
                sampling += " All test rows were scored, and for them the LDA alone had learned from every fitted row."
        else:
            lead = conclusion(results)
        if design.groups is not None:
            sentences.append("The p-values of the cross-validation take the rows as independent.")
        sentences = [lead, *sentences, sampling]
    write_records(job.output.classifiers, records)
    write_json(job.output.conclusion, text := " ".join(filter(None, sentences)))
    note(text)
    write_table(job.output.reductions, reductions.methods, reductions.axes, reductions.errors, reductions.accuracies)
    save(job.output.choice, reductions)
    note(which_to_take(reductions))


def _on_test_rows(job: Job, dataset: Dataset, sample: Sample) -> tuple[Scored, bool]:
    """The answers for `rows.test`, if any, and whether the report doubts the accuracy there."""
    parts, stores = open_subset(job, "test")
    if not parts:
        return Scored({"LDA": np.zeros(0, bool)}, None), False
    validation = job.settings["validation"]
    test = replace(dataset.table, parts=parts, stores=stores, drop_incomplete=False)
    design = design_of(dataset.table, test)
    groups = None if design.groups is None else design.groups[design.is_test]
    shares_groups = design.shares_fitted_group.any() and "test_set" not in (validation.get("dismiss") or [])
    is_suspect = bool(shares_groups or restore(job.input.doubts, Accuracy).suspicion)
    return score_test_rows(dataset, sample, open_lda(job), test, groups, validation["seed"]), is_suspect


if __name__ == "__main__":
    run_script(main)
