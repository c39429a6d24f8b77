"""Batches, plates and days whose effect could pass for that of the classes."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

from eigenreport.base.spelling import listing, quoted
from eigenreport.checks.design.doubt import Correction, Doubt, removing
from eigenreport.checks.design.intraclass import as_ranks, intraclass_correlation
from eigenreport.checks.design.sampled_study import BATCH, ORDER, SampledStudy
from eigenreport.design.design import is_constant_within
from eigenreport.design.shuffles import Shuffles
from eigenreport.methods.blocks import Array

PURE = 0.95
LEVELS_PER_CLASS, ROWS_PER_LEVEL = 3, 2.5
UNEVEN = 0.1  # the p-value below which a column is said to follow the label
MOST_BATCH_COLUMNS = 5
ANOTHER_LABEL = re.compile(r"class|group|label|type|code|name|factor|characteristics|title|description", re.IGNORECASE)


def _possible_batches(study: SampledStudy) -> Iterator[tuple[str, Array, pd.DataFrame]]:
    """Each column with a few levels that is no other label: its name, its cells, and its counts by level and class."""
    labels = np.array(study.dataset.plan.classes, object)[study.design.codes]
    for name, cells in study.columns.items():
        if name in study.part.keys.values() or (ANOTHER_LABEL.search(name) and not BATCH.search(name)):
            continue
        if not 1 < len(set(cells)) <= len(cells) / ROWS_PER_LEVEL:
            continue
        counts = pd.crosstab(cells, labels)
        usual_labels = counts.idxmax(axis=1).items()
        if not all(label.casefold() in str(cell).casefold() and len(label) > 2 for cell, label in usual_labels):
            yield name, cells, counts


def _follows_the_label(counts: pd.DataFrame) -> bool:
    return bool(scipy.stats.chi2_contingency(counts, correction=False).pvalue < UNEVEN)


def _can_be_told_from_the_label(study: SampledStudy, name: str, cells: Array) -> bool:
    return not Shuffles.of(study.design.blocked_by(name, cells)).are_too_few


def batch_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """Of columns that mostly follow the label. One that is not named like a batch must show an effect of its own."""
    design, doubts = study.design, []
    for name, cells, counts in _possible_batches(study):
        is_allowed_for = any(is_constant_within(cells, levels) for levels in design.factors)
        if is_allowed_for or not _follows_the_label(counts) or not _can_be_told_from_the_label(study, name, cells):
            continue
        if BATCH.search(name) or intraclass_correlation(as_ranks(study.values), cells, [design.codes]).is_beyond_chance:
            cure = {"transform": removing(name, study.settings["transform"])}
            doubts.append((Doubt("batch", cure, name), Correction(blocks={name: cells})))
    doubts.sort(key=lambda pair: not BATCH.search(pair[0].column))
    yield from doubts[:MOST_BATCH_COLUMNS]


def batch_warnings(study: SampledStudy) -> Iterator[str]:
    """Of what no correction can tell from the label."""
    coinciding = []
    for name, cells, counts in _possible_batches(study):
        # A rare class must have levels of its own too, or a large one would make any column look pure.
        in_own_levels = counts.where(counts.div(counts.sum(axis=1), axis=0) > 0.5).sum()
        is_pure = (in_own_levels / counts.sum()).min() >= PURE
        if BATCH.search(name):
            if is_pure or (_follows_the_label(counts) and not _can_be_told_from_the_label(study, name, cells)):
                coinciding.append(name)
        elif is_pure and len(counts) <= LEVELS_PER_CLASS * counts.shape[1]:
            coinciding.append(name)
    if coinciding:
        yield (
            f"The label coincides with {listing(coinciding)}. If that is a batch, a day or a site, then what separates "
            "the classes may be its effect, and no analysis of these rows can tell."
        )
    for name, cells in study.columns.items():
        if ORDER.search(name) and name not in coinciding and _runs_class_by_class(cells, study.design.codes):
            yield (
                f"By {quoted(name)}, the classes were run one after the other. What separates them may be a drift "
                "over time, and no analysis of these rows can tell."
            )


def _runs_class_by_class(cells: Array, codes: Array) -> bool:
    """Whether, in the order of these numbers or ISO dates, the class changes hardly more often than it must."""
    times = pd.to_numeric(pd.Series(cells), errors="coerce")
    if times.isna().any():
        times = pd.to_datetime(pd.Series(cells), errors="coerce", format="ISO8601", utc=True)
    if times.isna().any() or 2 * times.nunique() < len(times):
        return False
    changes = np.count_nonzero(np.diff(codes[times.argsort(kind="stable")]))
    by_chance = len(codes) * (1 - np.sum((np.bincount(codes) / len(codes)) ** 2))
    return bool(changes < 2 * len(np.unique(codes)) and changes <= by_chance / 4)
