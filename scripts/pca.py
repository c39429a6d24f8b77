"""Fit the PCA of the scaled features, and project every row."""

from eigenreport.base.messages import axes_note, note
from eigenreport.base.spelling import axis_names
from eigenreport.job.files import open_dataset, write_by_feature, write_scores, write_square, write_variance
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.pca import covariance_factor, fit_pca
from eigenreport.methods.scaling import Scaler
from eigenreport.result_files.storage import restore, save


def main(job: Job) -> None:
    dataset = open_dataset(job)
    scaler = restore(job.input.scaler, Scaler)
    pca = fit_pca(dataset.summary, scaler, job.settings["components"])
    axes = axis_names("PC", pca.kept)
    note(axes_note("PCA", job.settings["components"], len(pca.eigenvalues)))
    write_variance(job.output.variance, "PC", pca.eigenvalues, pca.ratios)
    write_by_feature(job.output.loadings, dataset.plan, pca.loadings, axes)
    write_square(job.output.covariance, dataset.plan.features, lambda: covariance_factor(dataset.summary, scaler))
    write_scores(job.output.scores, axes, dataset, pca.scores)
    save(job.output.pca, pca)


if __name__ == "__main__":
    run_script(main)
