"""Whether outliers hide each other: a robust screen of each class, held against the classical limits."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from eigenreport.dataset.plan import Sample
from eigenreport.design.design import Design
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.pca import Pca
from eigenreport.methods.robust import BULK, RobustDistances, has_spread, robust_distances
from eigenreport.statistics.pca.outliers import distances, outlier_limits

FEWEST_SPECIMENS = 15
MOST_CLASSES = 30  # each costs a fit of about 0.06 s
GAP = 1.5  # the ratio of the excesses at the two ends of a gap
FULLEST_GAP = 0.2  # the rows in a gap, for each row beyond it
BY_SPREAD = ("standard", "minmax")  # outliers inflate these scales, so that of the bulk takes their place
BY_CHANCE = 0.05


class Flagged(NamedTuple):
    """A row of pca/robust_outliers.tsv."""

    id: str
    label: str
    excess: float
    score_distance: float
    score_limit: float
    orthogonal_distance: float
    orthogonal_limit: float
    classical: str  # "beyond" or "within" the limits of T2 and Q
    apart: str  # "yes" or "no"


@dataclass(frozen=True)
class ClassScreen:
    """What the screen found in one class."""

    size: int
    flagged: list[Flagged]  # farthest first
    chance_of_hidden: float  # that so many specimens would stand apart, and be within the classical limits
    ignores_features: bool


@dataclass(frozen=True)
class Screen:
    """What the screen found in all classes, and what it left out."""

    classes: list[ClassScreen]
    has_labels: bool
    has_repeats: bool
    too_small: int  # this and the next two count the classes that were left out
    too_tied: int
    too_many: int
    skips_unlabelled: bool

    @property
    def flagged(self) -> list[Flagged]:
        """The rows beyond a robust limit, farthest first."""
        return sorted((row for one in self.classes for row in one.flagged), key=lambda row: -row.excess)

    @property
    def apart(self) -> list[Flagged]:
        """The rows far from the bulk, farthest first. The other flagged ones may be the tail of skewed features."""
        return [row for row in self.flagged if row.apart == "yes"]

    @property
    def hiding(self) -> list[Flagged]:
        """The rows that stand apart, in the classes where the classical limits miss more than chance explains."""
        classes = [one for one in self.classes if one.chance_of_hidden * len(self.classes) <= BY_CHANCE]
        return [row for one in classes for row in one.flagged if row.apart == "yes"]


def chance_rate(size: int) -> float:
    """Estimate the share of clean normal rows flagged in a class of this size, by benchmarks/robust_screen.py."""
    return 0.013 + 18 / size**2


def screen(sample: Sample, design: Design, pca: Pca, scaling: str, classes: list[str]) -> Screen:
    """Screen each class of the sample for outliers, or all rows if none has a label. `design` is the sample's."""
    t2, q = distances(pca, sample.values)
    limits = outlier_limits(pca, sample.of_rows)
    is_beyond = (t2 > limits.t2_limit) | (q > limits.q_limit)
    names = dict(enumerate(classes)) if design.is_labelled.any() else {UNLABELLED: ""}
    sizes = {code: len(np.unique(design.specimens[design.codes == code])) for code in names}
    large = sorted((code for code in names if sizes[code] >= FEWEST_SPECIMENS), key=lambda code: -sizes[code])
    scale = _bulk_scale(sample.values, pca.scale) if scaling in BY_SPREAD else pca.scale
    screens = []
    for code in large[:MOST_CLASSES]:
        members = np.flatnonzero(design.codes == code)
        values = sample.values[members] / scale
        is_used = has_spread(values)
        robust = robust_distances(values[:, is_used]) if is_used.any() else None
        if robust is None:
            continue
        is_apart = stand_apart(robust.excess)
        hidden = len(np.unique(design.specimens[members][is_apart & ~is_beyond[members]]))
        chance = float(scipy.stats.binom.sf(hidden - 1, sizes[code], chance_rate(sizes[code])))
        flagged = _flagged([sample.ids[at] for at in members], names[code], robust, is_beyond[members], is_apart)
        screens.append(ClassScreen(len(members), flagged, chance, not is_used.all()))
    has_labels = UNLABELLED not in names
    return Screen(
        screens,
        has_labels,
        design.has_repeats,
        too_small=len(names) - len(large),
        too_tied=len(large[:MOST_CLASSES]) - len(screens),
        too_many=len(large[MOST_CLASSES:]),
        skips_unlabelled=has_labels and not design.is_labelled.all(),
    )


def _bulk_scale(values: Array, usual: Array) -> Array:
    """Each feature's standard deviation (p,) as the bulk of the rows implies it; the `usual` scale if they all tie."""
    reach = np.quantile(np.abs(values - np.median(values, axis=0)), BULK, axis=0)
    return np.where(reach > 0, reach / scipy.stats.halfnorm.ppf(BULK), usual)


def stand_apart(excess: Array) -> Array:
    """Tell which rows (n,) lie beyond the emptiest gap above the limit. The tail of a skewed class seldom has one."""
    ascending = np.sort(excess)
    beyond = np.arange(1, int((1 - BULK) * len(excess)) + 1)[::-1]  # the rows that each cut would set apart
    cuts = ascending[-beyond]
    in_gap = len(excess) - beyond - np.searchsorted(ascending, cuts / GAP)
    fullness = np.where(cuts >= GAP, in_gap / beyond, np.inf)
    cut = cuts[fullness.argmin()] if fullness.min() <= FULLEST_GAP else np.inf
    return np.asarray(excess >= cut)


def _flagged(ids: list[str], label: str, robust: RobustDistances, is_beyond: Array, is_apart: Array) -> list[Flagged]:
    return [
        Flagged(
            ids[at],
            label,
            robust.excess[at],
            robust.score[at],
            robust.score_limit,
            robust.orthogonal[at],
            robust.orthogonal_limit,
            "beyond" if is_beyond[at] else "within",
            "yes" if is_apart[at] else "no",
        )
        for at in np.argsort(-robust.excess, kind="stable")
        if robust.excess[at] > 1
    ]
