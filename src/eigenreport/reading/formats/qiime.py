"""QIIME 2's metadata files, which may have comments anywhere, short rows and declared words for a missing value."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from eigenreport.reading.cells.grid import Grid, Layout, Record, Source, head_of, padded
from eigenreport.reading.formats.delimited import DelimitedText

# The headings of the ids that QIIME 2 accepts. Other sheets use the common ones too, and their ids may start with #.
OWN_HEADINGS = {"#sampleid", "#sample id", "#otuid", "#otu id", "sample-id", "feature-id"}
COMMON_HEADINGS = {"id", "sampleid", "sample id", "sample_name", "featureid", "feature id"}
INSDC_MISSING = {"not applicable", "missing", "not collected", "not provided", "restricted access"}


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
    """Rows that are filled to the header's width, with missing values emptied."""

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
