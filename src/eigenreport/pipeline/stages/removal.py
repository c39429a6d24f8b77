"""Subtracting the effect of batches, donors or covariates, without a look at the labels."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress, pairwise
from typing import Any, Self

import numpy as np
import scipy

from eigenreport.base import limits
from eigenreport.base.levels import as_levels, level_name
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows, Stream
from eigenreport.pipeline.stage import Domain, Stage

SLOPE_HINT = "Under `adjust`, a column of nothing but numbers and gaps gets a slope instead."


def _level_codes(cells: Array, levels: list[str]) -> Array:
    """Each cell's position (n,) among the `levels`, or -1. A stored model may list `1.0`, even beside `1`."""
    import pandas as pd  # it would double the time of a job that only opens the plan

    positions = dict(zip(levels, range(len(levels)), strict=True))
    codes, spellings = pd.factorize(cells)
    return np.array([positions.get(cell, -1) for cell in as_levels(spellings, levels)], int)[codes]


def _indicators(rows: Rows, columns: list[str], levels: list[list[str]]) -> Any:
    """A sparse 0/1 matrix (n, all levels), in which a level that is not listed has no column."""
    blocks = [scipy.sparse.csr_array((len(rows.values), 0))]
    for column, own in zip(columns, levels, strict=True):
        codes = _level_codes(rows.design[column], own)
        known = np.flatnonzero(codes >= 0)
        blocks.append(scipy.sparse.csr_array((np.ones(len(known)), (known, codes[known])), (len(codes), len(own))))
    return scipy.sparse.hstack(blocks, format="csr")


def _level_counts(stream: Stream, column: str) -> dict[str, int]:
    """The rows at each level, in the levels' order."""
    counts: Counter[str] = Counter()
    for rows in stream():
        for cell, count in Counter(rows.design[column].tolist()).items():
            counts[level_name(cell)] += count
    return {level: counts[level] for level in sorted(counts) if level}


def _levels_of(training: Stream, columns: list[str], stage: str) -> list[list[str]]:
    levels = [list(_level_counts(training, column)) for column in columns]
    if (count := sum(map(len, levels))) > limits.REMOVED_LEVELS:
        raise Refusal(
            f"`{stage}` has {count:,} levels in {listing(columns)}; the limit is {limits.REMOVED_LEVELS:,}. "
            + SLOPE_HINT
        )
    return levels


def _least_squares(
    training: Stream, columns: list[str], levels: list[list[str]], covariates: Callable[[Rows], Array] | None = None
) -> tuple[Array, Array]:
    """Each level's effect, followed by the slope on each of any centred `covariates`; and the grand mean (p,)."""
    origin = next(training()).values[0]  # sums about a row keep their digits at any offset
    crossed: Any = 0
    products, sizes, sums, total = np.zeros(1), np.zeros(1), np.zeros(1), 0
    for rows in training():
        design, gaps = _indicators(rows, columns, levels), rows.values - origin
        if covariates:
            design = scipy.sparse.hstack([design, scipy.sparse.csr_array(covariates(rows))], format="csr")
        crossed, sizes = crossed + design.T @ design, sizes + design.sum(axis=0)
        products, sums, total = products + design.T @ gaps, sums + gaps.sum(axis=0), total + len(gaps)
    shares = sizes / total
    if len(columns) == 1 and not covariates:  # the least-squares fit of one column is its levels' means
        effects = products / sizes[:, None]
    else:
        # The normal equations of the centred design. They are singular, and any solution gives the same fit.
        inverse = np.linalg.pinv(crossed.toarray() - np.outer(sizes, shares), 1e-10, hermitian=True)
        effects = inverse @ (products - np.outer(shares, sums))
    for start, end in pairwise(np.cumsum([0, *map(len, levels)])):
        effects[start:end] -= shares[start:end] @ effects[start:end]
    return effects, origin + sums / total


@dataclass(frozen=True)
class RemoveEffects(Stage):
    """An additive least-squares fit of the levels of some columns. The training rows' grand mean is kept."""

    name, learns = "remove", True

    columns: list[str]
    levels: list[list[str]]  # of each column
    effects: Array  # (all levels, p); each column's have a mean of 0 over the training rows
    mean: Array  # (p,)

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        columns = [str(column) for column in option]
        levels = _levels_of(training, columns, cls.name)
        return cls(columns, levels, *_least_squares(training, columns, levels))

    @property
    def design(self) -> dict[str, bool]:
        return dict.fromkeys(self.columns, False)

    def adapted_to(self, new: Stream) -> tuple[Self, list[str]]:
        stage, notes = self, []
        for at, column in enumerate(self.columns):
            counts = _level_counts(new, column)
            is_new = _level_codes(np.array(list(counts), object), self.levels[at]) < 0
            counts = dict(compress(counts.items(), is_new))
            if unseen := [level for level in counts if counts[level] > 1]:
                stage = stage._with_levels(at, unseen, new)
                notes.append(
                    f"The model has not seen {listing(unseen)} in {quoted(column)}. Each such level was shifted to the "
                    "training rows' mean, which is right only if its classes are mixed as theirs were."
                )
            if alone := [level for level in counts if counts[level] == 1]:
                notes.append(
                    f"The model has not seen {listing(alone)} in {quoted(column)}, and one row alone cannot show its "
                    "level's effect. Such a row gets no prediction."
                )
        return stage, notes

    def _with_levels(self, at: int, unseen: list[str], new: Stream) -> Self:
        """Give each `unseen` level of a column the effect that brings its own rows to the grand mean."""
        sums, counts = np.zeros((len(unseen), len(self.mean))), np.zeros(len(unseen))
        for block in new():
            residuals = block.values - self.mean - self._fitted(block)
            is_whole = np.asarray(np.isfinite(residuals).all(axis=1))
            members = _indicators(block.where(is_whole), self.columns[at : at + 1], [unseen])
            sums += members.T @ residuals[is_whole]
            counts += members.sum(axis=0)
        effects = sums / np.where(counts > 1, counts, np.nan)[:, None]
        levels = [own + unseen if position == at else own for position, own in enumerate(self.levels)]
        end = sum(map(len, self.levels[: at + 1]))
        return replace(self, levels=levels, effects=np.vstack([self.effects[:end], effects, self.effects[end:]]))

    def _fitted(self, rows: Rows) -> Array:
        """The sum (n, p) of the effects that the stage knows."""
        return np.asarray(_indicators(rows, self.columns, self.levels) @ self.effects)

    def apply(self, rows: Rows) -> Array:
        known = _indicators(rows, self.columns, self.levels).sum(axis=1) == len(self.columns)
        return np.where(known[:, None], rows.values - self._fitted(rows), np.nan)

    @property
    def domain(self) -> Domain:
        needs = f"each row to have a value of {listing(self.design)}"
        return Domain(needs, cure="Fill it in, or drop the row with `rows.drop`.")

    @property
    def short_name(self) -> str:
        return f"subtracting the effect of {listing(self.design)}"

    def sentence(self) -> str:
        terms = {name: "a slope" for name, has_slope in self.design.items() if has_slope}
        terms |= {name: plural(len(own), "level") for name, own in zip(self.columns, self.levels, strict=True)}
        named = " and ".join(f"{name} ({term})" for name, term in terms.items())
        return f"The least-squares effect of {named} was subtracted, without using the classes."


@dataclass(frozen=True)
class Adjust(RemoveEffects):
    """The same fit, with a slope for each column that comes as numbers. `columns` are the others."""

    name = "adjust"

    covariates: list[str]
    centres: Array  # (c,) their means over the training rows
    slopes: Array  # (c, p) per unit of each

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        first, names = next(training()), list(dict.fromkeys(map(str, option)))
        covariates = [name for name in names if first.design[name].dtype.kind == "f"]
        columns = [name for name in names if name not in covariates]
        levels = _levels_of(training, columns, cls.name)
        centres, scales = _centres_and_scales(np.concatenate([_numbers(rows, covariates) for rows in training()]))

        def scaled(rows: Rows) -> Array:  # `apply` refuses a gap, and can say where it is
            return np.nan_to_num((_numbers(rows, covariates) - centres) / scales)

        coefficients, mean = _least_squares(training, columns, levels, scaled if covariates else None)
        effects, slopes = np.split(coefficients, [sum(map(len, levels))])
        return cls(columns, levels, effects, mean, covariates, centres, slopes / scales[:, None])

    @property
    def design(self) -> dict[str, bool]:
        return dict.fromkeys(self.covariates, True) | super().design

    def _fitted(self, rows: Rows) -> Array:
        return super()._fitted(rows) + (_numbers(rows, self.covariates) - self.centres) @ self.slopes


def _numbers(rows: Rows, covariates: list[str]) -> Array:
    return np.column_stack([np.zeros((len(rows.values), 0)), *(rows.design[name] for name in covariates)])


def _centres_and_scales(numbers: Array) -> tuple[Array, Array]:
    """What brings each covariate of `numbers` (n, c) within -1 to 1, so that its offset and unit cost no digits."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    is_constant = high - low <= 8 * np.spacing(np.abs(high))  # to within rounding
    return low + np.nan_to_num(numbers - low).mean(axis=0), np.where(is_constant, np.inf, high - low)
