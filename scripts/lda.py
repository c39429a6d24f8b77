"""Fit the LDA, with all its axes."""

import numpy as np

from eigenreport.base.messages import warn
from eigenreport.job.files import open_dataset, write_records, write_square, write_table, write_variance
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import between_factor
from eigenreport.pipeline.stages.reduction import Stepwise
from eigenreport.result_files.storage import save
from eigenreport.wording.lda import lda_warnings


def main(job: Job) -> None:
    dataset = open_dataset(job)
    fit, summary = dataset.trained(job.settings), dataset.summary
    features, classes = dataset.plan.features, dataset.plan.classes
    reduced, lda, tuning = fit.reduced_lda, fit.lda, fit.reduced_lda.tuning
    removed = dataset.freedom_removed
    warn(lda_warnings(reduced.inner, reduced.reduction.features(features), job.settings["lda"]["shrinkage"], removed))

    def between() -> Array:
        return between_factor(summary, lda.priors) if classes else np.zeros((0, len(features)))

    write_variance(job.output.variance, "LD", lda.eigenvalues, lda.ratios)
    write_table(job.output.class_means, classes, summary.class_means, further=features)
    write_square(job.output.scatter_within, features, lambda: summary.within)
    write_square(job.output.scatter_between, features, between)
    marks = ["yes" if at == tuning.chosen else "" for at in range(len(tuning.choices))]
    write_table(job.output.tuning, tuning.choices, tuning.accuracy, marks)
    moves = [move for stage in reduced.reduction.stages if isinstance(stage, Stepwise) for move in stage.moves]
    steps = [
        (step, features[int(at)], "entered" if is_entry else "removed", f, wilks_lambda)
        for step, (at, is_entry, f, wilks_lambda) in enumerate(moves, 1)
    ]
    write_records(job.output.stepwise, steps)
    save(job.output.lda, reduced)


if __name__ == "__main__":
    run_script(main)
