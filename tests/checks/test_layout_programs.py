"""Each program's file is sound, and `init` reads its exports to the numbers that were put into them."""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import DATA, ROOT, validated
from numpy.testing import assert_allclose

from eigenreport.checks.layout.programs import left_in_by_program
from eigenreport.checks.observed import Observed
from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets, checked_settings
from eigenreport.reading.formats.detection import open_source
from eigenreport.reading.programs import Headings, known_programs, recognised

FIXTURES, DOCS = DATA / "programs", ROOT / "docs"
IDS = ["wt_1", "wt_2", "wt_3", "ko_1", "ko_2", "ko_3"]
CLASSES = [name[:2] for name in IDS]
VALUES = np.array(
    [[1000 + 37 * ((row + 2) * (at + 3) ** 2 % 101) + row for at in range(12)] for row in range(6)], float
)
FILLED = VALUES.copy()  # where the second sample lacks the third feature
FILLED[1, 2] = np.delete(VALUES[:, 2], 1).min() / 2
# The name of the first feature, and the values.
EXPORTS = {
    "dia_nn.tsv": ("P0", FILLED),
    "fragpipe.tsv": ("sp|P0|G0_TEST", VALUES),
    "maxquant.txt": ("P0;Q0", VALUES),
    "ms_dial.txt": ("0", VALUES),
    "mzmine.csv": ("1", FILLED),
    "notame.csv": ("HILIC_pos_100_5a0_25", VALUES),
    "nsolver.csv": ("G0", VALUES),
    "progenesis.csv": ("0.25_100.5000m/z", VALUES),
    "proteome_discoverer.txt": ("P0", VALUES),
    "spectronaut.tsv": ("P0", FILLED),
    "xcms.tsv": ("M200T60", VALUES),
}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def program_of(path):
    return recognised(Headings.of(open_source(path, {**checked_settings({})["read"], "transpose": True}, [])))


def after_init(path, *options):
    """The validated table, and the settings that `init` wrote."""
    assert main(["init", str(path), *options]) == 0
    (settings,) = checked_datasets(yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))).values()
    study = validated(Path(), Path(path), **{key: value for key, value in settings.items() if key != "source"})
    assert list(left_in_by_program(Observed.of(study.dataset.table, settings))) == []
    return study, settings


def with_sheet(ids=IDS):
    pd.DataFrame({"sample": ids, "strain": CLASSES}).iloc[::-1].to_csv("sheet.csv", index=False)
    return "--samples", "sheet.csv", "--label", "strain"


def analysed(study, settings):
    values = study.sample.values
    return (
        np.where(np.isnan(values), np.nanmin(values, 0) / 2, values)
        if settings["missing"] == "half-minimum"
        else values
    )


def classes(study):
    return [study.plan.classes[code] for code in study.sample.codes]


def with_header(name, change):
    header, body = (FIXTURES / name).read_text().split("\n", 1)
    Path(name).write_text("\t".join(map(change, header.split("\t"))) + "\n" + body)
    return name


@pytest.mark.parametrize("key", known_programs())
def test_a_programs_file_is_well_formed(key):
    program = known_programs()[key]
    assert all(isinstance(text, str) and text for text in (program.name, program.file, program.options))
    assert isinstance(program.checked_against, list) and program.checked_against
    for texts in (program.checked_against, list(program.unless), *program.recognised_by):
        assert isinstance(texts, list) and all(isinstance(text, str) and text for text in texts)
    assert all(program.recognised_by)
    for cure in program.cures:
        assert cure.because and cure.settings
        assert not isinstance(cure.needs, str) and all(isinstance(heading, str) for heading in cure.needs)
        assert "{names}" not in cure.because or "ignore" in cure.settings
        assert program.recognised_by or cure.anywhere
        assert not cure.anywhere or list(cure.settings) == ["ignore"]
        assert not cure.once_read or (list(cure.settings) in (["ignore"], ["filter"], ["rows"]) and not cure.optional)
        checked_settings(cure.settings)


@pytest.mark.parametrize("key", known_programs())
def test_a_program_is_recognised_from_its_fixture_and_taken_for_no_other(key):
    paths = list(FIXTURES.glob(f"{key}.*"))
    tables = [path for path in paths if ".samples." not in path.name]
    assert tables
    assert {program_of(path) for path in tables} == {key if known_programs()[key].recognised_by else ""}


def test_the_manuals_table_is_current():
    manual = (DOCS / "your-data.md").read_text(encoding="utf-8")
    rewrite = runpy.run_path(str(DOCS / "program_table.py"))["with_current_table"]
    assert rewrite(manual) == manual, "Run: python docs/program_table.py"
    assert "| MaxQuant | `proteinGroups.txt` |\n" in manual
    assert "| MS-DIAL | alignment result: `--label Class` |\n" in manual


@pytest.mark.parametrize("has_sheet", [True, False])
@pytest.mark.parametrize("name", EXPORTS)
def test_init_reads_each_export(name, has_sheet, capsys):
    study, settings = after_init(FIXTURES / name, *(with_sheet() if has_sheet else []))
    first_feature, values = EXPORTS[name]
    assert_allclose(analysed(study, settings), values)
    assert study.profile["features"][0] == first_feature
    assert not has_sheet or classes(study) == CLASSES
    assert f"Read as   program: {known_programs()[Path(name).stem].name};" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "label"),
    [("ms_dial.txt", "Class"), ("notame.csv", "group"), ("progenesis.csv", "2"), ("nsolver.csv", "Sample ID")],
)
def test_the_classes_may_stand_in_the_export(name, label):
    study, _ = after_init(FIXTURES / name, "--label", label)
    assert_allclose(study.sample.values, VALUES)
    assert classes(study) == CLASSES


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("mzmine.csv", "{id}.mzML"),
        ("spectronaut.tsv", "{id}.raw"),
        ("spectronaut.tsv", "[{number}] {id}.raw"),
        ("proteome_discoverer.txt", "F{number}"),
        ("maxquant.txt", "LFQ intensity {id}"),
        ("nsolver.csv", "{id}.RCC"),
        ("dia_nn.tsv", "{id}.raw"),
    ],
)
def test_a_sheet_may_spell_the_samples_in_its_own_way(name, spelling):
    ids = [spelling.format(id=sample, number=at + 1) for at, sample in enumerate(IDS)]
    study, settings = after_init(FIXTURES / name, *with_sheet(ids))
    assert_allclose(analysed(study, settings), EXPORTS[name][1])
    assert study.sample.ids == ids


def test_a_run_that_the_sheet_lacks_is_not_passed_over(capsys):
    options = with_sheet([*IDS[:5], "other"])
    assert main(["init", str(FIXTURES / "spectronaut.tsv"), *options]) == 1
    assert "ko_3" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["maxquant.txt", "fragpipe.tsv", "spectronaut.tsv", "proteome_discoverer.txt"])
def test_headings_may_have_passed_through_r(name):
    path = with_header(name, lambda heading: re.sub(r"^(?=\.)", "X", re.sub(r"\W", ".", heading)))
    study, settings = after_init(path, *with_sheet())
    assert_allclose(analysed(study, settings), EXPORTS[name][1])


def test_proteome_discoverers_plain_headings():
    path = with_header("proteome_discoverer.txt", lambda heading: re.sub(r"[():,]", "", heading))
    assert_allclose(after_init(path, *with_sheet())[0].sample.values, VALUES)


def test_what_was_typed_stands_and_no_other_reason_is_given(capsys):
    study, _ = after_init(FIXTURES / "maxquant.txt", "--read", "sample_columns=Intensity {id}")
    assert_allclose(study.sample.values, VALUES * np.arange(3, 9)[:, None] + 11)
    assert "LFQ intensities are" not in capsys.readouterr().out


def test_a_typed_way_to_fill_gaps_stands(capsys):
    _, settings = after_init(FIXTURES / "mzmine.csv", "--missing", "median")
    assert settings["missing"] == "median" and "Set missing" not in capsys.readouterr().out


def test_an_export_that_was_turned_by_hand_is_not_turned_back():
    table = pd.DataFrame(VALUES, pd.Index([f"LFQ intensity {name}" for name in IDS], name="Protein IDs"))
    table.add_prefix("P").assign(strain=CLASSES).to_csv("turned.csv")
    assert_allclose(after_init("turned.csv", "--label", "strain")[0].sample.values, VALUES)


def test_run_warns_of_contaminants_and_keeps_them():
    read = {"transpose": True, "sample_columns": "LFQ intensity {id}"}
    profile = validated(Path(), FIXTURES / "maxquant.txt", read=read).profile
    assert "CON__P92" in profile["features"]
    assert "filter.drop: {Potential contaminant: +}" in " ".join(profile["warnings"])


def test_a_flag_that_no_protein_has_gets_neither_cure_nor_warning():
    Path("clean.txt").write_text("".join((FIXTURES / "maxquant.txt").read_text().splitlines(keepends=True)[:13]))
    study, settings = after_init("clean.txt")
    assert "drop" not in settings.get("filter", {}) and "filter" not in " ".join(study.profile["warnings"])


def test_dia_nns_long_report_is_not_taken_for_a_matrix():
    assert recognised(Headings(["Run", "Q.Value", "Protein.Group", "Protein.Names", "Genes"])) != "dia_nn"


def test_a_column_that_is_named_like_a_blocks_title_is_a_feature():
    table = pd.DataFrame(VALUES[:, :3], columns=["Raw abundance", "Normalized abundance", "Length"])
    table.to_csv("plain.csv", index=False)
    assert_allclose(after_init("plain.csv")[0].sample.values, VALUES[:, :3])


def test_maxquants_flags_have_other_names_in_other_releases():
    renamed = {"Reverse": "Decoy", "Potential contaminant": "Contaminant"}
    study, settings = after_init(with_header("maxquant.txt", lambda name: renamed.get(name, name)), *with_sheet())
    assert set(renamed.values()) <= set(settings["filter"]["drop"])
    assert_allclose(analysed(study, settings), VALUES)
