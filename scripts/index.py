"""Write the page that leads to each dataset's report."""

from eigenreport.report.index import write_index
from eigenreport.steps.job import Job
from eigenreport.steps.running import run_script


def main(job: Job) -> None:
    datasets = job.settings["datasets"]
    write_index(job.results.folder, datasets, list(datasets), {}, job.output.page)


if __name__ == "__main__":
    run_script(main)
