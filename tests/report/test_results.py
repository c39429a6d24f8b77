"""What one run writes, against independent values: every table, the figures' marks, and the page's numbers."""

import html
import json
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import findings_of, read_tsv, textbook_eigenvalues, textbook_scatters
from numpy.testing import assert_allclose
from oracle import (
    BETWEEN,
    CLASSES,
    COEFFICIENTS,
    CONFUSION,
    FEATURES,
    HELD_OUT,
    LDS,
    LOADINGS,
    MEANS,
    NEW,
    PCS,
    PRIORS,
    ROOTS,
    SETTINGS,
    USED,
    VARIANCES,
    WITHIN,
    N,
    X,
    Y,
    Z,
    distances,
    posteriors,
)
from scipy import linalg, stats
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score, roc_curve, silhouette_score
from sklearn.preprocessing import MinMaxScaler, normalize

from eigenreport.config.checking import checked_settings
from eigenreport.figures.axes import features, new_rows, scores, trust, variance
from eigenreport.figures.classes import held_out
from eigenreport.figures.layout.canvas import Canvas
from eigenreport.figures.marks.projection import projections
from eigenreport.result_files.outputs import TABLES
from eigenreport.wording.walkthrough import in_other_tools

IDS, WRONG = list(USED.name), HELD_OUT.argmax(axis=1) != Y
CORRELATIONS = np.corrcoef(X.T, PCS.T)[:4, 4:6]
BY_CLASS = [X[code == Y] for code in range(3)]
T2, Q = np.sum(PCS[:, :2] ** 2 / VARIANCES[:2], axis=1), np.sum(PCS[:, 2:] ** 2, axis=1)


def variance_table(eigenvalues):
    return np.column_stack([eigenvalues, eigenvalues / eigenvalues.sum(), eigenvalues.cumsum() / eigenvalues.sum()])


def comparison():
    for table in (X, Z, MinMaxScaler().fit_transform(X), X / np.sqrt(X.std(axis=0)), normalize(X)):
        pca = PCA(2).fit(table)
        yield pca.explained_variance_ratio_.sum(), silhouette_score(pca.transform(table), Y)


def wilks():
    roots = textbook_eigenvalues(X, Y)
    for first, df in ((0, 8), (1, 3)):
        chi_square = (N - 1 - 3.5) * np.log1p(roots[first:]).sum()
        correlation = np.sqrt(roots[first] / (1 + roots[first]))
        yield first + 1, np.prod(1 / (1 + roots[first:])), chi_square, df, stats.chi2.sf(chi_square, df), correlation


def box():
    freedom = np.bincount(Y) - 1
    own = [np.linalg.slogdet(np.cov(rows.T))[1] for rows in BY_CLASS]
    m = (N - 3) * np.linalg.slogdet(WITHIN / (N - 3))[1] - freedom @ own
    chi_square = m * (1 - (np.sum(1 / freedom) - 1 / (N - 3)) * 43 / 60)
    return [[m, chi_square, 20, stats.chi2.sf(chi_square, 20)]]


def anova():
    f, p = stats.f_oneway(*BY_CLASS)
    order = np.argsort(-f)
    found = np.column_stack([1 / (1 + f * 2 / (N - 3)), f, p, stats.false_discovery_control(p)])
    return [FEATURES[at] for at in order], found[order]


def associations():
    for column in (USED.kind, USED["plot"]):
        for axis in PCS.T:
            means = pd.Series(axis).groupby(column.to_numpy()).transform("mean")
            yield means.var() / axis.var(ddof=1), stats.f_oneway(*(axis[column == own] for own in set(column))).pvalue


def fishers_functions():
    slopes = np.linalg.solve(WITHIN / (N - 3), MEANS.T)
    return np.vstack([slopes, np.log(PRIORS) - np.diag(MEANS @ slopes) / 2])


NEW_ROWS = NEW[FEATURES].to_numpy()
NEW_PCS, NEW_LDS = (
    (NEW_ROWS - X.mean(axis=0)) / X.std(axis=0) @ LOADINGS[:, :2],
    (NEW_ROWS - PRIORS @ MEANS) @ COEFFICIENTS,
)

# For each table, its first column if that is text, and its leading columns of numbers.
WANTED = {
    "scale/comparison.tsv": (["none", "standard", "minmax", "pareto", "l2"], list(comparison())),
    "pca/variance.tsv": (["PC1", "PC2", "PC3", "PC4"], variance_table(VARIANCES)),
    "pca/loadings.tsv": (FEATURES, LOADINGS[:, :2]),
    "pca/scores.tsv": (IDS, PCS[:, :2]),
    "pca/correlations.tsv": (FEATURES, CORRELATIONS),
    "pca/cos2.tsv": (FEATURES, CORRELATIONS**2),
    "pca/contributions.tsv": (FEATURES, 100 * CORRELATIONS**2 / np.sum(CORRELATIONS**2, axis=0)),
    "pca/covariance.tsv": (FEATURES, np.cov(Z.T)),
    "pca/associations.tsv": (["kind"] * 4 + ["plot"] * 4, list(associations())),
    "lda/variance.tsv": (["LD1", "LD2"], variance_table(ROOTS)),
    "lda/directions.tsv": (FEATURES, COEFFICIENTS / np.linalg.norm(COEFFICIENTS, axis=0)),
    "lda/scores.tsv": (IDS, LDS),
    "lda/confusion.tsv": (CLASSES, CONFUSION),
    "lda/misclassified.tsv": (list(USED.name[WRONG]), HELD_OUT.max(axis=1, keepdims=True)[WRONG]),
    "lda/tests.tsv": (None, list(wilks())),
    "lda/box_m.tsv": (None, box()),
    "lda/feature_tests.tsv": anova(),
    "lda/centroids.tsv": (CLASSES, [LDS[code == Y].mean(axis=0) for code in range(3)]),
    "lda/structure.tsv": (FEATURES, np.corrcoef((X - MEANS[Y]).T, ((X - MEANS[Y]) @ COEFFICIENTS).T)[:4, 4:]),
    "lda/standardized_coefficients.tsv": (FEATURES, COEFFICIENTS * np.sqrt(np.diag(WITHIN) / (N - 3))[:, None]),
    "lda/coefficients.tsv": ([*FEATURES, "(constant)"], np.vstack([COEFFICIENTS, -PRIORS @ MEANS @ COEFFICIENTS])),
    "lda/class_means.tsv": (CLASSES, MEANS),
    "lda/scatter_within.tsv": (FEATURES, WITHIN),
    "lda/scatter_between.tsv": (FEATURES, BETWEEN),
    "lda/held_out.tsv": (IDS, HELD_OUT),
    "lda/classification_functions.tsv": ([*FEATURES, "(constant)"], fishers_functions()),
    "predictions/new.tsv": (list(NEW.name), np.hstack([posteriors(X, Y, NEW_ROWS), NEW_PCS, NEW_LDS])),
}
TESTED_APART = {
    "lda/thresholds.tsv",  # in test_diagnostic_test.py
    *("pca/intervals.tsv", "pca/loading_intervals.tsv"),  # in test_intervals.py
    "data/class_summary.tsv",  # in test_class_summary.py
    "data/dropped_rows.tsv",
    "data/dropped_features.tsv",
    "pca/retention.tsv",
    "pca/outliers.tsv",
    "lda/pairs.tsv",  # in test_pairs.py
    *("pca/terms.tsv", "lda/feature_terms.tsv"),  # in test_terms.py
    "pca/robust_outliers.tsv",  # in test_masking.py
    "sklearn/diff.tsv",
    *(f"pca/rotated_{name}.tsv" for name in ("variance", "loadings", "correlations")),
    "lda/stepwise.tsv",  # in test_stepwise.py
    "lda/ranks.tsv",  # in test_ranks.py
    "lda/tuning.tsv",  # these two in test_report.py
    "lda/classifiers.tsv",
    "lda/reductions.tsv",  # in test_reductions.py
}


def table(study, path):
    return pd.read_csv(study / path, sep="\t")


def test_every_declared_table_is_tested():
    assert set(TABLES) <= {*WANTED, *TESTED_APART}


@pytest.mark.parametrize("path", WANTED)
def test_the_values_in_each_table(path, study):
    (names, numbers), found = WANTED[path], table(study, path)
    if "fold" in found:
        assert sorted(found.pop("fold")) == list(range(1, N + 1))
    assert names is None or list(found.iloc[:, 0]) == names
    assert_allclose(found.select_dtypes("number").iloc[:, : len(numbers[0])], numbers, rtol=1e-7, atol=1e-10)


def test_the_classes_named_in_tables(study):
    assert (
        list(table(study, "pca/scores.tsv")["class"])
        == list(table(study, "lda/scores.tsv")["class"])
        == list(USED.kind)
    )
    wrong, new = table(study, "lda/misclassified.tsv"), table(study, "predictions/new.tsv")
    assert list(wrong["class"]) == list(USED.kind[WRONG])
    assert list(wrong.predicted) == [CLASSES[at] for at in HELD_OUT.argmax(axis=1)[WRONG]]
    assert list(new.predicted) == [CLASSES[at] for at in posteriors(X, Y, NEW_ROWS).argmax(axis=1)]
    assert list(new.id[new.atypical]) == ["t95"]


def test_each_feature_names_its_highest_and_lowest_class(study):
    found, means = table(study, "lda/feature_tests.tsv").set_index("feature"), USED.groupby("kind")[FEATURES].mean()
    assert (found.highest.to_dict(), found.lowest.to_dict()) == (means.idxmax().to_dict(), means.idxmin().to_dict())
    assert_allclose(found.difference[FEATURES], means.max() - means.min())


def test_dropped_rows_retention_and_the_diff(study):
    (dropped,) = read_tsv(study / "data/dropped_rows.tsv")
    line = list(pd.read_csv(study.parents[1] / "old.csv").name).index("t5") + 2
    assert (dropped["id"], dropped["place"], dropped["missing"]) == ("t5", f"old.csv, line {line}", "east")
    by_share, by_kaiser, by_noise = table(study, "pca/retention.tsv").components
    assert by_share == np.sum(VARIANCES.cumsum() < 0.95 * VARIANCES.sum()) + 1
    assert by_kaiser == np.sum(VARIANCES.mean() < VARIANCES) >= by_noise >= 1
    diff = table(study, "sklearn/diff.tsv")
    assert set(diff.verdict) == {"match"} and set(diff.against) == {"scikit-learn", "textbook"}


def test_rotated_tables(study):
    found = table(study, "pca/rotated_loadings.tsv").set_index("feature").loc[FEATURES]
    turned = found[["RC1", "RC2"]].to_numpy()
    assert_allclose(turned @ turned.T, CORRELATIONS @ CORRELATIONS.T)
    assert_allclose(found.communality, np.sum(CORRELATIONS**2, axis=1))
    assert_allclose(table(study, "pca/rotated_variance.tsv").ratio, np.sum(turned**2, axis=0) / 4)
    assert_allclose(table(study, "pca/rotated_correlations.tsv").iloc[:, 1:], np.eye(2))


def test_new_rows_are_scored_and_get_distances_and_typicalities(study):
    found, squared = table(study, "predictions/new.tsv"), distances(X, Y, NEW_ROWS)
    assert_allclose(found[[f"distance_{name}" for name in CLASSES]], squared)
    f = squared / (1 + 1 / np.bincount(Y)) * (N - 6) / (4 * (N - 3))
    assert_allclose(found[[f"typicality_{name}" for name in CLASSES]], stats.f.sf(f, 4, N - 6))
    scored, predicted = json.loads((study / "predictions/new.accuracy.json").read_text()), found.predicted.to_numpy()
    assert scored["errors"] == np.sum(predicted != NEW.kind)
    assert scored["confusion"]["ash"]["birch"] == np.sum((NEW.kind == "ash") & (predicted == "birch"))


def test_outliers(study):
    found, t2_limit = table(study, "pca/outliers.tsv"), (N - 1) ** 2 / N * stats.beta.ppf(0.99, 1, (N - 3) / 2)
    far_along, far_off = t2_limit < T2, found.q_limit[0] < Q  # the level of Q's limit is tested by simulation
    out = far_along | far_off
    assert "t60" in list(found.id) and list(found.id) == list(USED.name[out])
    assert_allclose(found[["t2", "t2_limit", "q"]], np.column_stack([T2, np.full(N, t2_limit), Q])[out])
    assert list(found.beyond) == [["", "T2", "Q", "both"][at] for at in (far_along + 2 * far_off)[out]]


def test_the_json_files(study):
    accuracy, recall = json.loads((study / "lda/accuracy.json").read_text()), np.diag(CONFUSION) / np.bincount(Y)
    assert (accuracy["rows"], accuracy["errors"]) == (N, WRONG.sum())
    assert accuracy["training_errors"] == np.sum(posteriors(X, Y, X).argmax(axis=1) != Y) < WRONG.sum()
    assert_allclose([accuracy["recall"][name] for name in CLASSES], recall)
    assert_allclose([accuracy["balanced_accuracy"], accuracy["baseline"]], [recall.mean(), np.bincount(Y).max() / N])
    scaler = json.loads((study / "scale/scaler.json").read_text())
    assert_allclose([scaler["centre"], scaler["scale"]], [X.mean(axis=0), X.std(axis=0)])
    assert json.loads((study / "data/profile.json").read_text())["classes"] == USED.kind.value_counts().to_dict()


def test_the_workbook_holds_the_tables(study):
    book = openpyxl.load_workbook(study / "tables.xlsx")
    rows = {row[0]: row[1:3] for row in list(book["lda structure"].values)[1:]}
    assert_allclose([rows[name] for name in FEATURES], WANTED["lda/structure.tsv"][1])


@pytest.fixture(scope="module")
def canvas(study):
    return Canvas(findings_of(study), checked_settings(SETTINGS)["figures"])


def drawn(drawing, canvas, method=None):
    """The axes of a drawing's first chart."""
    chart = drawing(canvas) if method is None else drawing(canvas, projections(canvas.found)[method])
    return chart.figure.axes


def assert_points(axes, canvas, points, codes):
    for look in canvas.looks:
        own = next(line for line in axes.lines if line.get_color() == look.colour and line.get_marker() == look.marker)
        assert_allclose(own.get_xydata(), points[codes == look.code], atol=1e-9)


@pytest.mark.parametrize(("method", "points", "eigenvalues"), [(0, PCS[:, :2], VARIANCES), (1, LDS, ROOTS)])
def test_score_and_variance_plots(method, points, eigenvalues, canvas):
    (axes,), shares = drawn(scores.score_plot, canvas, method), eigenvalues / eigenvalues.sum()
    assert_points(axes, canvas, points, Y)
    assert (axes.get_xlabel()[2:], axes.get_ylabel()[2:]) == (f"1 ({shares[0]:.2%})", f"2 ({shares[1]:.2%})")
    assert [text.get_text() for text in axes.figure.legends[0].texts] == CLASSES == [look.name for look in canvas.looks]
    assert_allclose([patch.center for patch in axes.patches], [points[code == Y].mean(axis=0) for code in range(3)])
    axes, below = drawn(variance.variance_plot, canvas, method)
    assert_allclose(below.lines[0].get_ydata(), shares.cumsum())
    assert shares[0] < axes.get_ylim()[1] < 1.5 * shares[0]
    assert_allclose([bar.get_height() for bar in axes.containers[0]], shares)


def held_out_scores():
    """Each row on the axes of a fit without it, turned so that the fit's centroids match the whole table's."""
    target = PRIORS[:, None] * (MEANS - PRIORS @ MEANS) @ COEFFICIENTS
    for row in range(N):
        values, codes = np.delete(X, row, 0), np.delete(Y, row)
        means = np.array([values[codes == code].mean(axis=0) for code in range(3)])
        within, between = textbook_scatters(values, codes, PRIORS)
        axes = linalg.eigh(between, within / (len(codes) - 3))[1][:, -2:]
        turn, _ = linalg.orthogonal_procrustes((means - PRIORS @ means) @ axes, target)
        yield (X[row] - PRIORS @ means) @ axes @ turn


def test_the_held_out_figure_and_table_have_the_scores_of_refits(canvas, study):
    points = np.array(list(held_out_scores()))
    assert np.abs(points - LDS).max() > 0.1  # so the training scores would not pass
    assert_allclose(table(study, "lda/held_out.tsv")[["LD1", "LD2"]], points, atol=1e-9)
    (axes,) = drawn(held_out.held_out_scores, canvas, 1)
    assert_points(axes, canvas, points, Y)
    assert_allclose([patch.center for patch in axes.patches], [points[code == Y].mean(axis=0) for code in range(3)])


def test_roc_curves_are_those_of_the_held_out_posteriors(canvas):
    (axes,) = drawn(held_out.roc, canvas)
    assert axes.get_xlabel().startswith("False positive") and axes.get_ylabel().startswith("True positive")
    for look, entry in zip(canvas.looks, axes.figure.legends[0].texts, strict=True):
        is_member, posterior = look.code == Y, HELD_OUT[:, look.code]
        (curve,) = (line for line in axes.lines if line.get_color() == look.colour)
        assert_allclose(curve.get_data(), roc_curve(is_member, posterior, drop_intermediate=False)[:2])
        assert entry.get_text() == f"{CLASSES[look.code]}: AUC {roc_auc_score(is_member, posterior):.3f}"


def test_loadings_and_arrows(canvas):
    for axes, column in zip(drawn(features.top_loadings, canvas, 0), LOADINGS.T, strict=False):
        order = np.argsort(-np.abs(column))
        assert [label.get_text() for label in axes.get_yticklabels()] == [FEATURES[at] for at in order]
        assert_allclose([bar.get_width() for bar in axes.containers[0]], column[order])
    (axes,) = drawn(features.correlation_circle, canvas, 0)
    tips = [arrow._posA_posB[1] for arrow in axes.patches[1:]]
    order = np.argsort(-np.linalg.norm(CORRELATIONS, axis=1))
    assert_allclose(tips, CORRELATIONS[order])
    assert [text.get_text() for text in axes.texts] == [FEATURES[at] for at in order]


def test_confusion_outliers_and_new_rows_as_drawn(canvas):
    (axes,) = drawn(trust.confusion, canvas)
    cells = {(int(text.get_position()[1]), int(text.get_position()[0])): int(text.get_text()) for text in axes.texts}
    assert cells == dict(np.ndenumerate(CONFUSION)) and (CONFUSION != CONFUSION.T).any()
    assert axes.get_ylabel() == "True class"
    assert_points(drawn(trust.outliers, canvas)[0], canvas, np.column_stack([T2, Q]), Y)
    (axes,) = new_rows.new_rows(canvas, projections(canvas.found)[1], "new").figure.axes
    marks = np.vstack([line.get_xydata() for line in axes.lines if line.get_zorder() == 5])
    assert all(np.isclose(marks, point).all(axis=1).any() for point in NEW_LDS[NEW.name != "t95"])


def words_on_the_page(study):
    page = re.sub(r"<(script|style).*?</\1>|<[^>]*>", "", (study / "report.html").read_text("utf-8"), flags=re.S)
    return " ".join(html.unescape(page).split())


def test_the_numbers_on_the_page(study):
    page, right, shares = words_on_the_page(study), 1 - WRONG.mean(), VARIANCES / VARIANCES.sum()
    on_its_own = np.mean(posteriors(X, Y, X).argmax(axis=1) == Y)
    for words in (
        f"{N} rows and 4 features, in 3 classes",
        f"PC1 {shares[0]:.2%} and PC2 {shares[1]:.2%}",
        f"LD1 {ROOTS[0] / ROOTS.sum():.2%}",
        f"{on_its_own:.1%} of its own rows correctly, and {right:.1%} of rows that it has not seen",
        f"accuracy was {right:.1%}",
        f"explained {shares[0]:.1%} and {shares[1]:.1%} of the variance",
        f"For our row, PC1 = {PCS[0, 0]:.4f}".replace("-", "−"),
        f"For our row, LD1 = {LDS[0, 0]:.4f}".replace("-", "−"),
        "np.linalg.inv(S_W) @ S_B",
    ):
        assert words in page
    assert stats.binom.sf(0, len(NEW), 0.01) > 0.05 and "rows are atypical" not in page  # one is, as chance allows


def test_the_page_gives_each_measure_of_accuracy_under_its_own_name(study):
    page, (low, high) = words_on_the_page(study), stats.binomtest(N - WRONG.sum(), N).proportion_ci()
    balanced, baseline = np.mean(np.diag(CONFUSION) / np.bincount(Y)), np.bincount(Y).max() / N
    for words in (
        f"{WRONG.sum()} errors in {N}; 95% interval {low:.1%} to {high:.1%}",
        f"the largest class would get {baseline:.1%}",
        f"the mean recall of the classes, is {balanced:.1%}",
        f"area under the ROC curve is {roc_auc_score(Y, HELD_OUT, multi_class='ovr'):.3f}",
        f"CI {low:.1%} to {high:.1%}), balanced accuracy {balanced:.1%}",
        f"majority-class baseline {baseline:.1%}",
    ):
        assert words in page


def test_biplot_arrows_are_proportional_to_what_the_caption_says(canvas):
    for method, wanted in enumerate([LOADINGS[:, :2] * np.sqrt(VARIANCES[:2]), np.corrcoef(X.T, LDS.T)[:4, 4:]]):
        chart = features.biplot(canvas, projections(canvas.found)[method])
        tips = [patch._posA_posB[1] for patch in chart.figure.axes[0].patches if hasattr(patch, "_posA_posB")]
        stretch = float(re.search(r"multiplied by ([\d.]+) to fit", chart.caption)[1])
        assert_allclose(tips, stretch * wanted[np.argsort(-np.linalg.norm(wanted, axis=1))])


def test_the_numbers_of_other_tools(canvas):
    eigenvalue, _, root, _ = (values for _, values, _ in in_other_tools(canvas.found))
    assert eigenvalue[1] == eigenvalue[2] == pytest.approx(np.linalg.eigvalsh(np.corrcoef(X.T))[-1])
    assert root[1] == pytest.approx(np.sqrt(ROOTS[0] * (N - 3) / 2))
