"""Parse one file, or several small ones, into a typed columnar table."""

from pathlib import Path

from eigenreport.config.settings import as_list
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.reading.part import ArrowFile, InMemory, ParsedFiles, Part, Store
from eigenreport.reading.reader import naming, read_part, sample_sheet
from eigenreport.reading.stacking import stacked
from eigenreport.result_files.checksums import file_digest
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import save


def main(job: Job) -> None:
    sources = as_list(job.settings["parts"][job.wildcards["part"]])
    with naming(sources[0]):
        sheet = sample_sheet(job.settings)

    def read(source: str, target: Store) -> Part:
        path = job.input.download or Path(source)
        return read_part(path, source, job.settings, target, file_digest(path), sheet)

    def in_memory(source: str) -> tuple[Part, InMemory]:
        rows = InMemory()
        return read(source, rows), rows

    if len(sources) == 1:  # it may be too large for memory
        parts, starts = [read(sources[0], ArrowFile(job.output.rows))], [0]
    else:
        parts, starts = [], []
        for part, rows in stacked(map(in_memory, sources)):
            starts.append(job.output.rows.stat().st_size if parts else 0)
            parts.append(part)
            ArrowFile(job.output.rows, starts[-1]).write(rows)
    save(job.output.facts, ParsedFiles(parts, starts))
    height, width = sum(part.rows for part in parts), max(len(part.numeric) for part in parts)
    write_json(job.output.shape, {"rows": height, "numeric_columns": width})


if __name__ == "__main__":
    run_script(main)
