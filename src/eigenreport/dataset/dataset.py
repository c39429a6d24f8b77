"""A validated dataset, as every later step sees it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from eigenreport.config.settings import with_removed_renamed
from eigenreport.dataset.plan import Plan
from eigenreport.dataset.rows.designs import design_of
from eigenreport.dataset.rows.gaps import gap_counts
from eigenreport.dataset.table import Block, Table
from eigenreport.design.design import Design
from eigenreport.methods.blocks import Array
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
        """From what the workflow has cached."""
        return cls(
            plan,
            Table(parts, stores, plan.inputs, plan.classes, not plan.preparation.imputes, plan.preparation.design),
            summary,
        )

    @cached_property
    def design(self) -> Design:
        """Who the fitted rows are."""
        return design_of(self.table)

    @property
    def freedom_removed(self) -> int:
        """The degrees of freedom that `remove` has used up. Without it, the rows are not read."""
        return self.design.freedom_removed if self.table.design else 0

    def recipe(self, settings: Mapping[str, Any]) -> Recipe:
        """What a fold must do under these settings. Without gaps, it has nothing to learn about them."""
        settings = with_removed_renamed(settings, self.table.parts[0].names_by_position)
        recipe = Recipe.of(settings, self.plan.classes)
        return recipe if gap_counts(self.table) else recipe.without_imputation()

    def trained(self, settings: Mapping[str, Any]) -> Fit:
        """The methods under these settings, without learning the stages again."""
        recipe = self.recipe(settings)
        return train(recipe, self.raw(recipe), Prepared(self.plan.preparation, self.summary))

    def raw(self, recipe: Recipe) -> Stream:
        """The rows before the stages, with their groups if the recipe's inner folds must respect them."""
        if recipe.tunes and "group" in self.table.parts[0].keys:
            return replace(self.table, design=[*self.table.design, GROUP]).raw
        return self.table.raw

    def blocks(self) -> Iterator[tuple[Block, Array]]:
        """Each block, with its values (n, p) after the stages."""
        return ((block, self.plan.preparation.apply(block.rows).values) for block in self.table.blocks())

    def numbered_blocks(self) -> Iterator[tuple[slice, Block, Array]]:
        """The same, after the positions that the block takes among the fitted rows."""
        for where, block in self.table.numbered_blocks():
            yield where, block, self.plan.preparation.apply(block.rows).values

    def prepared(self) -> Iterator[Rows]:
        """The rows after the stages."""
        return self.plan.preparation.of(self.table.raw)()
