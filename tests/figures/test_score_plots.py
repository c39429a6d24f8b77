"""Score plots, with their legends, regions and captions."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import oracle
import pytest
from drawing import canvas_of
from helpers import findings_of, gaussian_classes
from matplotlib.figure import Figure
from matplotlib.path import Path

import eigenreport
from eigenreport.config.checking import checked_settings
from eigenreport.figures.axes import scores
from eigenreport.figures.classes.regions import regions_in
from eigenreport.figures.layout.canvas import Canvas
from eigenreport.figures.layout.palette import looks_of
from eigenreport.figures.marks.points import frame_plane
from eigenreport.figures.marks.projection import Projection, projections
from eigenreport.figures.table import data

SETTINGS = checked_settings(oracle.SETTINGS)


def test_the_legends_title_beside_and_below(found):
    canvas = canvas_of(found, titles={"legend": "Tree"})
    for chart in (scores.score_plot(canvas, projections(found)[0]), data.histograms(canvas)):
        assert chart.figure.legends[0].get_title().get_text() == "Tree"


def test_decision_regions_are_the_classifiers():
    model = eigenreport.fit(*gaussian_classes(1, 80, 2, 4), lda={"priors": {0: 5, 1: 1, 2: 1, 3: 2}})
    found = model.predict(np.random.default_rng(0).normal(size=(300, 2)) * 3)
    polygons = regions_in(99.0 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]), model.lda, [0, 1])
    for name, polygon in zip(model.classes, polygons, strict=True):
        assert list(Path(polygon).contains_points(found[["LD1", "LD2"]])) == list(found.predicted == name)


def test_a_plot_of_the_training_rows_says_so(study):
    canvas = Canvas(findings_of(study), SETTINGS["figures"])
    chart = scores.score_plot(canvas, projections(canvas.found)[1])
    assert "Training rows are shown" in chart.figure.get_suptitle() and "the training rows" in chart.caption


@pytest.mark.parametrize(
    ("used", "is_truncated", "wanted", "words"),
    [
        (4, False, (1, 2), "The classifier uses all 4 axes"),
        (3, True, (1, 2), "The classifier uses the first 3 axes"),
        (2, True, (1, 2), ""),
        (1, True, (1, 2), "LD2 is beyond the classifier's rank"),
        (1, True, (2, 3), "LD2 and LD3 are beyond the classifier's rank"),
    ],
)
def test_a_caption_compares_the_axes_with_the_classifiers(used, is_truncated, wanted, words):
    names = ["LD1", "LD2", "LD3"]
    note = Projection("lda", "", names, names, np.zeros((0, 3)), "", wanted, used, is_truncated).beside_classifier()
    assert " ".join(note).partition(",")[0] == words


def test_every_class_of_a_legend_has_a_colour_of_its_own():
    looks = looks_of([str(at) for at in range(500)], {}, False)
    assert len({look.colour for look in looks[:40]}) == 40
    assert len({(look.colour, look.marker) for look in looks}) == 500


@pytest.mark.parametrize(("ratio", "aspect"), [(6, 1), (6.1, "auto")])
def test_units_are_equal_unless_that_would_flatten_the_plot(ratio, aspect):
    axes = Figure().add_subplot()
    note = frame_plane(axes, np.array([[0, 0], [ratio, 1]]))
    assert axes.get_aspect() == aspect and bool(note) == (aspect == "auto")


@pytest.mark.parametrize(("rows", "labelled"), [(150, 150), (151, 0)])
def test_too_many_point_labels_give_a_warning_and_none(found, rows, labelled):
    found.sample = replace(found.sample, ids=[f"row {at}" for at in range(rows)])
    canvas = canvas_of(found, point_labels=True)
    assert len(canvas.named_rows) == labelled and bool(canvas.warnings) == (not labelled)


@pytest.mark.parametrize(("beyond_half", "is_wide"), [(0, False), (1, True)])
def test_features_beyond_half_the_degrees_of_freedom_earn_a_remark(found, beyond_half, is_wide):
    canvas = canvas_of(found)
    features = (oracle.N - len(oracle.CLASSES)) // 2 + beyond_half
    found.plan = SimpleNamespace(features=range(features), classes=found.plan.classes)
    canvas.print_verdict(figure := canvas.figure())
    assert len(canvas.chart(figure).verdict) == len(canvas.verdict_sentences) + is_wide
