"""What `init` writes: the config with its comments, and a description of the table."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from eigenreport.base.messages import WARNING_MARK
from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice, inline, with_advice
from eigenreport.config.addresses import with_full_addresses
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.validation import Validated
from eigenreport.reading.cells.levels import MOST_LEVELS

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
    """Write the config of the dataset `name`, with the reason for each advice `followed` above its setting."""
    defaults: dict[str, Any] = checked_settings({}) | {"ignore": []}
    given = with_full_addresses(given)
    shown = {**given, **{key: given.get(key, defaults[key]) for key in COMMENTS if key in defaults}}
    lines = ["# Edit this file, then: eigenreport run", "datasets:", f"  {inline(name)}:"]

    def comments(texts: Iterable[str]) -> list[str]:
        return [f"    # {line}" for text in texts for line in textwrap.wrap(text, 110)]

    for key, value in shown.items():
        reasons = comments(own.observation for own in followed if key in own.settings and not own.is_optional)
        setting = f"    {key}: {inline(value)}"
        lines += [*reasons, f"{setting:<34}  # {COMMENTS[key]}" if key in COMMENTS and not reasons else setting]
    optional = [own for own in followed if own.is_optional]
    offered: dict[str, Any] = reduce(with_advice, (own.settings for own in optional), {})
    lines += comments(own.observation for own in optional) + [
        f"    # {key}: {inline(value)}" for key, value in offered.items()
    ]
    hints = {
        "label": ("group", COMMENTS["label"]),
        "validation": ("{group: subject}", "if several rows come from one subject"),
        "predict": ("{new: new_rows.csv}", "tables to classify"),
    }
    lines += [f"{f'    # {key}: {value}':<34}  # {why}" for key, (value, why) in hints.items() if key not in given]
    return "\n".join(lines) + "\n"


def table_description(found: Validated, given: Mapping[str, Any]) -> list[str]:
    """Describe the table in lines for the console. `given` are the settings that go into the config."""
    profile, sample = found.profile, found.sample
    reading = {key: value for key, value in profile["files"][0].items() if key != "source" and "sha256" not in key}
    classes = [f"{name[:60]} ({count:,})" for name, count in profile["classes"].items()]
    indicators = found.table.parts[0].indicators
    few = [
        name
        for name, column in zip(profile["features"][:1000], sample.values.T, strict=False)
        if name not in indicators
        if np.all(column % 1 == 0) and len(np.unique(column)) <= min(MOST_LEVELS, len(column) / 5)
    ]
    categories = [name for name, cells in sample.metadata.items() if 1 < len(set(cells)) <= min(50, len(cells) / 2)]
    lines = {
        "Read as": "; ".join(f"{key}: {value}" for key, value in reading.items()),
        "Rows": f"{profile['rows']:,} of {profile['rows_read']:,}",
        "Features": f"{len(profile['features']):,}: {listing(profile['features'])}",
        "Classes": ", ".join(classes if len(classes) <= 12 else [*classes[:12], f"and {len(classes) - 12} more"]),
        "Id": given.get("id") or profile["id"] or "",
        "Metadata": listing(name for name in sample.metadata if name != given.get("id")),
    }
    described = [f"{key:<9} {text}" for key, text in lines.items() if text]
    described += [WARNING_MARK + warning for warning in profile["warnings"]]
    if "label" not in given:
        candidates = f" It could be {listing([*categories, *few])}." if categories or few else ""
        described.append(f"There is no label, so the run will be PCA only. For an LDA, set `label`.{candidates}")
    if few and 2 * len(few) <= len(profile["features"]):
        described.append(
            f"Only a few whole numbers occur in {listing(few)}. If that is a code or a year, add it to `ignore`."
        )
    if texts := _possible_features(found, categories):
        described.append(
            f"Text with few different values is kept as metadata: {listing(texts)}. To analyse such a column as a "
            "feature, list it in `categorical`."
        )
    return [textwrap.fill(line, 110, subsequent_indent=" " * 10) for line in described]


def _possible_features(found: Validated, categories: Sequence[str]) -> list[str]:
    """Those of the `categories` that are text, and that no setting has a use for."""
    part = found.table.parts[0]
    used = {*part.keys.values(), *part.named.values(), *part.label_parts, *part.left_out}
    return [name for name in categories if name in part.words and name not in used]
