"""Columns that number the rows. A counter moves in steps of one, whereas a sorted measurement so dense has ties."""

import re

import numpy as np

from eigenreport.methods.blocks import Array
from eigenreport.reading.part import Census

# Whole numbers under one of these names identify something; under a COUNTER's, only if they rise.
IDENTIFIER = re.compile(
    r"(?i:(^|[ _.-])id|^unnamed: \d+|^(index|idx|no\.|#)"
    r"|^(subject|subj|patient|participant|animal|specimen|sample|serial)[ _.-]?(id|no\.?|nr|num|number|#)?)$"
    r"|[a-z]I[dD]$"
)
COUNTER = re.compile(r"(row|no|nr|num|number|obs|case|s\.? ?no)\.?", re.IGNORECASE)
FEWEST_STEPS, FEWEST_SHUFFLED = 10, 25


def is_row_counter(column: Array) -> bool:
    """Say whether whole numbers (n,) look like row numbers, with some left out or in another order."""
    steps = np.diff(np.sort(column))
    is_shuffled = len(column) >= FEWEST_SHUFFLED and np.all(steps > 0) and np.mean(steps == 1) >= 0.85
    return bool(is_shuffled) or counts_up(np.diff(column))


def counts_up(steps: Array) -> bool:
    """Say whether the differences between successive cells are nearly all rises, and mostly of one."""
    steps = steps[~np.isnan(steps)]
    return bool(len(steps) >= FEWEST_STEPS and np.mean(steps > 0) >= 0.95 and np.mean(steps == 1) >= 2 / 3)


def is_surely_row_counter(name: str, census: Census, at: int, longest_file: int) -> bool:
    """Say whether the whole numbers of column `at` are so plainly ids that they can be left out unasked."""
    if IDENTIFIER.search(name):
        return True
    if not census.rising[at] or longest_file < 5:
        return False
    # Across several files a counter either goes on or starts again.
    in_steps_of_one = census.high[at] - census.low[at] + 1 in (census.numbers[at], longest_file)
    return bool(COUNTER.fullmatch(name) or (in_steps_of_one and (census.low[at] in (0, 1) or longest_file >= 10)))
