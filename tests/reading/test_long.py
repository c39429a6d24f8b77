"""Long tables give the numbers that were put into them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, validated
from numpy.testing import assert_allclose
from saved_tables import AREAS, SHEET, after_init, values_of

from eigenreport.base.messages import Refusal
from eigenreport.cli import main

pytestmark = pytest.mark.usefixtures("beside_a_sheet")
LONG = {"sample": "plant", "feature": "compound", "value": "area"}


def tidy_table(values=AREAS):
    rows = [
        (f"p{row}", "ab"[2 * row // len(values)], f"c{at}", "acid" if at else "sugar", values[row, at])
        for at in range(values.shape[1])
        for row in range(len(values))
    ]
    return pd.DataFrame(rows, columns=["plant", "group", "compound", "kind", "area"]).astype({"area": object})


def read_long(table, read=None, **settings):
    return validated(Path(), table.to_csv(index=False), label="group", read={"long": LONG, **(read or {})}, **settings)


@pytest.mark.parametrize("shape", [(6, 4), (300, 3), (4, 300)])
@pytest.mark.parametrize("order", ["plant", "compound"])
def test_init_finds_a_long_table_however_it_is_sorted(shape, order):
    values = np.random.default_rng(0).normal(10, 1, shape).round(4)
    table = tidy_table(values)
    table.sort_values(order, key=lambda names: names.str[1:].astype(int), kind="stable").to_csv("t.csv", index=False)
    assert_allclose(values_of(after_init("t.csv", "--label", "group")), values)


def test_init_asks_which_number_is_the_value(capsys):
    table = tidy_table()
    table.assign(height=table.area / 7).to_csv("t.csv", index=False)
    assert main(["init", "t.csv", "--label", "group"]) == 1
    assert "'area' or 'height'. Say which, as in --read long.value=area" in capsys.readouterr().err
    assert_allclose(values_of(after_init("t.csv", "--label", "group", "--read", "long.value=height")), AREAS / 7)


def test_visits_are_not_averaged():
    first = tidy_table().assign(visit="before")
    pd.concat([first, first.assign(visit="after", area=first.area * 1.5)]).to_csv("t.csv", index=False)
    assert_allclose(values_of(after_init("t.csv", "--label", "visit")), np.vstack([AREAS, AREAS * 1.5]))


@pytest.mark.parametrize("label", [(), ("--label", "arm"), ("--label", "visit")])
def test_repeated_measures_are_no_long_table(label):
    rows = [(f"s{subject}", "ab"[subject % 2], f"v{visit}") for subject in range(12) for visit in range(8)]
    table = pd.DataFrame(rows, columns=["subject", "arm", "visit"])
    table[["x", "y", "z"]] = np.random.default_rng(0).normal(size=(96, 3))
    table.to_csv("t.csv", index=False)
    assert after_init("t.csv", *label).profile["features"] == ["x", "y", "z"]


def test_run_warns_of_a_long_table_unless_told_that_it_is_none():
    text, cure = tidy_table().to_csv(index=False), "{sample: plant, feature: compound, value: area}"
    assert cure in str(validated(Path(), text, label="group").profile["warnings"])
    assert cure not in str(validated(Path(), text, label="group", read={"long": False}).profile["warnings"])


def test_words_limits_repeats_and_annotations():
    table = tidy_table()
    table.loc[[6, 7, 8], "area"] = ["many", "<4", -999]
    table = pd.concat([table, table.loc[[8, 9]].assign(area=[3, 1])])
    read = {"values": {"many": 40}, "below_limit": "<", "missing_values": [-999], "repeated_features": "mean"}
    expected = AREAS[:, 1:].copy()
    expected[:4, 0] = 40, 2, 3, (AREAS[3, 1] + 1) / 2
    assert_allclose(values_of(read_long(table, read, filter={"drop": {"kind": "sugar"}})), expected)


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("area", "1O.5", r"line 10 \('c1'\), column 'area'"),
        ("area", -1, r"line 10 \('c1'\), column 'area'"),
        ("group", "b", "'p2' has 'a' and, on line 10, 'b'"),
        ("compound", "c0", r"'c0' more than once \(lines 4 and 10\)"),
    ],
)
def test_refusals_give_the_files_own_line(column, cell, message):
    table = tidy_table()
    table.loc[8, column] = cell
    with pytest.raises(Refusal, match=message):
        read_long(table, transform=["log2"])


def test_a_feature_without_a_number_is_mentioned():
    table = tidy_table()
    table.loc[table.compound == "c3", "area"] = "absent"
    assert read_long(table).table.parts[0].remarks.mixed == {"c3": (0, ["absent"])}


@pytest.mark.parametrize("name", ["olink.csv", "skyline.csv", "quantstudio.txt"])
def test_a_programs_long_export(name):
    assert_allclose(values_of(after_init(DATA / "programs" / name, *SHEET)), AREAS)


def test_an_empty_cell_contradicts_no_other():
    table = tidy_table()
    table.loc[table.compound != "c1", "group"] = ""
    assert read_long(table).profile["classes"] == {"a": 3, "b": 3}


@pytest.mark.parametrize(("column", "cell"), [("plant", ""), ("plant", "NA"), ("compound", "")])
def test_lines_without_a_sample_or_a_feature_are_left_out(column, cell):
    table = tidy_table()
    study = read_long(pd.concat([table, table[:2].assign(**{column: cell})]))
    assert_allclose(values_of(study), AREAS)
    remarks = study.table.parts[0].remarks
    assert (remarks.nameless, remarks.first_nameless) == (2, 26)


def test_a_feature_may_be_called_na():
    assert read_long(tidy_table().replace({"c0": "NA"})).plan.features[0] == "NA"


def test_kept_repeats_become_columns_in_the_files_order():
    first = tidy_table()[:6]
    table = pd.concat([first, first[::-1].assign(area=first.area**2), first.assign(area=first.area**3)])
    assert_allclose(values_of(read_long(table, {"repeated_features": "keep"})), AREAS[:, :1] ** [1, 2, 3])
