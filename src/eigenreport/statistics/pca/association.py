"""How strongly each component goes with the label or a metadata column."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from eigenreport.design.design import Design
from eigenreport.design.linear_model import Anova, LinearModel, as_columns, indicators
from eigenreport.design.specimens import NotApplicable, Specimens
from eigenreport.methods.blocks import Array


class Association(NamedTuple):
    """One column's link with each component."""

    kind: str
    r_squared: Array  # for each component
    p_values: Array


def association(scores: Array, cells: Array, design: Design, is_number: bool) -> Association | None:
    """Test each score against a column's `cells` (n,), as a slope or as levels. None if its levels are like ids.

    R² describes the rows. The p-values allow for the design, and are NaN where that leaves no test.
    """
    levels, codes = np.unique(cells, return_inverse=True)
    if len(levels) < 2 or (not is_number and len(levels) > len(codes) / 2):
        return None

    def term(codes: Array) -> Any:
        return as_columns([levels[codes]], len(codes)) if is_number else indicators([codes], len(codes))

    plain = Anova(LinearModel.of(Design(codes)), term(codes), scores)
    with np.errstate(invalid="ignore"):
        r_squared = plain.between_squares / (plain.between_squares + plain.within_squares)
    try:
        specimens = Specimens.of(replace(design, codes=codes), lambda: iter([(scores, codes)]))
        anova = specimens.anova(term(specimens.design.codes))
        p_values = anova.p_values(anova.f)
    except NotApplicable:
        p_values = np.full(scores.shape[1], np.nan)
    return Association("numbers" if is_number else "categories", r_squared, p_values)
