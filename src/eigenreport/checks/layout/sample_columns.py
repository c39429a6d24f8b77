"""Where samples are columns: which columns they are, and which column names the features."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.layout.annotations import annotation_advice, other_columns, shape_of
from eigenreport.checks.layout.forms import chosen, forms_of_files, forms_of_quantities, forms_with_ids
from eigenreport.checks.layout.preview import Preview, sample_ids
from eigenreport.reading.cells.numbers import as_number, looks_numeric
from eigenreport.reading.layouts.blocks import titled_blocks
from eigenreport.reading.vocabulary import is_word, rank_as, word_within


def column_advice(path: Path, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise which columns are the samples. Each step sees the table as those before it would have it read."""
    table = Preview.of(path, settings)
    if not (table.read["transpose"] or table.source.features_in_rows) or not table.source.head or "columns" in settings:
        return
    ids = sample_ids(settings)
    for rule in (_missing_header, _titled_block, _form_of_headings, _names_column):
        for advice in rule(table, ids):
            yield advice
            table = Preview(table.source, {**table.read, **advice.settings["read"]}, table.labels)
    names = [name for name in other_columns(table, ids) if name not in settings.get("ignore", [])]
    if names:
        yield annotation_advice(names)


def _missing_header(table: Preview, ids: Sequence[str]) -> Iterator[Advice]:
    """Samples may be numbered, so a first row of numbers is data only if it starts as the other rows do."""
    name, *cells = table.headings
    if table.read["header"] != "auto" or table.source.own_names or table.label_row or set(ids).intersection(cells):
        return
    if not all(map(looks_numeric, cells)) or not name or is_word(name, "feature_ids", "feature_names"):
        return
    numbers = [as_number(cell) for cell in cells]
    if shape_of(name) in map(shape_of, table.column(0)) or not any(numbers):
        observation = (
            f"The first row, {quoted(name)}, is like the others, so there is no header. The samples are numbered."
        )
        yield Advice(observation, {"read": {"header": False, "feature_names": 1}})
    elif numbers != sorted(numbers):
        raise Refusal(
            f"It is unclear whether the row {quoted(name)} names the samples, as {listing(cells[:3])}. If so, set "
            "`read.header: true`. If it is a feature, set `read.header: false` and `read.feature_names: 1`."
        )


def quantity_titles(table: Preview) -> list[str]:
    """List the titles of blocks that repeat the same headings, or the one that stands over a line of classes."""
    blocks = titled_blocks(table.source.head)
    most_lines = max((len(block.described) for block in blocks), default=0)
    blocks = [block for block in blocks if len(block.described) == most_lines]
    repeats = Counter(block.headings[0] for block in blocks)
    titles = [block.title for block in blocks if repeats[block.headings[0]] > 1]
    return titles or [block.title for block in blocks if block.described and word_within(block.title, "quantities")]


def _titled_block(table: Preview, ids: Sequence[str]) -> Iterator[Advice]:
    if "block" in table.read or "sample_columns" in table.read or table.read["header"] is False:
        return
    titles = quantity_titles(table)
    line_names = {record.cells[table.top.corner] for record in table.top.design}
    are_classes = table.label_row or (line_names and line_names.isdisjoint(titles))
    if titles and (not are_classes or any(word_within(title, "quantities") for title in titles)):
        title = chosen(titles, "block")
        observation = f"The samples stand under {quoted(title)}.{_passed_over(titles, title)}"
        yield Advice(observation, {"read": {"block": title}})


def _form_of_headings(table: Preview, ids: Sequence[str]) -> Iterator[Advice]:
    if "sample_columns" in table.read:
        return
    if ids:
        forms = forms_with_ids(table.headings, ids)
    elif table.top.block or table.top.design or table.label_row:
        return
    else:
        headings = [name for at, name in enumerate(table.headings) if at and not table.holds_text(at)]
        forms = forms_of_quantities(headings) or forms_of_files(headings)
    if forms and "{id}" not in forms:
        form = chosen(forms, "sample_columns")
        others = _passed_over(forms, form) or " The others describe the features."
        yield Advice(f"The samples' columns have this form.{others}", {"read": {"sample_columns": form}})


def _passed_over(options: Sequence[str], choice: str) -> str:
    if others := [option for option in options if option != choice]:
        return f" It is preferred to {listing(others)}: a normalised quantity comes first, then the usual one."
    return ""


def _names_column(table: Preview, ids: Sequence[str]) -> Iterator[Advice]:
    """Where the first column is a flag, a kind or a score."""
    if {"feature_names", "repeated_features"} & table.read.keys() or table.read["header"] is False:
        return
    if table.label_row and not table.top.design:
        return  # the label's own name is in the first column
    headings, first = table.headings, table.column(0)

    def share_distinct(at: int) -> float:
        return len(set(table.column(at))) / len(table.body)

    columns = [
        at for at in range(1, len(headings)) if headings[at] and table.holds_text(at) and share_distinct(at) > 0.9
    ]
    ranks = {at: rank_as(headings[at], "feature_ids", "feature_names") for at in columns}
    known = sorted((rank, at) for at, rank in ranks.items() if rank is not None)
    are_fractions = not table.holds_text(0) and not all(map(str.isdecimal, first))
    if columns and (share_distinct(0) <= 0.5 or (are_fractions and known)):
        name = headings[known[0][1] if known else columns[0]]
        observation = f"The first column does not name the features, and {quoted(name)} does."
        yield Advice(observation, {"read": {"feature_names": name}})
