"""What differs on Windows and macOS. Some of these tests can fail only there."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace as Namespace

import pandas as pd
import psutil
import pyreadstat
import pytest
import yaml
from fontTools.ttLib import TTFont
from helpers import DATA, findings_of, validated
from in_process import drawing_only
from matplotlib import font_manager

from eigenreport.base.messages import Refusal
from eigenreport.cli import main, options
from eigenreport.config import file_systems
from eigenreport.config.checking import checked_datasets, checked_settings
from eigenreport.config.planning import source_files
from eigenreport.figures import gallery
from eigenreport.reading.fetch import fetch
from eigenreport.reading.opening import open_table
from eigenreport.result_files.json_files import write_json

TABLE = pd.read_csv(DATA / "numerics/base.csv")
PLAIN = {"source": "a.csv", "label": "class"}


def test_a_font_that_matplotlib_had_not_listed_reaches_spawned_workers(study, tmp_path, monkeypatch):
    with TTFont(font_manager.findfont("STIXGeneral")) as font:
        for record in font["name"].names:
            if record.nameID in (1, 4, 6, 16):  # its family's names and its own
                record.string = "Latecomer"
        font.save(tmp_path / "late.ttf")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "late.ttf")])
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    spawning = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))
    monkeypatch.setattr(gallery, "ProcessPoolExecutor", spawning)
    settings = checked_settings({"figures": {"font": "Latecomer", "formats": ["pdf"]}})["figures"]
    with drawing_only():
        gallery.draw_all(findings_of(study), settings, tmp_path / "figures", 1)
    assert b"Latecomer" in (tmp_path / "figures/pca_scores.pdf").read_bytes()


@pytest.mark.parametrize(
    ("datasets", "name", "refused_on"),
    [
        ({"Con": PLAIN}, "Con", ["win32"]),
        ({"study.": PLAIN}, "study.", ["win32"]),
        ({"a": PLAIN | {"predict": {"aux.2": "b.csv"}}}, "aux.2", ["win32"]),
        ({"a": PLAIN | {"figures": {"panels": {"com1": ["pca_scores"]}}}}, "com1", ["win32"]),
        ({"study": PLAIN, "Study": PLAIN}, "Study", ["win32", "darwin"]),
        ({"a": PLAIN | {"predict": {"new": "b.csv", "NEW": "c.csv"}}}, "NEW", ["win32", "darwin"]),
        ({"a": PLAIN | {"predict": {"Test": "b.csv"}, "rows": {"test": {"set": "x"}}}}, "Test", ["win32", "darwin"]),
        ({"a": PLAIN | {"predict": {"Unlabelled": "b.csv"}}}, "Unlabelled", ["win32", "darwin"]),
        ({"control": PLAIN | {"predict": {"Test": "b.csv", "unlabelled": "c.csv", "com10": "d.csv"}}}, "", []),
    ],
)
@pytest.mark.parametrize("platform", ["linux", "darwin", "win32"])
def test_a_name_is_refused_only_where_it_cannot_have_its_own_files(datasets, name, refused_on, platform, monkeypatch):
    monkeypatch.setattr(file_systems, "sys", Namespace(platform=platform))
    if platform in refused_on:
        with pytest.raises(Refusal, match=f"has the name '{name}'.*Rename it"):
            checked_datasets({"datasets": datasets})
    else:
        assert list(checked_datasets({"datasets": datasets})) == list(datasets)


def test_a_folder_gives_its_tables_without_the_systems_own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("runs").mkdir()
    for name in ("b.csv", "a.csv", "desktop.ini", "Thumbs.db", ".DS_Store", "._a.csv", "~$a.xlsx"):
        Path("runs", name).touch()
    assert source_files({"source": "runs"}) == ["runs/a.csv", "runs/b.csv"]


def test_init_writes_paths_that_every_system_reads(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("données").mkdir()
    tables = [Path("données", name) for name in ("a.csv", "b.csv")]
    TABLE[:30].to_csv(tables[0], index=False)
    TABLE[30:].to_csv(tables[1], index=False)
    assert main(["init", *map(str, tables), "--label", "class"]) == 0
    assert yaml.safe_load(Path("config/config.yaml").read_bytes())["datasets"]["données"]["source"] == "données/*.csv"


def test_a_cure_is_quoted_for_windows_shells(monkeypatch):
    monkeypatch.setattr(options, "sys", Namespace(platform="win32"))
    said = options.with_options('`read.decimal: ","`, `label: my group`, `read.sheet: 2`', ["label"])
    assert said == '--read "decimal=,", --label "my group", --read sheet=2'


def test_a_parquet_file_is_closed_once_it_is_read(tmp_path):
    TABLE.to_parquet(path := tmp_path / "table.parquet")
    table = open_table(path, checked_settings({}), [])
    assert sum(len(grid.lines) for grid in table.grids()) == len(TABLE)
    if sys.platform != "win32":  # there, an open file cannot be deleted
        assert str(path.resolve()) not in [file.path for file in psutil.Process().open_files()]
    path.unlink()


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "sav"])
def test_a_files_name_may_be_in_any_script(kind, tmp_path):
    writers = {
        "csv": partial(TABLE.to_csv, index=False),
        "xlsx": partial(TABLE.to_excel, index=False),
        "parquet": TABLE.to_parquet,
        "sav": partial(pyreadstat.write_sav, TABLE),
    }
    writers[kind](str(plain := tmp_path / f"table.{kind}"))
    path = plain.rename(tmp_path / f"研究 é.{kind}")
    assert len(validated(tmp_path, path, label="class").sample.ids) == len(TABLE)


def test_lines_end_alike_on_every_system(tmp_path):
    write_json(tmp_path / "facts.json", {"é": 1})
    assert (tmp_path / "facts.json").read_bytes() == '{\n  "é": 1\n}\n'.encode()
    fetch("builtin:wine", None, tmp_path / "wine")  # its checksum is in the report
    assert b"\r" not in (tmp_path / "wine").read_bytes()
