"""Files of one sample each, stacked as the rows of one part, so that later steps do not pay for each file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import groupby

import pyarrow as pa

from eigenreport.reading.part import Census, InMemory, Part

ParsedFile = tuple[Part, InMemory]
FACTS_OF_THE_ROW = ("census", "labels", "below_limit", "words", "origin")


def stacked(files: Iterable[ParsedFile]) -> Iterator[ParsedFile]:
    """Stack the neighbours that hold one sample each in the same layout. Other files stay as they are."""
    for _, alike in groupby(files, lambda file: _layout(file[0])):
        neighbours = list(alike)
        yield _stack(neighbours) if len(neighbours) > 1 else neighbours[0]


def _layout(part: Part) -> object:
    """What two files must share to be stacked. Row numbers and stray cells go by file, so those equal no other."""
    if part.rows != 1 or "id" not in part.keys or part.stray_lines or part.places.origins.value_column:
        return object()
    return {name: fact for name, fact in vars(part).items() if name not in FACTS_OF_THE_ROW}


def _stack(files: Sequence[ParsedFile]) -> ParsedFile:
    parts = [part for part, _ in files]
    rows = pa.concat_batches([batch for _, batches in files for batch in batches])
    whole = replace(
        parts[0],
        rows=len(parts),
        census=reduce(Census.followed_by, (part.census for part in parts)),
        labels=dict(sum((Counter(part.labels) for part in parts), Counter())),
        below_limit=dict(sum((Counter(part.below_limit) for part in parts), Counter())),
        stacked_origins=[part.origin for part in parts],
    )
    return whole, InMemory([rows.append_column("source", pa.array([part.origin["source"] for part in parts]))])
