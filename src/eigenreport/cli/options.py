"""Settings as a command's options: reading them, and writing a refusal's cures that way."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import in_a_series
from eigenreport.config.file_systems import with_slashes
from eigenreport.config.settings import as_list

SETTING = re.compile(r"`([a-z_.]+)(?:: ([^`]+))?`")
QUOTED_NAME = re.compile(r'`("[^`]+")`')
LISTS_OF_TEXT = ("missing_values", "units")
PLACEHOLDERS = {"label": "COLUMN", "id": "COLUMN", "ignore": "COLUMN", "samples": "SHEET", "missing": "METHOD"}
# The settings that each command has options for, beside `read`, and where the others go.
COMMANDS = {
    "init": (tuple(PLACEHOLDERS), "write config/config.yaml by hand, from `datasets: {study: {source: TABLE}}`"),
    "predict": (("samples", "id"), "change the config that made the model, and run it again"),
}


def as_source(tables: Sequence[str], sample_sheet: str | None) -> str | list[str]:
    """Turn the command's tables into `source`. A glob that the shell has expanded becomes one again, if it can."""
    if len(tables) == 1:
        return tables[0]
    pattern = with_slashes(os.path.join(os.path.dirname(tables[0]), "*" + os.path.splitext(tables[0])[1]))
    if set(map(with_slashes, glob.glob(pattern))) == set(tables):
        return pattern
    return [table for table in tables if table != sample_sheet]


def as_column(text: str) -> str | int:
    """Read a column as a config gives it: digits are a position, unless they are in double quotes."""
    return int(text) if text.isdecimal() else re.sub(r'^"(.+)"$', r"\1", text)


def read_settings(pairs: Sequence[str]) -> dict[str, Any]:
    """Turn the KEY=VALUE pairs of --read into the `read` settings."""
    read: dict[str, Any] = {}
    for pair in pairs:
        key, _, text = pair.rpartition("=") if pair.startswith("values.") else pair.partition("=")
        outer, dot, inner = key.partition(".")
        if not isinstance(owner := read.setdefault(outer, {}) if dot else read, dict):
            raise Refusal(f"--read has both {outer} and {key}. Give only one of the two forms.")
        key, value = inner or outer, _as_value(outer, text)
        is_further = key in owner and (outer in LISTS_OF_TEXT or (dot and outer == "long"))
        owner[key] = [*as_list(owner[key]), value] if is_further else [value] if outer in LISTS_OF_TEXT else value
    return read


def _as_value(key: str, text: str) -> Any:
    if key in LISTS_OF_TEXT:
        return text
    return _as_number(text) if key == "values" else {"true": True, "false": False}.get(text, as_column(text))


def _as_number(text: str) -> Any:
    """Or the text itself, for the schema to refuse."""
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text


def _as_one_word(text: str) -> str:
    """On Windows, cmd knows no single quotes, and PowerShell splits at a bare comma."""
    if sys.platform == "win32":
        return text if re.fullmatch(r"[\w=./-]+", text) else '"' + text.replace('"', r"\"") + '"'
    return shlex.quote(text)


def for_command(message: str, command: str) -> str:
    """Respell a refusal for the command that met it, and say where any setting goes that has no option."""
    from eigenreport.config.checking import dataset_schema

    if command not in COMMANDS:
        return message
    options, elsewhere = COMMANDS[command]
    message = with_options(message, options)
    known = dataset_schema()["properties"].keys() - {"source", "read"}
    others = dict.fromkeys(f"`{key}`" for key, _ in SETTING.findall(message) if key.partition(".")[0] in known)
    return f"{message}\nTo set {in_a_series(list(others), 'or')}, {elsewhere}." if others else message


def with_options(message: str, options: Collection[str]) -> str:
    """Respell each setting in a message that the command takes, such as `read.decimal: ","`, as its option."""
    import yaml  # `--help` and `--version` do without it

    def typed(found: re.Match[str]) -> str:
        key = found[1]
        if not (key.startswith("read.") or key in options):
            return found[0]
        try:
            value = yaml.safe_load(found[2] or PLACEHOLDERS.get(key, "true" if key == "read.transpose" else "VALUE"))
        except yaml.YAMLError:
            return found[0]
        pairs = list(_pairs(key.removeprefix("read."), value))
        if key.startswith("read."):
            return " ".join("--read " + _as_one_word(f"{name}={text}") for name, text in pairs)
        if isinstance(value, dict) or (len(pairs) > 1 and key != "ignore"):  # only a config can say it
            return found[0]
        return " ".join(f"--{key}{'=' if text[:1] == '-' else ' '}{_as_one_word(text)}" for _, text in pairs)

    return SETTING.sub(typed, QUOTED_NAME.sub(lambda found: _as_one_word(found[1]), message))


def _pairs(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """The keys and texts that give this value, with a pair for each entry of a list or a mapping."""
    if isinstance(value, dict):
        for inner, own in value.items():
            yield from _pairs(f"{key}.{inner}", own)
    elif isinstance(value, list):
        for own in value:
            yield from _pairs(key, own)
    elif isinstance(value, str):
        is_misread = value.isdecimal() and _as_value(key.partition(".")[0], value) != value
        yield key, f'"{value}"' if is_misread else value
    else:
        yield key, str(value).lower()
