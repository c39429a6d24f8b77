"""A filter that has seen the label."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from eigenreport.checks.design.doubt import Correction, Doubt
from eigenreport.checks.design.sampled_study import SampledStudy


def filter_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """Features that are kept for being steady in one class differ in their spread, and so seem to in their means."""
    plan = study.dataset.plan
    if not plan.left_out_by_class:
        return
    values = study.raw(plan.left_out_by_class).values
    # Those that the stages might refuse stay out.
    is_usable = np.all(values > 0 if plan.preparation.transforms else ~np.isnan(values), axis=0)
    among = study.settings["filter"]["max_rsd"]["among"]
    features = list(compress(plan.left_out_by_class, is_usable))
    yield Doubt("filter", {"rows": {"project": among}}), Correction(features=features)
