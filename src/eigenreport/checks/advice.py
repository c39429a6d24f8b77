"""What a check finds: an observation, and the settings that cure it."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml


@dataclass(frozen=True)
class Advice:
    """What one check found. `init` writes the `settings`, with the `observation` as their comment; `run` only warns."""

    observation: str = field(compare=False)  # for people alone
    settings: Mapping[str, Any]  # the cure; empty if no setting is one
    is_optional: bool = False  # a choice for the user, which `init` offers as a comment and `run` does not mention
    is_doubtful: bool = False  # the cure could spoil a sound table, so `init` too only warns
    code: str = ""  # the check's key in the registry, which fills it in

    @property
    def warning(self) -> str:
        """The observation and its cure, as `run` prints them."""
        return f"{self.observation} If so, set {as_typed(self.settings)}." if self.settings else self.observation


def as_typed(settings: Mapping[str, Any], quote: str = "`") -> str:
    """Spell settings for a message, such as `validation.group: animal`."""
    return " and ".join(f"{quote}{key}: {inline(value)}{quote}" for key, value in _dotted(settings))


def _dotted(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if key in ("read", "rows", "filter", "validation"):
            yield from ((f"{key}.{inner}", own) for inner, own in value.items())
        else:
            yield key, value


def inline(value: Any) -> str:
    """Write a value as YAML on one line."""
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=float("inf"), sort_keys=False)
    return text.strip()[1:-1] if text.count("\n") == 1 else json.dumps(value)


def with_advice(settings: Any, more: Any) -> Any:
    """Add `more` to the settings: mappings merge, lists grow, and a single value is replaced."""
    if isinstance(settings, Mapping) and isinstance(more, list):  # markers for all columns, beside those for some
        more = {"*": more}
    if isinstance(settings, list) and isinstance(more, Mapping):
        settings = {"*": settings}
    if isinstance(settings, Mapping) and isinstance(more, Mapping):
        return {**settings, **{key: with_advice(settings.get(key), value) for key, value in more.items()}}
    if isinstance(settings, list) and isinstance(more, list):
        return settings + [entry for entry in more if entry not in settings]
    return more
