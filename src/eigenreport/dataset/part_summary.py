"""The summary of one file, made without a look at the others so that it can be cached."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.dataset.features.selection import measurements, positions, without_variation
from eigenreport.dataset.table import Table
from eigenreport.methods.summary import Summary, merge, summarise
from eigenreport.pipeline.preparation import Preparation, learn
from eigenreport.pipeline.training import Recipe
from eigenreport.reading.cells.levels import natural_order
from eigenreport.reading.part import Part, Store


@dataclass(frozen=True)
class PartSummary:
    """One file's summary, with the features and classes that it covers."""

    features: list[str]  # empty if the summary has to wait for all files
    classes: list[str]
    summary: Summary


@dataclass(frozen=True)
class PartSummaries:
    """The summaries that one job has made."""

    files: list[PartSummary]


def summarise_part(part: Part, store: Store, settings: Mapping[str, Any]) -> PartSummary:
    """Summarise as much of one file as can be before the others are known."""
    classes = natural_order(filter(None, part.labels))
    recipe = Recipe.of(settings, classes)
    # A column constant here may vary across files. Unless a transform would mix it in, keep it.
    features, _ = measurements([part])
    flat = without_variation([part], features, keep_constant=not settings["transform"])
    features = [name for name in features if name not in flat]
    if not _has_gaps(part, features):
        recipe = recipe.without_imputation()
    if recipe.learns or part.levels or not features:  # stages learn from all files, and levels come from all
        features, recipe = [], Recipe(classes)
    refuse_too_large(part.rows, len(features))
    table = Table([part], [store], features, classes, drop_incomplete=True)
    with table.naming_places():
        return PartSummary(features, classes, summarise_table(table, learn(recipe.steps, table.raw)[0]))


def summarise_table(table: Table, preparation: Preparation) -> Summary:
    """Summarise the table's prepared rows, of which there may be none."""
    classes, width = len(table.classes), len(preparation.features(table.features))
    nothing = summarise(np.zeros((0, width)), np.zeros(0, int), classes)
    blocks = preparation.of(table.raw)() if table.features else []
    return merge(chain([nothing], (summarise(rows.values, rows.codes, classes) for rows in blocks)))


def merge_parts(table: Table, cached: Iterator[PartSummary], preparation: Preparation) -> Summary:
    """Summarise `table`, using each file's cached summary wherever that covers the same cells."""

    def fitted(part: Part, store: Store, own: PartSummary) -> Summary:
        extra = set(own.features).difference(table.features)
        covers = len(own.features) - len(extra) == len(table.features)
        if not covers or (extra and (preparation.transforms or _has_gaps(part, list(extra)))):
            alone = replace(table, parts=[part], stores=[store])
            return summarise_table(alone, preparation)
        summary = own.summary
        if own.features != table.features:
            summary = summary.of_columns(positions(own.features, table.features))
        return summary.among_classes(positions(table.classes, own.classes), len(table.classes))

    return merge(map(fitted, table.parts, table.stores, cached))


def _has_gaps(part: Part, columns: Sequence[str]) -> bool:
    return bool((part.census.numbers[positions(part.numeric, columns)] < part.rows).any())


def refuse_too_large(rows: int, features: int) -> None:
    """Hold a table's shape to the limits."""
    if features > limits.FEATURES or min(rows, features) > limits.ROWS_AND_FEATURES:
        raise Refusal(
            f"The table has {rows:,} rows and {features:,} features. The limits are {limits.FEATURES:,} "
            f"features, and {limits.ROWS_AND_FEATURES:,} for the smaller of the two. Choose fewer `features`."
        )
