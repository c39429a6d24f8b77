"""All that looks wrong in a validated table."""

from collections.abc import Iterator, Mapping
from typing import Any

from eigenreport.checks import missing_values as codes
from eigenreport.checks import totals
from eigenreport.checks.advice import Advice
from eigenreport.checks.columns import counters, declared_columns, nested_ranks
from eigenreport.checks.design.batches import batch_warnings
from eigenreport.checks.design.pairing import pairing_advice
from eigenreport.checks.design.row_totals import normalisation_advice
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.checks.design.subjects import grouping_advice
from eigenreport.checks.headings import bookkeeping_columns, error_columns
from eigenreport.checks.layout import annotations
from eigenreport.checks.layout import annotations as odd_samples
from eigenreport.checks.layout.long_tables import long_as_it_stands
from eigenreport.checks.layout.orientation import features_as_rows
from eigenreport.checks.layout.programs import left_in_by_program
from eigenreport.checks.lost_classes import sparing_classes
from eigenreport.checks.missing_values import sparse_columns
from eigenreport.checks.observed import Observed
from eigenreport.checks.rows import copy_warnings, id_warnings, label_warnings, rows_about_assays
from eigenreport.checks.scales import answers_in_words
from eigenreport.checks.transforms import confounding_warnings, order_warnings
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample

# In the order in which `init` follows them, since each fault can hide or mimic those after it.
RULES = (
    long_as_it_stands,
    declared_columns,
    nested_ranks,
    left_in_by_program,
    odd_samples.feature_as_header,
    rows_about_assays,
    answers_in_words,
    annotations.annotations_as_samples,
    odd_samples.summaries_as_samples,
    odd_samples.unlike_the_samples,
    features_as_rows,
    totals.summary_rows,
    totals.summary_features,
    bookkeeping_columns,
    counters,
    error_columns,
    codes.missing_codes,
    codes.low_values_dropped,
    codes.negative_limits,
    codes.zeros_for_not_found,
    sparse_columns,
)


def advice_on(dataset: Dataset, sample: Sample, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """What looks wrong and has a cure in the settings."""
    measured, study = dataset.table.measured, SampledStudy(dataset, sample, settings)
    if measured.features:  # the rules are about measurements, and would misread the 0/1 features of levels
        seen = Observed.of(measured, settings)
        for rule in RULES:
            yield from filter(None, (sparing_classes(advice, seen) for advice in rule(seen)))
    if study.has_classes:
        yield from grouping_advice(study)


def suggestions(dataset: Dataset, sample: Sample, settings: Mapping[str, Any]) -> list[Advice]:
    """Transforms that the design may call for. Only the user can tell."""
    study = SampledStudy(dataset, sample, settings)
    return [*normalisation_advice(study), *pairing_advice(study)] if study.has_classes else []


def review(dataset: Dataset, sample: Sample, settings: Mapping[str, Any]) -> list[str]:
    """Warnings about what may be wrong with the table, beyond what was done to it."""
    table, study = dataset.table, SampledStudy(dataset, sample, settings)
    class_sizes = dict(zip(dataset.plan.classes, dataset.summary.class_counts.tolist(), strict=True))
    return [
        *(advice.warning for advice in advice_on(dataset, sample, settings)),
        *(batch_warnings(study) if study.has_classes else []),
        *totals.doubtful_features(table.measured.features, table.parts[0]),
        *label_warnings(class_sizes),
        *order_warnings(dataset),
        *confounding_warnings(dataset),
        *id_warnings(table),
        *copy_warnings(table.parts, sample, dataset.plan.is_indicator),
    ]
