"""Look the table over for likely mistakes, say what is analysed and what is left out, and describe each class."""

import pyarrow as pa

from eigenreport.base.messages import warn
from eigenreport.checks.registry import review
from eigenreport.dataset.features.annotations import annotations_of_dropped
from eigenreport.dataset.plan import Sample
from eigenreport.dataset.rows.gaps import dropped_rows
from eigenreport.job.files import annotation_headings, open_dataset, streamed_table, subset_files
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.reading.part import ArrowFile
from eigenreport.result_files.json_files import read_json, write_json
from eigenreport.result_files.storage import restore
from eigenreport.statistics.class_summary import class_summary
from eigenreport.wording.account import published_steps


def main(job: Job) -> None:
    dataset, profile = open_dataset(job), read_json(job.input.validated)
    sample = restore(job.input.sample, Sample)
    doubts = review(dataset, sample, job.settings)
    warn(doubts)
    with streamed_table(job.output.class_summary) as write:
        write([column.to_numpy() for _, column in class_summary(dataset.table, sample.mask).items()])

    del profile["annotations"]  # only for checking the settings
    reasons = profile.pop("dropped_features")
    annotations = annotations_of_dropped(dataset.table.parts[0], list(reasons))
    with streamed_table(
        job.output.dropped_features, annotation_headings(job.output.dropped_features, annotations)
    ) as write:
        write([pa.array(texts, pa.string()) for texts in (list(reasons), reasons.values(), *annotations.values())])
    with streamed_table(job.output.dropped_rows) as write:
        for path in subset_files(job, "dropped"):
            for batch in ArrowFile(path):
                write(batch.columns)
        for columns in dropped_rows(dataset.table):
            write(columns)
    for key in ("file_steps", "steps"):
        profile[key] = published_steps(profile[key], dataset.plan.preparation.stages)
    write_json(job.output.profile, profile | {"warnings": profile["warnings"] + doubts})


if __name__ == "__main__":
    run_script(main)
