"""QIIME 2's metadata files, which may have comments anywhere, short rows and declared words for a missing value."""

from collections.abc import Iterator, Sequence

from eigenreport.reading.cells.grid import Grid, Layout, Record, Source, head_of
from eigenreport.reading.formats.delimited import DelimitedText

# The headings of the ids that QIIME 2 accepts. Other sheets use the common ones too, and their ids may start with #.
OWN_HEADINGS = {"#sampleid", "#sample id", "#otuid", "#otu id", "sample-id", "feature-id"}
COMMON_HEADINGS = {"id", "sampleid", "sample id", "sample_name", "featureid", "feature id"}
INSDC_MISSING = {"not applicable", "missing", "not collected", "not provided", "restricted access"}


def qiime_metadata(text: DelimitedText, skip_rows: int) -> Source | None:
    """The text as QIIME 2 reads it, or None if it would refuse it."""
    records = (Record(line, [cell.strip() for cell in cells]) for line, cells in text.records("\t", skip_rows))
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
            padded = (cells + [""] * len(names))[: len(names)]
            emptied = ["" if at in with_words and cell in INSDC_MISSING else cell for at, cell in enumerate(padded)]
            self._rows.append(Record(line, emptied))
        self.own_names, self.head, self.places = names, head_of(self._rows), text.places
        self.description = text.description | {"separator": "tab"}

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """All rows, as one block."""
        yield Grid.of_records(self._rows)
