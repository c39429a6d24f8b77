"""Refusals that have only one sensible cure."""

import re
from collections.abc import Mapping
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.columns.totals import ANY_WORD
from eigenreport.checks.rows.assays import dropping
from eigenreport.checks.rows.classes import filling_gaps
from eigenreport.checks.values.codes import low_markers
from eigenreport.checks.values.gaps import FILL_GAPS, without_sparse_columns
from eigenreport.checks.values.scales import scale_advice
from eigenreport.dataset.rows.faults import NotSamples
from eigenreport.dataset.rows.gaps import TooManyGaps
from eigenreport.dataset.validation import NoFeatures
from eigenreport.reading.cells.numbers import LESS_THAN, looks_numeric
from eigenreport.reading.cells.strays import StrayValues
from eigenreport.reading.layouts.long import RepeatedMeasurements
from eigenreport.reading.opening import RepeatedFeatures
from eigenreport.reading.sheets import UnlistedIds
from eigenreport.reading.vocabulary import means


def cure_for(refusal: Refusal, settings: Mapping[str, Any]) -> Advice | None:
    """None if the user must be asked."""
    if isinstance(refusal, RepeatedFeatures) and not refusal.may_be_data:
        saw = (
            f"Several features have one name, such as {listing(refusal.names[:3])}. They are numbered; sum or mean "
            f"would join them."
        )
        return Advice(saw, {"read": {"repeated_features": "keep"}})
    if isinstance(refusal, RepeatedMeasurements):
        saw = f"{refusal.example} Such repeats are taken for replicates, and averaged."
        return Advice(saw, {"read": {"repeated_features": "mean"}})
    if isinstance(refusal, NotSamples):
        return dropping(refusal.rows)
    if isinstance(refusal, UnlistedIds):
        return _for_unlisted(refusal)
    if isinstance(refusal, NoFeatures):
        return scale_advice(refusal.words, fewest=1)
    if isinstance(refusal, TooManyGaps) and (low := low_markers(settings)):
        return Advice(f"{listing(low)} means too little to measure.", {"missing": "half-minimum"})
    if isinstance(refusal, TooManyGaps):
        return without_sparse_columns(refusal.table) or FILL_GAPS
    return _for_strays(refusal, settings) if isinstance(refusal, StrayValues) else None


def _for_unlisted(refusal: UnlistedIds) -> Advice | None:
    """Summaries and controls need no row in the sheet. Any other ids may be a class that it lacks."""
    ids = list(dict.fromkeys(refusal.ids))
    summaries = [name for name in ids if ANY_WORD.fullmatch(name)]
    if summaries:
        saw = f"The rows {listing(summaries)} are not in the sample sheet, and by their names sum up the others."
        return Advice(saw, {"rows": {"drop": {"id": summaries}}})
    are_controls = all(means("control", name) for name in ids) and not any(
        means("control", name) for name in refusal.listed
    )
    if are_controls and not refusal.spare and 4 * len(ids) <= len(refusal.listed):
        saw = f"The rows {listing(ids)} are not in the sample sheet, and by their names are controls."
        return Advice(saw, {"rows": {"drop": {"id": ids}}})
    return None


def _is_list_of_choices(cell: str) -> bool:
    """Surveys write the ticked boxes of one question as 1,3."""
    return bool(re.fullmatch(r"[1-9](,[1-9])+", cell)) and cell.split(",") == sorted(set(cell.split(",")))


def _for_strays(refusal: StrayValues, settings: Mapping[str, Any]) -> Advice | None:
    kinds = refusal.kinds
    cells = list(dict.fromkeys(cell for own in kinds.values() for cell in own))
    # 1,234 may be a thousand, but 1,23 may not.
    commas = [cell for cell in cells if looks_numeric(cell) and "," in cell]
    if any(all(map(_is_list_of_choices, own)) for own in kinds.values()) and all(map(_is_list_of_choices, commas)):
        return None
    if settings["read"]["decimal"] == "." and any(not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        return Advice(f"Numbers are written like {listing(commas[:2])}.", {"read": {"decimal": ","}})
    if limits := [cell for cell in cells if re.match(LESS_THAN, cell) and looks_numeric(re.sub(LESS_THAN, "", cell))]:
        return Advice(
            f"Values such as {listing(limits[:2])} are detection limits. Each becomes half of its limit.",
            {"read": {"below_limit": "<"}},
        )
    if low := [cell for cell in cells if means("low", cell)]:
        saw = (
            f"{listing(low)} means too little to measure, and gives no limit. It becomes half of the feature's "
            "smallest value, as does any other gap."
        )
        return Advice(saw, {"read": {"missing_values": {"*": low}}, "missing": "half-minimum"})
    if scales := scale_advice(kinds, fewest=1):
        return scales
    if markers := [cell for cell in cells if means("absent", cell) or means("off_scale", cell)]:
        saw = f"Among the numbers stands {listing(markers)}, for no value."
        return filling_gaps(Advice(saw, {"read": {"missing_values": {"*": markers}}}), refusal.lost)
    if len(kinds) == 1 and all(map(ANY_WORD.search, cells)):
        return Advice(f"{listing(kinds)} numbers the rows, and names others {listing(cells)}.", {"ignore": list(kinds)})
    return None
