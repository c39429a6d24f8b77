"""A table that lies on its side, given away by the names of its rows."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.reading.programs import Headings, known_programs


def features_as_rows(seen: Observed) -> Iterator[Advice]:
    """Without a label, rows that are named like a program's unmistakable columns show a table that lies on its side."""
    if seen.settings["read"]["transpose"] or "label" in seen.settings:
        return
    ends = [*islice(seen.table.all_blocks(), 1), *deque(seen.table.all_blocks(), maxlen=1)]
    columns = [cells for block in ends for cells in (block.ids, *map(block.metadata, block.part.metadata[:1]))]
    row_names = Headings(name for cells in columns for name in [*cells[:5].to_pylist(), *cells[-5:].to_pylist()])
    cures = [cure for program in known_programs().values() for cure in program.cures if cure.anywhere]
    patterns = [name for cure in cures if row_names.has_all(cure.needs) for name in cure.settings.get("ignore", [])]
    names = [name for pattern in patterns for name in row_names.matching(pattern)]
    if names:
        yield Advice(f"Rows are named {listing(names)}, so samples seem to be columns.", {"read": {"transpose": True}})
