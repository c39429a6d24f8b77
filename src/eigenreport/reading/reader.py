"""Parsing a file, once, into a typed columnar part."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.methods.blocks import Array
from eigenreport.reading.annotations import annotate, own_annotations
from eigenreport.reading.candidates import Candidates
from eigenreport.reading.cells.grid import Grid, tidy
from eigenreport.reading.cells.levels import LevelCoder, refuse_too_many_classes
from eigenreport.reading.cells.notation import Notation
from eigenreport.reading.cells.numbers import NOTATION, NumberFormat
from eigenreport.reading.cells.strays import Strays, stray_refusal
from eigenreport.reading.columns import Columns
from eigenreport.reading.fetch import verified_checksum
from eigenreport.reading.formats.frames import FrameTable
from eigenreport.reading.layouts.header import could_name_rows
from eigenreport.reading.layouts.long import Long
from eigenreport.reading.opening import open_table
from eigenreport.reading.part import Census, Part, Store, batch_of
from eigenreport.reading.remarks import Remarks
from eigenreport.reading.roles import Roles, assign_roles, sought_names
from eigenreport.reading.sheets import SampleSheet


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Start any refusal with the file that it is about."""
    try:
        yield
    except Refusal as refusal:
        refusal.args = (f"{source}: {refusal}",)
        raise


def sample_sheet(settings: Mapping[str, Any]) -> SampleSheet | None:
    """Read the dataset's sample sheet, if it has one."""
    return SampleSheet(settings["samples"], settings["read"], sought_names(settings)) if "samples" in settings else None


def read_part(
    path: Path,
    source: str,
    settings: Mapping[str, Any],
    target: Store,
    sha256: str = "",
    sheet: SampleSheet | None = None,
) -> Part:
    """Read `path`, which the config calls `source`, into `target`. A known `sha256` or `sheet` saves a pass.

    Stray values and ids that the sample sheet lacks are left for `validate`, which knows the rows that are removed.
    """
    with naming(source):
        sheet = sheet or sample_sheet(settings)
        table = open_table(path, settings, sought_names(settings), sheet.ids if sheet else ())
        sha256 = verified_checksum(path, settings.get("sha256"), "The file", sha256)
        if sheet:
            sheet.may_lack_rows = True
        part = convert(assign_roles(Columns(table, sheet), settings), settings["read"], target, keeps_strays=True)
        annotate(part, table, settings)
    part.origin = {"source": source, "sha256": sha256, **part.origin}
    if sheet:
        part.origin |= {"sample sheet": sheet.path, "sample sheet sha256": sheet.sha256}
    return part


def convert(
    roles: Roles, read: Mapping[str, Any], target: Store, strict: bool = True, keeps_strays: bool = False
) -> Part:
    """Parse all rows of a table into `target`. If `strict`, `read` may name only columns that the table has.

    Text among a feature's numbers is refused or, if it `keeps_strays`, noted in the part.
    """

    def write(percentages: Sequence[int] = (), text: set[int] | None = None) -> _Pass:
        current = _Pass(roles, read, strict, Candidates(roles, read, strict, percentages, text))
        target.write(current.batches())
        return current

    done = write()
    if percentages := done.percentage_columns():
        done = write(percentages)
    spoilt, table = done.spoilt_columns(), roles.columns.table
    if spoilt and (not keeps_strays or sum(strays.count for strays in spoilt.values()) > limits.STRAY_CELLS):
        possible_header = table.layout.start if table.layout.header is None else None
        raise stray_refusal(list(spoilt.values()), table.places, done.notation(), possible_header)
    text = set(done.candidates.strays).difference(spoilt)
    if spoilt or text != done.text:  # the first block did not show which columns are text
        done = write(percentages, text)
    return _part_of(done)


class _Pass:
    """One pass through a table's rows, and what it counts on the way."""

    census: Census  # of the candidates, and then the categorical columns

    def __init__(self, roles: Roles, read: Mapping[str, Any], strict: bool, candidates: Candidates) -> None:
        self.roles, self.read, self.candidates = roles, read, candidates
        self.rows, self.labels = 0, Counter[str]()
        self.named = {*roles.named.values(), *roles.label_parts}
        self.coders: dict[int, LevelCoder] = {}  # by position among the table's columns
        for markers, group in roles.columns.marker_groups(roles.categorical, read, strict).items():
            gaps = set(NumberFormat.of({**read, "missing_values": markers}).markers)
            for column in (roles.categorical[at] for at in group):
                self.coders[column] = LevelCoder(roles.columns.names[column], gaps)

    def batches(self) -> Iterator[pa.RecordBatch]:
        """Yield the rows as they are stored."""
        for grid in self.roles.columns.table.grids():
            numbers = self.candidates.parse(grid)
            if not self.rows:
                self._sort_columns()
                self.formats = {at: self._format_of(at, grid) for at in self.roles.named.values()}
            yield self._batch(self.roles.columns.widened(grid, self.roles.keys.get("id")), numbers)
        if not self.rows:
            raise Refusal("The table has no rows.")
        self.roles.columns.refuse_unfitted_splits()

    def _sort_columns(self) -> None:
        """Decide which columns are stored as numbers. Unless an earlier pass knows better, the first block tells."""
        candidates = self.candidates
        self.text = set(candidates.strays) if candidates.text is None else candidates.text
        self.numeric = [at for at in range(len(candidates.columns) + len(self.coders)) if at not in self.text]
        self.others = [*sorted(candidates.columns[at] for at in self.text), *self.roles.metadata]
        self.metadata = [
            at for order, at in enumerate(self.others) if order < limits.METADATA_COLUMNS or at in self.named
        ]

    def _format_of(self, at: int, grid: Grid) -> dict[str, Any]:
        """How to read a column's stored text as numbers. What came as a number is stored with a point."""
        columns = self.roles.columns
        read = columns.sheet.read if columns.sheet and 0 <= at - columns.width < len(columns.sheet.names) else self.read
        is_typed = at < columns.width and not pa.types.is_string(grid.columns[at].type)
        if isinstance(source := columns.table.source, FrameTable) and at < source.frame.shape[1]:
            is_typed = source.frame.dtypes.iloc[at].kind in "iuf"
        (markers,) = columns.marker_groups([at], read, strict=False)
        written = {"decimal": "."} if is_typed else {key: read[key] for key in NOTATION if key in read}
        return written | {"missing_values": list(markers)}

    def _batch(self, grid: Grid, numbers: Array) -> pa.RecordBatch:
        codes = [self.coders[at].codes(grid.names(at)) for at in self.roles.categorical]
        values = np.vstack([numbers, *codes]) if codes else numbers
        self.census = self.census.followed_by(Census.of(values)) if self.rows else Census.of(values)
        self.rows += len(grid.lines)
        keys = {key: grid.names(at) for key, at in self.roles.keys.items()}
        if "label" in keys:
            keys["label"] = self._counted(keys["label"])
        cells = [grid.names(at) if at in self.named else grid.text(at) for at in self.metadata]
        return batch_of(grid.lines, keys, cells, values[self.numeric].T if self.text else values.T)

    def _counted(self, labels: pa.Array) -> pa.Array:
        """Empty the labels that mark a gap, and count the classes."""
        columns, position = self.roles.columns, self.roles.keys["label"]
        markers = pa.array(map(tidy, columns.label_markers(position, self.read)), pa.string())
        labels = pc.if_else(pc.is_in(labels, markers), "", labels)
        self.labels.update({item["values"]: item["counts"] for item in labels.value_counts().to_pylist()})
        refuse_too_many_classes(self.labels, columns.names[position])
        return labels

    def spoilt_columns(self) -> dict[int, Strays]:
        """Return the strays of each candidate that is a measurement, and not a column of text."""
        return {
            at: replace(strays, has_numbers=bool(self.census.numbers[at]))
            for at, strays in self.candidates.strays.items()
            if self.roles.chosen or strays.spoil_numbers(self.census.numbers[at], self.census.whole[at])
        }

    def notation(self) -> Notation:
        """Judge how the table writes its numbers. A workbook stores its own without any marks."""
        is_workbook = self.roles.columns.table.description.get("format") == "workbook"
        return self.candidates.notation(self.spoilt_columns(), shows_marks=not is_workbook)

    def percentage_columns(self) -> list[int]:
        """Return the table's columns that are measurements in per cent."""
        return [
            self.candidates.parsed[position]
            for at, strays in self.spoilt_columns().items()
            if strays.are_percentages(self.census.numbers[at], self.census.high[at])
            for position in [at, *self.candidates.repeats.get(at, [])]
        ]


def _part_of(done: _Pass) -> Part:
    roles, candidates = done.roles, done.candidates
    table, names = roles.columns.table, roles.columns.names
    stored = [*candidates.columns, *roles.categorical]
    features = [stored[at] for at in done.numeric]
    # Another long table may have more repeats, so those that were joined do not count as columns.
    joined = set(candidates.absorbed) if isinstance(table.source, Long) else set()
    below_limit = zip(candidates.parsed, candidates.below_limit.tolist(), strict=True)
    return Part(
        rows=done.rows,
        columns=[name for at, name in enumerate(table.names[: table.layout.required]) if at not in joined],
        unnamed=[name for name, own in zip(table.names, table.layout.names, strict=True) if not own],
        headed=table.layout.header is not None,
        numeric=[names[at] for at in features],
        chosen=roles.chosen,
        census=done.census.of_columns(done.numeric),
        keys={key: names[at] for key, at in roles.keys.items()},
        metadata=[names[at] for at in done.metadata],
        left_out={names[at]: reason for at, reason in roles.left_out.items()},
        named={spelling: names[at] for spelling, at in roles.named.items()},
        label_parts=[names[at] for at in roles.label_parts],
        labels=dict(done.labels),
        below_limit={names[at]: count for at, count in below_limit if count},
        annotations=own_annotations(table, features),
        sheet_ids=roles.columns.sheet.ids if roles.columns.sheet else [],
        places=table.places,
        origin=table.description,
        remarks=_remarks_of(done),
        program=table.program,
        declared=dict(table.source.declared),
        words={candidates.strays[at].name: list(candidates.strays[at].first_lines) for at in sorted(done.text)},
        stray_cells=candidates.stray_cells,
        stray_lines=candidates.stray_lines,
        levels={names[at]: list(done.coders[at].code_of_level) for at in roles.categorical},
        repeats=[names[at] for at in candidates.absorbed],
        formats={names[at]: own for at, own in done.formats.items()},
        notation=done.notation(),
    )


def _remarks_of(done: _Pass) -> Remarks:
    columns, table, numbers = done.roles.columns, done.roles.columns.table, done.census.numbers
    mixed = {
        at: done.candidates.strays[at] for at in sorted(done.text) if numbers[at] or isinstance(table.source, Long)
    }
    first_cells = [record.cells[0] for record in table.source.rows_from(table.layout.start)] if table.row_names else []
    is_id = done.roles.keys.get("id") == 0 and table.row_names and not table.layout.names[0]
    return replace(
        table.remarks,
        mixed={own.name: (int(numbers[at]), list(own.first_lines)[:3]) for at, own in mixed.items()},
        misfits={template: list(cells)[:5] for template, cells in columns.misfits.items() if cells},
        percentages=[columns.names[at] for at in done.candidates.percentages],
        other_columns=len(done.others),
        doubtful_row_names=is_id and not could_name_rows(first_cells),
    )
