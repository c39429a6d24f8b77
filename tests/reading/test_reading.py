"""A table as people save it gives the clean file's cells, or a message with the cause and the cure."""

import gzip
import io
import re
import subprocess

import numpy as np
import odf.table
import pandas as pd
import pytest
import xlsxwriter
from helpers import DATA, cases, command, validated
from numpy.testing import assert_array_equal
from odf.opendocument import OpenDocumentSpreadsheet

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.reading.formats import delimited
from eigenreport.results import tsv

BASE = DATA / "numerics" / "base.csv"
CLEAN = BASE.read_text()
HEADER, *LINES = CLEAN.splitlines()
VALUES = np.loadtxt(BASE, delimiter=",", skiprows=1, usecols=range(3))
FRAME = pd.DataFrame(VALUES, columns=["x1", "x2", "x3"]).assign(**{"class": np.repeat(["a", "b", "c"], 20)})


def joined(*lines):
    return "\n".join(lines) + "\n"


def with_line(number, text):
    lines = CLEAN.splitlines()
    lines[number - 1] = text
    return joined(*lines)


@pytest.fixture(params=[8_000_000, 90], ids=["one block", "many blocks"], autouse=True)
def block_size(request, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", request.param)


def assert_clean(found):
    assert_array_equal(found.sample.values, VALUES)
    assert list(found.profile["classes"].values()) == [20, 20, 20]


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


@pytest.mark.parametrize("name", SAME_TABLE)
def test_spellings_of_one_table(name, tmp_path):
    assert_clean(validated(tmp_path, SAME_TABLE[name], label="class"))


@pytest.mark.parametrize("name", SAME_TABLE)
def test_spellings_without_a_name_to_look_for(name, tmp_path):
    assert_array_equal(validated(tmp_path, SAME_TABLE[name]).sample.values, VALUES)


@pytest.mark.parametrize("start", ["", "Results\n", "Results,,,\n\n"])
def test_no_data_row_is_lost_to_the_header(start, tmp_path):
    assert_clean(validated(tmp_path, start + joined(*LINES), label=4))


@pytest.mark.parametrize("first", ["NA,NA,NA,a", ",,0.3,a", "?,0.1,0.3,a"])
def test_a_first_row_with_gaps_is_data(first, tmp_path):
    assert validated(tmp_path, joined(first, *LINES), label=4).profile["rows_read"] == 61


def test_a_first_row_of_stray_values_is_no_header(tmp_path):
    with pytest.raises(Refusal, match="line 1, column 'column_1', '<1'"):
        validated(tmp_path, joined("<1,<2,<3,a", *LINES), label=4)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks(suffix, tmp_path):
    with pd.ExcelWriter(path := tmp_path / f"my study.{suffix}") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        FRAME.assign(**{"class": np.repeat([1, 2, 10], 20)}).to_excel(book, sheet_name="Data", startrow=2, index=False)
    assert_clean(found := validated(tmp_path, path, label="class", read={"sheet": "data"}))
    assert found.plan.classes == ["1", "2", "10"]
    with pytest.raises(Refusal, match=r"read\.sheet.*'Data'"):
        validated(tmp_path, path, label="class")


def test_parquet(tmp_path):
    frame = FRAME.assign(day=pd.Timestamp("2026-01-01"), **{"class": FRAME["class"].astype("category")})
    frame.set_axis(np.arange(60)[::-1] ** 2).to_parquet(path := tmp_path / "table.parquet")
    assert_clean(found := validated(tmp_path, path, label="class"))
    assert "day" in found.profile["metadata"]


@pytest.mark.parametrize("name", cases("typed"))
def test_typed_cases(name, tmp_path):
    config, expect = dict(cases("typed")[name]["config"]), cases("typed")[name]["expect"]
    path = DATA / "typed" / config.pop("source")
    if "refusal" in expect:
        with pytest.raises(Refusal) as refusal:
            validated(tmp_path, path, **config)
        assert all(word in str(refusal.value) for word in expect["refusal"])
    else:
        assert_clean(validated(tmp_path, path, **config))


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
    "units in cells": (re.sub(r"(\d),([abc])\n", r"\1 mg,\2\n", CLEAN), "column 'x3'"),
    "a first row that was not detected": (joined(HEADER, "ND,ND,ND,d", *LINES), "line 2"),
    "a note among the rows": (with_line(20, "second day"), "line 20 has 1 field"),
    "a repeated header": (joined(HEADER, *LINES, HEADER, *LINES), "line 62"),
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


@pytest.mark.parametrize("name", REFUSED)
def test_refusals_name_the_cause(name, tmp_path):
    content, words = REFUSED[name]
    with pytest.raises(Refusal, match=re.escape(words)):
        validated(tmp_path, content, label="class")


@pytest.mark.parametrize(
    ("last", "cure"),
    [("1,2,3,Total", "{class: [Total]}"), (",".join(map(str, VALUES.sum(axis=0))) + ",", "{id: ['61']}")],
)
def test_a_row_of_totals_is_warned_of(last, cure, tmp_path):
    assert f"`rows.drop: {cure}`" in " ".join(validated(tmp_path, CLEAN + last, label="class").profile["warnings"])


def test_a_numeric_header_is_not_guessed_at(tmp_path):
    content = joined("400,402,404,class", *LINES)
    with pytest.raises(Refusal, match=r"read\.header"):
        validated(tmp_path, content, label=4)
    assert_clean(validated(tmp_path, content, label=4, read={"header": True}))
    assert_clean(validated(tmp_path, content, label="class"))


def test_a_point_is_no_number_beside_decimal_commas(tmp_path):
    with pytest.raises(Refusal, match=r"'1\.234'"):
        validated(tmp_path, "a;b\n1,5;2\n2,5;1.234\n3,5;7\n", read={"decimal": ","})


def test_a_decimal_comma_is_not_the_separator_unless_quoted(tmp_path):
    for content in ("a\n10,25\n8,93\n7,5\n", 'a,b\n"10,25",x\n"8,93",y\n"7,5",x\n'):
        assert_array_equal(validated(tmp_path, content, read={"decimal": ","}).sample.values, [[10.25], [8.93], [7.5]])


def test_text_that_starts_late_is_metadata(tmp_path):
    content = joined("note," + HEADER, *(f"{'late' * (at > 50)},{line}" for at, line in enumerate(LINES)))
    assert_clean(found := validated(tmp_path, content, label="class"))
    assert found.sample.metadata == {"note": [""] * 51 + ["late"] * 9}


class TestFeaturesInRows:
    @pytest.fixture
    def sheet(self, tmp_path):
        rows = [f"s{at}\t{FRAME['class'][at]}\t{at % 2}" for at in reversed(range(60))]
        (path := tmp_path / "sheet.tsv").write_text(joined("sample\tgroup\tbatch", *rows))
        return path

    matrix = FRAME.iloc[:, :3].set_axis([f"s{at}" for at in range(60)]).T

    def read(self, folder, content, sheet, **more):
        return validated(folder, content, label="group", samples=str(sheet), read={"transpose": True}, **more)

    @pytest.mark.parametrize("corner", ["name", "", False])
    def test_joined_to_a_sample_sheet(self, corner, sheet, tmp_path):
        assert_clean(found := self.read(tmp_path, self.matrix.to_csv(index_label=corner), sheet))
        assert found.sample.ids[:2] == ["s0", "s1"]
        assert found.sample.metadata["batch"][:2] == ["0", "1"]

    def test_label_in_a_row(self, tmp_path):
        assert_clean(validated(tmp_path, FRAME.T.to_csv(header=False), label="class", read={"transpose": True}))

    def test_annotation_columns_can_be_ignored(self, sheet, tmp_path):
        assert_clean(self.read(tmp_path, self.matrix.assign(gene="abc").to_csv(), sheet, ignore=["GENE"]))

    @pytest.mark.parametrize(
        ("old", "new", "words"),
        [
            ("s7,", "s7b,", "no row for 1 id: 's7b'"),
            ("s7,", "s8,", "repeats 's8'"),
            ("x3,", "x1,", "lines 2 and 4"),
            ("x2,0.24", "x2,ND", "line 3 ('x2'), column 2"),
        ],
    )
    def test_faults_are_named(self, old, new, words, sheet, tmp_path):
        with pytest.raises(Refusal, match=re.escape(words)):
            self.read(tmp_path, self.matrix.to_csv().replace(old, new), sheet)

    def test_faults_in_the_sheet_are_named(self, sheet, tmp_path):
        sheet.write_text(sheet.read_text() + "s99\ta\t1\n")
        assert "'s99'" in self.read(tmp_path, self.matrix.to_csv(), sheet).profile["warnings"][0]
        sheet.write_text(sheet.read_text() + "s3\ta\t1\n")
        with pytest.raises(Refusal, match="repeats 's3'"):
            self.read(tmp_path, self.matrix.to_csv(), sheet)


@pytest.mark.parametrize("limit", ["FEATURES", "ROWS_AND_FEATURES", "CLASSES", "WORKBOOK_CELLS", "WORKBOOK_BYTES"])
def test_limits(limit, tmp_path, monkeypatch):
    FRAME.to_excel(path := tmp_path / "table.xlsx", index=False)
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(Refusal, match="limit"):
        validated(tmp_path, path, label="class")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
@pytest.mark.parametrize("block_size", [None])
def test_a_stray_cell_in_the_far_corner_is_refused_before_the_sheet_is_loaded(suffix, block_size, tmp_path):
    path = tmp_path / f"table.{suffix}"
    if suffix == "xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write("A1", 1), sheet.write("XFD1048576", 1)
    else:
        book, sheet, cell = OpenDocumentSpreadsheet(), odf.table.Table(name="one"), odf.table.TableCell
        for repeats, blanks in ((1, 1), (90_000, 900)):
            sheet.addElement(row := odf.table.TableRow(numberrowsrepeated=repeats))
            row.addElement(cell(numbercolumnsrepeated=blanks)), row.addElement(cell(valuetype="float", value=1))
        book.spreadsheet.addElement(sheet), book.save(path)

    resource = pytest.importorskip("resource")  # Windows lacks it

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (1_500_000_000, 1_500_000_000))

    done = subprocess.run(command("init", path), cwd=tmp_path, preexec_fn=cap_memory, capture_output=True, text=True)
    assert done.returncode == 1 and "the limit is 10,000,000" in done.stderr


def test_text_is_quoted_by_the_usual_rule(tmp_path):
    tsv.write_table(tmp_path / "whole", ['a"'], [['4" pot', "a\tb"]])
    with open(tmp_path / "streamed", "wb") as stream:
        tsv.write_header(stream, ['a"'])
        tsv.write_rows(stream, [np.array(['4" pot', "a\tb"])])
    assert {(tmp_path / name).read_text() for name in ("whole", "streamed")} == {'"a"""\n"4"" pot"\n"a\tb"\n'}


@pytest.mark.parametrize(("name", "written"), [("a,b", "a,b"), ('a"', '"a"""'), ("a\rb", '"a\rb"'), ("a\nb", '"a\nb"')])
def test_a_cell_in_quotes_changes_no_other_cell(name, written):
    columns = [np.array([name, "plain"]), np.array([1, 2]), np.array([0.1 + 0.2, np.nan]), np.array([True, False])]
    tsv.write_rows(stream := io.BytesIO(), columns)
    assert stream.getvalue().decode() == f"{written}\t1\t0.30000000000000004\ttrue\nplain\t2\t\tfalse\n"
