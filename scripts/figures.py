"""Draw every figure."""

import os

from eigenreport.base.messages import warn
from eigenreport.figures.gallery import draw_all
from eigenreport.figures.redrawing import record_of
from eigenreport.findings.findings import Findings
from eigenreport.job.job import Job
from eigenreport.job.named_rows import named_rows
from eigenreport.job.runner import run_script
from eigenreport.result_files.figure_registry import write_figure_list
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import save


def main(job: Job) -> None:
    found = Findings(job.results)
    found.named = named_rows(job, found)
    save(job.output.named_rows, found.named)
    workers = min(job.threads, os.cpu_count() or 1)
    settings = job.settings["figures"]
    folder = job.folder_for("figures")
    captions, warnings = draw_all(found, settings, folder, workers)
    warn(warnings)
    write_json(job.output.captions, captions)
    write_json(job.output.record, record_of(captions, settings, job.results))
    write_figure_list(job.output.figures, folder.iterdir())


if __name__ == "__main__":
    run_script(main)
