"""Box plots and shares of the strongest features."""

from itertools import pairwise

import numpy as np
import oracle
import pandas as pd
import pytest
from drawing import canvas_of, with_table
from helpers import findings_of
from numpy.testing import assert_allclose
from oracle import X, Y
from scipy import stats

from eigenreport.config.checking import checked_settings
from eigenreport.figures.classes import markers
from eigenreport.figures.classes.markers import draw_shares, mirrored_levels, zeros_and_ones
from eigenreport.figures.layout.canvas import Canvas

SETTINGS = checked_settings(oracle.SETTINGS)


def markers_of(found):
    chart = markers.box_plots(Canvas(found, SETTINGS["figures"]))
    return chart


@pytest.mark.parametrize(
    ("transforms", "label"),
    [([], "Value"), (["PQN", "ln(x)"], "Value after PQN and ln(x)"), (["many words " * 4], "Transformed value")],
)
def test_the_markers_axis_says_what_the_values_are(study, transforms, label):
    found = findings_of(study)
    found.profile["transforms"] = transforms
    chart = markers_of(found)
    assert chart.figure.get_supylabel() == label and all(name in chart.caption for name in transforms)


@pytest.mark.parametrize(
    ("p_value", "printed"), [(0.05, "= 0.050"), (0.000999, "= 0.0010"), (3.04e-12, "= 3.0 × 10⁻¹²"), (0, "< 10⁻³⁰⁰")]
)
def test_p_values_are_printed_as_in_a_paper(p_value, printed):
    assert markers._title("x", p_value) == f"x\nq {printed}"


def test_a_q_at_the_shuffles_floor_is_a_bound():
    assert [markers._title("x", q, 999) for q in (0.001, 0.002)] == ["x\nq ≤ 0.001", "x\nq = 0.0020"]


@pytest.mark.parametrize(
    ("count", "name"), [(3, "{}"), (3, "benign disease {}"), (11, "a long name of class {}"), (30, "{}")]
)
def test_boxes_are_named_at_the_axis_without_overlap(count, name, found, tmp_path):
    names = [name.format(10 + at) for at in range(count)]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(3 * count, 4)), columns=oracle.FEATURES)
    figure = markers.box_plots(canvas_of(with_table(found, tmp_path, table.assign(**{"class": names * 3})))).figure
    figure.draw_without_rendering()
    labels = figure.axes[-1].get_xticklabels()
    assert [" ".join(label.get_text().split()) for label in labels] == names
    boxes = [label.get_window_extent() for label in labels if label.get_rotation() % 90 == 0]
    assert not any(one.overlaps(other) for one, other in pairwise(boxes))


def test_a_category_of_two_levels_gets_one_plot(study, monkeypatch):
    found = findings_of(study)
    monkeypatch.setattr(type(found.plan), "indicator_sets", [np.array([0, 1])])
    found.sample.values[:, :2] = np.column_stack([oracle.Y == 0, oracle.Y != 0])
    found.summary.low[:2], found.summary.high[:2] = 0, 1
    figure = markers_of(found).figure
    assert {axes.get_title().partition("\n")[0] for axes in figure.axes} == {"east", "south", "west"}
    assert figure.get_supylabel() == "Value, or share of rows"
    assert mirrored_levels(found, {0, 2}) == []
    found.sample.values[:, 1] = oracle.Y == 1  # two of three levels
    assert mirrored_levels(found, {0, 1}) == []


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
