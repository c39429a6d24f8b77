"""Curves over an ordered axis, and their peaks."""

from types import SimpleNamespace as Namespace

import numpy as np
import pandas as pd
from drawing import canvas_of, with_table
from numpy.testing import assert_allclose

from eigenreport.figures.table import spectra
from eigenreport.figures.table.spectra import bands, ordered_axis

WAVENUMBERS = np.arange(1800, 1000, -4)


def two_bands():
    return np.exp(-(((WAVENUMBERS - 1652) / 20) ** 2)) + 0.6 * np.exp(-(((WAVENUMBERS - 1240) / 30) ** 2))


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
