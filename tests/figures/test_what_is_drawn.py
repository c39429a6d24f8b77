"""Which rows, outlines and correlations a figure shows."""

from dataclasses import replace

import numpy as np
import pytest
from drawing import canvas_of
from numpy.testing import assert_allclose
from oracle import CLASSES, FEATURES, LDS, X, Y

from eigenreport.config.checking import checked_settings
from eigenreport.figures.axes import features, scores
from eigenreport.figures.axes.new_rows import new_rows
from eigenreport.figures.classes import held_out, regions
from eigenreport.figures.layout.palette import HOLLOW, with_other_labels
from eigenreport.figures.marks.projection import projections
from eigenreport.report.explorer import explorer_data


def with_projected_rows(found, label):
    shown = found.new_rows["new"]
    found.new_rows = {"projected": replace(shown, classes=[label] * len(shown.ids))}
    return found


@pytest.mark.parametrize(("label", "in_figure", "on_page"), [("QC", "QC", "QC"), ("", "projected row", "(no label)")])
def test_projected_rows_do_not_take_their_predicted_class(label, in_figure, on_page, found):
    found = with_projected_rows(found, label)
    figure = new_rows(canvas_of(found), projections(found)[1], "projected").figure
    assert {line.get_markerfacecolor() for line in figure.axes[0].lines if line.get_zorder() == 5} == {HOLLOW}
    assert in_figure in [text.get_text() for text in figure.legends[0].texts]
    plot = explorer_data(found, checked_settings({}))
    assert {plot["classes"][code]["name"] for code in plot["codes"][plot["fitted"] :]} == {on_page}


def test_on_one_axis_another_label_has_its_own_strip(found):
    found = with_projected_rows(found, "QC")
    (axes,) = new_rows(canvas_of(found), replace(projections(found)[1], names=["LD1"]), "projected").figure.axes
    assert [label.get_text() for label in axes.get_yticklabels()] == [*CLASSES, "QC"]
    (line,) = (line for line in axes.lines if line.get_zorder() == 5)
    assert (line.get_ydata().round() == 3).all()


def test_rare_other_labels_share_a_look():
    others, codes = with_other_labels(["a"], ["a", "", *"zzpqrst"])
    assert others == [*"zpqr", "(other labels)"] and list(codes) == [0, -1, 1, 1, 2, 3, 4, 5, 5]


@pytest.mark.parametrize(
    "drawing", [scores.score_plot, features.biplot, held_out.held_out_scores, regions.decision_regions]
)
def test_without_points_the_named_centroids_and_ellipses_remain(drawing, found):
    chart = drawing(canvas_of(found, points=False), projections(found)[1])
    (axes,) = chart.figure.axes
    assert [len(line.get_xdata()) for line in axes.lines if line.get_marker() != "None"] == [1, 1, 1]
    assert set(CLASSES) <= {text.get_text() for text in axes.texts}
    assert sum(hasattr(patch, "center") for patch in axes.patches) == 3 and "point" not in chart.caption.lower()


@pytest.mark.parametrize(("settings", "ellipses"), [({}, 0), ({"ellipse": "data"}, 9), ({"points": False}, 9)])
def test_many_classes_get_ellipses_on_request(settings, ellipses, found):
    found.plan = replace(found.plan, classes=list("abcdefghi"))
    found.sample = replace(found.sample, codes=np.arange(len(Y)) % 9)
    (axes,) = scores.score_plot(canvas_of(found, **settings), projections(found)[0]).figure.axes
    assert len(axes.patches) == ellipses and [text.get_text() for text in axes.texts] == found.plan.classes


def test_a_discriminants_bars_are_its_correlations_with_the_features(found):
    panels = features.top_loadings(canvas_of(found), projections(found)[1]).figure.axes
    for axes, column in zip(panels, np.corrcoef(LDS.T, X.T)[:2, 2:], strict=True):
        order = np.argsort(-np.abs(column))
        assert [label.get_text() for label in axes.get_yticklabels()] == [FEATURES[at] for at in order]
        assert_allclose([bar.get_width() for bar in axes.containers[0]], column[order])
