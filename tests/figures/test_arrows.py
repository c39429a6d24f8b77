"""Which arrows are drawn, where they point, and where their labels go."""

from itertools import combinations

import numpy as np
import pytest
from drawing import canvas_of
from helpers import validated
from matplotlib.figure import Figure
from matplotlib.path import Path
from numpy.testing import assert_allclose
from oracle import FEATURES, LDS, PCS, N, X

from eigenreport.figures.axes import features
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.marks.projection import projections


def tips_of(chart):
    return np.array([patch._posA_posB[1] for patch in chart.figure.axes[0].patches if hasattr(patch, "_posA_posB")])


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


@pytest.mark.parametrize("seed", range(4))
def test_labels_avoid_each_other_and_the_arrows(seed):
    tips = np.random.default_rng(seed).normal([0.8, 0.2], [0.05, 0.4][seed % 2], (10, 2)).clip(-1.2, 1.2)
    axes = Figure((6.5, 4.5), layout="constrained").add_subplot(xlim=(-1.75, 1.75), ylim=(-1.3, 1.3))
    Labeller(axes).label_arrows(tips, [f"a_long_feature_name_{at}" for at in range(10)])
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == 10 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    arrows = [Path(axes.transData.transform([(0, 0), tip])) for tip in tips]
    assert not any(arrow.intersects_bbox(box, filled=False) for arrow in arrows for box in boxes)
