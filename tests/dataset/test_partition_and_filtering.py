"""The settings that choose rows and features: `rows`, `classes`, `features` and `filter`."""

import re

import pytest
from helpers import validated
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal

TABLE = """name,type,site,diet,dose,M1,M2,M3,[M+H]+
a_rep1,x,A,lean,1.0,1,10,5,1
a_rep2,x,A,lean,1,3,,5,2
b_rep1,y,A,rich,2,5,30,5,4
b_rep2,y,B,rich,2,7,50,6,3
c_rep1,x,B,rich,01,9,,8,9
d_rep1,y,C,lean,3,2,20,9,7
pool1,QC,,,0,4,30,10,5
pool2,QC,,,0,6,31,10,5
wash,Blank,,,0,0,0,0,0
"""
NAMES = [line.split(",")[0] for line in TABLE.splitlines()[1:]]


def study(folder, table=TABLE, **settings):
    return validated(folder, table, **{"id": "name", "label": "type", "features": ["M*"], "missing": "mean"} | settings)


def ids(table):
    return [name for block in table.all_blocks() for name in block.ids.to_pylist()]


def test_rows_go_by_the_first_key_that_takes_them(tmp_path):
    rows = {"test": {"id": "c_rep1"}, "keep": {"site": ["A", "B"], "type": ["x", "y"]}, "project": {"type": "QC"}}
    found = study(tmp_path, rows=rows | {"drop": {"type": "Blank", "id": "pool2"}})
    assert found.sample.ids == NAMES[:4] and found.profile["classes"] == {"x": 2, "y": 2}
    assert {name: ids(table) for name, table in found.set_aside.items()} == {"projected": ["pool1"], "test": ["c_rep1"]}
    assert [(row["id"], row["place"], row["reason"]) for row in found.account.dropped_rows[0].to_pylist()] == [
        ("d_rep1", "table0.csv, line 7", "rows.keep: site is C"),
        ("pool2", "table0.csv, line 9", "rows.drop: id is pool2"),
        ("wash", "table0.csv, line 10", "rows.drop: type is Blank"),
    ]
    assert [step["rows"] for step in found.profile["steps"]] == [9, 9, 7, 6, 5, 4, 4]


def test_numbers_match_by_value_but_labels_as_text(tmp_path):
    assert study(tmp_path, rows={"keep": {"dose": 1}}).sample.ids == ["a_rep1", "a_rep2", "c_rep1"]
    assert study(tmp_path, label="dose", rows={"drop": {"dose": [1, 0]}}).sample.ids == [NAMES[0], *NAMES[2:6]]


def test_rows_keep_their_numbers_and_a_counter_is_still_no_feature(tmp_path):
    table = "k,a,b\n" + "".join(f"{at},{at * at},{at % 3}.5\n" for at in range(1, 8))
    found = validated(tmp_path, table, rows={"drop": {"id": [2, 5]}})
    assert (found.sample.ids, found.plan.features) == (["1", "3", "4", "6", "7"], ["a", "b"])


@pytest.mark.parametrize("files", [1, 2])
def test_replicates_become_the_mean_of_what_is_present(files, tmp_path):
    header, *lines = TABLE.splitlines(keepends=True)
    texts = [TABLE] if files == 1 else [header + "".join(lines[:3]), header + "".join(lines[3:])]
    settings = {"id": "name", "label": "type", "features": ["M1", "M2"], "split": {"id": "{oil}_rep*"}}
    found = validated(tmp_path, *texts, **settings, rows={"average": "oil", "drop": {"id": "c_rep1"}})
    assert found.sample.ids == ["a", "b", "d", "pool1", "pool2", "wash"]
    assert_allclose(found.sample.values[:3], [[2, 10], [6, 40], [2, 20]])
    assert found.sample.metadata["site"][:3] == ["A", "", "C"]


def test_joined_labels_are_renamed_merged_and_ordered(tmp_path):
    found = study(tmp_path, label=["type", "diet"], classes={"y / rich": "fed", "x / rich": "fed", "y / lean": "Y"})
    assert list(found.profile["classes"].items()) == [("fed", 3), ("Y", 1), ("x / lean", 2)]
    assert found.profile["rows_unlabelled"] == 3


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ({"features": ["m2..[M+H]+"]}, ["M2", "M3", "[M+H]+"]),
        ({"features": ["[M*", "M?"], "ignore": ["*3"]}, ["[M+H]+", "M1", "M2"]),
        ({"features": ["dose..M1"], "rows": {"drop": {"dose": 0}}}, ["M1"]),
    ],
)
def test_patterns(settings, wanted, tmp_path):
    assert study(tmp_path, **settings).plan.features == wanted


def test_a_range_of_numbers_and_a_name_that_looks_like_a_pattern(tmp_path):
    table = "type,1200.5,1000,900,8e2,a*,ab\nx,1,2,3,4,5,6\ny,2,4,1,0,3,3\nx,9,1,2,2,1,0\n"
    found = validated(tmp_path, table, label="type", features=["850..1200.5", "A*"])
    assert found.plan.features == ["1200.5", "1000", "900", "a*"] and found.profile["metadata"] == ["ab"]
    assert found.account.dropped_features == dict.fromkeys(["8e2", "ab"], "not in `features`")


@pytest.mark.parametrize(
    ("limit", "kept"),
    [
        ({"max_missing": 2 / 6}, ["M1", "M2", "M3"]),
        ({"max_missing": 0.33}, ["M1", "M3"]),
        ({"min_value": {"value": 6, "rows": 3}}, ["M2", "M3"]),
        ({"max_rsd": {"percent": 100 * 2**0.5 / 5, "among": {"type": "QC"}}}, ["M1", "M2", "M3"]),
        ({"max_rsd": {"percent": 28, "among": {"type": "QC"}}}, ["M2", "M3"]),
    ],
)
def test_filters_are_inclusive_and_give_their_reasons(limit, kept, tmp_path):
    found = study(tmp_path, rows={"drop": {"type": ["QC", "Blank"]}}, filter=limit)
    dropped = [name for name, reason in found.account.dropped_features.items() if reason.startswith("filter.")]
    assert found.plan.features == kept and sorted(kept + dropped) == ["M1", "M2", "M3"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (
            {"rows": {"drop": {"type": "blank"}}},
            "`rows.drop` asks for 'blank' in 'type', but no row has that. The nearest values are 'Blank'",
        ),
        (
            {"rows": {"drop": {"typ": "QC"}}},
            "`rows.drop` asks for column 'typ', but there is none. Did you mean 'type'?",
        ),
        ({"rows": {"keep": {"id": "wash"}}}, "`rows` leaves 1 of 9 rows"),
        ({"rows": {"average": "site"}}, "differ in their label, 'type': those of 'A' and 'B'"),
        ({"rows": {"average": "type", "test": {"id": "a_rep1"}}}, "both in `rows.test` and among the fitted"),
        ({"features": ["Q*"]}, "`features` has the pattern 'Q*', which matches no column"),
        ({"classes": {"qc": "pool"}}, "`classes` names 'qc', which no row has. The nearest labels are 'QC'"),
        ({"filter": {"min_value": {"value": 99, "rows": 1}}}, "`filter.min_value` leaves none of 3 features"),
        ({"transform": [{"savgol": {"window": 5}}]}, "`window` of 5, but the spectrum has only 3 points"),
        ({"transform": ["clr"]}, "line 10, column 'M1': `clr` needs values above 0, but meets 0. For true zeros"),
        ({"transform": [{"remove": "site"}]}, "line 8: `remove` needs each row to have a value of 'site'"),
        ({"transform": [{"remove": "type"}]}, "`remove` names the label"),
        (
            {"transform": [{"remove": "M3"}, {"remove": "M1"}], "features": ["M2", "[M*"]},
            "most rows have a value of their own",
        ),
        ({"split": {"id": "{a}-{b}"}}, "the values are such as 'a_rep1'"),
        ({"split": {"id": "{site}_*"}}, "there is one already"),
    ],
)
def test_mistakes_name_the_setting_and_the_nearest_values(settings, words, tmp_path):
    with pytest.raises(Refusal, match=re.escape(words)):
        study(tmp_path, **settings)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"transform": ["sum", "log1p"]}, "`log1p` after `sum` is nearly no log at all"),
        ({"transform": ["log", "sum"]}, "`log` before `sum`"),
        ({"transform": [{"remove": "dose"}]}, "'dose', which is confounded with the label"),
        ({"rows": {"drop": {"id": ["wash", "pool3"]}}}, "'pool3' in 'id', but no row has that"),
        ({"transform": ["cpm", "log1p", {"top_variance": 2}]}, None),
    ],
)
def test_quiet_faults_get_a_warning(settings, words, tmp_path):
    table = TABLE.replace(",1.0,", ",1,").replace(",01,", ",1,")
    warnings = " ".join(study(tmp_path, table, **{"rows": {"drop": {"id": "wash"}}} | settings).profile["warnings"])
    assert words in warnings if words else "`transform`" not in warnings


def test_the_design_knows_how_many_replicates_each_mean_has(tmp_path):
    tubes = [*"ppqq", *"rs" * 3, ""]
    lines = [f"{tube},{'x' if tube in ('p', 'q') else 'y'},{at**2}.5\n" for at, tube in enumerate(tubes)]
    found = validated(tmp_path, "tube,type,a\n" + "".join(lines), label="type", rows={"average": "tube"})
    assert list(found.dataset.design.replicates) == [2, 2, 3, 3, 1]
