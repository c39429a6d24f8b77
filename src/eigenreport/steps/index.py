"""The `index` step."""

from eigenreport.report.index import write_index
from eigenreport.steps.job import Job


def run(job: Job) -> None:
    """Write the page that leads to each dataset's report."""
    write_index(job.inputs.folder, job.settings, list(job.settings), {}, job.outputs["index.html"])
