"""Parse one file into a typed columnar table."""

from pathlib import Path

from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.reading.part import ArrowFile
from eigenreport.reading.reader import read_part
from eigenreport.results.checksums import file_digest
from eigenreport.results.json_files import write_json
from eigenreport.results.storage import save


def main(job: Job) -> None:
    source = job.settings["parts"][job.wildcards["part"]]
    path = job.input.download or Path(source)
    part = read_part(path, source, job.settings, ArrowFile(job.output.rows), file_digest(path))
    save(job.output.facts, part)
    write_json(job.output.shape, {"rows": part.rows, "numeric_columns": len(part.numeric)})


if __name__ == "__main__":
    run_script(main)
