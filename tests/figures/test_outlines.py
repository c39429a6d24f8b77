"""The classes' ellipses."""

import numpy as np
import oracle
from helpers import findings_of, gaussian_classes
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats

from eigenreport.config.checking import checked_settings
from eigenreport.figures.layout.canvas import Canvas
from eigenreport.figures.marks.outlines import draw_classes, ellipse_of

SETTINGS = checked_settings(oracle.SETTINGS)


def test_an_ellipse_is_at_the_stated_mahalanobis_radius():
    points = gaussian_classes(0, 12, 2)[0]
    centre, lengths, angle = ellipse_of(points)
    turns = np.linspace(0, 6, 7)
    outline = (lengths[0] * np.cos(turns) + 1j * lengths[1] * np.sin(turns)) / 2 * np.exp(1j * np.radians(angle))
    gaps = centre + np.column_stack([outline.real, outline.imag]) - points.mean(axis=0)
    assert_allclose(np.sum(gaps @ np.linalg.inv(np.cov(points.T)) * gaps, axis=1), 2 * stats.f.ppf(0.95, 2, 11))


def test_a_confidence_ellipse_has_hotellings_radius():
    points = np.random.default_rng(0).normal(size=(9, 2)) * [3, 1]
    squared_radius = 2 * 8 / (9 * 7) * stats.f.ppf(0.95, 2, 7)
    assert_allclose(
        ellipse_of(points, "confidence")[1], 2 * np.sqrt(np.linalg.eigvalsh(np.cov(points.T))[::-1] * squared_radius)
    )


def test_an_ellipse_that_would_only_tint_the_frame_is_left_out(study):
    points, axes = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]]), Figure().add_subplot()
    note = " ".join(draw_classes(axes, points, np.zeros(4, int), Canvas(findings_of(study), SETTINGS["figures"])))
    assert not axes.patches and "No ellipse is drawn for 'ash'" in note and "Ellipses are" not in note


def test_the_ellipse_of_four_rows_leaves_the_frame_to_the_points(study):
    points = np.vstack([gaussian_classes(0, 30, 2, 1)[0], [[-4, -0.3], [4, -0.3], [4, 0.3], [-4, 0.3]]])
    axes = Figure().add_subplot()
    axes.plot(*points.T, "o")
    note = " ".join(
        draw_classes(axes, points, np.repeat([0, 1], [30, 4]), Canvas(findings_of(study), SETTINGS["figures"]))
    )
    assert len(axes.patches) == 2 and "run out of" in note
    assert np.ptp(axes.get_xlim()) < 1.8 * np.ptp(points[:, 0])
