"""The tests and coefficient tables that SPSS and SAS print, and the markers."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from eigenreport.base.messages import note
from eigenreport.base.spelling import axis_names
from eigenreport.dataset.dataset import Dataset
from eigenreport.design.anova import Anova, NotApplicable, Specimens, has_independent_rows
from eigenreport.job.files import open_dataset, open_lda, write_by_feature, write_records, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import as_blocks
from eigenreport.pipeline.stages.reduction import PlsComponents
from eigenreport.results.json_files import write_json
from eigenreport.results.storage import restore
from eigenreport.statistics.interpretation import classification_functions, standardized_coefficients, within_structure
from eigenreport.statistics.lda.significance import (
    box_test,
    box_test_under_design,
    feature_tests,
    feature_tests_under_design,
    wilks_tests,
    wilks_tests_under_design,
)
from eigenreport.validation.folds.trial import FoldFits
from eigenreport.wording.lda import WHY_NO_LDA

OF_THE_AXES = ("coefficients", "standardized_coefficients", "structure", "centroids", "classification_functions")


class Markers(NamedTuple):
    """The numbers of lda/feature_tests.tsv, and what the page says of them."""

    tests: Array  # (p, 4), as `feature_tests` gives them
    means: Array  # (K, p) of the classes, about any origin
    left_out: str = ""  # why the tests do not hold. Their F then only orders the features.
    allowed_for: str = ""  # a sentence on the design
    are_means_fitted: bool = False  # they come from the tested model, and not from the rows alone


def main(job: Job) -> None:
    dataset, reduced = open_dataset(job), open_lda(job)
    summary, plan, reduction = dataset.summary, dataset.plan, reduced.reduction
    lda = reduced.of_features(summary)

    design, columns = dataset.design, as_blocks(reduction.of(dataset.prepared))
    is_independent = bool(lda.why_absent) or has_independent_rows(design.where(design.is_labelled))

    def wilks() -> Sequence[Any]:
        if any(stage.name != "pca" for stage in reduction.stages):
            raise NotApplicable("the labels chose the columns that it would test")
        if is_independent:
            return wilks_tests(reduced.inner_summary(summary), reduced.inner)
        return wilks_tests_under_design(Specimens.of(design, columns, design.is_labelled), reduced.inner)

    def box() -> Sequence[Any]:
        if is_independent:
            return [box_test(reduced.inner, columns)]
        return [box_test_under_design(Specimens.of(design, columns, design.is_labelled), reduced.inner)]

    remarks: dict[str, str | bool] = {
        "wilks": _write_test(job.output.tests, "Wilks' lambda", wilks),
        "box": _write_test(job.output.box_m, "Box's M", box),
    }
    if lda.why_absent:
        write_json(job.output.left_out, remarks)
        for name in ("feature_tests", *OF_THE_AXES):
            write_table(getattr(job.output, name))
        return
    markers = _markers_of_rows(dataset, lda) if is_independent else _markers_under_design(dataset, lda)
    remarks["features"] = markers.left_out
    remarks["allowed_for"] = markers.allowed_for
    remarks["are_means_fitted"] = markers.are_means_fitted
    write_json(job.output.left_out, remarks)
    _write_markers(job, dataset, markers, reduction)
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


def _markers_of_rows(dataset: Dataset, lda: Lda) -> Markers:
    summary = dataset.summary
    is_shrunk = bool(lda.shrinkage) or summary.features > summary.degrees_of_freedom
    return Markers(feature_tests(summary, is_shrunk), lda.offsets)


def _markers_under_design(dataset: Dataset, lda: Lda) -> Markers:
    summary, design = dataset.summary, dataset.design
    try:
        anova = Anova.of_classes(Specimens.of(design, as_blocks(dataset.prepared), design.is_labelled))
    except NotApplicable as reason:
        text = f"The features' F tests are left out: {reason}."
        note(text)
        return _markers_of_rows(dataset, lda)._replace(left_out=text)
    tests = feature_tests_under_design(anova, summary, bool(lda.shrinkage) or summary.features > anova.df_within)
    allowed_for = (
        f"The classes are tested {anova.specimens.allowances()}. "
        f"F has {anova.df_between:,} and {anova.df_within:,} degrees of freedom."
    )
    if anova.df_between < len(lda.counts) - 1:
        allowed_for += " Some classes share no block with the others, and that difference is not tested."
        return Markers(tests, lda.offsets, allowed_for=allowed_for)
    return Markers(tests, anova.effects, allowed_for=allowed_for, are_means_fitted=True)


def _write_markers(job: Job, dataset: Dataset, markers: Markers, reduction: Preparation) -> None:
    features, classes = dataset.plan.features, np.array(dataset.plan.classes, object)
    table = pd.DataFrame(np.full(markers.tests.shape, "", object) if markers.left_out else markers.tests, features)
    table["highest"] = classes[markers.means.argmax(axis=0)]
    table["lowest"] = classes[markers.means.argmin(axis=0)]
    table["difference"] = np.ptp(markers.means, axis=0)
    declared = table.shape[1]
    if job.settings["lda"].get("select"):
        selected = restore(job.input.folds, FoldFits).selected
        table["selected"] = [selected.get(name, 0.0) for name in features]
    for at, stage in enumerate(reduction.stages):
        if isinstance(stage, PlsComponents):
            table["vip"] = pd.Series(stage.vip, Preparation(reduction.stages[:at]).features(features))
    order = np.argsort(-markers.tests[:, 1], kind="stable")
    write_by_feature(job.output.feature_tests, dataset.plan, table, list(table.columns[declared:]), order)


def _write_test(path: Path, title: str, test: Callable[[], Sequence[Any]]) -> str:
    """Returns why the test is left out, if it is."""
    try:
        write_records(path, test())
    except NotApplicable as reason:
        write_table(path)
        note(text := f"{title} is left out: {WHY_NO_LDA.get(reason.args[0], reason)}.")
        return text
    return ""


if __name__ == "__main__":
    run_script(main)
