"""The schema and the list of stages name the same things."""

import re
from dataclasses import MISSING, fields

import pytest
from helpers import ROOT

from eigenreport.checks.transforms import BAD_ORDERS, LOGS, SIZES
from eigenreport.config.checking import dataset_schema
from eigenreport.pipeline.preparation import IMPUTATIONS, STAGES
from eigenreport.pipeline.stage import Stage
from eigenreport.pipeline.stages.reduction import REDUCTIONS

KEYS = dataset_schema()["properties"]
TRANSFORM = KEYS["transform"]["items"]
BARE_NAMES = set(TRANSFORM["then"]["enum"])
TRANSFORMS = BARE_NAMES | set(TRANSFORM["properties"])


def descendants(kind):
    for child in kind.__subclasses__():
        yield child
        yield from descendants(child)


def test_the_schema_and_the_stages_agree_both_ways():
    assert set(KEYS["missing"]["enum"]) == {*IMPUTATIONS, "drop", "error"}
    assert set(KEYS["lda"]["properties"]["reduce"]["properties"]) == set(REDUCTIONS)
    assert "select" in KEYS["lda"]["properties"]
    assert sorted([*IMPUTATIONS, *TRANSFORMS, *REDUCTIONS, "select", "stepwise"]) == sorted(STAGES)


def test_every_named_stage_is_listed_under_a_name_of_its_own():
    ours = {kind for kind in descendants(Stage) if kind.__module__.startswith("eigenreport.")}
    assert {kind for kind in ours if hasattr(kind, "name")} == set(STAGES.values())


@pytest.mark.parametrize("name", sorted(name for name in TRANSFORMS & set(STAGES) if not STAGES[name].learns))
def test_a_stage_that_learns_nothing_has_the_schemas_options_as_its_fields(name):
    options = TRANSFORM["properties"].get(name, {}).get("properties", {})
    assert {field.name for field in fields(STAGES[name])} == set(options)
    needs_an_option = any(field.default is MISSING for field in fields(STAGES[name]))
    assert (name in BARE_NAMES) != needs_an_option


def test_the_refusal_and_the_reference_name_every_transform():
    reference = (ROOT / "config" / "README.md").read_text("utf-8").partition("## Transforms")[2].partition("##")[0]
    for text in (TRANSFORM["then"]["description"], reference):
        assert set(re.findall(r"\w+", text)) >= TRANSFORMS


def test_the_warnings_about_order_name_real_transforms():
    assert set(LOGS) == {"log", "log2", "log10", "log1p", "clr"}
    assert set(SIZES) == {"sum", "cpm", "hellinger", "size_factors", "pqn"}
    assert {name for early, late, _ in BAD_ORDERS for name in (*early, *late)} <= TRANSFORMS
