"""Several rows from one subject, which a column or a part of the rows' names gives away."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from eigenreport.base.spelling import quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.design.doubt import Correction, Doubt
from eigenreport.checks.design.intraclass import IntraclassCorrelation, as_ranks, intraclass_correlation
from eigenreport.checks.design.sampled_study import SUBJECT, SampledStudy
from eigenreport.design.design import Design, combined, first_of_each, is_constant_within, numbered
from eigenreport.methods.blocks import Array
from eigenreport.methods.effects import level_means
from eigenreport.reading.names import Template

# Intraclass correlations: enough to advise a grouping, and enough to try whether a claim survives it.
CLEARLY_ALIKE, SOMEWHAT_ALIKE = 0.3, 0.1
DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]|$)")
FEWEST_UNNAMED, MOST_SUBJECT_COLUMNS = 6, 4
STEMS = (
    *(form.replace("_", mark) for form in ("{subject}_*", "{subject}_*_*", "*_{subject}") for mark in "_-. "),
    "{subject}rep*",
    "{subject}r*",
)


class Subject(NamedTuple):
    """A column that may name each row's subject."""

    doubt: Doubt
    groups: Array  # (n,)
    is_named: bool  # like a subject
    alike: float = 0.0

    @property
    def is_likely(self) -> bool:
        """Whether to advise grouping by it."""
        return self.is_named or self.alike >= CLEARLY_ALIKE


def possible_subjects(study: SampledStudy) -> list[Subject]:
    """Those that are named like a subject or whose rows are more alike than a class's, the likeliest first."""
    candidates = [subject for subject in _candidates(study) if _could_be_grouped_by(subject, study)]
    if not candidates:
        return []
    ranks, subjects = as_ranks(study.values), list[Subject]()
    for subject in candidates:
        if any(
            combined([subject.groups, other.groups]).max() == subject.groups.max() == other.groups.max()
            for other in subjects
        ):
            continue
        alike = _correlation_within(subject.groups, ranks, study.design)
        if subject.is_named or (alike.is_beyond_chance and alike.correlation >= SOMEWHAT_ALIKE):
            subjects.append(subject._replace(alike=alike.correlation))
    subjects.sort(key=lambda subject: (subject.is_named, subject.alike), reverse=True)
    return subjects[:MOST_SUBJECT_COLUMNS]


def _candidates(study: SampledStudy) -> Iterator[Subject]:
    """The columns, named ones first, then the stems of those that look like the rows' names."""
    columns = {name: cells for name, cells in study.columns.items() if all(cells)}
    for name in sorted(columns, key=lambda name: not SUBJECT.search(name)):
        doubt = Doubt("subjects", {"validation": {"group": name}}, name)
        yield Subject(doubt, numbered(columns[name]), bool(SUBJECT.search(name)))
    taken = {name.lower() for name in (*study.part.columns, *study.columns)}
    part = next((name for name in ("subject", "specimen") if name not in taken), "stem_of_name")
    for name, cells in columns.items():
        if 2 * len(set(cells)) <= len(cells) or name in study.part.numeric or DATE.match(cells[0]):
            continue
        for text in STEMS:
            template = Template(text.replace("subject", part))
            stems = [template.parts(cell) for cell in cells]
            if all(stems):
                column = "id" if name == study.part.keys.get("id") else name
                settings = {"split": {column: template.text}, "validation": {"group": part}}
                doubt = Doubt("subjects", settings, name, "end" if text.startswith("*") else "start")
                yield Subject(doubt, numbered(np.array(stems, object).ravel()), False)


def _could_be_grouped_by(subject: Subject, study: SampledStudy) -> bool:
    design, groups = study.design, subject.groups
    proposed, levels = design.grouped_by(groups), groups.max() + 1
    # A sample of a large table keeps few of a subject's rows together.
    if (
        levels < (3 if subject.is_named else FEWEST_UNNAMED)
        or len(groups) < (1.5 if study.sample.is_whole else 1.02) * levels
    ):
        return False
    subjects_by_class = np.bincount(design.codes[first_of_each(proposed.specimens)])
    if subjects_by_class[subjects_by_class > 0].min() < 2:  # no fold could learn such a class
        return False
    if design.groups is None:
        return subject.is_named or proposed.has_repeats
    if is_constant_within(design.groups, groups):  # its rows are kept together already
        return False
    outranks_the_group = subject.is_named and not SUBJECT.search(study.part.keys["group"])
    return outranks_the_group or (is_constant_within(groups, design.groups) and _is_mostly_of_one_class(proposed))


def _is_mostly_of_one_class(design: Design) -> bool:
    assert design.groups is not None
    return bool(design.is_in_mixed_group[first_of_each(design.groups)].mean() <= 0.1)


def _correlation_within(groups: Array, ranks: Array, design: Design) -> IntraclassCorrelation:
    """Known repeats count once. Where subjects have several classes, it is that of one subject's rows in one class."""
    known = combined([design.specimens, groups])
    first, proposed = first_of_each(known), design.grouped_by(groups)
    after = [design.codes, *design.blocks.values(), *([] if _is_mostly_of_one_class(proposed) else [groups])]
    return intraclass_correlation(
        level_means(ranks, known), proposed.specimens[first], [factor[first] for factor in after]
    )


def grouping_advice(study: SampledStudy) -> Iterator[Advice]:
    """Without grouping, a row is tested on a model that has seen its twin."""
    if "subjects" in study.settings["validation"].get("dismiss", []):
        return
    likely = [subject for subject in possible_subjects(study) if _is_worth_saying(subject, study.design)]
    for subject in likely[:1]:
        doubt = subject.doubt
        shared = f"the {doubt.part} of {quoted(doubt.column)}" if doubt.part else quoted(doubt.column)
        saw = f"Rows that share {shared} seem to come from one subject, and must stay in one fold."
        yield Advice(saw, doubt.cure)


def _is_worth_saying(subject: Subject, design: Design) -> bool:
    return subject.is_named or (subject.is_likely and _is_mostly_of_one_class(design.grouped_by(subject.groups)))


def subject_doubts(study: SampledStudy) -> Iterator[tuple[Doubt, Correction]]:
    """One for each possible subject."""
    for subject in possible_subjects(study):
        yield subject.doubt, Correction(subject.groups, may_flatter_accuracy=_is_worth_saying(subject, study.design))
