"""What a job is made from, as short texts for its rule's `params`. Snakemake reruns the job when one changes."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from eigenreport.reruns.code_digest import SCRIPTS, code_digest
from eigenreport.results.checksums import file_digest, text_digest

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
    return ([] if rule == "download" else [f"code of {rule}: {code_digest(rule)}"]) + _contents(files)


def all_digests(files: Iterable[str]) -> list[str]:
    """Every digest that a job could be given now."""
    return [text for script in sorted(SCRIPTS.glob("*.py")) for text in digests(script.stem, [])] + _contents(files)


def _contents(files: Iterable[str]) -> list[str]:
    return [f"content of {path}: {file_digest(path)[:16]}" for path in files]
