"""Which rows, features and classes are analysed, and what the user is told about the rest."""

import re

import numpy as np
import pytest
from helpers import as_csv, gaussian_classes, textbook_scatters, validated
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal
from eigenreport.dataset.rows.gaps import dropped_rows
from eigenreport.dataset.sampling import stratified_sample

VALUES, CODES = gaussian_classes(0, 30, 3)
GAPS = "a,b,class\n1,NA,x\n2,4,x\n4,5,y\n?,9,y\n9,1,y\n3,3,x\n"


def warnings_for(folder, labels, **settings):
    found = validated(folder, as_csv(VALUES, labels), label="class", **settings)
    return found.profile["classes"], " ".join(found.profile["warnings"])


def test_dropped_rows_are_counted_and_listed(tmp_path):
    found = validated(tmp_path, GAPS, label="class")
    assert "Dropped 2 of 6 rows" in found.profile["warnings"][0]
    ((ids, places, gaps, _),) = [[column.to_pylist() for column in block] for block in dropped_rows(found.table)]
    assert (ids, places, gaps) == (["1", "4"], ["table0.csv, line 2", "table0.csv, line 5"], ["b", "a"])
    assert found.sample.ids == ["2", "3", "5", "6"]


@pytest.mark.parametrize("marker", ["", "NA", "N/A", "NaN", "nan", "null", "?", "#N/A", "ND", "-999.0"])
def test_missing_markers(marker, tmp_path):
    found = validated(tmp_path, GAPS.replace("NA", marker), read={"missing_values": ["ND", -999]})
    assert found.profile["rows"] == 4


@pytest.mark.parametrize(("method", "fills"), [("mean", [3.8, 4.4]), ("median", [3, 4])])
def test_imputation(method, fills, tmp_path):
    values = validated(tmp_path, GAPS, missing=method).sample.values
    assert_allclose([values[3, 0], values[0, 1]], fills)


@pytest.mark.parametrize(
    ("content", "settings", "words"),
    [
        (GAPS, {"missing": "error"}, "line 2, column 'b'"),
        (GAPS + "1,,x\n2,,y\n3,,y\n", {}, "add 'b' to `ignore`"),
        (GAPS + "0,2,x\n", {"transform": ["log"]}, "line 8, column 'a': `log` needs values above 0"),
        (GAPS + "2,-1,x\n", {"transform": ["log1p"]}, "line 8, column 'b'"),
        (GAPS + "0,0,x\n", {"transform": ["l2"]}, "line 8: `l2`"),
        (GAPS + "1,-1,x\n", {"transform": ["sum"]}, "line 8: `sum`"),
        (GAPS, {"transform": ["snv"]}, "line 7: `snv`"),
        (GAPS, {"features": ["a", "class"]}, "line 2, column 'class'"),
        (GAPS, {"ignore": ["bb"]}, "Did you mean 'b'?"),
        (GAPS, {"label": 9}, "The columns are 'a', 'b' and 'class'"),
        (GAPS, {"columns": ["a", "b"]}, "gives 2 names"),
        (GAPS, {"sha256": "0" * 64}, "expects 000"),
        (as_csv(VALUES, CODES), {"label": "x1"}, "looks like a measurement"),
    ],
)
def test_refusals(content, settings, words, tmp_path):
    with pytest.raises(Refusal, match=re.escape(words)):
        validated(tmp_path, content, **settings)


def test_a_column_constant_once_rows_are_dropped_is_left_out(tmp_path):
    found = validated(tmp_path, "a,b,c\n1,,7\n2,4,5\n4,5,5\n9,1,5\n")
    assert (found.plan.features, found.profile["left_out"]) == (["a", "b"], {"c": "constant"})


def test_a_constant_column_stays_out_of_a_transform(tmp_path):
    found = validated(tmp_path, "a,z,b\n1,0,2\n2,0,4\n4,0,9\n", transform=["log"])
    assert_allclose(found.summary.mean, np.log([8, 72]) / 3)


def test_labels_are_text_as_typed(tmp_path):
    classes, warnings = warnings_for(tmp_path, ["NA", "01", "1", "AA", "Aa", "None"] * 5)
    assert classes == dict.fromkeys(["01", "1", "AA", "Aa", "NA", "None"], 5)
    assert all(words in warnings for words in ("missing marker", "only by case", "how the number is written"))


def test_labels_are_trimmed_and_normalised(tmp_path):
    assert warnings_for(tmp_path, ["é a", " e\u0301\u00a0a ", "b"] * 10) == ({"b": 10, "é a": 20}, "")


def test_a_slip_is_doubted_but_numbered_classes_are_not(tmp_path):
    assert "slip" in warnings_for(tmp_path, ["control"] * 28 + ["contorl"] * 2)[1]
    assert warnings_for(tmp_path, ["site1"] * 28 + ["site2"] * 2)[1] == ""


def test_unlabelled_rows_join_the_pca_but_not_the_lda(tmp_path):
    labels = ["", "unknown", *CODES[2:]]
    summary = validated(tmp_path, as_csv(VALUES, labels), label="class", read={"missing_values": "unknown"}).summary
    assert_allclose(summary.mean, VALUES.mean(axis=0))
    assert_allclose(summary.within.T @ summary.within, textbook_scatters(VALUES[2:], CODES[2:])[0])


def test_repeated_ids_only_warn(tmp_path):
    found = validated(tmp_path, "name,a,b\np,1,2\nq,2,7\np,5,3\n", id="name")
    assert "'p'" in found.profile["warnings"][0]


def test_copies_are_doubted(tmp_path):
    table = as_csv(VALUES, CODES)
    assert "are identical" in validated(tmp_path, table, table, label="class").profile["warnings"][0]
    twice = as_csv(np.vstack([VALUES, VALUES]), [*CODES, *CODES])
    assert "50% of the rows repeat" in validated(tmp_path, twice, label="class").profile["warnings"][0]


def test_a_feature_without_a_name_is_pointed_out(tmp_path):
    found = validated(tmp_path, as_csv(VALUES, CODES, ["a", "b", ""]), label="class")
    assert "has no name" in found.profile["warnings"][0]


def test_gaps_may_cost_half_of_the_rows_and_no_more(tmp_path):
    assert validated(tmp_path, GAPS + "1,,x\n2,,y\n").profile["rows"] == 4  # of 8; one more is among the refusals


def test_a_sample_keeps_twenty_rows_of_a_rare_class():
    codes = np.repeat([0, 1, 2], [9960, 30, 10])
    assert np.bincount(codes[stratified_sample(codes, 1000)]).tolist() == [996, 20, 10]
