"""Write the dataset's page, and the references of its Methods."""

from eigenreport.base.planning import DERIVED
from eigenreport.figures.findings import Findings
from eigenreport.report.page import write_report
from eigenreport.results.figure_list import listed_figures
from eigenreport.steps.job import Job
from eigenreport.steps.running import run_script


def main(job: Job) -> None:
    settings = {key: value for key, value in job.settings.items() if key not in DERIVED}
    results = job.results.with_files(listed_figures(job.input.figures))
    write_report(job.wildcards["dataset"], settings, Findings(results), job.output.page, job.output.references)


if __name__ == "__main__":
    run_script(main)
