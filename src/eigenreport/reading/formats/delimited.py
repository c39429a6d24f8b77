"""Delimited text, plain or gzipped, read in blocks with every row's line number."""

import csv
import gzip
import io
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from eigenreport.base.messages import Progress, Refusal
from eigenreport.base.spelling import plural, quoted
from eigenreport.reading.cells.grid import HEAD_ROWS, Grid, Layout, Places, Record, Source, head_of, padded, tidy
from eigenreport.reading.cells.numbers import looks_numeric
from eigenreport.reading.layouts.footnotes import filled_cells, repeats_header

WHITESPACE = "whitespace"
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", WHITESPACE: "whitespace"}
BLOCK_CHARACTERS = 8_000_000
ARROW_COLUMNS = 20_000  # its parser takes about 10 kB for each
ONE_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"[,;\s]*')

csv.field_size_limit(20_000_000)  # proteomics tables list every peptide of a protein in one cell


class DelimitedText(Source):
    """A text file as a source of cells."""

    last_line: int | None = None  # of a table that further text follows
    trims_rows = False  # whether the format leaves out the empty fields at a row's end

    def __init__(self, path: Path, read: Mapping[str, Any], sought: Sequence[str], gzipped: bool) -> None:
        self.path, self.encoding, self.gzipped = path, read["encoding"], gzipped
        self.places = Places("line", {})
        with self.opened(read["skip_rows"]) as stream:
            lines = _leading_lines(stream)[: self.last_line and self.last_line - read["skip_rows"]]
        if any("\0" in line for line in lines):
            raise self._undecodable()
        _refuse_quoted_lines(lines)
        self.separator = read["separator"]
        if self.separator == "auto":
            self.separator = _choose_separator(lines, sought, read["decimal"])
        self.head = head_of(_records(lines, self.separator, read["skip_rows"] + 1))
        self.description = {
            "format": "gzipped text" if gzipped else "text",
            "separator": SEPARATORS.get(self.separator, self.separator),
            "encoding": self.encoding,
        }

    @contextmanager
    def opened(self, skip: int = 0) -> Iterator[TextIO]:
        """Open the decoded text, after its first `skip` lines."""
        encoding = "utf-8-sig" if self.encoding.lower() in ("utf-8", "utf8") else self.encoding
        try:
            with (gzip.open if self.gzipped else open)(self.path, "rt", encoding=encoding) as stream:
                for _ in islice(stream, skip):
                    pass
                yield stream
        except UnicodeError:
            raise self._undecodable() from None
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise Refusal(f"The gzip file is damaged ({error}). Copy or download it again.") from None

    def records(self, separator: str, skip: int) -> Iterator[Record]:
        """Yield every row after the first `skip` lines, whatever its width."""
        with self.opened(skip) as stream:
            yield from _records(stream, separator, skip + 1)

    def _undecodable(self) -> Refusal:
        return Refusal(
            f"The file is not {self.encoding} text. Set `read.encoding` to the encoding it was saved in, "
            "such as cp1252 (Western Windows), utf-16, gbk (Chinese) or cp932 (Japanese), or save it again as UTF-8."
        )

    def grids(self, layout: Layout) -> Iterator[Grid]:
        """Yield the data rows, in blocks."""
        line, size, progress = layout.start, self.path.stat().st_size, Progress(f"Reading {self.path.name}")
        self._short: list[Record] = []  # rows that lack fields; they are notes if no full row follows
        titles: list[int] = []  # or titles, if the header does
        with self.opened(line - 1) as stream:
            # Each block costs some calls for every column, so a very wide table needs more rows in it.
            while text := stream.read(BLOCK_CHARACTERS * (3 if len(layout.names) > ARROW_COLUMNS else 1)):
                text += stream.readline()
                text += "" if text.endswith("\n") else "\n"
                if is_last := self.last_line is not None and line + text.count("\n") > self.last_line:
                    text = "".join(islice(io.StringIO(text), (self.last_line or 0) + 1 - line))
                grid, line = self._regular(text, line, layout) or self._any(text, stream, line, layout)
                if grid and self._short:
                    is_header = np.append(repeats_header(self, grid, layout), False)
                    is_title = is_header[np.searchsorted(grid.lines, [record.line for record in self._short])]
                    titles += [record.line for record in compress(self._short, is_title)]
                    self._short = list(compress(self._short, ~is_title))
                later: list[int] = (
                    np.flatnonzero(grid.lines > self._short[0].line).tolist() if grid and self._short else []
                )
                if grid and any(len(filled_cells(grid, row)) > 1 for row in later):
                    raise self._ragged(self._short[0], layout)
                if grid:
                    yield grid
                if is_last:
                    break
                progress.reach(os.lseek(stream.fileno(), 0, os.SEEK_CUR) / size)
        self.footnotes = titles + [record.line for record in self._short]

    def _regular(self, text: str, line: int, layout: Layout) -> tuple[Grid, int] | None:
        """Arrow's fast parser, for a block in which every line is one full row."""
        if self.separator == WHITESPACE or ('"' in text and (text.count('"') % 2 or ' "' in text)):
            return None
        if len(layout.names) > ARROW_COLUMNS:
            return None if '"' in text else self._split(text, line, layout)
        names, encoded = [str(at) for at in range(len(layout.names))], text.encode()
        piece = max(500_000, 1000 * len(names))  # bytes: few enough for the processor's cache, but many rows
        with suppress(pa.ArrowInvalid):
            table = pyarrow.csv.read_csv(
                pa.py_buffer(encoded),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=piece),
                pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values='"' in text),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            if len(table) == np.count_nonzero(np.frombuffer(encoded, np.uint8) == ord("\n")):
                columns = [column.chunk(0) for column in table.combine_chunks().columns]
                return Grid(columns, np.arange(line, line + len(table))), line + len(table)
        return None

    def _split(self, text: str, line: int, layout: Layout) -> tuple[Grid, int] | None:
        """Without quotes, full rows need only be cut at each separator."""
        rows = pc.split_pattern(pa.array(text.split("\n")[:-1]), self.separator)
        if pc.list_value_length(rows).unique().to_pylist() != [len(layout.names)]:
            return None
        return Grid.of_cells(rows.flatten(), np.arange(line, line + len(rows))), line + len(rows)

    def _any(self, text: str, rest: TextIO, line: int, layout: Layout) -> tuple[Grid | None, int]:
        """Python's parser, which tells lines from rows and reads on if the block ends inside quotes."""
        end, width, rows = line + text.count("\n"), len(layout.names), []
        for record in _records(chain(io.StringIO(text), rest), self.separator, line):
            cells = record.cells
            breaks = "".join(cells).count("\n")
            if breaks:
                self._check_quotes(record, width)
            if len(cells) == width and "".join(cells).strip():
                rows.append(record)
            elif "".join(cells).strip():
                lacks_fields = len(cells) < layout.required and not self.trims_rows
                if lacks_fields and not any(looks_numeric(cell.strip()) for cell in cells):
                    self._short.append(record)
                elif lacks_fields or "".join(cells[width:]).strip():
                    raise self._ragged(self._short[0] if self._short else record, layout)
                else:
                    rows.append(Record(record.line, padded(cells, width)))
            if (line := record.line + breaks + 1) >= end:
                break
        return (Grid.of_records(rows) if rows else None), line

    def _check_quotes(self, record: Record, width: int) -> None:
        separator = " " if self.separator == WHITESPACE else self.separator
        for cell in record.cells:
            if any(part.count(separator) >= max(width - 1, 1) for part in cell.split("\n")[1:]):
                raise Refusal(
                    f'On line {record.line} a quotation mark (") opens and swallows the rows that follow. '
                    "Close it or remove it."
                )

    def _ragged(self, record: Record, layout: Layout) -> Refusal:
        cure = (
            "Remove an extra separator, put quotes round a value that holds one, or set `read.separator`"
            if len(record.cells) > len(layout.names)
            else "Give a missing value its own field (NA), or delete the line if it is a note"
        )
        return Refusal(
            f"The table has {plural(layout.required, 'column')} (separator: {self.description['separator']}), "
            f"but line {record.line} has {plural(len(record.cells), 'field')}, starting with "
            f"{quoted(record.cells[0])}. {cure}."
        )


def _leading_lines(stream: TextIO) -> list[str]:
    lines, filled, characters = [], 0, 0
    for line in stream:
        lines.append(line)
        filled, characters = filled + bool(line.strip(" \t\n,;|")), characters + len(line)
        if filled >= HEAD_ROWS or (filled >= 20 and characters > 1_000_000):
            break
    return lines


def _refuse_quoted_lines(lines: list[str]) -> None:
    """Refuse a table whose rows are each one quoted cell. A title or a note may be bare."""
    cells = [found[1].replace('""', '"') for found in map(ONE_QUOTED_CELL.fullmatch, lines) if found]
    most = max(2, 0.8 * sum(bool(line.strip(" \t\n,;")) for line in lines))
    if len(cells) < most or all(map(looks_numeric, cells)):  # a lone column may have decimal commas
        return
    for separator in "\t;|,":
        widths = Counter(len(next(csv.reader([cell], delimiter=separator))) for cell in cells if separator in cell)
        if any(width > 1 and count >= most for width, count in widths.items()):
            raise Refusal(
                f"Each line is one quoted cell with {SEPARATORS[separator]}s inside, as Excel saves a table that it "
                "opened in a single column. Use the original file; or in Excel, select that column, split it with "
                "Data > Text to Columns, and save it again."
            )


def _records(lines: Iterable[str], separator: str, first_line: int) -> Iterator[Record]:
    if separator == WHITESPACE:
        lines, separator = (line.replace("\t", " ").strip() + "\n" for line in lines), " "
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            yield Record(line, cells)
            line = first_line + reader.line_num
    except csv.Error:
        raise Refusal(
            f'A value that starts on line {line} never ends. Close its quotation mark ("), or set `read.separator`.'
        ) from None


def _choose_separator(lines: list[str], sought: Sequence[str], decimal: str) -> str:
    """The separator that shows a sought name, then gives the most rows of one width, rich in numbers."""
    wanted = {tidy(name).casefold() for name in sought}

    def merit(separator: str) -> tuple[bool, bool, float]:
        try:
            rows = [record.cells for record in head_of(_records(lines, separator, 1))]
            width, agreeing = Counter(map(len, rows)).most_common(1)[0]
        except (Refusal, IndexError):
            return False, False, 0.0
        cells = [cell for row in rows[-20:] for cell in row[:200] if cell]
        numeric = sum(map(looks_numeric, cells)) / max(len(cells), 1)
        named = any(tidy(cell).casefold() in wanted for row in rows for cell in row) if wanted else False
        return (
            width > 1 and numeric > 0,
            width > 1 and named,
            agreeing / len(rows) * (0.5 + numeric * (width > 1)),
        )

    merits = {separator: merit(separator) for separator in SEPARATORS}
    if decimal == "," and not any('"' in line for line in lines):  # only quotes let a comma be both
        del merits[","]
    # Spaces also occur inside values, so they must not outbid a true separator that fits every row.
    for separator, (has_numbers, shows_name, _) in merits.items():
        is_true = separator != WHITESPACE and (shows_name or (has_numbers and separator != ","))
        if is_true and _fits_all(lines, separator):
            del merits[WHITESPACE]
            break
    best = max(merits, key=merits.__getitem__)
    return best if merits[best][0] or merits[best][1] else _widest(lines, decimal)


def _fits_all(lines: list[str], separator: str) -> bool:
    """Whether, after any titles and a header, no row has more filled fields than most rows have fields."""
    rows = [record.cells for record in head_of(_records(lines, separator, 1))]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    return not any(any(row[width:]) for row in rows)


def _widest(lines: list[str], decimal: str) -> str:
    """For a table without numbers to go by: the commonest separator, so that messages make sense."""
    text = "".join(lines)
    return max(";\t|" if decimal == "," else ",\t;|", key=text.count)
