"""Words that stand for numbers, rows that are no samples, and cures that must spare every class."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import DATA, validated
from numpy.testing import assert_allclose

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.checks.registry import advice_on
from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets, checked_settings

PROGRAMS = DATA / "programs"
FIVE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
SEVEN = [*FIVE[:2], "Somewhat disagree", "Neither agree nor disagree", "Somewhat agree", *FIVE[3:]]
NUMBERS = np.random.default_rng(0).uniform(20, 30, (12, 3)).round(2)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table():
    frame = pd.DataFrame(NUMBERS, columns=["x", "y", "z"]).astype(object)
    frame.insert(0, "kind", ["a"] * 6 + ["b"] * 6)
    frame.insert(0, "name", [f"s{at}" for at in range(12)])
    return frame


def saved(frame, below=""):
    Path("table.csv").write_text(frame.to_csv(index=False) + below, encoding="utf-8")
    return Path("table.csv")


def sheet_of(ids):
    pd.DataFrame({"sample": ids, "arm": np.resize(["p", "q"], len(ids))}).to_csv("sheet.csv", index=False)
    return "--samples", "sheet.csv", "--label", "arm"


def after_init(path, *options):
    assert main(["init", str(path), *options]) == 0
    (settings,) = checked_datasets(yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))).values()
    del settings["source"]
    return validated(Path(), path, **settings), settings


def raw(study):
    return np.concatenate([block.values for block in study.table.all_blocks()])


def codes(study):
    return [advice.code for advice in advice_on(study.dataset, study.sample, checked_settings({}))]


def survey(words):
    steps = np.random.default_rng(1).integers(0, len(words), (40, 4))
    frame = pd.DataFrame(np.array(words)[steps], columns=["q1", "q2", "q3", "q4"])
    return frame.assign(kind=["a", "b"] * 20), steps + 1


def test_undetermined_is_asked_about_and_then_read(capsys):
    frame, expected = table(), NUMBERS.copy()
    frame.loc[6:, "y"], expected[6:, 1] = "Undetermined", 45
    assert main(["init", str(saved(frame)), "--label", "kind"]) == 1
    asked = capsys.readouterr().err
    assert "--read values.Undetermined=40" in asked and "missing_values" not in asked
    study, _ = after_init(saved(frame), "--label", "kind", "--read", "values.undetermined=45")
    assert_allclose(raw(study), expected)


def test_a_model_reads_the_words_of_new_rows():
    frame = table().drop(columns="name")
    frame.loc[7, "y"] = "high"
    model = eigenreport.fit(frame, label="kind", read={"values": {"high": 40}})
    assert_allclose(model.predict(frame)["LD1"], model.predict(frame.replace("high", 40.0))["LD1"])


@pytest.mark.parametrize(
    "words",
    [
        FIVE,
        SEVEN,
        [word.upper() for word in FIVE if word != "Neutral"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["1 - Never", "2", "3", "4", "5 - Always"],
    ],
)
def test_init_numbers_the_answers_of_a_scale(words):
    frame, steps = survey(words)
    assert_allclose(raw(after_init(saved(frame), "--label", "kind")[0]), steps)


def test_other_columns_and_answers_off_the_scale_get_no_number():
    frame, steps = survey(FIVE)
    frame["politics"], frame.loc[3, "q2"] = ["Left", "Neutral", "Neutral", "Right"] * 10, "Don't know"
    study, _ = after_init(saved(frame), "--label", "kind")
    assert_allclose(raw(study), np.where(frame.iloc[:, :4] == "Don't know", np.nan, steps))
    assert "politics" in study.profile["metadata"]


def test_run_keeps_answers_as_metadata_and_warns():
    study = validated(Path(), saved(survey(FIVE)[0].assign(age=np.arange(40) % 7 + 0.5)), label="kind")
    assert study.profile["features"] == ["age"]
    assert "ordinal_answers" in codes(study)


def test_one_column_of_habits_stays_metadata():
    frame = table().assign(smokes=["never", "sometimes", "often"] * 4)
    assert after_init(saved(frame), "--label", "kind")[0].profile["features"] == ["x", "y", "z"]


@pytest.mark.parametrize("word", ["< LOD", "<LLOQ", "b.d.l.", "Not detected"])
def test_a_bare_limit_becomes_half_the_minimum(word):
    frame, expected = table(), NUMBERS.copy()
    frame.loc[:5, "x"], expected[:6, 0] = word, NUMBERS[6:, 0].min() / 2
    study, _ = after_init(saved(frame), "--label", "kind")
    assert_allclose(np.concatenate([rows.values for rows in study.plan.preparation.of(study.table.raw)()]), expected)


def test_per_cent_signs_with_decimal_commas_and_gaps():
    frame, expected = table(), NUMBERS.copy()
    frame["y"] = [f"{number} %".replace(".", ",") for number in NUMBERS[:, 1]]
    frame["x"], frame["z"] = ([f"{number}".replace(".", ",") for number in NUMBERS[:, at]] for at in (0, 2))
    frame.loc[2, "y"], expected[2, 1] = "n/a", np.nan
    assert_allclose(raw(after_init(saved(frame), "--label", "kind")[0]), expected)


def test_shares_among_percentages_are_refused():
    frame = table().assign(y=["0.25", *(f"{number}%" for number in NUMBERS[1:, 1])])
    with pytest.raises(Refusal, match="is not a number"):
        validated(Path(), saved(frame), label="kind")


@pytest.mark.parametrize("rows", [{"drop": {"id": "neg"}}, {"keep": {"kind": ["a", "b"]}}])
def test_removed_rows_need_no_numbers_and_no_sheet_row(rows):
    sheet_of(table()["name"])
    path = saved(table(), "neg,,failed,1,oops\nneg,,2,2,2\n")
    assert_allclose(raw(validated(Path(), path, samples="sheet.csv", label="arm", rows=rows)), NUMBERS)


def test_faults_of_kept_rows_are_still_refused():
    frame, rows = table(), {"drop": {"name": "neg"}}
    frame.loc[4, "z"] = "O.5"
    with pytest.raises(Refusal, match=r"line 6, column 'z', 'O\.5' is not a number\.\n"):
        validated(Path(), saved(frame, "neg,,failed,1,oops\n"), label="kind", rows=rows)
    sheet_of(frame["name"][1:])
    with pytest.raises(Refusal, match="no row for 1 id: 's0'"):
        validated(Path(), saved(table(), "neg,,1,1,1\n"), samples="sheet.csv", label="arm", rows=rows)


def test_a_column_of_mostly_text_stays_metadata_when_its_text_is_removed():
    frame = table().assign(note=[3, 1, 4, *"abcdefghi"])
    study = validated(Path(), saved(frame), id="name", rows={"keep": {"id": ["s0", "s1", "s2"]}})
    assert study.profile["features"] == ["x", "y", "z"]


def test_a_row_of_limits_is_dropped_by_init_and_only_named_by_run():
    path = saved(table(), "LOD,,0.1,0.2,0.3\n")
    released = validated(Path(), path, label="kind")
    assert released.profile["rows"] == 13 and "assay_rows" in codes(released)
    assert_allclose(raw(after_init(path, "--label", "kind")[0]), NUMBERS)


def test_a_failed_sample_is_no_row_about_assays(capsys):
    assert main(["init", str(saved(table(), "s12,b,lost,lost,lost\n")), "--label", "kind"]) == 1
    assert "'lost' is not a number" in capsys.readouterr().err


@pytest.mark.parametrize("gap", ["-", -999])
def test_init_fills_the_gaps_that_would_cost_a_class(gap):
    frame = table().assign(kind=["a"] * 5 + ["b"] * 4 + ["c"] * 3)
    frame.loc[9:, "x"] = gap
    assert after_init(saved(frame), "--label", "kind")[0].profile["classes"] == {"a": 5, "b": 4, "c": 3}


def test_a_refusal_does_not_offer_gaps_alone_that_would_cost_a_class(capsys):
    frame = table()
    frame.loc[6:, "x"] = "ND"
    assert main(["init", str(saved(frame)), "--label", "kind"]) == 1
    offers = [line for line in capsys.readouterr().err.splitlines() if "missing_values" in line]
    assert len(offers) == 2 and all("--missing " in line for line in offers)


def test_a_class_is_not_dropped_for_its_word():
    frame = table().assign(kind=["a"] * 5 + ["b"] * 5 + ["c"] * 2, size=["big"] * 5 + ["small"] * 5 + ["Average"] * 2)
    assert after_init(saved(frame), "--label", "kind")[0].profile["classes"] == {"a": 5, "b": 5, "c": 2}


def test_biocrates():
    cells = pd.read_excel(PROGRAMS / "biocrates.xlsx", engine="calamine")
    study, _ = after_init(PROGRAMS / "biocrates.xlsx", "--label", "Tissue")
    assert_allclose(raw(study), cells[cells["Tissue"].notna()].iloc[:, 6:].astype(float))
    assert study.plan.annotations["Class"] == list(cells.iloc[0, 6:])


def test_olink():
    cells = pd.read_excel(PROGRAMS / "olink_wide.xlsx", header=None, engine="calamine")
    study, _ = after_init(PROGRAMS / "olink_wide.xlsx", *sheet_of(cells.iloc[7:31, 0]))
    assert_allclose(raw(study), cells.iloc[7:31, 1:15].astype(float))
    assert study.profile["features"] == list(cells.iloc[3, 1:15])


@pytest.mark.parametrize("has_sheet", [True, False])
def test_flowjo(has_sheet):
    cells = pd.read_csv(PROGRAMS / "flowjo.csv", index_col=0).iloc[:-2, :-1]
    study, _ = after_init(PROGRAMS / "flowjo.csv", *(sheet_of(cells.index) if has_sheet else ()))
    assert_allclose(raw(study), cells.map(lambda cell: float(cell[:-2])))


def test_google_forms():
    cells = pd.read_csv(PROGRAMS / "google_forms.csv")
    study, _ = after_init(PROGRAMS / "google_forms.csv", "--label", "How do you travel?")
    assert_allclose(raw(study)[:, 2:], cells.iloc[:, 4:].map(FIVE.index) + 1)


def test_mothur():
    cells = pd.read_csv(PROGRAMS / "mothur.shared", sep="\t").iloc[:-1]
    study, _ = after_init(PROGRAMS / "mothur.shared", *sheet_of(cells["Group"]))
    assert_allclose(raw(study), cells.iloc[:, 3:])
