"""Choosing the peaks of a curve that are worth a label."""

import numpy as np
import scipy

from eigenreport.dataset.curves import GAP
from eigenreport.methods.blocks import Array

MOST_PEAKS = 8
LEAST_PROMINENCE = 0.05  # as a share of the curve's range
LEAST_EXTREME = 0.25  # as a share of the curve's largest value in size
LEAST_DISTANCE = 0.03  # as a share of the axis


def bands(axis: Array, spectrum: Array) -> tuple[Array, bool]:
    """Where the most prominent bands are, and whether they point up. In transmittance, they hang from the baseline."""
    low, baseline, high = np.nanpercentile(spectrum, [0, 50, 100])
    upwards = bool(2 * (high - baseline) >= baseline - low)
    peaks, prominences = _peaks(axis, spectrum if upwards else -spectrum)
    return _spaced(axis, peaks[np.argsort(-prominences, kind="stable")]), upwards


def extremes(axis: Array, curve: Array) -> Array:
    """Where the highest peaks above zero and the deepest troughs below it are."""
    peaks, troughs = _peaks(axis, curve)[0], _peaks(axis, -curve)[0]
    least = LEAST_EXTREME * np.abs(curve).max()
    peaks, troughs = peaks[curve[peaks] > least], troughs[curve[troughs] < -least]
    both = np.concatenate([_spaced(axis, own[np.argsort(-np.abs(curve[own]))]) for own in (peaks, troughs)])
    return both[np.argsort(-np.abs(curve[both]), kind="stable")][:MOST_PEAKS]


def _peaks(axis: Array, curve: Array) -> tuple[Array, Array]:
    """With their prominences. The edge of a region that was cut out is no peak."""
    steps = np.abs(np.diff(axis))
    least = LEAST_PROMINENCE * (np.nanmax(curve) - np.nanmin(curve))
    peaks, prominences = [], []
    for region in np.split(np.arange(len(axis)), np.flatnonzero(steps > GAP * np.median(steps)) + 1):
        known = region[np.isfinite(curve[region])]
        found, properties = scipy.signal.find_peaks(curve[known], prominence=least)
        peaks.append(known[found])
        prominences.append(properties["prominences"])
    return np.concatenate(peaks), np.concatenate(prominences)


def _spaced(axis: Array, best_first: Array) -> Array:
    """The first few, without those that crowd a better one."""
    chosen: list[int] = []
    left, least = best_first, LEAST_DISTANCE * np.ptp(axis)
    while left.size and len(chosen) < MOST_PEAKS:
        chosen.append(left[0])
        left = left[np.abs(axis[left] - axis[left[0]]) > least]
    return np.array(chosen, int)
