"""A table with features in rows gives the numbers of one with samples in rows."""

import re

import pytest
from helpers import validated
from saved_tables import FRAME, assert_clean, joined

from eigenreport.base.messages import Refusal


@pytest.mark.usefixtures("block_size")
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
