"""Each feature's count, mean, standard deviation and median in each class, before any transform."""

import numpy as np
import pandas as pd

from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array


class _Class:
    """What one class's rows add up to, for p features. Gaps count for nothing."""

    def __init__(self, features: int) -> None:
        self.counts, self.means, self.squares = np.zeros((3, features))
        self.sampled: list[Array] = []

    def add(self, values: Array) -> None:
        """Merge in the moments of `values` (n, p), by Chan's formula."""
        is_present = ~np.isnan(values)
        counts = is_present.sum(axis=0)
        means = values.sum(axis=0, where=is_present) / np.maximum(counts, 1)
        shift, weight = means - self.means, counts / np.maximum(self.counts + counts, 1)
        self.squares += np.sum((values - means) ** 2, axis=0, where=is_present) + shift**2 * self.counts * weight
        self.means += shift * weight
        self.counts += counts

    def statistics(self) -> Array:
        """Give the mean, standard deviation and median (3, p), with NaN where there are too few values."""
        # Sorting puts the gaps last, and is far quicker than `nanmedian` on a wide table.
        ordered = np.sort(np.vstack(self.sampled), axis=0)
        present = np.sum(~np.isnan(ordered), axis=0)
        median = np.take_along_axis(ordered, np.array([(present - 1) // 2, present // 2]), axis=0).mean(axis=0)
        deviation = np.sqrt(self.squares / np.where(self.counts > 1, self.counts - 1, np.nan))
        return np.array([np.where(self.counts > 0, self.means, np.nan), deviation, median])


def class_summary(table: Table, is_sampled: Array) -> pd.DataFrame:
    """Summarise the analysed rows in one pass. The medians are those of the rows (n,) that are sampled.

    Rows without a label come last, as the class "".
    """
    width, names = len(table.features), [*table.classes, ""]
    # So that no square overflows. Dividing by a power of 2 changes no digit.
    _, exponents = np.frexp(np.nan_to_num(np.abs(table.extremes()).max(axis=0)))
    classes = [_Class(width) for _ in names]
    for where, block in table.numbered_blocks():
        for code in np.unique(block.codes):
            values = np.ldexp(block.values[is_own := block.codes == code], -exponents)
            classes[code].add(values)
            classes[code].sampled.append(values[is_sampled[where][is_own]])
    met = {name: own for name, own in zip(names, classes, strict=True) if own.sampled}
    statistics = np.ldexp([own.statistics() for own in met.values()], exponents)
    return pd.DataFrame(
        {
            "feature": np.repeat(np.array(table.features, object), len(met)),
            "class": list(met) * width,
            "n": np.array([own.counts for own in met.values()], int).T.ravel(),
            **{name: statistics[:, at].T.ravel() for at, name in enumerate(["mean", "sd", "median"])},
        }
    )
