"""Columns that number the rows. A counter moves in steps of one, whereas a sorted measurement so dense has ties."""

import re

import numpy as np
import scipy

from eigenreport.methods.blocks import Array
from eigenreport.reading.part import Census
from eigenreport.reading.vocabulary import listed_words

# Whole numbers under one of these names identify something; under a COUNTER's, only if they rise.
IDENTIFIER = re.compile(
    r"(?i:(^|[ _.-])id|^unnamed: \d+|^(index|idx|no\.|#)"
    rf"|^({'|'.join(listed_words('subjects'))}|subj|specimen|serial)[ _.-]?(id|no\.?|nr|num|number|#)?)$"
    r"|[a-z]I[dD]$"
)
COUNTER = re.compile(r"(row|no|nr|num|number|obs|case|s\.? ?no)\.?", re.IGNORECASE)
FEWEST_STEPS, FEWEST_SHUFFLED = 10, 25


def is_row_counter(column: Array) -> bool:
    """Say whether whole numbers (n,) look like row numbers: with some left out, in another order, or starting again."""
    ordered, steps = np.diff(np.sort(column)), np.diff(column[~np.isnan(column)])
    if len(column) >= FEWEST_SHUFFLED and np.all(ordered > 0) and np.mean(ordered == 1) >= 0.85:
        return True
    if len(steps) < FEWEST_STEPS or np.mean(steps == 1) < 0.6:
        return False
    restarts = column[~np.isnan(column)][1:] == np.nanmin(column)
    return bool(np.mean(steps[~restarts] > 0) >= 0.95 and np.mean(steps[~restarts] == 1) >= 2 / 3)


def is_dealt_evenly(column: Array, chance: float) -> bool:
    """Say whether its values recur too equally often for `chance`, as the codes of judges or plots do."""
    counts = np.unique(column[~np.isnan(column)], return_counts=True)[1]
    if len(counts) < 3 or counts.mean() < 2 or counts.var() > counts.mean() / 4:
        return False
    # The lower tail of Pearson's chi-squared, with a quarter added since counts are whole.
    return bool(scipy.special.chdtr(len(counts) - 1, len(counts) * (counts.var() + 0.25) / counts.mean()) < chance)


def serial_digits(column: Array) -> int:
    """Count the digits of whole numbers that are equally long and not rounded, like account numbers. Otherwise 0."""
    levels = np.unique(column[~np.isnan(column)])
    if len(levels) < FEWEST_STEPS or levels[0] < 1 or np.mean(levels % 10 == 0) > 0.5:
        return 0
    shortest, longest = (len(f"{level:.0f}") for level in levels[[0, -1]])
    return longest if shortest == longest else 0


def is_surely_row_counter(name: str, census: Census, at: int, longest_file: int) -> bool:
    """Say whether the whole numbers of column `at` are so plainly ids that they can be left out unasked."""
    if IDENTIFIER.search(name):
        return True
    if not census.rising[at] or longest_file < 5:
        return False
    # Across several files a counter either goes on or starts again.
    in_steps_of_one = census.high[at] - census.low[at] + 1 in (census.numbers[at], longest_file)
    return bool(COUNTER.fullmatch(name) or (in_steps_of_one and (census.low[at] in (0, 1) or longest_file >= 10)))
