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


def test_up_to_three_rows_of_words_below_the_header_are_skipped(tmp_path):
    rows = ["cm,mm,g,", "length,width,mass,", "real,real,real,"]
    assert_clean(found := validated(tmp_path, joined(HEADER, *rows, *LINES), label="class"))
    assert list(found.table.parts[0].remarks.subheadings) == [2, 3, 4]
    with pytest.raises(Refusal, match="line 5"):
        validated(tmp_path, joined(HEADER, *rows, "left,top,dry,", *LINES), label="class")
