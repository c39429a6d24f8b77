"""Weka's ARFF files, dense or sparse."""

import re

import arff
import pandas as pd

from eigenreport.base.messages import Refusal
from eigenreport.reading.formats.delimited import DelimitedText
from eigenreport.reading.formats.frames import FrameTable, refuse_too_many_cells
from eigenreport.reading.remarks import Remarks

# The library lacks parts of the format: dates, weights, tabs between values, and comments at a line's end. It also
# cuts the fraction off an `integer`, which Weka reads as any number. Each line is first put in the form that it knows.
QUOTED = r"""(?P<quoted>'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")"""
ATTRIBUTE = re.compile(rf"@attribute\s+(?P<name>{QUOTED}|[^\s{{]+)\s*(?P<kind>.*)", re.IGNORECASE)
COMMENT = re.compile(rf"{QUOTED}|(?:^|\s)%.*")
DELIMITER = re.compile(rf"{QUOTED}|\s*[,\t]\s*")
WEIGHT = re.compile(r"[,\t]\s*\{\s*(?P<weight>\d+\.?\d*(?:[eE][+-]?\d+)?)\s*\}$")
STAND_INS = {"integer": "numeric", "date": "string"}


class ArffFile(FrameTable):
    """An ARFF file as a source of cells. Nominal attributes are metadata, even where their values are numbers."""

    def __init__(self, source: DelimitedText) -> None:
        with source.opened() as stream:
            lines = [_without_comment(line) for line in stream]
        start = next((at + 1 for at, line in enumerate(lines) if line.lower().startswith("@data")), len(lines))
        header, rows = lines[:start], lines[start:]
        refuse_too_many_cells(sum(bool(ATTRIBUTE.match(line)) for line in header) * len(rows), "ARFF")
        try:
            content = arff.loads("\n".join([*map(_plain_declaration, header), *map(_plain_row, rows)]))
        except (arff.ArffException, ValueError) as error:
            raise Refusal(
                f"The ARFF file cannot be read ({str(error)[:200]}). Correct it, or export it as CSV."
            ) from None
        names = [name for name, _ in content["attributes"]]
        super().__init__(pd.DataFrame(content["data"], columns=names), range(len(names)))
        self.description = {"format": "ARFF"}
        self.metadata_names = [name for name, kind in content["attributes"] if kind not in ("NUMERIC", "REAL")]
        self.remarks = Remarks(weighted_rows=sum(_weight(row) != 1 for row in rows))


def _without_comment(line: str) -> str:
    return (COMMENT.sub(r"\g<quoted>", line) if "%" in line else line).strip()


def _plain_declaration(line: str) -> str:
    attribute = ATTRIBUTE.match(line)
    if not attribute or not attribute["kind"]:
        return line.replace("\t", " ")
    keyword = attribute["kind"].split()[0].lower()
    return f"@attribute {attribute['name']} {STAND_INS.get(keyword, attribute['kind'])}"


def _weight(row: str) -> float:
    match = WEIGHT.search(row) if row.endswith("}") else None
    return float(match["weight"]) if match else 1


def _plain_row(row: str) -> str:
    row = WEIGHT.sub("", row).rstrip() if row.endswith("}") else row
    if "\t" not in row or row.startswith("{"):
        return row
    return DELIMITER.sub(lambda match: match["quoted"] or ",", row)
