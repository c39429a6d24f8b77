"""Which column is the label, the id, a possible feature or metadata."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import quoted
from eigenreport.config.settings import label_columns, named_columns
from eigenreport.reading.cells.numbers import looks_numeric
from eigenreport.reading.columns import Columns


@dataclass(frozen=True)
class Roles:
    """What each column is for, by its position among `columns`."""

    columns: Columns
    candidates: list[int]  # features, if they turn out to be numeric
    chosen: bool  # whether the user listed the candidates, so that they must be
    keys: dict[str, int]  # of "label", "id" and "group", where there is one
    metadata: list[int] = field(default_factory=list)
    left_out: dict[int, str] = field(default_factory=dict)  # by a setting, and which
    named: dict[str, int] = field(default_factory=dict)  # by how the settings spell them
    label_parts: list[int] = field(default_factory=list)
    categorical: list[int] = field(default_factory=list)


def sought_names(settings: Mapping[str, Any]) -> list[str]:
    """Return the names that mark the header: the label's or, if it is not to be had, those of other columns."""
    names = label_columns(settings)
    if not any(isinstance(name, str) for name in names) or "samples" in settings or "split" in settings:
        names = [*names, settings.get("id", 0), *settings.get("split", {})]
        names += [*settings.get("features", [])[:20], *settings.get("ignore", [])[:20]]
        names += settings.get("categorical", [])[:20]
    return [name for name in names if isinstance(name, str)]


def assign_roles(columns: Columns, settings: Mapping[str, Any]) -> Roles:
    """Look up the columns that the settings name."""
    table, labels = columns.table, label_columns(settings)
    listed, by_pattern = columns.expand(settings.get("features", []), "features", own_only=True)
    first_is_free = 0 not in set(listed) - by_pattern and 0 not in map(columns.find, settings.get("categorical", []))
    keys = {}
    if "id" in settings:
        keys["id"] = columns.locate(settings["id"], "id", own_only=True)
    elif (index := table.source.id_name) and columns.find(index) not in [*listed, *map(columns.find, labels)]:
        keys["id"] = columns.locate(index, "id")
    elif (columns.sheet or table.row_names) and first_is_free and 0 not in map(columns.find, labels):
        keys["id"] = 0
    elif columns.sheet:
        raise Refusal("Set `id` to the column whose values match the sample sheet's first column.")

    columns.add_splits(settings.get("split", {}), keys.get("id"))
    label_parts = [columns.locate(column, "label") for column in labels]
    if label_parts:
        markers = [own for at in label_parts for own in columns.label_markers(at, settings["read"])]
        keys["label"] = label_parts[0] if len(label_parts) == 1 else columns.add_joined(label_parts, markers)
    if (group := settings.get("validation", {}).get("group")) is not None:
        keys["group"] = columns.locate(group, "validation.group")
        if keys["group"] == keys.get("label"):
            raise Refusal("`validation.group` is the label, so no fold could learn the class it is tested on.")

    setting_of = dict.fromkeys(settings.get("split", {}), "split") | named_columns(settings)
    found = {name: columns.named(name, setting, keys.get("id")) for name, setting in setting_of.items()}
    named = {name: position for name, position in found.items() if position is not None}
    used = {at: setting_of[name] for name, at in named.items()} | dict.fromkeys(label_parts, "label")
    used |= {position: key for key, position in keys.items()}
    for position in set(listed).difference(by_pattern).intersection(used):
        raise Refusal(
            f"{quoted(columns.names[position])} is both the `{used[position]}` and in `features`. Choose one."
        )

    obeyed = table.source.ignored
    ignored, in_ranges = columns.expand([name for name in settings.get("ignore", []) if name not in obeyed], "ignore")
    taken = {*used, *ignored, *([0] if table.row_names and first_is_free else [])}
    described = {at for at, name in enumerate(table.names) if name in table.source.metadata_names}
    categorical = _categorical(columns, settings, used, taken | described)
    categorical = [at for at in categorical if at not in ignored]
    taken |= described.difference(set(listed) - by_pattern) | set(categorical)
    candidates = [at for at in listed or range(columns.width) if at not in taken]
    unlisted = sorted(set(range(table.layout.required)).difference(candidates, taken))
    # The rest of a spectrum describes no sample.
    cut_off = {at for at in [*in_ranges, *(unlisted if by_pattern else [])] if looks_numeric(columns.names[at])}
    spoken_for = {*candidates, *cut_off.difference(used), keys.get("label"), keys.get("id")}
    spoken_for |= set(categorical).difference(used)
    if columns.sheet:
        spoken_for.add(columns.width)  # its ids
    others = [*range(columns.width, len(columns.names)), *range(columns.width)]
    metadata = [at for at in others if at not in spoken_for or (at in used and at not in keys.values())]
    left_out = dict.fromkeys(unlisted, "not in `features`") | dict.fromkeys(ignored, "ignored")
    return Roles(columns, candidates, bool(listed), keys, metadata, left_out, named, label_parts, categorical)


def _categorical(columns: Columns, settings: Mapping[str, Any], used: Mapping[int, str], taken: set[int]) -> list[int]:
    """No pattern matches a column that is `taken`. `used` says which setting has a column already."""
    listed, by_pattern = columns.expand(settings.get("categorical", []), "categorical")
    for position in listed:
        if position not in by_pattern and used.get(position) in ("label", "id", "group"):
            raise Refusal(
                f"{quoted(columns.names[position])} is both the `{used[position]}` and in `categorical`. Choose one."
            )
    return [at for at in listed if at not in by_pattern or at not in taken]
