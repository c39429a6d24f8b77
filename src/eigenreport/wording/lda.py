"""Why there is no LDA, and the warnings about one whose within-class scatter is singular or nearly so."""

from collections.abc import Iterator, Sequence

from eigenreport.base.messages import Notice
from eigenreport.base.spelling import listing, percent, plural
from eigenreport.methods.lda import NEGLIGIBLE_PRIOR, Lda, NoLda
from eigenreport.validation.degeneracy import Degeneracy, find_degeneracy

WHY_NO_LDA = {
    NoLda.NO_LABELS: "no row has a label",
    NoLda.ONE_CLASS: "all labelled rows are in one class",
    NoLda.SINGLE_ROWS: "every class has one row, so there is no scatter within classes to compare with",
    NoLda.ONE_PRIOR: f"`lda.priors` leaves only one class with a prior above {NEGLIGIBLE_PRIOR:g}",
    NoLda.EQUAL_MEANS: "the class means are equal, so no direction separates them",
}


def no_lda(reason: NoLda) -> str:
    """Say that there is no LDA, and why."""
    return f"There is no LDA: {WHY_NO_LDA[reason]}."


def lda_warnings(lda: Lda, features: Sequence[str], setting: str | float, removed: int = 0) -> list[str]:
    """Word the warnings about an LDA of these `features`.

    `setting` is its `lda.shrinkage`, and `removed` counts the degrees of freedom that `transform` has taken.
    """
    if lda.why_absent:
        return [no_lda(lda.why_absent)] if lda.counts.any() else []
    found = find_degeneracy(lda, features, removed)
    room = f"{plural(len(features), 'feature')} and {lda.degrees_of_freedom:,} rows beyond one per class"
    room += f", of which `transform` uses up {removed:,}" if removed else ""
    warnings, axes = [], len(lda.eigenvalues)
    if lda.rank > axes:
        warnings.append(
            f"`lda.rank` is {lda.rank:,}, but the LDA has only {plural(axes, 'discriminant')}, so it leaves none out."
        )
    if found.is_rank_tied:
        warnings.append(
            f"LD{lda.rank} and LD{lda.rank + 1} separate the classes equally well, so it is arbitrary which of them "
            f"`lda.rank: {lda.rank}` keeps. Choose another rank."
        )
    if setting == "auto" and lda.shrinkage:
        where = "" if len(features) > lda.degrees_of_freedom else " in an inner fold of `auto`, which has fewer rows"
        warnings.append(
            Notice(
                f"With {room}, the within-class scatter is singular{where}. The LDA uses Ledoit-Wolf shrinkage of "
                f"{lda.shrinkage:.4f}: {percent(lda.shrinkage)} of each within-class correlation is removed."
            )
        )
    if setting != "ledoit-wolf" and found.is_crowded:
        warnings.append(
            f"With {room}, the within-class scatter is poorly estimated, and the LDA is not shrunk. "
            "New rows may be classified better with `lda.shrinkage: ledoit-wolf`."
        )
    return [*warnings, *_without_spread(found, room)]


def _without_spread(found: Degeneracy, room: str) -> Iterator[str]:
    leak = "a perfect separator, with an infinite eigenvalue, and possibly a leak of the label"
    if names := listing(found.lent):
        yield (
            f"Constant within every class: {names}. With few rows that happens by chance, so each is given the other "
            "features' typical spread. If it is a leak of the label, add it to `ignore`."
        )
    if names := listing(found.nearly_constant):
        yield f"Almost constant within every class: {names}. Check that it is not a leak of the label."
    if names := listing(found.constant):
        yield f"Constant within every class: {names}. That is {leak}. If so, add it to `ignore`."
    if found.is_saturated:
        yield (
            f"With {room}, any labelling can be separated perfectly, so the infinite eigenvalues mean "
            "nothing. Set `lda.shrinkage` to a number above 0, or use fewer features."
        )
    elif names := listing(found.constant_together):
        yield (
            f"A combination of {names} is constant within every class. That is {leak}. "
            "If so, add one of them to `ignore`."
        )
