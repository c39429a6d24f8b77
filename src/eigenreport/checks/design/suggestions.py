"""What `init` suggests about the design, and what `run` warns of. Names may guide this; they never guide a verdict."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenreport.base.spelling import listing, percent, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.design.columns import ACTS, can_group, can_shuffle, factors_of, holds_several_classes
from eigenreport.checks.design.doubt import with_effect
from eigenreport.checks.design.doubts import total_doubts
from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.design.design import is_constant_within
from eigenreport.methods.blocks import Array

# Intraclass correlations: enough to advise a grouping, and that from which subjects outweigh all else.
CLEARLY_ALIKE, HIDING = 0.3, 0.5
MOST_REPEATS = 20  # larger levels are a category, such as a region; the verdict weighs those by itself
PURE, LEVELS_PER_CLASS = 0.95, 3
NUMBERED = r"[ _.-]?(id|no|nr|num|number|name|code)?\W*$"
SUBJECT = re.compile(
    r"(?<![a-z])(subj(ect)?|patient|participant|person|individual|volunteer|animal|mouse|rat|donor|specimen|sample)"
    + NUMBERED,
    re.IGNORECASE,
)
ORDER = re.compile(r"(?<![a-z])(order|injection|run|sequence|date|time ?stamp|acquired)" + NUMBERED, re.IGNORECASE)
ANOTHER_LABEL = re.compile(r"class|group|label|type|code|name|factor|characteristics|title|description", re.IGNORECASE)


def grouping_advice(study: SampledStudy) -> Iterator[Advice]:
    """Advise grouping by a column that is named like a subject, or whose many levels hold rows that are alike."""
    design, found = study.design, []
    if "subjects" in study.settings["validation"].get("dismiss", []):
        return
    for doubt, levels, numbers, _ in factors_of(study):
        grouped, is_named = design.grouped_by(levels), bool(not doubt.part and SUBJECT.search(doubt.column))
        # A sample of a large table keeps few of a subject's rows together.
        if levels.max() < 2 or len(levels) < (1.5 if study.sample.is_whole else 1.02) * (levels.max() + 1):
            continue
        if is_named and design.groups is None and grouped.specimen_counts(0)[design.codes].min() > 1:
            found.append((True, 0.0, doubt))
        elif can_group(design, levels) and can_shuffle(grouped) and (is_named or numbers is None):
            effect = study.effect_of_levels(levels, design)
            is_alike = effect.p_value <= ACTS and effect.correlation >= CLEARLY_ALIKE
            is_small = len(levels) <= MOST_REPEATS * (levels.max() + 1)
            if is_named or (is_alike and is_small and not holds_several_classes(grouped)):
                found.append((is_named, effect.correlation, doubt))
    if found:
        *_, doubt = max(found, key=lambda own: own[:2])
        shared = f"the {doubt.part} of {quoted(doubt.column)}" if doubt.part else quoted(doubt.column)
        yield Advice(f"Rows that share {shared} seem to come from one subject, and must stay in one fold.", doubt.cure)


def pairing_advice(study: SampledStudy) -> Iterator[Advice]:
    """Offer to subtract groups that each hold several classes, and differ far more than their own rows do."""
    design = study.design
    if design.groups is None or np.mean(design.is_in_mixed_group) < 0.9:
        return
    if any(is_constant_within(design.groups, levels) for levels in design.blocks.values()):
        return
    effect, name = study.effect_of_levels(design.groups, design.without_groups), study.part.keys["group"]
    if effect.p_value <= ACTS and effect.correlation >= HIDING:
        observation = (
            f"The design is paired, and {quoted(name)} accounts for {percent(effect.correlation, 0)} of the variation "
            "within classes, which may hide their difference."
        )
        yield Advice(observation, {"transform": with_effect("remove", name, study.settings["transform"])}, True)


def normalisation_advice(study: SampledStudy) -> Iterator[Advice]:
    """Offer to normalise rows whose size differs by class."""
    for doubt, _ in total_doubts(study):
        largest, smallest = (quoted(name, doubt.classes) for name in doubt.classes)
        size = f"totals are {doubt.ratio:.3g} times as large in {largest} as"
        if not doubt.ratio:
            size = f"means are {doubt.difference:.3g} higher in {largest} than"
        cause = "sequencing depth or dilution" if doubt.ratio else "the amount of material"
        yield Advice(f"The row {size} in {smallest}. If that is {cause}, it must be taken out.", doubt.cure, True)


def coincidence_warnings(study: SampledStudy) -> Iterator[str]:
    """Warn of columns that no correction can tell from the label."""
    labels = np.array(study.dataset.plan.classes, object)[study.design.codes]
    others = [name for name in study.columns if name not in (*study.part.keys.values(), *study.dataset.plan.inputs)]
    coinciding = [name for name in others if not ANOTHER_LABEL.search(name) and _coincide(study.columns[name], labels)]
    if coinciding:
        yield (
            f"The label coincides with {listing(coinciding)}. If that is a batch, a day or a site, then what separates "
            "the classes may be its effect, and no analysis of these rows can tell."
        )
    for name in filter(ORDER.search, study.columns):
        if name not in coinciding and _runs_class_by_class(study.numbers_in(name), study.design.codes):
            yield (
                f"By {quoted(name)}, the classes were run one after the other. What separates them may be a drift "
                "over time, which these rows can hardly tell from their difference."
            )


def _coincide(cells: Array, labels: Array) -> bool:
    """Whether each of a few levels belongs to one class, and does not just spell its name."""
    if not 1 < len(set(cells)) <= min(len(cells) / 2.5, LEVELS_PER_CLASS * len(set(labels))):
        return False
    counts = pd.crosstab(cells, labels)
    if all(label.casefold() in cell.casefold() and len(label) > 2 for cell, label in counts.idxmax(axis=1).items()):
        return False
    # A rare class must have levels of its own too, or a large one would make any column look pure.
    in_own_levels = counts.where(counts.div(counts.sum(axis=1), axis=0) > 0.5).sum()
    return bool((in_own_levels / counts.sum()).min() >= PURE)


def _runs_class_by_class(times: Array | None, codes: Array) -> bool:
    """Whether, in this order, the class changes hardly more often than it must."""
    if times is None or 2 * len(np.unique(times)) < len(times):
        return False
    changes = np.count_nonzero(np.diff(codes[times.argsort(kind="stable")]))
    by_chance = len(codes) * (1 - np.sum((np.bincount(codes) / len(codes)) ** 2))
    return bool(changes < 2 * len(np.unique(codes)) and changes <= by_chance / 4)
