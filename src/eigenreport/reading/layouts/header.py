"""Where the table starts in a file, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import plural
from eigenreport.reading.cells.grid import Layout, Record, Source, padded, tidy
from eigenreport.reading.cells.numbers import NumberFormat, as_number, looks_numeric

COLUMNS_EXAMINED = 500
MOST_SUBHEADINGS = 20
NOT_DETECTED = re.compile(r"[<>≤≥]|(n\.?[da]\.?|b\.?d\.?l?\.?|lo[dq]|trace|missing)$", re.IGNORECASE)


class _Head:
    """The leading records, and what most of them look like."""

    def __init__(self, source: Source, markers: Sequence[str] = (), label_is_first: bool = False) -> None:
        self.label_is_first = label_is_first
        self.records, self.markers, self.places = source.head, {"", *markers}, source.places
        if not self.records:
            raise Refusal(f"The file holds no rows ({describe(source)}). Check `source` and `read`.")
        # The later half is clear of titles, however many there are.
        self.body = self.records[len(self.records) // 2 :]
        self.width = Counter(len(record.cells) for record in self.body).most_common(1)[0][0]
        self.filled = sorted(map(_filled, self.body))[len(self.body) // 2]
        full = [record.cells for record in self.body if len(record.cells) == self.width]
        self.numeric = [
            at
            for at in range(min(self.width, COLUMNS_EXAMINED))
            if (cells := [row[at] for row in full if row[at].lower() not in self.markers])
            and 2 * sum(map(looks_numeric, cells)) > len(cells)
        ]

    def is_full(self, record: Record) -> bool:
        return 2 * _filled(record) > self.filled

    def above_numbers(self, record: Record) -> tuple[int, int]:
        """How many words and how many numbers `record` has in the numeric columns."""
        cells = [record.cells[at] for at in self.numeric if at < len(record.cells)]
        numbers = sum(map(looks_numeric, cells))
        return sum(cell.lower() not in self.markers for cell in cells) - numbers, numbers

    def is_data(self, record: Record) -> bool:
        return self.is_full(record) and 2 * self.above_numbers(record)[1] >= max(len(self.numeric), 1)

    def recurs(self, position: int, column: int, but_for_digits: bool = False) -> bool:
        """Whether a cell's text comes again below it, as a class's name would, or an id's but for its digits."""
        cell = re.escape(self.records[position].cells[column])
        form = re.compile(re.sub(r"\d+", r"\\d+", cell) if but_for_digits else cell)
        below = (record for record in self.records[position + 1 :] if column < len(record.cells))
        return any(form.fullmatch(record.cells[column]) and self.is_data(record) for record in below)


def _filled(record: Record) -> int:
    return sum(map(bool, record.cells))


def _extent(cells: Sequence[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell), default=0)


def describe(source: Source) -> str:
    """Say in one line how a file was read."""
    return "; ".join(f"{key}: {value}" for key, value in source.description.items())


def find_layout(source: Source, settings: Mapping[str, Any], sought: Sequence[str]) -> Layout:
    """Locate the header. A row that holds one of the `sought` names is preferred."""
    read = settings["read"]
    numbers = NumberFormat.of(read)
    head = _Head(source, [*numbers.markers, *numbers.number_of_word], settings.get("label") in (1, "column_1"))
    if source.own_names is not None:
        layout = Layout(source.own_names, head.records[0].line, len(source.own_names), header=0)
    elif read["header"] is False or read["transpose"]:
        layout = _without_header(head, 0)
    elif (position := _row_with_name(head, sought)) is not None:
        layout = _with_header(head, position)
    elif read["header"] is True:
        layout = first_full_row(source)
    else:
        layout = _by_content(head)
    if layout.header:
        layout = _past_subheadings(head, layout)
    layout = replace(layout, names=[tidy(name) for name in layout.names])
    return _named_by_config(layout, settings["columns"]) if "columns" in settings else layout


def first_full_row(source: Source) -> Layout:
    """Return the layout in which the first row that is no title is the header, whatever it holds."""
    if source.own_names is not None:
        return Layout(source.own_names, 1, len(source.own_names))
    head = _Head(source)
    return _with_header(head, next(at for at, record in enumerate(head.records) if head.is_full(record)))


def _row_with_name(head: _Head, sought: Sequence[str]) -> int | None:
    wanted = {tidy(name).casefold() for name in sought}
    holding = [
        position
        for position, record in enumerate(head.records if wanted else [])
        if any(
            tidy(cell).casefold() in wanted and not (head.is_data(record) and head.recurs(position, column))
            for column, cell in enumerate(record.cells)
        )
    ]
    # A title may mention the name too, so a row as wide as the table comes first.
    position = next((at for at in holding if head.is_full(head.records[at])), None)
    if position is None:  # a header of mostly empty names, unless the table has already begun
        return holding[0] if holding and not any(map(head.is_full, head.records[: holding[0]])) else None
    while position + 1 in holding and _filled(head.records[position + 1]) > _filled(head.records[position]):
        position += 1  # a heading that is merged over two rows belongs with the fuller one
    if sum(map(head.is_data, head.records[:position])) > 1:
        raise Refusal(
            f"The header seems to be {head.places.row(head.records[position].line)}, but rows of numbers "
            "stand above it. Move the header to the top, or skip them with `read.skip_rows`."
        )
    return position


def _past_subheadings(head: _Head, layout: Layout) -> Layout:
    """Units, column types, notes and legends stand below the header: no numbers, where the other rows have some."""
    skipped: list[int] = []
    below = [(position, record) for position, record in enumerate(head.records[:-1]) if record.line >= layout.start]
    for position, record in below[:MOST_SUBHEADINGS]:
        words, numbers = head.above_numbers(record)
        filled = [at for at, cell in enumerate(record.cells[:COLUMNS_EXAMINED]) if cell.lower() not in head.markers]
        # A sample shows itself by a class or a marker that comes again below, or by values below a limit.
        is_sample = any(head.recurs(position, at) or NOT_DETECTED.match(record.cells[at]) for at in filled)
        if not head.is_full(record) and (skipped or record.cells[0].endswith(":")):
            # A note need not reach the numbers, and a legend may quote a marker. So only a class or an id counts.
            is_sample = any(head.recurs(position, at, but_for_digits=True) for at in filled if at not in head.numeric)
        elif not words:
            is_sample = True
        if not record.cells[0].startswith("#q2:") and (numbers or is_sample):
            break
        skipped.append(record.line)
        layout = replace(layout, start=head.records[position + 1].line, subheadings=skipped)
    return layout


def _by_content(head: _Head) -> Layout:
    for position, record in enumerate(head.records):
        words, numbers = head.above_numbers(record)
        # R's header stands one cell to the left, so it may be only words without covering a column.
        short = len(record.cells) == head.width - 1
        # Words such as <LOD in the first row make no header of it if its class comes again below.
        others = set(range(min(len(record.cells), COLUMNS_EXAMINED))).difference(head.numeric)
        is_sample = not short and any(record.cells[at] and head.recurs(position, at) for at in others)
        if is_sample and words and head.is_full(record):
            return _without_header(head, position)
        if head.is_full(record) and not numbers and (words or short or not head.numeric):
            if len(record.cells) >= head.width - 1 or _filled(record) >= head.filled:
                return _with_header(head, position)
        elif (numbers or not words) and (head.is_full(record) or not words) and not _is_title(head, position):
            _refuse_numeric_header(head, position)
            return _without_header(head, position)
    return _without_header(head, 0)


def _is_title(head: _Head, position: int) -> bool:
    """A row that could be data, such as `Batch, 7`, is a title only if a header follows."""
    if head.is_data(head.records[position]) and _filled(head.records[position]) >= head.filled:
        return False
    if len(head.records[position].cells) < head.width and not head.above_numbers(head.records[position])[1]:
        return True
    for record in head.records[position + 1 :]:
        words, numbers = head.above_numbers(record)
        if head.is_full(record) and (words or numbers):
            return not numbers
    return False


def _refuse_numeric_header(head: _Head, position: int) -> None:
    """Wavelengths, years and 0, 1, 2 make headers that look like data."""

    def is_series(record: Record) -> bool:
        cells = filter(looks_numeric, record.cells[:COLUMNS_EXAMINED])
        values = [as_number(cell) for cell in cells]
        steps = [after - before for before, after in pairwise(values)]
        monotonic = len(steps) >= 2 and (min(steps) > 0 or max(steps) < 0)
        return monotonic and (len(steps) >= 7 or max(steps) - min(steps) < 1e-9)

    first, *others = head.records[position:]
    words, _ = head.above_numbers(first)
    if others and not words and is_series(first) and not any(map(is_series, others)):
        raise Refusal(
            f"It is unclear whether {head.places.row(first.line)} is a header or data: its numbers form a "
            "series, as wavelengths or years would. Set `read.header` to true or false."
        )


def _without_header(head: _Head, position: int) -> Layout:
    required = min(head.width, max(_extent(record.cells) for record in head.body))
    titles = [record.line for record in head.records[:position]]
    return Layout([""] * head.width, head.records[position].line, required, None, titles)


def _with_header(head: _Head, position: int) -> Layout:
    header, below = head.records[position], head.records[position + 1 :]
    if not below:
        raise Refusal(f"There are no rows below the header on {head.places.row(header.line)}.")
    names = header.cells
    first_cells = [record.cells[0] for record in below]
    one_short = all(len(record.cells) == len(names) + 1 for record in below) or head.width == len(names) + 1
    if one_short and any(record.cells[len(names) :] != [""] for record in below[: len(below) // 2 + 1]):
        if not (head.label_is_first or could_name_rows(first_cells)):
            raise Refusal(
                f"The header on {head.places.row(header.line)} has {plural(len(names), 'name')}, but "
                f"{head.places.row(below[0].line)} has {plural(len(below[0].cells), 'field')}. Add the "
                "missing name, or put quotes round values that hold the separator. If the unnamed first column "
                "holds the classes, set `label: 1`."
            )
        names = ["", *names]
    required = max(_extent(names), 1)
    if head.width > len(names) and not any(any(record.cells[len(names) :]) for record in below):
        names = padded(names, head.width)
    titles = [record.line for record in head.records[:position]]
    return Layout(names, below[0].line, required, header.line, titles)


def could_name_rows(cells: Sequence[str]) -> bool:
    """Tell whether a column's cells are distinct and no fractions."""
    fractional = any(looks_numeric(cell) and not cell.isdigit() for cell in cells)
    return not fractional and len(set(cells)) == len(cells)


def _named_by_config(layout: Layout, columns: Sequence[str]) -> Layout:
    if not layout.required <= len(columns) <= len(layout.names):
        raise Refusal(
            f"`columns` gives {plural(len(columns), 'name')}, but the table has "
            f"{plural(layout.required, 'column')}. Give one name for each."
        )
    return replace(layout, names=padded([*map(tidy, columns)], len(layout.names)))
