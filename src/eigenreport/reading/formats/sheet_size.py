"""How many cells a workbook's sheet spans, found without loading it, and which an ODS file has merged.

The reader allocates the whole rectangle, so one stray value in a far corner would take hundreds of gigabytes.
"""

import re
import struct
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

# A cell with content; one that is only formatted closes its own tag.
FILLED_CELL = re.compile(rb"<(?:\w+:)?c [^>]*?\br=[\"']([A-Z]+)(\d+)[\"'][^>]*(?<!/)>(?!</)")
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
XLSB_DIMENSIONS = b"\x94\x01\x10"  # the record's type and length


Range = tuple[tuple[int, int], tuple[int, int]]  # the first and the last cell's row and column, from 0


def ods_survey(archive: ZipFile) -> tuple[int, dict[str, list[Range]]]:
    """Count the cells of an ODS file's largest sheet, since all are loaded, and find each one's merged ranges."""
    largest = rows = last_row = width = column = filled_to = 0
    merged: dict[str, list[Range]] = {}
    ranges: list[Range] = []

    def count(name: str) -> int:
        return int(element.get(f"{ODS_TABLE}number-{name}", 1))

    with archive.open("content.xml") as stream:
        for _, element in ElementTree.iterparse(stream):
            tag = element.tag.removeprefix(ODS_TABLE)
            if tag in ("table-cell", "covered-table-cell"):
                down, across = count("rows-spanned") - 1, count("columns-spanned") - 1
                if down or across:
                    ranges.append(((rows, column), (rows + down, column + across)))
                column += count("columns-repeated")
                filled_to = column if any(name.endswith("value-type") for name in element.attrib) else filled_to
            elif tag == "table-row":
                rows += count("rows-repeated")
                last_row, width = rows if filled_to else last_row, max(width, filled_to)
                column = filled_to = 0
                element.clear()
            elif tag == "table":
                merged[element.get(f"{ODS_TABLE}name", "")] = ranges
                largest, rows, last_row, width, ranges = max(largest, last_row * width), 0, 0, 0, []
    return largest, merged


def excel_cells(archive: ZipFile, sheet: str) -> int:
    """Count the cells of the sheet with this name in an .xlsx file, or of the largest in an .xlsb file."""
    if "xl/workbook.xml" not in archive.namelist():
        parts = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]*\.bin", name)]
        return max((_declared_cells(archive.open(name).read(4096)) for name in parts), default=0)
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    link = next(
        value for own in sheets if own.get("name") == sheet for key, value in own.items() if key.endswith("}id")
    )
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(own.attrib["Target"] for own in links if own.get("Id") == link)
    rows, letters = 0, {b"A"}
    with archive.open("xl/" + target.lstrip("/").removeprefix("xl/")) as stream:
        for chunk in _whole_tags(stream):
            if cells := FILLED_CELL.findall(chunk):
                columns, numbers = zip(*cells, strict=True)
                rows, letters = max(rows, *map(int, set(numbers))), letters.union(columns)
    last = max(letters, key=lambda own: (len(own), own))
    return rows * sum((letter - 64) * 26**power for power, letter in enumerate(reversed(last)))


def _whole_tags(stream: IO[bytes]) -> Iterator[bytes]:
    """The stream in chunks that overlap by more than a tag's length."""
    tail = b""
    while chunk := stream.read(1 << 22):
        yield tail + chunk
        tail = chunk[-500:]


def _declared_cells(start: bytes) -> int:
    _, found, rest = start.partition(XLSB_DIMENSIONS)
    _, last_row, _, last_column = struct.unpack("<4I", rest[:16]) if found else (0, 0, 0, 0)
    return (last_row + 1) * (last_column + 1)
