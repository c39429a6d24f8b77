"""`train`: the one path from raw rows to fitted methods. The workflow, the folds and Python all take it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eigenreport.base import limits
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.methods.blocks import Array
from eigenreport.methods.lda import Lda, fit_lda, in_features, keeping, why_impossible
from eigenreport.methods.pca import Pca, fit_pca
from eigenreport.methods.scaling import Scaler, fit_scaler
from eigenreport.methods.summary import Summary, summarise_blocks
from eigenreport.methods.whitening import choose_shrinkage
from eigenreport.pipeline.preparation import IMPUTATIONS, Preparation, Step, learn, steps_of
from eigenreport.pipeline.rows import Stream, as_blocks, indicators_of, joined
from eigenreport.pipeline.stages.reduction import REDUCTIONS, LinearStage, ReductionOptions, SelectByF, Stepwise
from eigenreport.pipeline.tuning import LEDOIT_WOLF, Search, Tuning, tune

SMALLEST_RATIO = 1e-308  # below it, a prior may round to 0, which stands for a class without rows


@dataclass(frozen=True)
class Recipe:
    """The settings that shape a fit."""

    classes: Sequence[str]
    steps: Sequence[Step] = ()
    scaling: str = "none"
    components: float = 0  # 0 keeps every axis
    priors: str | Mapping[str, float] | Array = "proportional"
    shrinkage: str | float = "auto"
    select: int | str | None = None
    reduce: Mapping[str, float | str] = field(default_factory=dict)
    seed: int = 0
    rank: int = 0  # 0 classifies on every axis

    @classmethod
    def of(cls, settings: Mapping[str, Any], classes: Sequence[str]) -> "Recipe":
        """Make a recipe from a dataset's settings, or from those of them that one rule needs."""
        settings = {**settings.get("reduction", {}), **settings}
        given = {key: settings[key] for key in ("scaling", "components") if key in settings}
        seed = settings.get("validation", {}).get("seed", 0)
        return cls(classes, steps_of(settings), **given, **settings.get("lda", {}), seed=seed)

    @property
    def learns(self) -> bool:
        """Whether any stage depends on the training rows, so that every fold must fit its own."""
        return self.reduces or any(step.learns for step in self.steps)

    @property
    def reduces(self) -> bool:
        """Whether the LDA has stages of its own."""
        return bool(self.select or self.reduce)

    @property
    def tunes(self) -> bool:
        """Whether an inner cross-validation must choose a number."""
        return "auto" in (self.select, *self.reduce.values())

    def without_imputation(self) -> "Recipe":
        """Copy the recipe without its imputation, for rows that have no gaps."""
        return replace(self, steps=[step for step in self.steps if step.name not in IMPUTATIONS])


class Prepared(NamedTuple):
    """The fitted stages, and the summary of what they give."""

    preparation: Preparation
    summary: Summary


@dataclass(frozen=True)
class ReducedLda:
    """An LDA and its own stages. Without `lda.select` or `lda.reduce`, `inner` is the LDA of the features."""

    reduction: Preparation
    inner: Lda  # fitted to the columns that the reduction gives
    tuning: Tuning = field(default_factory=Tuning)  # how their number was chosen, if it was `auto`

    def keeping(self, components: float) -> "ReducedLda":
        """Copy the fit, with as many axes kept as `components` asks for."""
        return replace(self, inner=keeping(self.inner, components))

    def inner_summary(self, summary: Summary) -> Summary:
        """Derive the summary of the columns that reach `inner` from that of the features."""
        return _reduced_summary(self.reduction, summary)

    def of_features(self, summary: Summary) -> Lda:
        """Fold the reduction into the LDA's coefficients. `summary` is that of the features."""
        if not self.reduction.stages:
            return self.inner
        coefficients = self.inner.coefficients
        for stage in reversed(_linear_stages(self.reduction)):
            coefficients = stage.pulled_back(coefficients)
        return in_features(self.inner, coefficients, summary)


def _reduced_summary(reduction: Preparation, summary: Summary) -> Summary:
    for stage in _linear_stages(reduction):
        summary = stage.summarised(summary)
    return summary


def _linear_stages(reduction: Preparation) -> list[LinearStage]:
    return [stage for stage in reduction.stages if isinstance(stage, LinearStage)]


@dataclass(frozen=True)
class Fit:
    """The result of `train`. Each method is fitted when it is first asked for, so a fold never pays for a PCA."""

    recipe: Recipe
    preparation: Preparation
    summary: Summary
    rows: Stream  # the training rows, prepared

    @cached_property
    def scaler(self) -> Scaler:
        """Each feature's centre and scale for the PCA."""
        return fit_scaler(self.summary, self.recipe.scaling, indicators_of(self.rows))

    @cached_property
    def pca(self) -> Pca:
        """The PCA of all rows, labelled or not."""
        return fit_pca(self.summary, self.scaler, self.recipe.components or self.summary.features)

    @cached_property
    def priors(self) -> Array:
        """The classes' priors (K,)."""
        return resolve_priors(self.recipe.priors, self.recipe.classes, self.summary.class_counts)

    @cached_property
    def reduced_lda(self) -> ReducedLda:
        """The LDA of the labelled rows, with the stages that select or reduce its features."""
        recipe = self.recipe
        reduction, tuning = Preparation(), Tuning()
        if recipe.reduces and not why_impossible(self.summary.class_counts):
            tuning = self._tune() if recipe.tunes else tuning
            reduction = self._reduce(tuning)
        shrinkage = LEDOIT_WOLF if tuning.shrinks else recipe.shrinkage
        # Only an estimate of the shrinkage reads the rows, so they are reduced when it asks.
        inner = self._plain_lda(_reduced_summary(reduction, self.summary), lambda: reduction.of(self.rows)(), shrinkage)
        return ReducedLda(reduction, inner, tuning)

    @cached_property
    def lda(self) -> Lda:
        """The LDA as it acts on the features, with any reduction folded into its coefficients."""
        return self.reduced_lda.of_features(self.summary)

    def _plain_lda(self, summary: Summary, rows: Stream, setting: str | float) -> Lda:
        shrinkage = choose_shrinkage(setting, summary, as_blocks(rows))
        lda = fit_lda(summary, self.priors, shrinkage, self.recipe.components)
        return replace(lda, rank=self.recipe.rank)

    def _tune(self) -> Tuning:
        recipe = self.recipe
        if self.summary.rows * self.summary.features > limits.TUNED_CELLS:
            raise Refusal(f"`auto` in `lda` works on up to {limits.TUNED_CELLS:,} values. Give a number instead.")
        rows = joined(self.rows)
        labelled = rows if rows.codes.min() >= 0 else rows.where(rows.codes >= 0)
        search = Search(recipe.select, recipe.reduce, recipe.scaling, recipe.shrinkage, recipe.seed, recipe.rank)
        search = search._replace(freedom_removed=self.preparation.freedom_removed)
        return tune(labelled, self.priors, search, self._plain_lda)

    def _reduce(self, tuning: Tuning) -> Preparation:
        recipe, summary = self.recipe, self.summary
        method, components = next(iter(recipe.reduce.items()), ("", 0))
        features, components = tuning.choices[tuning.chosen] if recipe.tunes else (recipe.select, components)
        stages: list[LinearStage] = []
        if recipe.select == Stepwise.name:
            options = ReductionOptions(summary, freedom_removed=self.preparation.freedom_removed)
            stages.append(Stepwise.fit(self.rows, options))
        elif features:
            stages.append(SelectByF.fit(self.rows, ReductionOptions(summary, int(features))))
        if method:
            selection = Preparation(tuple(stages))
            options = ReductionOptions(_reduced_summary(selection, summary), float(components), recipe.scaling)
            stages.append(REDUCTIONS[method].fit(selection.of(self.rows), options))
        return Preparation(stages)


def train(recipe: Recipe, raw: Stream, known: Prepared | None = None) -> Fit:
    """Learn the stages from the `raw` rows and summarise what they give, unless that is `known` already."""
    if known:
        return Fit(recipe, known.preparation, known.summary, known.preparation.of(raw))
    preparation, rows = learn(recipe.steps, raw)
    summary = summarise_blocks(as_blocks(rows), len(recipe.classes), ranges=recipe.scaling == "minmax")
    return Fit(recipe, preparation, summary, rows)


def resolve_priors(setting: str | Mapping[str, float] | Array, classes: Sequence[str], counts: Array) -> Array:
    """Find the priors (K,) that `lda.priors` means, for classes with these `counts` of rows."""
    if isinstance(setting, str):
        weights = counts if setting == "proportional" else np.ones(len(counts))
    elif not isinstance(setting, Mapping):
        weights = setting
    elif set(setting) == set(classes):
        weights = _given_weights(setting, classes)
    else:
        raise Refusal(
            f"`lda.priors` names {listing(setting)}, but the classes are {listing(classes) or 'none'}. "
            "Give one prior for each class, with its name in quotes."
        )
    return weights / (weights.sum() or 1)


def _given_weights(setting: Mapping[str, float], classes: Sequence[str]) -> Array:
    weights = np.array([setting[name] for name in classes], float)
    largest = weights.max(initial=0)
    if np.any(weights / largest < SMALLEST_RATIO):
        raise Refusal(
            f"In `lda.priors`, the smallest weight must be at least {SMALLEST_RATIO:g} of the largest. "
            "To leave a class out, use `rows.drop`."
        )
    # So that the sum cannot overflow. Scaling by a power of 2 changes no digit of the priors.
    _, exponent = np.frexp(largest)
    return np.ldexp(weights, -exponent)
