"""Columns that number the rows, whatever their names.

A counter moves in steps of one and does not repeat itself. A sorted measurement that is so dense has ties.
"""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.methods.blocks import Array

FEWEST_STEPS, FEWEST_SHUFFLED = 10, 25
COLUMNS_TRIED = 30  # as that within which a counter starts again


def counters(seen: Observed) -> Iterator[Advice]:
    """Row numbers with gaps, in another order, or starting again within another column, which may be a number too."""
    if seen.part.places.transposed:
        return
    rows = seen.leading
    is_whole = ~np.any(rows.values % 1 > 0, axis=0)
    columns = dict(zip(compress(rows.features, is_whole), rows.values.T[is_whole], strict=True))
    outer = {name: rows.texts[name].to_numpy() for name in rows.texts} | dict(list(columns.items())[:COLUMNS_TRIED])
    stays = {name: cells[1:] == cells[:-1] for name, cells in outer.items()}
    names = []
    for name, column in columns.items():
        steps = np.diff(column)
        within = [other for other, same in stays.items() if _restarts(steps, same)] if _is_stepwise(steps) else []
        names += [other for other in within if other in columns and _numbers_runs(columns[other])]
        if within or _counts_up(steps) or _is_shuffled_counter(column):
            names.append(name)
    names = list(dict.fromkeys(names))
    if seen.can_spare(names):
        yield Advice(f"These count upwards like row numbers, and measure nothing: {listing(names)}.", {"ignore": names})


def _counts_up(steps: Array) -> bool:
    steps = steps[~np.isnan(steps)]
    return bool(len(steps) >= FEWEST_STEPS and np.mean(steps > 0) >= 0.95 and np.mean(steps == 1) >= 2 / 3)


def _is_stepwise(steps: Array) -> bool:
    """A quick test, which spares most columns the search for one to restart within."""
    return bool(np.mean(steps == 1) >= 1 / 3)


def _restarts(steps: Array, stays: Array) -> bool:
    """Whether it counts up while another column `stays` the same, and mostly falls back where that changes."""
    return bool(0.6 <= stays.mean() < 1 and np.mean(steps[~stays] <= 0) >= 0.5 and _counts_up(steps[stays]))


def _is_shuffled_counter(column: Array) -> bool:
    """As after the table was sorted by something else."""
    steps = np.diff(np.sort(column))
    return bool(len(column) >= FEWEST_SHUFFLED and np.all(steps > 0) and np.mean(steps == 1) >= 0.85)


def _numbers_runs(column: Array) -> bool:
    """Such as 1, 1, 1, 2, 2, 3, unlike a measurement that a subject's rows share."""
    steps = np.diff(column)
    moves = steps[steps != 0]
    return bool(len(moves) >= 2 and np.all(moves > 0) and np.mean(moves == 1) >= 2 / 3)
