"""Published and hand-derived values, and high-precision ones for tables that trip other tools."""

import mpmath
import numpy as np
import pytest
from helpers import DATA, IRIS, cases, in_memory, iris, validated
from numpy.testing import assert_allclose
from sklearn.metrics import silhouette_score

from eigenreport.methods.lda import between_factor, fit_lda
from eigenreport.methods.pca import covariance_factor, fit_pca
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.summary import summarise
from eigenreport.pipeline.training import resolve_priors
from eigenreport.statistics.pca.scalings import compare_scalings, silhouette
from eigenreport.wording.lda import lda_warnings


def pca_of(summary, scaling="standard", components=2):
    return fit_pca(summary, fit_scaler(summary, scaling), components)


def test_iris_lda():
    summary = summarise(*iris(), 3)
    lda = fit_lda(summary)
    means = [[5.006, 3.418, 1.464, 0.244], [5.936, 2.770, 4.260, 1.326], [6.588, 2.974, 5.552, 2.026]]
    between = between_factor(summary, lda.priors)
    assert_allclose(summary.class_means, means, atol=1e-12)
    assert_allclose((summary.within.T @ summary.within)[0], [38.9562, 13.683, 24.614, 5.6556], atol=5e-5)
    assert_allclose((between.T @ between)[0], [63.2121, -19.534, 165.1647, 71.3631], atol=5e-5)
    assert_allclose(lda.eigenvalues, [32.2719577997, 0.2775668638], atol=5e-11)
    assert_allclose(
        lda.directions.T, [[-0.2049, -0.3871, 0.5465, 0.7138], [0.0090, 0.5890, -0.2543, 0.7670]], atol=5e-5
    )


def test_iris_pca():
    pca = pca_of(summarise(*iris(), 3))
    assert_allclose(pca.eigenvalues, [2.9303537756, 0.9274036215, 0.1483422265, 0.0207460140], atol=5e-11)
    assert_allclose(pca.ratios[:2], [0.7277, 0.2303], atol=5e-5)


def test_skipping_the_first_flower_gives_the_tutorials_numbers(tmp_path):
    summary = validated(tmp_path, IRIS, label=5, read={"skip_rows": 1}).summary
    pca, factor = pca_of(summary), covariance_factor(summary, fit_scaler(summary, "standard"))
    assert_allclose(pca.eigenvalues, [2.9244283691, 0.9321523303, 0.1494637349, 0.0209825928], atol=5e-11)
    assert_allclose((factor.T @ factor)[0], [1.00675676, -0.10448539, 0.87716999, 0.82249094], atol=5e-9)
    assert_allclose(pca.loadings[:, 0], [0.52308496, -0.25956935, 0.58184289, 0.56609604], atol=5e-9)


def test_iris_silhouettes():
    values, codes = iris()
    found = compare_scalings(summarise(values, codes, 3), in_memory(values, codes), values, codes)
    by_name = dict(zip(found.scalings, found.silhouettes, strict=True))
    assert_allclose(
        [by_name[name] for name in ("none", "standard", "minmax", "l2")], [0.534, 0.4, 0.498, 0.586], atol=5e-4
    )


def test_five_points():
    points = np.array([[-1, -2], [-1, 0], [0, 0], [2, 1], [0, 1]], float)
    pca = pca_of(summarise(points, np.full(5, -1), 0), "none")
    assert_allclose(pca.eigenvalues, [2.5, 0.5])
    assert_allclose(pca.loadings[:, 0], np.array([1, 1]) / np.sqrt(2))
    assert_allclose(pca.scores(points)[:, 0], np.array([-3, -1, 0, 3, 1]) / np.sqrt(2), atol=1e-14)


@pytest.mark.parametrize(("components", "kept"), [(0.7, 1), (0.95, 2), (0.96, 3), (3, 3), (9, 4)])
def test_components_is_a_count_or_a_share(components, kept):
    assert pca_of(summarise(*iris(), 3), components=components).kept == kept


@pytest.mark.parametrize("name", cases("numerics"))
def test_hard_numerics(name, tmp_path):
    case = cases("numerics")[name]
    config, expect, tolerance = case["config"], case["expect"], case.get("tolerance", 1e-7)
    found = validated(tmp_path, DATA / "numerics" / config["source"], label="class")
    options, summary = config.get("lda", {}), found.summary
    priors = resolve_priors(options.get("priors", "proportional"), found.plan.classes, summary.class_counts)
    lda, pca = fit_lda(summary, priors, options.get("shrinkage", 0)), pca_of(summary, config.get("scaling", "standard"))

    assert_allclose(lda.eigenvalues, np.array(expect["lda_eigenvalue"], float), rtol=tolerance)
    ours, wanted = (
        (pca.ratios, expect["pca_ratio"]) if "pca_ratio" in expect else (pca.eigenvalues, expect["pca_eigenvalue"])
    )
    assert_allclose(ours[: len(wanted)], wanted, rtol=tolerance)
    warnings = " ".join(found.profile["warnings"] + lda_warnings(lda, found.plan.features, 0))
    assert all(word in warnings for word in expect.get("mentions", []))
    assert ("no LDA" in warnings) == (not expect["lda_eigenvalue"])


def test_unscaled_pca_keeps_small_components_beside_huge_ones():
    values = np.loadtxt(DATA / "numerics" / "mixed_units.csv", delimiter=",", skiprows=1, usecols=range(3))
    with mpmath.workdps(150):
        exact = mpmath.matrix(values.tolist())
        exact -= mpmath.ones(60, 60) * exact / 60
        wanted = sorted(map(float, mpmath.eigsy(exact.T * exact / 59, eigvals_only=True)), reverse=True)
    assert_allclose(pca_of(summarise(values, np.zeros(60, int), 1), "none").eigenvalues, wanted, rtol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_the_silhouette_is_sklearns(seed):
    random = np.random.default_rng(seed)
    points, codes = random.normal(size=(900, 2)).round(seed), random.choice([-1, 0, 2, 3], 900)
    points[codes == 2] += 1
    codes[0] = 7  # a class of one row
    wanted = silhouette_score(points[codes >= 0], codes[codes >= 0])
    assert silhouette(points, codes) == pytest.approx(wanted, abs=1e-9)
    assert silhouette(np.zeros((4, 2)), np.array([0, 0, 1, 1])) == 0
