"""Sequencing depth or dilution that differs by class, in a table that nothing normalises."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenreport.base.spelling import quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.design.doubt import Correction, Doubt
from eigenreport.checks.design.intraclass import intraclass_correlation
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.checks.transforms import LOGS, SIZES
from eigenreport.design.design import numbered
from eigenreport.methods.blocks import Array
from eigenreport.methods.effects import level_means

FEWEST_FEATURES = 25  # in a few body measurements, size is the finding
FEWEST_VALUES = 20  # scores and genotypes have no depth
NORMALISING = (*SIZES, "clr", "centre_rows", "snv", "msc")
UNEVEN = 0.1  # the p-value below which totals are said to differ
SPARSE = 0.1  # the share of zeros above which a log would bring the depth back


def total_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """If the table is wide and non-negative, and its rows' totals differ by class."""
    table, transforms = study.dataset.table.measured, study.dataset.plan.preparation.transforms
    if len(table.features) < FEWEST_FEATURES or set(transforms).intersection(NORMALISING):
        return
    lowest, _ = table.extremes()
    if np.any(lowest < 0):
        return
    values, codes = study.raw(table.features).values, study.design.codes
    totals = np.nansum(values, axis=1)
    if (
        totals.min() <= 0
        or np.ptp(totals) < 0.01 * totals.mean()
        or len(np.unique(values[:100, :1000])) <= FEWEST_VALUES
    ):
        return
    logs = np.log(totals)[:, None]
    if intraclass_correlation(logs, codes, study.design.factors).p_value >= UNEVEN:
        return
    means, classes = level_means(totals[:, None], numbered(codes)).ravel(), np.unique(codes)
    names = study.dataset.plan.classes
    extremes = [names[classes[at]] for at in (means.argmax(), means.argmin())]
    transform = [*_normalisation(values, bool(set(transforms).intersection(LOGS))), *study.settings["transform"]]
    doubt = Doubt("totals", {"transform": transform}, ratio=means.max() / means.min(), classes=extremes)
    yield doubt, Correction(transform=transform)


def normalisation_advice(study: SampledStudy) -> Iterator[Advice]:
    """The same, as a choice for the user."""
    for doubt, _ in total_doubts(study):
        largest, smallest = (quoted(name, doubt.classes) for name in doubt.classes)
        saw = (
            f"The row totals are {doubt.ratio:.3g} times as large in {largest} as in {smallest}. "
            "If that is sequencing depth or dilution, it must be taken out."
        )
        yield Advice(saw, doubt.cure, is_optional=True)


def _normalisation(values: Array, has_log: bool) -> list[Any]:
    """The usual one for counts, or else for intensities."""
    is_sparse = np.mean(values == 0) > SPARSE or not np.all(values > 0, axis=0).any()
    if np.any(values % 1 > 0):
        return ["cpm" if np.mean(values == 0) > 0.5 else "pqn"]
    if is_sparse:
        return ["cpm"]
    return ["size_factors"] if has_log else ["size_factors", {"log2": {"offset": 1}}]
