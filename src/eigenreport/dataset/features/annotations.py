"""What is known of the features, and choosing features by that."""

from collections.abc import Mapping, Sequence

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, nearest, plural, quoted
from eigenreport.dataset.account import Account
from eigenreport.dataset.features.selection import positions
from eigenreport.reading.cells.numbers import as_number
from eigenreport.reading.names import Names
from eigenreport.reading.part import Part

Wanted = Mapping[str, Sequence[str]]  # values, by annotation


def annotations_of(part: Part, features: Sequence[str]) -> dict[str, list[str]]:
    """Each annotation that says anything, for each of these features."""
    order = positions(part.numeric, features) if part.annotations else []
    columns = {name: [cells[at] for at in order] for name, cells in part.annotations.items()}
    return {name: cells for name, cells in columns.items() if any(cells)}


def annotations_of_dropped(part: Part, names: Sequence[str]) -> dict[str, list[str]]:
    """The same for columns that were left out, of which only those that were read as numbers have any."""
    numeric = set(part.numeric)
    known = [name for name in names if name in numeric]
    columns = {title: dict(zip(known, cells, strict=True)) for title, cells in annotations_of(part, known).items()}
    return {title: [cells.get(name, "") for name in names] for title, cells in columns.items()}


def without_annotated(part: Part, features: Sequence[str], wanted: Wanted, account: Account) -> list[str]:
    """The features that are left by `filter.drop`: those that meet no condition."""
    reasons: dict[str, str] = {}
    for column, values in wanted.items():
        cells = _annotation(part, features, column, "filter.drop")
        matching = [name for name in features if _is_among(cells[name], values)]
        if not matching:  # a clean table may well have no contaminant
            account.warnings.append(_none_has("filter.drop", column, values, cells))
        for name in matching:
            reasons.setdefault(name, f"filter.drop: {column} is {cells[name]}")
    sentence = f"We removed {plural(len(reasons), 'variable')} with {_in_words(wanted, 'or')}."
    return _remaining(features, reasons, "filter.drop", sentence, account)


def only_annotated(part: Part, features: Sequence[str], wanted: Wanted, account: Account) -> list[str]:
    """The features that are left by `filter.keep`: those that meet every condition."""
    reasons: dict[str, str] = {}
    for column, values in wanted.items():
        cells = _annotation(part, features, column, "filter.keep")
        failing = [name for name in features if not _is_among(cells[name], values)]
        if len(failing) == len(features):
            raise Refusal(_none_has("filter.keep", column, values, cells))
        for name in failing:
            reasons.setdefault(name, f"filter.keep: {column} is {cells[name] or 'empty'}")
    sentence = (
        f"Of {plural(len(features), 'variable')}, we kept the {len(features) - len(reasons):,} with "
        f"{_in_words(wanted, 'and')}."
    )
    return _remaining(features, reasons, "filter.keep", sentence, account)


def _annotation(part: Part, features: Sequence[str], column: str, setting: str) -> dict[str, str]:
    """Each feature's cell in the annotation that a setting names."""
    names = Names(list(part.annotations))
    position = names.find(column)
    if position is None:
        cure = f"They are {listing(names.names)}." if names.names else "See `annotations` and `read.sample_columns`."
        raise Refusal(f"`{setting}` asks for the annotation {quoted(column)}, but the features have none such. {cure}")
    cells = part.annotations[names.names[position]]
    return {name: cells[at] for name, at in zip(features, positions(part.numeric, features), strict=True)}


def _is_among(cell: str, values: Sequence[str]) -> bool:
    return any(cell == value or as_number(cell) == as_number(value) for value in values)


def _none_has(setting: str, column: str, values: Sequence[str], cells: Mapping[str, str]) -> str:
    return (
        f"`{setting}` asks for {listing(values)} in {quoted(column)}, but no feature has that. The nearest "
        f"values are {listing(nearest(values[0], dict.fromkeys(cells.values())))}."
    )


def _in_words(wanted: Wanted, joint: str) -> str:
    return f" {joint} ".join(f"{column} {listing(values, joint='or')}" for column, values in wanted.items())


def _remaining(
    features: Sequence[str], reasons: dict[str, str], setting: str, sentence: str, account: Account
) -> list[str]:
    if len(reasons) == len(features):
        raise Refusal(f"`{setting}` leaves none of {plural(len(features), 'feature')}.")
    account.drop_features(setting, reasons, sentence)
    return [name for name in features if name not in reasons]
