"""Made-up studies of random sizes and with random names for their columns, with or without a true effect."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

NAMES = ("patient", "batch", "genotype", "label2", "Standort", "v17", "date", "cage", "type", "lote", "order", "age")


class Study(NamedTuple):
    table: pd.DataFrame  # its label is `class`
    settings: dict[str, Any]
    markers: range | None = None  # if given, the claim is that one of these features is a marker


class Draw:
    """The random choices behind one study. An effect moves the classes' means at least 4.5 noise deviations apart."""

    def __init__(self, random: Generator, has_effect: bool) -> None:
        self.random, self.has_effect = random, has_effect
        self.features = int(np.exp(random.uniform(np.log(5), np.log(150))))
        self.name, self.other_name = map(str, random.choice(NAMES, 2, replace=False))

    def between(self, low: int, high: int) -> int:
        return int(self.random.integers(low, high + 1))

    def shifts(self, factor: np.ndarray, size: float = 1) -> np.ndarray:
        """A normal draw for each level."""
        return size * self.random.standard_normal((factor.max() + 1, self.features))[factor]

    def along(self, numbers: np.ndarray, size: float) -> np.ndarray:
        return np.outer(numbers / numbers.std(), size * self.random.standard_normal(self.features))

    def effect(self, classes: np.ndarray, size: float = 1) -> np.ndarray:
        step = self.random.standard_normal(self.features)
        length = max(4.5, 0.85 * self.features**0.5)  # many features need a longer step
        return np.outer(classes, step) * self.has_effect * size * length / np.linalg.norm(step)

    def study(self, values: np.ndarray, classes: np.ndarray, *columns: np.ndarray, **settings: Any) -> Study:
        """Whole numbers in the `columns` are written as text, and others are ignored as features."""
        named = dict(zip((self.name, self.other_name), columns, strict=False))
        cells = {name: [f"L{cell}" for cell in own] if own.dtype.kind == "i" else own for name, own in named.items()}
        table = pd.DataFrame({"class": np.array(list("abc"))[classes], **cells})
        return Study(table.join(pd.DataFrame(values).add_prefix("x")), {"ignore": list(named)} | settings)


def independent(draw: Draw) -> Study:
    """Independent rows, in two or three classes of any sizes"""
    sizes = [draw.between(6, 40) for _ in range(draw.between(2, 3))]
    classes = np.repeat(np.arange(len(sizes)), sizes)
    return draw.study(draw.shifts(np.arange(len(classes))) + draw.effect(classes), classes)


def selection(draw: Draw) -> Study:
    """The same, with `lda.select`"""
    study = independent(draw)
    return study._replace(settings={"lda": {"select": 3}, "validation": {"folds": 5}})


def size_and_shape(draw: Draw) -> Study:
    """All features follow the rows' size"""
    row = np.arange(2 * draw.between(12, 25))
    values = 10 + draw.random.standard_normal((len(row), 1)) + 0.05 * (draw.shifts(row) + draw.effect(row % 2))
    return draw.study(values, row % 2)


def subjects(is_stated: bool, alike: float = 1) -> Callable[[Draw], Study]:
    def study(draw: Draw) -> Study:
        count = 2 * draw.between(6, 12)
        subject = draw.random.permutation(np.repeat(np.arange(count), draw.random.integers(1, 8, count)))
        values = draw.shifts(np.arange(len(subject))) + draw.shifts(subject, alike) + draw.effect(subject % 2, 1.5)
        return draw.study(values, subject % 2, subject, validation={"group": draw.name} if is_stated else {})

    study.__doc__ = f"Subjects with 1 to 7 rows, {'grouped' if is_stated else 'unsaid'}{', faint' * (alike < 1)}"
    return study


def unequal_repeats(draw: Draw) -> Study:
    """`rows.average` of six replicates in a large class, and of one in a small one"""
    large, small = draw.between(14, 24), draw.between(5, 8)
    vial = np.repeat(np.arange(large + small), [6] * large + [1] * small)
    classes = (vial >= large).astype(int)
    values = draw.shifts(np.arange(len(vial))) + draw.shifts(vial, 0.4) + draw.effect(classes)
    return draw.study(values, classes, vial, rows={"average": draw.name})


def tanks(draw: Draw) -> Study:
    """Two tanks for each class, unsaid"""
    tank = draw.random.permutation(np.repeat(np.arange(4), draw.between(8, 20)))
    values = draw.shifts(np.arange(len(tank))) + draw.shifts(tank, 0.7) + draw.effect(tank % 2, 6)
    return draw.study(values, tank % 2, tank)


def twins(draw: Draw) -> Study:
    """Tight replicates that no column names"""
    specimen = draw.random.permutation(np.repeat(np.arange(2 * draw.between(7, 12)), draw.between(2, 5)))
    values = draw.shifts(np.arange(len(specimen)), 0.1) + draw.shifts(specimen) + draw.effect(specimen % 2, 1.5)
    return draw.study(values, specimen % 2)


def pairs(draw: Draw) -> Study:
    """Pairs, and days that cross them, under `remove`"""
    row = np.arange(2 * draw.between(10, 20))
    day = (row // 4 + row % 2) % 3
    values = draw.shifts(row) + draw.shifts(row // 2, 2) + draw.shifts(day) + draw.effect(row % 2)
    return draw.study(values, row % 2, row // 2, day, transform=[{"remove": [draw.name, draw.other_name]}])


def paired_replicates(draw: Draw) -> Study:
    """Subjects with replicates under both conditions, unsaid"""
    repeats = draw.between(2, 4)
    row = np.arange(2 * repeats * draw.between(8, 12))
    tube = row // repeats
    values = draw.shifts(row, 0.8) + draw.shifts(tube) + draw.shifts(tube // 2) + draw.effect(tube % 2, 1.5)
    return draw.study(values, tube % 2, tube // 2)


def uneven_batches(draw: Draw) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class, and a batch that is its class's own in three or four rows of five."""
    row = draw.random.permutation(2 * draw.between(20, 40))
    return np.where(row // 2 % draw.between(4, 6) == 0, 1 - row % 2, row % 2), row % 2


def batch(draw: Draw) -> Study:
    """A batch that follows the class, unsaid"""
    classes, batches = uneven_batches(draw)
    values = draw.shifts(np.arange(len(classes))) + draw.shifts(batches, 1.5) + draw.effect(classes)
    return draw.study(values, classes, batches)


def covariate(is_stated: bool) -> Callable[[Draw], Study]:
    def study(draw: Draw) -> Study:
        row = np.arange(2 * draw.between(12, 40))
        age = (50 + 10 * (row % 2 + draw.random.standard_normal(len(row)))).round(draw.between(0, 1))
        values = draw.shifts(row) + draw.along(age, 0.8) + draw.effect(row % 2)
        return draw.study(values, row % 2, age, transform=[{"adjust": draw.name}] * is_stated)

    study.__doc__ = f"A covariate that follows the class, {'under `adjust`' if is_stated else 'unsaid'}"
    return study


def drift(draw: Draw) -> Study:
    """A drift over the rows, which no column records"""
    row = np.arange(draw.between(40, 90))
    classes = (draw.random.random(len(row)) < np.where(2 * row < len(row), 0.2, 0.8)).astype(int)
    return draw.study(draw.shifts(row) + draw.along(row, 0.8) + draw.effect(classes), classes)


def episodes(draw: Draw) -> Study:
    """Each row follows the last, and the label changes now and then"""
    length = draw.between(8, 20)
    row = np.arange(2 * length * draw.between(5, 8))
    values = draw.shifts(row)
    for at in row[1:]:
        values[at] += 0.7 * values[at - 1]
    return draw.study(values + draw.effect(row // length % 2, 1.5), row // length % 2)


def depth(draw: Draw) -> Study:
    """Counts, with one class 1.8 times as deep"""
    draw.features, row = draw.between(40, 300), np.arange(2 * draw.between(7, 15))
    means = np.exp(draw.random.uniform(3, 7, draw.features) + 0.3 * (draw.shifts(row) + draw.effect(row % 2)))
    return draw.study(draw.random.poisson(means * (1 + 0.8 * (row % 2))[:, None]), row % 2)


def late_cycles(draw: Draw) -> Study:
    """Logs, with one class two units higher throughout"""
    draw.features, row = draw.between(10, 60), np.arange(2 * draw.between(8, 15))
    loading = 2 * (row % 2) + 0.5 * draw.random.standard_normal(len(row))
    values = draw.random.uniform(18, 32, draw.features) + 0.6 * (draw.shifts(row) + draw.effect(row % 2))
    return draw.study(values + loading[:, None], row % 2)


def gaps(draw: Draw) -> Study:
    """More gaps in one class, filled by `half-minimum`"""
    row = np.arange(2 * draw.between(12, 25))
    values = 20 + draw.shifts(row) + draw.effect(row % 2)
    values[draw.random.random(values.shape) < np.where(row % 2, 0.25, 0.03)[:, None]] = np.nan
    return draw.study(values, row % 2, missing="half-minimum", validation={"folds": 5})


def filter_on_a_class(draw: Draw) -> Study:
    """`max_rsd` among a fitted class"""
    draw.features, row = draw.between(800, 1500), np.arange(16)
    values = np.exp(0.5 * (draw.shifts(row) + draw.effect(row % 2)))
    return draw.study(values, row % 2, filter={"max_rsd": {"percent": 30, "among": {"class": "a"}}})


def markers_of_a_batch(draw: Draw) -> Study:
    """Markers: five features differ by class, and the others by an unsaid batch"""
    draw.features, (classes, batches) = draw.between(50, 200), uneven_batches(draw)
    values = draw.shifts(np.arange(len(classes))) + draw.shifts(batches, 1.5)
    values[:, :5] += 3 * draw.has_effect * classes[:, None]
    return draw.study(values, classes, batches)._replace(markers=range(5 if draw.has_effect else draw.features))


def markers_of_sparse_counts(draw: Draw) -> Study:
    """Markers: sparse counts, with one small class"""
    classes = np.repeat([0, 1], [draw.between(30, 50), draw.between(5, 8)])
    means = np.exp(draw.random.normal(-1, 1.5, draw.between(100, 400)))
    counts = draw.random.negative_binomial(0.3, 0.3 / (0.3 + means), (len(classes), len(means)))
    counts[:, :5] = draw.random.poisson(10 * (1 + 5 * draw.has_effect * classes[:, None]), (len(classes), 5))
    study = draw.study(counts, classes, transform=["hellinger"])
    return study._replace(markers=range(5 if draw.has_effect else len(means)))


DESIGNS = [
    *(independent, selection, size_and_shape, subjects(True), subjects(False), subjects(False, 0.4), unequal_repeats),
    *(tanks, twins, pairs, paired_replicates, batch, covariate(True), covariate(False), drift, episodes),
    *(depth, late_cycles, gaps, filter_on_a_class, markers_of_a_batch, markers_of_sparse_counts),
]
