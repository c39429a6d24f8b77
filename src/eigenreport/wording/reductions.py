"""Which reduction to take for a later model, in words."""

from eigenreport.base.spelling import percent, plural
from eigenreport.validation.reductions import UNREDUCED, Reductions

AXIS_NOUNS = {"pca": "principal component", "lda": "discriminant"}


def reduction_name(found: Reductions, at: int) -> str:
    """Name a row of the comparison, as in "2 discriminants"."""
    method = found.methods[at]
    return "all features" if method == UNREDUCED else plural(found.axes[at], AXIS_NOUNS[method])


def heading(found: Reductions) -> str:
    """Give the choice in a few words."""
    return "none can be recommended" if found.chosen is None else f"take {reduction_name(found, found.chosen)}"


def reductions_method(found: Reductions) -> str:
    """Say for the Methods how the reductions were compared, or nothing if they were not."""
    if not found.rows:
        return ""
    return (
        f"We compared {len(found.errors)} sets of inputs to a five-nearest-neighbour classifier by {found.folds} "
        "cross-validation: the leading principal components or discriminants, learned in each fold, and all scaled "
        "variables."
    )


def which_to_take(found: Reductions) -> str:
    """Say which reduction to take, or nothing if none was tried."""
    if not found.rows:
        return ""
    best = f"{percent(found.accuracies[found.best])} on {reduction_name(found, found.best)}"
    if found.chosen is None:
        units = plural(found.groups, "group") if found.groups else plural(found.rows, "row")
        return (
            f"No reduction can be recommended: with {units}, even the best ({best}) is not shown to beat naming the "
            f"largest class ({percent(found.guessing)})."
        )
    standing = (
        "the best" if found.errors[found.chosen] == found.errors[found.best] else f"within chance of the best, {best}"
    )
    return (
        f"For a later model, take {reduction_name(found, found.chosen)}: nearest neighbours then get "
        f"{percent(found.accuracies[found.chosen])} right ({standing}), though choosing among {len(found.errors)} "
        "results flatters that figure."
    )
