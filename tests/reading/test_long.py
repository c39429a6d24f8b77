"""Long tables give the numbers that were put into them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, validated
from numpy.testing import assert_allclose
from saved_tables import AREAS, IDS, SHEET, after_init, values_of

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
    areas = AREAS[:, :3]  # `init` would leave out the last, which is a copy
    first = tidy_table(areas).assign(visit="before")
    pd.concat([first, first.assign(visit="after", area=first.area * 1.5)]).to_csv("t.csv", index=False)
    assert_allclose(values_of(after_init("t.csv", "--label", "visit")), np.vstack([areas, areas * 1.5]))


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


@pytest.mark.parametrize(
    ("heading", "usual", "other"), [("unit", "mg/L", "µg/L"), ("Einheit", "kg", "lb"), ("Unit", "EUR", "USD")]
)
def test_a_feature_in_two_units_is_refused(heading, usual, other):
    table = tidy_table().assign(**{heading: usual})
    table.loc[8, heading] = other
    with pytest.raises(Refusal, match=f"'c1' is in '{usual}' and, on line 10, in '{other}'"):
        read_long(table)
    assert_allclose(values_of(read_long(table, ignore=[heading])), AREAS)


@pytest.mark.parametrize("cells", [["µg/L", "ug/l", "NA"], ["S", "M", "L"], ["ICU", "ward", "day care"]])
def test_spellings_of_one_unit_and_other_words_are_not_two_units(cells):
    assert_allclose(values_of(read_long(tidy_table().assign(unit=cells * 8))), AREAS)


@pytest.mark.parametrize(("mark", "typed"), [("TRUE", "true"), ("1.0", 1)])
def test_drop_leaves_out_single_lines(mark, typed):
    table = pd.concat([tidy_table().assign(omit="no"), tidy_table().head(2).assign(omit=mark, area=999)])
    assert_allclose(values_of(read_long(table, {"long": LONG | {"drop": {"omit": typed}}})), AREAS)


@pytest.mark.parametrize("form", ["{:.1f}%", "{:.1f} %"])
def test_columns_of_percentages_make_no_long_table(form):
    values = np.random.default_rng(1).normal([10, 15, 10], 1, (120, 3)).round(1)
    values = values[values[:, 0].argsort()]
    rows = [(form.format(a), form.format(b), c + at / 1000) for at, (a, b, c) in enumerate(values)]
    pd.DataFrame(rows, columns=["rise", "forest", "size"]).to_csv("plain.csv", index=False)
    assert_allclose(values_of(after_init("plain.csv"))[:, :2], values[:, :2])


@pytest.mark.parametrize("cycle", ["CT", "Ct", "CRT"])
@pytest.mark.parametrize("name", ["wells.csv", "wells.xlsx"])
def test_omitted_wells_are_not_averaged_in(cycle, name):
    rows = [(False, sample, f"T{at}", "UNKNOWN", AREAS[row, at]) for row, sample in enumerate(IDS) for at in range(4)]
    wells = pd.DataFrame([*rows, (True, IDS[0], "T0", "UNKNOWN", 39.5)])
    wells = wells.set_axis(["Omit", "Sample Name", "Target Name", "Task", cycle], axis=1).rename_axis("Well")
    wells.to_csv("wells.csv")
    with pd.ExcelWriter("wells.xlsx") as book:
        setup = wells.drop(columns=["Omit", cycle]).assign(**{"Sample Color": "red"})
        setup.to_excel(book, sheet_name="Sample Setup")
        wells.to_excel(book, sheet_name="Results")
    assert_allclose(values_of(after_init(name, *SHEET)), AREAS)


@pytest.mark.parametrize("options", [SHEET, ()])
def test_olinks_failed_samples_and_controls_are_left_out(options):
    states = dict.fromkeys(IDS, "PASS") | {IDS[1]: "WARN", "wt_9": "FAIL", "CONTROL_SAMPLE_AS 1": "PASS"}
    rows = [
        (sample, f"OID0000{at}", state, AREAS[row % 6, at])
        for row, (sample, state) in enumerate(states.items())
        for at in range(4)
    ]
    pd.DataFrame(rows, columns=["SampleID", "OlinkID", "SampleQC", "NPX"]).to_csv("npx.csv", index=False)
    assert_allclose(values_of(after_init("npx.csv", *options)), AREAS)
