"""Panels, where the verdict stands, and `eigenreport.figure`."""

import io
import json
import shutil
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest
from helpers import findings_of
from matplotlib.figure import Figure
from matplotlib.text import Text
from oracle import CLASSES, FEATURES

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.figures import gallery
from eigenreport.figures.layout.canvas import Chart
from eigenreport.figures.layout.panels import height_warning, joint_description
from eigenreport.result_files.figure_registry import REGISTRY, refuse_wrong_panels


def cached(study, name):
    return json.loads((study / name).read_text("utf-8"))


def chart_of(study, name, **figures):
    own = gallery.Gallery(findings_of(study), checked_settings({"figures": {"dpi": 60, **figures}})["figures"])
    with own.in_style():
        return own.chart(name, cached(study, "cache/drawings.json")["names"])


def words_on(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def verdict_of(study):
    return cached(study, "lda/accuracy.json")["summary"].partition(" Leave-one-out")[0]


def test_a_panel_is_one_vector_figure_with_letters_a_legend_and_the_verdict(study):
    drawing = ElementTree.parse(study / "figures/figure_1.svg").getroot()
    texts = [element.text for element in drawing.findall(".//{*}text")]
    assert drawing.get("width") == f"{6.5 * 72:g}pt" and not drawing.findall(".//{*}image")
    assert [texts.count(text) for text in ("a", "b", "c", *CLASSES, "Held-out LD1")] == [1] * 7
    assert " ".join(texts).count(verdict_of(study)) == 1

    caption = " ".join(cached(study, "cache/captions.json")["figure_1"])
    once = ("(a) Principal", "(b) Cross-validated", "(c) ROC", "class centroids.", verdict_of(study))
    assert [caption.count(text) for text in once] == [1] * 5
    assert 'id="figure-figure_1"' in (study / "report.html").read_text("utf-8")


def test_parts_keep_to_their_places_and_a_grid_gets_the_whole_width(study):
    parts = ["pca_biplot", "lda_distances", "lda_markers", "lda_new_new"]
    figure = chart_of(study, "all", panels={"all": parts}).figure
    figure.draw_without_rendering()
    widths = [part.bbox.width / figure.bbox.width for part in figure.subfigs]
    assert widths == pytest.approx([0.5, 0.5, 1, 0.5], abs=0.02)
    boxes = [artist.get_tightbbox().padded(-1) for artist in (*figure.subfigs, *figure.legends, *figure.texts)]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert set(FEATURES) <= {text.get_text() for text in figure.subfigs[0].findobj(Text)}
    assert "new row" in words_on(figure.legends[0])


def test_a_shared_sentence_stands_once_under_all_its_letters():
    texts = [
        ("A PCA.", "Dots are rows.", "Rings are St. Kilda."),
        ("A ROC curve.",),
        ("A PCA.", "Arrows.", "Rings are St. Kilda."),
    ]
    assert " ".join(joint_description([Chart(None, text) for text in texts])) == (
        "(a, c) A PCA. (a) Dots are rows. (b) A ROC curve. (c) Arrows. (a, c) Rings are St. Kilda."
    )


@pytest.mark.parametrize("name", ["lda_scores", "both"])
@pytest.mark.parametrize("is_printed", [True, False])
def test_the_verdict_can_leave_the_figure_but_not_the_caption(study, name, is_printed):
    chart = chart_of(study, name, verdict=is_printed, panels={"both": ["lda_scores", "lda_held_out"]})
    for text in (verdict_of(study), "permutation p"):
        assert (words_on(chart.figure).count(text), chart.caption.count(text)) == (is_printed, 1)


def test_a_panels_verdict_stands_under_the_letters_of_the_lda(study):
    chart = chart_of(study, "all", panels={"all": ["pca_scores", "lda_scores", "lda_roc"]})
    assert chart.verdict[0].startswith("(b, c) ") and not chart.verdict[1].startswith("(")


@pytest.mark.parametrize(
    ("inches", "is_too_tall"), [((6.5, 11), False), ((6.5, 11.1), True), ((10, 15), False), ((10, 15.1), True)]
)
def test_a_panel_is_too_tall_beyond_a_page_and_a_pages_proportions(inches, is_too_tall):
    assert bool(height_warning("tall", Figure(inches))) == is_too_tall


def test_every_caption_of_the_lda_gives_the_verdict(study):
    captions = cached(study, "cache/captions.json")
    assert {
        " ".join(caption).count(verdict_of(study)) for name, caption in captions.items() if name.startswith("lda_")
    } == {1}
    assert verdict_of(study) not in " ".join(captions["pca_scores"])


@pytest.mark.parametrize(
    ("panels", "message"),
    [
        ({"one": ["pca_score"]}, "Did you mean 'pca_scores'"),
        ({"one": ["lda_new_latr"]}, "Did you mean 'lda_new_later'"),
        ({"PCA_scores": ["lda_roc"]}, "replace those of a figure"),
        ({"one": ["lda_roc"], "One": ["lda_roc"]}, "replace those of the panel 'one'"),
        ({"one": ["lda_roc"], "two": ["one"]}, "cannot hold a panel"),
        ({"../one": ["lda_roc"]}, "letters, digits"),
        ({"one": []}, "1 to 12 different figures"),
    ],
)
def test_wrong_names_are_refused(panels, message):
    with pytest.raises(Refusal, match=message):
        refuse_wrong_panels(checked_settings({"figures": {"panels": panels}})["figures"]["panels"], ["later"])


def test_a_figure_that_the_run_lacks_and_a_tall_panel_get_warnings(study, tmp_path, monkeypatch):
    monkeypatch.setattr(gallery, "REGISTRY", [entry for entry in REGISTRY if entry.name.endswith("_scores")])
    panels = {"some": ["lda_volcano", "pca_scores"], "none": ["spectra"], "tall": ["pca_scores", "lda_scores"]}
    settings = checked_settings({"figures": {"dpi": 50, "formats": [], "size": [4, 9], "panels": panels}})["figures"]
    captions, warnings = gallery.draw_all(findings_of(study), settings, tmp_path / "figures", 1)
    assert {path.stem for path in tmp_path.glob("figures/*")} == {"pca_scores", "lda_scores", "some", "tall"}
    assert captions["some"][0].startswith("(a) Principal")
    assert "'lda_volcano', which this run does not draw" in warnings[0] and "no such panel" in warnings[1]
    assert len(warnings) == 3 and "`tall`" in warnings[2]


@pytest.mark.parametrize("name", ["lda_biplot", "figure_1"])
def test_python_gets_the_runs_own_figure_whatever_the_users_style(study, name):
    with matplotlib.rc_context({"font.family": "serif", "font.size": 20, "svg.fonttype": "path", "pdf.fonttype": 3}):
        before = matplotlib.rcParams.copy()
        figure = eigenreport.figure(str(study), name)
        figure.savefig(io.BytesIO(), format="png")  # as the run does first
        figure.savefig(drawing := io.BytesIO(), format="svg", metadata={"Date": None})
        figure.savefig(document := io.BytesIO(), format="pdf")
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert drawing.getvalue() == (study / f"figures/{name}.svg").read_bytes()
    assert b"/FontFile2" in document.getvalue() and b"/Type3" not in document.getvalue()


def test_python_says_what_is_wrong_with_a_folder_or_a_name(study, tmp_path):
    shutil.copytree(study / "cache", tmp_path / "cache")
    for folder, name, message in [
        (study, "pca_score", "Did you mean 'pca_scores'"),
        (study, "lda_volcano", r"no figure 'lda_volcano'\. It has 'figure_1'"),
        (study.parent, "pca_scores", "Give .*study"),
        (tmp_path / "absent", "pca_scores", "no folder"),
        (tmp_path, "pca_scores", "lack .*Run the workflow again"),
    ]:
        with pytest.raises(ValueError, match=message):
            eigenreport.figure(folder, name)


def test_importing_the_package_loads_no_matplotlib():
    code = "import sys, eigenreport; eigenreport.figure; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
