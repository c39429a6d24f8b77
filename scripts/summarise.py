"""Summarise one of several files."""

from eigenreport.results.storage import save
from eigenreport.steps.files import open_parts
from eigenreport.steps.job import Job
from eigenreport.steps.running import run_script
from eigenreport.study.part_summary import summarise_part


def main(job: Job) -> None:
    (part,), (store,) = open_parts(job)
    save(job.output.summary, summarise_part(part, store, job.settings))


if __name__ == "__main__":
    run_script(main)
