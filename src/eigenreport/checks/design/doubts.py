"""Every doubt about a study, and those among them that come from its values."""

from collections.abc import Iterator
from itertools import compress
from typing import Any

import numpy as np

from eigenreport.checks.design.columns import column_doubts
from eigenreport.checks.design.doubt import Correction, Doubt
from eigenreport.checks.design.sampled_study import FOLLOWS, SampledStudy, effect_of
from eigenreport.checks.design.twins import twin_doubts
from eigenreport.checks.transforms import LOGS, SIZES
from eigenreport.design.design import is_constant_within, numbered
from eigenreport.design.linear_model import Anova, LinearModel, level_means
from eigenreport.methods.blocks import Array

FEWEST_FEATURES = 25  # in a few body measurements, size is the finding
FEWEST_LOGS = 8
FEWEST_VALUES = 20  # scores and genotypes have no depth
NORMALISING = (*SIZES, "clr", "snv", "msc", "centre_rows")
SPARSE = 0.1  # the share of zeros above which a log would bring the depth back
COMMON_OFFSET = 0.15  # the share of the variance within classes that rows' offsets have, if rows were loaded unequally


def doubts_about(study: SampledStudy) -> list[tuple[Doubt, Correction]]:
    """Find what else could set the classes apart, and for each doubt the correction that would allow for it."""
    doubts = list(column_doubts(study))
    groupings = [correction.groups for _, correction in doubts if correction.groups is not None]
    for doubt, correction in twin_doubts(study):  # unless a column names them
        if not any(is_constant_within(groups, np.asarray(correction.groups)) for groups in groupings):
            doubts.append((doubt, correction))
    return [*doubts, *total_doubts(study), *_gap_doubts(study), *_filter_doubts(study)]


def total_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """Raise a doubt if the rows' size differs by class and nothing normalises it: a total, or for logs a mean."""
    table, transforms = study.dataset.table.measured, set(study.dataset.plan.preparation.transforms)
    if len(table.features) < FEWEST_LOGS or transforms.intersection(NORMALISING):
        return
    values, codes = study.raw(table.features).values, study.design.codes
    if len(np.unique(values[:100, :1000])) <= FEWEST_VALUES:
        return
    has_log = bool(transforms.intersection(LOGS))
    if are_logs := not has_log and _are_logs(values, codes):
        sizes = np.mean(np.nan_to_num(values - np.nanmean(values, axis=0)), axis=1)
    else:
        sizes = np.nansum(values, axis=1)
        if len(table.features) < FEWEST_FEATURES or np.any(values < 0) or sizes.min() <= 0:
            return
    if np.ptp(sizes) < 0.01 * (np.nanmean(np.nanstd(values, axis=0)) if are_logs else sizes.mean()):
        return
    anova = Anova.of_factor(LinearModel.of(study.design), codes, (sizes if are_logs else np.log(sizes))[:, None])
    if anova.p_values(anova.f[0]) < FOLLOWS:
        means = level_means(sizes[:, None], numbered(codes)).ravel()
        extremes = [study.dataset.plan.classes[np.unique(codes)[at]] for at in (means.argmax(), means.argmin())]
        transform = [*(["centre_rows"] if are_logs else _normalisation(values, has_log)), *study.settings["transform"]]
        size = {"difference": np.ptp(means)} if are_logs else {"ratio": means.max() / means.min()}
        yield Doubt("totals", {"transform": transform}, classes=extremes, **size), Correction(transform=transform)


def _are_logs(values: Array, codes: Array) -> bool:
    """Logs scatter alike at very different levels. Among log-ratios, which have no level, a row moves as a whole."""
    levels = np.nanmean(values, axis=0)
    centred = np.nan_to_num(values - levels)
    residuals = centred - level_means(centred, numbered(codes))[numbered(codes)]
    low, typical, high = np.percentile(residuals.std(axis=0), [25, 50, 75])
    if high >= 2 * low or not np.any(values % 1 > 0):
        return False
    has_offsets = residuals.mean(axis=1).var() > COMMON_OFFSET * residuals.var()
    is_wide = values.shape[1] >= FEWEST_FEATURES
    if levels.std() > 2 * typical:
        return bool(is_wide or (has_offsets and levels.max() < 4 * levels.min()))  # a few lengths range more widely
    return bool(is_wide and has_offsets and np.any(values < 0))


def _normalisation(values: Array, has_log: bool) -> list[Any]:
    """The usual one for counts, or else for intensities."""
    is_sparse = np.mean(values == 0) > SPARSE or not np.all(values > 0, axis=0).any()
    if np.any(values % 1 > 0):
        return ["cpm" if np.mean(values == 0) > 0.5 else "pqn"]
    if is_sparse:
        return ["cpm"]
    return ["size_factors"] if has_log else ["size_factors", {"log2": {"offset": 1}}]


def _gap_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """Whatever fills the gaps marks their rows, and so marks a class that has more of them."""
    if not study.dataset.plan.preparation.imputes:
        return
    gaps, design = np.isnan(study.raw().values), study.design
    if gaps.any():
        models = LinearModel.of(design), LinearModel.of(design, [design.codes])
        if effect_of(gaps[:, gaps.any(axis=0)].astype(float), *models).p_value < FOLLOWS:
            yield Doubt("gaps", count=int(gaps.sum())), Correction(redraws_gaps=True)


def _filter_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """Features that are kept for being steady in one class differ in their spread, and so seem to in their means."""
    plan = study.dataset.plan
    if plan.left_out_by_class:
        values = study.raw(plan.left_out_by_class).values
        # Those that the stages might refuse stay out.
        is_usable = np.all(values > 0 if plan.preparation.transforms else ~np.isnan(values), axis=0)
        cure = {"rows": {"project": study.settings["filter"]["max_rsd"]["among"]}}
        yield Doubt("filter", cure), Correction(features=list(compress(plan.left_out_by_class, is_usable)))
