"""Questions that several parts ask of a dataset's checked settings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Settings = dict[str, Any]
SHEETS = ("samples", "annotations")  # the settings that name a second table
REMOVALS = ("remove", "adjust")  # the transforms that subtract the effects of columns
SET_ASIDE = {"project": "projected", "test": "test"}  # the `rows` keys whose rows are predicted, and their tables


def picked(settings: Mapping[str, Any], keys: Iterable[str]) -> dict[str, Any]:
    """Just the settings with these keys, in which `/` leads into a mapping."""
    chosen: dict[str, Any] = {}
    for key in keys:
        outer, _, inner = key.partition("/")
        if inner and outer in settings:
            chosen.setdefault(outer, {}).update(picked(settings[outer], [inner]))
        elif key in settings:
            chosen[key] = settings[key]
    return chosen


def removed_columns(settings: Mapping[str, Any], under: Sequence[str] = REMOVALS) -> dict[str, str]:
    """The columns whose effects are subtracted, each with the transform that names it."""
    entries = (entry for entry in settings.get("transform", []) if isinstance(entry, Mapping))
    return {str(column): name for entry in entries for name in under for column in entry.get(name, [])}


def with_removed_renamed(settings: Mapping[str, Any], names: Mapping[str, str]) -> Settings:
    """The same settings, with any removed column that is a key of `names` replaced by its value."""

    def renamed(entry: Any) -> Any:
        if not (isinstance(entry, Mapping) and (name := next(iter(entry))) in REMOVALS):
            return entry
        return {name: list(dict.fromkeys(names.get(str(column), str(column)) for column in entry[name]))}

    return {**settings, "transform": [renamed(entry) for entry in settings.get("transform", [])]}


def files_of(table: Mapping[str, Any]) -> list[str]:
    """The local files behind a mapping with `source` and, perhaps, sheets."""
    sources = [table["source"], *(table[key]["source"] for key in SHEETS if key in table)]
    return [source for source in sources if not is_remote(source)]


def is_remote(source: str) -> bool:
    """Whether a source must be fetched before it can be read."""
    return source.startswith(("http://", "https://", "builtin:"))


def named_columns(settings: Mapping[str, Any]) -> dict[str, str]:
    """The columns that later steps will look at, each with a setting that names it. They are never features."""
    if "named" in settings:  # worked out beforehand, so that reading does not depend on the conditions' values
        return settings["named"]
    named = dict.fromkeys(removed_columns(settings), "transform")
    for key, value in settings.get("rows", {}).items():
        if not isinstance(value, float):
            named |= dict.fromkeys([str(value)] if key == "average" else value, f"rows.{key}")
    among = settings.get("filter", {}).get("max_rsd", {}).get("among", {})
    return dict(sorted((named | dict.fromkeys(among, "filter.max_rsd.among")).items()))


def drawn_share(settings: Mapping[str, Any]) -> float:
    """The share of each class that `rows.test` draws at random, or 0 if it draws none."""
    test = settings.get("rows", {}).get("test")
    return test if isinstance(test, float) else 0


def as_list(value: Any) -> list[Any]:
    """A setting that holds one entry, several or none."""
    return value if isinstance(value, list) else [] if value is None else [value]


def filtered_annotations(settings: Mapping[str, Any]) -> list[str]:
    """The annotations that `filter.drop` and `filter.keep` choose features by."""
    return [name for kind in ("drop", "keep") for name in settings.get("filter", {}).get(kind, {})]


def label_columns(settings: Mapping[str, Any]) -> list[str | int]:
    """`label` as a list, which may be empty."""
    return as_list(settings.get("label"))
