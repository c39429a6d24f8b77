"""What `init` writes where leaving out one row at a time would keep the user waiting."""

from collections.abc import Mapping
from typing import Any

from eigenreport.checks.advice import Advice
from eigenreport.dataset.dataset import Dataset
from eigenreport.validation.folds.fold_cost import fold_cost

PATIENCE = 30  # seconds on one core, by `fold_cost`
FOLDS = 10


def fewer_folds(dataset: Dataset, settings: Mapping[str, Any]) -> list[Advice]:
    """Nothing if that is quick, or if the table is so large that the 5 folds of `auto` suit it better."""
    if settings["validation"]["folds"] != "auto":
        return []
    fit = dataset.trained(settings)
    if fit.lda.why_absent:
        return []
    cost = fold_cost(fit.lda, fit.recipe, dataset.design, max(len(dataset.table.features), len(fit.lda.centre)))
    count = dataset.design.folds("auto", 0).count  # whatever they cost
    if count <= FOLDS or count * cost.seconds <= PATIENCE or cost.share_of_budget(FOLDS) > 1:
        return []
    saw = f"Leaving out one at a time would take {count:,} refits, which is slow."
    return [Advice(saw, {"validation": {"folds": FOLDS}})]
