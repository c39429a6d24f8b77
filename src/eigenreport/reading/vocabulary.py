"""What headings, titles and cells say, by the kinds of word that `vocabulary.yaml` lists."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from eigenreport.base.yaml_files import read_yaml
from eigenreport.reading.cells.numbers import plain_word

UNIT = r"(\(\w+\)|\[[\w%]+\]|\.\w+\.)?"  # (min), [kDa] or, from R, .min.
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+|\d+|[±#]")


@cache
def _vocabulary() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_suffix(".yaml"))


@cache
def _patterns(before: str, after: str, *kinds: str) -> list[re.Pattern[str]]:
    entries = [entry.replace(" ", r"[\W_]*") for kind in kinds for entry in _vocabulary()[kind]]
    return [re.compile(f"{before}({entry}){after}", re.IGNORECASE) for entry in entries]


def _within(kind: str) -> list[re.Pattern[str]]:
    return _patterns(r"((?<![a-z])|(?=\W))", "(?![a-z])", kind)


def rank_as(text: str, *kinds: str) -> int | None:
    """Return the position of the first entry that is the whole text, but for a unit, or None if there is none."""
    entries = _patterns(r"(#|X\.)?\W*", f"[ _.]*{UNIT}", *kinds)
    return next((rank for rank, entry in enumerate(entries) if entry.fullmatch(text)), None)


def is_word(text: str, *kinds: str) -> bool:
    """Tell whether the whole text is an entry of one of these kinds."""
    return rank_as(text, *kinds) is not None


def ranks_within(text: str, kind: str) -> list[int]:
    """Return the positions of the entries of this kind that occur in the text as words."""
    return [rank for rank, entry in enumerate(_within(kind)) if entry.search(text)]


def word_within(text: str, kind: str) -> re.Match[str] | None:
    """Find the first entry of this kind that occurs in the text, and return its last occurrence."""
    matches = (list(entry.finditer(text)) for entry in _within(kind))
    return next((places[-1] for places in matches if places), None)


def words_of(heading: str) -> list[str]:
    """Split a heading into words in lower case, so that "FindSpot_no2" gives find, spot, no and 2."""
    return [word.lower() for word in WORD.findall(heading.replace("+/-", "±"))]


@cache
def listed_words(*kinds: str) -> frozenset[str]:
    """Return the single words of all these kinds."""
    return frozenset(word for kind in kinds for word in _vocabulary()[kind])


def means(kind: str, cell: str) -> bool:
    """Tell whether a cell is a word of this `kind`, such as "low"."""
    return bool(re.fullmatch(_vocabulary()[kind], plain_word(cell), re.IGNORECASE))


@cache
def ordered_scales() -> list[dict[str, int]]:
    """Return each known scale of answers, as a mapping from each spelling to its number."""
    return [
        {spelling: number for number, answer in enumerate(scale, 1) for spelling in answer.split("|")}
        for scale in _vocabulary()["scales"]
    ]
