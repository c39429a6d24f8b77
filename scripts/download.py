"""Fetch a URL or a built-in table."""

from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.reading.fetch import fetch


def main(job: Job) -> None:
    part = job.wildcards["part"]
    fetch(job.settings["parts"][part], job.settings.get("sha256"), job.output.file)


if __name__ == "__main__":
    run_script(main)
