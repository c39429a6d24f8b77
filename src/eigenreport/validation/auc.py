"""The ROC curve, the area under it, and DeLong's interval. benchmarks/auc_coverage.py measures where that holds."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import scipy

from eigenreport.design.design import Design
from eigenreport.methods.blocks import Array
from eigenreport.validation.accuracy import CONFIDENCE

AUC_CELLS = 1_000_000  # of log-odds; the AUC of more is taken from some of the rows
# The limits beyond which simulated intervals cover too seldom. A unit is a row, or a class's rows in one group.
FEWEST_UNITS = 20  # in each class
UNITS_PER_FEATURE = 10
ROWS_PER_REMOVED_LEVEL = 10
DEVIATIONS_ABOVE_CHANCE = 3
FEWEST_MISPLACED = 2  # the smaller class's units, times 1 - AUC


def log_odds(log_joint: Array) -> Array:
    """Give the log-odds (n, K) of each class against the rest. Unlike posteriors, they do not round to 0 or 1."""
    ahead, behind = np.full((2, *log_joint.shape), -np.inf)
    ahead[:, 1:] = np.logaddexp.accumulate(log_joint[:, :-1], axis=1)
    behind[:, :-1] = np.logaddexp.accumulate(log_joint[:, :0:-1], axis=1)[:, ::-1]
    return log_joint - np.logaddexp(ahead, behind)


def has_trained_class(odds: Array, codes: Array) -> Array:
    """Mark the rows (n,) whose fold trained on their class. The others say nothing of how classes are ranked."""
    return odds[np.arange(len(codes)), codes] > -np.inf


def roc_curve(odds: Array, is_member: Array) -> tuple[Array, Array]:
    """Give the false and true positive rates, from (0, 0) to (1, 1), as the threshold on `odds` (n,) falls."""
    _, ranks = np.unique(-odds, return_inverse=True)
    others, members = (np.append(0, np.bincount(ranks, own).cumsum()) for own in (~is_member, is_member))
    return others / others[-1], members / members[-1]


def auc(odds: Array, is_positive: Array) -> float:
    """Give the area under the ROC curve of `odds` (n,), or NaN if either side has no row. A tie counts half."""
    negatives, positives = np.sort(odds[~is_positive]), np.sort(odds[is_positive])
    if not (negatives.size and positives.size):
        return np.nan
    below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(below.sum() / (2 * negatives.size * positives.size))


def areas_under_roc(odds: Array, codes: Array) -> Array:
    """Give each class's AUC (K,) against the rest, from the log-odds (n, K)."""
    return np.array([auc(odds[:, code], codes == code) for code in range(odds.shape[1])])


def auc_deviation_by_chance(members: Array, others: Array) -> Array:
    """Give Mann and Whitney's standard deviation of the AUC between so many independent units that do not differ."""
    return np.sqrt((members + others + 1) / (12.0 * members * others))


@dataclass(frozen=True)
class AucInterval:
    """The two ends of a 95% interval for the AUC, or else the obstacle to one."""

    ends: Array = field(default_factory=lambda: np.zeros(0))
    obstacle: Literal["", "units", "features", "levels", "near_chance", "near_one", "doubt"] = ""
    units: int = 0  # those of the smaller class if they are too few, and otherwise of both
    features: int = 0
    has_repeats: bool = False


def auc_interval(odds: Array, design: Design, features: int) -> AucInterval:
    """Find the interval from the second class's held-out log-odds (n,), by an LDA of so many `features`."""
    units = design.specimen_counts(2)
    if units.min() < FEWEST_UNITS:
        return AucInterval(obstacle="units", units=int(units.min()))
    if units.sum() < UNITS_PER_FEATURE * features:
        return AucInterval(obstacle="features", units=units.sum(), features=features, has_repeats=design.has_repeats)
    if design.groups is None and len(design.codes) < ROWS_PER_REMOVED_LEVEL * design.freedom_removed:
        return AucInterval(obstacle="levels")
    area, variance = auc_and_variance(odds, design.codes == 1, design.groups)
    if area < 0.5 + DEVIATIONS_ABOVE_CHANCE * auc_deviation_by_chance(*units):
        return AucInterval(obstacle="near_chance")
    if (1 - area) * units.min() < FEWEST_MISPLACED:
        return AucInterval(obstacle="near_one")
    reach = scipy.special.ndtri((1 + CONFIDENCE) / 2) * np.sqrt(variance)
    return AucInterval(np.clip([area - reach, area + reach], 0, 1))


def auc_and_variance(odds: Array, is_positive: Array, groups: Array | None = None) -> tuple[float, float]:
    """Return the AUC, and its variance by Obuchowski's (1997) formula, which is DeLong's if each row is a group."""
    groups = np.arange(len(odds)) if groups is None else groups
    placements = _placements(odds, is_positive)
    area = auc(odds, is_positive)
    variance, deviations = 0.0, []
    for is_member in (is_positive, ~is_positive):
        deviation_of_group = np.bincount(groups, is_member * (placements - area)) / is_member.sum()
        holding = np.count_nonzero(np.bincount(groups, is_member))
        variance += holding / (holding - 1) * np.sum(deviation_of_group**2)
        deviations.append(deviation_of_group)
    count = np.count_nonzero(np.bincount(groups))
    variance += 2 * count / (count - 1) * np.dot(*deviations)
    return area, max(float(variance), 0.0)


def _placements(odds: Array, is_positive: Array) -> Array:
    """For each row, the share of the other class against which it is ranked rightly. A tie counts half."""
    ranks = np.unique(odds, return_inverse=True)[1]
    positives = np.bincount(ranks, is_positive) / np.sum(is_positive)
    negatives = np.bincount(ranks, ~is_positive) / np.sum(~is_positive)
    negatives_below = negatives.cumsum() - negatives / 2
    positives_above = 1 - positives.cumsum() + positives / 2
    return np.where(is_positive, negatives_below[ranks], positives_above[ranks])
