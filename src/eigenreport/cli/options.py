"""Settings as a command's options: reading them, and writing a refusal's cures that way."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Collection, Sequence
from typing import Any

import yaml

from eigenreport.config.file_systems import with_slashes
from eigenreport.config.settings import as_list

SETTING = re.compile(r"`([a-z_.]+)(?:: ([^`]+))?`")
PLACEHOLDERS = {"label": "COLUMN", "id": "COLUMN", "ignore": "COLUMN", "samples": "SHEET", "missing": "METHOD"}


def as_source(tables: Sequence[str], sample_sheet: str | None) -> str | list[str]:
    """Turn the command's tables into `source`. A glob that the shell has expanded becomes one again, if it can."""
    if len(tables) == 1:
        return tables[0]
    pattern = with_slashes(os.path.join(os.path.dirname(tables[0]), "*" + os.path.splitext(tables[0])[1]))
    if set(map(with_slashes, glob.glob(pattern))) == set(tables):
        return pattern
    return [table for table in tables if table != sample_sheet]


def read_settings(pairs: Sequence[str]) -> dict[str, Any]:
    """Turn the KEY=VALUE pairs of --read into the `read` settings."""
    read: dict[str, Any] = {}
    for key, _, text in (pair.partition("=") for pair in pairs):
        if key in ("missing_values", "units"):
            read.setdefault(key, []).append(text)
        else:
            outer, dot, inner = key.partition(".")
            if dot and outer == "long" and inner in read.get(outer, {}):  # a further column
                read[outer][inner] = [*as_list(read[outer][inner]), _as_value(text)]
            elif dot:
                read.setdefault(outer, {})[inner] = _as_number(text) if outer == "values" else _as_value(text)
            else:
                read[key] = _as_value(text)
    return read


def _as_value(text: str) -> Any:
    return int(text) if text.isdecimal() else {"true": True, "false": False}.get(text, text)


def _as_number(text: str) -> Any:
    """Or the text itself, for the schema to refuse."""
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text


def _as_one_word(text: str) -> str:
    """On Windows, cmd knows no single quotes, and PowerShell splits at a bare comma."""
    if sys.platform == "win32":
        return text if re.fullmatch(r"[\w=./-]+", text) else f'"{text}"'
    return shlex.quote(text)


def with_options(message: str, options: Collection[str]) -> str:
    """Respell each setting in a message that the command takes, such as `read.decimal: ","`, as its option."""

    def typed(found: re.Match[str]) -> str:
        key, value = found[1], (found[2] or "").strip("[]")
        if key == "read.units" and value:
            return " ".join("--read " + _as_one_word(f"units={unit}") for unit in yaml.safe_load(found[2]))
        value = value[1:-1] if value[:1] in ("'", '"') else value
        if key == "read.values" and value:
            word, _, number = value.strip("{}").rpartition(": ")
            return "--read " + _as_one_word(f"values.{word[1:-1]}={number}")
        if key.startswith("read."):
            value = value or ("true" if key == "read.transpose" else "VALUE")
            return "--read " + _as_one_word(f"{key.removeprefix('read.')}={value}")
        if key in options:
            return f"--{key} {_as_one_word(value) if value else PLACEHOLDERS[key]}"
        return found[0]

    return SETTING.sub(typed, message)
