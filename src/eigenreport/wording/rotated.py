"""The rotated components in brief, for the first screen."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from eigenreport.findings.findings import Findings
from eigenreport.result_files.tsv import read_table

COMPONENTS_SHOWN, FEATURES_SHOWN = 8, 10


class Component(NamedTuple):
    """A rotated component, and the features that load on it more than on any other."""

    name: str
    ratio: float
    features: list[str]  # the strongest of them, with any negative loading marked
    others: int  # how many more there are


def rotated_components(found: Findings, labels: Mapping[str, str] | None = None) -> list[Component]:
    """Summarise the leading rotated components, if there are any. `labels` stand in for the features' names."""
    variances = found.rows_of("pca/rotated_variance.tsv")
    if len(variances) < 2:  # a single component cannot be turned
        return []
    table = read_table(found.files.path("pca/rotated_loadings.tsv"))  # in which the strongest come first
    names, loadings = list(table.iloc[:, 0]), table.iloc[:, 1 : len(variances) + 1].to_numpy(float)
    homes = np.where(loadings.any(axis=1), np.abs(loadings).argmax(axis=1), -1)
    components = []
    for at, row in enumerate(variances[:COMPONENTS_SHOWN]):
        own = np.flatnonzero(homes == at)
        shown = [
            (labels or {}).get(names[line], names[line]) + (" (−)" if loadings[line, at] < 0 else "")
            for line in own[:FEATURES_SHOWN]
        ]
        components.append(Component(row["component"], float(row["ratio"]), shown, len(own) - len(shown)))
    return components
