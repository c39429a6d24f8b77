"""Rewrite the table of programs in your-data.md from the files in `reading/programs/`."""

import re
from pathlib import Path

from eigenreport.reading.programs import known_programs

MANUAL = Path(__file__).with_name("your-data.md")
HEAD = "| Program | File |\n|---|---|\n"
USUAL_OPTIONS = "--samples SHEET --label NAME"  # the manual gives them above the table


def with_current_table(manual: str) -> str:
    """The manual's text, with a row for each program."""
    rows = []
    for program in sorted(known_programs().values(), key=lambda program: program.name.casefold()):
        options = program.options if "`" in program.options else f"`{program.options}`"
        file = program.file if program.options == USUAL_OPTIONS else f"{program.file}: {options}"
        rows.append(f"| {program.name} | {file} |\n")
    before, after = manual.split(HEAD)
    return before + HEAD + "".join(rows) + re.sub(r"\A(\|.*\n)*", "", after)


if __name__ == "__main__":
    MANUAL.write_text(with_current_table(MANUAL.read_text(encoding="utf-8")), encoding="utf-8")
