"""Summarise one of several files."""

from eigenreport.dataset.part_summary import summarise_part
from eigenreport.job.files import open_parts
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.results.storage import save


def main(job: Job) -> None:
    (part,), (store,) = open_parts(job)
    save(job.output.summary, summarise_part(part, store, job.settings))


if __name__ == "__main__":
    run_script(main)
