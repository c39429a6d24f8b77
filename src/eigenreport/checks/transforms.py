"""Transforms that run without an error, and quietly ruin the analysis."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from eigenreport.base.spelling import listing, percent, quoted
from eigenreport.dataset.dataset import Dataset
from eigenreport.pipeline.preparation import STAGES, Preparation
from eigenreport.reading.cells.numbers import as_number

LOGS = [name for name, kind in STAGES.items() if kind.takes_logs]
SIZES = [name for name, kind in STAGES.items() if kind.divides_by_size]
# A transform of the first kind should not come before one of the second.
BAD_ORDERS = (
    (LOGS, LOGS, "takes the log of a log. Keep one of them"),
    (LOGS, SIZES, "divides logs by a row's size, where sizes multiply the raw values. Put the log last"),
    (("top_variance",), (*SIZES, "clr", "centre_rows"), "measures rows on the selected features alone. Select last"),
    (("top_variance",), LOGS, "selects the largest features, not the most variable. Take the log first"),
    (("top_variance",), ("savgol",), "smooths over points that are no longer neighbours. Select last"),
    (("remove",), LOGS, "subtracts effects that probably multiply. Take the log first"),
)
CONFOUNDED = 0.25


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


def confounding_warnings(dataset: Dataset) -> Iterator[str]:
    """Warn of a `remove` column that says much about the class."""
    if not dataset.plan.preparation.design:
        return
    design = dataset.design.where(dataset.design.is_labelled)
    for column, levels in design.blocks.items():
        counts = pd.crosstab(levels, design.codes).to_numpy()
        if counts.shape[1] < 2:
            continue
        # For each class, the share of its indicator's variance that the levels account for.
        sizes, shares = counts.sum(axis=1), counts.sum(axis=0) / counts.sum()
        taken = sizes @ (counts / sizes[:, None] - shares) ** 2 / (counts.sum() * shares * (1 - shares))
        if taken.max() >= CONFOUNDED:
            name = dataset.plan.classes[int(taken.argmax())]
            yield (
                f"In `transform`, `remove` names {quoted(column)}, which is confounded with the label: "
                f"removing it takes {percent(taken.max(), 0)} of what sets {quoted(name)} apart. "
                "No correction can tell the two effects apart."
            )
