"""Whether a claim of a difference survives the corrections that the table calls for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.checks.design.batches import batch_doubts
from eigenreport.checks.design.doubt import Correction, Doubt, Outcome
from eigenreport.checks.design.filters import filter_doubts
from eigenreport.checks.design.row_totals import total_doubts
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.checks.design.subjects import subject_doubts
from eigenreport.checks.design.twins import twin_doubts
from eigenreport.design.design import Design
from eigenreport.design.shuffles import FEWEST_SHUFFLES, Shuffles
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.preparation import learn
from eigenreport.pipeline.rows import GROUP, Held, joined
from eigenreport.pipeline.training import train
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.cross_validation import CrossValidation, plan_folds
from eigenreport.validation.permutation import permutation_test

CLEARLY_WORSE = 0.10
SHUFFLES_IF_NONE = 199  # a doubt is tried even where the permutation test is off
# With this many rows beyond one per class, a feature is not constant within all of them by chance.
BEYOND_CHANCE = 10
SOURCES = (subject_doubts, twin_doubts, batch_doubts, total_doubts, filter_doubts)


def leak(summary: Summary, lda: Lda, design: Design) -> list[Outcome]:
    """Return one outcome if there may be a leak of the label. `lda` is the fit to the columns that reach it."""
    freedom = lda.degrees_of_freedom - design.freedom_removed
    is_too_wide = not lda.shrinkage and lda.whitening.rank >= freedom  # any labelling separates then
    is_sharp = summary.varying & (summary.between_squares > 1e8 * summary.within_squares)
    if (lda.infinite.any() and not is_too_wide) or (is_sharp.any() and freedom >= BEYOND_CHANCE):
        return [Outcome([Doubt("leak")], survives=False)]
    return []


def outcomes_of_doubts(study: SampledStudy, validated: CrossValidation) -> Iterator[Outcome]:
    """Try each doubt alone, then together those of different kinds that the claim has survived."""
    dismissed = study.settings["validation"].get("dismiss", [])
    survived: dict[str, tuple[Doubt, Correction]] = {}
    for doubt, correction in (pair for source in SOURCES for pair in source(study)):
        outcome = _tried([doubt], correction, study, validated)
        yield outcome
        if outcome.survives and doubt.name not in dismissed:
            survived.setdefault("subjects" if doubt.name == "replicates" else doubt.name, (doubt, correction))
    if len(survived) > 1:
        doubts, corrections = zip(*survived.values(), strict=True)
        together = _together(corrections)
        if not Shuffles.of(_corrected_design(together, study.design)).are_too_few:
            outcome = _tried(list(doubts), together, study, validated)
            if not outcome.survives:
                yield outcome


def _together(corrections: Sequence[Correction]) -> Correction:
    return Correction(
        groups=next((own.groups for own in corrections if own.groups is not None), None),
        blocks={name: cells for own in corrections for name, cells in own.blocks.items()},
        transform=[entry for own in corrections for entry in own.transform],
        features=[name for own in corrections for name in own.features],
    )


def _tried(doubts: list[Doubt], correction: Correction, study: SampledStudy, validated: CrossValidation) -> Outcome:
    validation, design = study.settings["validation"], _corrected_design(correction, study.design)
    try:
        values = _corrected_values(correction, study)
    except Refusal:
        return Outcome(doubts, survives=True)
    wanted = validation["permutations"] if validation["permutations"] >= FEWEST_SHUFFLES else SHUFFLES_IF_NONE
    test = permutation_test(values, design, wanted, validation["seed"])
    survives = not (test.is_too_small or test.finds_nothing)
    grouped = _accuracy_under(design, study) if correction.may_flatter_accuracy else None
    if grouped:
        ungrouped = np.mean(validated.predicted[study.positions] == design.codes)
        survives &= bool(ungrouped <= max(grouped.accuracy + CLEARLY_WORSE, grouped.accuracy_interval[1]))
    return Outcome(doubts, survives, test, grouped.accuracy if grouped else None)


def _corrected_design(correction: Correction, design: Design) -> Design:
    for name, cells in correction.blocks.items():
        design = design.blocked_by(name, cells)
    return design if correction.groups is None else design.grouped_by(correction.groups)


def _corrected_values(correction: Correction, study: SampledStudy) -> Array:
    if not correction.transform and not correction.features:
        return study.values
    raw = study.raw([*study.dataset.table.features, *correction.features])
    settings = {**study.settings, "transform": correction.transform or study.settings["transform"]}
    return joined(learn(study.dataset.recipe(settings).steps, Held(raw))[1]).values


def _accuracy_under(design: Design, study: SampledStudy) -> Accuracy | None:
    """The cross-validation of the sampled rows by these groups; None if they give no LDA."""
    raw, recipe = study.raw(), study.dataset.recipe(study.settings)
    rows = Held(replace(raw, design={**raw.design, GROUP: np.asarray(design.groups)}))
    lda = train(recipe, rows).lda
    if lda.why_absent:
        return None
    return CrossValidation(
        plan_folds(rows, lda, recipe, design, study.settings["validation"] | {"folds": "auto"})
    ).accuracy()


def shared_groups(design: Design, group: str) -> Doubt | None:
    """Raise a doubt if rows that are set apart share a value of the column `group` with fitted ones."""
    is_shared = design.shares_fitted_group
    if design.is_test is None or not is_shared.any():
        return None
    return Doubt("test_set", column=group, count=int(is_shared.sum()), rows=int(design.is_test.sum()))


def outcomes_for_test_set(validated: Accuracy, design: Design, group: str, dismiss: Sequence[str]) -> list[Outcome]:
    """Give a test set its own doubt, and those that stand against the cross-validation. `design` is of both sides."""
    inherited = [outcome for outcome in validated.outcomes if not outcome.survives]
    if not (shared := shared_groups(design, group)):
        return inherited
    own = Outcome([shared], survives=False, is_dismissed=shared.name in dismiss)
    return [*inherited, own] if own.is_dismissed else [own, *inherited]
