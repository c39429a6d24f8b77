"""Find the rows that lie far from the others, by the classical limits and by a robust fit."""

from dataclasses import replace

import numpy as np

from eigenreport.base.messages import warn
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.job.files import open_dataset, streamed_table, write_records
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.pca import Pca
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import restore, save
from eigenreport.statistics.pca.masking import screen
from eigenreport.statistics.pca.outliers import distances, outlier_limits
from eigenreport.wording.outliers import masking_warnings, screen_summary


def main(job: Job) -> None:
    dataset, pca = open_dataset(job), restore(job.input.pca, Pca)
    _write_outliers(job, dataset, pca)
    _write_robust_outliers(job, dataset, restore(job.input.sample, Sample), pca)


def _write_outliers(job: Job, dataset: Dataset, pca: Pca) -> None:
    limits, counts = outlier_limits(pca, dataset.summary.rows), np.zeros(2, int)
    with streamed_table(job.output.outliers) as write:
        for block, values in dataset.blocks():
            t2, q = distances(pca, values)
            far_along, far_off = t2 > limits.t2_limit, q > limits.q_limit
            counts += far_along.sum(), far_off.sum()
            out = far_along | far_off
            kinds = np.where(far_along & far_off, "both", np.where(far_along, "T2", "Q"))[out]
            t2_limits, q_limits = np.full(out.sum(), limits.t2_limit), np.full(out.sum(), limits.q_limit)
            write([block.ids.filter(out), block.labels.filter(out), kinds, t2[out], t2_limits, q[out], q_limits])
    save(job.output.limits, replace(limits, beyond_t2=counts[0], beyond_q=counts[1]))


def _write_robust_outliers(job: Job, dataset: Dataset, sample: Sample, pca: Pca) -> None:
    design = dataset.design.where(sample.positions)
    result = screen(sample, design, pca, job.settings["scaling"], list(dataset.plan.classes))
    write_records(job.output.robust_outliers, result.flagged)
    write_json(job.output.robust_answer, screen_summary(result, sample))
    warn(masking_warnings(result, sample, job.settings.get("rows", {}).get("average", "id")))


if __name__ == "__main__":
    run_script(main)
