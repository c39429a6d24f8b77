"""What `eigenreport.run` writes is read by the workflow as the frame was meant, and costs the user no file."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir

import numpy as np
import pandas as pd
import polars as pl
import psutil
import pytest
import yaml

import eigenreport
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.validation import validate
from eigenreport.notebook.project import Project
from eigenreport.reading.part import InMemory
from eigenreport.reading.reader import read_part

VALUES = np.random.default_rng(0).normal(size=(12, 2))
KINDS = ["low", "mid", "high"] * 4


def birds(**columns):
    return pd.DataFrame({"a": VALUES[:, 0], "b": VALUES[:, 1], "kind": KINDS} | columns)


def written(folder, table, **settings):
    Project(folder).write(table, settings)
    return yaml.safe_load((folder / "config/config.yaml").read_text("utf-8"))["datasets"][folder.name]


def read(folder, table, **settings):
    """The profile of the validated table, and the columns that were read."""
    given = checked_settings(written(folder, table, **settings)) | {"several_files": False}
    with chdir(folder):
        part = read_part(folder / given["source"][0], given["source"][0], given, store := InMemory())
        return validate([part], [store], given)


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        (pd.RangeIndex(12), ["0", "1"]),
        (pd.Index([7, 3, *range(20, 30)]), ["7", "3"]),
        (pd.Index([f"{at:02}" for at in range(12)], name="ring"), ["00", "01"]),
        (pd.date_range("2020-01-31", periods=12), ["2020-01-31", "2020-02-01"]),
        (pd.Index(KINDS, name="kind"), ["low", "mid"]),
        (pd.MultiIndex.from_product([["x", "y"], range(6)], names=["site", None]), ["x / 0", "x / 1"]),
    ],
)
def test_the_index_names_the_rows(index, ids, tmp_path):
    found = read(tmp_path, birds().set_axis(index), label="kind")
    assert found.sample.ids[:2] == ids and found.profile["features"] == ["a", "b"] and not found.profile["warnings"]
    np.testing.assert_array_equal(found.sample.values, VALUES)


def test_a_level_of_the_index_can_be_the_label_and_the_group(tmp_path):
    frame = birds(kind=pd.Categorical(KINDS, KINDS[:3]), nest=[*range(6)] * 2).set_index(["nest", "kind"])
    profile = read(tmp_path, frame, label="kind", validation={"group": "nest"}).profile
    assert list(profile["classes"]) == KINDS[:3] and profile["group"] == "nest"


@pytest.mark.parametrize(
    "frame",
    [
        birds(kind=pd.Categorical(KINDS, ["unused", *KINDS[:3]]), batch=pd.Categorical([1, 2] * 6)),
        pl.DataFrame({"a": VALUES[:, 0], "b": VALUES[:, 1], "kind": pl.Series(KINDS, dtype=pl.Enum(KINDS[:3]))}),
    ],
)
def test_categories_keep_their_order_and_are_no_measurements(frame, tmp_path):
    profile = read(tmp_path, frame, label="kind").profile
    assert list(profile["classes"]) == KINDS[:3] and profile["features"] == ["a", "b"]


def test_gaps_dates_booleans_and_numpy_settings(tmp_path):
    frame = birds(
        n=pd.array([None, 5, 3, 9, 1, 1, 4, 8, 2, 7, 5, 3], "Int64"),
        day=pd.to_datetime([None, *["2020-03-01"] * 10, "2020-03-02"]),
        ringed=[True, False] * 6,
        lost=[False] * 10 + [True, False],
        remark=["x", 1, None] * 4,
    )
    settings = {"features": np.array(["a", "n", "ringed"]), "components": np.int64(2), "missing": np.str_("median")}
    found = read(tmp_path, frame, label="kind", rows={"drop": {"lost": np.True_, "day": frame.day[11]}}, **settings)
    np.testing.assert_array_equal(found.sample.values[:, 1:].T, [[4, 5, 3, 9, 1, 1, 4, 8, 2, 7], [1, 0] * 5])
    assert found.sample.metadata["day"][:2] == ["", "2020-03-01"]
    assert found.sample.metadata["remark"][:3] == ["x", "1", ""]


@pytest.mark.parametrize(
    ("columns", "label", "features"),
    [
        ([0, 1, 2], 2, ["0", "1"]),
        ([400.5, 401.5, "kind"], 3, ["400.5", "401.5"]),
        (pd.MultiIndex.from_tuples([("a", 1), ("a", 2), ("k", 0)]), ("k", 0), ["('a', 1)", "('a', 2)"]),
    ],
)
def test_columns_whose_names_are_no_text(columns, label, features, tmp_path):
    profile = read(tmp_path, birds().set_axis(columns, axis=1), label=label).profile
    assert profile["features"] == features and set(profile["classes"]) == set(KINDS)


def test_paths_are_the_callers_and_a_sheet_may_be_a_frame(tmp_path):
    birds().drop(columns="kind").rename("s{}".format).to_csv(tmp_path / "birds.csv")
    sheet = pd.DataFrame({"name": [f"s{at}" for at in range(12)], "kind": KINDS})
    with chdir(tmp_path):
        assert read(tmp_path / "study", "birds.csv", samples=sheet, label="kind").profile["classes"]["low"] == 4


def test_only_a_changed_frame_changes_the_folder(tmp_path):
    first, before = written(tmp_path, birds(), label="kind"), files_in(tmp_path)
    assert written(tmp_path, birds(), label="kind") == first and files_in(tmp_path) == before
    (mine := tmp_path / "data/frame-mine.parquet").write_text("mine")
    second = written(tmp_path, birds(a=VALUES[:, 0] + 1e-12), label="kind")
    Project(tmp_path).remove_unused_frames()
    assert second != first and set(tmp_path.glob("data/*")) == {mine, tmp_path / second["source"]}


@pytest.mark.parametrize(
    ("has_run", "name", "message"),
    [
        (False, "config/config.yaml", "was not written by"),
        (False, "results/index.html", "is not from this study"),
        (True, "config/config.yaml", "has been edited"),
        (True, "", "has been edited"),
    ],
)
def test_the_users_files_are_left_alone(has_run, name, message, tmp_path):
    source = written(tmp_path, birds())["source"] if has_run else ""
    (path := tmp_path / (name or source)).parent.mkdir(exist_ok=True)
    with path.open("a") as stream:
        stream.write("# mine\n")
    before = files_in(tmp_path)
    with pytest.raises(ValueError, match=message):
        eigenreport.run(birds(), tmp_path)
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    ("table", "settings", "message"),
    [
        (birds(), {"lable": "kind"}, "Unknown key 'lable'.*label"),
        (VALUES, {}, "a data frame or a path"),
        (birds()[:0], {}, "empty"),
        (birds()[["a", "a"]], {}, "repeats the column 'a'"),
    ],
)
def test_a_bad_call_writes_nothing(table, settings, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        eigenreport.run(table, tmp_path / "study", **settings)
    assert not list(tmp_path.iterdir())


def test_the_workflows_refusal_is_raised_also_off_the_main_thread(tmp_path):
    with ThreadPoolExecutor() as pool, pytest.raises(ValueError, match="checks one file, but `source` gives 2"):
        pool.submit(eigenreport.run, ["a.csv", "b.csv"], tmp_path, sha256="a" * 64).result()


def test_an_interrupt_leaves_no_lock_and_no_job(tmp_path):
    def interrupt():
        for _ in range(3000):
            if list(tmp_path.glob(".snakemake/locks/*")):
                return os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.02)

    handler = signal.getsignal(signal.SIGINT)
    with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt, match="run again"):
        pool.submit(interrupt)
        eigenreport.run(birds(), tmp_path, label="kind")
    assert not [*tmp_path.glob(".snakemake/locks/*")] and signal.getsignal(signal.SIGINT) is handler
    assert not [own for own in psutil.process_iter(["cwd"]) if own.info["cwd"] == str(tmp_path)]


def test_numbers_among_text_are_saved_with_the_mark_that_will_read_them(tmp_path):
    mixed = birds(c=["1,5", *[1.234] * 11])
    source = written(tmp_path, mixed, label="kind", read={"decimal": ",", "thousands": "."})["source"]
    assert pd.read_parquet(tmp_path / source)["c"].tolist() == ["1,5", *["1,234"] * 11]
