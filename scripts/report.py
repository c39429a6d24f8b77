"""Write the dataset's page, and the references of its Methods."""

from eigenreport.config.planning import DERIVED
from eigenreport.findings.findings import Findings
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.report.page import write_report
from eigenreport.result_files.figure_registry import listed_figures


def main(job: Job) -> None:
    settings = {key: value for key, value in job.settings.items() if key not in DERIVED}
    results = job.results.with_files(listed_figures(job.input.figures))
    write_report(job.wildcards["dataset"], settings, Findings(results), job.output.page, job.output.references)


if __name__ == "__main__":
    run_script(main)
