"""A validated dataset, as every later step sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from eigenreport.base.levels import level_name
from eigenreport.base.messages import Refusal
from eigenreport.config.settings import with_removed_renamed
from eigenreport.dataset.plan import Plan
from eigenreport.dataset.rows.gaps import gap_counts
from eigenreport.dataset.table import Block, Table
from eigenreport.design.design import Design
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.rows import GROUP, Rows, Stream
from eigenreport.pipeline.training import Fit, Prepared, Recipe, train
from eigenreport.reading.part import Part, Store


@dataclass(frozen=True)
class Dataset:
    """The fitted rows, with the stages that were learned from them and the summary of what those give."""

    plan: Plan
    table: Table
    summary: Summary

    @classmethod
    def of(cls, plan: Plan, parts: Sequence[Part], stores: Sequence[Store], summary: Summary) -> "Dataset":
        """Put the dataset together from what the workflow has cached."""
        table = Table(parts, stores, plan.inputs, plan.classes, not plan.preparation.imputes, plan.preparation.design)
        return cls(plan, table, summary)

    @cached_property
    def design(self) -> Design:
        """The classes, groups and blocks of the fitted rows."""
        if not self.plan.replicates:
            return design_of(self.table)
        ids = (own for block in self.table.blocks() for own in block.ids.to_pylist())
        return replace(design_of(self.table), replicates=np.array([self.plan.replicates.get(own, 1) for own in ids]))

    @property
    def freedom_removed(self) -> int:
        """The degrees of freedom that `remove` and `adjust` have used up. Without them, the rows are not read."""
        return self.design.freedom_removed if self.table.design else 0

    def recipe(self, settings: Mapping[str, Any]) -> Recipe:
        """Say what a fold must do under these settings. Without gaps, it has nothing to learn about them."""
        settings = with_removed_renamed(settings, self.table.parts[0].names_by_position)
        recipe = Recipe.of(settings, self.plan.classes)
        return recipe if gap_counts(self.table) else recipe.without_imputation()

    def trained(self, settings: Mapping[str, Any]) -> Fit:
        """Fit the PCA and the LDA under these settings, without learning the stages again."""
        recipe = self.recipe(settings)
        return train(recipe, self.raw(recipe), Prepared(self.plan.preparation, self.summary))

    def raw(self, recipe: Recipe) -> Stream:
        """Stream the rows before the stages, with their groups if the recipe's inner folds must respect them."""
        if recipe.tunes and "group" in self.table.parts[0].keys:
            return replace(self.table, design={**self.table.design, GROUP: False}).raw
        return self.table.raw

    def blocks(self) -> Iterator[tuple[Block, Array]]:
        """Yield each block, with its values (n, p) after the stages."""
        return ((block, self.plan.preparation.apply(block.rows).values) for block in self.table.blocks())

    def numbered_blocks(self) -> Iterator[tuple[slice, Block, Array]]:
        """Yield each block's positions among the fitted rows, the block, and its values (n, p) after the stages."""
        for where, block in self.table.numbered_blocks():
            yield where, block, self.plan.preparation.apply(block.rows).values

    def prepared(self) -> Iterator[Rows]:
        """Yield the rows as they are after the stages."""
        return self.plan.preparation.of(self.table.raw)()


def design_of(fitted: Table, test: Table | None = None) -> Design:
    """Read the design of the fitted rows, followed by those of any `rows.test`."""
    tables = [fitted] if test is None else [fitted, test]
    codes = [table.codes() for table in tables]
    groups = None
    if "group" in fitted.parts[0].keys:
        _refuse_rows_without_group(fitted)
        groups = _numbered_cells(tables, GROUP)
    blocks, slopes = {}, {}
    for name, has_slope in fitted.design.items():
        if has_slope:
            slopes[name] = np.concatenate([block.covariate(name) for table in tables for block in table.blocks()])
        else:
            blocks[name] = _numbered_cells(tables, name, level_name)
    is_test = None if test is None else np.repeat([False, True], [len(side) for side in codes])
    return Design(np.concatenate(codes), groups, blocks, is_test, slopes)


def _numbered_cells(tables: Sequence[Table], column: str, name_of: Callable[[str], str] = str) -> Array:
    """Number a column's levels without holding all its text. Cells are one level if `name_of` gives them one name."""
    seen: dict[str, int] = {}
    numbers = []
    for table in tables:
        for block in table.blocks():
            coded = block.column(column).dictionary_encode()
            levels = [seen.setdefault(name_of(cell), len(seen)) for cell in coded.dictionary.to_pylist()]
            numbers.append(np.array(levels, np.int32)[coded.indices.to_numpy()])
    rank_by_name = np.argsort([seen[name] for name in sorted(seen)]).astype(np.int32)
    return rank_by_name[np.concatenate(numbers)]


def _refuse_rows_without_group(table: Table) -> None:
    for block in table.blocks():
        is_empty = block.batch["group"].to_numpy(zero_copy_only=False) == ""
        for row in np.flatnonzero(is_empty & (block.codes != UNLABELLED))[:1]:
            raise Refusal(f"In {block.place(row)}, the `validation.group` column is empty. Give the row a group.")
