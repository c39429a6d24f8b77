"""Finding a long table by its structure: an id that repeats in step with a name."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.numbers import USUAL_MARKERS, as_number
from eigenreport.reading.vocabulary import listed_words

CELLS_EXAMINED = 500
NEARLY_ALL = 0.95
AROUND_A_NUMBER = re.compile(r"\s?[%$€£¥]\s?|,(?=\d{3}[.,])|\.(?=\d{3},)|(?<=\d)\s[^\W\d_]{1,3}$")  # as in $1,200.50
# Words in a heading. They decide only what the structure leaves open.
FEATURE_WORDS = re.compile(
    r"\b(analyte|antibody|antigen|assay|(bio)?marker|compound|component|cytokine|detector|element|feature|gene|item|"
    r"lipid|measure(ment)?|metabolite|molecule|otu|asv|param(eter)?|peptide|precursor|probe|protein|question|target|"
    r"taxon|trait|transcript|variable|wavelength|wavenumber)s?\b"
)
SAMPLE_WORDS = re.compile(rf"\b({'|'.join(listed_words('subjects'))}|specimen|mouse|donor|run|file)s?\b")
OCCASION_WORDS = re.compile(
    r"\b(visit|time(point)?|day|week|month|year|date|session|wave|trial|phase|period|season)s?\b"
)
REPLICATE_WORDS = re.compile(r"\b(well|position|rep|replicate|injection)s?\b")


class Column:
    """One column's leading cells, as codes."""

    def __init__(self, name: str, cells: pa.Array) -> None:
        encoded = pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("").dictionary_encode()
        self.name, self.texts = name, encoded.dictionary
        self.codes = encoded.indices.to_numpy().astype(np.int64)
        self.levels = len(self.texts)

    @cached_property
    def examined(self) -> Array:
        """The positions of some rows from all over the table."""
        return np.random.default_rng(0).permutation(len(self.codes))[:CELLS_EXAMINED]

    @cached_property
    def numbers(self) -> Array:
        """The numbers in the `examined` rows, with NaN for any other cell."""
        cells = self.texts.take(self.codes[self.examined]).to_pylist()
        return np.array([as_number(AROUND_A_NUMBER.sub("", cell)) for cell in cells])

    @cached_property
    def is_numeric(self) -> bool:
        """Whether a good part of the filled cells are numbers. The others may be such as <LOD."""
        cells = self.texts.take(self.codes[self.examined]).to_pylist()
        filled = sum(cell.lower() not in USUAL_MARKERS for cell in cells)
        return bool(3 * np.isfinite(self.numbers).sum() > filled)

    @property
    def counts_rows(self) -> bool:
        """Whether it numbers the rows or the wells."""
        is_whole = bool(np.all(self.numbers % 1 == 0))
        is_dense = self.levels == len(self.codes) and np.ptp(self.numbers) < 2 * self.levels
        return is_whole and (is_dense or self.is_called(REPLICATE_WORDS))

    def is_called(self, words: re.Pattern[str]) -> bool:
        """Tell whether its heading has one of these words."""
        return bool(words.search(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", self.name).lower()))


@dataclass(frozen=True)
class Clues:
    """What the user has said of the table."""

    labels: Collection[str] = ()
    sheet_ids: Collection[str] = ()
    roles: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the part of `read.long` that is given


@dataclass(frozen=True)
class LongLayout:
    """The columns of a long table."""

    sample: list[str]
    feature: list[str]
    values: list[str]  # each could be the value
    is_sure: bool  # that `sample` and `feature` are not the other way round


def find_long_layout(columns: Sequence[Column], clues: Clues) -> LongLayout | None:
    """Find the columns of sample, feature and value. Returns None if these columns are no long table."""
    rows = len(columns[0].codes)
    keys = [column for column in columns if 2 <= column.levels <= 0.6 * rows]
    labels = [column for column in columns if column.name.casefold() in map(str.casefold, clues.labels)]
    pairs = list(_crossed_pairs(keys, labels, clues))
    for sample, feature in sorted(pairs, key=lambda pair: _merit(*pair), reverse=True)[:4]:
        layout = _layout_of(sample, feature, columns, labels, clues)
        if layout and not layout.is_sure and (feature, sample) in pairs:
            return _by_variance(layout, sample, feature, columns)
        if layout:
            return replace(layout, is_sure=True)
    return None


def _joint_codes(columns: Sequence[Column]) -> Array:
    codes = columns[0].codes
    for column in columns[1:]:
        codes = pd.factorize(codes * column.levels + column.codes)[0]
    return codes


def _combinations(*columns: Column) -> int:
    return int(_joint_codes(columns).max()) + 1


def _is_constant(column: Column, within: Sequence[Column]) -> bool:
    """But for slips and empty cells, which the reader will point out or fill."""
    is_filled = pc.not_equal(column.texts, "").to_numpy(zero_copy_only=False)[column.codes]
    groups = _joint_codes(within)[is_filled]
    return len(pd.unique(groups * column.levels + column.codes[is_filled])) <= 1.25 * len(pd.unique(groups))


def _is_given(column: Column, role: str, clues: Clues) -> bool:
    return column.name.casefold() in map(str.casefold, clues.roles.get(role, []))


def _names_features(column: Column, clues: Clues) -> bool:
    return _is_given(column, "feature", clues) or column.is_called(FEATURE_WORDS)


def _has_sheet_ids(column: Column, clues: Clues) -> bool:
    return 2 * len(set(clues.sheet_ids).intersection(column.texts.to_pylist())) > column.levels


def _crossed_pairs(keys: Sequence[Column], labels: Sequence[Column], clues: Clues) -> Iterator[tuple[Column, Column]]:
    """Each possible sample and feature, of which most samples have several."""
    samples = [key for key in keys if _is_given(key, "sample", clues)]
    if not samples and clues.sheet_ids:
        samples = [key for key in keys if _has_sheet_ids(key, clues)]
    elif not samples:
        samples = [key for key in keys if not key.is_called(re.compile(r"\bwell\b"))]
    features = [key for key in keys if _is_given(key, "feature", clues)]
    features = features or [key for key in keys if key not in labels and not key.is_called(SAMPLE_WORDS)]
    for feature in features:
        for sample in samples:
            if sample is not feature and _are_crossed(sample, feature, _names_features(feature, clues)):
                yield sample, feature


def _are_crossed(sample: Column, feature: Column, is_named: bool) -> bool:
    rows, possible = len(sample.codes), sample.levels * feature.levels
    # Without a telling name, repeats are those of an ordinary design with two factors.
    fewest = 0 if is_named else NEARLY_ALL * rows
    # Any two columns of many levels seldom repeat a pair. So a thinly filled table must be sorted by one of them.
    is_orderly = possible <= 4 * rows or any(np.sum(np.diff(key.codes) != 0) < rows / 2 for key in (sample, feature))
    may_be_sparse = not feature.is_numeric and (is_named or (is_orderly and not sample.is_numeric))
    if possible < fewest or (not may_be_sparse and possible > 1.5 * rows) or (feature.levels < 3 and not is_named):
        return False
    return _combinations(sample, feature) >= max(fewest, 1.6 * max(sample.levels, feature.levels))


def _merit(sample: Column, feature: Column) -> tuple[bool, int, bool, bool, bool]:
    is_named = feature.is_called(FEATURE_WORDS)
    cells = _combinations(sample, feature)
    return is_named, cells, not feature.is_numeric, sample.is_called(SAMPLE_WORDS), not sample.is_numeric


def _layout_of(
    sample: Column, feature: Column, columns: Sequence[Column], labels: Sequence[Column], clues: Clues
) -> LongLayout | None:
    samples, features = [sample], [feature]
    is_class = any(_combinations(sample, label) == label.levels for label in labels)
    third = _third_key(sample, feature, columns, with_replicates=is_class)
    if third:
        (features if clues.sheet_ids or "sample" in clues.roles else samples).append(third)
    if (is_class and not third) or not all(_is_constant(label, samples) for label in labels):
        return None
    values = [
        column
        for column in columns
        if column.is_numeric and column not in [*samples, *features, *labels] and not column.counts_rows
        if not _is_constant(column, samples) and not _is_constant(column, features)
    ]
    is_named = _names_features(feature, clues)
    if not values or not (clues.roles or len(values) == 1 or _outweighs(sample, feature, values, is_named)):
        return None
    is_sure = is_named or sample.is_called(SAMPLE_WORDS) or feature.is_called(OCCASION_WORDS)
    names = [[column.name for column in own] for own in (samples, features, values)]
    return LongLayout(names[0], names[1], names[2], is_sure)


def _third_key(sample: Column, feature: Column, columns: Sequence[Column], with_replicates: bool) -> Column | None:
    """The column, such as a visit, that tells the repeats of one sample and feature apart."""
    rows, cells = len(sample.codes), _combinations(sample, feature)
    if cells >= NEARLY_ALL * rows:
        return None
    for column in sorted(columns, key=lambda column: column.levels):
        is_key = 2 <= column.levels <= 2 * rows / cells and (with_replicates or not column.is_called(REPLICATE_WORDS))
        if is_key and _combinations(sample, feature, column) >= NEARLY_ALL * rows:
            return column
    return None


def _outweighs(sample: Column, feature: Column, values: Sequence[Column], is_named: bool) -> bool:
    """Whether several numbers in a row describe one measurement, and not one subject on one occasion."""
    if is_named:
        return len(values) < max(feature.levels, 6)
    if feature.is_numeric or feature.is_called(OCCASION_WORDS) or sample.is_called(OCCASION_WORDS):
        return False
    return feature.levels >= max(6, 2 * len(values)) and any(_explained(value, feature) > 0.5 for value in values)


def _explained(value: Column, by: Column) -> float:
    """The share of the variance of the values' ranks that lies between the levels, beyond chance."""
    ranks = pd.Series(value.numbers).rank().dropna()
    groups = ranks.groupby(by.codes[value.examined][ranks.index])
    spare = len(ranks) - groups.ngroups
    if spare < 1 or not ranks.var() > 0:
        return 0.0
    return float(1 - ((ranks - groups.transform("mean")) ** 2).sum() / spare / ranks.var())


def _by_variance(layout: LongLayout, sample: Column, feature: Column, columns: Sequence[Column]) -> LongLayout:
    """Where either column could be the sample. Features differ far more than samples do."""
    value = next(column for column in columns if column.name == layout.values[0])
    lead = _explained(value, feature) - _explained(value, sample)
    if lead < -0.5:
        return LongLayout(layout.feature, layout.sample, layout.values, True)
    return replace(layout, is_sure=lead > 0.5)
