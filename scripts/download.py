"""Fetch a URL or a built-in table."""

from eigenreport.reading.fetch import fetch
from eigenreport.steps.job import Job
from eigenreport.steps.running import run_script


def main(job: Job) -> None:
    part = job.wildcards["part"]
    fetch(job.settings["parts"][part], job.settings.get("sha256"), job.output.file)


if __name__ == "__main__":
    run_script(main)
