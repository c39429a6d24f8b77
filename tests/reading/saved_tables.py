"""The tables that the tests of reading save in many ways, and ways to read them back."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from helpers import DATA
from numpy.testing import assert_array_equal

from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets
from eigenreport.config.planning import source_files, with_parts
from eigenreport.dataset.validation import validate
from eigenreport.reading.part import InMemory
from eigenreport.reading.reader import read_part

BASE = DATA / "numerics" / "base.csv"
CLEAN = BASE.read_text()
HEADER, *LINES = CLEAN.splitlines()
VALUES = np.loadtxt(BASE, delimiter=",", skiprows=1, usecols=range(3))
FRAME = pd.DataFrame(VALUES, columns=["x1", "x2", "x3"]).assign(**{"class": np.repeat(["a", "b", "c"], 20)})
IDS = ["wt_1", "wt_2", "wt_3", "ko_1", "ko_2", "ko_3"]
AREAS = np.array([[20 + (row + 2) * (at + 3) ** 2 % 11 for at in range(4)] for row in range(6)], float)
SHEET = ("--samples", "sheet.csv", "--label", "strain")
PROGRAMS = DATA / "programs"
WIDE = "id,p1,p2,p3\na,1,5,2\nb,4,3,9\nc,2,8,4\n"


def joined(*lines):
    return "\n".join(lines) + "\n"


def assert_clean(found):
    assert_array_equal(found.sample.values, VALUES)
    assert list(found.profile["classes"].values()) == [20, 20, 20]


def after_init(*arguments):
    assert main(["init", *map(str, arguments)]) == 0
    (settings,) = checked_datasets(yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))).values()
    settings = with_parts("study", settings)
    stores = {source: InMemory() for source in source_files(settings)}
    parts = [read_part(Path(source), source, settings, store) for source, store in stores.items()]
    return validate(parts, list(stores.values()), settings)


def values_of(study):
    return np.concatenate([block.values for block in study.table.blocks()])


def written_by_init(path, *options):
    assert main(["init", str(path), *options]) == 0
    (settings,) = yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))["datasets"].values()
    return {key: value for key, value in settings.items() if key != "source"}


def classes_of(study):
    return [study.plan.classes[code] for code in study.sample.codes]


def warnings_of(study):
    return " ".join(study.profile["warnings"])
