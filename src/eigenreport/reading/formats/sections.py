"""A text in sections under titles such as [Results], each with a table of its own."""

import re
from collections.abc import Mapping, Sequence
from itertools import dropwhile, takewhile
from typing import Any

from eigenreport.reading.formats.delimited import DelimitedText

TITLE = re.compile(r"\[([^\[\]]+)\][\s,;]*")
USUAL_SECTION = "Results"


class Section(DelimitedText):
    """The lines from a title to the next title or blank line."""

    trims_rows = True

    def __init__(self, text: DelimitedText, read: Mapping[str, Any], sought: Sequence[str], lines: range) -> None:
        self.last_line = lines[-1]
        super().__init__(text.path, {**read, "skip_rows": lines[0] - 1}, sought, text.gzipped)


def chosen_section(text: DelimitedText, read: Mapping[str, Any], sought: Sequence[str]) -> DelimitedText:
    """The section that `read.sheet` names, or the results. A text without that section is returned as it is."""
    if read["skip_rows"] or not any(TITLE.fullmatch(record.cells[0]) for record in text.head):
        return text
    name = str(read.get("sheet", USUAL_SECTION))
    with text.opened() as stream:
        numbered = ((number, line.strip("\t ,;\n")) for number, line in enumerate(stream, 1))
        from_title = dropwhile(lambda entry: entry[1].casefold() != f"[{name}]".casefold(), numbered)
        next(from_title, None)
        from_header = dropwhile(lambda entry: not entry[1], from_title)
        lines = [number for number, _ in takewhile(lambda entry: entry[1] and not TITLE.match(entry[1]), from_header)]
    if not lines:
        return text
    section = Section(text, read, sought, range(lines[0], lines[-1] + 1))
    section.description["section"] = f"{name}, lines {lines[0]} to {lines[-1]}"
    return section
