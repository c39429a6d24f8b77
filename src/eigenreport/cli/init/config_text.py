"""The config that `init` writes, with its comments."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

from eigenreport.checks.advice import Advice, inline, with_advice
from eigenreport.config.addresses import with_full_addresses
from eigenreport.config.checking import checked_settings

COMMENTS = {
    "label": "the column of classes; without it the run is PCA only",
    "id": "names each row",
    "samples": "joined on its first column",
    "ignore": "columns that are no measurements",
    "missing": "drop, mean, median, half-minimum or error",
    "transform": "for example [pqn, log2]; see the recipes in the manual",
    "scaling": "or none, minmax, pareto",
    "components": "axes to keep",
}


def config_text(name: str, given: Mapping[str, Any], followed: Sequence[Advice]) -> str:
    """Of the dataset `name`. The reasons of the advice that was `followed` stand above their settings."""
    defaults: dict[str, Any] = checked_settings({}) | {"ignore": []}
    given = with_full_addresses(given)
    shown = {**given, **{key: given.get(key, defaults[key]) for key in COMMENTS if key in defaults}}
    lines = ["# Edit this file, then: eigenreport run", "datasets:", f"  {inline(name)}:"]

    def comments(texts: Iterable[str]) -> list[str]:
        return [f"    # {line}" for text in texts for line in textwrap.wrap(text, 110)]

    for key, value in shown.items():
        reasons = comments(own.saw for own in followed if key in own.settings and not own.is_optional)
        setting = f"    {key}: {inline(value)}"
        lines += [*reasons, f"{setting:<34}  # {COMMENTS[key]}" if key in COMMENTS and not reasons else setting]
    optional = [own for own in followed if own.is_optional]
    offered: dict[str, Any] = reduce(with_advice, (own.settings for own in optional), {})
    lines += comments(own.saw for own in optional) + [f"    # {key}: {inline(value)}" for key, value in offered.items()]
    hints = {
        "label": ("group", COMMENTS["label"]),
        "validation": ("{group: subject}", "if several rows come from one subject"),
        "predict": ("{new: new_rows.csv}", "tables to classify"),
    }
    lines += [f"{f'    # {key}: {value}':<34}  # {why}" for key, (value, why) in hints.items() if key not in given]
    return "\n".join(lines) + "\n"
