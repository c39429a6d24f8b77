"""Summarise each file that one `read` job has parsed."""

from eigenreport.dataset.part_summary import PartSummaries, summarise_part
from eigenreport.job.files import open_parts
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.result_files.storage import save


def main(job: Job) -> None:
    summaries = [summarise_part(part, store, job.settings) for part, store in zip(*open_parts(job), strict=True)]
    save(job.output.summary, PartSummaries(summaries))


if __name__ == "__main__":
    run_script(main)
