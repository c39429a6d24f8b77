"""Opening a file of any format as a table with named columns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.reading.cells.grid import Grid, Layout, Places, Source
from eigenreport.reading.cells.numbers import looks_numeric
from eigenreport.reading.formats.detection import open_source
from eigenreport.reading.formats.frames import FrameTable
from eigenreport.reading.layouts.footnotes import rows_of
from eigenreport.reading.layouts.header import could_name_rows, describe, find_layout
from eigenreport.reading.layouts.long import Long
from eigenreport.reading.layouts.sample_file import SampleFile, as_sample_file, stem_of
from eigenreport.reading.layouts.transposed import TRANSPOSED_ONLY, Transposed
from eigenreport.reading.names import with_default_names
from eigenreport.reading.programs import Headings, known_programs, recognised
from eigenreport.reading.remarks import Remarks, skipped_lines


class RepeatedFeatures(Refusal):
    """Several features have one name, and `read.repeated_features` does not say what to do."""

    def __init__(self, example: str, names: Sequence[str], may_be_data: bool = False) -> None:
        """If it `may_be_data`, the row that was taken for the header repeats only numbers."""
        super().__init__(
            f"{example} If they are features, set `read.repeated_features: keep` to number them, or to sum or mean."
        )
        self.names, self.may_be_data = names, may_be_data


@dataclass(frozen=True)
class OpenTable:
    """A source whose header has been found."""

    source: Source
    layout: Layout
    names: list[str]  # with column_N where the file gives none
    places: Places
    row_names: bool  # whether the first column names the rows
    repeats: dict[int, list[int]] = field(default_factory=dict)  # further columns that have a column's name
    program: str = ""  # that wrote the file, if we know it

    def grids(self) -> Iterator[Grid]:
        """Yield the data rows, in blocks."""
        # A blank line of a file is no row, but an empty row of a data frame is one.
        blocks = rows_of(self.source, self.layout) if self.source.description else self.source.grids(self.layout)
        # The next block is split into cells while the caller works on this one.
        with ThreadPoolExecutor(1) as pool:
            ahead = pool.submit(next, blocks, None)
            while block := ahead.result():
                ahead = pool.submit(next, blocks, None)
                yield block

    @property
    def remarks(self) -> Remarks:
        """Return what reading the rows has noticed, such as the lines that were skipped."""
        own = self.source.remarks  # a source that turns another has noted that one's lines
        footnotes = own.footnotes if isinstance(self.source, Transposed | Long) else self.source.footnotes
        subheadings = own.subheadings or self.layout.subheadings
        return replace(own, unit=self.places.unit, subheadings=subheadings, footnotes=footnotes)

    @property
    def description(self) -> dict[str, str]:
        """Say how the file was read, for the report."""
        described, layout = dict(self.source.description), self.layout
        if self.program:
            described = {"program": known_programs()[self.program].name, **described}
        if layout.header != 0:
            described["header"] = self.places.row(layout.header) if layout.header else "none"
        if layout.titles:
            described["skipped as titles"] = ", ".join(map(self.places.row, layout.titles))
        skipped = {} if isinstance(self.source, Long) else skipped_lines(self.remarks)
        return described | {f"skipped as {kind}": lines for kind, lines in skipped.items()}

    @property
    def how_read(self) -> str:
        """Say how the file was read, in a bracket that can end a refusal."""
        header = "" if self.layout.header is not None else "; no header found, so see `columns`"
        return f" (Read as {describe(self.source)}{header}.)" if self.source.description else ""


def open_table(
    path: Path, settings: Mapping[str, Any], sought: Sequence[str], sheet_ids: Collection[str] = ()
) -> OpenTable:
    """Open a file as a table with named columns. `sought` are names that would mark a row as the header."""
    return table_of(open_source(path, settings["read"], sought), path, settings, sought, sheet_ids)


def table_of(
    source: Source, path: Path, settings: Mapping[str, Any], sought: Sequence[str], sheet_ids: Collection[str]
) -> OpenTable:
    """Turn the `source` at `path` so that samples are rows, and find its header."""
    read = settings["read"]
    headings = Headings.of(source)
    program = recognised(headings)
    if read["transpose"] and settings.get("several_files"):
        source = as_sample_file(source, stem_of(path.name), settings, sheet_ids)
        if isinstance(source, SampleFile):  # it has found its own header
            settings = {**settings, "read": {**read, "header": True}}
    if read.get("long"):
        source = Long(source, _with_flags(settings, program, headings))
        settings = {key: value for key, value in settings.items() if key != "columns"}  # those were the file's
    elif read["transpose"] or source.features_in_rows:
        source = Transposed(source, _with_flags(settings, program, headings), sought)
    elif misplaced := [key for key in TRANSPOSED_ONLY if key in read]:
        raise Refusal(f"`read.{misplaced[0]}` is for samples in columns. Set `read.transpose: true` too.")
    layout = find_layout(source, settings, sought)
    if len(layout.names) > limits.FEATURES + limits.METADATA_COLUMNS:
        raise Refusal(
            f"The table has {len(layout.names):,} columns; the limit is {limits.FEATURES:,} features. "
            "Filter the features first, or check `read.transpose`."
        )
    names = with_default_names(layout.names)
    if "repeated_features" not in read:
        _refuse_repeats(names, source, layout)
    names, repeats = _numbered(names)
    places = source.places
    if isinstance(source, Long):
        features = names[1 : 1 + places.origins.lines.shape[1]]
        places = replace(places, origins=replace(places.origins, features=features))
    if isinstance(source, Transposed):
        places = Places(places.unit, dict(zip(names, source.lines, strict=True)))
        row_names = could_name_rows(source.ids) or not any(map(looks_numeric, source.ids))
    else:
        unnamed = layout.header is not None and layout.names[0] in ("", "Unnamed: 0", "...1")
        row_names = unnamed and all(record.cells[0] for record in source.rows_from(layout.start))
    return OpenTable(source, layout, names, places, row_names, repeats, program)


def _with_flags(settings: Mapping[str, Any], program: str, headings: Headings) -> Mapping[str, Any]:
    """Settings under which a program's flags, such as for contaminants, are read wherever their columns stand."""
    if not program:
        return settings
    flags = dict.fromkeys(map(headings.spelled, known_programs()[program].filtered_columns), ())
    given = settings.get("filter", {})
    return {**settings, "filter": {**given, "drop": {**flags, **given.get("drop", {})}}}


def open_frame(frame: pd.DataFrame, features: Sequence[int] = (), decimal: str = ".") -> OpenTable:
    """Open a data frame as a table, whose columns at the positions `features` will be read as numbers."""
    source = FrameTable(frame, features, decimal)
    names = source.own_names or []
    if (repeated := pd.Index(names).duplicated()).any():
        raise Refusal(f"The table repeats the column {listing(pd.Index(names)[repeated])}. Rename one.")
    return OpenTable(source, Layout(names, 1, len(names), header=0), names, source.places, row_names=False)


def _refuse_repeats(names: list[str], source: Source, layout: Layout) -> None:
    if not (repeated := [name for name, times in Counter(names).items() if times > 1]):
        return
    if isinstance(source, Transposed):
        lines = [line for name, line in zip(names, source.lines, strict=True) if name == repeated[0]]
        see = f"see {source.places.unit}s {lines[0]} and {lines[1]}"
        raise RepeatedFeatures(f"{source.names_from} repeats {listing(repeated)} ({see}).", repeated)
    where = f"The header on {source.places.row(layout.header)}" if layout.header else "The header"
    example = f"{where} repeats {listing(repeated)}. If this row is data, set `read.header: false`."
    raise RepeatedFeatures(example, repeated, all(map(looks_numeric, repeated)))


def _numbered(names: list[str]) -> tuple[list[str], dict[int, list[int]]]:
    """Names such as "a", "a (2)", and for the first of each repeated name the positions of the others."""
    first: dict[str, int] = {}
    taken, repeats, numbered = set(names), defaultdict(list), list(names)
    for at, name in enumerate(names):
        if first.setdefault(name, at) != at:
            repeats[first[name]].append(at)
            numbers = count(len(repeats[first[name]]) + 1)
            numbered[at] = next(own for number in numbers if (own := f"{name} ({number})") not in taken)
            taken.add(numbered[at])
    return numbered, dict(repeats)
