"""Transforms that run without an error, and quietly ruin the analysis."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from eigenreport.base.spelling import listing, percent, plural, quoted
from eigenreport.config.settings import REMOVALS
from eigenreport.dataset.dataset import Dataset
from eigenreport.pipeline.preparation import STAGES, Preparation
from eigenreport.reading.cells.numbers import as_number, looks_numeric

LOGS = [name for name, kind in STAGES.items() if kind.takes_logs]
SIZES = [name for name, kind in STAGES.items() if kind.divides_by_size]
# A transform of the first kind should not come before one of the second.
BAD_ORDERS = (
    (LOGS, LOGS, "takes the log of a log. Keep one of them"),
    (LOGS, SIZES, "divides logs by a row's size, where sizes multiply the raw values. Put the log last"),
    (("top_variance",), (*SIZES, "clr", "centre_rows"), "measures rows on the selected features alone. Select last"),
    (("top_variance",), LOGS, "selects the largest features, not the most variable. Take the log first"),
    (("top_variance",), ("savgol",), "smooths over points that are no longer neighbours. Select last"),
    (REMOVALS, LOGS, "subtracts effects that probably multiply. Take the log first"),
)
CONFOUNDED = 0.25
MANY_VALUES = 10


def order_warnings(dataset: Dataset) -> Iterator[str]:
    """Warn of transforms in an order, or on values, that defeat their purpose."""
    for first, second in combinations(dataset.plan.preparation.transforms, 2):
        for early, late, effect in BAD_ORDERS:
            if first in early and second in late:
                yield f"In `transform`, `{first}` before `{second}` {effect}."
                break
    if not dataset.plan.preparation.transforms:
        return
    block, before = next(dataset.table.raw()), "reading"
    rows = block.where(np.arange(min(len(block.codes), 200)))
    for stage in dataset.plan.preparation.stages:
        measured = rows.measured()
        if not measured.features:
            return
        if (offset := getattr(stage, "offset", 0)) > 0 and measured.values.max() <= offset:
            yield (
                f"In `transform`, `{stage.name}` after {before} is nearly no log at all: it adds {offset:g} to "
                f"values that reach only {measured.values.max():.3g}. "
                "Use a far smaller `offset`, or `cpm` in place of `sum`."
            )
        if stage.name == "savgol":
            yield from _uneven_spacing(measured.features)
        rows, before = Preparation([stage]).apply(rows), f"`{stage.name}`"


def _uneven_spacing(features: Sequence[str]) -> Iterator[str]:
    steps = np.abs(np.diff([as_number(name) for name in features]))
    # Headings are often rounded, so only a jump to more than twice the usual step counts.
    if np.isfinite(steps).all() and steps.max() > 2.5 * np.median(steps):
        ends = features[int(steps.argmax()) :][:2]
        yield f"`savgol` takes the features as evenly spaced, and so smooths across the gap between {listing(ends)}."


def _removals(dataset: Dataset) -> dict[str, str]:
    """Each column whose effect is subtracted, with the transform that does so."""
    return {column: stage.name for stage in dataset.plan.preparation.stages for column in stage.design}


def confounding_warnings(dataset: Dataset) -> Iterator[str]:
    """Warn of a column under `remove` or `adjust` that says much about the class."""
    for column, transform in _removals(dataset).items():
        design = dataset.design.where(dataset.design.is_labelled)
        classes, codes = np.unique(design.codes, return_inverse=True)
        if len(classes) < 2:
            return
        # For each class, the share of its indicator's variance that the column accounts for.
        shares = np.bincount(codes) / len(codes)
        if column in design.blocks:
            counts = pd.crosstab(design.blocks[column], codes).to_numpy()
            sizes = counts.sum(axis=1)
            explained = sizes @ (counts / sizes[:, None] - shares) ** 2
        else:
            numbers = design.slopes[column] - design.slopes[column].mean()
            explained = np.bincount(codes, numbers) ** 2 / (numbers @ numbers or 1)
        taken = explained / (len(codes) * shares * (1 - shares))
        if taken.max() >= CONFOUNDED:
            name = dataset.plan.classes[classes[taken.argmax()]]
            yield (
                f"In `transform`, `{transform}` names {quoted(column)}, which is confounded with the label: "
                f"removing it takes {percent(taken.max(), 0)} of what sets {quoted(name)} apart. "
                "No correction can tell the two effects apart."
            )


def quantity_warnings(dataset: Dataset) -> Iterator[str]:
    """Warn of a column that is taken as levels, but looks like a quantity."""
    table = dataset.table
    for column, transform in _removals(dataset).items():
        if table.design[column]:
            continue
        counts = Counter(cell for block in table.blocks() for cell in block.column(column).to_pylist())
        sizes = {as_number(cell): size for cell, size in counts.items() if looks_numeric(cell)}
        if 2 * len(sizes) <= len(counts) or len(sizes) <= (MANY_VALUES if transform == "remove" else 2):
            continue
        opening = f"In `transform`, `{transform}` takes {quoted(column)} as {plural(len(counts), 'level')}"
        if transform == "adjust" and (words := table.words_in(column)):
            yield (
                f"{opening}, since it holds {listing(words[:3])}. For a slope, correct such cells, check "
                "`read.decimal`, or list them in `read.missing_values`."
            )
        elif column != table.parts[0].keys.get("group") and not _could_number_blocks(sizes):
            yield f"{opening}. If it is a quantity, such as an age, name it under `adjust`, which fits one slope."


def _could_number_blocks(sizes: Mapping[float, int]) -> bool:
    """Subjects and batches have whole numbers, which count from 1 or mostly have equally many rows."""
    usual_size, levels = Counter(sizes.values()).most_common(1)[0]
    counts_up = min(sizes) == 1 and max(sizes) <= 1.25 * len(sizes)
    is_balanced = usual_size > 1 and 3 * levels >= 2 * len(sizes)
    return all(number % 1 == 0 for number in sizes) and (counts_up or is_balanced)
