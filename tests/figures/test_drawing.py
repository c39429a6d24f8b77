"""The geometry behind the figures."""

from itertools import combinations
from types import SimpleNamespace as Namespace

import numpy as np
import pytest
from helpers import gaussian_classes
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.path import Path
from numpy.testing import assert_allclose
from scipy import stats

import eigenreport
from eigenreport.figures.classes.regions import regions_in
from eigenreport.figures.layout.fonts import are_truetype, font_families
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import distinctly_short, wrapped
from eigenreport.figures.layout.palette import looks_of
from eigenreport.figures.marks.outlines import ellipse_of
from eigenreport.figures.table.spectra import ordered_axis


def test_an_ellipse_is_at_the_stated_mahalanobis_radius():
    points = gaussian_classes(0, 12, 2)[0]
    centre, lengths, angle = ellipse_of(points)
    turns = np.linspace(0, 6, 7)
    outline = (lengths[0] * np.cos(turns) + 1j * lengths[1] * np.sin(turns)) / 2 * np.exp(1j * np.radians(angle))
    gaps = centre + np.column_stack([outline.real, outline.imag]) - points.mean(axis=0)
    assert_allclose(np.sum(gaps @ np.linalg.inv(np.cov(points.T)) * gaps, axis=1), 2 * stats.f.ppf(0.95, 2, 11))


def test_decision_regions_are_the_classifiers():
    model = eigenreport.fit(*gaussian_classes(1, 80, 2, 4), lda={"priors": {0: 5, 1: 1, 2: 1, 3: 2}})
    found = model.predict(np.random.default_rng(0).normal(size=(300, 2)) * 3)
    polygons = regions_in(99.0 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]), model.lda, [0, 1])
    for name, polygon in zip(model.classes, polygons, strict=True):
        assert list(Path(polygon).contains_points(found[["LD1", "LD2"]])) == list(found.predicted == name)


@pytest.mark.parametrize("seed", range(4))
def test_labels_avoid_each_other_and_the_arrows(seed):
    tips = np.random.default_rng(seed).normal([0.8, 0.2], [0.05, 0.4][seed % 2], (10, 2)).clip(-1.2, 1.2)
    axes = Figure((6.5, 4.5), layout="constrained").add_subplot(xlim=(-1.75, 1.75), ylim=(-1.3, 1.3))
    Labeller(axes).label_arrows(tips, [f"a_long_feature_name_{at}" for at in range(10)])
    boxes = [text.get_window_extent() for text in axes.texts]
    assert len(boxes) == 10 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    arrows = [Path(axes.transData.transform([(0, 0), tip])) for tip in tips]
    assert not any(arrow.intersects_bbox(box, filled=False) for arrow in arrows for box in boxes)


def test_many_classes_stay_distinct():
    assert len({(look.colour, look.marker) for look in looks_of([str(at) for at in range(110)], {}, False)}) == 110
    for start in (12, 30):
        names = distinctly_short([f"{'a' * start}{letter}{'b' * 30}" for letter in "XYZ"], 20)
        assert all(letter in name and len(name) <= 20 for letter, name in zip("XYZ", names, strict=True))


def test_a_font_is_found_for_other_scripts_or_one_warning_says_what_to_install(monkeypatch):
    spare = font_manager.findfont("STIXGeneral")  # comes with Matplotlib, and has characters that DejaVu lacks
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [spare])
    assert font_families("DejaVu Sans", ["\u2316"]) == (["DejaVu Sans", "STIXGeneral"], [])
    (warning,) = font_families("DejaVu Sans", ["山鸢尾", "变色"])[1]
    assert "fonts-noto-cjk" in warning


def test_a_fonts_name_may_hold_a_hyphen(monkeypatch):
    entry = font_manager.FontEntry(font_manager.findfont("STIXGeneral"), name="Serif-Pro 12")
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [entry, *font_manager.fontManager.ttflist])
    families, warnings = font_families("Serif-Pro 12", ["\u2316"])  # a character that only this font has
    assert (families, warnings, are_truetype(families)) == (["Serif-Pro 12", "DejaVu Sans"], [], True)


def test_a_confidence_ellipse_has_hotellings_radius():
    points = np.random.default_rng(0).normal(size=(9, 2)) * [3, 1]
    squared_radius = 2 * 8 / (9 * 7) * stats.f.ppf(0.95, 2, 7)
    assert_allclose(
        ellipse_of(points, "confidence")[1], 2 * np.sqrt(np.linalg.eigvalsh(np.cov(points.T))[::-1] * squared_radius)
    )


def test_long_names_wrap_and_keep_what_differs():
    names = [
        f"Bacteria;Firmicutes;Clostridia;{middle};uncultured_bacterium_of_the_gut" for middle in ("Blautia", "Dorea")
    ]
    one, other = wrapped(names, 26)
    assert "Blautia" in one.replace("\n", "") and "Dorea" in other.replace("\n", "")
    assert wrapped(["phosphatidylcholine diacyl C36:4"], 26) == ["phosphatidylcholine\ndiacyl C36:4"]


def test_numbered_features_are_a_spectrum_only_if_neighbours_vary_together():
    random, names = np.random.default_rng(0), [f"OTU{at + 1}" for at in range(60)]
    falling, smooth = (
        random.poisson(5000 * 0.9 ** np.arange(60), (30, 60)) * 1.0,
        random.normal(size=(30, 60)).cumsum(axis=1),
    )
    unkept = Namespace(rows=np.zeros(0))
    axes = [
        ordered_axis(Namespace(plan=Namespace(features=names), sample=Namespace(values=own, measured=unkept)))
        for own in (falling, smooth)
    ]
    assert axes[0] is None and list(axes[1]) == list(range(1, 61))
