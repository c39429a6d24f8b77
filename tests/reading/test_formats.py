"""Each format gives its cells, and what it declares as its own documentation has it."""

import bz2
import gzip
import lzma
import subprocess
from pathlib import Path

import numpy as np
import odf.table
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from helpers import command, validated
from numpy.testing import assert_allclose
from odf.opendocument import OpenDocumentSpreadsheet
from saved_tables import (
    FRAME,
    PROGRAMS,
    assert_clean,
    classes_of,
    warnings_of,
    written_by_init,
)

from eigenreport.base.messages import Refusal

pytestmark = pytest.mark.usefixtures("in_scratch")
SCORES = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 4)), columns=list("abcd"))
CODES = np.tile([2, 1, 3, 3, 1, 2], 4)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks(suffix, tmp_path):
    with pd.ExcelWriter(path := tmp_path / f"my study.{suffix}") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        FRAME.assign(**{"class": np.repeat([1, 2, 10], 20)}).to_excel(book, sheet_name="Data", startrow=2, index=False)
    assert_clean(found := validated(tmp_path, path, label="class", read={"sheet": "data"}))
    assert found.plan.classes == ["1", "2", "10"]
    with pytest.raises(Refusal, match=r"read\.sheet.*'Data'"):
        validated(tmp_path, path, label="class")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_stray_cell_in_the_far_corner_is_refused_before_the_sheet_is_loaded(suffix, tmp_path):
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


def test_parquet(tmp_path):
    frame = FRAME.assign(day=pd.Timestamp("2026-01-01"), **{"class": FRAME["class"].astype("category")})
    frame.set_axis(np.arange(60)[::-1] ** 2).to_parquet(path := tmp_path / "table.parquet")
    assert_clean(found := validated(tmp_path, path, label="class"))
    assert "day" in found.profile["metadata"]


def test_geo_keeps_channels_and_repeats_apart_and_reads_past_a_carriage_return():
    text = (
        '!Series_title\t"t"\n'
        '!Sample_description\t"one\rtwo"\t"size 5""\t"three"\n'
        '!Sample_characteristics_ch1\t"tissue: root"\t"tissue: leaf"\t"tissue: leaf"\n'
        '!Sample_characteristics_ch1\t"tissue: tip"\t"age: 3"\t"tissue: vein"\n'
        '!Sample_characteristics_ch2\t"tissue: pool"\t"tissue: pool"\t"dye: red"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\n'
        '"p1"\t1\t4\t2\n"p2"\t5\t3\t8\n!series_matrix_table_end\n'
    )
    study = validated(Path(), text, label="tissue")
    metadata = {name: list(cells) for name, cells in study.sample.metadata.items()}
    assert classes_of(study) == ["root", "leaf", "leaf"]
    assert metadata["tissue (2)"] == ["tip", "", "vein"] and metadata["tissue:ch2"] == ["pool", "pool", ""]
    assert metadata["dye"] == ["", "", "red"]
    assert metadata["!Sample_description"] == ["one two", 'size 5"', "three"]


@pytest.mark.parametrize(
    ("file", "label", "classes"),
    [
        ("geo.txt", "tissue", {"root": 4, "shoot": 4}),
        ("metabolomics_workbench.txt", "Factor", {"ctrl": 3, "case": 3}),
        ("metaboanalyst.csv", "Label", {"ctrl": 3, "case": 3}),
    ],
)
def test_a_label_is_enough(file, label, classes):
    settings = written_by_init(PROGRAMS / file, "--label", label)
    assert validated(Path(), PROGRAMS / file, **settings).profile["classes"] == classes


def test_arff_integers_weights_tabs_and_comments():
    text = (
        "@relation\tr\n@attribute 'an integer' INTEGER % depth\n@attribute b\treal\n"
        "@attribute g {'x, 5 %',y}\n@data\n"
        "4.78,1,'x, 5 %', {5}\n2\t 3.5\t'x, 5 %' % it's a note\n% a comment\n{0 7.5, 2 y}, {0.5}\n{1 6, 2 y}\n"
    )
    study = validated(Path(), text, label="g")
    assert_allclose(study.sample.values, [[4.78, 1], [2, 3.5], [7.5, 0], [0, 6]])
    assert classes_of(study) == ["x, 5 %", "x, 5 %", "y", "y"]
    assert "a weight to 2 rows" in warnings_of(study)


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_variable_labels_and_another_encoding(write):
    write(SCORES.assign(g=["caf~", "the"] * 12), "table", column_labels={"b": "Sleep at night"})
    Path("table").write_bytes(Path("table").read_bytes().replace(b"caf~", b"caf\xe9"))
    study = validated(Path(), Path("table"), label="g", read={"encoding": "latin-1"})
    assert study.profile["classes"] == {"café": 12, "the": 12}
    assert study.plan.annotations == {"variable label": ["", "Sleep at night", "", ""]}


@pytest.mark.parametrize("form", ["MOYR8", "QYR6", "WKYR10", "WKDAY9", "%tm", "%tq", "%th", "%tw", "%tdnn/dd/YY"])
def test_dates_are_ignored_by_init_and_warned_of_by_run(form):
    write = pyreadstat.write_dta if form.startswith("%") else pyreadstat.write_sav
    write(SCORES.assign(seen=CODES * 100.0), "table", variable_format={"seen": form})
    assert written_by_init("table")["ignore"] == ["seen"]
    study = validated(Path(), Path("table"))
    assert "seen" in study.plan.features and "declares 'seen' as dates" in warnings_of(study)


def test_nominal_columns_are_ignored_but_not_rating_items_or_scores():
    items = {f"item{at}": np.roll(CODES, at) for at in range(3)}
    labels = {name: {1: "never", 2: "at times", 3: "often"} for name in items} | {"town": {1: "A", 2: "B", 3: "C"}}
    frame = SCORES.assign(town=CODES, score=np.arange(24) * 7 % 19, **items)
    nominal = dict.fromkeys([*labels, "score"], "nominal")
    pyreadstat.write_sav(frame, "table", variable_value_labels=labels, variable_measure=nominal)
    assert written_by_init("table")["ignore"] == ["town"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("start", [b"RDX3\nX\n", b"X\n"])
def test_r_files_are_told_how_to_export(pack, start):
    with pytest.raises(Refusal, match=r"R data file.*write\.csv"):
        validated(Path(), pack(start + b"\0\0\0\3\0\4\3\1\0\3\5\0"))
