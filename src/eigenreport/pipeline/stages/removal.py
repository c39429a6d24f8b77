"""Subtracting the effect of batches or donors, without a look at the labels."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import scipy

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows, Stream
from eigenreport.pipeline.stage import Domain, Stage

WHOLE_WITH_DECIMALS = re.compile(r"([-+]?\d+)\.0+")


def level_name(cell: str) -> str:
    """The level that a cell stands for: `1.0` is `1`. Ids such as `01` and `1`, or `1.1` and `1.10`, stay apart."""
    whole = WHOLE_WITH_DECIMALS.fullmatch(cell) if "." in cell else None
    return whole[1] if whole else cell


def _level_codes(cells: Array, levels: list[str]) -> Array:
    """Each cell's position (n,) among the `levels`, or -1. A stored model may list `1.0`, even beside `1`."""
    positions = dict(zip(levels, range(len(levels)), strict=True))
    codes, spellings = pd.factorize(cells)
    if not all(cell in positions for cell in spellings):
        positions = {level_name(level): at for at, level in enumerate(levels)} | positions
        spellings = [cell if cell in positions else level_name(cell) for cell in spellings]
    return np.array([positions.get(cell, -1) for cell in spellings], int)[codes]


def _indicators(rows: Rows, columns: list[str], levels: list[list[str]]) -> Any:
    """A sparse 0/1 matrix (n, all levels), in which a level that is not listed has no column."""
    blocks = []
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


@dataclass(frozen=True)
class RemoveEffects(Stage):
    """An additive least-squares fit of the levels of some columns. The training rows' grand mean is kept."""

    name, learns = "remove", True
    domain = Domain("each row to have a level of the column", cure="Fill it in, or drop the row with `rows.drop`.")

    columns: list[str]
    levels: list[list[str]]  # of each column
    effects: Array  # (all levels, p); each column's have a mean of 0 over the training rows
    mean: Array  # (p,)

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        columns = [str(column) for column in option]
        levels = [list(_level_counts(training, column)) for column in columns]
        if (count := sum(map(len, levels))) > limits.REMOVED_LEVELS:
            raise Refusal(
                f"`remove` has {count:,} levels in {listing(columns)}; the limit is {limits.REMOVED_LEVELS:,}."
            )
        origin = next(training()).values[0]  # sums about a row keep their digits at any offset
        crossed, products, sums, total = scipy.sparse.csr_array((count, count)), np.zeros(1), np.zeros(1), 0
        for rows in training():
            design, gaps = _indicators(rows, columns, levels), rows.values - origin
            crossed += design.T @ design
            products, sums, total = products + design.T @ gaps, sums + gaps.sum(axis=0), total + len(gaps)
        sizes = crossed.diagonal()
        shares = sizes / total
        if len(columns) == 1:  # the least-squares fit of one column is its levels' means
            effects = products / sizes[:, None]
        else:
            # The normal equations of the centred design. They are singular, and any solution gives the same fit.
            inverse = np.linalg.pinv(crossed.toarray() - np.outer(sizes, shares), 1e-10, hermitian=True)
            effects = inverse @ (products - np.outer(shares, sums))
        for own in np.split(np.arange(count), np.cumsum([len(own) for own in levels])[:-1]):
            effects[own] -= shares[own] @ effects[own]
        return cls(columns, levels, effects, origin + sums / total)

    @property
    def design(self) -> list[str]:
        return self.columns

    def adapted_to(self, new: Stream) -> tuple[Self, list[str]]:
        stage, notes = self, []
        for at, column in enumerate(self.columns):
            seen = {level_name(level) for level in self.levels[at]}
            counts = {level: count for level, count in _level_counts(new, column).items() if level not in seen}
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
            rows = block.where(np.asarray(np.isfinite(block.values).all(axis=1)))
            members = _indicators(rows, self.columns[at : at + 1], [unseen])
            sums += members.T @ (rows.values - self.mean - _indicators(rows, self.columns, self.levels) @ self.effects)
            counts += members.sum(axis=0)
        effects = sums / np.where(counts > 1, counts, np.nan)[:, None]
        levels = [own + unseen if position == at else own for position, own in enumerate(self.levels)]
        end = sum(map(len, self.levels[: at + 1]))
        return replace(self, levels=levels, effects=np.vstack([self.effects[:end], effects, self.effects[end:]]))

    def apply(self, rows: Rows) -> Array:
        design = _indicators(rows, self.columns, self.levels)
        known = design.sum(axis=1) == len(self.columns)
        return np.where(known[:, None], rows.values - design @ self.effects, np.nan)

    @property
    def short_name(self) -> str:
        return f"subtracting the effect of {listing(self.columns)}"

    def sentence(self) -> str:
        named = [
            f"{column} ({plural(len(own), 'level')})" for column, own in zip(self.columns, self.levels, strict=True)
        ]
        return f"The least-squares effect of {' and '.join(named)} was subtracted, without using the classes."
