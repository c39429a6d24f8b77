"""How results go to disk and come back: TSV and JSON for people, NPZ between steps."""

import csv
import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import numpy as np

Record = TypeVar("Record")


def write_tsv(path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    with open(path, "w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def write_matrix(
    path: str | Path, corner: str, row_names: Sequence[str], column_names: Sequence[str], matrix: Any
) -> None:
    rows = ([name, *row.tolist()] for name, row in zip(row_names, matrix, strict=True))
    write_tsv(path, [corner, *column_names], rows)


def read_tsv(path: str | Path) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def write_json(path: str | Path, content: Any) -> None:
    text = json.dumps(_plain(content), indent=2, ensure_ascii=False, allow_nan=False)
    Path(path).write_text(text + "\n", encoding="utf-8")


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8"))


def save(path: str | Path, record: Any) -> None:
    """Cache a dataclass of arrays, JSON values and further dataclasses. This is no public format."""
    arrays: dict[str, Any] = {}
    values: dict[str, Any] = {}

    def flatten(item: Any, prefix: str) -> None:
        for field in fields(item):
            value = getattr(item, field.name)
            if is_dataclass(value):
                flatten(value, f"{prefix}{field.name}.")
            else:
                (arrays if isinstance(value, np.ndarray) else values)[prefix + field.name] = value

    flatten(record, "")
    encoded = json.dumps(values, default=lambda number: number.item()).encode()
    with open(path, "wb") as stream:
        np.savez(stream, json=np.frombuffer(encoded, np.uint8), **arrays)


def restore(path: str | Path, kind: type[Record]) -> Record:
    with np.load(path, allow_pickle=False) as archive:
        values = json.loads(archive["json"].tobytes())

        def build(kind: Any, prefix: str) -> Any:
            def field(key: str, hint: Any) -> Any:
                if is_dataclass(hint):
                    return build(hint, key + ".")
                return values[key] if key in values else archive[key]

            return kind(**{name: field(prefix + name, hint) for name, hint in get_type_hints(kind).items()})

        return build(kind, "")
