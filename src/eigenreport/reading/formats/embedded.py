"""A table inside a longer text: GEO's series matrix, the Metabolomics Workbench's mwTab, or a titled section."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count, dropwhile, takewhile
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.formats.delimited import DelimitedText

SIGNATURE = re.compile(r"!Series_\w+\t|#METABOLOMICS WORKBENCH")
BEGIN = re.compile(r"!series_matrix_table_begin|(MS_METABOLITE|NMR_METABOLITE|NMR_BINNED)_DATA_START")
END = re.compile(r"!series_matrix_table_end|\w+_DATA_END")
TITLE = re.compile(r"\[([^\[\]]+)\][\s,;]*")
USUAL_SECTION = "Results"

SampleLines = dict[str, dict[str, str]]


class EmbeddedTable(DelimitedText):
    """The lines between the table's markers. What the text says of each sample becomes `sample_lines`."""

    features_in_rows = True

    def __init__(self, text: DelimitedText, read: Mapping[str, Any]) -> None:
        before, begin, end = [], 0, 0
        with text.opened() as stream:
            for number, line in enumerate(stream, 1):
                if begin and END.match(line):
                    end = number
                    break
                if not begin and BEGIN.match(line):
                    begin = number
                elif not begin:
                    before.append(line)
        if not end or end - begin < 3:
            raise Refusal(
                "The file describes a study, but holds no whole table of values. Download it again or, if the values "
                "are in a supplementary file as with RNA-seq, use that."
            )
        is_geo = before[0].startswith("!")
        self.last_line, self.trims_rows = end - 1, not is_geo
        super().__init__(text.path, {**read, "skip_rows": begin, "separator": "\t"}, [], text.gzipped)
        samples = [tidy(name) for name in self.head[0].cells[1:]]
        self.sample_lines = _geo_lines(before, samples) if is_geo else _mwtab_lines(before)
        self.description["format"] = "GEO series matrix" if is_geo else "mwTab"
        repeated = [name for name in self.sample_lines if name.endswith((":ch2", " (2)"))]
        if repeated:
            self.description["second values of a key"] = listing(repeated)


def _geo_lines(lines: Iterable[str], samples: list[str]) -> SampleLines:
    """Characteristics, which are written as "tissue: liver", also get a column for each key.

    A key that both channels have is "tissue" in the first, and "tissue:ch2" in the second.
    """
    whole_lines: SampleLines = {}
    channels: dict[str, SampleLines] = {"ch1": {}, "ch2": {}}
    # A carriage return in a cell breaks its line, and only a true line starts with "!".
    for line in re.sub(r"\n(?!!)", " ", "".join(lines)).split("\n"):
        name, _, rest = line.strip(" ").partition("\t")
        if not name.startswith("!Sample_"):
            continue
        cells = dict(zip(samples, _geo_cells(rest, len(samples)), strict=False))
        repeats = sum(known.partition(" ")[0] == name for known in whole_lines)
        whole_lines[f"{name} {repeats + 1}" if repeats else name] = cells
        if name.startswith("!Sample_characteristics"):
            for sample, cell in cells.items():
                key, _, value = cell.partition(":")
                _add(channels["ch2" if name.endswith("ch2") else "ch1"], key, sample, value)
    first = channels["ch1"]
    second = {f"{key}:ch2" if key in first else key: cells for key, cells in channels["ch2"].items()}
    return first | second | whole_lines


def _geo_cells(text: str, samples: int) -> list[str]:
    """Where every cell is in quotes, a quote within one need not be escaped."""
    cells = text[1:-1].split('"\t"')
    return cells if text.startswith('"') and len(cells) == samples else next(csv.reader([text], delimiter="\t"))


def _mwtab_lines(lines: Iterable[str]) -> SampleLines:
    """A sample's line has its subject, its id, factors as "a:x | b:y", and further data as "c=1; d=2"."""
    columns: SampleLines = {}
    for line in dict.fromkeys(lines):
        kind, subject, sample, factors, further, *_ = (*map(tidy, line.split("\t")), "", "", "", "")
        if kind == "SUBJECT_SAMPLE_FACTORS":
            pairs = [factor.partition(":") for factor in factors.split("|")]
            pairs += [entry.partition("=") for entry in further.split(";")]
            for key, _, value in pairs:
                _add(columns, key, sample, value)
            _add(columns, "Subject", sample, subject.strip("-"))
    return columns


def _add(columns: SampleLines, key: str, sample: str, value: str) -> None:
    """A sample's second value under one key goes to "key (2)", and so on."""
    if value.strip():
        names = chain([key.strip()], (f"{key.strip()} ({number})" for number in count(2)))
        name = next(name for name in names if sample not in columns.get(name, {}))
        columns.setdefault(name, {})[sample] = value.strip()


class Section(DelimitedText):
    """The lines from a title to the next title or blank line."""

    trims_rows = True

    def __init__(self, text: DelimitedText, read: Mapping[str, Any], sought: Sequence[str], lines: range) -> None:
        self.last_line = lines[-1]
        super().__init__(text.path, {**read, "skip_rows": lines[0] - 1}, sought, text.gzipped)


def chosen_section(text: DelimitedText, read: Mapping[str, Any], sought: Sequence[str]) -> DelimitedText:
    """Return the section that `read.sheet` names, or else [Results]. A text without it is returned as it is."""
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
