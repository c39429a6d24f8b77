"""Say what the components are made of, how many to keep, and what they go with."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenreport.base.spelling import axis_names
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.design.design import Design
from eigenreport.job.files import open_dataset, write_by_feature, write_records, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.blocks import Array
from eigenreport.methods.pca import Pca
from eigenreport.methods.rotation import rotate
from eigenreport.pipeline.rows import as_blocks
from eigenreport.reading.cells.levels import as_measurement
from eigenreport.reading.cells.numbers import USUAL_MARKERS
from eigenreport.result_files.json_files import read_json, write_json
from eigenreport.result_files.storage import restore, save
from eigenreport.statistics.interpretation import pca_contributions, pca_correlations
from eigenreport.statistics.pca.adequacy import adequacy
from eigenreport.statistics.pca.association import Association, association
from eigenreport.statistics.pca.retention import components_to_keep
from eigenreport.wording.classical_tests import adequacy_json

# A batch often shows just below the kept components.
COMPONENTS_TESTED = 5


def main(job: Job) -> None:
    dataset, pca = open_dataset(job), restore(job.input.pca, Pca)
    axes, correlations = axis_names("PC", pca.kept), pca_correlations(dataset.summary, pca)
    write_by_feature(job.output.correlations, dataset.plan, correlations, axes)
    write_by_feature(job.output.cos2, dataset.plan, correlations**2, axes)
    write_by_feature(job.output.contributions, dataset.plan, pca_contributions(pca), axes)

    summary, design, blocks = dataset.summary, dataset.design, as_blocks(dataset.prepared)
    seed, tied = job.settings["validation"]["seed"], dataset.plan.indicator_sets
    kept = components_to_keep(summary, pca, blocks, design, seed, tied)
    save(job.output.thresholds, kept)
    rules = ["95% of the variance", "Kaiser", "parallel analysis"]
    write_table(job.output.retention, rules, [kept.by_share, kept.by_kaiser, kept.by_parallel_analysis])

    sample, profile = restore(job.input.sample, Sample), read_json(job.input.validated)
    scores = pca.scores(sample.values, max(pca.kept, COMPONENTS_TESTED))
    associations = _associations(sample, design.where(sample.positions), scores, profile, job.settings["read"])
    records = [
        (name, own.kind, axis, own.r_squared[at], own.p_values[at])
        for name, own in associations
        for at, axis in enumerate(axis_names("PC", scores.shape[1]))
    ]
    write_records(job.output.associations, records)
    write_json(job.output.adequacy, adequacy_json(adequacy(summary, design, blocks)))
    _write_rotated(job, dataset, pca)


def _write_rotated(job: Job, dataset: Dataset, pca: Pca) -> None:
    if "rotation" not in job.settings:
        for path in (job.output.rotated_variance, job.output.rotated_loadings, job.output.rotated_correlations):
            write_table(path)
        return
    # Standardized features have a variance of n/(n - 1) here. At 1, loadings are correlations, as SPSS prints them.
    eigenvalues = pca.eigenvalues * (1 - 1 / dataset.summary.rows if job.settings["scaling"] == "standard" else 1)
    loadings, names = pca.loadings * np.sqrt(eigenvalues[: pca.kept]), axis_names("RC", pca.kept)
    turned, correlations, variances = rotate(loadings, job.settings["rotation"])
    ratios, sizes = variances / eigenvalues.sum(), np.abs(turned)
    write_table(job.output.rotated_variance, names, variances, ratios, ratios.cumsum())
    write_table(job.output.rotated_correlations, names, correlations, further=names)
    table = np.column_stack([turned, np.sum(pca_correlations(dataset.summary, pca) ** 2, axis=1)])
    order = np.lexsort([-sizes.max(axis=1), sizes.argmax(axis=1)])
    write_by_feature(job.output.rotated_loadings, dataset.plan, table, [*names, "communality"], order)


def _associations(
    sample: Sample, design: Design, scores: Array, profile: dict[str, Any], read: dict[str, Any]
) -> Iterator[tuple[str, Association]]:
    """Of each column that is neither empty nor like an id. `design` is that of the sample."""
    for name, cells, is_known, is_number in _columns(sample, profile, read):
        if not is_known.any():
            continue
        if found := association(scores[is_known], cells[is_known], design.where(is_known), is_number):
            yield name, found


def _columns(sample: Sample, profile: dict[str, Any], read: dict[str, Any]) -> Iterator[tuple[str, Array, Array, bool]]:
    """The label and the metadata: a name, the cells (n,), which of them are known, and whether they are numbers."""
    yield profile["label"], sample.codes, sample.codes >= 0, False
    for name, cells in sample.metadata.items():
        numbers = None if name == profile["group"] else as_measurement(cells, read)
        if numbers is None:
            yield name, np.array(cells, object), np.array([cell.lower() not in USUAL_MARKERS for cell in cells]), False
        else:
            yield name, numbers, ~np.isnan(numbers), True


if __name__ == "__main__":
    run_script(main)
