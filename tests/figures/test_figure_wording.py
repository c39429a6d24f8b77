"""What figures, captions and the page's tables call things."""

import json
import shutil
from dataclasses import replace

import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import findings_of
from matplotlib.figure import Figure

from eigenreport.config.checking import checked_settings
from eigenreport.figures.classes import markers
from eigenreport.figures.classes.markers import mirrored_levels
from eigenreport.figures.gallery import Gallery
from eigenreport.figures.layout.canvas import Canvas
from eigenreport.figures.layout.names import wrapped
from eigenreport.figures.marks.outlines import draw_classes
from eigenreport.report.exhibits import Exhibits
from eigenreport.report.explorer import explorer_data
from eigenreport.wording.bibliography import Bibliography
from eigenreport.wording.methods_validation import validation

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
    assert markers._title("x", p_value) == f"x\nadjusted p {printed}"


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


def test_long_ids_stay_distinct_and_can_be_sought_whole(study):
    found = findings_of(study)
    ids = [f"{'folder/' * 14}well {at}{'.reading' * 3}" for at in range(oracle.N)]
    found.sample = replace(found.sample, ids=ids)
    plot = explorer_data(found, SETTINGS)
    assert plot["ids"][: oracle.N] == ids
    assert len(set(plot["shortIds"].values())) == oracle.N and max(map(len, plot["shortIds"].values())) <= 28


def test_a_panels_verdict_stands_under_the_letters_of_the_lda(study):
    panels = {"all": ["pca_scores", "lda_scores", "lda_roc"]}
    gallery = Gallery(findings_of(study), SETTINGS["figures"] | {"panels": panels})
    with gallery.in_style():
        caption = gallery.chart("all", json.loads((study / "cache/drawings.json").read_bytes())["names"]).caption
    assert "(b, c) The classes" in caption
    assert "These are the training rows" in caption and "Training rows are shown" not in caption


def test_a_word_that_nearly_fits_is_not_torn():
    assert wrapped(["2-Hydroxyisobutyrate", "WWWWWWWWWWMMMMMMMMMM"], 18) == [
        "2-Hydroxyisobutyrate",
        "WWWWWWWWWW\nMMMMMMMMMM",
    ]


def test_the_figures_labels_stand_beside_the_features_in_a_table(study, tmp_path):
    folder, path = shutil.copytree(study, tmp_path / "study"), "pca/loadings.tsv"
    table = pd.DataFrame({"feature": ["g1"], "PC1": 1.0, "Pathway": "repair", "Gene": "TP53"})
    table.to_csv(folder / path, sep="\t", index=False)
    listing = Exhibits(findings_of(folder).files, {}, path, "Gene").table(path)
    assert listing.header == ["feature", "Gene", "PC1", "Pathway"] and listing.rows[0][:2] == ["g1", "TP53"]
    assert listing.is_text == [True, True, False, True]


def test_an_ellipse_that_would_only_tint_the_frame_is_left_out(study):
    points, axes = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]]), Figure().add_subplot()
    note = " ".join(draw_classes(axes, points, np.zeros(4, int), Canvas(findings_of(study), SETTINGS["figures"])))
    assert not axes.patches and "No ellipse is drawn for 'ash'" in note and "Ellipses are" not in note


def test_methods_gives_a_doubt_that_was_weighed(study):
    found = findings_of(study)
    found.accuracy = replace(found.accuracy, note="Folds are few. A doubt was weighed: twins; apart, p = 0.01.")
    text = " ".join(validation(found, SETTINGS, Bibliography().cite))
    assert "We checked for an artefact: twins; apart, p = 0.01." in text and "Folds are few" not in text
