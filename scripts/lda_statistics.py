"""The tests and coefficient tables that SPSS and SAS print, and the markers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenreport.base.messages import note
from eigenreport.base.spelling import axis_names
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.design.shuffles import LEVEL
from eigenreport.design.specimens import (
    NotApplicable,
    Obstacle,
)
from eigenreport.job.files import open_dataset, open_lda, write_by_feature, write_records, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import as_blocks
from eigenreport.pipeline.stages.reduction import PlsComponents
from eigenreport.result_files.storage import restore, save
from eigenreport.statistics.interpretation import classification_functions, standardized_coefficients, within_structure
from eigenreport.statistics.lda.markers import q_values
from eigenreport.statistics.lda.significance import (
    Applicability,
    box_test,
    box_test_under_design,
    feature_tests,
    feature_tests_under_design,
    require_unsupervised,
    specimens_to_test,
    wilks_tests,
    wilks_tests_under_design,
)
from eigenreport.validation.cross_validation import FoldFits
from eigenreport.wording.classical_tests import SUBJECTS, tests_left_out
from eigenreport.wording.lda import WHY_NO_LDA

OF_THE_AXES = ("coefficients", "standardized_coefficients", "structure", "centroids", "classification_functions")


def main(job: Job) -> None:
    dataset, reduced = open_dataset(job), open_lda(job)
    summary, plan, reduction = dataset.summary, dataset.plan, reduced.reduction
    lda = reduced.of_features(summary)

    if lda.why_absent:
        for name in ("wilks", "box"):
            note(f"{SUBJECTS[name]} left out: {WHY_NO_LDA[lda.why_absent]}.")
        for name in ("tests", "box_m", "feature_tests", *OF_THE_AXES):
            write_table(getattr(job.output, name))
        return save(job.output.applicability, Applicability())

    def wilks() -> Sequence[Any]:
        require_unsupervised(reduction)
        if specimens := specimens_to_test(dataset, reduction):
            return wilks_tests_under_design(specimens, reduced.inner)
        return wilks_tests(reduced.inner_summary(summary), reduced.inner)

    def box() -> Sequence[Any]:
        if specimens := specimens_to_test(dataset, reduction):
            return [box_test_under_design(specimens, reduced.inner)]
        return [box_test(reduced.inner, as_blocks(reduction.of(dataset.prepared)))]

    tests, means, applicability = _test_features(dataset, lda)
    study = SampledStudy(dataset, restore(job.input.sample, Sample), job.settings)
    q, shuffles, doubts = q_values(tests[:, 1], tests[:, 3], study)
    applicability = replace(applicability, shuffles=shuffles, doubts=doubts, markers=int(np.sum(q <= LEVEL)))
    _write_markers(job, dataset, np.column_stack([tests, q]), means, bool(applicability.features), reduction)
    applicability = replace(
        applicability, wilks=_write_test(job.output.tests, wilks), box=_write_test(job.output.box_m, box)
    )
    save(job.output.applicability, applicability)
    for sentence in filter(None, tests_left_out(applicability).values()):
        note(sentence)

    axes, with_constant = axis_names("LD", len(lda.eigenvalues)), [*plan.features, "(constant)"]
    raw, functions = (
        np.vstack([lda.coefficients, -lda.centre @ lda.coefficients]),
        classification_functions(lda, bool(reduction.stages)),
    )
    write_table(job.output.coefficients, with_constant, raw, further=axes)
    write_table(job.output.classification_functions, with_constant, functions, further=plan.classes)
    write_by_feature(job.output.standardized_coefficients, plan, standardized_coefficients(summary, lda), axes)
    write_by_feature(job.output.structure, plan, within_structure(summary, lda), axes)
    write_table(job.output.centroids, plan.classes, lda.centroids, further=axes)


def _test_features(dataset: Dataset, lda: Lda) -> tuple[Array, Array, Applicability]:
    """The features' tests (p, 4), the classes' means (K, p) about any origin, and how both were found."""
    summary, obstacle = dataset.summary, Obstacle()
    try:
        if specimens := specimens_to_test(dataset, Preparation(())):
            anova = specimens.anova_of_classes()
            is_shrunk = bool(lda.shrinkage) or summary.features > anova.df_within
            are_linked = anova.df_between == len(lda.counts) - 1
            applicability = Applicability(
                allowances=specimens.allowances(),
                df_between=anova.df_between,
                df_within=anova.df_within,
                are_means_fitted=are_linked,
            )
            means = anova.effects if are_linked else lda.offsets
            return feature_tests_under_design(anova, summary, is_shrunk), means, applicability
    except NotApplicable as error:
        obstacle = error.obstacle
    is_shrunk = bool(lda.shrinkage) or summary.features > summary.degrees_of_freedom
    return feature_tests(summary, is_shrunk), lda.offsets, Applicability(features=obstacle)


def _write_markers(
    job: Job, dataset: Dataset, tests: Array, means: Array, is_left_out: bool, reduction: Preparation
) -> None:
    features, classes = dataset.plan.features, np.array(dataset.plan.classes, object)
    shown = np.full(tests.shape, "", object) if is_left_out else tests
    table = pd.DataFrame(shown[:, :-1], features)
    table["highest"] = classes[means.argmax(axis=0)]
    table["lowest"] = classes[means.argmin(axis=0)]
    table["difference"] = np.ptp(means, axis=0)
    table["q_value"] = shown[:, -1]
    declared = table.shape[1]
    if job.settings["lda"].get("select"):
        selected = restore(job.input.folds, FoldFits).selected
        table["selected"] = [selected.get(name, 0.0) for name in features]
    for at, stage in enumerate(reduction.stages):
        if isinstance(stage, PlsComponents):
            table["vip"] = pd.Series(stage.vip, Preparation(reduction.stages[:at]).features(features))
    order = np.argsort(-tests[:, 1], kind="stable")
    write_by_feature(job.output.feature_tests, dataset.plan, table, list(table.columns[declared:]), order)


def _write_test(path: Path, test: Callable[[], Sequence[Any]]) -> Obstacle:
    """Write a test's rows, or only their header. Returns what stood in its way."""
    try:
        write_records(path, test())
    except NotApplicable as error:
        write_table(path)
        return error.obstacle
    return Obstacle()


if __name__ == "__main__":
    run_script(main)
