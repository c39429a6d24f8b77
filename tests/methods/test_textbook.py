"""The readable core gives the published values, and the derivation names its lines."""

import html
import re

import numpy as np
import pytest
from helpers import ROOT, gaussian_classes, iris, textbook_scatters
from numpy.testing import assert_allclose
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from eigenreport import textbook
from eigenreport.wording.walkthrough import textbook_lines


def test_the_five_points_of_the_derivation():
    steps = textbook.pca([[-1, -2], [-1, 0], [0, 0], [2, 1], [0, 1]])
    assert_allclose(steps.covariance, [[1.5, 1], [1, 1.5]])
    assert_allclose(steps.eigenvalues, [2.5, 0.5])
    assert_allclose(np.abs(steps.scores[:, 0]) * np.sqrt(2), [3, 1, 0, 3, 1], atol=1e-14)


def test_iris_as_published():
    steps = textbook.lda(*iris())
    assert_allclose(steps.class_means[0], [5.006, 3.418, 1.464, 0.244])
    assert_allclose(steps.S_W[0], [38.9562, 13.683, 24.614, 5.6556], atol=5e-5)
    assert_allclose(steps.S_B[0], [63.2121, -19.534, 165.1647, 71.3631], atol=5e-5)
    assert_allclose(steps.eigenvalues, [32.2719577997, 0.2775668638])
    assert_allclose(np.abs(steps.eigenvectors[:, 0]), [0.2049, 0.3871, 0.5465, 0.7138], atol=5e-5)
    assert_allclose(steps.scores.var(axis=0) * 150 / 147, 1 + steps.eigenvalues)


def test_the_released_fields_keep_their_places():
    released = "classes priors class_means mean S_W S_B eigenvalues eigenvectors coefficients scores"
    assert textbook.LdaSteps._fields == tuple(released.split())


@pytest.mark.parametrize(("priors", "posterior", "predicted"), [(None, 0.82, "a"), ([1, 9], 0.33, "b")])
def test_the_new_row_of_the_derivation(priors, posterior, predicted):
    fit = textbook.lda([[0], [2], [4], [6], [8], [10]], list("aaabbb"), priors)
    steps = textbook.classify(fit, [[4]])
    assert_allclose(steps.squared_distances, [[1, 4]])
    assert_allclose(steps.posteriors, [[posterior, 1 - posterior]], atol=0.005)
    assert list(steps.predicted) == [predicted]


def test_iris_has_its_three_known_errors():
    values, codes = iris()
    steps = textbook.classify(textbook.lda(values, codes), values)
    assert list(np.flatnonzero(steps.predicted != codes) + 1) == [71, 84, 134]


@pytest.mark.parametrize(("features", "priors"), [(5, [0.7, 0.2, 0.1]), (2, [0.1, 0.2, 0.3, 0.4]), (3, [0.5, 0.5])])
def test_new_rows_are_classified_as_by_scikit_learn(features, priors):
    classes, rows = len(priors), 60
    values, codes = gaussian_classes(0, rows, features, classes, gap=0.7)
    new = np.random.default_rng(1).normal(size=(40, features))
    new[0] *= 1000  # so far from every class that all its densities round to 0
    steps = textbook.classify(textbook.lda(values, codes, priors), new)

    # scikit-learn's `lsqr` solver divides S_W by n, where we divide it by n - K.
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(values, codes)
    log_densities = (new @ theirs.coef_.T + theirs.intercept_) * (rows - classes) / rows
    if classes == 2:  # it then gives only the second class against the first
        log_densities = np.column_stack([np.zeros(len(new)), log_densities])
    expected = softmax(log_densities + np.log(priors), axis=1)  # its own priors are equal, and cancel
    assert_allclose(steps.posteriors, expected, atol=1e-10)
    assert list(steps.predicted) == list(expected.argmax(axis=1))


def test_the_report_classifies_its_row(iris_run):
    page = (iris_run / "results/iris/report.html").read_text("utf-8")
    section = html.unescape(page.partition("9. Classify the row")[2].partition("in the same way")[0])
    assert textbook_lines()["classify.posteriors"] in section
    assert "goes to <b>Iris-setosa</b>" in section

    # Distances on the axes differ from Mahalanobis distances by one number for each row.
    values, codes = iris()
    precision = np.linalg.inv(textbook_scatters(values, codes)[0] / 147)
    gaps = [values[0] - values[codes == code].mean(axis=0) for code in range(3)]
    expected = np.array([gap @ precision @ gap for gap in gaps])
    shown = np.array(re.findall(r"Iris-\w+</td><td>([\d.]+)<", section), float)
    assert_allclose(shown - shown[0], expected - expected[0], atol=0.01)


def test_the_derivation_quotes_real_lines():
    quoted = re.findall(r"^\| [^|]+ \| `(.+ = .+)` \|$", (ROOT / "docs/derivation.md").read_text("utf-8"), re.M)
    assert len(quoted) >= 17 and set(quoted) <= set(textbook_lines().values())
