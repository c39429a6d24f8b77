"""Features' labels, chosen arrows, titles, shares, spectra and shortened names."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import findings_of, validated
from numpy.testing import assert_allclose
from oracle import FEATURES, LDS, PCS, N, X, Y
from scipy import stats

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.check_settings import refuse_impossible
from eigenreport.figures.axes import features, scores
from eigenreport.figures.classes import markers
from eigenreport.figures.classes.markers import draw_shares, zeros_and_ones
from eigenreport.figures.layout.canvas import Canvas
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.figures.marks.projection import projections
from eigenreport.figures.table import data, spectra
from eigenreport.figures.table.spectra import bands

WAVENUMBERS = np.arange(1800, 1000, -4)


@pytest.fixture
def found(study):
    """With an annotation, and a metadata column that repeats the first feature in another unit."""
    found = findings_of(study)
    found.plan = replace(found.plan, annotations={"Gene": ["ACT", "ACT", "", "TP53"]})
    altitude = 100 * X[:, :1] + 7
    metadata = found.sample.metadata | {"altitude": list(map(str, altitude[:, 0]))}
    found.sample = replace(found.sample, metadata=metadata, numeric_columns=["altitude"], numbers=altitude)
    return found


def canvas_of(found, **figures):
    return Canvas(found, checked_settings({"figures": figures})["figures"])


def with_table(found, folder, table, **settings):
    """The findings, with the rows of another table."""
    own = validated(folder, table.to_csv(index=False), label="class", **settings)
    found.plan, found.sample, found.summary, found.profile = own.plan, own.sample, own.summary, own.profile
    return found


def texts_of(chart):
    return {text.get_text() for text in chart.figure.findobj(lambda artist: hasattr(artist, "get_text"))}


def tips_of(chart):
    return np.array([patch._posA_posB[1] for patch in chart.figure.axes[0].patches if hasattr(patch, "_posA_posB")])


def test_labels_stand_for_names_and_stay_distinct(found):
    canvas, pca = canvas_of(found, feature_labels="gene"), projections(found)[0]
    for chart in (
        data.histograms(canvas),
        markers.box_plots(canvas),
        features.biplot(canvas, pca),
        features.top_loadings(canvas, pca),
    ):
        shown = {text.partition("\n")[0] for text in texts_of(chart)}
        assert {"ACT (north)", "ACT (east)", "south", "TP53"} <= shown and "west" not in shown


def test_an_unknown_annotation_is_refused_with_those_there_are():
    profile = {"classes": {"a": 2, "b": 2}, "annotations": ["Gene", "Pathway"]}
    with pytest.raises(Refusal, match="'Gene' and 'Pathway'"):
        refuse_impossible(checked_settings({"figures": {"feature_labels": "Symbol"}}), profile)


@pytest.mark.parametrize(("drawing", "method"), [("biplot", 0), ("biplot", 1), ("correlation_circle", 0)])
def test_a_supplementary_copy_of_a_feature_gets_that_features_arrow(drawing, method, found):
    canvas = canvas_of(found, feature_labels="Gene", arrows=["altitude", "north", "tp53"])
    chart = getattr(features, drawing)(canvas, projections(found)[method])
    north, _, altitude = tips_of(chart)
    assert_allclose(altitude, north)
    correlations = np.corrcoef(X[:, 0], (PCS[:, :2], LDS)[method].T)[0, 1:]
    assert altitude[0] / altitude[1] == pytest.approx(correlations[0] / correlations[1])
    *_, solid, dashed = chart.figure.axes[0].patches
    assert solid.get_linestyle() != dashed.get_linestyle() and "supplementary: 'altitude'" in chart.caption


def test_a_supplementary_arrow_takes_the_rows_that_have_a_value(found):
    found.sample.numbers[:9] = np.nan
    chart = features.correlation_circle(canvas_of(found, arrows=["altitude"]), projections(found)[0])
    assert_allclose(tips_of(chart), [np.corrcoef(X[9:, 0], PCS[9:, :2].T)[0, 1:]])
    assert f"{N - 9} of {N} rows have a value" in chart.caption


def test_a_number_of_arrows_and_point_labels(found):
    chart = features.biplot(canvas_of(found, arrows=2, point_labels=["t60"]), projections(found)[1])
    longest = np.argsort(-np.linalg.norm(np.corrcoef(X.T, LDS.T)[:4, 4:], axis=1))[:2]
    assert {text.get_text() for text in chart.figure.axes[0].texts} == {"t60", *(FEATURES[at] for at in longest)}


def test_arrows_that_cannot_be_drawn_say_why(found):
    canvas = canvas_of(found, feature_labels="Gene", arrows=["nort", "plot", "ACT"])
    assert "Did you mean 'north'?" in canvas.warnings[0] and "holds text" in canvas.warnings[1]
    assert canvas.arrows.features == [0, 1]


def test_numeric_metadata_obeys_the_tables_notation(tmp_path):
    text = "x;y;depth;site\n1;2;0,5;a\n2;1;-999;b\n3;5;2,5;c\n4;3;1;d\n"
    read = {"decimal": ",", "missing_values": {"dep*": [-999]}}
    sample = validated(tmp_path, text, features=["x", "y"], read=read).sample
    assert sample.numeric_columns == ["depth"]
    assert_allclose(sample.numbers[:, 0], [0.5, np.nan, 2.5, 1])


def test_the_legends_title_beside_and_below(found):
    canvas = canvas_of(found, titles={"legend": "Tree"})
    for chart in (scores.score_plot(canvas, projections(found)[0]), data.histograms(canvas)):
        assert chart.figure.legends[0].get_title().get_text() == "Tree"


@pytest.mark.parametrize("repeats", [1, 3])
def test_shares_have_exact_intervals_that_repeats_do_not_narrow(repeats, found, tmp_path):
    table = pd.DataFrame({"ill": [1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1], "dose": np.arange(12) / 11})
    table = table.assign(who=list("abcdefghijkl"), **{"class": list("pppppqqqqqqq")})
    found = with_table(found, tmp_path, pd.concat([table] * repeats), validation={"group": "who"})
    canvas = canvas_of(found)
    axes = canvas.figure().add_subplot()
    draw_shares(canvas, axes, zeros_and_ones(found, 0))
    assert_allclose([bar.get_height() for bar in axes.patches], [3 / 5, 1 / 7])
    ends = [lines.get_segments()[0][:, 1] for lines in axes.collections]
    assert_allclose(ends, [stats.binomtest(3, 5).proportion_ci(), stats.binomtest(1, 7).proportion_ci()], rtol=1e-6)
    assert zeros_and_ones(found, 1) is None


def test_filled_gaps_take_no_part_in_a_share(found, tmp_path):
    table = pd.DataFrame({"ill": [1, None, 0, 0, 1, 0], "age": range(6), "class": list("pppqqq")})
    assert_allclose(zeros_and_ones(with_table(found, tmp_path, table, missing="mean"), 0), table.ill)


def test_only_features_of_0_and_1_get_shares(found):
    ones = X[:, 0] > np.median(X[:, 0])
    found.sample.values[:, 0], found.summary.low[0], found.summary.high[0] = ones, 0, 1
    chart = markers.box_plots(canvas_of(found))
    (axes,) = (axes for axes in chart.figure.axes if axes.get_title().startswith("north"))
    assert_allclose([bar.get_height() for bar in axes.patches], [ones[code == Y].mean() for code in range(3)])
    assert "Boxes span" in chart.caption and "bars give the share" in chart.caption


def two_bands():
    return np.exp(-(((WAVENUMBERS - 1652) / 20) ** 2)) + 0.6 * np.exp(-(((WAVENUMBERS - 1240) / 30) ** 2))


def test_spectra_as_measured_and_as_derivatives(found, tmp_path):
    random = np.random.default_rng(0)
    values = two_bands() * random.uniform(1, 2, (12, 1)) + random.normal(size=(12, 1))
    table = pd.DataFrame(values, columns=WAVENUMBERS).assign(**{"class": list("pq") * 6})
    found = with_table(found, tmp_path, table, transform=[{"savgol": {"window": 5, "derivative": 2}}])
    canvas = canvas_of(found, titles={"position": "Wavenumber"})
    measured, analysed = spectra.as_measured(canvas), spectra.by_class(canvas)
    (axes,) = measured.figure.axes
    assert_allclose(axes.lines[1].get_xydata(), np.column_stack([WAVENUMBERS, values[1::2].mean(axis=0)]))
    assert [text.get_text() for text in axes.texts] == ["1652", "1240"] and axes.get_xlabel() == "Wavenumber"
    assert "derivative" not in measured.caption and "second derivative" in analysed.caption
    assert analysed.figure.axes[0].get_ylabel() == "Second derivative"


def test_bands_may_hang_from_the_baseline_and_a_cut_is_no_band():
    where, upwards = bands(WAVENUMBERS, 100 - 50 * two_bands())
    assert WAVENUMBERS[where].tolist() == [1652, 1240] and not upwards
    kept = np.abs(WAVENUMBERS - 1644) > 16
    assert WAVENUMBERS[kept][bands(WAVENUMBERS[kept], two_bands()[kept])[0]].tolist() == [1240]


def test_long_names_keep_the_words_that_differ():
    pattern = "Patients of the first cohort, {} form, {} at the start of the follow-up period"
    pairs = [(form, sex) for form in ("mild", "grave") for sex in ("men", "women")]
    names = [pattern.format(*pair) for pair in pairs]
    for name, pair in zip(distinctly_short(names, 26), pairs, strict=True):
        assert set(pair) <= set(re.findall(r"\w+", name)) and len(name) <= 26
    for length in (8, 14, 26):
        awkward = [*names, names[0] + "s", names[0].replace(" ", "  "), "a" * 40, "a" * 41]
        assert len(set(distinctly_short(awkward, length))) == len(awkward)
    assert distinctly_short(["twin", "twin"], 8) == ["twin", "twin"]


def test_sentences_tell_long_names_apart():
    first, second = (f"{'long ' * 14}{end}" for end in ("ash", "elm"))
    assert "ash" in listing([first, second]) and "ash" in listing([first], among=[first, second])
    assert "ash" not in listing([first])
