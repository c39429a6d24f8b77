"""Whether a claim of a difference survives the corrections that the table calls for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eigenreport.checks.design.columns import can_shuffle
from eigenreport.checks.design.doubt import Correction, Doubt, Outcome
from eigenreport.checks.design.doubts import doubts_about
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.design.design import Design
from eigenreport.design.shuffles import FEWEST_SHUFFLES, LEVEL
from eigenreport.design.units import p_value_of_means
from eigenreport.methods.lda import Lda
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.folds import DEFAULT_FOLDS
from eigenreport.pipeline.rows import GROUP, Held
from eigenreport.pipeline.training import train
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.cross_validation import CrossValidation, plan_folds
from eigenreport.validation.permutation import permutation_test

MOST_FOLDS = 20  # in which the accuracy under a doubt's groups is found
SHUFFLES_IF_NONE = 199  # a doubt is tried even where the permutation test is off
# With this many rows beyond one per class, a feature is not constant within all of them by chance.
BEYOND_CHANCE = 10


def leak(summary: Summary, lda: Lda, design: Design) -> list[Outcome]:
    """Return one outcome if there may be a leak of the label. `lda` is the fit to the columns that reach it."""
    freedom = lda.degrees_of_freedom - design.freedom_removed
    is_too_wide = not lda.shrinkage and lda.whitening.rank >= freedom  # any labelling separates then
    is_sharp = summary.varying & (summary.between_squares > 1e8 * summary.within_squares)
    if (lda.infinite.any() and not is_too_wide) or (is_sharp.any() and freedom >= BEYOND_CHANCE):
        return [Outcome([Doubt("leak")], survives=False)]
    return []


def outcomes_of_doubts(study: SampledStudy, validated: CrossValidation) -> Iterator[Outcome]:
    """Try each doubt alone, and then together those that the claim has survived."""
    dismissed, survived = study.settings["validation"].get("dismiss", []), []
    for doubt, correction in doubts_about(study):
        p_value, is_at_floor = _p_value_under(correction, study)
        survives = p_value is None or p_value <= LEVEL
        yield Outcome(
            [doubt], survives, p_value, _lower_accuracy(correction, study, validated), is_at_floor=is_at_floor
        )
        if survives and p_value is not None and doubt.name not in dismissed:
            survived.append((doubt, correction))
    if len(survived) > 1:
        doubts, corrections = zip(*survived, strict=True)
        together = _together(corrections)
        p_value = _p_value_under(together, study)[0] if can_shuffle(together.applied_to(study.design)) else None
        if p_value is not None and p_value > LEVEL:
            yield Outcome(list(doubts), False, p_value)


def _together(corrections: Sequence[Correction]) -> Correction:
    return Correction(
        groups=next((own.groups for own in corrections if own.groups is not None), None),
        blocks={name: cells for own in corrections for name, cells in own.blocks.items()},
        transform=[entry for own in corrections for entry in own.transform],
        features=[name for own in corrections for name in own.features],
        slopes={name: numbers for own in corrections for name, numbers in own.slopes.items()},
        redraws_gaps=any(own.redraws_gaps for own in corrections),
    )


def _p_value_under(correction: Correction, study: SampledStudy) -> tuple[float | None, bool]:
    """By shuffles or, if those are too few, by the cautious F of the means; and whether it is the shuffles' floor."""
    validation, design = study.settings["validation"], correction.applied_to(study.design)
    rows = study.corrected_rows(correction)
    if rows is None:
        return None, False
    wanted = validation["permutations"] if validation["permutations"] >= FEWEST_SHUFFLES else SHUFFLES_IF_NONE
    test = permutation_test(rows.values, design, wanted, validation["seed"])
    p_value = p_value_of_means(rows.values, design) if test.is_too_small else test.p_value
    return None if np.isnan(p_value) else p_value, test.is_at_floor and not test.is_too_small


def _lower_accuracy(correction: Correction, study: SampledStudy, validated: CrossValidation) -> float | None:
    """The accuracy on the sampled rows with the correction's groups kept whole, if it is clearly lower."""
    if correction.groups is None or not can_shuffle(design := study.design.grouped_by(correction.groups)):
        return None
    raw, recipe = study.raw(), study.dataset.recipe(study.settings)
    rows = Held(replace(raw, design={**raw.design, GROUP: np.asarray(design.groups)}))
    lda = train(recipe, rows).lda
    if lda.why_absent:
        return None
    folds = study.settings["validation"] | {"folds": min(MOST_FOLDS, max(DEFAULT_FOLDS, validated.folds.count))}
    grouped = CrossValidation(plan_folds(rows, lda, recipe, design, folds)).accuracy()
    ungrouped = float(np.mean(validated.predicted[study.positions] == design.codes))
    return grouped.accuracy if grouped.is_clearly_below(ungrouped) else None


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
