"""Cells become numbers, metadata or refusals."""

import pytest
from helpers import DATA, cases, validated
from numpy.testing import assert_array_equal
from saved_tables import CLEAN, FRAME, HEADER, LINES, VALUES, assert_clean, joined

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.reading.cells.strays import StrayValues


@pytest.mark.usefixtures("block_size")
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


@pytest.mark.usefixtures("block_size")
def test_text_that_starts_late_is_metadata(tmp_path):
    content = joined("note," + HEADER, *(f"{'late' * (at > 50)},{line}" for at, line in enumerate(LINES)))
    assert_clean(found := validated(tmp_path, content, label="class"))
    assert found.sample.metadata == {"note": [""] * 51 + ["late"] * 9}


@pytest.mark.parametrize(("how", "expected"), [("sum", [4, 2, 14]), ("mean", [2, 2, 7])])
def test_repeated_features_are_joined(how, expected, tmp_path):
    found = validated(tmp_path, "a,b,a\n1,0.5,3\n2,0.1,\n5,0.3,9\n", read={"repeated_features": how})
    assert_array_equal(found.sample.values[:, 0], expected)


def test_plain_numbers_among_percentages_must_not_pass_for_shares(tmp_path):
    content = "a,b\n14.1 %,0.5\n20.5%,0.1\n{},0.3\n"
    assert_array_equal(validated(tmp_path, content.format(1.5)).sample.values[:, 0], [14.1, 20.5, 1.5])
    with pytest.raises(StrayValues):
        validated(tmp_path, content.format(0.3))


@pytest.mark.parametrize("mark", ["<", "-"])
def test_a_detection_limit_becomes_half_of_itself(mark, tmp_path):
    found = validated(tmp_path, f"a,b\n7.5,0.5\n{mark}3,0.1\n4.5,0.3\n", read={"below_limit": mark})
    assert_array_equal(found.sample.values[:, 0], [7.5, 1.5, 4.5])


@pytest.mark.parametrize(
    ("last", "cure"),
    [("1,2,3,Total", "{class: [Total]}"), (",".join(map(str, VALUES.sum(axis=0))) + ",", "{id: ['61']}")],
)
def test_a_row_of_totals_is_warned_of(last, cure, tmp_path):
    assert f"`rows.drop: {cure}`" in " ".join(validated(tmp_path, CLEAN + last, label="class").profile["warnings"])


@pytest.mark.parametrize("limit", ["FEATURES", "ROWS_AND_FEATURES", "CLASSES", "WORKBOOK_CELLS", "WORKBOOK_BYTES"])
def test_limits(limit, tmp_path, monkeypatch):
    FRAME.to_excel(path := tmp_path / "table.xlsx", index=False)
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(Refusal, match="limit"):
        validated(tmp_path, path, label="class")
