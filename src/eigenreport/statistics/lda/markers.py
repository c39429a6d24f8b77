"""Which features are markers: their tests must hold without the normal law, and under every doubt."""

import numpy as np
import pandas as pd

from eigenreport.checks.design.doubts import doubts_about
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.design.linear_model import benjamini_hochberg, f_ratio
from eigenreport.design.shuffles import share_as_large
from eigenreport.design.units import Units
from eigenreport.methods.blocks import Array

# With fewer arrangements, those that resemble the true labels would hide even the clearest marker.
FEWEST_ARRANGEMENTS = 100
FEWEST_SHUFFLES, MOST_SHUFFLES, POOLED_VALUES = 199, 999, 4_000_000


def q_values(f: Array, adjusted: Array, study: SampledStudy) -> tuple[Array, int, list[str]]:
    """Give each feature's largest adjusted p (p,), the shuffles that were made, and the doubts that were weighed.

    `f` and `adjusted` are from the F tests of the whole table, under the stated design.
    """
    validation, doubts = study.settings["validation"], []
    p_values, shuffles = _by_shuffles(f, study)
    tests = [adjusted, benjamini_hochberg(np.where(np.isnan(adjusted), np.nan, p_values))]
    for doubt, correction in doubts_about(study):
        rows = None if doubt.name in validation.get("dismiss", []) else study.corrected_rows(correction)
        if rows is not None and (anova := Units(rows.values, correction.applied_to(study.design)).anova).has_test:
            # A feature that the doubt explains wholly has no test left, and is no marker.
            by_name = pd.Series(benjamini_hochberg(anova.p_values(anova.f)), rows.features).fillna(1)
            tests.append(by_name.reindex(study.dataset.plan.features).to_numpy())
            doubts.append(doubt.name)
    return np.where(np.isnan(adjusted), np.nan, np.fmax.reduce(tests)), shuffles, list(dict.fromkeys(doubts))


def _by_shuffles(f: Array, study: SampledStudy) -> tuple[Array, int]:
    """Each feature's p (p,) or NaN, and the shuffles made. Their F are pooled, so many features need fewer."""
    units = Units(study.values, study.design)
    if units.shuffles.arrangements < FEWEST_ARRANGEMENTS or not (units.anova.has_test and units.anova.is_varying.any()):
        return np.full(len(f), np.nan), 0
    count = int(np.clip(POOLED_VALUES // units.points.shape[1], FEWEST_SHUFFLES, MOST_SHUFFLES))
    degrees, seed = (units.anova.df_between, units.anova.df_within), study.settings["validation"]["seed"]
    shuffled = units.under_shuffles(
        units.standardized, lambda shares: f_ratio(shares, np.maximum(1 - shares, 0), *degrees), count, seed
    )
    # A large table's sample gives the law of F under shuffles, but its own F would have less power.
    observed = shuffled[0] if study.sample.is_whole else f
    return share_as_large(shuffled[:, units.anova.is_varying].ravel(), observed), len(shuffled) - 1
