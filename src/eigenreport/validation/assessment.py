"""All the evidence on whether a dataset's classes differ: the folds, the permutation test and the doubts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.checks.design.suggestions import pairing_advice
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.pipeline.training import ReducedLda
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.cross_validation import CrossValidation, FoldPlan, plan_for_dataset
from eigenreport.validation.degeneracy import fold_warnings
from eigenreport.validation.doubts import leak, outcomes_of_doubts
from eigenreport.validation.folds.one_fold import HeldOutRows
from eigenreport.validation.permutation import permutation_test
from eigenreport.validation.verdict import verdict_on


class Assessment(NamedTuple):
    """What the verdict rests on."""

    validated: CrossValidation
    accuracy: Accuracy
    warnings: list[str]


def assess(
    dataset: Dataset,
    sample: Sample,
    reduced: ReducedLda,
    settings: Mapping[str, Any],
    run_folds: Callable[[FoldPlan], Iterable[HeldOutRows]] = FoldPlan.held_out,
    rows_file: Path | None = None,
) -> Assessment:
    """Cross-validate `reduced`, the LDA of all rows, test it by shuffles, and weigh any doubts."""
    study, validation = SampledStudy(dataset, sample, settings), settings["validation"]
    test = permutation_test(study.values, study.design, validation["permutations"], validation["seed"])
    inner_summary = reduced.inner_summary(dataset.summary)
    with dataset.table.naming_places():
        planned = plan_for_dataset(dataset, reduced.of_features(dataset.summary), settings, by_rank=True)
        validated = CrossValidation(planned, run_folds(planned), rows_file)
        accuracy = replace(
            validated.accuracy(), permutation=replace(test, rows=len(sample.codes), of_rows=sample.of_rows)
        )
        outcomes = leak(inner_summary, reduced.inner, dataset.design)
        if verdict_on(accuracy).claims_a_difference:
            outcomes += outcomes_of_doubts(study, validated)
    outcomes = [replace(own, is_dismissed=own.name in validation.get("dismiss", [])) for own in outcomes]
    accuracy = replace(accuracy, outcomes=outcomes, has_test_set="test" in settings.get("rows", {}))
    varying = int(inner_summary.varying.sum())
    warnings = fold_warnings(reduced.inner, varying, dataset.recipe(settings), validated.folds, validated.codes)
    if verdict_on(accuracy).name in ("no_evidence", "overlap"):
        warnings += [advice.warning for advice in pairing_advice(study)]
    return Assessment(validated, accuracy, warnings)
