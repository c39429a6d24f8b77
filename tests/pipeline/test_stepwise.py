"""`lda.select: stepwise` against a search by determinants, and a share of the variance in `lda.reduce`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import gaussian_classes, read_tsv, stream, write_config
from in_process import make_results
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.crosscheck.comparisons import check_reduction
from eigenreport.pipeline.folds import make_folds
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.training import Recipe, train


def fitted(values, codes, transform=(), design=None, **lda):
    settings = checked_settings({"lda": lda, "transform": list(transform)})
    return train(Recipe.of(settings, list("abcde")[: codes.max() + 1]), stream(values, codes, **design or {}))


def selection(values, codes, **options):
    return fitted(values, codes, select="stepwise", **options).reduced_lda.reduction.stages[0]


def by_determinants(values, codes, removed=0):
    """The moves, from a new pair of determinants for each set that is tried."""
    total = values - values.mean(axis=0)
    within = values - pd.DataFrame(values).groupby(codes).transform("mean").to_numpy()
    between, chosen, moves = codes.max(), [], []

    def wilks(own):
        return np.linalg.det(within[:, own].T @ within[:, own]) / np.linalg.det(total[:, own].T @ total[:, own])

    def f(at, others):
        freedom = len(codes) - between - 1 - removed - len(others)
        return (wilks(others) / wilks([*others, at]) - 1) * freedom / between

    def is_tolerated(own):
        correlations = np.atleast_2d(np.corrcoef(within[:, own].T))
        return np.linalg.cond(correlations) < 1e10 and np.diag(np.linalg.inv(correlations)).max() <= 1000

    while True:
        leaving = {at: f(at, [own for own in chosen if own != at]) for at in chosen}
        if leaving and min(leaving.values()) < 2.71:
            chosen.remove(at := min(leaving, key=leaving.get))
            moves.append((at, False, leaving[at], wilks(chosen)))
            continue
        entering = {at: f(at, chosen) for at in range(values.shape[1]) if is_tolerated([*chosen, at])}
        if max(entering.values(), default=0) < 3.84:
            return np.array(moves, float)
        chosen.append(at := max(entering, key=entering.get))
        moves.append((at, True, entering[at], wilks(chosen)))


def with_a_proxy(seed=0):
    """Column 0 is a noisy sum of the next two. It enters first, and is needless once they are in."""
    rng, codes = np.random.default_rng(seed), np.arange(120) % 3
    values = rng.normal(size=(120, 8))
    values[:, 1:3] += np.array([[0, 0], [1.5, 0.5], [2, 2.5]])[codes]
    values[:, 0] = values[:, 1] + values[:, 2] + 0.5 * values[:, 0]
    return values, codes


def with_near_copies():
    values, codes = gaussian_classes(3, 80, 6, 2, gap=0.8)
    values[:, 5] = values[:, :3].sum(axis=1) + 0.02 * values[:, 5] + 0.1 * codes
    return values, codes


def wide_noise():
    return np.random.default_rng(1).normal(size=(16, 60)), np.arange(16) % 2


@pytest.mark.parametrize("table", [with_a_proxy, with_near_copies, wide_noise])
def test_moves_are_those_of_a_search_by_determinants_in_any_units(table):
    values, codes = table()
    expected, units = by_determinants(values, codes), np.logspace(-20, 20, values.shape[1])
    stage = selection(moved := (values + 1000) * units, codes)
    assert_allclose(stage.moves, expected, rtol=1e-7)
    checks = check_reduction(Rows.of(moved, codes), Preparation([stage]), units)
    assert [check.verdict for check in checks] == ["match", "match"]


def test_classes_that_lie_very_far_apart_cost_few_digits():
    values, codes = gaussian_classes(2, 60, 2, 2)
    values = values + 1e9 * codes[:, None]
    within = values - np.array([values[codes == code].mean(axis=0) for code in (0, 1)])[codes]
    gap = values[codes == 1].mean(axis=0) - values[codes == 0].mean(axis=0)
    eigenvalue = np.prod(np.bincount(codes)) / 60 * gap @ np.linalg.solve(within.T @ within, gap)
    assert_allclose(selection(values, codes).moves[-1, -1], 1 / (1 + eigenvalue), rtol=1e-5)


def test_a_feature_leaves_once_others_say_it_better():
    stage = selection(*with_a_proxy())
    assert stage.moves[0, 0] == 0 and 0 not in stage.kept and {1, 2} <= set(stage.kept)


def test_the_diff_notices_a_selection_that_stopped_early_or_has_another_lambda():
    values, codes = with_a_proxy()
    stage = replace(selection(values, codes), kept=np.array([0]))
    checks = check_reduction(Rows.of(values, codes), Preparation([stage]), np.ones(8))
    assert [check.verdict for check in checks] == ["mismatch", "mismatch"]


def test_copies_constants_and_columns_constant_within_classes_never_enter():
    values, codes = with_a_proxy()
    wider = np.column_stack([values, 3 * values, np.full(120, 0.1), 0.1 * codes])
    assert_allclose(selection(wider, codes).moves, by_determinants(values, codes))


def test_if_none_enters_the_strongest_is_kept():
    values = np.array([[1.0, 1], [2, 2], [3, 3], [1.1, 2], [2.1, 3], [3.1, 4]])
    stage = selection(values, np.repeat([0, 1], 3))
    assert_allclose(stage.moves, [[1, True, 1.5, 4 / 5.5]])  # 1.5 between, and 4 within on 4 degrees of freedom
    assert "let none of 2 variables enter" in stage.sentence()
    blocks = {"block": list("abcdee")}  # which leave no degree of freedom
    stage = selection(values, np.array([0, 1] * 3), transform=[{"remove": ["block"]}], design=blocks)
    assert stage.is_forced and len(stage.kept) == 1 and np.isnan(stage.moves[0, 2])


def test_removed_effects_use_up_degrees_of_freedom():
    values, codes = with_a_proxy()
    blocks = np.arange(120) // 3
    centred = values - pd.DataFrame(values).groupby(blocks).transform("mean").to_numpy()
    stage = selection(values, codes, transform=[{"remove": ["block"]}], design={"block": blocks.astype(str)})
    assert_allclose(stage.moves, by_determinants(centred, codes, removed=39))


def test_held_out_accuracy_on_noise_is_at_chance_though_the_fit_is_perfect():
    rng, codes, right = np.random.default_rng(0), np.arange(240) % 2, []
    for _ in range(10):
        values = rng.normal(size=(240, 200))
        lda = fitted(values[:40], codes[:40], select="stepwise").lda
        right.append(lda.posteriors(values).argmax(axis=1) == codes)
    assert np.mean(right, axis=0)[:40].mean() > 0.99 and abs(np.mean(right, axis=0)[40:].mean() - 0.5) < 0.04


@pytest.mark.filterwarnings("error")
def test_an_inner_fold_may_have_one_class():
    values = np.array([[0.0, 1], [5, 2], [1, 4]])
    assert fitted(values, np.array([0, 1, 0]), select="stepwise", reduce={"pca": "auto"}).lda.kept == 1


def test_inner_folds_select_for_themselves():
    values, codes = np.random.default_rng(2).normal(size=(100, 300)), np.arange(100) % 2
    tuning = fitted(values, codes, select="stepwise", reduce={"pls": "auto"}).reduced_lda.tuning
    assert tuning.accuracy.max() < 0.65  # selecting before the folds would give nearly 1


def test_a_run_writes_the_steps_and_repeats_them_in_each_fold(tmp_path):
    values, codes = with_a_proxy()
    names = list("stuvwxyz")
    table = pd.DataFrame(values, columns=names).assign(kind=np.array(list("abc"))[codes])
    table.to_csv(tmp_path / "table.csv", index=False)
    settings = {"source": "table.csv", "label": "kind", "lda": {"select": "stepwise"}}
    write_config(tmp_path, {"own": settings | {"validation": {"folds": 4, "permutations": 0}}})
    make_results(tmp_path, "results/own/lda/feature_tests.tsv")
    steps, expected = read_tsv(tmp_path / "results/own/lda/stepwise.tsv"), by_determinants(values, codes)
    assert [(row["step"], row["feature"], row["action"]) for row in steps] == [
        (str(step), names[int(at)], "entered" if enters else "removed")
        for step, (at, enters, _, _) in enumerate(expected, 1)
    ]
    assert_allclose([[float(row["f"]), float(row["wilks_lambda"])] for row in steps], expected[:, 2:])

    folds, shares = make_folds(codes, None, 4, 0).of_row, np.zeros(8)
    for fold in range(4):
        for at, enters, _, _ in by_determinants(values[folds != fold], codes[folds != fold]):
            shares[int(at)] += 0.25 if enters else -0.25
    found = {row["feature"]: float(row["selected"]) for row in read_tsv(tmp_path / "results/own/lda/feature_tests.tsv")}
    assert [found[name] for name in names] == list(shares)
    assert not read_tsv(tmp_path / "results/own/lda/tests.tsv")

    eigenreport.fit(table, label="kind", lda={"select": "stepwise"}).save(tmp_path / "model.npz")
    kept = table[names].iloc[:, np.flatnonzero(np.bincount(expected[:, 0].astype(int)) % 2)]
    theirs = LinearDiscriminantAnalysis().fit(kept, table["kind"]).predict(kept)
    assert_array_equal(eigenreport.load(tmp_path / "model.npz").predict(table)["predicted"], theirs)


@pytest.mark.parametrize("shape", [(90, 12), (30, 70)])
@pytest.mark.parametrize("wanted", [0.05, 0.6, 0.8, 3])
def test_a_share_keeps_the_components_that_reach_it(shape, wanted):
    values, codes = gaussian_classes(4, *shape)
    stage = fitted(values, codes, reduce={"pca": wanted}).reduced_lda.reduction.stages[0]
    assert (
        stage.weights.shape[1]
        == PCA(wanted, svd_solver="full").fit(StandardScaler().fit_transform(values)).n_components_
    )


def test_a_share_is_reached_anew_in_each_inner_fold():
    values, codes = gaussian_classes(5, 90, 12, gap=0.4)
    tuning = fitted(values, codes, select="auto", reduce={"pca": 0.7}).reduced_lda.tuning
    theirs = make_pipeline(StandardScaler(), PCA(0.7), LinearDiscriminantAnalysis(priors=np.bincount(codes) / 90))
    predicted = cross_val_predict(theirs, values, codes, cv=PredefinedSplit(make_folds(codes, None, 5, 0).of_row))
    assert list(tuning.choices[-1]) == [12, 0.7] and tuning.accuracy[-1] == pytest.approx(np.mean(predicted == codes))


@pytest.mark.parametrize(("reduce", "said"), [({"pca": 1.0}, "Write 1 for one axis"), ({"pls": 0.9}, "whole number")])
def test_an_ambiguous_or_meaningless_share_is_refused(reduce, said):
    with pytest.raises(Refusal, match=said):
        checked_settings({"lda": {"reduce": reduce}})
