"""Each check speaks under its code, gives its cure, and is silent on a table that only looks alike."""

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, cases, validated
from sklearn.datasets import load_iris

from eigenreport.base.messages import Refusal
from eigenreport.checks import registry
from eigenreport.config.checking import checked_settings

RANDOM, AT = np.random.default_rng(0), np.arange(60)
CLEAN = pd.DataFrame(RANDOM.lognormal(2, 0.5, (60, 3)).round(2), columns=list("abc")).assign(g=list("pq") * 30)
SCALE, SUBJECTS = RANDOM.integers(1, 6, 60), AT // 6 * 2 + AT % 2


@pytest.fixture
def advised(tmp_path):
    def cures_by_code(table, checks=registry.advice_on, **settings):
        found = validated(tmp_path, table.to_csv(index=False), label="g", **settings)
        return {own.code: own.settings for own in checks(found.dataset, found.sample, checked_settings(settings))}

    return cures_by_code


def test_no_two_checks_share_a_code():
    kinds = ("FILE", "REFUSAL", "TABLE", "DESIGN", "WARNING")
    codes = [code for kind in kinds for code in getattr(registry, f"{kind}_CHECKS")]
    assert len(set(codes)) == len(codes)


@pytest.mark.parametrize(
    ("code", "columns", "cure"),
    [
        ("missing_codes", {"item": np.where(AT == 7, 99, SCALE)}, {"read": {"missing_values": {"item": [99]}}}),
        ("missing_codes", {"item": np.where(AT == 7, 9, SCALE)}, {"read": {"missing_values": {"item": [9]}}}),
        ("missing_codes", {"d": np.where(AT < 2, -1, CLEAN.a)}, {"read": {"missing_values": {"d": [-1]}}}),
        (
            "negative_limits",
            {"As": np.where(CLEAN.a < 5, -5, CLEAN.a), "Cd": np.where(CLEAN.b < 4, -4, CLEAN.b)},
            {"read": {"below_limit": "-"}},
        ),
        (
            "bookkeeping_columns",
            {"Easting": RANDOM.normal(5e5, 9, 60), "run order": RANDOM.permutation(60) * 2},
            {"ignore": ["Easting", "run order"]},
        ),
        ("row_counters", {"lfd": np.r_[1:31, 41:71]}, {"ignore": ["lfd"]}),
        ("sparse_columns", {"depth": np.where(AT % 3, CLEAN.a**2, np.nan)}, {"ignore": ["depth"]}),
        ("subjects", {"Patient": SUBJECTS}, {"validation": {"group": "Patient"}}),
        ("derived_columns", {"Summe": CLEAN.a + CLEAN.b + CLEAN.c}, {"ignore": ["Summe"]}),
        ("derived_columns", {"ka": ((CLEAN.a + CLEAN.c) / 2).round(1), "d": CLEAN.b}, {"ignore": ["ka", "d"]}),
        ("derived_columns", {"F": (1.8 * CLEAN.a + 32).round(1)}, {"ignore": ["F"]}),
        ("derived_columns", {"gain": CLEAN.b - CLEAN.a}, {"ignore": ["gain"]}),
        ("codes", {"Konto": RANDOM.integers(10**8, 10**9, 60)}, {"ignore": ["Konto"]}),
        ("codes", {"juge": RANDOM.permutation(AT % 10 + 1)}, {"ignore": ["juge"]}),
        ("leaks", {"score": (0.9 * (AT % 2) + RANDOM.uniform(0, 0.1, 60)).round(3)}, {"ignore": ["score"]}),
        ("leaks", {"sugar": 20 + (-1) ** AT * np.abs(RANDOM.normal(0, 3, 60))}, {"ignore": ["sugar"]}),
        (
            "zeros_for_not_found",
            {"pH": np.where(AT % 5, RANDOM.normal(7, 1, 60), 0)},
            {"read": {"missing_values": {"pH": [0]}}},
        ),
    ],
)
def test_a_fault_gets_its_code_and_cure(code, columns, cure, advised):
    assert advised(CLEAN.assign(**columns)) == {code: cure}


@pytest.mark.parametrize(
    "columns",
    [
        {"age": np.where(AT == 7, 99, SCALE * 17), "rating": SCALE - 3, "change": (CLEAN.a - 8)[::-1].to_numpy()},
        {"plate count": SCALE, "run": CLEAN.a**2, "state": ["SD", "SE", "Max", "NY"] * 15, "seeds": SCALE[::-1] - 1},
        {"name": ["Max", "SD", "Min", *(f"n{at}" for at in range(57))], "cage": [f"c{at}" for at in SUBJECTS]},
        {"a lone -1": np.where(AT == 7, -1, CLEAN.a)},
        {"Total": 1.05 * (CLEAN.a + CLEAN.b + CLEAN.c)},
        {"rest": 100 - CLEAN.a - CLEAN.b - CLEAN.c},
        {"strong": RANDOM.normal(6 * (AT % 2), 1), "price": RANDOM.integers(100, 999, 60) * 1000},
    ],
)
def test_a_look_alike_draws_no_advice(columns, advised):
    assert advised(CLEAN.assign(**columns)) == {}


@pytest.mark.parametrize("name", sorted({case["config"]["source"] for case in cases("numerics").values()}))
def test_hard_tables_draw_no_advice(name, tmp_path):
    found = validated(tmp_path, DATA / "numerics" / name, label="class")
    true = {"collinear.csv": ["derived_columns"], "class_constant_integer.csv": ["leaks"]}
    advised = registry.advice_on(found.dataset, found.sample, checked_settings({}))
    assert [advice.code for advice in advised] == true.get(name, [])


@pytest.mark.parametrize("species", [(0, 1), (0, 2), (0, 1, 2)])
def test_petals_are_no_leak(species, advised):
    iris = load_iris(as_frame=True).frame.rename(columns={"target": "g"})
    assert advised(iris[iris.g.isin(species)]) == {}


def test_several_nearly_empty_columns_are_left_out(tmp_path):
    sparse = {f"rare{at}": np.where(at == AT % 6, CLEAN.a**2, np.nan) for at in range(5)}
    with pytest.raises(Refusal) as refusal:
        validated(tmp_path, CLEAN.assign(**sparse).to_csv(index=False), label="g")
    assert registry.cure_for(refusal.value, checked_settings({})).settings == {"ignore": list(sparse)}


@pytest.mark.parametrize("kind", ["correlation", "covariance", "distance"])
@pytest.mark.parametrize("shown", [np.ones((5, 5), bool), np.tri(5, dtype=bool)])
def test_a_matrix_is_refused_by_name(kind, shown, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(0, 3, (20, 5)), columns=list("abcde"))
    matrix = {"correlation": table.corr(), "covariance": table.cov(), "distance": 1 - table.corr()}[kind]
    with pytest.raises(Refusal, match=f"{kind} matrix"):
        validated(tmp_path, matrix.round(2).where(shown).to_csv())


def test_replicates_are_found_in_the_ids(advised):
    table = CLEAN.assign(name=[f"m{own}_{at}" for at, own in enumerate(SUBJECTS)])
    table[list("abc")] += np.random.default_rng(1).normal(0, 20, (20, 3))[SUBJECTS]
    cure = {"split": {"id": "{subject}_*"}, "validation": {"group": "subject"}}
    assert advised(table, id="name") == {"subjects": cure}


def test_the_config_can_silence_a_check(advised):
    assert advised(CLEAN.assign(d=np.where(SCALE == 1, -999, CLEAN.a)), read={"missing_values": {"d": []}}) == {}


def test_no_advice_leaves_fewer_than_two_features(advised):
    assert advised(CLEAN[["a", "g"]].assign(batch=SCALE)) == {}


@pytest.mark.parametrize(("copies", "is_warned"), [(6, False), (7, True)])
def test_copies_are_warned_of_above_a_tenth_of_the_rows(copies, is_warned, advised):
    table = pd.concat([CLEAN[copies:], CLEAN[-copies:]])
    assert ("copied_rows" in advised(table, registry.all_advice)) == is_warned


@pytest.mark.parametrize(
    ("unlisted", "cure"), [(["blank"], {"rows": {"drop": {"id": ["blank"]}}}), (["blank1", "blank2", "blank3"], None)]
)
def test_only_a_few_unlisted_controls_are_dropped_unasked(unlisted, cure, tmp_path):
    ids = [f"s{at}" for at in range(8)]
    CLEAN[["g"]][:8].set_axis(ids).to_csv(tmp_path / "sheet.csv", index_label="name")
    table = CLEAN[list("abc")][: 8 + len(unlisted)].set_axis(ids + unlisted).to_csv(index_label="name")
    with pytest.raises(Refusal) as refusal:
        validated(tmp_path, table, samples=str(tmp_path / "sheet.csv"), label="g")
    advice = registry.cure_for(refusal.value, checked_settings({}))
    assert (advice and (advice.code, advice.settings)) == (cure and ("not_samples", cure))
