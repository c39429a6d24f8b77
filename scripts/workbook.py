"""Gather the tables in one Excel file."""

from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.report.workbook import write_workbook
from eigenreport.result_files.json_files import read_json
from eigenreport.result_files.outputs import values_note


def main(job: Job) -> None:
    tables = {f"{path.parent.name}/{path.name}": path for path in [*job.input.tables, *job.input.predictions]}
    write_workbook(tables, job.output.workbook, values_note(read_json(job.input.profile)))


if __name__ == "__main__":
    run_script(main)
