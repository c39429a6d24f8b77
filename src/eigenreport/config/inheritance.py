"""`like`: a dataset's settings on top of another's."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted, suggestion
from eigenreport.config.addresses import up_to_any_url
from eigenreport.config.settings import (
    Settings,
)

ONE_OF = ("reduce",)  # mappings that hold a single choice


def inherited(name: str, datasets: Mapping[str, Any], heirs: Sequence[str] = ()) -> Any:
    """The settings of the dataset `name`. `heirs` are the datasets whose `like` has led to it."""
    own = datasets[name]
    if not isinstance(own, Mapping) or own.get("like") is None:
        return own
    if (parent := str(own["like"])) not in datasets:
        raise Refusal(
            f"`datasets.{name}.like` names {quoted(up_to_any_url(parent))}, but the datasets are {listing(datasets)}."
            f"{suggestion(parent, datasets)}"
        )
    if parent in (chain := [*heirs, name]):
        raise Refusal(f"`like` goes round in a circle through {listing(chain)}. Give one of them its own `source`.")
    base = inherited(parent, datasets, chain)
    if not isinstance(base, Mapping):
        return own
    # A checksum belongs to the file that it was given for.
    base = {key: value for key, value in base.items() if key != "sha256" or "source" not in own}
    merged = _merged(base, {key: value for key, value in own.items() if key != "like"})
    if isinstance(own.get("classes"), Mapping):
        merged["classes"] = _reordered(merged["classes"], own["classes"])
    return merged


def _reordered(classes: Mapping[Any, Any], order: Iterable[Any]) -> Settings:
    """The labels in `order` swap places to follow it. The others stay, so that renaming one class moves none."""
    names = {str(label): name for label, name in classes.items()}
    listed = dict.fromkeys(str(label) for label in order if str(label) in names)
    in_turn = iter(listed)
    labels = [next(in_turn) if label in listed else label for label in names]
    return {label: names[label] for label in labels}


def _merged(base: Mapping[Any, Any], own: Mapping[Any, Any]) -> Settings:
    """Mappings merge, other values replace, and a key with nothing after it removes the inherited one."""
    merged = dict(base)
    for key, value in own.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, Mapping) and isinstance(base.get(key), Mapping) and key not in ONE_OF:
            merged[key] = _merged(base[key], value)
        else:
            merged[key] = value
    return merged
