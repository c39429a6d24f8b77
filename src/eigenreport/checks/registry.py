"""Every check of a table under its code, and the functions that run them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.checks import columns, headings, missing_values, refusals, rows, scales, totals, transforms
from eigenreport.checks.advice import Advice
from eigenreport.checks.design import suggestions as design
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.checks.layout import annotations, files, long_tables, orientation, programs, sample_columns
from eigenreport.checks.lost_classes import sparing_classes
from eigenreport.checks.observed import Observed
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample

# For `init`, on the leading rows of a file that is not yet read.
FILE_CHECKS: dict[str, Callable[..., Iterable[Advice]]] = {
    "sample_files": files.sample_file_advice,
    "sheets": files.sheet_advice,
    "program_layout": orientation.known_layout,
    "long_layout": long_tables.long_advice,
    "orientation": orientation.orientation_advice,
    "sample_columns": sample_columns.column_advice,
}
# For `init`, on a refusal and the settings. The first that gives advice is followed.
REFUSAL_CHECKS: dict[str, Callable[[Refusal, Mapping[str, Any]], Iterable[Advice]]] = {
    "repeated_features": refusals.repeated_features,
    "not_samples": refusals.not_samples,
    "stray_values": refusals.stray_values,
    "explained_gaps": refusals.explained_gaps,
    "scattered_gaps": refusals.scattered_gaps,
}
# On the raw measurements. `init` follows them in this order, since each fault can hide or mimic those after it.
TABLE_CHECKS: dict[str, Callable[[Observed], Iterable[Advice]]] = {
    "written_numbers": lambda seen: refusals.written_numbers(seen.part.notation),
    "long_table": long_tables.long_as_it_stands,
    "declared_columns": columns.declared_columns,
    "nested_ranks": columns.nested_ranks,
    "program_extras": programs.left_in_by_program,
    "feature_as_header": annotations.feature_as_header,
    "assay_rows": rows.rows_about_assays,
    "ordinal_answers": scales.answers_in_words,
    "annotations_as_samples": annotations.annotations_as_samples,
    "summaries_as_samples": annotations.summaries_as_samples,
    "odd_samples": annotations.unlike_the_samples,
    "features_as_rows": orientation.features_as_rows,
    "summary_rows": totals.summary_rows,
    "bookkeeping_columns": headings.bookkeeping_columns,
    "row_counters": columns.counters,
    "codes": columns.codes,
    "error_columns": headings.error_columns,
    "missing_codes": missing_values.missing_codes,
    "low_values_dropped": missing_values.low_values_dropped,
    "negative_limits": missing_values.negative_limits,
    "zeros_for_not_found": missing_values.zeros_for_not_found,
    "sparse_columns": lambda seen: missing_values.sparse_columns(seen.table),
    "derived_columns": columns.derived,
    "leaks": columns.leaks,
}
# On a study that has classes.
DESIGN_CHECKS: dict[str, Callable[[SampledStudy], Iterable[Advice]]] = {
    "subjects": design.grouping_advice,
    "row_totals": design.normalisation_advice,
    "pairing": design.pairing_advice,
}
# On any study. No setting is a sure cure for these, so they give only an observation.
WARNING_CHECKS: dict[str, Callable[[SampledStudy], Iterable[str]]] = {
    "batches": lambda study: design.coincidence_warnings(study) if study.has_classes else [],
    "unnamed_features": lambda study: headings.unnamed_features(study.dataset.table),
    "doubtful_labels": lambda study: rows.label_warnings(study.dataset),
    "transform_order": lambda study: transforms.order_warnings(study.dataset),
    "confounded_removal": lambda study: transforms.confounding_warnings(study.dataset),
    "quantity_as_levels": lambda study: transforms.quantity_warnings(study.dataset),
    "repeated_ids": lambda study: rows.id_warnings(study.dataset.table),
    "copied_rows": lambda study: rows.copy_warnings(study.dataset, study.sample),
}
CHECKS: dict[str, Callable[..., Iterable[Advice]]] = {**FILE_CHECKS, **REFUSAL_CHECKS, **TABLE_CHECKS, **DESIGN_CHECKS}


def run_check(code: str, *arguments: Any) -> list[Advice]:
    """Run the check that has this code, and mark its advice with the code."""
    return [replace(advice, code=code) for advice in CHECKS[code](*arguments)]


def cure_for(refusal: Refusal, settings: Mapping[str, Any]) -> Advice | None:
    """Find the one sensible cure for a refusal. Returns None if the user must be asked."""
    return next((advice for code in REFUSAL_CHECKS for advice in run_check(code, refusal, settings)), None)


def advice_on(dataset: Dataset, sample: Sample, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Find what looks wrong in a validated table and has a cure in the settings."""
    measured, study = dataset.table.measured, SampledStudy(dataset, sample, settings)
    if measured.features:  # the checks are about measurements, and would misread the 0/1 features of levels
        seen = Observed.of(measured, settings)
        for code in TABLE_CHECKS:
            yield from filter(None, (sparing_classes(advice, seen) for advice in run_check(code, seen)))
    if study.has_classes:
        yield from run_check("subjects", study)


def suggestions(dataset: Dataset, sample: Sample, settings: Mapping[str, Any]) -> list[Advice]:
    """Suggest transforms that the design may call for, of which only the user can judge."""
    study = SampledStudy(dataset, sample, settings)
    return run_check("row_totals", study) + run_check("pairing", study) if study.has_classes else []


def all_advice(dataset: Dataset, sample: Sample, settings: Mapping[str, Any]) -> list[Advice]:
    """Find all that looks wrong in a validated table, whether or not a setting cures it."""
    study = SampledStudy(dataset, sample, settings)
    curable = list(advice_on(dataset, sample, settings))
    return curable + [Advice(text, {}, code=code) for code, check in WARNING_CHECKS.items() for text in check(study)]


def review(dataset: Dataset, sample: Sample, settings: Mapping[str, Any]) -> list[str]:
    """Word all that looks wrong in a validated table as warnings."""
    return [advice.warning for advice in all_advice(dataset, sample, settings)]
