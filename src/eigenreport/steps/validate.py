from collections.abc import Sequence
from pathlib import Path

from eigenreport.messages import warn
from eigenreport.storage import restore, save, write_json, write_tsv
from eigenreport.tables.gaps import DROPPED_HEADER, dropped_rows
from eigenreport.tables.part import Part
from eigenreport.tables.part_summary import PartSummary
from eigenreport.tables.validation import validate


def run(
    rows: Sequence[str],
    facts: Sequence[str],
    summaries: Sequence[str],
    missing: str,
    transform: Sequence[str],
    profile: str,
    dropped: str,
    plan: str,
    summary: str,
    sample: str,
) -> None:
    found = validate(
        [restore(path, Part) for path in facts],
        [Path(path) for path in rows],
        lambda: (restore(path, PartSummary) for path in summaries),
        missing,
        transform,
    )
    warn(found.profile["warnings"])
    write_json(profile, found.profile)
    write_tsv(dropped, DROPPED_HEADER, dropped_rows(found.table))
    save(plan, found.plan)
    save(summary, found.summary)
    save(sample, found.sample)
