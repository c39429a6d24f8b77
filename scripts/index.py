"""Write the page that leads to each dataset's report."""

from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.report.index import write_index


def main(job: Job) -> None:
    datasets = job.settings["datasets"]
    write_index(job.results.folder, datasets, list(datasets), {}, job.output.page)


if __name__ == "__main__":
    run_script(main)
