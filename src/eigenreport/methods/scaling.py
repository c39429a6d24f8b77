"""Column scalings, each a centre and a scale read off the summary."""

from dataclasses import dataclass

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.methods.summary import Summary

SCALINGS = ("none", "standard", "minmax", "pareto")


@dataclass(frozen=True)
class Scaler:
    """A centre (p,) and a scale (p,)."""

    method: str
    centre: Array
    scale: Array

    def apply(self, values: Array) -> Array:
        """Centre and scale `values` (n, p)."""
        return (values - self.centre) / self.scale


def fit_scaler(summary: Summary, method: str, is_indicator: Array | None = None) -> Scaler:
    """Find each feature's centre and scale under a `method`. A feature that does not vary keeps the scale 1.

    `is_indicator` (p,) marks the 0/1 features of categorical columns. `standard` divides each by the root of its share.
    """
    deviation = np.sqrt(summary.total_squares / summary.rows)
    centre = {"none": np.zeros_like(deviation), "minmax": summary.low}.get(method, summary.mean)
    scale = scale_of(method, summary.mean, deviation, summary.high - summary.low, is_indicator)
    return Scaler(method, centre, np.where(summary.varying, scale, 1.0))


def scale_of(method: str, mean: Array, deviation: Array, ranges: Array, is_indicator: Array | None) -> Array:
    """Return what the `method` divides each feature by (p,)."""
    if method == "standard" and is_indicator is not None:
        return np.where(is_indicator, np.sqrt(np.abs(mean)), deviation)
    scales = {"none": np.ones_like(deviation), "standard": deviation, "minmax": ranges, "pareto": np.sqrt(deviation)}
    return scales[method]
