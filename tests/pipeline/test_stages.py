"""Each stage against an independent statement of it, and none learns from rows that it should not see."""

import numpy as np
import pandas as pd
import pytest
from helpers import DATA, as_csv, gaussian_classes, iris, prepared, stream, textbook_eigenvalues, validated
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.pipeline.folds import make_folds
from eigenreport.pipeline.preparation import Step, learn, steps_of
from eigenreport.pipeline.rows import joined
from eigenreport.pipeline.training import Recipe, train
from eigenreport.result_files.storage import flattened
from eigenreport.validation.folds import one_fold
from eigenreport.validation.folds import shortcuts as cross_validation

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VALUES, CODES = gaussian_classes(0, 40, 12)
VALUES = np.exp(VALUES / 3) * 50
COUNTS = np.random.default_rng(0).poisson(VALUES / 12).astype(float)
BATCH, DAY = np.arange(40) % 4, np.random.default_rng(1).integers(3, size=40)


def by_row(function, values=VALUES):
    return np.array([function(row) for row in values])


def deseq(row):
    whole = (COUNTS > 0).all(axis=0)
    return row / stats.gmean(
        np.sort((row / stats.gmean(np.where(whole, COUNTS, 1)))[whole])[[(whole.sum() - 1) // 2, whole.sum() // 2]]
    )


def msc(row):
    slope, intercept = np.polyfit(VALUES.mean(axis=0), row, 1)
    return (row - intercept) / slope


def slopes(row):
    windows = [np.arange(5) + min(max(at - 2, 0), 7) for at in range(12)]
    return [np.polyval(np.polyder(np.polyfit(own, row[own], 2)), at) for at, own in enumerate(windows)]


WANTED = [
    ("log2", VALUES, np.log(VALUES) / np.log(2)),
    ({"log10": {"offset": 0.5}}, COUNTS, np.log(COUNTS + 0.5) / np.log(10)),
    ("sqrt", COUNTS, COUNTS**0.5),
    ("hellinger", COUNTS, (COUNTS / COUNTS.sum(axis=1, keepdims=True)) ** 0.5),
    ({"clr": {"offset": 1}}, COUNTS, by_row(lambda row: np.log(row / stats.gmean(row)), COUNTS + 1)),
    ("cpm", COUNTS, by_row(lambda row: row / row.sum() * 1e6, COUNTS)),
    ("size_factors", COUNTS, by_row(deseq, COUNTS)),
    ("pqn", COUNTS, by_row(lambda row: row / np.median((row / np.median(COUNTS, axis=0))[row > 0]), COUNTS)),
    ("msc", VALUES, by_row(msc)),
    ({"savgol": {"window": 5, "order": 2, "derivative": 1}}, VALUES, by_row(slopes)),
    ({"top_variance": 5}, VALUES + 1e9, (VALUES + 1e9)[:, np.sort(np.argsort(VALUES.var(axis=0))[-5:])]),
]


@pytest.mark.parametrize(("entry", "values", "wanted"), WANTED, ids=[str(case[0]) for case in WANTED])
def test_transforms(entry, values, wanted):
    assert (COUNTS == 0).any()
    assert_allclose(prepared(values, transform=[entry]), wanted, atol=1e-10)


def test_half_minimum():
    assert_allclose(prepared(np.array([[0, 6], [np.nan, np.nan], [3, 8]]), missing="half-minimum")[1], [1.5, 3])


def test_remove_is_least_squares_and_keeps_the_grand_mean():
    design = np.hstack([np.eye(4)[BATCH], np.eye(3)[DAY]])
    rows = stream(VALUES, CODES, batch=BATCH.astype(str), day=DAY.astype(str))
    found = joined(learn([Step("remove", ["batch", "day"])], rows)[1]).values
    assert_allclose(found, VALUES - design @ np.linalg.lstsq(design, VALUES)[0] + VALUES.mean(axis=0))


def test_an_unseen_level_is_shifted_by_its_own_rows_and_one_alone_gets_no_prediction():
    table = pd.DataFrame(VALUES).add_prefix("x").assign(batch=BATCH)
    model = eigenreport.fit(table, CODES, transform=[{"remove": "batch"}], scaling="none")
    new = table[:8].assign(batch=[7] * 5 + [8, 1, 2])
    new.iloc[:5, :12] += 1000
    with pytest.warns(UserWarning, match="has not seen"):
        found = model.predict(new)
    assert_allclose(found[["PC1", "PC2"]][:5], (VALUES[:5] - VALUES[:5].mean(axis=0)) @ model.pca.loadings)
    assert list(found.predicted.isna()) == [False] * 5 + [True, False, False]


LEARNING = [
    {"missing": "half-minimum", "transform": ["pqn", "log10"], "ignore": ["batch"]},
    {
        "missing": "mean",
        "transform": ["size_factors", {"log2": {"offset": 1}}, {"remove": "batch"}, {"top_variance": 6}],
    },
    {"missing": "median", "transform": ["msc", {"savgol": {"window": 5}}, {"top_variance": 4}]},
]


def with_gaps(seed):
    return np.where(np.random.default_rng(seed).random(VALUES.shape) < 0.05, np.nan, VALUES)


def assert_same_record(one, other):
    one, other = flattened(one), flattened(other)
    assert one.keys() == other.keys()
    for key in one:
        np.testing.assert_equal(one[key], other[key])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("settings", LEARNING)
def test_changing_held_out_rows_changes_nothing_in_the_fit_that_judges_them(settings, seed, monkeypatch):
    recipe, folds = Recipe.of(checked_settings(settings), "abc"), make_folds(CODES, None, 4, seed)

    def fold_fits(values):
        fits, rows = [], stream(values, CODES, batch=BATCH.astype(str))
        monkeypatch.setattr(one_fold, "train", lambda *given: fits.append(train(*given)) or fits[-1])
        list(cross_validation.held_out(one_fold.FoldTask(rows, train(recipe, rows).lda, recipe, folds)))
        return fits

    values = with_gaps(seed)
    before = fold_fits(values)
    values[folds.of_row == seed] *= np.random.default_rng(seed).uniform(0.01, 50, 12)
    after = fold_fits(values)
    assert_same_record(before[seed].preparation, after[seed].preparation)
    assert_same_record(before[seed].lda, after[seed].lda)
    assert not np.allclose(before[3].lda.eigenvalues, after[3].lda.eigenvalues)


@pytest.mark.parametrize("key", ["project", "test"])
@pytest.mark.parametrize("settings", LEARNING)
def test_rows_that_are_set_aside_change_nothing(settings, key, tmp_path):
    def saved(table, **more):
        eigenreport.fit(table, label="class", filter={"max_missing": 0.1}, **settings, **more).save(
            tmp_path / "model.npz"
        )
        return {name: array for name, array in np.load(tmp_path / "model.npz").items() if name != "description"}

    table = pd.DataFrame(with_gaps(0)).add_prefix("x").assign(batch=BATCH, flat=1.0, **{"class": CODES})
    alone = saved(table[:32])
    table.iloc[32:, :12] *= 100
    table.loc[32:, ["x1", "flat", "class"]] = np.nan, 5.0, 9
    among_others = saved(table, rows={key: {"id": list(range(33, 41))}})
    for name, array in alone.items():
        assert_allclose(among_others[name], array, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("settings", LEARNING)
def test_a_saved_pipeline_takes_a_raw_table(settings, tmp_path):
    table = pd.DataFrame(with_gaps(0)).add_prefix("x").assign(batch=BATCH)
    (model := eigenreport.fit(table, CODES, **settings)).save(tmp_path / "model.npz")
    found = eigenreport.load(tmp_path / "model.npz").predict(table.iloc[:, ::-1])
    pd.testing.assert_frame_equal(found, model.predict(table))
    assert_allclose(found[["PC1", "PC2"]].var(), model.pca.eigenvalues[:2])


def test_a_version_2_model_opens_whole():
    """The fixture is UCI Iris, with `missing: half-minimum` and `transform: [pqn, log2, {top_variance: 3}]`."""
    model, (values, codes) = eigenreport.load(DATA / "model_v2.npz"), iris()
    logs = np.log2(by_row(lambda row: row / np.median(row / np.median(values, axis=0)), values))
    logs = logs[:, np.sort(np.argsort(logs.var(axis=0))[1:])]
    found = model.predict(values)
    assert_allclose(found[["LD1", "LD2"]].var(ddof=0) * 150 / 147, 1 + textbook_eigenvalues(logs, codes))
    assert_allclose(found[["PC1", "PC2"]].var(ddof=0), np.linalg.eigvalsh(np.corrcoef(logs.T))[:0:-1])
    assert_array_equal(model.labels, [0, 1, 2])
    gap, filled = values[:2].copy(), values[:2].copy()
    gap[0, 3], filled[0, 3] = np.nan, 0.05
    pd.testing.assert_frame_equal(model.predict(gap), model.predict(filled))


def test_remove_takes_a_new_table_without_rows():
    values = np.random.default_rng(0).normal(size=(8, 3))
    steps = steps_of(checked_settings({"transform": [{"remove": "day"}]}))
    preparation, _ = learn(steps, stream(values, day=list("pq") * 4))
    assert preparation.adapted_to(stream(values[:0], day=[]))[1] == []


@pytest.mark.parametrize("row", [[0, 0], [3, -1]])
def test_hellinger_refuses_an_empty_row_and_a_negative_count(row, tmp_path):
    table = as_csv(np.array([[1, 2], [2, 1], row, [4, 1]]), "aabb")
    with pytest.raises(Refusal, match="line 4: `hellinger` needs values of 0 or more"):
        validated(tmp_path, table, label="class", transform=["hellinger"])


@pytest.mark.parametrize(("method", "oracle"), [("mean", np.nanmean), ("median", np.nanmedian)])
def test_imputation_over_blocks(method, oracle):
    random = np.random.default_rng(0)
    values = np.where(random.random((51, 6)) < 0.3, np.nan, random.normal(size=(51, 6)))
    values[:17, 0] = np.nan
    assert_allclose(prepared(values, missing=method), np.where(np.isnan(values), oracle(values, axis=0), values))


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        (["l2"], [1 / 3, 2 / 3, 2 / 3]),
        (["sum"], [0.2, 0.4, 0.4]),
        (["centre_rows"], [-2 / 3, 1 / 3, 1 / 3]),
        (["snv"], np.array([-2, 1, 1]) / np.sqrt(3)),
        (["log1p"], np.log([2, 3, 3])),
        (["sum", "log"], np.log([0.2, 0.4, 0.4])),
    ],
)
def test_transforms_of_one_row(names, wanted):
    assert_allclose(prepared(np.array([[1.0, 2, 2]]), transform=names)[0], wanted)
