"""Spectra as they were before the transforms: as little of them as a figure needs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenreport.methods.blocks import Array

POSITION = re.compile(r"(\D*?)(-?\d+(?:[.,]\d+)?)(\D*|\s*cm\W*1)")
FEWEST_POINTS = 20
GAP = 3  # times the usual step, where a region was cut out
CELLS_DRAWN, ROWS_DRAWN = 200_000, 150


def positions_in(names: Sequence[str]) -> Array | None:
    """Read each feature's position (p,) from its name. Returns None unless they run in order, in mostly even steps."""
    if len(names) < FEWEST_POINTS or not POSITION.fullmatch(names[0]):
        return None
    parts = [match.groups() for name in names if (match := POSITION.fullmatch(name))]
    if len(parts) < len(names) or len({(before, after) for before, _, after in parts}) > 1:
        return None
    axis = np.array([float(number.replace(",", ".")) for _, number, _ in parts])
    steps = np.diff(axis) * np.sign(axis[-1] - axis[0])
    return None if steps.min() <= 0 or np.mean(steps > GAP * np.median(steps)) > 0.1 else axis


@dataclass(frozen=True)
class Curves:
    """A few of the sampled rows, and the means of them all. Gaps are NaN, and take no part in the means."""

    rows: Array  # (m, p)
    codes: Array  # (m,)
    class_means: Array  # (K + 1, p), that of unlabelled rows last
    mean: Array  # (p,)


class CurveCollector:
    """Takes the sampled rows a block at a time, so that a wide table is never held whole."""

    def __init__(self, codes: Array, classes: int, features: int) -> None:
        self.codes, self.seen = codes, 0
        count = min(ROWS_DRAWN, max(1, CELLS_DRAWN // max(features, 1)))
        self.is_drawn = np.isin(np.arange(len(codes)), np.random.default_rng(0).permutation(len(codes))[:count])
        self.rows: list[Array] = []
        self.sums, self.counts = np.zeros((2, classes + 1, features))

    def add(self, values: Array) -> None:
        """Take in the next rows (m, p)."""
        where = slice(self.seen, self.seen + len(values))
        self.seen, codes = where.stop, self.codes[where]
        self.rows.append(values[self.is_drawn[where]])
        for code in np.unique(codes):
            own = values[codes == code]
            self.sums[code] += np.nansum(own, axis=0)
            self.counts[code] += np.count_nonzero(~np.isnan(own), axis=0)

    def curves(self) -> Curves:
        """Return the drawn rows and the means, once every row has been added."""
        with np.errstate(invalid="ignore"):  # no value to average
            means = self.sums / self.counts, self.sums.sum(axis=0) / self.counts.sum(axis=0)
        return Curves(np.concatenate(self.rows), self.codes[self.is_drawn], *means)
