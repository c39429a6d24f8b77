"""Fail on a difference that nothing explains."""

import csv

from eigenreport.base.messages import Refusal
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script


def main(job: Job) -> None:
    with job.input.diff.open(encoding="utf-8", newline="") as stream:
        checks = list(csv.DictReader(stream, delimiter="\t"))
    if failed := [
        f"{row['method']} {row['quantity']} ({row['against']})" for row in checks if row["verdict"] == "mismatch"
    ]:
        raise Refusal(
            f"Our results fail their checks, without an explanation, in: {', '.join(failed)}.\n"
            f"Do not rely on them. {job.input.report} shows both sides; please report this, with {job.input.diff}."
        )
    job.output.passed.write_bytes(f"No unexplained difference in {len(checks)} comparisons.\n".encode())


if __name__ == "__main__":
    run_script(main)
