"""How strongly each component goes with the label or a metadata column."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats

from eigenreport.design.anova import Anova, NotApplicable, Specimens, has_independent_rows, indicators
from eigenreport.design.design import Design, numbered
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares


class Association(NamedTuple):
    """One column's link with each component."""

    kind: str
    r_squared: Array  # for each component
    p_values: Array


def with_categories(scores: Array, categories: Array) -> Association | None:
    """Find each score's share of variance between the categories, by one-way ANOVA. None if they are like ids."""
    _, codes, counts = np.unique(categories, return_inverse=True, return_counts=True)
    if not 1 < len(counts) <= len(codes) / 2:  # more like ids than like categories
        return None
    centred = scores - scores.mean(axis=0)
    sums = np.column_stack([np.bincount(codes, column) for column in centred.T])
    return _tested("categories", (1 / counts) @ sums**2, centred, len(counts) - 1)


def with_numbers(scores: Array, numbers: Array) -> Association:
    """Find and test each score's squared correlation with the `numbers` (n,)."""
    centred, numbers = scores - scores.mean(axis=0), numbers - numbers.mean()
    return _tested("numbers", (numbers @ centred) ** 2 / (numbers @ numbers), centred, 1)


def under_design(association: Association, scores: Array, cells: Array, design: Design) -> Association:
    """Test an association anew under the design, with the column's `cells` (n,) in the place of the class.

    The p-values are NaN where the design leaves no test. R² still describes the rows.
    """
    levels, codes = np.unique(cells, return_inverse=True)
    design = replace(design, codes=codes)
    if has_independent_rows(design):
        return association
    untested = association._replace(p_values=np.full(scores.shape[1], np.nan))
    try:
        specimens = Specimens.of(design, lambda: iter([(scores, codes)]))
    except NotApplicable:
        return untested
    if association.kind == "numbers":
        numbers = levels[specimens.design.codes]
        term = sparse.csr_array((numbers - numbers.mean())[:, None])
    else:
        term = indicators([numbered(specimens.design.codes)], len(specimens))
    anova = Anova(specimens, term)
    if not anova.df_between or not anova.df_within:
        return untested
    between, within = anova.between_squares, anova.within_squares
    is_left = between + within > 1e-20 * column_squares(scores)
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = np.where(is_left, between / within * anova.df_within / anova.df_between, np.nan)
    return association._replace(p_values=stats.f.sf(statistic, anova.df_between, anova.df_within))


def _tested(kind: str, explained: Array, centred: Array, df: int) -> Association:
    rest = len(centred) - 1 - df
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.minimum(explained / column_squares(centred), 1)
        return Association(kind, share, stats.f.sf(share / (1 - share) * rest / df, df, rest))
