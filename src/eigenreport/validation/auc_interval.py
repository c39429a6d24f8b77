"""DeLong's interval for the held-out AUC of two classes. benchmarks/auc_coverage.py measures where it holds."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from eigenreport.base.spelling import plural
from eigenreport.design.design import Design
from eigenreport.methods.blocks import Array
from eigenreport.validation.accuracy import CONFIDENCE, auc_deviation_by_chance

# The limits beyond which simulated intervals cover too seldom. A unit is a row, or a class's rows in one group.
FEWEST_UNITS = 20  # in each class
UNITS_PER_FEATURE = 10
ROWS_PER_REMOVED_LEVEL = 10
DEVIATIONS_ABOVE_CHANCE = 3
FEWEST_MISPLACED = 2  # the smaller class's units, times 1 - AUC


@dataclass(frozen=True)
class AucInterval:
    """Its two ends, or else the reason why there are none."""

    ends: Array = field(default_factory=lambda: np.zeros(0))
    why_absent: str = ""


def auc_interval(odds: Array, design: Design, features: int) -> AucInterval:
    """From the held-out log-odds (n,) of the second class, by an LDA that had so many `features` to learn from."""
    reason = _why_design_forbids(design, features)
    if reason:
        return AucInterval(why_absent=reason)
    auc, variance = auc_and_variance(odds, design.codes == 1, design.groups)
    reason = _why_auc_forbids(auc, design.specimen_counts(2))
    if reason:
        return AucInterval(why_absent=reason)
    reach = scipy.special.ndtri((1 + CONFIDENCE) / 2) * np.sqrt(variance)
    return AucInterval(np.clip([auc - reach, auc + reach], 0, 1))


def auc_and_variance(odds: Array, is_positive: Array, groups: Array | None = None) -> tuple[float, float]:
    """By Obuchowski's (1997) formula for groups, which is DeLong's if each row is a group."""
    groups = np.arange(len(odds)) if groups is None else groups
    placements = _placements(odds, is_positive)
    auc = float(placements[is_positive].mean())
    variance, deviations = 0.0, []
    for is_member in (is_positive, ~is_positive):
        deviation_of_group = np.bincount(groups, is_member * (placements - auc)) / is_member.sum()
        holding = np.count_nonzero(np.bincount(groups, is_member))
        variance += holding / (holding - 1) * np.sum(deviation_of_group**2)
        deviations.append(deviation_of_group)
    count = np.count_nonzero(np.bincount(groups))
    variance += 2 * count / (count - 1) * np.dot(*deviations)
    return auc, max(float(variance), 0.0)


def _placements(odds: Array, is_positive: Array) -> Array:
    """For each row, the share of the other class against which it is ranked rightly. A tie counts half."""
    ranks = np.unique(odds, return_inverse=True)[1]
    positives = np.bincount(ranks, is_positive) / np.sum(is_positive)
    negatives = np.bincount(ranks, ~is_positive) / np.sum(~is_positive)
    negatives_below = negatives.cumsum() - negatives / 2
    positives_above = 1 - positives.cumsum() + positives / 2
    return np.where(is_positive, negatives_below[ranks], positives_above[ranks])


def _why_design_forbids(design: Design, features: int) -> str:
    units = design.specimen_counts(2)
    if units.min() < FEWEST_UNITS:
        unit = "row" if design.groups is None else "group"
        return f"it needs {FEWEST_UNITS} {unit}s in each class, and one has {units.min()}"
    if units.sum() < UNITS_PER_FEATURE * features:
        repeats = ", counting a class's rows in one group once" if design.has_repeats else ""
        return (
            f"it needs {UNITS_PER_FEATURE} rows for each feature, and there are {units.sum():,} for "
            f"{plural(features, 'feature')}{repeats}"
        )
    if design.groups is None and len(design.codes) < ROWS_PER_REMOVED_LEVEL * design.freedom_removed:
        return "rows in one small level of `remove` are not independent, so name that column in `validation.group`"
    return ""


def _why_auc_forbids(auc: float, units: Array) -> str:
    if auc < 0.5 + DEVIATIONS_ABOVE_CHANCE * auc_deviation_by_chance(*units):
        return "for a table of this size it is not far enough above 0.5, and DeLong's would be too narrow"
    if (1 - auc) * units.min() < FEWEST_MISPLACED:
        return "too few rows are ranked wrongly to tell how much it varies"
    return ""
