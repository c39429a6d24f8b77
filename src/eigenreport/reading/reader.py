"""Parsing a file, once, into a typed columnar part."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.methods.blocks import Array
from eigenreport.reading.annotations import annotate
from eigenreport.reading.cells.grid import Grid, tidy
from eigenreport.reading.cells.levels import LevelCoder, refuse_too_many_classes
from eigenreport.reading.cells.numbers import PER_CENT, NumberFormat
from eigenreport.reading.cells.strays import Strays, stray_refusal
from eigenreport.reading.columns import Columns
from eigenreport.reading.fetch import verified_checksum
from eigenreport.reading.layouts.header import could_name_rows
from eigenreport.reading.layouts.long import Long
from eigenreport.reading.layouts.transposed import Transposed
from eigenreport.reading.opening import open_table
from eigenreport.reading.part import Census, Part, Store, batch_of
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


def read_part(path: Path, source: str, settings: Mapping[str, Any], target: Store, sha256: str = "") -> Part:
    """Read `path`, which the config calls `source`, into `target`. A `sha256` that is known saves a pass.

    Stray values and ids that the sample sheet lacks are left for `validate`, which knows the rows that are removed.
    """
    with naming(source):
        sought = sought_names(settings)
        sheet = SampleSheet(settings["samples"], settings["read"], sought) if "samples" in settings else None
        table = open_table(path, settings, sought, sheet.ids if sheet else ())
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
    conversion = _Conversion(roles, read, strict)
    part = conversion.write(target, text=None)
    conversion.percentages = conversion.percentage_columns()
    if conversion.percentages:
        part = conversion.write(target, text=None)
    spoilt = conversion.spoilt_columns()
    if spoilt and (not keeps_strays or sum(strays.count for strays in spoilt.values()) > limits.STRAY_CELLS):
        layout = roles.columns.table.layout
        possible_header = layout.start if layout.header is None else None
        raise stray_refusal(list(spoilt.values()), roles.columns.table.places, read["decimal"], possible_header)
    text = set(conversion.strays).difference(spoilt)
    if spoilt or text != conversion.text:  # the first block did not show which columns are text
        part = conversion.write(target, text)
    return part


class _Conversion:
    def __init__(self, roles: Roles, read: Mapping[str, Any], strict: bool) -> None:
        self.roles, self.read, self.table, self.names = roles, read, roles.columns.table, roles.columns.names
        self.parsed, self.combined = _with_repeats(roles, read.get("repeated_features", "keep"))
        self.candidates = self.parsed[: len(self.parsed) - sum(map(len, self.combined.values()))]
        self.marker_groups = roles.columns.marker_groups(self.parsed, read, strict) if self.parsed else {}
        self.coders: dict[int, LevelCoder] = {}  # by position among the table's columns
        for markers, group in roles.columns.marker_groups(roles.categorical, read, strict).items():
            gaps = set(NumberFormat.of({**read, "missing_values": markers}).markers)
            for column in (roles.categorical[at] for at in group):
                self.coders[column] = LevelCoder(self.names[column], gaps)
        self.strays: dict[int, Strays] = {}  # by position among the candidates
        self.text: set[int] = set()
        self.percentages: list[int] = []  # the table's columns whose per cent signs are left off

    def spoilt_columns(self) -> dict[int, Strays]:
        """After a pass: the measurements that have stray values."""
        return {
            at: replace(strays, has_numbers=bool(self.census.numbers[at]))
            for at, strays in self.strays.items()
            if self.roles.chosen or strays.spoil_numbers(self.census.numbers[at], self.census.whole[at])
        }

    def percentage_columns(self) -> list[int]:
        """After a pass: the table's columns that are measurements in per cent."""
        return [
            column
            for at, strays in self.spoilt_columns().items()
            if strays.are_percentages(self.census.numbers[at], self.census.high[at])
            for column in [self.parsed[position] for position in [at, *self.combined.get(at, [])]]
        ]

    def write(self, target: Store, text: set[int] | None) -> Part:
        roles, candidates, self.strays, self.limits = self.roles, self.candidates, {}, np.zeros(len(self.parsed), int)
        self.stray_cells: dict[str, list[str]] = {}
        self.stray_lines: dict[str, list[int]] = {}
        parsed = ((grid, self._parse(grid, text)) for grid in self.table.grids())
        if (first := next(parsed, None)) is None:
            raise Refusal("The table has no rows.")
        self.text = set(self.strays) if text is None else text
        numeric = [at for at in range(len(candidates)) if at not in self.text]
        numeric += range(len(candidates), len(candidates) + len(roles.categorical))  # their codes come last
        described = [*sorted(candidates[at] for at in self.text), *roles.metadata]
        needed = {*roles.named.values(), *roles.label_parts}
        metadata = [at for order, at in enumerate(described) if order < limits.METADATA_COLUMNS or at in needed]
        census: Census | None = None
        labels, rows = Counter[str](), 0

        def batches() -> Iterator[pa.RecordBatch]:
            nonlocal census, rows
            for grid, numbers in chain([first], parsed):
                whole = roles.columns.widened(grid, roles.keys.get("id"))
                codes = [self.coders[at].codes(whole.names(at)) for at in roles.categorical]
                values = np.vstack([numbers, *codes]) if codes else numbers
                census = census.followed_by(Census.of(values)) if census else Census.of(values)
                rows += len(grid.lines)
                keys = {key: whole.names(at) for key, at in roles.keys.items()}
                if "label" in keys:
                    keys["label"] = self._counted(keys["label"], labels)
                cells = [whole.names(at) if at in needed else whole.text(at) for at in metadata]
                yield batch_of(grid.lines, keys, cells, values[numeric].T if self.text else values.T)

        target.write(batches())
        assert census is not None
        self.census: Census = census
        stored = [*candidates, *roles.categorical]
        features = [stored[at] for at in numeric]
        return Part(
            rows=rows,
            columns=self._columns(),
            unnamed=[name for name, own in zip(self.table.names, self.table.layout.names, strict=True) if not own],
            headed=self.table.layout.header is not None,
            numeric=[self.names[at] for at in features],
            chosen=roles.chosen,
            census=census.of_columns(numeric),
            keys={key: self.names[at] for key, at in roles.keys.items()},
            metadata=[self.names[at] for at in metadata],
            left_out={self.names[at]: reason for at, reason in roles.left_out.items()},
            named={spelling: self.names[at] for spelling, at in roles.named.items()},
            label_parts=[self.names[at] for at in roles.label_parts],
            labels=dict(labels),
            below_limit={self.names[self.parsed[at]]: int(self.limits[at]) for at in np.flatnonzero(self.limits)},
            annotations=self._annotations(features),
            sheet_ids=roles.columns.sheet.ids if roles.columns.sheet else [],
            places=self.table.places,
            origin=self.table.description,
            warnings=self._mixed_columns() + self._remarks(len(described)),
            program=self.table.program,
            declared=dict(self.table.source.declared),
            words={
                strays.name: list(strays.first_lines) for at, strays in sorted(self.strays.items()) if at in self.text
            },
            stray_cells=self.stray_cells,
            stray_lines=self.stray_lines,
            levels={self.names[at]: list(self.coders[at].code_of_level) for at in roles.categorical},
            repeats=[self.names[at] for at in self.parsed[len(candidates) :]],
        )

    def _columns(self) -> list[str]:
        """Without a long table's joined repeats, of which another file may have more."""
        names = self.table.names[: self.table.layout.required]
        joined = set(self.parsed[len(self.candidates) :]) if isinstance(self.table.source, Long) else set()
        return [name for at, name in enumerate(names) if at not in joined]

    def _parse(self, grid: Grid, text: set[int] | None) -> Array:
        """The candidates' values (p, n). Once the columns of `text` are known, the others' strays are noted."""
        grid = _without_per_cent_signs(grid, self.percentages)
        values = np.empty((0 if len(self.marker_groups) == 1 else len(self.parsed), len(grid.lines)))
        owner = {at: first for first, others in self.combined.items() for at in others}
        for markers, group in self.marker_groups.items():
            numbers = NumberFormat.of({**self.read, "missing_values": markers})
            found, stray, limited = numbers.parse([grid.columns[self.parsed[at]] for at in group], len(grid.lines))
            self.limits[group] += limited
            if len(self.marker_groups) == 1:
                values = found
            else:
                values[group] = found
            for row in np.flatnonzero(stray.any(axis=1)).tolist():
                at, column = group[row], self.parsed[group[row]]
                own = self.strays.setdefault(owner.get(at, at), Strays(self.names[column]))
                cells, lines = grid.text(column).filter(stray[row]), grid.lines[stray[row]]
                own.add(cells, lines)
                if text is not None and owner.get(at, at) not in text:
                    self.stray_cells.setdefault(own.name, []).extend(cells.to_pylist())
                    self.stray_lines.setdefault(own.name, []).extend(lines.tolist())
        for first, others in self.combined.items():
            same = np.ma.masked_invalid(values[[first, *others]])
            values[first] = (same.sum(axis=0) if self.read["repeated_features"] == "sum" else same.mean(axis=0)).filled(
                np.nan
            )
        return values[: len(self.candidates)]

    def _counted(self, labels: pa.Array, counts: Counter[str]) -> pa.Array:
        position = self.roles.keys["label"]
        markers = pa.array(map(tidy, self.roles.columns.label_markers(position, self.read)), pa.string())
        labels = pc.if_else(pc.is_in(labels, markers), "", labels)
        counts.update({item["values"]: item["counts"] for item in labels.value_counts().to_pylist()})
        refuse_too_many_classes(counts, self.names[position])
        return labels

    def _annotations(self, features: list[int]) -> dict[str, list[str]]:
        if not isinstance(source := self.table.source, Transposed | Long):
            return self._subheadings(features)
        return {
            name: [cells[at - 1] if 0 < at <= len(cells) else "" for at in features]
            for name, cells in source.annotations.items()
        }

    def _subheadings(self, features: list[int]) -> dict[str, list[str]]:
        """The rows below the header that have one name to the left of the features, and words above these."""
        annotations = {}
        for line, cells in self.table.source.head if features else []:
            if line in self.table.layout.subheadings:
                described = [at for at in features if at < len(cells) and cells[at]]
                names = [cell for cell in cells[: min(described, default=0)] if cell]
                if len(names) == 1 and not names[0].startswith("#"):
                    annotations[tidy(names[0])] = [tidy(cells[at]) if at < len(cells) else "" for at in features]
        return annotations

    def _mixed_columns(self) -> list[str]:
        return [
            f"Column {quoted(strays.name)} has {plural(self.census.numbers[at], 'number')} among text such as "
            f"{listing(list(strays.first_lines)[:3])}. It is kept as metadata, not as a feature."
            for at, strays in sorted(self.strays.items())
            if at in self.text and (self.census.numbers[at] or isinstance(self.table.source, Long))
        ]

    def _remarks(self, described: int) -> list[str]:
        table, remarks = self.table, self.roles.columns.split_warnings()
        remarks += [f"{kind.capitalize()}: {lines}." for kind, lines in table.skipped.items()]
        remarks += table.source.remarks
        if self.percentages:
            names = listing(self.names[at] for at in self.percentages)
            remarks.append(f"Read as numbers, without their per cent signs: {names}.")
        if described > limits.METADATA_COLUMNS:
            remarks.append(f"Only {limits.METADATA_COLUMNS} of {described:,} other columns are kept as metadata.")
        is_id = self.roles.keys.get("id") == 0 and table.row_names and not table.layout.names[0]
        if is_id and not could_name_rows([record.cells[0] for record in table.first_rows]):
            remarks.append("The unnamed first column is taken for row names. If it is a measurement, give it a name.")
        return remarks


def _without_per_cent_signs(grid: Grid, columns: list[int]) -> Grid:
    cells = list(grid.columns)
    for at in columns:
        cells[at] = pc.replace_substring_regex(grid.text(at), PER_CENT, r"\1")
    return replace(grid, columns=cells)


def _with_repeats(roles: Roles, how: str) -> tuple[list[int], dict[int, list[int]]]:
    """The columns to parse, with those that are summed or averaged into another last; and which go into which."""
    repeats = {} if how == "keep" else roles.columns.table.repeats
    absorbed = {at for others in repeats.values() for at in others}
    parsed, combined = [at for at in roles.candidates if at not in absorbed], {}
    for order, column in enumerate(list(parsed)):
        if others := repeats.get(column):
            combined[order] = list(range(len(parsed), len(parsed) + len(others)))
            parsed += others
    return parsed, combined
