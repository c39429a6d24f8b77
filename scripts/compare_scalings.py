"""Fit the first two components under each scaling."""

from eigenreport.base.messages import note
from eigenreport.dataset.plan import Sample
from eigenreport.job.files import open_dataset, write_table
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.pipeline.rows import as_blocks
from eigenreport.result_files.storage import restore, save
from eigenreport.statistics.pca.scalings import compare_scalings
from eigenreport.wording.account import sampling_note


def main(job: Job) -> None:
    dataset = open_dataset(job)
    sample = restore(job.input.sample, Sample)
    comparison = compare_scalings(
        dataset.summary, as_blocks(dataset.prepared), sample.values, sample.codes, dataset.plan.is_indicator
    )
    if not sample.is_whole:
        note(f"Silhouettes: {sampling_note(sample)}")
    shown = comparison.ratios.sum(axis=1)
    write_table(job.output.comparison, comparison.scalings, shown, comparison.silhouettes)
    save(job.output.scores, comparison)


if __name__ == "__main__":
    run_script(main)
