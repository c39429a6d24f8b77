"""Checking a config against the schema and filling in its defaults."""

import copy
import math
import re
import sys
from collections.abc import Mapping
from datetime import date
from functools import cache
from numbers import Number
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenreport import SNAKEFILE
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted, suggestion
from eigenreport.base.yaml_files import read_yaml
from eigenreport.config.addresses import up_to_any_url, with_public_forms
from eigenreport.config.file_systems import refuse_unusable_names
from eigenreport.config.inheritance import inherited
from eigenreport.config.settings import (
    SET_ASIDE,
    SHEETS,
    Settings,
)

if TYPE_CHECKING:
    from jsonschema import ValidationError

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", " ": "whitespace"}
NUMERIC_TYPES = {"integer", "number"}
EXPONENT_FORM = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")  # YAML reads most of these, such as 1e-8, as text


@cache
def schema() -> Settings:
    """The JSON schema of a whole config."""
    return read_yaml(Path(SNAKEFILE).parent / "schemas" / "config.schema.yaml")


def dataset_schema() -> Settings:
    """The schema of one dataset's settings."""
    return schema()["properties"]["datasets"]["additionalProperties"]


def checked_datasets(config: Mapping[str, Any]) -> dict[str, Settings]:
    """Each dataset's settings, with every default filled in and each URL in its public form."""
    if isinstance(given := config.get("datasets"), Mapping):
        named = {str(name): settings for name, settings in given.items()}
        config = {**config, "datasets": {name: inherited(name, named) for name in named}}
    datasets = _checked(config, schema())["datasets"]
    met: dict[str, str] = {}
    datasets = {name: _complete(with_public_forms(own, met), f"datasets.{name}.") for name, own in datasets.items()}
    refuse_unusable_names(datasets)
    return datasets


def checked_settings(settings: Mapping[str, Any]) -> Settings:
    """One dataset's settings, as a command or a Python caller gives them."""
    return _complete(with_public_forms(_checked({"source": "-", **settings}, dataset_schema()), {}), "")


@cache
def _validator_class() -> Any:
    from jsonschema import Draft202012Validator, validators  # jobs get checked settings, and need not import it

    checker = Draft202012Validator.TYPE_CHECKER.redefine("number", lambda _, instance: _is_number(instance))
    return validators.extend(Draft202012Validator, type_checker=checker)


def _checked(value: Mapping[str, Any], rules: Settings) -> Settings:
    value = _as_meant(value, rules)
    faults = [_explain(error) for error in _validator_class()(rules).iter_errors(value)]
    if faults:
        raise Refusal("\n".join(dict.fromkeys(faults)))
    return dict(value)


def _is_number(value: Any) -> bool:
    """NaN is not one. JSON Schema would let it through every bound, since no comparison with it holds."""
    if isinstance(value, float):
        return not math.isnan(value)
    return isinstance(value, Number) and not isinstance(value, bool)


def _types_of(rules: Settings) -> set[str]:
    """The JSON types that these rules name, in any of their alternatives."""
    types: set[str] = set()
    for alternative in rules.get("anyOf", [rules]):
        named = alternative.get("type", [])
        types.update([named] if isinstance(named, str) else named)
    return types


def _as_meant(value: Any, rules: Settings) -> Any:
    """Undo what YAML does to natural spellings: a lone list item, a number as a name, 1e-8 as text."""
    if hasattr(value, "tolist"):  # from NumPy
        value = value.tolist()
    if isinstance(value, Mapping) and rules.get("type") == "array" and "properties" in rules["items"]:
        value = [value]
    if isinstance(value, Mapping):
        rules = next((option for option in rules.get("anyOf", []) if option.get("type") == "object"), rules)
        others = rules.get("additionalProperties") or {}
        known = rules.get("properties", {})
        return {
            str(key): _as_meant(item, known.get(key, others))
            for key, item in value.items()
            if item is not None or key not in known  # a key with nothing after it
        }
    if isinstance(value, list | tuple):
        return [_as_meant(item, rules.get("items", {})) for item in value]
    if rules.get("type") in ("array", ["array", "object"]) and isinstance(value, str | int | float | date):
        return [_as_meant(value, rules["items"])]
    if rules.get("type") == "string" and type(value) in (int, float, date):
        return str(value)
    return _as_number(value, _types_of(rules))


def _as_number(value: Any, types: set[str]) -> Any:
    """The number that is meant, where the schema allows these `types`: 1e3 is 1000, and as a count so is 1000.0."""
    may_be_a_name = "string" in types
    if isinstance(value, str) and types & NUMERIC_TYPES and not may_be_a_name and EXPONENT_FORM.fullmatch(value):
        value = float(value)
    if not (isinstance(value, float) and value.is_integer() and "integer" in types):
        return value
    if value == 1 and "number" in types:  # a count of one, or a share of all? `_complete` asks
        return value
    return int(value)


def _explain(error: "ValidationError") -> str:
    # Where one alternative fits but for an entry, as in a mapping of priors, that entry is the fault.
    error = next((inner for inner in error.context or [] if inner.relative_path), error)
    place = ".".join(up_to_any_url(step) for step in error.absolute_path if isinstance(step, str))
    rules: Any = error.schema
    instance: Any = error.instance
    if error.validator == "additionalProperties":
        valid = list(rules["properties"])
        unknown = next(up_to_any_url(key) for key in instance if key not in valid)
        bare = rules.get("then", {}).get("enum", [])  # the names that stand alone, as most transforms do
        if unknown in bare:
            return f"In `{place}`, `{unknown}` takes no option, so write its name alone. Only {listing(valid)} do."
        homes = [f"`{home}`" for home, own in rules["properties"].items() if unknown in own.get("properties", {})]
        hint = f" It belongs under {homes[0]}." if homes else suggestion(unknown, [*valid, *bare])
        return f"Unknown key {quoted(unknown)} in `{place or 'the config'}`.{hint or f' Use {listing(valid, 20)}.'}"
    if error.validator == "required":
        return (
            f"`{place or 'the config'}` needs the key "
            f"`{next(key for key in rules['required'] if key not in instance)}`."
        )
    wanted = rules.get("description", "a mapping of settings")
    return f"`{place}` must be {wanted}, not {quoted(up_to_any_url(instance))}.{_hint(instance, rules)}"


def _hint(value: Any, rules: Settings) -> str:
    """A further sentence on why these rules refuse a value, if their description does not say it all."""
    types = _types_of(rules)
    takes_numbers = bool(types & NUMERIC_TYPES)
    if isinstance(value, bool) and takes_numbers and "string" not in types:
        return " True and false, which YAML also reads from yes, no, on and off, are not numbers."
    if isinstance(value, bool) or value is None:
        return " YAML reads no, yes, on, off and null as special words; put quotes round a name."
    if isinstance(value, str) and "enum" in rules:
        return suggestion(value, map(str, rules["enum"]))
    if isinstance(value, float) and takes_numbers and not math.isfinite(value):
        return " That is not a finite number."
    if isinstance(value, int) and "number" in types and abs(value) > sys.float_info.max:
        return f" No number may be larger in size than {sys.float_info.max:.1e}."
    return ""


def _complete(settings: Settings, place: str) -> Settings:
    _fill_defaults(settings, dataset_schema())
    reduce = settings["lda"].get("reduce", {})
    for key, count in (("components", settings["components"]), ("lda.reduce.pca", reduce.get("pca"))):
        if isinstance(count, float) and count == 1:  # a count, or a share?
            raise Refusal(f"`{place}{key}` is 1.0. Write 1 for one axis, or a large number for all of them.")
    for key, name in SET_ASIDE.items():
        if key in settings.get("rows", {}) and name in settings["predict"]:
            raise Refusal(
                f"`{place}rows.{key}` and `{place}predict.{name}` would write the same file. Rename the second."
            )
    for entry in settings["transform"]:
        if isinstance(entry, Mapping) and (savgol := entry.get("savgol")):
            savgol |= {"order": savgol.get("order", 2), "derivative": savgol.get("derivative", 0)}
            if not savgol["derivative"] <= savgol["order"] < savgol["window"]:
                raise Refusal(f"In `{place}transform`, `savgol` needs derivative ≤ order < window, but has {savgol}.")
    for method, count in reduce.items():
        if count != "auto":  # any count beyond the features means all of them, and this one fits in an array
            reduce[method] = min(count, sys.maxsize)
    settings["read"] = _checked_read(settings["read"], place)
    for name, table in settings["predict"].items():
        table = {"source": table} if isinstance(table, str) else table
        settings["predict"][name] = {**table, "read": _checked_read(table.get("read", {}), place)}
    for owner in (settings, *settings["predict"].values()):
        for key in filter(owner.get, SHEETS):
            sheet = {"source": owner[key]} if isinstance(owner[key], str) else owner[key]
            owner[key] = {**sheet, "read": _checked_read(sheet.get("read", {}), f"{place}{key}.")}
    return settings


def _fill_defaults(settings: Settings, rules: Settings) -> None:
    for key, own in rules["properties"].items():
        if "default" in own:
            settings.setdefault(key, copy.deepcopy(own["default"]))
            if "properties" in own:
                _fill_defaults(settings[key], own)


def _checked_read(read: Settings, place: str) -> Settings:
    try:
        "a".encode(read.get("encoding", "utf-8"))
    except LookupError:
        raise Refusal(
            f"`{place}read.encoding` is {quoted(read['encoding'])}, which is no known encoding. "
            "Common ones are utf-8, cp1252 (which Windows calls ANSI), utf-16, gbk and cp932."
        ) from None
    if read.get("separator") in SEPARATOR_NAMES:
        read["separator"] = SEPARATOR_NAMES[read["separator"]]
    return dict(sorted(read.items()))
