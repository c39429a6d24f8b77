"""Doubts from the columns that are no features, and from the order of the rows. No name plays a part in them.

A column raises a doubt if it acts on the features within the classes, and could pass for the class. Numbers and dates
are then tried as a slope, levels that hold several classes as blocks, and other levels as groups.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from eigenreport.checks.design.doubt import Correction, Doubt, with_effect
from eigenreport.checks.design.sampled_study import FOLLOWS, SampledStudy
from eigenreport.design.design import Design, combined, first_of_each, is_constant_within, numbered
from eigenreport.design.linear_model import Anova, LinearModel
from eigenreport.design.shuffles import Shuffles
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.numbers import USUAL_MARKERS
from eigenreport.reading.names import Template

ACTS = 0.02  # the p-value up to which a column acts on the features
FEWEST_CROSSED = 6  # a column of fewer levels that each hold several classes is a factor, such as sex, and no subject
MOST_OF_A_KIND = 4  # the strongest are tried
STEMS = (
    *(form.replace("_", mark) for form in ("{subject}_*", "{subject}_*_*", "*_{subject}") for mark in "_-. "),
    "{subject}rep*",
    "{subject}r*",
)


class Factor(NamedTuple):
    """A way to divide the rows: a column, or the part of its cells that `split` would give."""

    doubt: Doubt  # of subjects
    levels: Array  # (n,) a row with an empty cell has a level of its own
    numbers: Array | None = None  # (n,) if the cells are numbers or dates
    is_feature: bool = False


class Raised(NamedTuple):
    """A doubt, with the p-value of its effect within the classes."""

    p_value: float
    doubt: Doubt
    correction: Correction


def column_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """Try every column, and then the order of the rows. The strongest doubts come first."""
    factors = list(factors_of(study))
    raised = sorted((own for factor in factors for own in _doubts_of(factor, study)), key=lambda own: own.p_value)
    for name in ("subjects", "batch", "covariate"):
        yield from [own[1:] for own in raised if own.doubt.name == name][:MOST_OF_A_KIND]
    yield from _order_doubts(study, factors, [own.correction for own in raised])


def factors_of(study: SampledStudy) -> Iterator[Factor]:
    """Yield each column, and then the stems of those that name the rows. Factors that divide alike come once."""
    seen = set()
    for factor in [*_columns(study), *_stems(study)]:
        numbers = b"" if factor.numbers is None else factor.numbers.tobytes()
        if (key := (pd.factorize(factor.levels)[0].tobytes(), numbers)) not in seen:
            seen.add(key)
            yield factor


def _columns(study: SampledStudy) -> Iterator[Factor]:
    for name, cells in study.columns.items():
        is_empty = np.isin(np.char.lower(cells.astype(str)), list(USUAL_MARKERS)) | (cells == "")
        levels = numbered(np.where(is_empty, -1 - np.arange(len(cells)), pd.factorize(cells)[0]))
        doubt = Doubt("subjects", {"validation": {"group": name}}, name)
        yield Factor(doubt, levels, study.numbers_in(name), name in study.dataset.plan.inputs)


def _stems(study: SampledStudy) -> Iterator[Factor]:
    taken = {name.lower() for name in (*study.part.columns, *study.columns)}
    part = next((name for name in ("subject", "specimen") if name not in taken), "stem_of_name")
    for name, cells in study.columns.items():
        if 2 * len(set(cells)) <= len(cells) or study.numbers_in(name) is not None:
            continue
        for text in STEMS:
            template = Template(text.replace("subject", part))
            if template.parts(cells[0]) and all(stems := [template.parts(cell) for cell in cells]):
                split = {"id" if name == study.part.keys.get("id") else name: template.text}
                cure, end = {"split": split, "validation": {"group": part}}, text.startswith("*")
                levels = numbered(np.array(stems, object).ravel())
                yield Factor(Doubt("subjects", cure, name, "end" if end else "start"), levels)


def _doubts_of(factor: Factor, study: SampledStudy) -> list[Raised]:
    """A number is taken as levels only if those act beyond its slope, as the codes of subjects or batches do."""
    has_slope = factor.numbers is not None and len(np.unique(factor.numbers)) > 2
    design = study.design
    after = replace(design, slopes={**design.slopes, "": scipy.stats.rankdata(factor.numbers)}) if has_slope else design
    are_codes = len(factor.levels) >= 2 * (factor.levels.max() + 1)
    if factor.is_feature:  # it may be a subject's number, but is otherwise a measurement like the rest
        is_nested = is_constant_within(design.codes, factor.levels) and can_shuffle(design.grouped_by(factor.levels))
        return list(_as_levels(factor, after, study)) if are_codes and is_nested else []
    raised = list(_as_levels(factor, after, study))
    if not has_slope or (raised and are_codes):
        return raised
    name = factor.doubt.column
    cure = {"transform": with_effect("adjust", name, study.settings["transform"])} if name in study.numeric else {}
    return [*raised, *_as_slope(Doubt("covariate", cure, name), np.asarray(factor.numbers), study)]


def _as_slope(doubt: Doubt, numbers: Array, study: SampledStudy) -> Iterator[Raised]:
    design = study.design
    anova = Anova.of_factor(LinearModel.of(design), design.codes, numbers[:, None] - numbers[0])
    if anova.p_values(anova.f[0]) < FOLLOWS and (p_value := study.effect_of_slope(numbers).p_value) <= ACTS:
        yield Raised(p_value, doubt, Correction(slopes={doubt.column or "the rows' order": numbers}))


def _as_levels(factor: Factor, after: Design, study: SampledStudy) -> Iterator[Raised]:
    design, levels = study.design, factor.levels
    if not 0 < levels.max() < len(levels) - 1 or any(is_constant_within(levels, own) for own in design.blocks.values()):
        return
    grouped = design.grouped_by(levels)
    is_crossed = holds_several_classes(grouped) or (grouped.is_in_mixed_group.any() and not can_shuffle(grouped))
    if is_crossed and follows_the_class(levels, design.codes):
        p_value = study.effect_of_levels(levels, after).p_value
        if p_value <= ACTS:
            doubt = replace(factor.doubt, name="batch", cure=_cure_as_blocks(factor.doubt.cure, study.settings))
            yield Raised(p_value, doubt, Correction(blocks={doubt.column: levels}))
    # Where levels hold several classes, it is one level's rows in one class that may be repeats.
    has_many_levels = np.sum(np.bincount(levels) > 1) >= FEWEST_CROSSED
    if can_group(design, levels) and (not is_crossed or (has_many_levels and can_shuffle(grouped))):
        p_value = study.effect_of_levels(grouped.specimens, after, [levels] if is_crossed else []).p_value
        if p_value <= ACTS:
            yield Raised(p_value, factor.doubt, Correction(levels))


def _cure_as_blocks(as_groups: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    transform = with_effect("remove", as_groups["validation"]["group"], settings["transform"])
    return {key: value for key, value in as_groups.items() if key != "validation"} | {"transform": transform}


def _order_doubts(
    study: SampledStudy, factors: list[Factor], tried: list[Correction]
) -> Iterator[tuple[Doubt, Correction]]:
    """A drift over the rows, and runs of one class whose rows are alike, unless a column accounts for them."""
    design, order = study.design, study.positions.astype(float)
    slopes = [numbers for correction in tried for numbers in correction.slopes.values()]
    if all(abs(np.corrcoef(order, numbers)[0, 1]) < 0.99 for numbers in slopes):
        yield from (own[1:] for own in _as_slope(Doubt("order"), order, study))
    runs = np.cumsum(np.diff(design.codes, prepend=design.codes[0]) != 0)
    if not can_group(design, runs) or not can_shuffle(design.grouped_by(runs)):
        return
    # A table that is sorted by batch, and then by class, has runs that differ as its batches do.
    sorted_by = {own.doubt.column: own.levels for own in factors if is_constant_within(own.levels, runs)}
    blocks = {name: own for name, own in sorted_by.items() if holds_several_classes(design.grouped_by(own))}
    if study.effect_of_levels(runs, design, list(blocks.values())).p_value <= ACTS:
        correction = Correction(runs, blocks)
        if can_shuffle(correction.applied_to(design)):
            yield Doubt("order", count=int(runs.max()) + 1, rows=len(runs)), correction


def follows_the_class(levels: Array, codes: Array) -> bool:
    """Tell whether the classes are spread unevenly over the levels, by the chi-square test."""
    counts = scipy.stats.contingency.crosstab(levels, codes).count
    return bool(scipy.stats.chi2_contingency(counts, correction=False).pvalue < FOLLOWS)


def holds_several_classes(grouped: Design) -> bool:
    """Tell whether most of the rows that share a group share it with another class."""
    assert grouped.groups is not None
    return bool(2 * grouped.is_in_mixed_group.sum() >= max(1, np.sum(np.bincount(grouped.groups)[grouped.groups] > 1)))


def can_shuffle(design: Design) -> bool:
    """Tell whether the design leaves enough arrangements for a permutation test."""
    return not Shuffles.of(design).are_too_few


def can_group(design: Design, levels: Array) -> bool:
    """Tell whether these levels (n,) would tie further rows together, and leave two classes with several of them."""
    grouped = design.grouped_by(levels)
    if not grouped.has_repeats or (design.groups is not None and is_constant_within(design.groups, levels)):
        return False
    by_class = np.bincount(design.codes[first_of_each(combined([levels, design.codes]))])
    return bool(np.sum(by_class > 1) > 1)
