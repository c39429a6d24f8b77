"""Advice is data: what a rule saw, and the settings that cure it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import yaml


@dataclass(frozen=True)
class Advice:
    """`init` writes the `settings`, with `saw` as their comment. `run` only warns."""

    saw: str
    settings: Mapping[str, Any]
    is_optional: bool = False  # a choice for the user, which `init` offers as a comment and `run` does not mention
    is_doubtful: bool = False  # the cure could spoil a sound table, so `init` too only warns

    @property
    def cure(self) -> str:
        """The settings, for a message."""
        return as_typed(self.settings)

    @property
    def warning(self) -> str:
        """What `run` says."""
        return f"{self.saw} If so, set {self.cure}."


def as_typed(settings: Mapping[str, Any]) -> str:
    """Such as `validation.group: animal`."""
    return " and ".join(f"`{key}: {inline(value)}`" for key, value in _dotted(settings))


def _dotted(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if key in ("read", "rows", "filter", "validation"):
            yield from ((f"{key}.{inner}", own) for inner, own in value.items())
        else:
            yield key, value


def inline(value: Any) -> str:
    """As YAML on one line."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=float("inf"), sort_keys=False)
    return text.strip()[1:-1] if text.count("\n") == 1 else json.dumps(value)


def with_advice(settings: Any, more: Any) -> Any:
    """Mappings merge and lists grow. A single value is replaced."""
    if isinstance(settings, Mapping) and isinstance(more, list):  # markers for all columns, beside those for some
        more = {"*": more}
    if isinstance(settings, list) and isinstance(more, Mapping):
        settings = {"*": settings}
    if isinstance(settings, Mapping) and isinstance(more, Mapping):
        return {**settings, **{key: with_advice(settings.get(key), value) for key, value in more.items()}}
    if isinstance(settings, list) and isinstance(more, list):
        return settings + [entry for entry in more if entry not in settings]
    return more
