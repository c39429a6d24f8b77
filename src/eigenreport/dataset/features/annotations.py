"""What is known of the features, and choosing features by that."""

from collections.abc import Mapping, Sequence

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, nearest, plural, quoted
from eigenreport.dataset.account import Account
from eigenreport.dataset.features.selection import positions
from eigenreport.reading.annotations import SEVERAL
from eigenreport.reading.cells.numbers import as_number
from eigenreport.reading.names import Names
from eigenreport.reading.part import Part


def annotations_of(part: Part, features: Sequence[str]) -> dict[str, list[str]]:
    """Return each annotation that says anything, with its cell for each of these features."""
    order = positions(part.numeric, features) if part.annotations else []
    columns = {name: [cells[at] for at in order] for name, cells in part.annotations.items()}
    return {name: cells for name, cells in columns.items() if any(cells)}


def annotations_of_dropped(part: Part, names: Sequence[str]) -> dict[str, list[str]]:
    """Return the annotations of columns that were left out. Only those that were read as numbers have any."""
    numeric = set(part.numeric)
    known = [name for name in names if name in numeric]
    columns = {title: dict(zip(known, cells, strict=True)) for title, cells in annotations_of(part, known).items()}
    return {title: [cells.get(name, "") for name in names] for title, cells in columns.items()}


def failing_annotations(
    part: Part, features: Sequence[str], setting: str, wanted: Mapping[str, Sequence[str]], account: Account
) -> dict[str, str]:
    """Find the features that meet a condition of `filter.drop`, or miss one of `filter.keep`, and give the reasons."""
    keeps, reasons = setting == "filter.keep", dict[str, str]()
    for column, values in wanted.items():
        cells = _annotation(part, features, column, setting)
        matching = {
            cell
            for cell in set(cells.values())
            for one in (cell, *cell.split(SEVERAL))
            if any(one == own or as_number(one) == as_number(own) for own in values)
        }
        if not matching:
            message = (
                f"`{setting}` asks for {listing(values)} in {quoted(column)}, but no feature has that. The nearest "
                f"values are {listing(nearest(values[0], dict.fromkeys(cells.values())))}."
            )
            if keeps:
                raise Refusal(message)
            account.warnings.append(message)  # a clean table may well have no contaminant
        for name, cell in cells.items():
            if (cell in matching) != keeps:
                reasons.setdefault(name, f"{setting}: {column} is {cell or ('empty' if keeps else '')}")
    if len(reasons) == len(features):
        raise Refusal(f"`{setting}` leaves none of {plural(len(features), 'feature')}.")
    return reasons


def _annotation(part: Part, features: Sequence[str], column: str, setting: str) -> dict[str, str]:
    """Each feature's cell in the annotation that a setting names."""
    names = Names(list(part.annotations))
    position = names.find(column)
    if position is None:
        cure = f"They are {listing(names.names)}." if names.names else "See `annotations` and `read.sample_columns`."
        raise Refusal(f"`{setting}` asks for the annotation {quoted(column)}, but the features have none such. {cure}")
    cells = part.annotations[names.names[position]]
    return {name: cells[at] for name, at in zip(features, positions(part.numeric, features), strict=True)}
