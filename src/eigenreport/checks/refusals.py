"""Checks of a refusal, for those that have only one sensible cure."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.lost_classes import filling_gaps
from eigenreport.checks.missing_values import low_markers, sparse_columns
from eigenreport.checks.rows import dropping
from eigenreport.checks.scales import scale_advice
from eigenreport.checks.totals import ANY_WORD
from eigenreport.dataset.rows.faults import NotSamples
from eigenreport.dataset.rows.gaps import TooManyGaps
from eigenreport.dataset.validation import NoFeatures
from eigenreport.reading.cells.notation import LETTERED, Notation
from eigenreport.reading.cells.numbers import LESS_THAN, looks_numeric
from eigenreport.reading.cells.strays import StrayValues
from eigenreport.reading.layouts.long import RepeatedMeasurements
from eigenreport.reading.opening import RepeatedFeatures
from eigenreport.reading.sheets import UnlistedIds
from eigenreport.reading.vocabulary import means


def repeated_features(refusal: Refusal, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise numbering features that share a name, and averaging the repeats in a long table."""
    if isinstance(refusal, RepeatedFeatures) and not refusal.may_be_data:
        observation = (
            f"Several features have one name, such as {listing(refusal.names[:3])}. They are numbered; sum or mean "
            "would join them."
        )
        yield Advice(observation, {"read": {"repeated_features": "keep"}})
    if isinstance(refusal, RepeatedMeasurements):
        observation = f"{refusal.example} Such repeats are taken for replicates, and averaged."
        yield Advice(observation, {"read": {"repeated_features": "mean"}})


def explained_gaps(refusal: Refusal, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise on too many gaps that stand for low values, or that lie in a few columns."""
    if isinstance(refusal, TooManyGaps):
        if low := low_markers(settings):
            yield Advice(f"{listing(low)} means too little to measure.", {"missing": "half-minimum"})
        else:
            yield from sparse_columns(refusal.table)


def scattered_gaps(refusal: Refusal, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise filling the gaps where there are too many to drop their rows."""
    if isinstance(refusal, TooManyGaps):
        yield Advice(
            "Most rows have a gap, so they cannot be dropped. If a gap means too little to detect, use half-minimum.",
            {"missing": "median"},
        )


def not_samples(refusal: Refusal, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise dropping rows about the assays, and summaries or controls that the sample sheet lacks."""
    if isinstance(refusal, NotSamples):
        yield dropping(refusal.rows)
    if not isinstance(refusal, UnlistedIds):
        return
    ids = list(dict.fromkeys(refusal.ids))
    is_control = partial(means, "control")
    are_controls = all(map(is_control, ids)) and not any(map(is_control, refusal.listed))
    if summaries := [name for name in ids if ANY_WORD.fullmatch(name)]:
        ids, role = summaries, "sum up the others"
    elif are_controls and not refusal.spare and 4 * len(ids) <= len(refusal.listed):
        role = "are controls"
    else:
        return  # they may be a class that the sheet lacks
    observation = f"The rows {listing(ids)} are not in the sample sheet, and by their names {role}."
    yield Advice(observation, {"rows": {"drop": {"id": ids}}})


def stray_values(refusal: Refusal, settings: Mapping[str, Any]) -> Iterator[Advice]:
    """Advise how to read the words that stand where numbers were expected."""
    if isinstance(refusal, NoFeatures) and (advice := scale_advice(refusal.words, fewest=1)):
        yield advice
    if isinstance(refusal, NoFeatures) and len(refusal.notation.readings) == 1:
        yield from written_numbers(refusal.notation)
    if isinstance(refusal, StrayValues) and (advice := _for_strays(refusal, settings)):
        yield advice


def written_numbers(notation: Notation) -> Iterator[Advice]:
    """Advise the settings under which numbers such as $1,200.50 are read. Of two readings, each is doubtful."""
    for reading in notation.readings:
        observation = f"Numbers seem to be written like {listing([notation.example])}."
        yield Advice(observation, {"read": reading}, is_doubtful=len(notation.readings) > 1)


def _for_strays(refusal: StrayValues, settings: Mapping[str, Any]) -> Advice | None:
    kinds, notation = refusal.kinds, refusal.notation
    cells = list(dict.fromkeys(cell for own in kinds.values() for cell in own))
    if ids := [name for name in notation.ids if name in kinds and all(map(LETTERED.fullmatch, kinds[name]))]:
        cure = {"ignore": ids} if {"id", "samples"} & set(settings) else {"id": ids[0]}
        return Advice(f"{listing(ids[:1])} names the rows, by numbers of which some have letters.", cure)
    if notation.readings:
        return next((advice for advice in written_numbers(notation) if not advice.is_doubtful), None)
    if limits := [cell for cell in cells if re.match(LESS_THAN, cell) and looks_numeric(re.sub(LESS_THAN, "", cell))]:
        return Advice(
            f"Values such as {listing(limits[:2])} are detection limits. Each becomes half of its limit.",
            {"read": {"below_limit": "<"}},
        )
    if low := [cell for cell in cells if means("low", cell)]:
        observation = (
            f"{listing(low)} means too little to measure, and gives no limit. It becomes half of the feature's "
            "smallest value, as does any other gap."
        )
        return Advice(observation, {"read": {"missing_values": {"*": low}}, "missing": "half-minimum"})
    if scales := scale_advice(kinds, fewest=1):
        return scales
    if markers := [cell for cell in cells if means("absent", cell) or means("off_scale", cell)]:
        observation = f"Among the numbers stands {listing(markers)}, for no value."
        return filling_gaps(Advice(observation, {"read": {"missing_values": {"*": markers}}}), refusal.lost)
    if list(kinds) == notation.ids and all(map(ANY_WORD.search, cells)):
        return Advice(f"{listing(kinds)} numbers the rows, and names others {listing(cells)}.", {"ignore": list(kinds)})
    return None
