"""How much more alike the rows of one level are than other factors explain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from eigenreport.design.design import numbered
from eigenreport.methods.blocks import Array
from eigenreport.methods.effects import Effects
from eigenreport.methods.linalg import smaller_product

FEATURES_USED = 500
BEYOND_CHANCE = 0.01


class IntraclassCorrelation(NamedTuple):
    """The outcome of an analysis of variance over all features."""

    correlation: float = 0.0  # intraclass
    p_value: float = 1.0

    @property
    def is_beyond_chance(self) -> bool:
        """Whether the levels clearly differ."""
        return self.p_value < BEYOND_CHANCE


def as_ranks(values: Array) -> Array:
    """Evenly spaced features of `values` (n, p), ranked, so that no feature or value dominates."""
    return pd.DataFrame(values[:, :: 1 + values.shape[1] // FEATURES_USED]).rank().to_numpy()


def intraclass_correlation(ranks: Array, levels: Array, after: Sequence[Array]) -> IntraclassCorrelation:
    """Of the rows of `ranks` (n, p) that share one of the `levels` (n,), `after` some other factors."""
    factors, levels = [numbered(factor) for factor in after], numbered(levels)
    without, with_levels = Effects(factors, len(ranks)), Effects([*factors, levels], len(ranks))
    df_between, df_within = with_levels.rank - without.rank, len(ranks) - with_levels.rank
    before = without.residuals(ranks)
    total, within = np.sum(before**2), np.sum(with_levels.residuals(ranks) ** 2)
    if df_between < 1 or df_within < 1 or total < 1e-9:
        return IntraclassCorrelation()
    ratio = ((total - within) / df_between) / max(within / df_within, 1e-12)
    # Satterthwaite's count of independent features.
    features = total**2 / np.sum(smaller_product(before) ** 2)
    p_value = scipy.special.fdtrc(features * df_between, features * df_within, ratio)
    correlation = (ratio - 1) / (ratio - 1 + len(ranks) / (levels.max() + 1))
    return IntraclassCorrelation(float(correlation), float(p_value))
