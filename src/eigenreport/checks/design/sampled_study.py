"""What the checks of the design look at: the rows of the permutation test, and all that is known of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from eigenreport.base.messages import Refusal
from eigenreport.checks.design.doubt import Correction
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.design.design import Design, combined, first_of_each
from eigenreport.design.linear_model import NEGLIGIBLE, LinearModel, f_ratio, level_means
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares, smaller_product
from eigenreport.pipeline.preparation import learn
from eigenreport.pipeline.rows import Held, Rows, joined, select
from eigenreport.reading.cells.levels import indicator_columns
from eigenreport.reading.part import Part

FOLLOWS = 0.1  # the p-value below which something is said to follow the class
RANKED_CELLS, FEWEST_RANKED = 1_000_000, 200
# Whole numbers among the first few numeric columns may be codes, whether or not they were taken for features.
CODE_COLUMNS = 10
ISO_DATE = r"\d{4}-\d\d-\d\d([ T].*)?"


class Effect(NamedTuple):
    """How a term acts on all features together."""

    p_value: float = 1.0
    correlation: float = 0.0  # intraclass, if the term is a factor


def effect_of(values: Array, without: LinearModel, with_term: LinearModel) -> Effect:
    """Test a term on all columns' squares added up, and by the largest F, and take the better of the two.

    It compares two models, since a model absorbs its largest factor, and the term may have thousands of levels.
    """
    df_between, df_within = with_term.rank - without.rank, with_term.rows - with_term.rank
    before, after = without.residuals(values), with_term.residuals(values)
    is_varying = column_squares(before) > NEGLIGIBLE**2 * column_squares(values)
    if df_between < 1 or df_within < 1 or not is_varying.any():
        return Effect()
    between, within, products = column_squares(before - after), column_squares(after), smaller_product(before)
    independent = np.trace(products) ** 2 / np.sum(products**2)  # Satterthwaite's count of features
    f = min(f_ratio(between.sum(), within.sum(), df_between, df_within), 1e12)
    summed = scipy.special.fdtrc(independent * df_between, independent * df_within, f)
    largest_f = f_ratio(between, within, df_between, df_within)[is_varying].max()
    largest = is_varying.sum() * scipy.special.fdtrc(df_between, df_within, largest_f)
    return Effect(float(2 * min(summed, largest)), float((f - 1) / (f - 1 + without.rows / (df_between + 1))))


@dataclass(frozen=True)
class SampledStudy:
    """The n labelled rows of a dataset's sample."""

    dataset: Dataset
    sample: Sample
    settings: Mapping[str, Any]

    @property
    def part(self) -> Part:
        """The first file, which stands for all."""
        return self.dataset.table.parts[0]

    @property
    def has_classes(self) -> bool:
        """Whether there is a difference to be claimed."""
        return len(np.unique(self.sample.codes[self._is_labelled])) > 1

    @property
    def _is_labelled(self) -> Array:
        return self.sample.codes >= 0

    @property
    def positions(self) -> Array:
        """The rows' positions (n,) among the fitted ones."""
        return self.sample.positions[self._is_labelled]

    @cached_property
    def design(self) -> Design:
        """The design as the config gives it."""
        return self.dataset.design.where(self.positions)

    @cached_property
    def values(self) -> Array:
        """The values (n, p) after the stages."""
        return self.sample.values if self._is_labelled.all() else self.sample.values[self._is_labelled]

    @cached_property
    def columns(self) -> dict[str, Array]:
        """The cells (n,) of the ids, the metadata other than the label, and the columns that may hold codes."""
        cells = dict(self.sample.metadata)
        if "id" in self.part.keys and "average" not in self.settings.get("rows", {}):
            cells[self.part.keys["id"]] = self.sample.ids
        of_the_label = (self.part.keys.get("label"), *self.part.label_parts)
        texts = {name: np.array(cells[name], object)[self._is_labelled] for name in cells if name not in of_the_label}
        return texts | {name: codes.astype(str).astype(object) for name, codes in self._codes.items()}

    @cached_property
    def numeric(self) -> dict[str, Array]:
        """Those of the `columns` that hold numbers, with NaN for gaps."""
        numbers = dict(zip(self.sample.numeric_columns, self.sample.numbers[self._is_labelled].T, strict=True))
        return numbers | self._codes

    def numbers_in(self, name: str) -> Array | None:
        """Give a column's numbers or ISO dates (n,), with the mean in any gap. None if it holds neither."""
        cells = pd.Series(self.columns[name]).replace("", None)
        if name in self.numeric:
            numbers = pd.Series(self.numeric[name])
        elif cells.dropna().str.fullmatch(ISO_DATE).all():
            times = pd.to_datetime(cells, errors="coerce", format="ISO8601", utc=True)
            numbers = (times - times.min()).dt.total_seconds()
        else:
            return None
        return numbers.fillna(numbers.mean()).to_numpy() if numbers.notna().any() else None

    @cached_property
    def ranks(self) -> Array:
        """The features' ranks (n, q), so that no feature or value dominates. A large table gives evenly spaced ones."""
        most = max(FEWEST_RANKED, RANKED_CELLS // len(self.values))
        return pd.DataFrame(self.values[:, :: 1 + self.values.shape[1] // most]).rank().to_numpy()

    def effect_of_levels(self, levels: Array, after: Design, further: Sequence[Array] = ()) -> Effect:
        """Test a factor (n,) within the classes, `after` a design and any `further` factors. Repeats count once."""
        units = combined([after.specimens, levels, *further])
        first, design = first_of_each(units), after.of_units(units)
        factors = [design.codes, *(factor[first] for factor in further)]
        models = LinearModel.of(design, factors), LinearModel.of(design, [*factors, levels[first]])
        return effect_of(level_means(self.ranks, units), *models)

    def effect_of_slope(self, numbers: Array) -> Effect:
        """Test some numbers (n,) within the classes, after the stated design. Repeats count once."""
        units = self.design.specimens
        design, ranks = self.design.of_units(units), level_means(pd.DataFrame(numbers).rank().to_numpy(), units)
        sloped = replace(design, slopes={**design.slopes, "": ranks.ravel()})  # no column has an empty name
        models = LinearModel.of(design, [design.codes]), LinearModel.of(sloped, [design.codes])
        return effect_of(level_means(self.ranks, units), *models)

    def corrected_rows(self, correction: Correction) -> Rows | None:
        """Prepare the rows as a correction asks. None if a stage refuses them."""
        if not (correction.transform or correction.features or correction.redraws_gaps):
            return Rows.of(self.values, self.design.codes, self.dataset.plan.features)
        raw = self.raw([*self.dataset.table.features, *correction.features])
        if correction.redraws_gaps:
            raw = replace(raw, values=_with_gaps_drawn(raw.values, self.settings["validation"]["seed"]))
        settings = {**self.settings, "transform": correction.transform or self.settings["transform"]}
        try:
            return joined(learn(self.dataset.recipe(settings).steps, Held(raw))[1])
        except Refusal:
            return None

    def raw(self, features: Sequence[str] | None = None) -> Rows:
        """Read the rows as they are before the stages, with other `features` if these are given."""
        table = replace(self.dataset.table, features=features or self.dataset.table.features, drop_incomplete=False)
        is_wanted = np.zeros(table.size, bool)
        is_wanted[self._numbers - 1] = True
        return joined(select(table.raw, is_wanted))

    @cached_property
    def _numbers(self) -> Array:
        """Of the rows in the table, where those that were dropped for gaps count too."""
        return np.concatenate([block.numbers for block in self.dataset.table.blocks()])[self.positions]

    @cached_property
    def _codes(self) -> dict[str, Array]:
        parts, part = self.dataset.table.parts, self.part
        whole = compress(part.numeric[:CODE_COLUMNS], part.census.whole & (part.census.numbers == part.rows))
        names = [name for name in whole if all(name in own.numeric for own in parts)]
        names = [name for name in names if name not in indicator_columns(self.dataset.plan.levels)]
        return {} if part.chosen or not names else dict(zip(names, self.raw(names).values.T, strict=True))


def _with_gaps_drawn(values: Array, seed: int) -> Array:
    """Each gap gets one of its feature's other values, at random, and so says nothing of its row."""
    present = np.sum(~np.isnan(values), axis=0)
    drawn = np.random.default_rng(seed).integers(np.maximum(present, 1), size=values.shape)
    return np.where(np.isnan(values), np.take_along_axis(np.sort(values, axis=0), drawn, axis=0), values)
