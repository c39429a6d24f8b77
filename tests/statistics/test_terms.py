"""The terms of a joined label, against R and against differences between plain least-squares fits."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, findings_of, validated, write_config
from in_process import drawing_only, make_results
from numpy.testing import assert_allclose

from eigenreport.base import limits
from eigenreport.figures.classes.interaction import cell_means
from eigenreport.methods.scaling import fit_scaler
from eigenreport.statistics.terms import analyse_terms
from eigenreport.wording.terms import about_terms, which_terms_act

DATA = ROOT / "tests/data/factors"


def analysed(folder, table, label=("a", "b"), permutations=199, **settings):
    source = table.to_csv(index=False) if isinstance(table, pd.DataFrame) else table
    dataset = validated(folder, source, label=list(label), **settings).dataset
    scale = fit_scaler(dataset.summary, "standard").scale
    terms, by_feature = analyse_terms(dataset, scale, {"permutations": permutations, "seed": 0})
    by_feature.columns = ["feature", "term", "f", "p_value", "adjusted_p_value"]
    return terms, by_feature.set_index(["feature", "term"])


def study(repeats=3, features=2, seed=0, **levels):
    rows = pd.DataFrame(list(product(*levels.values())) * repeats, columns=list(levels))
    noise = np.random.default_rng(seed).normal(size=(len(rows), features))
    return rows.join(pd.DataFrame(noise).add_prefix("y"))


def fit(table, *terms):
    """The residual squares of y0, and their degrees of freedom."""
    columns = [
        table[[term]]
        if table[term.split(":")[0]].dtype == float
        else pd.get_dummies(table[term.split(":")].agg("|".join, axis=1))
        for term in terms
    ]
    model = np.column_stack([np.ones(len(table)), *columns]).astype(float)
    left = table.y0 - model @ np.linalg.lstsq(model, table.y0, rcond=1e-10)[0]
    return np.array([left @ left, len(table) - np.linalg.matrix_rank(model)])


def f_of(table, term, before, full):
    (between, df), (within, df_error) = fit(table, *before) - fit(table, *before, term), fit(table, *full)
    return between / df / (within / df_error)


def test_unequal_cells_match_r(tmp_path):
    terms, features = analysed(tmp_path, DATA / "two_way.csv", ["strain", "diet"])
    assert [(test.name, test.df) for test in terms.tests] == [("strain", 1), ("diet", 2), ("strain:diet", 2)]
    assert_allclose([test.f for test in terms.tests], [1.516474285554, 10.097989521695, 0.8940323475403])
    assert_allclose([test.r_squared for test in terms.tests], [0.02660441621759, 0.3543101505318, 0.03136908935751])
    assert_allclose(list(features.loc["m3", "strain"][["f", "adjusted_p_value"]]), [0.05163878226003, 0.8934300760223])
    assert which_terms_act(terms) == (
        "There is an effect of 'diet' (35% of the variance, p ≤ 0.005); no effect was found for 'strain' and the "
        "interaction of 'strain' and 'diet'."
    )


def test_repeated_measures_match_r_and_reach_the_page(tmp_path):
    settings = {"source": str(DATA / "split_plot.csv"), "label": ["drug", "week"], "validation": {"group": "rat"}}
    write_config(tmp_path, {"rats": settings})
    with drawing_only(cell_means):
        make_results(tmp_path)
    out = tmp_path / "results/rats"
    whole, features = (pd.read_csv(out / name, sep="\t") for name in ("pca/terms.tsv", "lda/feature_terms.tsv"))
    assert_allclose(whole.f, [1.222691732396, 3.255678119996, 2.62040411938])
    m2 = features[features.feature == "m2"].set_index("term").loc[whole.term]
    assert_allclose(m2.f, [1.474565895968, 4.291367549533, 1.290350909791])
    assert_allclose(m2.adjusted_p_value, [0.5627364313397, 0.05627196863109, 0.445673546528])
    page = (out / "report.html").read_text("utf-8")
    assert 'id="figure-interaction"' in page and "read neither alone" in page and "Freedman" in page
    shown, rows = findings_of(out).terms.interaction, pd.read_csv(DATA / "split_plot.csv")
    cells = rows.groupby(["drug", "week"])[[f"m{at + 1}" for at in shown.features]]
    order = np.lexsort(shown.cells.T[::-1])
    assert_allclose([shown.means[order], shown.errors[order]], [cells.mean(), cells.sem()])


def test_three_factors_after_a_covariate_and_a_block(tmp_path):
    table, random = study(4, a="pq", b="rst", c="uv").iloc[5:], np.random.default_rng(1)
    table = table.assign(age=random.normal(50, 9, len(table)), day=random.choice(["mon", "tue"], len(table)))
    _, features = analysed(tmp_path, table, "abc", transform=[{"adjust": ["age", "day"]}])
    wanted = {"a": ["b:c"], "c": ["a:b"], "a:b": ["a:c", "b:c"], "a:b:c": ["a:b", "a:c", "b:c"]}
    for term, before in wanted.items():
        f = f_of(table, term, ["age", "day", *before], ["age", "day", "a:b:c"])
        assert features.f["y0", term] == pytest.approx(f)


def test_missed_visits_and_repeats(tmp_path):
    table = study(2, rat="abcdefghij", b="uvw")
    table["a"] = np.where(table.rat < "f", "none", "drug")
    table = table[~(table.rat + table.b).isin(["au", "bu", "gw", "hv", "hw"])].iloc[3:]
    _, features = analysed(tmp_path, table, validation={"group": "rat"})
    means = table.groupby(["rat", "a", "b"], as_index=False).mean()
    assert features.f["y0", "b"] == pytest.approx(f_of(means, "b", ["rat"], ["rat", "a:b"]))
    assert features.f["y0", "a:b"] == pytest.approx(f_of(means, "a:b", ["rat", "b"], ["rat", "a:b"]))
    # Between the rats, aov fits the projections of all columns on the rats.
    visits, cells = pd.get_dummies(means.b), pd.get_dummies(means.a + means.b)
    projected = pd.concat([means.y0, visits, cells], axis=1).groupby(means.rat).transform("mean").join(means.a)
    (between, _), (within, df) = fit(projected, *visits) - fit(projected, *visits, "a"), fit(projected, *cells)
    assert features.f["y0", "a"] == pytest.approx(between / within * (df - len(means) + means.rat.nunique()))


def test_the_columns_count_and_not_the_joined_labels(tmp_path):
    table = study(4, a="pq", b="rs")
    wanted = analysed(tmp_path, table)[1].f
    joint = validated(tmp_path, table.to_csv(index=False), label=["a", "b"]).dataset.plan.classes[0][1:-1]
    alike = table.replace({"p": "x", "q": f"x{joint}y", "r": f"y{joint}z", "s": "z"})  # two cells get one label
    twice = pd.concat([table.assign(tube=table.index, y0=table.y0 + step) for step in (-1, 1)])
    for other, settings in (
        (alike, {}),
        (table, {"classes": {f"p{joint}r": "one", f"q{joint}s": "one"}}),
        (pd.concat([table, table.assign(a="", y0=9.0)[:3]]), {}),
        (twice, {"rows": {"average": "tube"}}),
    ):
        assert_allclose(list(analysed(tmp_path, other, **settings)[1].f[wanted.index]), list(wanted))


@pytest.mark.parametrize(
    ("rows", "reasons"),
    [
        ("a != 'p' or b != 'r'", ["", "", "empty_cells"]),
        ("(a == 'p') == (b == 'r')", ["confounded", "confounded", "empty_cells"]),
        ("a == 'p'", ["one_level", "", "one_level"]),
        ("index < 4", ["no_replication"] * 3),
    ],
)
def test_a_term_without_a_test_is_listed_with_its_reason(rows, reasons, tmp_path):
    terms, features = analysed(tmp_path, study(a="pq", b="rs").query(rows))
    assert [test.reason for test in terms.tests] == reasons
    for test in terms.tests:
        assert (test.row[1:] == [""] * 4) == (list(features.loc["y0", test.name]) == [""] * 3) == bool(test.reason)
    assert about_terms(terms).count("There is no test") == sum(map(bool, reasons))


def test_a_large_table_is_shuffled_in_whole_groups_and_tested_in_all_rows(tmp_path, monkeypatch):
    table = study(1, 150, rat=[f"r{at}" for at in range(60)], b="uv")
    table["a"] = np.where(table.index < 60, "none", "drug")
    table.loc[table.b == "u", "y0":"y149"] += 0.5
    whole = analysed(tmp_path, table, validation={"group": "rat"})[0].tests
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 40)
    sampled = analysed(tmp_path, table, validation={"group": "rat"})[0].tests
    assert_allclose([test.f for test in sampled], [test.f for test in whole])
    assert all(test.is_sampled for test in sampled) and sampled[1].p_value == 1 / 200


def test_shuffles_agree_with_the_f_law_beside_a_strong_factor(tmp_path):
    table = study(12, 1, a="pq", b="rst").query("a == 'p' or b != 'r' or index < 20")
    table = table.assign(y0=table.y0 + 30 * (table.b == "r"), y1=lambda own: 2 * own.y0)
    terms, features = analysed(tmp_path, table, permutations=4999)
    assert_allclose(
        [test.p_value for test in terms.tests], [features.p_value["y0", term] for term in ("a", "b", "a:b")], atol=0.03
    )


def test_a_single_column_has_no_terms(tmp_path):
    dataset = validated(tmp_path, DATA / "two_way.csv", label="diet").dataset
    terms, table = analyse_terms(dataset, np.ones(12), {})
    assert not terms.tests and table.empty
