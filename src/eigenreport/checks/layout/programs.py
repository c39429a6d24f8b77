"""The cures that the files in `reading/programs/` give, fitted to one table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice, with_advice
from eigenreport.checks.layout.forms import forms_with_ids, ids_by_column
from eigenreport.checks.observed import Observed
from eigenreport.config.settings import as_list, filtered_annotations
from eigenreport.reading.layouts.long import ROLES
from eigenreport.reading.programs import Cure, Headings, known_programs, recognised

# These settings hold names of columns. The others hold words and numbers of our own.
NAMING = {"id", "label", "features", "feature_names", "sample_columns", "block", "group", "average", "split", *ROLES}
KEYED_BY_NAME = {"drop", "keep", "project", "split"}
LISTED_BY_NAME = 25  # more columns than this stay a pattern
TRANSPOSE, SAMPLE_COLUMNS = ("read", "transpose"), ("read", "sample_columns")
BLOCK, FEATURE_NAMES = ("read", "block"), ("read", "feature_names")

Key = tuple[str, ...]  # the path to a setting


def program_advice(
    headings: Headings, header: Sequence[str], sheet_ids: Sequence[str], typed: Mapping[str, Any]
) -> Iterator[Advice]:
    """Fit a known program's cures to an unread file. Of several that give one setting a value, the first wins."""
    program = known_programs().get(recognised(headings))
    if program is None:
        return
    cures = [cure for cure in program.cures if not cure.once_read and headings.has_all(cure.needs)]
    is_transposed = any(_single_values(cure.settings).get(TRANSPOSE) for cure in cures)
    if is_transposed and _has_samples_in_rows(header, typed):
        return
    spared = [typed[key] for key in ("label", "id") if isinstance(typed.get(key), str)]
    settled: set[Key] = set()
    for advice in (advice for cure in cures for advice in _fitted(cure, headings, spared)):
        values = _single_values(advice.settings)
        if settled & set(values) or not _suits_header(values, header):
            continue
        if not advice.is_optional:
            settled |= set(values)
        if values == {FEATURE_NAMES: header[0]}:  # as by default
            continue
        settings, overruled = advice.settings, _contradicted(values, typed)
        if SAMPLE_COLUMNS in values and sheet_ids:
            template = _form_for_sheet(values[SAMPLE_COLUMNS], header, sheet_ids)
            settings = with_advice(settings, {"read": {"sample_columns": template}})
            overruled |= set() if template else {SAMPLE_COLUMNS}
        reason = f"The file is laid out as {program.name} writes it." if overruled else advice.observation
        settings = _without(settings, overruled)
        if settings:
            yield Advice(reason, settings, advice.is_optional)


def _has_samples_in_rows(header: Sequence[str], typed: Mapping[str, Any]) -> bool:
    """Whether the user says so, or has turned the table and added a column of classes."""
    read = typed.get("read", {})
    if "transpose" in read or "long" in read:
        return not read.get("transpose")
    return "samples" not in typed and typed.get("label") in header[1:]


def _suits_header(values: Mapping[Key, Any], header: Sequence[str]) -> bool:
    """Whether the samples' columns are in the header itself, and a block's title is above it."""
    if SAMPLE_COLUMNS in values:
        return bool(ids_by_column(values[SAMPLE_COLUMNS], header))
    return values.get(BLOCK) not in header


def _form_for_sheet(form: str, header: Sequence[str], sheet_ids: Sequence[str]) -> str | None:
    """A form of the same columns, with ids as the sheet spells them. None if it has whole headings instead."""
    known, header = set(sheet_ids), header[1:]
    columns = ids_by_column(form, header)
    respelled = forms_with_ids(["", *(header[at] for at in columns)], sheet_ids)
    forms = [other for other in (form, *respelled) if ids_by_column(other, header).keys() == columns.keys()]
    joined = {other: len(known.intersection(ids_by_column(other, header).values())) for other in forms}
    best = max(joined, key=joined.__getitem__)
    return None if not joined[best] and known.intersection(header) else best


def _contradicted(values: Mapping[Key, Any], typed: Mapping[str, Any]) -> set[Key]:
    """The settings for which the user typed another value."""
    return {key for key, value in _single_values(typed).items() if values.get(key, value) != value}


def left_in_by_program(seen: Observed) -> Iterator[Advice]:
    """Find columns, features and rows that the table's program is known to add, and that are still analysed."""
    part = seen.part
    if part.chosen:
        return
    cures = [
        cure
        for key, program in known_programs().items()
        for cure in program.cures
        if (key == part.program or cure.anywhere) and not cure.optional and len(cure.settings) == 1
    ]
    samples = seen.texts[seen.id_name].tolist() if part.places.transposed else []
    analysed = Headings([*seen.features, *samples])
    headings = Headings([*part.columns, *part.annotations, *samples])
    for cure in (cure for cure in cures if headings.has_all(cure.needs)):
        if "ignore" in cure.settings:
            yield from _fitted(cure, analysed)
        elif "filter" in cure.settings:
            yield from (advice for advice in _fitted(cure, headings) if _would_filter(advice, seen))
        elif "rows" in cure.settings and cure.once_read:
            for column, patterns in _spelled(cure.settings, headings)["rows"]["drop"].items():
                cells = Headings(seen.texts.get(column, []))
                if values := list(dict.fromkeys(cell for pattern in patterns for cell in cells.matching(pattern))):
                    yield Advice(cure.because, {"rows": {"drop": {column: values}}})


def _would_filter(advice: Advice, seen: Observed) -> bool:
    """Whether it would remove some of the features, by annotations on which the config has no filter."""
    analysed = set(seen.features)
    filtered = {name.casefold() for name in filtered_annotations(seen.settings)}
    for kind in ("drop", "keep"):
        for column, values in advice.settings["filter"].get(kind, {}).items():
            if column.casefold() in filtered or column not in seen.part.annotations:
                return False
            cells = zip(seen.part.numeric, seen.part.annotations[column], strict=True)
            if {cell in as_list(values) for name, cell in cells if name in analysed} == {True, False}:
                return True
    return False


def _fitted(cure: Cure, headings: Headings, spared: Sequence[str] = ()) -> Iterator[Advice]:
    """The cure in the file's own spelling. It ignores only names that the file has, and none of those `spared`."""
    settings, because = _spelled(cure.settings, headings), cure.because
    if "ignore" in settings:
        matches = {headings.spelled(pattern): headings.matching(pattern) for pattern in settings.pop("ignore")}
        names = list(dict.fromkeys(name for matched in matches.values() for name in matched))
        names = [name for name in names if name.casefold() not in map(str.casefold, spared)]
        if names:
            stays_a_pattern = cure.once_read or len(names) > LISTED_BY_NAME
            settings["ignore"] = [key for key in matches if matches[key]] if stays_a_pattern else names
        because = because.replace("{names}", listing(names))
    if settings:
        yield Advice(because, settings, is_optional=cure.optional)


def _spelled(value: Any, headings: Headings, key: str = "") -> Any:
    if isinstance(value, Mapping):
        rename = headings.spelled if key in KEYED_BY_NAME else str
        return {rename(name): _spelled(inner, headings, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_spelled(entry, headings, key) for entry in value]
    return headings.spelled(value) if key in NAMING and isinstance(value, str) else value


def _single_values(settings: Mapping[str, Any], path: Key = ()) -> dict[Key, Any]:
    """The settings that do not hold a list."""
    values: dict[Key, Any] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            values |= _single_values(value, (*path, key))
        elif not isinstance(value, list):
            values[(*path, key)] = value
    return values


def _without(settings: Mapping[str, Any], keys: set[Key], path: Key = ()) -> dict[str, Any]:
    kept = {
        key: _without(value, keys, (*path, key)) if isinstance(value, Mapping) else value
        for key, value in settings.items()
        if (*path, key) not in keys
    }
    return {key: value for key, value in kept.items() if value != {}}
