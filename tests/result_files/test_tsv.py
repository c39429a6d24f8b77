"""Tables are written with the usual quoting."""

import io

import numpy as np
import pytest

from eigenreport.result_files import tsv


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


def test_every_number_of_a_whole_table_is_read_back_exactly(tmp_path, monkeypatch):
    monkeypatch.setattr(tsv, "CELLS_AT_A_TIME", 100)
    random = np.random.default_rng(0)
    values = random.normal(size=(50, 4)) * 10.0 ** random.integers(-300, 300, (50, 4))
    values[:2] = [[np.nan, np.inf, -np.inf, 5e-324], [0, 1, 1e22, 0.1 + 0.2]]
    tsv.write_table(tmp_path / "table", list("abcdefg"), [range(50), values, [None, *"x" * 49], np.arange(50) > 0])
    header, *rows = (line.split("\t") for line in (tmp_path / "table").read_text().splitlines())
    assert header == list("abcdefg") and [rows[0][at] for at in (0, 1, 5, 6)] == ["0", "nan", "nan", "False"]
    np.testing.assert_array_equal([[float(cell) for cell in row[1:5]] for row in rows], values)
