"""The header is found, and no row of data is taken for it."""

import pytest
from helpers import validated
from saved_tables import HEADER, LINES, assert_clean, joined

from eigenreport.base.messages import Refusal


@pytest.mark.parametrize("start", ["", "Results\n", "Results,,,\n\n"])
def test_no_data_row_is_lost_to_the_header(start, tmp_path):
    assert_clean(validated(tmp_path, start + joined(*LINES), label=4))


@pytest.mark.parametrize("first", ["NA,NA,NA,a", ",,0.3,a", "?,0.1,0.3,a"])
def test_a_first_row_with_gaps_is_data(first, tmp_path):
    assert validated(tmp_path, joined(first, *LINES), label=4).profile["rows_read"] == 61


def test_a_first_row_of_stray_values_is_no_header(tmp_path):
    with pytest.raises(Refusal, match="line 1, column 'column_1', '<1'"):
        validated(tmp_path, joined("<1,<2,<3,a", *LINES), label=4)


def test_a_numeric_header_is_not_guessed_at(tmp_path):
    content = joined("400,402,404,class", *LINES)
    with pytest.raises(Refusal, match=r"read\.header"):
        validated(tmp_path, content, label=4)
    assert_clean(validated(tmp_path, content, label=4, read={"header": True}))
    assert_clean(validated(tmp_path, content, label="class"))


def test_rows_of_words_below_the_header_are_skipped(tmp_path):
    rows = ["cm,mm,g,", "length,width,mass,", "real,real,real,"]
    assert_clean(found := validated(tmp_path, joined(HEADER, *rows, *LINES), label="class"))
    assert list(found.table.parts[0].remarks.subheadings) == [2, 3, 4]
    with pytest.raises(Refusal, match="line 22"):
        validated(tmp_path, joined(HEADER, *(f"cm{at},mm{at},g{at}," for at in range(21)), *LINES), label="class")


@pytest.mark.parametrize(
    "rows",
    [["c,c,c,d", ",,,class"], ["c,c,c,d", "meta"], ["H1,H2,H3,", ",,H4,", "", "Colours:,,,", "Purple,< LOD,,"]],
    ids=["Orange", "Orange, short", "legend"],
)
def test_notes_below_the_header_are_skipped(tmp_path, rows):
    assert_clean(validated(tmp_path, joined(HEADER, *rows, *LINES), label="class"))


def test_a_sample_without_values_below_the_units_is_no_note(tmp_path):
    rows = [f"s{at},{line}" for at, line in enumerate(LINES, 1)]
    found = validated(tmp_path, joined(f"id,{HEADER}", ",cm,mm,g,", "s0,,,,", *rows), label="class")
    assert list(found.table.parts[0].remarks.subheadings) == [2]


@pytest.mark.parametrize("above", [[], ["", "South"], [",,,", "South,,,", "second visit,,,"]])
@pytest.mark.parametrize("units", [[], ["cm,mm,g,"]])
def test_blocks_under_repeated_headers_are_one_table(tmp_path, block_size, above, units):
    blocks = [line for start in (0, 20, 40) for line in (*above, HEADER, *units, *LINES[start : start + 20])]
    assert_clean(found := validated(tmp_path, joined(*blocks), label="class"))
    assert "Skipped as footnotes or repeated headers" in " ".join(found.profile["warnings"])


def test_a_block_with_its_columns_in_another_order_is_refused(tmp_path):
    first, second, *others = HEADER.split(",")
    with pytest.raises(Refusal, match="line 32"):
        validated(tmp_path, joined(HEADER, *LINES[:30], ",".join([second, first, *others]), *LINES[30:]), label="class")
