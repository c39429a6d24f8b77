"""One sheet of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.reading.cells.grid import Grid, Layout, Places, Record, Source, head_of
from eigenreport.reading.formats.frames import as_text
from eigenreport.reading.formats.sheet_size import Range, excel_cells, ods_survey
from eigenreport.reading.names import Names

BLOCK_CELLS = 1_000_000
CELLS = "cells up to its last filled row and column"


class WorkbookSheet(Source):
    """A sheet as a source of cells."""

    def __init__(self, path: Path, read: Mapping[str, Any]) -> None:
        self.decimal, self.places = read["decimal"], Places("row", {})
        try:
            book, sheet, merged = _load(path, read.get("sheet"))
        except (CalamineError, zipfile.BadZipFile, ParseError, KeyError) as error:
            raise Refusal(
                f"The file is not a workbook that can be read ({error}). "
                "Unpack it if it is an archive, or save it again as .xlsx without a password."
            ) from None
        last_row, last_column = sheet.end or (0, 0)
        _check_size((last_row + 1) * (last_column + 1), limits.WORKBOOK_CELLS, CELLS)
        self.rows = sheet.to_python(skip_empty_area=False)
        self.visible_sheets = _visible(book)
        for (top, left), (bottom, right) in merged:
            # A cell merged across columns is a title or a heading, unless samples are columns.
            right = right if read["transpose"] and left else left
            for row in self.rows[top : bottom + 1]:
                row[left : right + 1] = [self.rows[top][left] for _ in row[left : right + 1]]
        self.head = head_of(self._records(read["skip_rows"], len(self.rows)))
        self.description = {"format": "workbook", "sheet": sheet.name}
        if others := [name for name in book.sheet_names if name != sheet.name]:
            self.description["other sheets (see read.sheet)"] = listing(others)

    def _records(self, start: int, stop: int) -> Iterator[Record]:
        for at in range(start, min(stop, len(self.rows))):
            yield Record(at + 1, [self._text(cell) for cell in self.rows[at]])

    def _text(self, cell: object) -> str:
        if isinstance(cell, float):  # a class typed as 1 is stored as 1.0
            return as_text(cell, self.decimal)
        return str(cell).upper() if isinstance(cell, bool) else str(cell)

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield the data rows, in blocks."""
        step = max(1, BLOCK_CELLS // len(layout.names))
        for start in range(layout.start - 1, len(self.rows), step):
            yield Grid.of_records(list(self._records(start, start + step)))


def _visible(book: CalamineWorkbook) -> list[str]:
    sheets = (own for own in book.sheets_metadata if own.typ == SheetTypeEnum.WorkSheet)
    return [own.name for own in sheets if own.visible == SheetVisibleEnum.Visible] or book.sheet_names


def _load(path: Path, wanted: str | int | None) -> tuple[CalamineWorkbook, CalamineSheet, list[Range]]:
    """Each size is tested before that much memory is asked for."""
    with zipfile.ZipFile(path) if zipfile.is_zipfile(path) else nullcontext() as archive:
        is_ods = bool(archive and "content.xml" in archive.namelist())
        if archive:
            _check_size(sum(member.file_size for member in archive.infolist()), limits.WORKBOOK_BYTES, "bytes unpacked")
        cells, merged = ods_survey(archive) if archive and is_ods else (0, {})
        _check_size(cells, limits.WORKBOOK_CELLS, CELLS)
        with path.open("rb") as stream:
            book = CalamineWorkbook.from_filelike(stream)
        if (position := Names(book.sheet_names).find(wanted or _visible(book)[0])) is None:
            raise Refusal(
                f"There is no sheet {quoted(wanted)}. Set `read.sheet` to one of {listing(book.sheet_names)}."
            )
        if archive and not is_ods:
            _check_size(excel_cells(archive, book.sheet_names[position]), limits.WORKBOOK_CELLS, CELLS)
    sheet = book.get_sheet_by_index(position)
    return book, sheet, merged.get(sheet.name) or sheet.merged_cell_ranges or []


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise Refusal(
            f"The workbook has {size:,} {unit}; the limit is {limit:,}. "
            "Delete any stray cell far from the table, or save the sheet as CSV."
        )
