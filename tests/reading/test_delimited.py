"""A text as people save it gives the clean file's cells, or a message with the cause and the cure."""

import gzip
import re

import pytest
from helpers import validated
from numpy.testing import assert_array_equal
from saved_tables import CLEAN, HEADER, LINES, VALUES, assert_clean, joined

from eigenreport.base.messages import Refusal


def with_line(number, text):
    lines = CLEAN.splitlines()
    lines[number - 1] = text
    return joined(*lines)


SAME_TABLE = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "no last newline": CLEAN.rstrip(),
    "byte-order mark": "\ufeff" + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "runs of spaces": "  " + CLEAN.replace(",", "   ").replace("\n", " \n "),
    "spaces round values": CLEAN.replace(",", " ,\u00a0 "),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "quoted after a space": re.sub(r",(\w+)\n", r', "\1"\n', CLEAN),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "empty last column below the header": joined(HEADER, *(line + "," for line in LINES)),
    "empty last column in the header": joined(HEADER + ",", *LINES),
    "empty first column": joined(*("," + line for line in [HEADER, *LINES])),
    "blank rows": joined("", HEADER, ",,,", *LINES[:9], "", " ", ",", *LINES[9:], ",,,", ""),
    "titles": joined("Batch 7, week 3", "Exported by lab,2026,,", "", HEADER, *LINES),
    "a title that holds the label": joined("class,,,", HEADER, *LINES),
    "units": joined(HEADER, "cm,mm,g,", *LINES),
    "footnotes": joined(HEADER, *LINES, "", "x1, length", "Measured in 2020,,,"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "R's row names": joined(HEADER, *(f"r{at},{line}" for at, line in enumerate(LINES))),
    "a saved index": joined("," + HEADER, *(f"{at},{line}" for at, line in enumerate(LINES))),
    "a saved index that starts again": joined("," + HEADER, *(f"{at % 50},{line}" for at, line in enumerate(LINES))),
    "resampled row names": joined("," + HEADER, *(f"{at // 2}.{at % 2},{line}" for at, line in enumerate(LINES))),
    "a counter from 101": joined("k," + HEADER, *(f"{at},{line}" for at, line in enumerate(LINES, 101))),
    "subject numbers": joined("Patient," + HEADER, *(f"{at * 7 % 20},{line}" for at, line in enumerate(LINES))),
    "a row counter": joined("n," + HEADER, *(f"{at},{line}" for at, line in enumerate(LINES, 1))),
    "shuffled ids": joined("Id," + HEADER, *(f"{at * 7 % 60},{line}" for at, line in enumerate(LINES))),
    "dates and notes": joined(
        "day,note," + HEADER, *(f'{at % 28 + 1}.1.2026,"a, b\nc",{line}' for at, line in enumerate(LINES))
    ),
    "dates as serial numbers": joined("Date," + HEADER, *(f"{46000 + at % 9},{line}" for at, line in enumerate(LINES))),
    "typographic minus": CLEAN.replace("-", "−"),
    "label in capitals": CLEAN.replace("class", " CLASS "),
    "labels with numbers after spaces": CLEAN.replace(",", "\t").replace("\n", " 1 2\n").replace("class 1 2", "class"),
}


@pytest.mark.usefixtures("block_size")
@pytest.mark.parametrize("name", SAME_TABLE)
def test_spellings_of_one_table(name, tmp_path):
    assert_clean(validated(tmp_path, SAME_TABLE[name], label="class"))


@pytest.mark.parametrize("name", SAME_TABLE)
def test_spellings_of_a_table_too_wide_for_arrows_parser(name, tmp_path, monkeypatch):
    monkeypatch.setattr("eigenreport.reading.formats.delimited.ARROW_COLUMNS", 1)
    assert_clean(validated(tmp_path, SAME_TABLE[name], label="class"))


@pytest.mark.parametrize("name", SAME_TABLE)
def test_spellings_without_a_name_to_look_for(name, tmp_path):
    assert_array_equal(validated(tmp_path, SAME_TABLE[name]).sample.values, VALUES)


REFUSED = {
    "a stray on the last line": (with_line(61, "1,O.5,2,c"), "line 61, column 'x2', 'O.5'"),
    "infinity": (with_line(30, "inf,1,2,b"), "line 30, column 'x1', 'inf'"),
    "overflow": (with_line(30, "1e999,1,2,b"), "line 30, column 'x1'"),
    "a stray after blank and quoted lines": (joined(HEADER, "", '1,2,3,"a\nb"', *LINES, "1,2,x,c"), "line 65"),
    "mostly below a limit": (
        joined(HEADER, *("<5" + line[line.index(",") :] for line in LINES[:50]), *LINES[50:]),
        "'<5'",
    ),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), 'read.decimal: ","'),
    "thousands": (
        joined(HEADER, *(f'"1,{at:03}.5"' + line[line.index(",") :] for at, line in enumerate(LINES))),
        "thousands",
    ),
    "units": (re.sub(r"(\d),([abc])\n", r"\1 mg,\2\n", CLEAN), "column 'x3'"),
    "a first row that was not detected": (joined(HEADER, "ND,ND,ND,d", *LINES), "line 2"),
    "a note among the rows": (with_line(20, "second day"), "line 20 has 1 field"),
    "a short row": (with_line(20, "1,2,a"), "line 20 has 3 fields"),
    "an open quote": (with_line(20, '1,2,3,"a'), "line 20"),
    "a header that lacks a name": (joined("x2,x3,class", *LINES), "has 3 names"),
    "only a header": (HEADER, "no rows"),
    "an empty file": ("", "no rows"),
    "one row": (joined(HEADER, LINES[0]), "two different values"),
    "UTF-16": (CLEAN.encode("utf-16"), "read.encoding"),
    "a bad byte far down": ((CLEAN + joined(*LINES) * 20).encode() + b"1,2,3,\xe9\n", "read.encoding"),
    "a cut-off gzip": (gzip.compress(CLEAN.encode())[:-30], "damaged"),
    "a damaged workbook": (b"PK\x03\x04 and no more", "not a workbook"),
    "a damaged Parquet file": (b"PAR1 and no more", "Parquet"),
    "a huge value": (with_line(5, "1e200,1,2,a"), "1e+200"),
}


@pytest.mark.usefixtures("block_size")
@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause(name, tmp_path):
    content, words = REFUSED[name]
    with pytest.raises(Refusal, match=re.escape(words)):
        validated(tmp_path, content, label="class")


def test_a_point_is_no_number_beside_decimal_commas(tmp_path):
    with pytest.raises(Refusal, match=r"'1\.234'"):
        validated(tmp_path, "a;b\n1,5;2\n2,5;1.234\n3,5;7\n", read={"decimal": ","})


def test_a_decimal_comma_is_not_the_separator_unless_quoted(tmp_path):
    for content in ("a\n10,25\n8,93\n7,5\n", 'a,b\n"10,25",x\n"8,93",y\n"7,5",x\n'):
        assert_array_equal(validated(tmp_path, content, read={"decimal": ","}).sample.values, [[10.25], [8.93], [7.5]])
