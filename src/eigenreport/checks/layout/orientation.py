"""Checks of whether a file's samples are its columns."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from eigenreport.base.spelling import listing, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.layout.forms import forms_of_files, forms_of_quantities, forms_with_ids
from eigenreport.checks.layout.preview import Preview, sample_ids
from eigenreport.checks.layout.programs import program_advice
from eigenreport.checks.layout.sample_columns import quantity_titles
from eigenreport.checks.observed import Observed
from eigenreport.reading.layouts.transposed import TRANSPOSED_ONLY
from eigenreport.reading.programs import Headings, known_programs
from eigenreport.reading.vocabulary import is_word, word_within


def known_layout(path: Path, typed: Mapping[str, Any], settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise what the program that wrote the file is known to need, unless the user has `typed` otherwise."""
    preview = Preview.of(path, settings)
    if preview.source.head:
        yield from program_advice(Headings.of(preview.source), preview.top.headings, sample_ids(settings), typed)


def orientation_advice(path: Path, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise that samples are columns or, if they are rows, which column has the sample sheet's ids."""
    if settings["read"]["transpose"] or "long" in settings["read"]:
        return
    table, ids = Preview.of(path, settings), sample_ids(settings)
    if not table.source.head or table.source.features_in_rows:
        return
    id_column = table.id_column(ids) if ids else None
    if id_column and "id" not in settings:
        yield Advice("This column has the sample sheet's ids.", {"id": table.headings[id_column] or id_column + 1})
    sign = next(_signs(table, settings, ids if id_column is None else []), None)
    if sign:
        yield Advice(f"{sign}, so samples are columns.", {"read": {"transpose": True}})


def _signs(table: Preview, settings: Mapping[str, Any], ids: Sequence[str]) -> Iterator[str]:
    """What shows that samples are columns, the surest first."""
    yield from (f"`read.{key}` is given" for key in TRANSPOSED_ONLY if key in settings["read"])
    label_is_column = any(label.casefold() in map(str.casefold, table.headings) for label in table.labels)
    has_quantity_title = any(word_within(title, "quantities") for title in quantity_titles(table))
    if has_quantity_title and _describes_features(table) and not label_is_column:
        yield "A quantity is the title of a run of columns"
    if "label" in settings and not (table.labels or ids):
        return  # a position, and so a column
    if table.label_row:
        yield f"{listing(table.labels)} names a row"
    if forms_with_ids(table.headings, ids):
        yield "The sample sheet's ids head the columns"
    if table.top.design:
        yield "Rows above the header describe the columns"
    if not (label_is_column or "samples" in settings or "id" in settings) and table.has_numbers:
        yield from _signs_in_words(table)


def _signs_in_words(table: Preview) -> Iterator[str]:
    """Where neither a label nor a sample sheet tells."""
    headings, names = table.headings, table.column(0)
    files = [name for name in headings if word_within(name, "run_files")]
    are_runs = all(re.search(r"[\d/\\]", name) for name in files)  # anxiety.raw is a score
    if forms_of_files(headings) and (are_runs or _describes_features(table)):
        yield "The headings name each sample's run"
    if forms_of_quantities(headings) and _describes_features(table):
        yield "The headings name a quantity for each sample"
    if table.labels:
        return
    if is_word(headings[0], "feature_ids"):
        yield f"The first column is {quoted(headings[0])}"
    if 2 * sum(is_word(name, "feature_codes") for name in names) > len(names):
        yield f"Rows have names such as {quoted(names[-1])}"
    masses = [name for name in headings[:50] if is_word(name, "mass_to_charge")]
    times = [name for name in headings[:50] if is_word(name, "retention")]
    if masses and times:
        yield f"Each row has its {quoted(masses[0])} and {quoted(times[0])}"


def _describes_features(table: Preview) -> bool:
    """Whether a leading column names features, or gives their masses. Protein may also be something measured."""
    rows = [record.cells[:30] for record in table.source.head[:5]]
    has_masses = any(is_word(cell, "mass_to_charge", "feature_ids") for row in rows for cell in row)
    named = {at for row in rows for at, cell in enumerate(row) if is_word(cell, "feature_names")}
    return has_masses or any(table.holds_text(at) for at in named if at < len(table.headings))


def features_as_rows(seen: Observed) -> Iterator[Advice]:
    """Find a table without a label that lies on its side: its rows are named like a program's own columns."""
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
