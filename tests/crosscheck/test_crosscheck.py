"""The diff passes right answers, explains only with evidence, and catches planted errors."""

from dataclasses import replace

import numpy as np
import pytest
from helpers import DATA, cases, gaussian_classes, iris, stream, validated

from eigenreport.crosscheck.comparisons import check_reduction, compare_with_others
from eigenreport.crosscheck.delivered import check_delivered_lda, check_delivered_pca
from eigenreport.crosscheck.lda import check_lda
from eigenreport.crosscheck.pca import check_pca, check_scalers
from eigenreport.crosscheck.textbook import check_textbook_lda, check_textbook_pca
from eigenreport.methods import summary as summaries
from eigenreport.methods.lda import fit_lda
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import SCALINGS, fit_scaler
from eigenreport.methods.summary import summarise
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.rows import Held, Rows, as_blocks
from eigenreport.pipeline.training import Recipe, train
from eigenreport.wording.crosscheck import explanation


def diff(values, codes, scaling="standard", shrinkage=0.0, priors=None, **spoil):
    summary = summarise(values, codes, codes.max() + 1)
    scaler = fit_scaler(summary, scaling)
    ours = {"scaler": scaler, "pca": fit_pca(summary, scaler, 2), "lda": fit_lda(summary, priors, shrinkage)}
    for name, (field, factor) in spoil.items():
        ours[name] = replace(ours[name], **{field: getattr(ours[name], field) * factor})
    checks = check_scalers(values, summary, ours["scaler"]) + check_pca(values, scaler, ours["pca"])[0]
    named = {f"{check.method} {check.quantity}": check for check in checks + check_lda(values, codes, ours["lda"])[0]}
    by_hand = check_textbook_pca(values, scaler, ours["pca"]) + check_textbook_lda(values, codes, ours["lda"])
    blocks = as_blocks(stream(values, codes))
    streamed = check_delivered_pca(blocks, ours["scaler"], ours["pca"]) + check_delivered_lda(blocks, ours["lda"])
    assert all(map(explanation, [*named.values(), *by_hand, *streamed]))  # each has its words
    return named | {f"textbook {check.method} {check.quantity}": check for check in by_hand + streamed}


def having(verdict, checks):
    return {name for name, check in checks.items() if check.verdict == verdict}


def table(name, folder):
    sample = validated(folder, DATA / "numerics" / name, label="class").sample
    return sample.values, sample.codes


@pytest.mark.parametrize("name", sorted({case["config"]["source"] for case in cases("numerics").values()}))
def test_no_false_alarm_on_hard_tables(name, tmp_path):
    values, codes = table(name, tmp_path)
    for scaling in SCALINGS:
        assert not having("mismatch", diff(values, codes, scaling, shrinkage=0.3 * (scaling == "pareto"))), scaling


@pytest.mark.parametrize("seed", range(12))
def test_everything_matches_on_ordinary_tables(seed):
    random, classes = np.random.default_rng(seed), 2 + seed % 4
    values, codes = gaussian_classes(seed, 50, [1, 6, 80][seed % 3], classes)
    codes[:3] = -1
    checks = diff(values, codes, shrinkage=0.4 * (seed % 3 == 2 or seed > 8), priors=random.dirichlet(np.ones(classes)))
    shrunk = {"textbook LDA eigenvalues", "textbook LDA scores"} if seed % 3 == 2 or seed > 8 else set()
    assert having("match", checks) == set(checks) - shrunk


@pytest.mark.parametrize(
    ("spoil", "caught"),
    [
        ({"scaler": ("scale", 1 + 1e-6)}, "scaling standard"),
        ({"pca": ("eigenvalues", np.array([1, 1, 1, 1 + 1e-5]))}, "PCA eigenvalues"),
        ({"pca": ("axes", np.array([[1], [1], [1 + 1e-6], [1]]))}, "PCA axes"),
        ({"pca": ("mean", 1 + 1e-6)}, "PCA scores"),
        ({"lda": ("eigenvalues", 1 + 1e-6)}, "LDA eigenvalues"),
        ({"lda": ("coefficients", 1 + 1e-6)}, "LDA axes"),
        ({"lda": ("centre", 1 + 1e-6)}, "LDA scores"),
        ({"lda": ("offsets", 1 + 1e-4)}, "LDA posteriors"),
    ],
)
def test_a_planted_error_is_caught(spoil, caught):
    assert caught in having("mismatch", diff(*iris(), **spoil))


@pytest.mark.parametrize("name", ["steep_spectrum.csv", "class_constant_integer.csv"])
def test_explained_needs_our_solution_to_pass(name, tmp_path):
    values, codes = table(name, tmp_path)
    check = diff(values, codes)["LDA eigenvalues"]
    assert check.verdict == "explained" and check.remarks[0].code == "residuals"
    for field in ("eigenvalues", "coefficients"):
        assert "LDA eigenvalues" in having("mismatch", diff(values, codes, lda=(field, 1.01)))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("jitters", [[0], [1e-9], [0, 1e-6], [0, 1e-9]])
def test_no_false_alarm_on_leaks_of_the_label(classes, jitters):
    for seed in range(5):
        random, (values, codes) = np.random.default_rng(seed), gaussian_classes(seed, 40, 3, classes)
        leaks = [random.normal(size=classes)[codes] + jitter * random.normal(size=40) for jitter in jitters]
        assert not having("mismatch", diff(np.column_stack([values, *leaks]), codes))


def test_a_wrong_default_solver_is_reported_apart(tmp_path):
    assert having("explained", diff(*table("large_offset.csv", tmp_path), "none")) == {"PCA default solver"}


@pytest.mark.parametrize(
    ("spoil", "caught"),
    [
        ({"pca": ("eigenvalues", 1 + 1e-6)}, {"PCA eigenvalues", "PCA eigenvalue equation", "PCA total variance"}),
        ({"pca": ("mean", 1 + 1e-6)}, {"PCA scores", "PCA covariance of scores"}),
        ({"pca": ("scale", np.array([1, 1, 1 + 1e-6, 1]))}, {"PCA scores", "PCA eigenvalue equation"}),
        ({"lda": ("eigenvalues", 1 + 1e-5)}, {"LDA eigenvalues", "LDA eigenvalue equation"}),
        ({"lda": ("coefficients", 1 + 1e-6)}, {"LDA scores", "LDA covariance of scores"}),
        ({"lda": ("offsets", 1 + 1e-6)}, {"LDA covariance of scores"}),
    ],
)
def test_the_textbook_and_its_equations_catch_planted_errors(spoil, caught):
    assert {f"textbook {name}" for name in caught} <= having("mismatch", diff(*iris(), **spoil))


def test_a_fault_in_merging_shows_in_the_delivered_fit(monkeypatch):
    values, codes = gaussian_classes(0, 400)
    values[200:] += 2  # so that the blocks' means differ
    monkeypatch.setattr(summaries, "compressed", lambda factors: np.vstack(factors[:2]))  # without the bridges
    blocks = as_blocks(stream(values, codes, 100))
    summary = summaries.summarise_blocks(blocks, 3)
    scaler = fit_scaler(summary, "standard")
    checks = check_delivered_pca(blocks, scaler, fit_pca(summary, scaler, 2)) + check_delivered_lda(
        blocks, fit_lda(summary)
    )
    assert [check.quantity for check in checks if check.verdict != "mismatch"] == [
        "total variance"
    ]  # p, whatever the scale


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("wide.csv", "short of rows"),
        ("class_constant_integer.csv", "singular S_W"),
        ("collinear.csv", "singular S_W"),
        ("steep_spectrum.csv", "ill-conditioned S_W"),
    ],
)
def test_the_textbook_says_why_it_cannot_apply(name, code, tmp_path):
    check = diff(*table(name, tmp_path))["textbook LDA eigenvalues"]
    assert check.verdict == "skipped" and [remark.code for remark in check.remarks] == [code]


@pytest.mark.parametrize(
    ("options", "field", "caught"),
    [
        ({"select": 3}, "kept", "features"),
        ({"reduce": {"pca": 2}}, "weights", "PCA scores"),
        ({"reduce": {"pls": 2}}, "weights", "scores"),
    ],
)
def test_the_ldas_own_stages_are_compared(options, field, caught):
    rows = Rows.of(*iris())
    fit = train(Recipe(list("abc"), scaling="minmax", **options), Held(rows))  # which keeps the ranges
    found = compare_with_others(rows, fit.summary, fit.scaler, fit.pca, fit.reduced_lda, "auto").checks
    assert {check.verdict for check in found} == {"match"} and all(map(explanation, found))
    assert "scores from the features" in [check.quantity for check in found]
    (stage,) = fit.reduced_lda.reduction.stages
    spoiled = replace(stage, **{field: np.arange(3) if field == "kept" else stage.weights * 1.001})
    (check,) = check_reduction(rows, Preparation([spoiled]), fit.scaler.scale)
    assert (check.quantity, check.verdict) == (caught, "mismatch")
