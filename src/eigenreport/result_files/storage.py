"""How records go from step to step, as NPZ archives."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np

Kind = TypeVar("Kind")
_hints = cache(get_type_hints)


def flattened(record: Any, prefix: str = "") -> dict[str, Any]:
    """Turn a dataclass of arrays, JSON values, dataclasses and lists of those into one mapping with dotted keys."""
    if hasattr(record, "packed"):  # its shape varies, so it flattens itself
        return {prefix + key: value for key, value in record.packed().items()}
    flat: dict[str, Any] = {}
    for field in fields(record):
        value, key = getattr(record, field.name), prefix + field.name
        if is_dataclass(value):
            flat |= flattened(value, f"{key}.")
        elif isinstance(value, list) and value and is_dataclass(value[0]):
            flat[key] = len(value)
            for at, item in enumerate(value):
                flat |= flattened(item, f"{key}.{at}.")
        else:
            flat[key] = value
    return flat


def rebuilt(flat: Mapping[str, Any], kind: Any, prefix: str = "") -> Any:
    """Make a dataclass of this `kind` from what `flattened` gave."""
    if hasattr(kind, "unpacked"):
        return kind.unpacked({key.removeprefix(prefix): flat[key] for key in flat if key.startswith(prefix)})
    return kind(**{name: _field(flat, hint, prefix + name) for name, hint in _hints(kind).items()})


def _field(flat: Mapping[str, Any], hint: Any, key: str) -> Any:
    inner = next(filter(is_dataclass, [hint, *get_args(hint)]), None)
    if inner and get_origin(hint) is list:
        return [rebuilt(flat, inner, f"{key}.{at}.") for at in range(flat[key] or 0)]
    return rebuilt(flat, inner, f"{key}.") if inner and key not in flat else flat[key]


def arrays_and_others(flat: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Separate what goes into an NPZ archive as it is, and what must go as JSON."""
    arrays = {key: value for key, value in flat.items() if isinstance(value, np.ndarray)}
    return arrays, {key: value for key, value in flat.items() if key not in arrays}


def save(path: str | Path, record: Any) -> None:
    """Cache a dataclass. This is no public format."""
    arrays, others = arrays_and_others(flattened(record))
    encoded = json.dumps(others, default=lambda number: number.item()).encode()
    with open(path, "wb") as stream:
        np.savez(stream, json=np.frombuffer(encoded, np.uint8), **arrays)


def restore(path: str | Path, kind: type[Kind]) -> Kind:
    """Load the dataclass that `save` wrote."""
    with np.load(path, allow_pickle=False) as archive:
        return rebuilt({**archive, **json.loads(archive["json"].tobytes())}, kind)
