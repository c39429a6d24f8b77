"""Runs of columns that stand under titles, above a header that may repeat itself in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.reading.cells.grid import Record, padded, tidy
from eigenreport.reading.cells.numbers import looks_numeric

MOST_LINES_ABOVE = 12


@dataclass(frozen=True)
class TitledBlock:
    """The columns from one title up to the next."""

    title: str
    columns: range
    header: Record
    described: Sequence[Record]  # the lines between the title and the header
    start: int  # the first line of data

    @property
    def headings(self) -> list[str]:
        """Return a heading for each of the block's columns."""
        return _cells(self.header, self.columns)

    def classes(self) -> Iterator[tuple[Record, dict[int, str]]]:
        """Yield each line below the title, with its cell by column. An empty cell continues the one to its left."""
        for record in self.described:
            cells = _cells(record, self.columns)
            for at in range(1, len(cells)):
                cells[at] = cells[at] or cells[at - 1]
            yield record, dict(zip(self.columns, cells, strict=True))


def titled_blocks(head: Sequence[Record]) -> list[TitledBlock]:
    """Find all titled blocks of numbers among a file's leading rows, from the top and from the left."""
    blocks = []
    width = max((len(record.cells) for record in head), default=0)
    for position, record in enumerate(head[:MOST_LINES_ABOVE]):
        cells = record.cells
        starts = [at for at in range(1, len(cells)) if cells[at] and cells[at] != cells[at - 1]]
        below = head[position + 1 : position + MOST_LINES_ABOVE]
        for start, stop in zip(starts, [*starts[1:], width], strict=False):
            if stop - start > 1 and not looks_numeric(cells[start]):
                blocks += _block_above(below, tidy(cells[start]), range(start, stop), margin=starts[0])
    return blocks


def block_titled(head: Sequence[Record], title: str) -> TitledBlock:
    """Find the block that `read.block` asks for, and refuse a title that none or several have."""
    blocks = titled_blocks(head)
    matches = [block for block in blocks if block.title.casefold() == tidy(title).casefold()]
    if not matches:
        titles = list(dict.fromkeys(block.title for block in blocks))
        hint = f"The titles are {listing(titles)}." if titles else "The file has no titles above its header."
        raise Refusal(f"`read.block` is {quoted(title)}, but no run of columns has that title. {hint}")
    if len(matches) > 1:
        raise Refusal(f"`read.block` is {quoted(title)}, but several runs of columns have that title. Rename one.")
    return matches[0]


def _block_above(rows: Sequence[Record], title: str, columns: range, margin: int) -> list[TitledBlock]:
    """The block, if a header and then data follow. A row of data has a name in the first `margin` columns."""
    for position, header in enumerate(rows[:-1]):
        headings = list(filter(None, _cells(header, columns)))
        is_header = 2 * len(set(headings)) > len(columns)
        following = rows[position + 1 :]
        has_numbers = any(looks_numeric(cell) for row in following[:5] for cell in _cells(row, columns))
        first_cells = list(filter(None, _cells(following[0], columns)))
        is_second_header = len(set(first_cells)) > len(headings) or _are_names(first_cells, len(columns))
        if is_header and has_numbers and any(following[0].cells[:margin]) and not is_second_header:
            return [TitledBlock(title, columns, header, rows[:position], following[0].line)]
    return []


def _are_names(cells: Sequence[str], width: int) -> bool:
    return 2 * len({cell for cell in cells if not looks_numeric(cell)}) > width


def _cells(record: Record, columns: range) -> list[str]:
    return padded([tidy(cell) for cell in record.cells[columns.start : columns.stop]], len(columns))
