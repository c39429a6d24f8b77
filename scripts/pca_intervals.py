"""Bootstrap the explained variance and the loadings."""

from eigenreport.base.spelling import axis_names
from eigenreport.job.files import open_dataset, write_by_feature, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.pca import Pca
from eigenreport.result_files.storage import restore, save
from eigenreport.statistics.pca.intervals import Analysis, bootstrap


def main(job: Job) -> None:
    dataset, pca = open_dataset(job), restore(job.input.pca, Pca)
    validation = job.settings["validation"]
    intervals = bootstrap(Analysis.of(dataset, job.settings), pca, validation["bootstrap"], validation["seed"])
    save(job.output.intervals, intervals)
    axes = axis_names("PC", len(intervals.angles))
    write_table(job.output.shares, axes, intervals.ratios, intervals.angles)
    if intervals.has_loadings.any():
        headings = [f"{axis}_{end}" for axis in axes for end in ("low", "high")]
        ends = intervals.loadings.reshape(-1, len(headings))
        write_by_feature(job.output.loadings, dataset.plan, ends, headings)
    else:
        write_table(job.output.loadings)


if __name__ == "__main__":
    run_script(main)
