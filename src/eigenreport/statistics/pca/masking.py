"""Whether outliers hide each other: a robust screen of each class, held against the classical limits."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from eigenreport.base.spelling import plural
from eigenreport.checks.advice import as_typed
from eigenreport.dataset.plan import Sample
from eigenreport.design.design import Design
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.pca import Pca
from eigenreport.methods.robust import BULK, RobustDistances, has_spread, robust_distances
from eigenreport.statistics.pca.outliers import distances, outlier_limits

FEWEST_SPECIMENS = 15
SMALL_CLASS = 30
MOST_CLASSES = 30  # each costs a fit of about 0.06 s
GAP = 1.5  # the ratio of the excesses at the two ends of a gap
FULLEST_GAP = 0.2  # the rows in a gap, for each row beyond it
BY_SPREAD = ("standard", "minmax")  # outliers inflate these scales, so that of the bulk takes their place
BY_CHANCE = 0.05
IDS_NAMED = 25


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
    """What it found in all of them."""

    classes: list[ClassScreen]
    has_labels: bool
    reasons: list[str]  # why the other rows were not screened

    @property
    def flagged(self) -> list[Flagged]:
        """The rows beyond a robust limit, farthest first."""
        return sorted((row for one in self.classes for row in one.flagged), key=lambda row: -row.excess)

    @property
    def hiding(self) -> list[Flagged]:
        """The rows that stand apart, in the classes where the classical limits miss more than chance explains."""
        classes = [one for one in self.classes if one.chance_of_hidden * len(self.classes) <= BY_CHANCE]
        return [row for one in classes for row in one.flagged if row.apart == "yes"]


def chance_rate(size: int) -> float:
    """About the share of clean normal rows that is flagged in a class of this size, by benchmarks/robust_screen.py."""
    return 0.013 + 18 / size**2


def screen(sample: Sample, design: Design, pca: Pca, scaling: str, classes: list[str]) -> Screen:
    """Each class of the sample, or all its rows if none has a label. `design` is that of the sample."""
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
    units = "groups" if design.has_repeats else "rows"
    left_out = {
        f"fewer than {FEWEST_SPECIMENS} {units}": len(names) - len(large),
        "too many tied values": len(large[:MOST_CLASSES]) - len(screens),
        f"no place among the {MOST_CLASSES} largest": len(large[MOST_CLASSES:]),
    }
    reasons = [
        f"{plural(count, 'class', 'classes') if has_labels else 'a table'} with {reason}"
        for reason, count in left_out.items()
        if count
    ]
    if has_labels and not design.is_labelled.all():
        reasons.append("the rows without a label")
    return Screen(screens, has_labels, reasons)


def _bulk_scale(values: Array, usual: Array) -> Array:
    """Each feature's standard deviation (p,) as the bulk of the rows implies it; the `usual` scale if they all tie."""
    reach = np.quantile(np.abs(values - np.median(values, axis=0)), BULK, axis=0)
    return np.where(reach > 0, reach / scipy.stats.halfnorm.ppf(BULK), usual)


def stand_apart(excess: Array) -> Array:
    """Which rows (n,) lie beyond the emptiest gap above the limit. The tail of a skewed class seldom has one."""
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


def answer(result: Screen, sample: Sample) -> dict[str, str]:
    """The page's `sentence`, and the `remark` on what was left out."""
    left_out = "; ".join(result.reasons)
    if not result.classes:
        return {"sentence": f"The robust screen for outliers that hide each other leaves out {left_out}.", "remark": ""}
    missed = sum(row.classical == "within" for row in result.flagged)
    expected = sum(one.size * chance_rate(one.size) for one in result.classes)
    verdict = (
        "Outliers may hide each other" if result.hiding else "There is no clear sign that outliers hide each other"
    )
    sentence = (
        f"{verdict}: a robust screen{' within classes' if result.has_labels else ''} flags "
        f"{len(result.flagged):,} of {sum(one.size for one in result.classes):,} rows, where normal data would give "
        f"about {expected:.{0 if expected >= 0.95 else 1}f}"
        + (f", and the classical limits miss {missed or 'none'} of them." if result.flagged else ".")
    )
    if missed > expected and not result.hiding:
        sentence += " Too few of those stand apart from the rest to count as a cluster; skewed features do this too."
    remarks = [f"The screen leaves out {left_out}." if left_out else ""]
    if any(one.size < SMALL_CLASS for one in result.classes):
        remarks.append(f"With fewer than {SMALL_CLASS} rows to a fit, it flags more by chance and is only a guide.")
    if any(one.ignores_features for one in result.classes):
        scope = "a class's rows" if result.has_labels else "the rows"
        remarks.append(f"It ignores features in which most of {scope} have one value.")
    return {"sentence": sentence, "remark": " ".join(filter(None, [*remarks, sample.note]))}


def masking_warnings(result: Screen, sample: Sample, id_column: str = "id") -> list[str]:
    """None, unless outliers hide each other. `id_column` is the one by which `rows.drop` knows the ids."""
    if not result.hiding:
        return []
    missed = sum(row.classical == "within" for row in result.hiding)
    hiding_ids = {row.id for row in result.hiding}
    ids = [name for name in sample.ids if name in hiding_ids]
    saw = (
        f"{plural(len(result.hiding), 'row' if sample.is_whole else 'sampled row')} stand apart from the bulk of "
        f"{'their class' if result.has_labels else 'the table'}, and the limits of T² and Q miss {missed:,} of them; "
        "see pca/robust_outliers.tsv. They may be faulty, or a kind of their own."
    )
    if not sample.is_whole or len(ids) > len(result.hiding):  # ids would take too few rows, or too many
        return [f"{saw} To set such rows aside, name what they have in common under `rows.drop`."]
    if len(ids) > IDS_NAMED:
        return [f"{saw} To set them aside, list those marked `apart` under `rows.drop: {{{id_column}: [...]}}`."]
    return [f"{saw} To set them aside, add {as_typed({'rows': {'drop': {id_column: ids}}})}."]
