"""Keys that a config file gives twice."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from eigenreport.base.spelling import quoted
from eigenreport.config.addresses import up_to_any_url


def repeated_keys(path: str | Path) -> list[str]:
    """A warning for each key that occurs twice in one mapping. YAML lets the last one win."""

    def repeats(node: Any, place: str) -> Iterator[str]:
        seen: dict[str, yaml.Node] = {}
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        last = {str(key.value): value for key, value in pairs}
        for key, value in pairs:
            if (name := str(key.value)) in seen and name != "<<":
                used = up_to_any_url(" ".join(text[last[name].start_mark.index : last[name].end_mark.index].split()))
                first, last = seen[name].start_mark.line + 1, key.start_mark.line + 1
                lines = f"line {first}" if first == last else f"lines {first} and {last}"
                yield f"{path} gives `{place}{name}` twice, on {lines}. The last is used: {quoted(used)}. Remove one."
            seen[name] = key
            yield from repeats(value, f"{place}{name}.")
        for item in node.value if isinstance(node, yaml.SequenceNode) else []:
            yield from repeats(item, place)

    text = Path(path).read_text(encoding="utf-8")
    with suppress(yaml.YAMLError):  # JSON indented with tabs, which Snakemake takes
        return list(dict.fromkeys(repeats(yaml.compose(text, yaml.SafeLoader), "")))
    return []
