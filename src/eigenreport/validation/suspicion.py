"""Whether a claim of a difference survives the corrections that the table calls for."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import percent
from eigenreport.checks.design.batches import batch_doubts
from eigenreport.checks.design.doubt import Doubt
from eigenreport.checks.design.filters import filter_doubts
from eigenreport.checks.design.row_totals import total_doubts
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.checks.design.subjects import subject_doubts
from eigenreport.checks.design.twins import twin_doubts
from eigenreport.design.design import Design
from eigenreport.design.shuffles import Shuffles
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.preparation import learn
from eigenreport.pipeline.rows import GROUP, Held, joined
from eigenreport.pipeline.training import train
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.folds.trial import Trial, planned_trial
from eigenreport.validation.permutation import FEWEST_SHUFFLES, permutation_test

CLEARLY_WORSE = 0.10
SHUFFLES_IF_NONE = 199  # a doubt is tried even where the permutation test is off
# With this many rows beyond one per class, a feature is not constant within all of them by chance.
BEYOND_CHANCE = 10
LEAK = "a feature, or a combination, is constant within every class"
SOURCES = (subject_doubts, twin_doubts, batch_doubts, total_doubts, filter_doubts)


class Outcome(NamedTuple):
    """What became of a claim under one doubt."""

    name: str
    finding: str  # a clause
    cure: str  # completes "Set ..."
    survives: bool


def leak(summary: Summary, lda: Lda, design: Design) -> list[Outcome]:
    """One outcome if there may be a leak of the label. `lda` is the fit to the columns that reach it."""
    freedom = lda.degrees_of_freedom - design.freedom_removed
    is_too_wide = not lda.shrinkage and lda.whitening.rank >= freedom  # any labelling separates then
    is_sharp = summary.varying & (summary.between_squares > 1e8 * summary.within_squares)
    if (lda.infinite.any() and not is_too_wide) or (is_sharp.any() and freedom >= BEYOND_CHANCE):
        return [Outcome("leak", f"{LEAK}, which may be a leak of the label", "`ignore` to leave it out", False)]
    return []


def outcomes_of_doubts(study: SampledStudy, trial: Trial) -> Iterator[Outcome]:
    """Try each doubt alone, then together those of different kinds that the claim has survived."""
    dismissed, survived = study.settings["validation"].get("dismiss", []), dict[str, Doubt]()
    for doubt in (doubt for source in SOURCES for doubt in source(study)):
        outcome = _tried(doubt, study, trial)
        yield outcome
        if outcome.survives and doubt.name not in dismissed:
            survived.setdefault("subjects" if doubt.name == "replicates" else doubt.name, doubt)
    if len(survived) > 1:
        together = _together(list(survived.values()))
        if not Shuffles.of(_corrected_design(together, study.design)).are_too_few:
            yield from (outcome for outcome in [_tried(together, study, trial)] if not outcome.survives)


def _together(doubts: list[Doubt]) -> Doubt:
    return Doubt(
        doubts[-1].name,
        ", and ".join(doubt.saw for doubt in doubts),
        "with all of that corrected",
        ", and ".join(doubt.cure for doubt in doubts),
        groups=next((doubt.groups for doubt in doubts if doubt.groups is not None), None),
        blocks={name: cells for doubt in doubts for name, cells in doubt.blocks.items()},
        transform=[entry for doubt in doubts for entry in doubt.transform],
        features=[name for doubt in doubts for name in doubt.features],
    )


def _tried(doubt: Doubt, study: SampledStudy, trial: Trial) -> Outcome:
    validation, design = study.settings["validation"], _corrected_design(doubt, study.design)
    try:
        values = _corrected_values(doubt, study)
    except Refusal:
        return Outcome(doubt.name, f"{doubt.saw}, and no correction could be tried", doubt.cure, True)
    wanted = validation["permutations"] if validation["permutations"] >= FEWEST_SHUFFLES else SHUFFLES_IF_NONE
    test = permutation_test(values, design, wanted, validation["seed"])
    result = "there are too few to test" if test.is_too_small else f"p = {test.p_value:.3g}"
    survives = not (test.is_too_small or test.finds_nothing)
    grouped = _accuracy_under(design, study) if doubt.may_flatter_accuracy else None
    if grouped:
        result = f"accuracy is {percent(grouped.accuracy)} and {result}"
        ungrouped = np.mean(trial.predicted[study.positions] == design.codes)
        survives &= bool(ungrouped <= max(grouped.accuracy + CLEARLY_WORSE, grouped.accuracy_interval[1]))
    return Outcome(doubt.name, f"{doubt.saw}; {doubt.correction}, {result}", doubt.cure, survives)


def _corrected_design(doubt: Doubt, design: Design) -> Design:
    for name, cells in doubt.blocks.items():
        design = design.blocked_by(name, cells)
    return design if doubt.groups is None else design.grouped_by(doubt.groups)


def _corrected_values(doubt: Doubt, study: SampledStudy) -> Array:
    if not doubt.transform and not doubt.features:
        return study.values
    raw = study.raw([*study.dataset.table.features, *doubt.features])
    settings = {**study.settings, "transform": doubt.transform or study.settings["transform"]}
    return joined(learn(study.dataset.recipe(settings).steps, Held(raw))[1]).values


def _accuracy_under(design: Design, study: SampledStudy) -> Accuracy | None:
    """The cross-validation of the sampled rows by these groups; None if they give no LDA."""
    raw, recipe = study.raw(), study.dataset.recipe(study.settings)
    rows = Held(replace(raw, design={**raw.design, GROUP: np.asarray(design.groups)}))
    lda = train(recipe, rows).lda
    if lda.why_absent:
        return None
    return Trial(planned_trial(rows, lda, recipe, design, study.settings["validation"] | {"folds": "auto"})).accuracy()


def with_outcomes(accuracy: Accuracy, outcomes: list[Outcome], dismissed: list[str]) -> Accuracy:
    """The first doubt that stands makes the result suspect. Those that were survived or dismissed are noted."""
    notes = [f"A doubt was weighed: {outcome.finding}." for outcome in outcomes if outcome.survives]
    failed = [outcome for outcome in outcomes if not outcome.survives]
    set_aside = [
        f"The config dismisses the doubt `{outcome.name}`: {outcome.finding}."
        for outcome in failed
        if outcome.name in dismissed
    ]
    accuracy = replace(accuracy, note=" ".join([accuracy.note, *notes]).strip(), dismissed=" ".join(set_aside))
    for name, finding, cure, _ in failed:
        if name not in dismissed:
            suspicion = f"{finding}. Set {cure}. If you know better, set `validation.dismiss: [{name}]`."
            return replace(accuracy, suspicion=suspicion, doubt=name)
    return accuracy
