"""A paired design whose subjects hide the effect."""

from collections.abc import Iterator

import numpy as np

from eigenreport.base.spelling import percent, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.design.doubt import removing
from eigenreport.checks.design.intraclass import as_ranks, intraclass_correlation
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.design.design import is_constant_within

HIDING = 0.5  # the intraclass correlation from which subjects outweigh all else


def pairing_advice(study: SampledStudy) -> Iterator[Advice]:
    """Groups that each hold several classes, and differ far more than their own rows do."""
    design = study.design
    if design.groups is None or np.mean(design.is_in_mixed_group) < 0.9:
        return
    if any(is_constant_within(design.groups, levels) for levels in design.blocks.values()):
        return
    alike, name = (
        intraclass_correlation(as_ranks(study.values), design.groups, [design.codes]),
        study.part.keys["group"],
    )
    if alike.is_beyond_chance and alike.correlation >= HIDING:
        saw = (
            f"The design is paired, and {quoted(name)} accounts for {percent(alike.correlation, 0)} of the variation "
            "within classes, which may hide their difference."
        )
        yield Advice(saw, {"transform": removing(name, study.settings["transform"])}, is_optional=True)
