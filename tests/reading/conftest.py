"""Fixtures for the tests of reading."""

import pandas as pd
import pytest
from saved_tables import IDS

from eigenreport.reading.formats import delimited


@pytest.fixture(params=[8_000_000, 90], ids=["one block", "many blocks"])
def block_size(request, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", request.param)


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def beside_a_sheet(in_scratch):
    pd.DataFrame({"sample": IDS, "strain": [name[:2] for name in IDS]}).to_csv("sheet.csv", index=False)
