"""The programs whose exports we know. Each is a YAML file in `programs/`, with the fields of `Program` and `Cure`.

To add one, start from `fragpipe.yaml`, and put a small made-up export in tests/data/programs/ under the same stem. Run
`python docs/program_table.py`, which rewrites the manual's table, and then tests/checks/test_layout_programs.py. A line
in that file's `EXPORTS` tests the values too.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from eigenreport.base.yaml_files import read_yaml
from eigenreport.config.settings import filtered_annotations
from eigenreport.reading.cells.grid import Source, tidy

FOLDER = Path(__file__).with_name("programs")
HEADING_ROWS, HEADINGS_AT_EACH_END = 60, 1500
WILDCARD = re.compile(r"(\*|\{\w+\})")


@dataclass(frozen=True)
class Cure:
    """Settings that a program's files call for, and why. `init` writes them, with the reason as their comment.

    Of several cures for one setting, the first that applies wins. `run` warns of a cure that has only `ignore` or only
    `filter`. One that is `once_read` has only one of those or `rows.drop`, whose values may have a `*`, and `run` warns
    of it too. In `because`, `{names}` stands for the names that are ignored.
    """

    because: str
    settings: Mapping[str, Any]
    needs: Sequence[str] = ()  # headings without which it does not apply
    optional: bool = False  # only offered
    anywhere: bool = False  # its names to `ignore` are so unmistakable that the program need not be recognised
    once_read: bool = False  # it leaves out features or rows, so it waits until all of them can be looked at


@dataclass(frozen=True)
class Program:
    """One kind of export."""

    name: str
    file: str  # these two are for the manual's table
    options: str
    checked_against: Sequence[str]  # the documentation, source code or real export that was read
    recognised_by: Sequence[Sequence[str]] = ()  # sets of headings, of which the file must have one whole
    unless: Sequence[str] = ()  # headings of which it must have none
    cures: Sequence[Cure] = field(default_factory=list)

    @property
    def filtered_columns(self) -> list[str]:
        """Return the headings of the annotations that its cures choose features by."""
        return [name for cure in self.cures if not cure.optional for name in filtered_annotations(cure.settings)]


class Headings:
    """Names that are looked for with the wildcard `*`, in any case, and also as R writes them, with dots."""

    def __init__(self, names: Iterable[str]) -> None:
        self._lines = "\n".join(dict.fromkeys(name.replace("\n", " ") for name in names if name))

    @classmethod
    def of(cls, source: Source) -> "Headings":
        """Gather the cells of a file's leading rows, since titles and a header may stand on any of them."""
        rows = [source.own_names or [], *(record.cells for record in source.head[:HEADING_ROWS])]
        ends = (row[:HEADINGS_AT_EACH_END] + row[HEADINGS_AT_EACH_END:][-HEADINGS_AT_EACH_END:] for row in rows)
        return cls(tidy(cell) for cells in ends for cell in cells if re.search(r"[^\d.,eE+-]", cell))

    def matching(self, pattern: str) -> list[str]:
        """Return the headings that fit a pattern, in the file's order and spelling."""
        return self._fitting(pattern) or self._fitting(with_dots(pattern))

    def has_all(self, patterns: Iterable[str]) -> bool:
        """Tell whether each of the patterns fits some heading."""
        return all(self.matching(pattern) for pattern in patterns)

    def spelled(self, text: str) -> str:
        """Return a name, or a template such as "LFQ intensity {id}", as this file spells it."""
        for spelling in (text, with_dots(text)):
            pieces = WILDCARD.split(spelling)
            expression = ".*".join(f"({re.escape(fixed)})" for fixed in pieces[::2])
            match = re.search(f"^{expression}$", self._lines, re.IGNORECASE | re.MULTILINE)
            if match:
                pieces[::2] = match.groups()
                return "".join(pieces)
        return text

    def _fitting(self, pattern: str) -> list[str]:
        expression = ".*".join(map(re.escape, WILDCARD.split(pattern)[::2]))
        return re.findall(f"^{expression}$", self._lines, re.IGNORECASE | re.MULTILINE)


def with_dots(pattern: str) -> str:
    """Spell a heading as R's `make.names` does. One that would be left without a word stays as it is."""
    dotted = re.sub(r"[^\w*{}]", ".", pattern)
    if not re.search(r"\w", WILDCARD.sub("", dotted)):
        return pattern
    return dotted if re.match(r"[^\W\d_]|[*{.]", pattern) else f"X{dotted}"


@cache
def known_programs() -> dict[str, Program]:
    """Load every program's description, by the stem of its file."""
    programs = {}
    for path in sorted(FOLDER.glob("*.yaml")):
        entries = read_yaml(path)
        programs[path.stem] = Program(**entries | {"cures": [Cure(**cure) for cure in entries.get("cures", [])]})
    return programs


def recognised(headings: Headings) -> str:
    """Return the key of the program that the most of these headings point to, or "" if there is none."""
    fits = [
        (len(patterns), key)
        for key, program in known_programs().items()
        for patterns in program.recognised_by
        if headings.has_all(patterns) and not any(map(headings.matching, program.unless))
    ]
    return max(fits)[1] if fits else ""
