"""Numeric columns that measure nothing: `init` leaves them out, and leaves their look-alikes in."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import DATA, validated

from eigenreport.checks.registry import advice_on
from eigenreport.cli import main
from eigenreport.config.checking import checked_settings

ROWS = 60
RANDOM = np.random.default_rng(1)
CLEAN = pd.DataFrame(RANDOM.lognormal(3, 0.5, (ROWS, 6)).round(2), columns=["Fe", "Ti", "Ca", "K", "Zr", "Se"])
NOISE, AT = RANDOM.uniform(0.2, 1, ROWS).round(3), np.arange(ROWS)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def started(source, *options):
    """The settings that `init` writes, and the profile that they give."""
    assert main(["init", source, *options]) == 0
    (settings,) = yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))["datasets"].values()
    return settings, validated(Path(), Path(settings.pop("source")), **settings).profile


def started_with(columns):
    CLEAN.assign(**columns, kind=np.repeat(["p", "q"], ROWS // 2)).to_csv("table.csv", index=False)
    return started("table.csv", "--label", "kind")


def with_gaps(values, is_missing):
    return np.where(is_missing, np.nan, values)


NO_MEASUREMENTS = {
    "a counter with gaps": {"lfd": np.delete(np.arange(101, 165), [7, 8, 30, 41])},
    "a counter in two ranges": {"lfd": np.r_[1:31, 501:531]},
    "a counter after sorting": {"lfd": RANDOM.permutation(np.delete(np.arange(1, 63), [5, 20]))},
    "a counter within each class": {"lfd": AT % 30 + 1},
    "a counter within another": {"Bild": AT // 5 + 1, "Zelle": AT % 5 + 1},
    "a counter within long runs": {"Bild": AT // 20 + 1, "Zelle": AT % 20 + 1},
    "a numbered word": {"Reading #": RANDOM.integers(1, 900, ROWS)},
    "longer coordinates": {"Find Spot Latitude": NOISE - 15, "Find Spot Longitude": NOISE[::-1] - 72},
    "positions": {"Centroid X µm": NOISE * 900, "Centroid Y µm": NOISE[::-1] * 900},
    "an error": {"Se Error": NOISE},
    "two standard errors": {"Se_2SE": NOISE},
    "plus or minus": {"Se +/-": NOISE},
    "a third of gaps": {"depth": with_gaps(NOISE, AT % 3 == 0)},
    "mostly gaps": {"depth": with_gaps(NOISE, AT % 3 > 0)},
    "gaps spread over what is no measurement": {
        name: with_gaps(AT % 7, at == AT % 4) for at, name in enumerate(["batch", "plate", "lane", "cage"])
    },
}


@pytest.mark.parametrize("kind", NO_MEASUREMENTS)
def test_init_leaves_out(kind):
    settings, profile = started_with(NO_MEASUREMENTS[kind])
    assert (profile["features"], profile["rows"], settings["missing"]) == (list(CLEAN), ROWS, "drop")


MEASUREMENTS = {
    "sorted, with ties": {"age": np.sort(RANDOM.integers(20, 80, ROWS))},
    "sorted, without ties": {"mass": np.sort(RANDOM.choice(900, ROWS, replace=False))},
    "sorted within each class": {"age": np.sort(RANDOM.integers(20, 50, (2, 30))).ravel()},
    "scores": {"reading": RANDOM.integers(1, 900, ROWS), "decision latitude": NOISE, "P300 lat": NOISE[::-1]},
    "mistakes": {"Stroop": NOISE * 90, "Stroop error": RANDOM.poisson(1, ROWS)},
    "a spread as a trait": {"radius mean": NOISE * 90, "radius se": NOISE[::-1]},
    "items": {"SE1": NOISE, "SE2": NOISE[::-1], "ambiguous": RANDOM.integers(1, 6, ROWS)},
    "a few gaps": {"depth": with_gaps(NOISE, AT % 10 == 0)},
}


@pytest.mark.parametrize("kind", MEASUREMENTS)
def test_init_leaves_in(kind):
    _, profile = started_with(MEASUREMENTS[kind])
    assert profile["features"] == [*CLEAN, *MEASUREMENTS[kind]]


def test_a_trait_that_a_subjects_rows_share_outlives_their_counter():
    _, profile = started_with({"age": np.repeat(RANDOM.permutation(50)[:15] + 20, 4), "Besuch": AT % 4 + 1})
    assert profile["features"] == [*CLEAN, "age"]


def test_gaps_spread_over_the_measurements_are_still_filled():
    settings, profile = started_with(
        {"batch": AT % 3, **{name: with_gaps(CLEAN[name], at == AT % 6) for at, name in enumerate(CLEAN)}}
    )
    assert (profile["features"], settings["missing"]) == (list(CLEAN), "median")


def test_one_sign_after_each_measurement():
    table = pd.concat([column for name in CLEAN for column in (CLEAN[name], pd.Series(NOISE, name="±"))], axis=1)
    table.to_csv("table.csv", index=False)
    assert started("table.csv")[1]["features"] == list(CLEAN)


def test_a_run_warns_and_keeps_its_result():
    table = CLEAN.assign(lfd=np.r_[1:31, 41:71], depth=with_gaps(NOISE, AT % 3 == 0))
    study = validated(Path(), table.to_csv(index=False))
    profile, advised = study.profile, advice_on(study.dataset, study.sample, checked_settings({}))
    assert (profile["features"], profile["rows"]) == (list(table), 40)
    assert [advice.code for advice in advised] == ["row_counters", "sparse_columns"]
    assert all(f"`ignore: [{name}]`" in " ".join(profile["warnings"]) for name in ("lfd", "depth"))


def test_a_counter_in_a_table_too_long_to_hold():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 2)), columns=["a", "b"])
    study = validated(Path(), table.assign(lfd=np.r_[1:10_001, 30_001:40_001]).to_csv(index=False))
    advised = advice_on(study.dataset, study.sample, checked_settings({}))
    assert [advice.settings for advice in advised] == [{"ignore": ["lfd"]}]


ELEMENTS = ["Fe", "Ti", "Zr"]
GENES = ["g1", "g2", "g3", "g4"]


@pytest.mark.parametrize(
    ("file", "features"),
    [
        ("cellprofiler.csv", ["AreaShape_Area", "AreaShape_BoundingBoxArea", "Intensity_MeanIntensity_DNA"]),
        ("qualtrics.csv", ["Q1", "Q2", "Q3"]),
        ("niton.csv", ELEMENTS),
        ("vanta.csv", [f"{name} Concentration" for name in ELEMENTS]),
        ("htseq.tsv", GENES),
        ("star.tsv", GENES),
        ("featurecounts.txt", GENES),
        ("humann.tsv", ["PWY-1: first", "PWY-2: second", "PWY-3: third"]),
    ],
)
def test_only_a_programs_measurements_are_analysed(file, features):
    shutil.copy(DATA / "programs" / file, file)
    assert started(file)[1]["features"] == features


def test_the_objects_of_an_image_stay_in_one_fold():
    shutil.copy(DATA / "programs/cellprofiler.csv", ".")
    settings, _ = started("cellprofiler.csv", "--label", "Metadata_Treatment")
    assert settings["validation"] == {"group": "ImageNumber"}
