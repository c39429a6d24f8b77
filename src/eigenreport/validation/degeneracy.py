"""What to tell the user when the within-class scatter is singular or nearly so."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from eigenreport.base.spelling import listing, percent, plural
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.pipeline.folds import Folds
from eigenreport.pipeline.training import Recipe

# Features for each row beyond one per class. At a half, the inverse of S_W is already twice too large on average.
CROWDED = 0.5
TIED = 1e-5  # eigenvalues that differ by a smaller share have no order


def lda_warnings(lda: Lda, features: Sequence[str], setting: str | float, removed: int = 0) -> list[str]:
    """Of a fit to `features`, whose `lda.shrinkage` was `setting`. `remove` took `removed` degrees of freedom."""
    if lda.why_absent:
        return [f"There is no LDA: {lda.why_absent}."] if lda.counts.any() else []
    warnings = _rank_warnings(lda)
    room = f"{plural(len(features), 'feature')} and {lda.degrees_of_freedom:,} rows beyond one per class"
    room += f", of which `remove` uses up {removed:,}" if removed else ""
    if setting == "auto" and lda.shrinkage:
        where = "" if len(features) > lda.degrees_of_freedom else " in an inner fold of `auto`, which has fewer rows"
        warnings.append(
            f"With {room}, the within-class scatter is singular{where}. The LDA uses Ledoit-Wolf shrinkage of "
            f"{lda.shrinkage:.4f}: {percent(lda.shrinkage)} of each within-class correlation is removed."
        )
    if setting != "ledoit-wolf" and _is_crowded(lda, removed):
        warnings.append(
            f"With {room}, the within-class scatter is poorly estimated, and the LDA is not shrunk. "
            "New rows may be classified better with `lda.shrinkage: ledoit-wolf`."
        )
    if lent := listing(compress(features, lda.whitening.lent)):
        warnings.append(
            f"Constant within every class: {lent}. With few rows that happens by chance, so each is given the other "
            "features' typical spread. If it is a leak of the label, add it to `ignore`."
        )
    between = lda.counts @ (lda.offsets / lda.whitening.scale) ** 2  # as a multiple of the within-class scatter
    if nearly := listing(compress(features, (between > 1e8) & ~lda.whitening.flat)):
        warnings.append(f"Almost constant within every class: {nearly}. Check that it is not a leak of the label.")
    if not lda.infinite.any():
        return warnings
    weights = np.abs(lda.coefficients[:, lda.infinite] * lda.whitening.scale[:, None]).max(axis=1)
    involved = weights > 1e-6 * weights.max()
    alone, together = involved & lda.whitening.flat, involved & ~lda.whitening.flat
    leak = "a perfect separator, with an infinite eigenvalue, and possibly a leak of the label"
    if alone.any():
        names = listing(compress(features, alone))
        warnings.append(f"Constant within every class: {names}. That is {leak}. If so, add it to `ignore`.")
    if together.any() and lda.whitening.rank >= lda.degrees_of_freedom - removed:
        warnings.append(
            f"With {room}, any labelling can be separated perfectly, so the infinite eigenvalues mean "
            "nothing. Set `lda.shrinkage` to a number above 0, or use fewer features."
        )
    elif together.any():
        names = listing(compress(features, together))
        warnings.append(
            f"A combination of {names} is constant within every class. That is {leak}. "
            "If so, add one of them to `ignore`."
        )
    return warnings


def _rank_warnings(lda: Lda) -> list[str]:
    axes, rank = len(lda.eigenvalues), lda.classifying_axes
    if lda.rank > axes:
        return [
            f"`lda.rank` is {lda.rank:,}, but the LDA has only {plural(axes, 'discriminant')}, so it leaves none out."
        ]
    if lda.is_truncated and lda.eigenvalues[rank] >= (1 - TIED) * lda.eigenvalues[rank - 1]:
        return [
            f"LD{rank} and LD{rank + 1} separate the classes equally well, so it is arbitrary which of them "
            f"`lda.rank: {rank}` keeps. Choose another rank."
        ]
    return []


def _is_crowded(lda: Lda, removed: int) -> bool:
    """Whether shrinkage is missed. One feature has no correlation to shrink; infinite axes get other warnings."""
    if lda.shrinkage or lda.infinite.any():
        return False
    return lda.whitening.rank > max(1, CROWDED * (lda.degrees_of_freedom - removed))


def fold_warnings(lda: Lda, features: int, recipe: Recipe, folds: Folds, codes: Array) -> list[str]:
    """A warning if folds shrink while `lda`, the fit to all rows of this many varying `features`, does not."""
    if recipe.shrinkage != "auto" or lda.shrinkage or recipe.tunes:  # `auto` allows for the smaller folds
        return []
    freedom = folds.least_freedom(codes)
    if freedom is None or not freedom < features <= lda.degrees_of_freedom:
        return []
    return [
        f"A fold has as few as {plural(freedom, 'row')} beyond one per class for {plural(features, 'feature')}. Such "
        "folds are shrunk, but the fit to all rows is not, so it may be less accurate than they show. Set "
        "`lda.shrinkage: ledoit-wolf` to shrink both."
    ]
