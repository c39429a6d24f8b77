"""Every numeric key, as the schema has them, gives the number or a refusal, and an accepted number can be used."""

import io
import math
import tempfile
from contextlib import suppress
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import gaussian_classes, textbook_eigenvalues, validated
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings, dataset_schema
from eigenreport.dataset.check_settings import refuse_impossible
from eigenreport.design.design import Design
from eigenreport.design.resamples import ResamplingUnits
from eigenreport.figures.layout.canvas import house_style
from eigenreport.methods.lda import NoLda
from eigenreport.models.new_table import new_table
from eigenreport.pipeline.folds import make_folds
from eigenreport.pipeline.rows import Held, Rows
from eigenreport.pipeline.training import Recipe, train
from eigenreport.result_files.storage import restore, save
from eigenreport.statistics.pca.intervals import Analysis, bootstrap
from eigenreport.statistics.pca.retention import components_to_keep
from eigenreport.validation.permutation import permutation_test
from eigenreport.validation.rivals import compare

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")

VALUES, CODES = gaussian_classes(0, 24, 5, 2)
VALUES = VALUES + 20  # so that they have logarithms
CLASSES = ["a", "b"]
TABLE = pd.DataFrame(VALUES, columns=list("vwxyz"))
TABLE.insert(0, "batch", np.arange(24) % 4)
TABLE["class"] = np.array(CLASSES)[CODES]
NAMED = TABLE[list("vwxyz")].rename("s{}".format)
# Its columns' positions are among the numbers that are tried.
LONG = NAMED.reset_index(names="sample").melt("sample", var_name="feature")
LONG = LONG.assign(b=0, d=0, e=0, f=0)[["sample", "b", "feature", "d", "e", "f", "value"]]

WHOLE = [0, 1, 2, 3, 5, 50, 1000]
EXTREME = [-1, 2**31, 2**32, 2**63, 2**64, 10**400, -(10**400), 1e308, -1e308, 1e-300, 5e-324, 1 - 1e-16]
NOT_FINITE = [math.nan, math.inf, -math.inf]
# These two mean "no limit".
MAY_BE_INFINITE = {("filter.max_rsd.percent", math.inf), ("filter.min_value.value", -math.inf)}

ITEM, ANY_NAME = "[]", "a"
# What a mapping needs beside the key that is tried, by the mapping's own key.
SIBLINGS = {
    "min_value": {"value": 1, "rows": 1},
    "max_rsd": {"percent": 50, "among": {"class": "a"}},
    "savgol": {"window": 5},
    "priors": {"b": 1},
    "long": {"sample": "sample", "feature": "feature", "value": "value"},
    "samples": {"source": "sheet.csv"},
    "annotations": {"source": "features.csv"},
    ANY_NAME: {"source": "new.csv"},
}
SECOND_ITEMS = {"size": [4], "axes": [4]}


def numeric_keys(rules, path=()):
    """The path to each place where the schema takes a number, and the JSON types that it takes there."""
    types = set()
    for option in rules.get("anyOf", [rules]):
        types.update(np.atleast_1d(option.get("type", [])))
        children = dict(option.get("properties", {}))
        children[ITEM] = option.get("items")
        children[ANY_NAME] = option.get("additionalProperties")
        for key, child in children.items():
            if child:
                yield from numeric_keys(child, (*path, key))
    if types & {"integer", "number"}:
        yield path, types


KEYS = dict(numeric_keys(dataset_schema()))
each_key = pytest.mark.parametrize("path", KEYS, ids=".".join)


def name_of(path):
    return ".".join(key for key in path if key != ITEM)


def config_with(path, value):
    """The least config that has this value at this path."""
    for parent, key in reversed(list(zip(("", *path), path, strict=False))):
        value = [value, *SECOND_ITEMS.get(parent, [])] if key == ITEM else {**SIBLINGS.get(parent, {}), key: value}
    return value


def outcome(path, value):
    """The checked settings as text, which tells 1 from 1.0; None if they are refused."""
    with suppress(Refusal):
        return repr(checked_settings(config_with(path, value)))


def test_the_walk_reaches_keys_at_every_depth():
    names = set(map(name_of, KEYS))
    assert names >= {"components", "validation.seed", "lda.priors.a", "lda.reduce.pls", "transform.savgol.window"}
    assert names >= {"figures.size", "predict.a.samples.read.skip_rows", "filter.min_value.value", "label"}


@each_key
def test_a_whole_float_is_the_integer(path):
    assert any(outcome(path, number) for number in ([0.25] if path == ("rows", "test") else WHOLE))  # it is a share
    for number in WHOLE:
        if number == 1 and path in (("components",), ("lda", "reduce", "pca")):
            assert outcome(path, 1.0) is None  # one axis, or all of the variance?
        elif "integer" in KEYS[path]:
            assert outcome(path, float(number)) == outcome(path, number)


@each_key
def test_an_exponent_is_a_number_unless_it_may_be_a_name(path):
    for text in ["1e3", "5e1", "3e0", "-1e3", "+5e-1", ".5e1"]:
        meant = text if "string" in KEYS[path] else float(text)
        assert outcome(path, yaml.safe_load(text)) == outcome(path, meant)


@each_key
def test_what_is_no_number_is_refused_as_such(path):
    for value in [*NOT_FINITE, True, False]:
        if (name_of(path), value) in MAY_BE_INFINITE:
            continue
        with pytest.raises(Refusal) as refusal:
            checked_settings(config_with(path, value))
        reason = "not a finite number"
        if isinstance(value, bool):
            reason = "put quotes round a name" if "string" in KEYS[path] else "are not numbers"
        message = str(refusal.value)
        assert message.startswith(f"`{name_of(path)}` must be") and reason in message and "\n" not in message


def test_every_read_has_the_same_rules():
    """They also go to the same readers, so the next test tries only the table's own."""
    rules = dataset_schema()["properties"]
    new = rules["predict"]["additionalProperties"]["properties"]
    for owner in (new, *(sheet["properties"] for sheet in (rules["samples"], rules["annotations"], new["samples"]))):
        assert owner["read"]["properties"] == rules["read"]["properties"]


@pytest.mark.parametrize("path", [path for path in KEYS if "read" not in path[1:]], ids=".".join)
def test_an_accepted_number_works_where_it_is_used(path):
    worked = []
    for value in [1.0, 3.0, 7.0, 50.0, *EXTREME, *NOT_FINITE]:
        with suppress(Refusal):  # whatever else is raised fails the test
            config = config_with(path, value)
            checked_settings(config)
            next((USES[key] for key in reversed(path) if key in USES), fit_and_predict)(config)
            worked.append(value)
    assert worked


@pytest.mark.parametrize(
    ("config", "limit"),
    [
        ({"read": {"skip_rows": 2**63}}, "to 1e12"),
        ({"validation": {"permutations": 2**32}}, "to 1000000"),
        ({"transform": [{"log": {"offset": 10**400}}]}, "1.8e+308"),
        ({"lda": {"priors": {"a": 10**400}}}, "1.8e+308"),
        ({"lda": {"shrinkage": 1e-300}}, "at least 1e-30"),
    ],
)
def test_a_number_out_of_range_is_told_the_limit(config, limit):
    with pytest.raises(Refusal) as refusal:
        checked_settings(config)
    assert limit in str(refusal.value)


@pytest.mark.parametrize("unit", [5e-324, 1, 2**63, 5e307])
def test_priors_are_weights_in_any_unit(unit):
    model = eigenreport.fit(TABLE, label="class", lda={"priors": {"a": unit, "b": 3 * unit}})
    assert_allclose(model.lda.priors, [0.25, 0.75])


@pytest.mark.parametrize("shrinkage", [0, 0.0, 1e-30, 1e-16, 1e-8, 1 - 1e-16, 1.0])
def test_any_accepted_shrinkage_gives_the_textbooks_eigenvalues(shrinkage):
    model = eigenreport.fit(VALUES, CODES, lda={"shrinkage": shrinkage})
    assert_allclose(model.lda.eigenvalues, textbook_eigenvalues(VALUES, CODES, shrinkage=shrinkage), rtol=1e-10)


def test_a_prior_that_would_round_to_zero_is_refused():
    with pytest.raises(Refusal, match="at least 1e-308 of the largest"):
        eigenreport.fit(TABLE, label="class", lda={"priors": {"a": 1e-300, "b": 1e300}})


def test_a_vanishing_prior_is_named_as_the_reason_for_no_lda():
    model = eigenreport.fit(TABLE, label="class", lda={"priors": {"a": 1e-300, "b": 1}})
    assert model.lda.why_absent is NoLda.ONE_PRIOR


@pytest.mark.parametrize(("name", "value"), sorted(MAY_BE_INFINITE))
def test_an_infinite_limit_keeps_every_feature(name, value):
    model = eigenreport.fit(TABLE, label="class", ignore="batch", **config_with(name.split("."), value))
    assert len(model.pca.eigenvalues) == 5


def fit_and_predict(config):
    model = eigenreport.fit(TABLE, **{"label": "class", **config})
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.npz"))
        predictions = eigenreport.load(Path(folder, "model.npz")).predict(TABLE)
    assert np.isfinite(predictions.filter(regex="^(PC|LD|p_)")).all(axis=None)


def name_rows(config):
    """Of the training table, or of a new one."""
    if "predict" not in config:
        return fit_and_predict(config)
    with tempfile.TemporaryDirectory() as folder:
        TABLE.to_csv(path := Path(folder, "new.csv"), index=False)
        given = checked_settings(config)["predict"][ANY_NAME] | {"source": str(path)}
        with new_table(eigenreport.fit(TABLE, label="class"), given) as table:
            assert table.parts[0].keys["id"] == TABLE.columns[given["id"] - 1]


def tune_and_cache(config):
    """With `auto` beside the number, since the inner folds then handle it too."""
    fit_and_predict(config)
    settings = checked_settings({"lda": {"select": "auto", "reduce": {"pls": "auto"}, **config["lda"]}})
    tuning = train(Recipe.of(settings, CLASSES), Held(Rows.of(VALUES, CODES))).reduced_lda.tuning
    with tempfile.TemporaryDirectory() as folder:
        save(Path(folder, "tuning.npz"), tuning)
        assert restore(Path(folder, "tuning.npz"), type(tuning)).choices.dtype.kind in "if"


def cross_validate(config):
    settings = checked_settings(config)
    validation, rows = settings["validation"], Rows.of(VALUES, CODES)
    assert make_folds(CODES, None, validation["folds"], validation["seed"]).count >= 2
    permutation_test(VALUES, Design(CODES), validation["permutations"], validation["seed"])
    if "seed" in config["validation"]:
        fit = train(Recipe.of(settings, CLASSES), Held(rows))
        components_to_keep(fit.summary, fit.pca, lambda: [(VALUES, CODES)], Design(CODES), validation["seed"])
        results, _ = compare(rows, fit.recipe, fit.priors, make_folds(CODES, None, 2, validation["seed"]))
        assert {result.classifier: result.failure for result in results}["random forest"] == ""


def resample(config):
    """Of two groups of 12 rows, so that no number of resamples takes long. test_intervals.py draws them."""
    resamples, rows = checked_settings(config)["validation"]["bootstrap"], Held(Rows.of(VALUES, CODES))
    analysis = Analysis(rows, [], rows, "none", Design(CODES, CODES))
    assert bool(bootstrap(analysis, train(Recipe(CLASSES), rows).pca, resamples, 0).absence) == (resamples > 0)
    assert len(list(ResamplingUnits.of(analysis.design).draws(resamples, np.random.default_rng(0)))) == resamples


def read_files(config):
    """As text, Parquet and Excel, in the layout that the key is meant for."""
    table, read, refusals = TABLE, config["read"], []
    if "long" in read:
        table = LONG
    elif "feature_names" in read:
        table, read = NAMED.T.reset_index(names="feature"), read | {"transpose": True}
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("table.csv", "table.parquet", "table.xlsx")]
        for write, path in zip((table.to_csv, table.to_parquet, table.to_excel), paths, strict=True):
            write(path, index=False)
            try:
                validated(Path(folder), path, read=read)
            except Refusal as refusal:
                refusals.append(refusal)
    if len(refusals) == len(paths):
        raise refusals[0]


def code_a_word(config):
    table = TABLE.astype({"v": str})
    table.loc[0, "v"] = ANY_NAME
    with tempfile.TemporaryDirectory() as folder:
        found = validated(Path(folder), table.to_csv(index=False), label="class", ignore="batch", **config)
    assert found.sample.values[0, 0] == float(config["read"]["values"][ANY_NAME])


def draw(config):
    settings = checked_settings({"components": 5, **config})
    refuse_impossible(settings, {"classes": {"a": 12, "b": 12}, "rows": 24, "features": list("vwxyz")})
    figures = settings["figures"]
    with matplotlib.rc_context(house_style(["DejaVu Sans"], True, figures)):
        figure = Figure(figures["size"])
        figure.add_subplot().plot(*VALUES.T[[axis - 1 for axis in figures.get("axes", [1, 2])]])
        figure.savefig(io.BytesIO())


# By the last of a path's keys that is listed. All others go through `fit_and_predict`.
USES = {
    **dict.fromkeys(["select", "pca", "pls"], tune_and_cache),
    **dict.fromkeys(["folds", "permutations", "seed"], cross_validate),
    "read": read_files,
    "values": code_a_word,
    "bootstrap": resample,
    "id": name_rows,
    "figures": draw,
}
