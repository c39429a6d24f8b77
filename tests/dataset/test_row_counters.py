"""Columns that number the rows."""

import numpy as np
import pytest
from helpers import validated

from eigenreport.dataset.features.row_counters import is_row_counter


@pytest.mark.parametrize(("start", "rows", "left_out"), [(1, 4, False), (1, 5, True), (7, 9, False), (7, 10, True)])
def test_a_short_run_of_numbers_may_be_a_measurement(start, rows, left_out, tmp_path):
    table = "k,a\n" + "".join(f"{start + at},{at % 3}.5\n" for at in range(rows))
    assert validated(tmp_path, table).profile["left_out"] == ({"k": "row counter"} if left_out else {})


def test_a_counter_may_skip_or_be_shuffled_but_has_no_ties():
    numbers = np.arange(30.0)
    assert is_row_counter(np.delete(numbers, [3, 9])) and is_row_counter(np.random.default_rng(0).permutation(numbers))
    assert not is_row_counter(numbers // 2)
