"""`eigenreport.fit` shares the workflow's checks."""

import numpy as np
import pandas as pd
import pytest
from helpers import iris, textbook_eigenvalues
from numpy.testing import assert_allclose

import eigenreport
from eigenreport import api
from eigenreport.base.messages import Refusal


def test_fit_allows_for_the_freedom_that_remove_uses_up():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 15))).add_prefix("x").assign(pair=np.arange(24) // 2)
    with pytest.warns(UserWarning) as caught:
        eigenreport.fit(table, np.arange(24) % 2, transform=[{"remove": "pair"}])
    said = " ".join(str(warning.message) for warning in caught)
    assert "`transform` uses up 11" in said and "any labelling" in said and "leak" not in said


@pytest.mark.parametrize("options", [{}, {"transform": ["sqrt"]}])
@pytest.mark.parametrize("unit", [1e120, 1e200, 2e100, 1e-120, 1e-200, 5e-101])
def test_fit_refuses_the_sizes_that_the_workflow_does(unit, options):
    values, codes = iris()
    with pytest.raises(Refusal, match="'column_2' reaches"):
        eigenreport.fit(values / values.max(axis=0) * [1, unit, 1, 1], codes, **options)


@pytest.mark.parametrize("unit", [1, 0, 9e99, 2e-100])
def test_an_array_within_those_sizes_is_not_read_as_a_table(unit, monkeypatch):
    monkeypatch.delattr(api, "convert")
    values, codes = iris()
    values = values / values.max(axis=0) * [1, unit, 1, 1]
    wanted = textbook_eigenvalues(iris()[0][:, values.any(axis=0)], codes)
    assert_allclose(eigenreport.fit(values, codes).lda.eigenvalues, wanted)
