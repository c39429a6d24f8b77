"""Long tables and files of one sample give the numbers that were put into them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import DATA, validated
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal
from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets
from eigenreport.config.planning import with_parts
from eigenreport.dataset.validation import validate
from eigenreport.reading.part import InMemory
from eigenreport.reading.reader import read_part

IDS = ["wt_1", "wt_2", "wt_3", "ko_1", "ko_2", "ko_3"]
VALUES = np.array([[20 + (row + 2) * (at + 3) ** 2 % 11 for at in range(4)] for row in range(6)], float)
LONG = {"sample": "plant", "feature": "compound", "value": "area"}
SHEET = ("--samples", "sheet.csv", "--label", "strain")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"sample": IDS, "strain": [name[:2] for name in IDS]}).to_csv("sheet.csv", index=False)


def tidy_table(values=VALUES):
    rows = [
        (f"p{row}", "ab"[2 * row // len(values)], f"c{at}", "acid" if at else "sugar", values[row, at])
        for at in range(values.shape[1])
        for row in range(len(values))
    ]
    return pd.DataFrame(rows, columns=["plant", "group", "compound", "kind", "area"]).astype({"area": object})


def after_init(*arguments):
    assert main(["init", *map(str, arguments)]) == 0
    (settings,) = checked_datasets(yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))).values()
    settings = with_parts("study", settings)
    stores = {source: InMemory() for source in settings["parts"].values()}
    parts = [read_part(Path(source), source, settings, store) for source, store in stores.items()]
    return validate(parts, list(stores.values()), settings)


def values_of(study):
    return np.concatenate([block.values for block in study.table.blocks()])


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
    assert_allclose(values_of(after_init("t.csv", "--label", "group", "--read", "long.value=height")), VALUES / 7)


def test_visits_are_not_averaged():
    first = tidy_table().assign(visit="before")
    pd.concat([first, first.assign(visit="after", area=first.area * 1.5)]).to_csv("t.csv", index=False)
    assert_allclose(values_of(after_init("t.csv", "--label", "visit")), np.vstack([VALUES, VALUES * 1.5]))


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
    expected = VALUES[:, 1:].copy()
    expected[:4, 0] = 40, 2, 3, (VALUES[3, 1] + 1) / 2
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
    assert "'c3' has 0 numbers" in str(read_long(table).profile["warnings"])


@pytest.mark.parametrize("name", ["olink.csv", "skyline.csv", "quantstudio.txt"])
def test_a_programs_long_export(name):
    assert_allclose(values_of(after_init(DATA / "programs" / name, *SHEET)), VALUES)


def write_spectra(top=""):
    Path("spectra").mkdir()
    for name, values in zip(IDS, VALUES, strict=True):
        lines = [f"{900 + 10 * at},{value}\n" for at, value in enumerate(values)]
        Path(f"spectra/{name}.csv").write_text(top + "".join(lines))


@pytest.mark.parametrize("top", ["", "nm,Abs\n", "TITLE,leaf\nNPOINTS,4\nXYDATA\n"])
@pytest.mark.parametrize("source", [["spectra"], ["spectra/*.csv"], [f"spectra/{name}.csv" for name in IDS]])
@pytest.mark.parametrize("options", [SHEET, SHEET[2:]])
def test_one_file_for_each_sample(top, source, options):
    write_spectra(top)
    study = after_init(*source, *options)
    assert_allclose(values_of(study), VALUES[np.argsort(IDS)])
    assert study.profile["classes"] == {"ko": 3, "wt": 3}


def test_files_whose_positions_differ_are_refused(capsys):
    write_spectra()
    path = Path("spectra/wt_2.csv")
    path.write_text(path.read_text().replace("910,", "911,"))
    assert main(["init", "spectra"]) == 1
    assert "wt_2.csv does not have the positions of spectra/ko_1.csv: it lacks '910'" in capsys.readouterr().err
