"""What is known of the features: from the table itself, from a sheet about them, and from their lineages."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.config.settings import filtered_annotations
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.names import Names
from eigenreport.reading.opening import OpenTable
from eigenreport.reading.part import Part
from eigenreport.reading.sheets import read_sheet

CELL_LENGTH = 300  # a whole lineage fits
NAMES_SOUGHT = 1000
SEVERAL = "; "  # stands between the values of a feature that has several
# From the widest to the narrowest.
RANKS = {
    "d": "domain",
    "k": "kingdom",
    "p": "phylum",
    "c": "class",
    "o": "order",
    "f": "family",
    "g": "genus",
    "s": "species",
    "t": "strain",
}
PREFIX = re.compile(f"[{''.join(RANKS)}]__")
JOINT = re.compile(rf"[|;.] ?(?={PREFIX.pattern})")  # R writes a dot for the others


def own_annotations(table: OpenTable, features: Sequence[int]) -> dict[str, list[str]]:
    """Return what the table itself says of the columns at these positions, by the name of each annotation."""
    if table.source.annotations is not None:
        return {
            name: [cells[at - 1] if 0 < at <= len(cells) else "" for at in features]
            for name, cells in table.source.annotations.items()
        }
    # A row below the header counts if it has one name to the left of the features, and words above these.
    annotations = {}
    for line, cells in table.source.head if features else []:
        if line in table.layout.subheadings:
            described = [at for at in features if at < len(cells) and cells[at]]
            names = [cell for cell in cells[: min(described, default=0)] if cell]
            if len(names) == 1 and not names[0].startswith("#"):
                annotations[tidy(names[0])] = [tidy(cells[at]) if at < len(cells) else "" for at in features]
    return annotations


def annotate(part: Part, table: OpenTable, settings: Mapping[str, Any]) -> None:
    """Add to the annotations of a `part` that was read from `table`."""
    if "annotations" in settings:
        _join_sheet(part, table, settings)
    implied = {
        "variable label": [table.source.variable_labels.get(name, "") for name in part.numeric],
        "rank": [rank_of(name) for name in part.numeric],
    }
    for name, cells in implied.items():
        if any(cells):
            part.annotations.setdefault(name, cells)


def _join_sheet(part: Part, table: OpenTable, settings: Mapping[str, Any]) -> None:
    spelled = dict(zip(table.names, table.layout.names, strict=True))  # a repeated name, before it was numbered
    features = [spelled[name] or name for name in part.numeric]
    path = settings["annotations"]["source"]
    defaults = {"encoding": settings["read"]["encoding"], "header": True, "repeated_features": "keep"}
    try:
        columns, _, sha256 = read_sheet(path, defaults | settings["annotations"]["read"], [], features[:NAMES_SOUGHT])
        key = _key_column(columns, features)
    except Refusal as refusal:
        raise Refusal(f"In the annotation sheet {path}: {refusal}") from None
    rows: dict[str, list[int]] = defaultdict(list)
    for row, name in enumerate(columns.pop(key).to_pylist()):
        rows[name].append(row)
    shown = _shown_columns(list(columns), settings)
    for heading in shown:
        cells = columns[heading].to_pylist()
        name = f"{heading} (sheet)" if heading in part.annotations else heading
        part.annotations[name] = [_joined([cells[row] for row in rows.get(feature, [])]) for feature in features]
    part.origin |= {"annotations": f"{path}, joined on {quoted(key)}", "annotations sha256": sha256}
    has_numbers = part.census.numbers > 0
    lacking = [name for name, counts in zip(features, has_numbers, strict=True) if counts and name not in rows]
    part.remarks = replace(
        part.remarks,
        annotation_sheet=str(path),
        unannotated=lacking,
        annotations_offered=len(columns),
        annotations_kept=len(shown),
    )


def _key_column(columns: Mapping[str, pa.Array], features: Sequence[str]) -> str:
    """The first of the columns that hold the most of the features' names."""
    names = pa.array(features, pa.string())
    matches = {heading: pc.is_in(names, cells).true_count for heading, cells in columns.items()}
    key = max(matches, key=matches.__getitem__)
    if not matches[key]:
        raise Refusal(
            f"No column holds the features' names, such as {listing(features[:3])}. The columns are "
            f"{listing(columns)}. Add one with those names, or check `read.transpose` and `annotations.read`."
        )
    return key


def _shown_columns(headings: list[str], settings: Mapping[str, Any]) -> list[str]:
    """The first few, and those that `filter` reads."""
    names = Names(headings)
    filtered = {names.find(name) for name in filtered_annotations(settings)}
    return [name for at, name in enumerate(headings) if at < limits.ANNOTATION_COLUMNS or at in filtered]


def _joined(cells: Sequence[str]) -> str:
    """A feature may have several rows, as a probe of two genes has."""
    return SEVERAL.join(cell[:CELL_LENGTH] for cell in dict.fromkeys(cells) if cell)


def lineage_of(name: str) -> tuple[str, ...]:
    """Return the taxa in a name such as k__Bacteria|p__Firmicutes, widest first, or () if it is no lineage."""
    return tuple(JOINT.split(name)) if PREFIX.match(name) else ()


def rank_of(name: str) -> str:
    """Return the last rank of a lineage, such as "species", or "" if the name is no lineage."""
    lineage = lineage_of(name)
    return RANKS[lineage[-1][0]] if lineage else ""
