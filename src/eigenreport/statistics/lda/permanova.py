"""PERMANOVA on Euclidean distances, and the test of dispersion: do the classes differ in place, or in spread?"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy

from eigenreport.base.spelling import percent
from eigenreport.design.anova import NotApplicable
from eigenreport.design.design import Design, first_of_each, is_constant_within, numbered
from eigenreport.design.shuffles import FEWEST_SHUFFLES, LEVEL
from eigenreport.methods.blocks import Array
from eigenreport.methods.effects import Effects, level_means
from eigenreport.validation.permutation import FEWEST_PERMUTATIONS, allowed_shuffles
from eigenreport.wording.shuffles import how_shuffled

NAN = float("nan")
BUDGET = 4e7  # in the units of `shuffle_cost`; about two seconds
BATCH_CELLS = 1_000_000
COMPACTED_ROWS = 1_000  # with more, finding fewer coordinates costs more than it saves
ROUNDING = 1e-10  # a share of a sum of squares that counts as none
FEWEST_FOR_SPREAD = 3  # two points are always equally far from their centroid


@dataclass(frozen=True)
class Permanova:
    """The content of pca/permanova.json. A number that does not exist is NaN."""

    r_squared: float = NAN
    f: float = NAN
    p_value: float = NAN
    permutations: int = 0
    dispersion_f: float = NAN
    dispersion_p_value: float = NAN
    corrected_dispersion_p_value: float = NAN
    summary: str = ""  # the answer in words, or why there is none
    note: str = ""  # how it was found


class FTest(NamedTuple):
    """The classes' share of some squares, and their F."""

    r_squared: float
    f: float
    df_between: int
    df_within: int

    @property
    def p_value(self) -> float:
        """From the F distribution, which holds for one column only."""
        return float(scipy.special.fdtrc(self.df_between, self.df_within, self.f))


def compacted(points: Array) -> Array:
    """The `points` (n, p) about their mean, at the same distances, and in n coordinates if those are fewer."""
    points = points - points.mean(axis=0)
    if len(points) < points.shape[1] and len(points) <= COMPACTED_ROWS:
        return np.asarray(np.linalg.qr(points.T, mode="r")).T
    return points


def shuffle_cost(rows: int, columns: int, classes: int, design: Design) -> float:
    """About what one shuffle takes, in the time that it takes to shuffle one label."""
    coordinates = min(rows, columns) if rows <= COMPACTED_ROWS else columns
    refitting = classes if len(design.blocks) > 1 else 0  # crossed blocks are fitted anew to each labelling
    return rows * (1 + coordinates / 40 + refitting)


class Units:
    """What the design lets a shuffle move: the labelled rows, or the means of their repeats."""

    def __init__(self, values: Array, design: Design) -> None:
        """From `values` (n, p) whose rows are all labelled."""
        design = replace(design, codes=numbered(design.codes))
        values = compacted(values)
        self.shuffles = allowed_shuffles(values, design)
        units = self.shuffles.units
        first = first_of_each(units)
        self.points = level_means(values, units)
        self.codes = design.codes[first]
        # A block that a unit spans has been subtracted from its rows, and the shuffles allow for it.
        factors = [*design.blocks.values(), *design.mixed_groups]
        self.factors = [factor[first] for factor in factors if is_constant_within(factor, units)]

    def place(self) -> FTest:
        """PERMANOVA's pseudo-F. With Euclidean distances, its sums of squares are those of the coordinates."""
        return _f_test(self.points, self.codes, self.factors)

    def shuffled_p_value(self, count: int, random: np.random.Generator) -> float:
        """The share of `count` shuffles, and the true labels, whose pseudo-F is at least the true one."""
        if not count:
            return NAN
        effects = Effects(self.factors, len(self.codes))
        residuals, classes = effects.residuals(self.points), self.codes.max() + 1
        root = _class_root(self.codes, effects)
        observed = _between_squares(self.codes[None], residuals, root)[0]
        threshold = observed - ROUNDING * np.sum(residuals**2)
        batch = max(1, BATCH_CELLS // max(len(residuals), classes * max(classes, residuals.shape[1])))
        as_large = 0
        for start in range(0, count, batch):
            labellings = self.shuffles.draw_for_units(random, min(batch, count - start))
            if self.shuffles.scheme.is_exact:  # every level keeps its mix of classes, so one root serves all
                squares = _between_squares(labellings, residuals, root)
            else:
                roots = np.array([_class_root(labels, effects) for labels in labellings])
                squares = _between_squares(labellings, residuals, roots)
            as_large += int(np.sum(squares >= threshold))
        return (as_large + 1) / (count + 1)

    def spread(self) -> FTest:
        """The F test of the distances to the classes' centroids."""
        return _f_test(self._distances_to_centroids()[:, None], self.codes, self.factors)

    def corrected_spread(self) -> FTest:
        """The same, allowing for each centroid's having been fitted to the m units around it.

        That shortens their squared distances by (m - 1)/m. It also correlates them by 1/(m - 1)^2, which inflates F
        by (m - 1)/(m - 2).
        """
        sizes = np.bincount(self.codes)
        is_large = sizes >= FEWEST_FOR_SPREAD
        if is_large.sum() < 2:
            raise NotApplicable(f"it needs two classes with {FEWEST_FOR_SPREAD} or more independent samples")
        is_kept = is_large[self.codes]
        codes, sizes = numbered(self.codes[is_kept]), sizes[is_large]
        distances = self._distances_to_centroids()[is_kept] * np.sqrt(sizes / (sizes - 1))[codes]
        test = _f_test(distances[:, None], codes, [numbered(factor[is_kept]) for factor in self.factors])
        return test._replace(f=test.f / np.mean((sizes - 1) / (sizes - 2)))

    def _distances_to_centroids(self) -> Array:
        return np.linalg.norm(self.points - level_means(self.points, self.codes)[self.codes], axis=1)


def _class_root(codes: Array, effects: Effects) -> Array:
    """R (K, K), such that R'R is the pseudoinverse of the products of the classes' indicators after the `effects`."""
    members = effects.residuals(np.eye(codes.max() + 1)[codes])
    squares, axes = np.linalg.eigh(members.T @ members)
    return (axes / np.sqrt(np.where(squares > ROUNDING * len(codes), squares, np.inf))).T


def _between_squares(labellings: Array, residuals: Array, root: Array) -> Array:
    """What each of the `labellings` (m, n) explains (m,) of the `residuals` (n, p). `root` is from `_class_root`."""
    count, units = labellings.shape
    classes = root.shape[-1]
    cells = (labellings + classes * np.arange(count)[:, None]).T.ravel()
    starts = count * np.arange(units + 1)
    members = scipy.sparse.csc_array((np.ones(cells.size), cells, starts), (count * classes, units))
    sums = (members @ residuals).reshape(count, classes, -1)
    return np.sum((root @ sums) ** 2, axis=(1, 2))


def _f_test(points: Array, codes: Array, factors: list[Array]) -> FTest:
    """Of the classes after the `factors`, with the squares of all columns of the `points` (n, p) added up."""
    effects = Effects(factors, len(codes))
    residuals, root = effects.residuals(points), _class_root(codes, effects)
    df_between = int(root.any(axis=1).sum())
    df_within = len(codes) - effects.rank - df_between
    if not df_between:
        raise NotApplicable("no block holds several classes, so their effects cannot be told apart")
    if df_within <= 0:
        raise NotApplicable("no degrees of freedom are left to measure the noise")
    total = float(np.sum(residuals**2))
    if total <= ROUNDING**2 * np.sum(points**2):
        raise NotApplicable("the distances do not vary within the blocks" if factors else "the distances do not vary")
    share = float(_between_squares(codes[None], residuals, root)[0]) / total
    if share > 1 - ROUNDING**1.5:
        return FTest(1.0, float("inf"), df_between, df_within)
    return FTest(share, share / (1 - share) * df_within / df_between, df_between, df_within)


def permanova(values: Array, design: Design, wanted: int, seed: int) -> Permanova:
    """Both tests of the scaled `values` (n, p), with up to `wanted` shuffles. Unlabelled rows take no part."""
    values, design = values[design.is_labelled], design.where(design.is_labelled)
    classes = len(np.unique(design.codes))
    if classes < 2:
        return Permanova(summary="There is no PERMANOVA: it needs two or more classes.")
    units = Units(values, design)
    try:
        place = units.place()
    except NotApplicable as reason:
        return Permanova(summary=f"There is no PERMANOVA: {reason}.")
    affordable = int(BUDGET / shuffle_cost(len(units.codes), values.shape[1], classes, design))
    count = min(wanted, max(FEWEST_PERMUTATIONS, affordable))
    p_value = units.shuffled_p_value(count, np.random.default_rng(seed))
    answer = Permanova(place.r_squared, place.f, p_value, count, note=_method(units, len(values), count, wanted))
    try:
        spread = units.spread()
        answer = replace(answer, dispersion_f=spread.f, dispersion_p_value=spread.p_value)
        answer = replace(answer, corrected_dispersion_p_value=units.corrected_spread().p_value)
        on_spread = _on_spread(answer)
    except NotApplicable as reason:
        on_spread = f"Their spread cannot be compared: {reason}."
    return replace(answer, summary=f"{_on_place(answer, units)} {on_spread}")


def _method(units: Units, rows: int, count: int, wanted: int) -> str:
    sentences = ["The distances are Euclidean, in all the features as the PCA scales them."]
    if len(units.codes) < rows:
        sentences.append(f"Repeats were averaged, which left {len(units.codes):,} means.")
    if units.factors:
        sentences.append("The classes are tested after the design's blocks, and R² is a share of what those leave.")
    if count:
        sentences.append(
            f"PERMANOVA's p is from {count:,} shuffles of the labels{how_shuffled(units.shuffles.scheme)}."
        )
    if count and not units.shuffles.scheme.is_exact:
        sentences.append("The blocks cross, so it is approximate.")
    if count < wanted:
        sentences.append(f"That is fewer than the {wanted:,} asked for, to bound the cost.")
    return " ".join(sentences)


def p_equals(p_value: float) -> str:
    """Such as "p = 0.012"."""
    return "p < 1e-300" if p_value < 1e-300 else f"p = {p_value:.3g}"


def _on_place(answer: Permanova, units: Units) -> str:
    share, f = percent(answer.r_squared), f"PERMANOVA: F = {answer.f:,.2f}"
    if units.shuffles.are_too_few or answer.permutations < FEWEST_SHUFFLES:
        scarce = "samples" if units.shuffles.are_too_few else "shuffles"
        return f"The classes account for {share} of the variance ({f}), but there are too few {scarce} to test that."
    figures = f"({f}, {p_equals(answer.p_value)})"
    if answer.p_value <= LEVEL:
        return f"The classes account for {share} of the variance, which is more than chance {figures}."
    return f"The classes account for {share} of the variance, which chance could give {figures}."


def _on_spread(answer: Permanova) -> str:
    figures = f"dispersion: F = {answer.dispersion_f:,.2f}, {p_equals(answer.dispersion_p_value)}"
    if (answer.dispersion_p_value <= LEVEL) != (answer.corrected_dispersion_p_value <= LEVEL):
        figures += f", but {p_equals(answer.corrected_dispersion_p_value)} once corrected for the classes' sizes"
    if answer.corrected_dispersion_p_value <= LEVEL:
        caution = ", so PERMANOVA may reflect spread as well as place" if answer.p_value <= LEVEL else ""
        return f"They differ in spread ({figures}){caution}."
    if answer.dispersion_p_value <= LEVEL:
        return f"Whether they differ in spread is not clear ({figures})."
    conclusion = ", which points to a difference in place" if answer.p_value <= LEVEL else ""
    return f"There is no evidence that they differ in spread ({figures}){conclusion}."
