"""Keeping a cure from costing a whole class."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.checks.totals import ANY_WORD
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.numbers import USUAL_MARKERS, as_number

EVERYONE = re.compile("all|overall", re.IGNORECASE)


def sparing_classes(advice: Advice, seen: Observed) -> Advice | None:
    """Amend advice so that it fills any new gaps that would cost a class. Returns None if it drops one outright."""
    if "rows" in advice.settings and _classes_within(_dropped_rows(advice, seen), seen):
        return None
    if "missing_values" not in advice.settings.get("read", {}):
        return advice
    if advice.settings.get("missing", seen.settings["missing"]) != "drop":
        return advice
    return filling_gaps(advice, _classes_within(_incomplete_rows(advice, seen), seen))


def filling_gaps(advice: Advice, lost: Sequence[str]) -> Advice:
    """Add `missing: median` to advice whose gaps are in every row of the `lost` classes, if there are any."""
    if not lost:
        return advice
    observation = f"{advice.observation} Every row of {listing(lost)} then has a gap, so those rows cannot be dropped."
    return replace(advice, observation=observation, settings={**advice.settings, "missing": "median"})


def _classes_within(rows: Array, seen: Observed) -> list[str]:
    """The classes that have no other rows. A lone row, or a label such as Mean, makes no class."""
    labels = seen.labels
    return [
        name
        for name in sorted(set(labels[rows]) - set(labels[~rows]))
        if np.sum(labels == name) > 1
        if not (name.lower() in USUAL_MARKERS or ANY_WORD.search(name) or EVERYONE.fullmatch(name))
    ]


def _dropped_rows(advice: Advice, seen: Observed) -> Array:
    conditions = advice.settings["rows"].get("drop", {})
    by_column = {seen.id_name if name == "id" else name: cells for name, cells in conditions.items()}
    return seen.texts.isin(by_column).any(axis=1).to_numpy()


def _incomplete_rows(advice: Advice, seen: Observed) -> Array:
    """The rows (n,) that have a gap, or would have one under the advice's markers."""
    markers = advice.settings["read"]["missing_values"]
    incomplete = np.isnan(seen.values).any(axis=1)
    for name, cells in markers.items() if isinstance(markers, dict) else [("*", markers)]:
        columns = [name in ("*", feature) for feature in seen.features]
        codes = [as_number(str(cell)) for cell in cells]
        incomplete |= np.isin(seen.values[:, columns], codes).any(axis=1)
    return np.asarray(incomplete)
