"""Numbers as people write them, and levels that are spelled in several ways."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import validated
from numpy.testing import assert_allclose

import eigenreport
from eigenreport.base.levels import as_levels
from eigenreport.base.messages import Refusal
from eigenreport.cli import main
from eigenreport.models.new_table import as_labels

AMOUNTS = [1200.5, 972.25, -5.0, 1469015.75, 31.5, 88000.0, 640.75, 7.25]
COUNTS = [1000, 718, 959, 1167, 681, 1025, 840, 2310]
OTHER = [3, 9, 4, 1, 8, 2, 7, 7]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def frame_of(cells, **more):
    return pd.DataFrame({"x": cells, "y": OTHER, **more, "kind": list("aaaabbbb")})


def saved(cells, name="table.csv", **more):
    frame_of(cells, **more).to_csv(name, sep=";", index=False)
    return Path(name)


def after_init(path, *options):
    assert main(["init", str(path), "--label", "kind", *options]) == 0
    (settings,) = yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))["datasets"].values()
    del settings["source"]
    return validated(Path(), path, **settings), settings


def written(numbers, form, marks=",."):
    return [form.format(number).translate(str.maketrans(",.", marks)) for number in numbers]


@pytest.mark.parametrize(
    ("numbers", "form", "marks", "read"),
    [
        (AMOUNTS, "{:,.2f}", ",.", {"thousands": ","}),
        (AMOUNTS, "{:,.2f}", ".,", {"decimal": ",", "thousands": "."}),
        (AMOUNTS, "{:,.2f} €", "\u202f,", {"decimal": ",", "thousands": " ", "units": ["€"]}),
        (AMOUNTS, "CHF {:,.2f}", "’.", {"thousands": "'", "units": ["CHF"]}),
        (AMOUNTS, "${:,.2f} ", ",.", {"thousands": ",", "units": ["$"]}),
        (AMOUNTS, "{:,.2f}%", ",.", {"thousands": ","}),
        (COUNTS, "{:,}", ",.", {"thousands": ","}),
        (COUNTS, "{:,}", ".,", {"decimal": ",", "thousands": "."}),
        (COUNTS, "{} kg", ",.", {"units": ["kg"]}),
        (COUNTS, "{}µg/m3", ",.", {"units": ["µg/m3"]}),
    ],
)
def test_init_finds_the_notation(numbers, form, marks, read):
    found, settings = after_init(saved([cell.replace("$-", "-$") for cell in written(numbers, form, marks)]))
    assert settings["read"] == read
    assert_allclose(found.sample.values[:, 0], numbers)


def test_init_asks_where_the_table_leaves_it_open(capsys):
    path = saved(written(np.add(COUNTS, 1000), "{:,}"))
    assert main(["init", str(path)]) == 1
    message = capsys.readouterr().err
    assert "--read thousands=," in message and "--read decimal=," in message
    assert_allclose(after_init(path, "--read", "thousands=,")[0].sample.values[:, 0], np.add(COUNTS, 1000))


@pytest.mark.parametrize(
    "cells",
    [
        ["0.53", "1.87", "1,234", "0.9", "1.1", "2.25", "0.7", "1.5"],
        ["950", "1.2k", "800", "3.1k", "720", "1.5k", "64", "2.2k"],
        ["12", "7", "15a", "7", "31", "12", "90", "4"],
        ["21.9", "19.5", "26.2", "7.5", "3.1", "8.4", "1.1", "Total"],
        ["1,200.5", "1.200,5", "3", "4", "9", "6", "7", "1"],
    ],
)
def test_no_cure_is_offered_that_would_misread(cells, capsys):
    assert main(["init", str(saved(cells)), "--label", "kind"]) == 1
    message = capsys.readouterr().err
    assert not any(cure in message for cure in ("thousands=,", "decimal=,", "units=k", "--id"))


@pytest.mark.parametrize("cell", ["1,23", "12,34,567", "0,123", "1234,567", "$$5", "-$-5"])
def test_separators_stand_only_between_groups_of_three(cell):
    with pytest.raises(Refusal, match="line 9, column 'x'"):
        validated(Path(), saved([*COUNTS[:7], cell]), read={"thousands": ",", "units": "$"})


@pytest.mark.usefixtures("block_size")
def test_a_column_keeps_to_one_unit():
    read, kilograms = {"units": ["kg", "g"]}, written(COUNTS, "{} kg")
    with pytest.raises(Refusal, match=r"(?s)'900 g'.*'kg'"):
        validated(Path(), saved([*kilograms[:7], "900 g"]), read=read)
    with pytest.raises(Refusal, match="one unit"):
        validated(Path(), saved(kilograms), saved(written(COUNTS, "{} g"), "other.csv"), read=read)


def test_names_and_doses_stay_text():
    texts = {"well": written(COUNTS, "{}A"), "who": written(COUNTS, "S{}"), "dose": ["10 mg", "20 mg"] * 4}
    assert "read" not in after_init(saved(COUNTS, **texts))[1]


def test_numbers_with_letters_are_ids():
    found, settings = after_init(saved(["101", "102", "103", "106", "106a", "107", "111", "112"], z=COUNTS))
    assert settings["id"] == "x" and found.profile["features"] == ["y", "z"]


def test_a_sheets_covariate_is_written_like_the_table():
    path, ids = saved(COUNTS, name_=list("stuvwxyz")), list("stuvwxyz")
    values = []
    for cells in (AMOUNTS, written(AMOUNTS, "${:,.2f}")):
        pd.DataFrame({"sample": ids, "pay": cells}).to_csv("sheet.csv", index=False)
        settings = {"id": "name_", "samples": "sheet.csv", "transform": [{"adjust": "pay"}]}
        values.append(validated(Path(), path, read={"thousands": ",", "units": "$"}, **settings).sample.values)
    assert_allclose(*values)


def test_a_stored_model_keeps_the_notation_and_the_unit():
    frame, read = frame_of(written(COUNTS, "{:,} kg")), {"thousands": ",", "units": ["kg", "g"]}
    eigenreport.fit(frame, label="kind", read=read).save("model.npz")
    model, plain = eigenreport.load("model.npz"), frame_of(COUNTS)
    pd.testing.assert_frame_equal(model.predict(frame), eigenreport.fit(plain, label="kind").predict(plain))
    with pytest.raises(Refusal, match="needs 'kg'"):
        model.predict(frame_of(written(COUNTS, "{:,} g")))


def test_fit_warns_of_amounts_that_it_takes_for_text():
    with pytest.warns(UserWarning, match=r"'x'.*'thousands': ',', 'units': \['\$'\]"):
        eigenreport.fit(frame_of(written(AMOUNTS, "${:,.2f}")), label="kind")


def test_a_workbooks_own_numbers_show_no_decimal_mark():
    frame_of([*AMOUNTS[:7], "7,25"]).to_excel("table.xlsx", index=False)
    assert_allclose(after_init(Path("table.xlsx"))[0].sample.values[:, 0], AMOUNTS)


def test_a_spelling_matches_only_a_level_that_it_alone_could_be():
    assert as_levels(["1.0", "True", "2", "1.10", "yes"], ["1", "TRUE", "02", "1.1", "Yes"]) == [
        "1",
        "TRUE",
        "02",
        "1.10",
        "yes",
    ]
    assert as_levels(["01", "1.0", "001"], ["01", "1"]) == ["01", "1", "001"]
    assert as_labels(["1.0 / true", ""], ["1 / TRUE", "0 / FALSE"]) == ["1 / TRUE", ""]


def test_the_config_may_spell_a_level_as_yaml_does():
    path = saved(COUNTS, arm=["01"] * 3 + ["02"] * 3 + ["03"] * 2, omit=["TRUE"] + ["FALSE"] * 7)
    found = validated(Path(), path, label="arm", classes={1: "one"}, rows={"drop": {"arm": 3, "omit": "true"}})
    assert found.profile["classes"] == {"one": 2, "02": 3}


def test_a_new_table_may_spell_levels_otherwise():
    frame = frame_of(COUNTS, smokes=["TRUE", "FALSE"] * 4, batch=["01", "01", "02", "02"] * 2)
    model = eigenreport.fit(frame, label="kind", categorical="smokes", transform=[{"remove": "batch"}])
    new = frame.assign(smokes=["True", "false", "true", "FALSE"] * 2, batch=[1.0, 1.0, 2.0, 2.0] * 2)
    pd.testing.assert_frame_equal(model.predict(new), model.predict(frame))


def test_slips_among_a_features_levels_get_a_warning():
    found = validated(Path(), saved(COUNTS, smokes=["Yes", "No"] * 3 + ["yes", "No"]), categorical="smokes")
    assert any("'Yes' (3 rows) and 'yes' (1 row)" in text for text in found.profile["warnings"])


EUROPEAN = {"decimal": ",", "thousands": "."}
STORED = [1.234, 2.0, 1.875, 3.125, 2.625, 1.001, 4.0, 2.345]


def test_a_sheets_stored_numbers_are_not_read_by_the_tables_marks(tmp_path):
    ids = pd.Index([f"s{at}" for at in range(8)], name="id")
    pd.DataFrame({"age": STORED}, ids).to_parquet(sheet := tmp_path / "sheet.parquet")
    table = pd.DataFrame({"a": AMOUNTS, "b": OTHER}, ids).to_csv(sep=";", decimal=",")
    found = validated(tmp_path, table, samples=str(sheet), read=EUROPEAN, transform=[{"adjust": ["age"]}])
    assert found.dataset.design.slopes["age"].tolist() == STORED


def test_a_frames_numbers_among_text_are_not_read_by_its_marks():
    clean = pd.DataFrame({"a": STORED, "b": OTHER})
    mixed = clean.assign(a=["1,234", *STORED[1:]])
    model = eigenreport.fit(mixed, read=EUROPEAN)
    assert_allclose(model.scaler.centre, clean.mean())
    assert_allclose(model.predict(mixed)["PC1"], model.predict(clean)["PC1"])
