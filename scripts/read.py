"""Parse one file, or several small ones, into a typed columnar table."""

from pathlib import Path

from eigenreport.config.settings import as_list
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.reading.part import ArrowFile, ParsedFiles
from eigenreport.reading.reader import naming, read_part, sample_sheet
from eigenreport.result_files.checksums import file_digest
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import save


def main(job: Job) -> None:
    sources = as_list(job.settings["parts"][job.wildcards["part"]])
    with naming(sources[0]):
        sheet = sample_sheet(job.settings)
    parts, starts, end = [], [], 0
    for source in sources:
        path = job.input.download or Path(source)
        parts.append(read_part(path, source, job.settings, ArrowFile(job.output.rows, end), file_digest(path), sheet))
        starts.append(end)
        end = job.output.rows.stat().st_size
    save(job.output.facts, ParsedFiles(parts, starts))
    rows, width = sum(part.rows for part in parts), max(len(part.numeric) for part in parts)
    write_json(job.output.shape, {"rows": rows, "numeric_columns": width})


if __name__ == "__main__":
    run_script(main)
