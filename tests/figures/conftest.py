"""Findings that the figures' tests may change."""

from dataclasses import replace

import pytest
from helpers import findings_of
from oracle import X


@pytest.fixture
def found(study):
    """With an annotation, and a metadata column that repeats the first feature in another unit."""
    found = findings_of(study)
    found.plan = replace(found.plan, annotations={"Gene": ["ACT", "ACT", "", "TP53"]})
    altitude = 100 * X[:, :1] + 7
    metadata = found.sample.metadata | {"altitude": list(map(str, altitude[:, 0]))}
    found.sample = replace(found.sample, metadata=metadata, numeric_columns=["altitude"], numbers=altitude)
    return found
