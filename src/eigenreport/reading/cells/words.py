"""The words that stand where a number would, as `words.yaml` lists them."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from eigenreport.reading.cells.numbers import plain_word


@cache
def _vocabulary() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("words.yaml").read_text(encoding="utf-8"))


def means(kind: str, cell: str) -> bool:
    """Whether a cell is a word of this `kind`, such as "low"."""
    return bool(re.fullmatch(_vocabulary()[kind], plain_word(cell), re.IGNORECASE))


@cache
def ordered_scales() -> list[dict[str, int]]:
    """Each scale of answers, as the number of each spelling."""
    return [
        {spelling: number for number, answer in enumerate(scale, 1) for spelling in answer.split("|")}
        for scale in _vocabulary()["scales"]
    ]
