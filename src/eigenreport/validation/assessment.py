"""All the evidence on whether a dataset's classes differ: the folds, the permutation test and the doubts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from eigenreport.checks.design.pairing import pairing_advice
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.pipeline.reduced_lda import ReducedLda
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.degeneracy import fold_warnings
from eigenreport.validation.folds.one_fold import HeldOutRows
from eigenreport.validation.folds.trial import PlannedTrial, Trial, planned_trial_of
from eigenreport.validation.permutation import permutation_test
from eigenreport.validation.suspicion import leak, outcomes_of_doubts, with_outcomes
from eigenreport.validation.verdict import verdict_on


class Assessment(NamedTuple):
    """What the verdict rests on."""

    trial: Trial
    accuracy: Accuracy
    warnings: list[str]


def assess(
    dataset: Dataset,
    sample: Sample,
    reduced: ReducedLda,
    settings: Mapping[str, Any],
    run_folds: Callable[[PlannedTrial], Iterable[HeldOutRows]] = PlannedTrial.held_out,
) -> Assessment:
    """`reduced` is the LDA of all the dataset's rows."""
    study, validation = SampledStudy(dataset, sample, settings), settings["validation"]
    test = permutation_test(study.values, study.design, validation["permutations"], validation["seed"])
    inner_summary = reduced.inner_summary(dataset.summary)
    with dataset.table.naming_places():
        planned = planned_trial_of(dataset, reduced.of_features(dataset.summary), settings, by_rank=True)
        trial = Trial(planned, run_folds(planned))
        accuracy = replace(trial.accuracy(), permutation=replace(test, method=f"{test.method} {sample.note}".strip()))
        outcomes = leak(inner_summary, reduced.inner, dataset.design)
        if verdict_on(accuracy).claims_a_difference:
            outcomes += outcomes_of_doubts(study, trial)
    accuracy = replace(accuracy, has_test_set="test" in settings.get("rows", {}))
    accuracy = with_outcomes(accuracy, outcomes, validation.get("dismiss", []))
    varying = int(inner_summary.varying.sum())
    warnings = fold_warnings(reduced.inner, varying, dataset.recipe(settings), trial.folds, trial.codes)
    if verdict_on(accuracy).name in ("no_evidence", "overlap"):
        warnings += [advice.warning for advice in pairing_advice(study)]
    return Assessment(trial, accuracy, warnings)
