"""The result tables as one Excel workbook."""

import math
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

import xlsxwriter

from eigenreport.report.excerpts import Excerpt, excerpt_of
from eigenreport.result_files.outputs import LOADINGS_TABLE, MAIN_ROWS, MARKERS_TABLE, TEXT, declared

OTHER_ROWS = 10_000  # a table that is not a main one keeps this many of its strongest or first rows
PREVIEW_ROWS = 1_000  # of a table with a line for each sample that is longer than that
COLUMNS_PER_SHEET, CELLS_PER_SHEET = 1_001, 1_000_000
CELLS_PER_ROW = 20  # in a smaller workbook, a wider sheet keeps fewer rows
CELLS_PER_SQUARE = 62_750  # a matrix of 250 features; nobody reads a larger one in a spreadsheet


def write_workbook(
    tables: Mapping[str, Path], target: Path | BinaryIO, values: str = "", most_rows: int = MAIN_ROWS
) -> None:
    """Write a sheet for each of the `tables`, whose paths go by their names. `values` is the run's `values_note`.

    `most_rows` makes a smaller workbook.
    """
    excerpts = {file: _excerpt(file, path, most_rows) for file, path in tables.items()}
    has_lda, has_class = bool(excerpts["lda/variance.tsv"].rows), bool(excerpts["lda/class_means.tsv"].rows)
    of_one_class = ["lda/class_means.tsv", "lda/scatter_within.tsv"] if has_class else []
    try:
        with xlsxwriter.Workbook(target, {"in_memory": True}) as book:
            book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
            bold, contents = book.add_format({"bold": True}), book.add_worksheet("contents")
            contents.set_column(0, 2, 38)
            contents.write_row(0, 0, ["sheet", "file", "note", "caption"], bold)
            for file, path in tables.items():
                excerpt, number = excerpts.pop(file), len(book.worksheets())
                may_go = excerpt.declared.is_optional or file == "predictions/unlabelled.tsv"
                if (may_go and not excerpt.rows) or (
                    file.startswith("lda/") and not has_lda and file not in of_one_class
                ):
                    continue
                name = f"{path.parent.name} {path.stem}"
                if len(name) > 31 or any(name.lower() == sheet.name.lower() for sheet in book.worksheets()):
                    name = f"{name[:27]} {number}"
                remark = _copy(excerpt, book.add_worksheet(name), bold)
                caption = f"{excerpt.declared.title} {excerpt.declared.notes(values)}".strip()
                for column, text in enumerate([name, file, remark, caption]):
                    contents.write_string(number, column, text)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None  # the OSError behind it, such as a full disk


def _excerpt(file: str, path: Path, most_rows: int) -> Excerpt:
    table = declared(file)
    rows = MAIN_ROWS if file in (MARKERS_TABLE, LOADINGS_TABLE) else OTHER_ROWS
    cells = CELLS_PER_SQUARE if table.users_headings and table.ranked_by == "" else CELLS_PER_SHEET
    rows, columns = min(rows, most_rows), min(COLUMNS_PER_SHEET, most_rows + 1)
    cells = min(cells, CELLS_PER_ROW * most_rows)
    excerpt = excerpt_of(path, table, rows=rows, columns=columns, cells=cells, always_sorted=False)
    return replace(excerpt, rows=excerpt.rows[:PREVIEW_ROWS]) if excerpt.is_cut and "id" in table.columns else excerpt


def _copy(excerpt: Excerpt, sheet: Any, bold: Any) -> str:
    """Every cell is written by its type, so that no text becomes a formula, a link or a number."""
    is_text = [kind == TEXT for kind in excerpt.kinds]
    sheet.freeze_panes(1, 1)
    sheet.set_column(0, len(is_text) - 1, 16)
    for column, name in enumerate(excerpt.header):
        sheet.write_string(0, column, name, bold)
    for row, cells in enumerate(excerpt.rows, 1):
        for column, cell in enumerate(cells):
            if not is_text[column] and cell and math.isfinite(value := float(cell)):
                sheet.write_number(row, column, value)
            elif cell and (is_text[column] or cell != "nan"):
                sheet.write_string(row, column, cell)
    cuts = []
    if excerpt.is_cut:
        which = "strongest" if excerpt.declared.ranked_by else "first"
        cuts.append(f"the {which} {len(excerpt.rows):,} rows")
    if len(excerpt.header) < excerpt.of_columns:
        cuts.append(f"the first {len(excerpt.header):,} of {excerpt.of_columns:,} columns")
    if not cuts:
        return ""
    remark = f"Cut short to {' and '.join(cuts)}; the file has all of it."
    sheet.write_string(len(excerpt.rows) + 2, 0, remark, bold)
    return remark
