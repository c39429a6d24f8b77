"""Second tables, read whole and as text, that describe the samples or the features."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, plural
from eigenreport.config.checking import checked_settings
from eigenreport.reading.cells.grid import Grid, Layout, Record, Source, head_of, padded
from eigenreport.reading.cells.numbers import NOTATION, overridden
from eigenreport.reading.fetch import local_copy
from eigenreport.reading.formats.delimited import DelimitedText
from eigenreport.reading.formats.detection import open_source
from eigenreport.reading.opening import table_of
from eigenreport.result_files.checksums import checksum

# The headings of the ids that QIIME 2 accepts. Other sheets use the common ones too, and their ids may start with #.
OWN_HEADINGS = {"#sampleid", "#sample id", "#otuid", "#otu id", "sample-id", "feature-id"}
COMMON_HEADINGS = {"id", "sampleid", "sample id", "sample_name", "featureid", "feature id"}
INSDC_MISSING = {"not applicable", "missing", "not collected", "not provided", "restricted access"}


class SampleSheet:
    """A table that describes the samples, as text. It is joined on its first column."""

    may_lack_rows = False  # whether an id without a row is left for `validate` to judge

    def __init__(self, samples: Mapping[str, Any], read: Mapping[str, Any], sought: Sequence[str]) -> None:
        """The sheet is written like the table, whose `read` this is, unless its own says otherwise."""
        path = samples["source"]
        self.path, self.transposed = path, read["transpose"]
        shared = {key: read[key] for key in (*NOTATION, "encoding", "missing_values") if key in read}
        self.read = overridden(shared | {"header": True}, samples["read"])
        try:
            columns, id_name, self.sha256 = read_sheet(path, self.read, sought)
        except Refusal as refusal:
            raise Refusal(f"In the sample sheet {path}: {refusal}") from None
        # An index that pandas saved holds the ids, wherever it stands.
        self.names = sorted(columns, key=lambda name: name != id_name)
        self.columns = [columns[name] for name in self.names]
        if repeated := [name for name, count in Counter(self.ids).items() if count > 1]:
            raise Refusal(f"The sample sheet {path} repeats {listing(repeated)}. Keep one row for each id.")

    @property
    def ids(self) -> list[str]:
        """Return the cells of the sheet's first column."""
        return self.columns[0].to_pylist()

    def rows_for(self, ids: pa.Array) -> pa.Array:
        """Return the sheet's row for each of a table's `ids`. An absent one is null, if it `may_lack_rows`."""
        rows = pc.index_in(ids, self.columns[0])
        if rows.null_count and not self.may_lack_rows:
            unmatched = ids.filter(rows.is_null()).to_pylist()
            spare = self.columns[0].filter(pc.invert(pc.is_in(self.columns[0], ids))).to_pylist()
            raise unlisted_refusal(self.path, unmatched, spare, self.ids, self.transposed)
        return rows


class UnlistedIds(Refusal):
    """The sample sheet has no row for these `ids`. It has the `listed` ones, of which the table lacks the `spare`."""

    def __init__(self, message: str, ids: Sequence[str], spare: Sequence[str], listed: Sequence[str]) -> None:
        super().__init__(message)
        self.ids, self.spare, self.listed = ids, spare, listed


def unlisted_refusal(
    path: str, ids: Sequence[str], spare: Sequence[str], listed: Sequence[str], transposed: bool
) -> Refusal:
    """Make the refusal that names the `ids` that the sheet at `path` lacks, and the cures."""
    sentences = [f"The sample sheet {path} has no row for {plural(len(ids), 'id')}: {listing(ids)}."]
    if spare:
        sentences.append(f"Its unmatched ids are {listing(spare)}.")
    sentences.append("The sheet is joined on its first column. Correct the ids or add the rows.")
    if transposed:
        sentences.append(
            "If a column of the table holds annotations, add its heading to `ignore`. If its headings hold "
            'more than the ids, set `read.sample_columns`, such as "{id}.bam".'
        )
    else:
        sentences.append(
            "If another column of the table holds the ids, set `id`; if samples are columns, `read.transpose`."
        )
    return UnlistedIds(" ".join(sentences), ids, spare, listed)


def read_sheet(
    path: str, read: Mapping[str, Any], sought: Sequence[str], values: Sequence[str] = ()
) -> tuple[dict[str, pa.Array], str | None, str]:
    """Return a sheet's columns as text, the one that its format calls the ids, if any, and the file's checksum.

    `sought` are names that would mark its header. `values` are cells that it may hold, which show its separator.
    """
    settings = checked_settings({"read": read})
    read = settings["read"]
    with local_copy(path) as file:
        source = open_source(file, read, [*sought, *values])
        if isinstance(source, DelimitedText):
            source = qiime_metadata(source, read) or source
        table = table_of(source, file, settings, sought, ())
        grids, sha256 = list(table.grids()), checksum(file)
    if not grids:
        raise Refusal("It has no rows.")

    def cells(grid: Grid, at: int) -> pa.Array:
        """Stored numbers are spelled with the mark that will read them again."""
        is_stored = pa.types.is_floating(grid.columns[at].type) and at not in grid.value_labels
        return pc.replace_substring(grid.names(at), ".", read["decimal"]) if is_stored else grid.names(at)

    columns = {name: pa.concat_arrays([cells(grid, at) for grid in grids]) for at, name in enumerate(table.names)}
    return columns, table.source.id_name, sha256


def qiime_metadata(text: DelimitedText, read: Mapping[str, Any]) -> Source | None:
    """Read a text as QIIME 2 does, or return None if QIIME 2 would refuse it or `read` describes another form."""
    if text.last_line or read["separator"] not in ("auto", "\t") or not read["header"]:
        return None
    records = (Record(line, [cell.strip() for cell in cells]) for line, cells in text.records("\t", read["skip_rows"]))
    filled = (record for record in records if any(record.cells))
    header = next((record for record in filled if _is_header(record) or not record.cells[0].startswith("#")), None)
    if header is None or not _is_header(header):
        return None
    below = list(filled)
    directives = {cells[0]: cells for _, cells in below if cells[0].startswith("#q2:")}
    is_certain = bool(directives) or header.cells[0].lower() in OWN_HEADINGS
    rows = [record for record in below if not _is_comment(record, is_certain)]
    if not rows or any(any(record.cells[len(header.cells) :]) for record in rows):
        return None
    return QiimeMetadata(text, header.cells, rows, directives.get("#q2:missing", []))


def _is_header(record: Record) -> bool:
    return len(record.cells) > 1 and record.cells[0].lower() in OWN_HEADINGS | COMMON_HEADINGS


def _is_comment(record: Record, is_certain: bool) -> bool:
    return record.cells[0].startswith("#") and (is_certain or not any(record.cells[1:]))


class QiimeMetadata(Source):
    """A QIIME 2 metadata file, which may have comments anywhere, short rows and declared words for a gap."""

    def __init__(self, text: DelimitedText, names: list[str], rows: Sequence[Record], schemes: Sequence[str]) -> None:
        """`schemes` says for each column how it marks a missing value."""
        with_words = {at for at, scheme in enumerate(schemes) if scheme == "INSDC:missing"}
        self._rows = []
        for line, cells in rows:
            whole = padded(cells, len(names))
            emptied = ["" if at in with_words and cell in INSDC_MISSING else cell for at, cell in enumerate(whole)]
            self._rows.append(Record(line, emptied))
        self.own_names, self.head, self.places = names, head_of(self._rows), text.places
        self.description = text.description | {"separator": "tab"}

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield all rows, as one block."""
        yield Grid.of_records(self._rows)
