"""`categorical`, against pandas' dummies and scikit-learn."""

import io

import numpy as np
import pandas as pd
import pytest
from helpers import validated
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.cli.init.starter import start
from eigenreport.config.checking import checked_settings
from eigenreport.crosscheck.delivered import check_delivered_pca
from eigenreport.crosscheck.pca import check_scalers
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import fit_scaler
from eigenreport.models.new_table import new_table
from eigenreport.models.predictions import write_predictions
from eigenreport.pipeline.rows import as_blocks, joined, select
from eigenreport.pipeline.training import train
from eigenreport.statistics.pca.retention import components_to_keep

COLUMNS = ["sex", "smoking"]
SETTINGS = {"label": "class", "categorical": COLUMNS}


def patients(rows=60, seed=0):
    random = np.random.default_rng(seed)
    ill = np.arange(rows) % 2
    table = pd.DataFrame(np.exp(random.normal(size=(rows, 2)) / 2 + ill[:, None] / 3), columns=["a", "b"])
    table["sex"] = random.choice(["f", "m"], rows)
    table["smoking"] = np.array(["ex", "never", "now"])[random.binomial(2, 0.3 + 0.3 * ill)]
    return table.assign(**{"class": np.array(["healthy", "ill"])[ill]})


def dummies(table, **options):
    return pd.get_dummies(table.drop(columns="class"), columns=COLUMNS, prefix_sep="=", dtype=float, **options)


def famd_scaled(table):
    coded = dummies(table)
    scale = coded.std(ddof=0).where(coded.columns.isin(["a", "b"]), np.sqrt(coded.mean()))
    return ((coded - coded.mean()) / scale).to_numpy()


def study(folder, *tables, **settings):
    return validated(folder, *(table.to_csv(index=False) for table in tables), **SETTINGS | settings)


def test_files_with_different_levels_give_one_table_and_no_warning(tmp_path):
    table = patients().sort_values("smoking", ascending=False)
    found = study(tmp_path, table[:20], table[20:][table.columns[::-1]])
    assert found.plan.features == list(dummies(table))
    np.testing.assert_allclose(found.sample.values, dummies(table))
    np.testing.assert_allclose(found.summary.mean, dummies(table).mean())
    assert found.profile["warnings"] == []
    assert [found.profile["steps"][-1][key] for key in ("columns", "levels")] == [["sex", "smoking"], 5]


@pytest.mark.filterwarnings("error")
def test_the_pca_is_that_of_famd_and_the_lda_that_without_a_first_level():
    table = patients()
    model = eigenreport.fit(table, **SETTINGS)
    np.testing.assert_allclose(model.pca.eigenvalues, PCA(5).fit(famd_scaled(table)).explained_variance_)
    coded = dummies(table, drop_first=True)
    theirs = LinearDiscriminantAnalysis().fit(coded, table["class"])
    assert list(model.predict(table)["predicted"]) == list(theirs.predict(coded))


def test_a_fold_scales_by_its_own_shares_before_it_reduces(tmp_path):
    table, is_training = patients(), np.arange(60) < 40
    dataset = study(tmp_path, table).dataset
    recipe = dataset.recipe(checked_settings({"lda": {"reduce": {"pca": 2}}}))
    fit = train(recipe, select(dataset.table.raw, is_training))
    ours = fit.reduced_lda.reduction.apply(joined(fit.rows)).values
    np.testing.assert_allclose(np.abs(ours), np.abs(PCA(2).fit_transform(famd_scaled(table[is_training]))))


def test_the_diff_tells_the_two_scalings_apart(tmp_path):
    found = study(tmp_path, patients())
    marks, blocks = found.plan.is_indicator, as_blocks(found.dataset.prepared)
    for scaled_as, agrees in ((marks, True), (None, False)):
        scaler = fit_scaler(found.summary, "standard", scaled_as)
        in_memory = check_scalers(found.sample.values, found.summary, scaler, marks)
        streamed = check_delivered_pca(blocks, scaler, fit_pca(found.summary, scaler, 2), marks)
        for checks in (in_memory, streamed):
            assert all(check.verdict == "match" for check in checks) == agrees


def test_transforms_filters_and_half_minimum_leave_levels_alone(tmp_path):
    table = patients()
    table.loc[3, "smoking"] = None
    limit = {"min_value": {"value": 1.5, "rows": 2}}
    found = study(tmp_path, table, missing="half-minimum", transform=["sum", "log"], filter=limit)
    expected = dummies(table)
    expected[["a", "b"]] = np.log(table[["a", "b"]].div(table["a"] + table["b"], axis=0))
    expected.iloc[3, 4:] = expected.drop(index=3).iloc[:, 4:].mean()
    np.testing.assert_allclose(found.sample.values, expected)
    assert found.profile["values_imputed"] == 1


def test_levels_are_those_of_the_fitted_rows(tmp_path):
    table = patients().assign(site=["north"] * 50 + ["south"] * 10)
    table.loc[55, "smoking"] = "pipe"
    table.loc[2, ["a", "smoking"]] = [np.nan, "cigar"]
    found = study(tmp_path, table, rows={"test": {"site": "south"}}, transform=["log"])
    assert found.plan.levels == {"sex": ["f", "m"], "smoking": ["ex", "never", "now"]}


def test_a_new_level_gets_no_prediction_even_where_gaps_are_filled(tmp_path):
    table = patients()
    eigenreport.fit(table, **SETTINGS, missing="mean", transform=["log"]).save(tmp_path / "model.npz")
    model, new = eigenreport.load(tmp_path / "model.npz"), table[:4].copy()
    new["smoking"] = [table["smoking"][0], "pipe", None, "now"]
    with pytest.warns(UserWarning, match="1 of 4 rows get no prediction, first row 2: they have a level of 'smoking'"):
        answers = model.predict(new)
    assert list(answers["predicted"].isna()) == [False, True, False, False]
    logged = table.assign(a=np.log(table["a"]), b=np.log(table["b"]))
    assert abs(answers["PC1"][0]) == pytest.approx(abs(PCA(1).fit_transform(famd_scaled(logged))[0, 0]))

    new[new.columns[::-1]].to_csv(tmp_path / "new.csv", index=False)
    with new_table(model, {"source": str(tmp_path / "new.csv"), "read": {}}) as opened:
        found = write_predictions(model, opened, stream := io.BytesIO())
    assert (found.new_level.places, found.new_level_columns, found.undefined.count) == (["line 3"], ["smoking"], 0)
    np.testing.assert_allclose(pd.read_csv(io.BytesIO(stream.getvalue()), sep="\t")["PC1"], answers["PC1"])


def test_a_pattern_spares_the_label_and_the_id_and_takes_numbers_as_levels(tmp_path):
    text = "name,class,grade\n" + "".join(f"r{at},{'xy'[at % 2]},{['1', '2.0', '2'][at % 3]}\n" for at in range(12))
    assert validated(tmp_path, text, id="name", label="class", categorical=["*"]).plan.inputs == ["grade=1", "grade=2"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"categorical": ["a"]}, "'a', which has more than 200 different values"),
        ({"categorical": ["class"]}, "both the `label` and in `categorical`"),
        ({"categorical": [], "features": ["a", "sex"]}, r"set `categorical: \['sex'\]`"),
        ({"ignore": ["a", "b"], "transform": ["log"]}, "All features are categorical"),
    ],
)
def test_refusals(tmp_path, settings, words):
    with pytest.raises(Refusal, match=words):
        study(tmp_path, patients(201), **settings)


def test_parallel_analysis_finds_nothing_in_unrelated_columns(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(1).choice(["x", "y"], (200, 10))).add_prefix("q")
    found = validated(tmp_path, noise.assign(n=np.arange(200) % 2).to_csv(index=False), label="n", categorical=["q*"])
    pca = fit_pca(found.summary, fit_scaler(found.summary, "none"), 2)
    given = found.summary, pca, as_blocks(found.dataset.prepared), found.dataset.design, 0
    assert components_to_keep(*given, tied=found.plan.indicator_sets).by_parallel_analysis == 0
    assert components_to_keep(*given).by_parallel_analysis > 0


def test_init_mentions_text_that_could_be_categorical(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients().to_csv("patients.csv", index=False)
    said = " ".join(start({"source": "patients.csv", "label": "class"}).split())
    assert "metadata: 'sex' and 'smoking'. To analyse such a column as a feature, list it in `categorical`" in said
