"""Settle the rows, features and classes, and learn the stages."""

from collections.abc import Iterator

from eigenreport.base.messages import warn
from eigenreport.dataset.check_settings import refuse_impossible
from eigenreport.dataset.part_summary import PartSummaries, PartSummary
from eigenreport.dataset.validation import validate
from eigenreport.job.files import open_parts
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.reading.part import ArrowFile
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import restore, save


def main(job: Job) -> None:
    folder = job.folder_for("cache/rows")

    def cached() -> Iterator[PartSummary]:
        return (own for path in job.input.summaries for own in restore(path, PartSummaries).files)

    def new_store(name: str) -> ArrowFile:
        return ArrowFile(folder / f"{name}.arrow")

    validated = validate(*open_parts(job), job.settings, cached if job.input.summaries else None, new_store)
    profile = validated.profile | {"annotations": list(validated.plan.annotations)}
    refuse_impossible(job.all_settings, profile)
    warn(validated.profile["warnings"])
    subsets = {}
    if validated.account.dropped_rows is not None:  # `rows` or `classes` has made new tables
        subsets["dropped"] = ["rows/dropped.arrow"]
        for name, table in ({"fitted": validated.table} | validated.set_aside).items():
            subsets[name] = [f"rows/{name}_{at:05}.arrow" for at in range(len(table.parts))]
            for at, part in enumerate(table.parts):
                save(folder / f"{name}_{at:05}.npz", part)
    write_json(job.output.subsets, subsets)
    dropped = {"dropped_features": validated.account.dropped_features}
    write_json(job.output.validated, profile | dropped)
    save(job.output.plan, validated.plan)
    save(job.output.summary, validated.summary)
    save(job.output.sample, validated.sample)


if __name__ == "__main__":
    run_script(main)
