"""What is counted of a table's predictions."""

import numpy as np
import pytest

from eigenreport.models.model import MarkedRows
from eigenreport.models.predictions import Predicted


# At 1% a row, 1 or more of 20 has a chance of 18%, and 2 or more of 1.7%. At 2%, 2 or more has 6%.
@pytest.mark.parametrize(
    ("atypical", "rows", "excess"),
    [(1, 20, None), (2, 20, "small"), (200, 10_000, None), (500, 10_000, "small"), (501, 10_000, "large")],
)
def test_atypical_rows_are_held_against_chance(atypical, rows, excess):
    flags = np.zeros(rows + 7, bool)
    assert Predicted(flags, flags, [], atypical=MarkedRows(atypical), undefined=MarkedRows(7)).excess == excess


def test_only_the_first_marked_rows_are_placed():
    marked = MarkedRows()
    for block in "ab":
        marked.add([True, False, True, True], lambda at, block=block: f"{block}{at}")
    assert marked == MarkedRows(6, ["a0", "a2", "a3", "b0", "b2"])
