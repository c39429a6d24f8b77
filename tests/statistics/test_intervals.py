"""Bootstrap intervals of the PCA, against normal theory and scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import stream, validated
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import StandardScaler

from eigenreport.config.checking import checked_settings
from eigenreport.design.design import Design
from eigenreport.design.resamples import ResamplingUnits
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.summary import summarise
from eigenreport.pipeline.preparation import Step
from eigenreport.pipeline.rows import Held, Rows
from eigenreport.statistics.pca.intervals import Analysis, Refitter, bootstrap, intervals_from
from eigenreport.wording.intervals import intervals_summary

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def normal(rows, variances, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, len(variances))) * np.sqrt(variances)


def pca_of(values, scaling):
    summary = summarise(values, np.full(len(values), -1), 0)
    return fit_pca(summary, fit_scaler(summary, scaling), 2)


def intervals_of(values, scaling="none", groups=None, resamples=400):
    rows = stream(values, size=7000)
    analysis = Analysis(rows, [], rows, scaling, Design(np.full(len(values), -1), groups))
    return bootstrap(analysis, pca_of(values, scaling), resamples, 0)


@pytest.mark.parametrize(("rows", "copies"), [(1000, 1), (130_000, 1), (1000, 4), (1000, 130)])
def test_widths_are_those_of_normal_theory_for_the_independent_rows(rows, copies):
    groups = np.repeat(np.arange(rows), copies)
    intervals = intervals_of(normal(rows, [4, 1])[groups], groups=groups if copies > 1 else None)
    assert intervals.is_chunked == (rows * copies == 130_000)
    # Anderson (1963): the share has the deviation 2 r (1 - r) / √n, and the angle √(λ1 λ2 / n) / (λ1 - λ2).
    turn = 1.96 * 2 / 3 / np.sqrt(rows)
    assert_allclose(np.diff(intervals.ratios[0]), 2 * 1.96 * 2 * 0.8 * 0.2 / np.sqrt(rows), rtol=0.2)
    assert_allclose(intervals.angles[0], np.degrees(turn), rtol=0.2)
    assert_allclose(np.diff(intervals.loadings[1, 0]), 2 * turn, rtol=0.2)


@pytest.mark.parametrize(("way", "features"), [("rows", 4), ("rows", 50), ("chunks", 4)])
def test_a_resample_refits_the_imputation_and_the_scaling(way, features):
    values, units = normal(30, np.arange(1, features + 1)) + 1000, ResamplingUnits(np.arange(30) % 10, "groups")
    times = np.array([3, 0, 1, 0, 2, 1, 0, 0, 2, 1])
    refitter = Refitter(pca_of(values, "standard"), Rows.of(values).features, "standard", units)
    if way == "rows":
        values[::4, 1] = np.nan
        (refit,) = refitter.from_rows(Rows.of(values), [Step("median")], [times])
    else:
        (refit,) = refitter.from_chunks(stream(values), [times])
    resample = SimpleImputer(strategy="median").fit_transform(np.repeat(values, np.tile(times, 3), axis=0))
    wanted = PCA(3, svd_solver="full").fit(StandardScaler().fit_transform(resample))
    assert_allclose(refit.ratios, wanted.explained_variance_ratio_)
    assert_allclose(np.abs(refit.axes), np.abs(wanted.components_.T), atol=1e-8)


@pytest.mark.parametrize("way", ["rows", "chunks"])
def test_a_resample_scales_levels_by_the_root_of_their_share(way):
    values = np.column_stack([normal(30, np.array([1, 2])), np.eye(3)[np.arange(30) % 7 // 3]])
    rows = replace(Rows.of(values), is_indicator=np.arange(5) >= 2)
    refitter = Refitter(
        pca_of(values, "standard"), rows.features, "standard", ResamplingUnits(np.arange(30) % 10, "groups")
    )
    times = np.array([3, 0, 1, 0, 2, 1, 0, 0, 2, 1])
    (refit,) = refitter.from_rows(rows, [], [times]) if way == "rows" else refitter.from_chunks(Held(rows), [times])
    resample = np.repeat(values, np.tile(times, 3), axis=0)
    assert_allclose(refit.scale, [*resample[:, :2].std(axis=0), *np.sqrt(resample[:, 2:].mean(axis=0))])


def test_small_blocks_are_drawn_whole_with_their_groups():
    rows = np.arange(80)
    design = Design(np.zeros(80, int))
    assert ResamplingUnits.of(design.blocked_by("batch", rows // 40)).count == 80
    assert list(ResamplingUnits.of(design.blocked_by("pair", rows // 2)).of_row) == list(rows // 2)
    assert list(ResamplingUnits.of(design.grouped_by(rows // 2).blocked_by("litter", rows // 4)).of_row) == list(
        rows // 4
    )
    assert ResamplingUnits.of(design.grouped_by(rows // 2).blocked_by("day", (rows + 1) // 2)).count == 1


def test_tied_axes_are_named_and_get_no_intervals():
    intervals = intervals_of(normal(300, [9, 1, 1]))
    assert list(intervals.has_ratio) == list(intervals.has_loadings) == [True, False]
    assert intervals.flaws["close_to_next"] == [False, True] and "PC2 and PC3" in intervals_summary(intervals)


@pytest.mark.parametrize(
    ("values", "options", "reason"),
    [
        (normal(39, [9, 1]), {}, "few_units"),
        (normal(90, [9, 1]), {"groups": np.arange(90) // 3}, "few_units"),
        (normal(90, [9, 1]), {"resamples": 20}, "few_resamples"),
        (normal(90, [9, 1]), {"scaling": "minmax"}, "minmax"),
        (normal(40, np.ones(200)), {"resamples": 100}, "close_to_next"),
        (normal(500, np.ones(900)), {}, "work"),
        (np.vstack([normal(90, [1, 1]), [[0, 99], [400, 0]]]), {}, "few_samples|close_to_next"),
    ],
)
def test_intervals_that_would_mislead_are_left_out_with_the_reason(values, options, reason):
    intervals = intervals_of(values, **options)
    assert not intervals.has_ratio.any() and not intervals.has_loadings.any()
    reasons = {intervals.absence, *(flaw for flaw, axes in intervals.flaws.items() if any(axes))}
    assert reasons & set(reason.split("|")) and intervals_summary(intervals)


@pytest.mark.parametrize(
    ("bias", "sample_size", "has_ratio", "has_loadings"),
    [(0.2, 13, True, True), (0.3, 13, False, True), (-0.3, 13, False, True), (0, 11, False, False)],
)
def test_a_biased_share_or_one_from_few_samples_gets_no_interval(bias, sample_size, has_ratio, has_loadings):
    shares = np.linspace(0.7, 0.9, 100)
    ratios, axes = np.column_stack([shares, 1 - shares]), np.tile(np.eye(2), (100, 1, 1))
    fitted = np.array([0.8 + bias * shares.std()])
    intervals = intervals_from(fitted, np.eye(2)[:, :1], ratios, axes, np.array([sample_size]))
    assert (intervals.has_ratio[0], intervals.has_loadings[0]) == (has_ratio, has_loadings)


def test_the_bootstrap_learns_a_stage_anew_from_the_raw_rows():
    # Two features vie for the second place, so a resample that chooses anew often turns the axis by a right angle.
    values = normal(100, [1, 1, 1])
    values = values / values.std(axis=0) * [9, 1.01, 1]
    design, chosen = Design(np.full(100, -1)), values[:, :2]
    analysis = Analysis(stream(values), [Step("top_variance", 2)], stream(chosen), "none", design)
    assert list(bootstrap(analysis, pca_of(chosen, "none"), 100, 0).has_loadings) == [True, False]


@pytest.mark.parametrize(
    "settings",
    [
        {"transform": [{"remove": ["pair"]}]},
        {"transform": [{"remove": ["batch"]}]},
        {"transform": [{"top_variance": 3}]},
    ],
)
def test_a_validated_table_covers_its_true_share(settings, tmp_path):
    table = pd.DataFrame(normal(400, [16, 3, 1, 0.01, 0.01]), columns=list("abcde"))
    table["pair"], table["batch"] = [f"p{row // 2}" for row in range(400)], list("xy") * 200
    for column in settings["transform"][0].get("remove", []):
        table["b"] += 50 * pd.factorize(table[column])[0]
    settings = {"scaling": "none", "features": list("abcde"), **settings}
    dataset = validated(tmp_path, table.to_csv(index=False), **settings).dataset
    pca = fit_pca(dataset.summary, fit_scaler(dataset.summary, "none"), 2)
    low, high = bootstrap(Analysis.of(dataset, checked_settings(settings)), pca, 100, 0).ratios[0]
    assert 0.7 < low < 0.8 < high < 0.9


@pytest.mark.parametrize(("degrees", "reaches_the_tie"), [(5, False), (11, True)])
def test_the_share_of_an_axis_barely_apart_from_the_next_reaches_down_to_their_tie(degrees, reaches_the_tie):
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    shares, axes = np.linspace(0.55, 0.65, 100), np.tile([[cosine, -sine], [sine, cosine]], (100, 1, 1))
    ratios = np.column_stack([shares, 1 - shares])
    low = intervals_from(np.array([0.6]), np.eye(2)[:, :1], ratios, axes, np.array([50])).ratios[0, 0]
    assert low == pytest.approx(0.5 if reaches_the_tie else 0.55, abs=0.005)
