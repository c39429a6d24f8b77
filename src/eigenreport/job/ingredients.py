"""What a job is made from, as short texts: its settings, its code and the user's files. It reruns when one changes."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from eigenreport import SNAKEFILE
from eigenreport.result_files.checksums import checksum, file_digest, text_digest

PACKAGE = Path(__file__).parents[1]
SCHEMA = Path(SNAKEFILE).parent / "schemas" / "config.schema.yaml"
SCRIPTS = Path(SNAKEFILE).parents[1] / "scripts"
DATA_FOLDERS = ("templates", "bundled", "programs")
OWN_IMPORT = re.compile(r"from eigenreport([\w.]*) import (\([^)]*\)|.*)")


@cache
def code_digest(rule: str) -> str:
    """Digest a rule's script, the modules that it imports, their data, and the schema."""
    files, waiting = {SCHEMA}, [SCRIPTS / f"{rule}.py"]
    while waiting:
        module = waiting.pop()
        if module not in files:
            files.add(module)
            waiting += _files_used_by(module)
    return hashlib.sha256(b"".join(sorted(map(_content_digest, files)))).hexdigest()[:16]


@cache
def _content_digest(file: Path) -> bytes:
    """Git may change line ends on checkout, which changes no result."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest()


@cache
def _files_used_by(module: Path) -> list[Path]:
    """The package's files that a module imports, or reads from a folder or a YAML file beside it."""
    text = module.read_text(encoding="utf-8") if module.suffix == ".py" else ""
    files = [file for name in DATA_FOLDERS if f'"{name}"' in text for file in module.parent.glob(f"{name}/*")]
    files.append(module.with_suffix(".yaml"))
    for dotted, names in OWN_IMPORT.findall(text):
        home = PACKAGE.joinpath(*dotted.split("."))
        files += [home.with_suffix(".py"), *(home / f"{name}.py" for name in ["__init__", *re.findall(r"\w+", names)])]
    return [file for file in files if file.is_file()]


LONGEST_VALUE = 200


def setting(settings: Mapping[str, Any], key: str) -> str:
    """Such as `validation/seed=0`. A long value is given by its digest."""
    value: Any = settings
    for name in key.split("/"):
        value = (value or {}).get(name)
    text = json.dumps(value, ensure_ascii=False)
    return f"{key}={text if len(text) <= LONGEST_VALUE else text_digest(text)}"


def key_of(ingredient: str) -> str:
    """The key that `setting` was given."""
    return ingredient.partition("=")[0]


def digests(rule: str, files: Iterable[str]) -> list[str]:
    """Digest a rule's code, and the content of the user's `files`. A download does not depend on our code."""
    return ([] if rule == "download" else [f"code of {rule}: {code_digest(rule)}"]) + contents(files)


def code_among(texts: Iterable[str], rule: str) -> list[str]:
    """Pick the digest of a rule's code from those of a run."""
    return [text for text in texts if text.startswith(f"code of {rule}:")]


def all_digests(files: Iterable[str]) -> list[str]:
    """Every digest that a job could be given now."""
    return [text for script in sorted(SCRIPTS.glob("*.py")) for text in digests(script.stem, [])] + contents(files)


def has_other_code(ingredients: Iterable[str]) -> bool:
    """Tell whether any of a receipt's `ingredients` is code that has changed."""
    return not {text for text in ingredients if text.startswith("code of ")} <= set(all_digests([]))


def changed_files(ingredients: Iterable[str], home: Path) -> list[str]:
    """Name the user's files among a receipt's `ingredients` that are found from `home`, with other content."""
    then = (found.groups() for text in ingredients if (found := re.fullmatch(r"content of (.*): (\w+)", text)))
    files = ((name, home / Path(name).expanduser(), digest) for name, digest in then)
    return [name for name, path, digest in files if path.is_file() and not checksum(path).startswith(digest)]


def contents(files: Iterable[str]) -> list[str]:
    """Digest the content of the user's `files`."""
    return [f"content of {path}: {file_digest(path)[:16]}" for path in files]
