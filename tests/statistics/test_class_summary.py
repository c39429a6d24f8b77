"""The table of means by class."""

import numpy as np
import pandas as pd
import pytest
from helpers import validated
from numpy.testing import assert_allclose

from eigenreport.statistics.class_summary import class_summary


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e7, 1), (0, 1e90)])
def test_it_is_that_of_pandas(tmp_path, offset, unit):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(size=(60, 3)) + offset, columns=[*"uvw"]).mask(random.random((60, 3)) < 0.1)
    labels = pd.Series(["one", *["a", "b", ""] * 19, "a", "b"])
    frame.loc[labels == "b", "w"] = np.nan
    table = (frame * unit).assign(kind=labels)
    files = [part.to_csv(index=False) for part in (table[:25], table[25:])]
    study = validated(tmp_path, *files, label="kind", missing="median", transform=["log2"])
    found = class_summary(study.table, study.sample.mask).set_index(["feature", "class"])
    wanted = frame.assign(kind=labels).melt("kind").groupby(["variable", "kind"])["value"]
    wanted = wanted.agg(["count", "mean", "std", "median"]) * [1, unit, unit, unit]
    assert_allclose(found.sort_index(), wanted, rtol=1e-7)
