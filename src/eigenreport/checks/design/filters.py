"""A filter that has seen the label."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from eigenreport.checks.advice import as_typed
from eigenreport.checks.design.doubt import Doubt
from eigenreport.checks.design.sampled_study import SampledStudy


def filter_doubts(study: SampledStudy) -> Iterator[Doubt]:
    """Features that are kept for being steady in one class differ in their spread, and so seem to in their means."""
    plan = study.dataset.plan
    if not plan.left_out_by_class:
        return
    values = study.raw(plan.left_out_by_class).values
    # Those that the stages might refuse stay out.
    is_usable = np.all(values > 0 if plan.preparation.transforms else ~np.isnan(values), axis=0)
    among = study.settings["filter"]["max_rsd"]["among"]
    yield Doubt(
        "filter",
        "`filter.max_rsd` chose the features by their spread in only some of the fitted classes",
        "without that filter",
        f"{as_typed({'rows': {'project': among}})} if these are quality controls, or else remove that filter",
        features=list(compress(plan.left_out_by_class, is_usable)),
    )
