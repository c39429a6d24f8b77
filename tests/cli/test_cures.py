"""A refusal names the true cause, and its cure works as it is printed."""

import gzip
import lzma
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml
from helpers import validated
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal
from eigenreport.checks.advice import as_typed
from eigenreport.cli import _parser, main
from eigenreport.cli.options import PLACEHOLDERS, read_settings, with_options
from eigenreport.config.checking import checked_settings

NUMBERS = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)).round(2), columns=list("abc"))
TABLE = NUMBERS.assign(cls=["x", "y"] * 6)
posix_only = pytest.mark.skipif("sys.platform == 'win32'", reason="the test splits words as a POSIX shell does")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content, **settings):
    found = validated(Path(), content, label="cls", **settings)
    assert_allclose(found.sample.values, NUMBERS)
    return found


@posix_only
def test_a_column_that_is_headed_by_a_number_can_be_named_as_the_message_says(capsys):
    TABLE.rename(columns={"cls": "3"}).to_csv("table.csv", index=False)
    assert main(["init", "table.csv", "--label", "3"]) == 1
    cure = re.search(r"in quotes: (\S+) or", capsys.readouterr().err)[1]
    assert main(["init", "table.csv", "--label", *shlex.split(cure)]) == 0
    assert yaml.safe_load(Path("config/config.yaml").read_text())["datasets"]["table"]["label"] == "3"


@posix_only
@pytest.mark.parametrize(
    "cure",
    [
        {"label": "3", "id": 2, "ignore": ["a, b", "-x", "2020", "it's"]},
        {"read": {"missing_values": ["\\N", "007", "n. d."], "sheet": "2020", "header": False}},
        {"read": {"missing_values": {"pH": ["0", "-"]}, "values": {"<=0.5": 0.25}, "decimal": ","}},
        {"read": {"long": {"sample": ["Größe", "1"], "value": 3}, "sample_columns": "{id}.bam"}},
    ],
)
def test_a_cure_printed_as_options_gives_those_settings(cure):
    words = [word for word in shlex.split(with_options(as_typed(cure), PLACEHOLDERS)) if word != "and"]
    options = _parser().parse_args(["init", "table.csv", *words])
    given = vars(options) | {"read": read_settings(options.read)}
    assert {key: given[key] for key in cure} == cure


def test_a_cure_that_has_no_option_says_where_it_goes(capsys):
    TABLE.to_csv("table.csv", index=False, header=False)
    assert main(["init", "table.csv", "--label", "cls"]) == 1
    assert "To set `columns`, write config/config.yaml by hand" in capsys.readouterr().err


def test_an_option_for_a_transform_that_has_none():
    with pytest.raises(Refusal, match="`sqrt` takes no option"):
        checked_settings({"transform": [{"sqrt": {"offset": 1}}]})


@pytest.mark.parametrize("transform", ["remove", "adjust"])
def test_replicates_from_several_batches(transform):
    text = TABLE.assign(animal=list("pqpqrsrstutu"), batch=list("mmnnmmnnmmnn")).to_csv(index=False)
    settings = {"label": "cls", "transform": [{transform: "batch"}]}
    with pytest.raises(Refusal, match=f"differ in 'batch': those of 'p'.*`{transform}`") as refusal:
        validated(Path(), text, rows={"average": "animal"}, **settings)
    group = yaml.safe_load(re.search("`validation.group: (.*?)`", str(refusal.value))[1])
    assert validated(Path(), text, validation={"group": group}, **settings).table.size == 12


@pytest.mark.parametrize(("separator", "end"), [(",", "\n"), (";", "\r\n"), ("\t", "\n"), (",", ";;\n")])
def test_lines_that_are_each_one_quoted_cell(separator, end):
    lines = TABLE.assign(note='a "b", c').to_csv(index=False, sep=separator).splitlines()
    with pytest.raises(Refusal, match=r"one quoted cell.*Text to Columns"):
        read("".join('"' + line.replace('"', '""') + '"' + end for line in lines))
    read(TABLE.to_csv(index=False, sep=separator, quoting=1))


def test_japanese_text():
    content = TABLE.assign(cls=["男", "女"] * 6).to_csv(index=False).encode("cp932")
    with pytest.raises(Refusal, match="cp932"):
        read(content)
    assert set(read(content, read={"encoding": "cp932"}).plan.classes) == {"男", "女"}


def test_feather_and_sas_transport_files_are_read():
    TABLE.astype({"cls": "category"}).to_feather("table.feather", chunksize=5)
    pyreadstat.write_xport(TABLE, "table.xpt")
    for name in ("table.feather", "table.xpt"):
        assert read(Path(name)).plan.classes == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "HDF5"),
        (gzip.compress(b"SQLite format 3" + bytes(99)), "SQLite"),
        (lzma.compress(b"a,b\n1,2\n"), "Unpack it"),
    ],
    ids=["plain", "gzipped", "packed text"],
)
def test_other_formats_are_named(content, words):
    with pytest.raises(Refusal, match=words):
        read(content)


def test_bytes_that_are_no_text():
    TABLE.assign(cls=[b"x", "é".encode()] * 6, blob=[b"\xff\xfe", None, b"\x00\x12"] * 4).to_parquet("table.parquet")
    found = read(Path("table.parquet"))
    assert found.plan.classes == ["x", "é"] and found.sample.metadata["blob"][:3] == ["<fffe>", "", "<0012>"]


@pytest.mark.parametrize(
    ("write", "form", "day", "beyond"),
    [
        (pyreadstat.write_dta, "%td", 366, 9999999),
        (pyreadstat.write_dta, "%td", 366, -1e90),
        (pyreadstat.write_dta, "%tc", 366 * 86_400_000, 1e18),
        (pyreadstat.write_sav, "DATE11", 138_141 * 86_400, 1e15),  # SPSS counts seconds from 14 October 1582
        (pyreadstat.write_xport, "DATE9.", 366, 9999999),
    ],
)
def test_a_date_beyond_the_calendar_costs_only_its_own_column(write, form, day, beyond):
    table = TABLE.assign(born=float(day), seen=[float(day)] * 11 + [beyond])
    write(table, "table.bin", variable_format={"born": form, "seen": form})
    assert read(Path("table.bin"), ignore=["seen"]).sample.metadata["born"][0].startswith("1961-01-01")
    assert main(["init", "table.bin", "--label", "cls"]) == 0
    assert "seen" in yaml.safe_load(Path("config/config.yaml").read_text())["datasets"]["table"]["ignore"]
