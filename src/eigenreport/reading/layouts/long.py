"""A table with one measurement a row, gathered so that each sample is one row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.config.settings import as_list, filtered_annotations, named_columns
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import Grid, Layout, Origins, Places, Source, mask_of
from eigenreport.reading.cells.numbers import as_number, looks_numeric, plain_word
from eigenreport.reading.layouts.footnotes import rows_of
from eigenreport.reading.layouts.header import find_layout
from eigenreport.reading.layouts.units import UNIT_HEADING, are_units, plain_unit
from eigenreport.reading.names import Names, with_default_names
from eigenreport.reading.remarks import Remarks

ROLES = ("sample", "feature", "value")
NO_SAMPLE = ("", "NA", "#N/A")
NAME_JOINT = " / "
BLOCK_CELLS = 2_000_000


class RepeatedMeasurements(Refusal):
    """A sample has several rows for one feature, and `read.repeated_features` does not say what to do."""

    def __init__(self, example: str) -> None:
        super().__init__(
            f"{example} If these are replicates, set `read.repeated_features: mean`, or sum or keep. If another column "
            "tells them apart, such as a visit, list it too under `read.long.sample` or `read.long.feature`."
        )
        self.example = example


class Conflict(NamedTuple):
    """A cell that differs from an earlier one of the same sample or feature."""

    code: int
    line: int
    cell: str
    earlier: str


class _Levels:
    """The samples or the features, in order of appearance, and the columns that are constant within each."""

    def __init__(self, key_columns: Sequence[int], other_columns: Sequence[int], units: Sequence[int] = ()) -> None:
        self.key_columns = key_columns
        self.units = {at: {"": ""} for at in units}  # each unit's first spelling, by column
        self.codes: dict[str, int] = {}
        self.constant = {at: np.empty(0, object) for at in other_columns}
        self.conflicts: dict[int, Conflict] = {}

    def add(self, grid: Grid) -> Array:
        """Take in a block, and return its rows' codes."""
        parts = [grid.names(at) for at in self.key_columns]
        encoded = pc.binary_join_element_wise(*parts, NAME_JOINT).dictionary_encode()
        known = [self.codes.setdefault(name, len(self.codes)) for name in encoded.dictionary.to_pylist()]
        codes = np.array(known, np.int32)[encoded.indices.to_numpy()]
        for at in list(self.constant):
            self._compare(at, grid, codes)
        return codes

    def alike(self) -> list[str]:
        """Return the names that differ from another only in case."""
        spellings = Counter(name.casefold() for name in self.codes)
        return sorted((name for name in self.codes if spellings[name.casefold()] > 1), key=str.casefold)

    def _compare(self, at: int, grid: Grid, codes: Array) -> None:
        """An empty cell contradicts nothing, since a class is often written only once."""
        encoded = grid.names(at).dictionary_encode()
        texts = encoded.dictionary.to_pylist()
        if at in self.units:
            texts = [self.units[at].setdefault(plain_unit(text), text) for text in texts]
        cells = np.array(texts, object)[encoded.indices.to_numpy()]
        known = np.append(self.constant[at], np.full(len(self.codes) - len(self.constant[at]), "", object))
        is_filled = cells != ""
        news = np.flatnonzero(is_filled & (known[codes] == ""))
        new_codes, first = np.unique(codes[news], return_index=True)
        known[new_codes] = cells[news[first]]
        differs = is_filled & (known[codes] != cells)
        self.constant[at] = known
        if differs.any():
            row = int(differs.argmax())
            self.conflicts[at] = Conflict(codes[row], grid.lines[row], cells[row], known[codes[row]])
            del self.constant[at]


class Long(Source):
    """Another source, whose rows are gathered by sample.

    The values stay as they are written, for the reader to parse. Repeats of one sample and feature become further
    columns of that name, which the reader joins as it does in any table.
    """

    def __init__(self, source: Source, settings: Mapping[str, Any]) -> None:
        wanted = _wanted_columns(settings)
        layout = find_layout(source, settings, [name for name in wanted["feature"] if isinstance(name, str)])
        headings = with_default_names(layout.names)
        names = Names(headings)
        roles = {role: [names.locate(name, f"read.long.{role}") for name in wanted[role]] for role in ROLES}
        _refuse_shared_columns(roles, headings)
        (value_column,) = roles["value"]
        others = [at for at in range(layout.required) if at != value_column]
        self._unit, self._headings = source.places.unit, headings
        self._samples = _Levels(roles["sample"], [at for at in others if [at] != roles["sample"]])
        ignored = {names.find(name) for name in settings.get("ignore", []) if isinstance(name, str)}
        units = [at for at in _possible_units(source, layout) if at not in ignored]
        self._features = _Levels(roles["feature"], [at for at in others if [at] != roles["feature"]], units)
        conditions = settings["read"]["long"].get("drop", {})
        self._unwanted = {names.locate(name, "read.long.drop"): as_list(cells) for name, cells in conditions.items()}
        self._dropped = 0

        samples, features, lines = self._collect(source, layout, value_column)
        self._refuse_mixed_units()
        self._refuse_varying(settings)
        repeats = _repeat_numbers(samples, features)
        if "repeated_features" not in settings["read"] and repeats.any():
            raise self._repeated(samples, features, lines, int(repeats.argmax()))
        column_features = self._arrange(samples, features, repeats)

        self.id_name = NAME_JOINT.join(headings[at] for at in roles["sample"])
        self._name_columns(self.id_name, column_features, settings)
        self._starts = lines[np.unique(samples, return_index=True)[1]]
        cell_lines = np.append(lines, np.int32(0))[self._cells]
        self.places = Places(self._unit, {}, Origins(headings[value_column], [], self._starts, cell_lines))
        self.head = self._block(0, 5).leading_records()
        self.ignored = [name for name in settings.get("ignore", []) if self._is_left_behind(name)]
        self._describe(source, layout, roles)

    def _collect(self, source: Source, layout: Layout, value_column: int) -> tuple[Array, Array, Array]:
        """Pass through the file once. Keep its values, and return each one's sample, feature and line."""
        samples, features, lines, values = [], [], [], []
        nameless: list[Array] = []
        for block in rows_of(source, layout):
            is_dropped, is_named = self._is_dropped(block), self._is_named(block)
            self._dropped += int(is_dropped.sum())
            nameless.append(block.lines[~is_named & ~is_dropped])
            if not (is_read := is_named & ~is_dropped).any():
                continue
            grid = block if is_read.all() else block.where(is_read)
            samples.append(self._samples.add(grid))
            features.append(self._features.add(grid))
            lines.append(grid.lines.astype(np.int32))
            values.append(grid.columns[value_column])
            _refuse_too_large(max(sum(map(len, lines)), len(self._samples.codes) * len(self._features.codes)))
        if not values:
            raise Refusal("No row has both a sample and a feature, or `drop` leaves out all. Check `read.long`.")
        if len(left_out := np.concatenate(nameless)):
            self.remarks = Remarks(nameless=len(left_out), first_nameless=int(left_out[0]))
        gap = pa.array([""]) if pa.types.is_string(values[0].type) else pa.nulls(1, values[0].type)
        self._values = pa.concat_arrays([*values, gap])
        return np.concatenate(samples), np.concatenate(features), np.concatenate(lines)

    def _is_dropped(self, grid: Grid) -> Array:
        """Which rows meet a condition of `read.long.drop`. Case does not count, as a workbook makes TRUE of true."""
        is_dropped = np.zeros(len(grid.lines), bool)
        for at, values in self._unwanted.items():
            words, numbers = set(map(plain_word, values)), set(map(as_number, filter(looks_numeric, values)))
            if at in (*self._samples.key_columns, *self._features.key_columns):  # 01 and 1 may be two samples
                numbers = set()
            coded = grid.text(at).dictionary_encode()
            meets = [plain_word(cell) in words or as_number(cell) in numbers for cell in coded.dictionary.to_pylist()]
            is_dropped |= np.array(meets, bool)[coded.indices.to_numpy()]
        return is_dropped

    def _refuse_mixed_units(self) -> None:
        for at in sorted(self._features.units.keys() & self._features.conflicts.keys()):
            conflict, name = self._features.conflicts[at], self._headings[at]
            # A "unit" that is constant within each sample may be a hospital's.
            if are_units(self._features.units[at]) or (UNIT_HEADING.fullmatch(name) and at in self._samples.conflicts):
                raise Refusal(
                    f"{quoted(list(self._features.codes)[conflict.code])} is in {quoted(conflict.earlier)} and, on "
                    f"{self._unit} {conflict.line}, in {quoted(conflict.cell)}. Convert its values to one unit. If "
                    f"the column {quoted(name)} does not change what the values mean, add it to `ignore`."
                )

    def _is_named(self, grid: Grid) -> Array:
        """Which rows have a sample and a feature. `NA` is no sample, but it may be sodium."""
        lacks_sample = [mask_of(pc.is_in(grid.text(at), pa.array(NO_SAMPLE))) for at in self._samples.key_columns]
        lacks_feature = [mask_of(pc.equal(grid.text(at), "")) for at in self._features.key_columns]
        return np.asarray(~np.all(lacks_sample, axis=0) & ~np.all(lacks_feature, axis=0))

    def _refuse_varying(self, settings: Mapping[str, Any]) -> None:
        """A column that a setting names must have one value for each sample or, in a filter, for each feature."""
        for name in _sample_columns_named(settings):
            if isinstance(name, int):
                raise Refusal(f"With `read.long`, give columns by name. The config asks for column {name}.")
            self._refuse_conflict(name, self._samples, "sample")
        for name in filtered_annotations(settings):
            self._refuse_conflict(name, self._features, "feature")

    def _refuse_conflict(self, name: str, levels: _Levels, role: str) -> None:
        position = Names(self._headings).find(name)
        if position is None or position not in levels.conflicts:
            return
        conflict = levels.conflicts[position]
        raise Refusal(
            f"Column {quoted(name)} must have one value for each {role}, but "
            f"{quoted(list(levels.codes)[conflict.code])} has {quoted(conflict.earlier)} and, on {self._unit} "
            f"{conflict.line}, {quoted(conflict.cell)}. Correct the cell or, if these are two {role}s, list this "
            f"column too under `read.long.{role}`."
        )

    def _repeated(self, samples: Array, features: Array, lines: Array, row: int) -> RepeatedMeasurements:
        first, second = lines[(samples == samples[row]) & (features == features[row])][:2]
        sample, feature = list(self._samples.codes)[samples[row]], list(self._features.codes)[features[row]]
        return RepeatedMeasurements(
            f"The sample {quoted(sample)} has {quoted(feature)} more than once ({self._unit}s {first} and {second})."
        )

    def _arrange(self, samples: Array, features: Array, repeats: Array) -> Array:
        """Note which value goes into each cell, and return each column's feature."""
        widths = np.zeros(len(self._features.codes), np.int32)
        np.maximum.at(widths, features, repeats + 1)
        shape = len(self._samples.codes), int(widths.sum())
        _refuse_too_large(shape[0] * shape[1])
        first_columns = (np.cumsum(widths) - widths).astype(np.int32)
        self._cells = np.full(shape, len(samples), np.int32)  # the last of the values is a gap
        self._cells[samples, first_columns[features] + repeats] = np.arange(len(samples), dtype=np.int32)
        return np.repeat(np.arange(len(widths)), widths)

    def _name_columns(self, id_name: str, column_features: Array, settings: Mapping[str, Any]) -> None:
        """The id comes first, then the features, then the metadata."""
        if id_name in self._features.codes:
            raise Refusal(f"{quoted(id_name)} is both the samples' column and a feature. Rename the column.")
        metadata = {self._headings[at]: cells for at, cells in self._samples.constant.items()}
        metadata = {name: cells for name, cells in metadata.items() if name not in {id_name, *self._features.codes}}
        self._ids = pa.array(list(self._samples.codes), pa.string())
        self._metadata = [pa.array(cells, pa.string()) for cells in metadata.values()]
        self.metadata_names = list(metadata)
        feature_names = np.array(list(self._features.codes), object)[column_features]
        self.own_names = [id_name, *feature_names, *metadata]

        described = self._features.constant
        filtered = map(Names(self._headings).find, filtered_annotations(settings))
        telling = [at for at, cells in described.items() if len(set(cells)) > 1][: limits.ANNOTATION_COLUMNS]
        self.annotations = {
            self._headings[at]: [cell[: limits.ANNOTATION_LENGTH] for cell in described[at][column_features]]
            for at in sorted({*telling, *(at for at in filtered if at is not None and at in described)})
        }

    def _is_left_behind(self, name: str | int) -> bool:
        """Whether this is a column of the file that the gathered table does not have."""
        if isinstance(name, int):
            return False
        return Names(self._headings).find(name) is not None and Names(self.own_names or []).find(name) is None

    def _describe(self, source: Source, layout: Layout, roles: Mapping[str, Sequence[int]]) -> None:
        spelled = [f"{role} {listing(self._headings[at] for at in columns)}" for role, columns in roles.items()]
        self.description = source.description | {"long table": ", ".join(spelled)}
        if self._unwanted:
            self.description["left out by read.long.drop"] = plural(self._dropped, self._unit)
        varying = set(self._samples.conflicts).intersection(self._features.conflicts)
        if varying:
            self.description["columns not read"] = listing(self._headings[at] for at in sorted(varying))
        alike = {"samples": self._samples.alike(), "features": self._features.alike()}
        alike = {role: names for role, names in alike.items() if names}
        self.remarks = replace(self.remarks, subheadings=layout.subheadings, footnotes=source.footnotes, alike=alike)

    def _block(self, start: int, stop: int) -> Grid:
        cells = self._cells[start:stop]
        height, width = cells.shape
        values = self._values.take(cells.T.ravel())
        features = (values.slice(column * height, height) for column in range(width))
        metadata = (column[start:stop] for column in self._metadata)
        return Grid([self._ids[start:stop], *features, *metadata], self._starts[start:stop].astype(int))

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield the samples as rows, in blocks."""
        step = max(1, BLOCK_CELLS // len(layout.names))
        return (self._block(start, start + step) for start in range(0, len(self._ids), step))


def _wanted_columns(settings: Mapping[str, Any]) -> dict[str, list[str | int]]:
    read = settings["read"]
    if read["transpose"]:
        raise Refusal("`read.long` and `read.transpose` are two different shapes. Remove one.")
    for role in ROLES:
        if role not in read["long"]:
            raise Refusal(f"A long table needs the column of the {role}s. Set `read.long.{role}`.")
    return {role: as_list(read["long"][role]) for role in ROLES}


def _possible_units(source: Source, layout: Layout) -> Iterator[int]:
    """The columns whose heading, or one of whose leading cells, speaks of a unit."""
    rows = [record.cells for record in source.rows_from(layout.start)]
    for at, name in enumerate(layout.names):
        if UNIT_HEADING.fullmatch(name) or any(are_units(row[at : at + 1]) for row in rows):
            yield at


def _refuse_shared_columns(roles: Mapping[str, Sequence[int]], headings: Sequence[str]) -> None:
    used = Counter(at for columns in roles.values() for at in columns)
    for at, times in used.items():
        if times > 1:
            raise Refusal(f"`read.long` names {quoted(headings[at])} twice. Give each key a column of its own.")
        if headings.count(headings[at]) > 1:
            raise Refusal(f"Several columns are called {quoted(headings[at])}, which `read.long` names. Rename one.")


def _sample_columns_named(settings: Mapping[str, Any]) -> list[str | int]:
    keys = [settings.get("label"), settings.get("id"), settings.get("validation", {}).get("group")]
    return [*(name for key in keys for name in as_list(key)), *settings.get("split", {}), *named_columns(settings)]


def _refuse_too_large(cells: int) -> None:
    if cells > limits.LONG_CELLS:
        raise Refusal(
            f"A long table may have {limits.LONG_CELLS:,} rows, and as many samples times features. Check "
            "`read.long`, or save the table with one row for each sample."
        )


def _repeat_numbers(samples: Array, features: Array) -> Array:
    """For each row, how many earlier rows have its sample and feature."""
    pairs = pd.Series(samples * np.int32(features.max() + 1) + features)  # the limit on cells keeps this in 32 bits
    repeats = np.zeros(len(pairs), np.int32)
    again = pairs[pairs.duplicated()]  # grouping all rows would take twice the memory
    repeats[again.index] = again.groupby(again, sort=False).cumcount() + 1
    return repeats
