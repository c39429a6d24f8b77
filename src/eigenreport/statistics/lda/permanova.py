"""PERMANOVA on Euclidean distances, and the test of dispersion: do the classes differ in place, or in spread?"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import scipy

from eigenreport.design.anova import NotApplicable, Obstacle
from eigenreport.design.design import Design, first_of_each, is_constant_within, numbered
from eigenreport.design.shuffles import ShuffleScheme
from eigenreport.methods.blocks import Array
from eigenreport.methods.effects import Effects, level_means
from eigenreport.validation.permutation import FEWEST_PERMUTATIONS, allowed_shuffles

NAN = float("nan")
BUDGET = 4e7  # in the units of `shuffle_cost`; about two seconds
BATCH_CELLS = 1_000_000
COMPACTED_ROWS = 1_000  # with more, finding fewer coordinates costs more than it saves
ROUNDING = 1e-10  # a share of a sum of squares that counts as none
FEWEST_FOR_SPREAD = 3  # two points are always equally far from their centroid


@dataclass(frozen=True)
class Permanova:
    """Both tests of all classes, and how they were made. A number that does not exist is NaN."""

    r_squared: float = NAN
    f: float = NAN
    p_value: float = NAN
    permutations: int = 0
    dispersion_f: float = NAN
    dispersion_p_value: float = NAN
    corrected_dispersion_p_value: float = NAN
    obstacle: Obstacle = field(default_factory=Obstacle)
    dispersion_obstacle: Obstacle = field(default_factory=Obstacle)
    permutations_wanted: int = 0
    means: int = 0  # how many were left, if repeats were averaged
    is_after_blocks: bool = False
    scheme: ShuffleScheme = field(default_factory=ShuffleScheme)
    has_few_arrangements: bool = False


class FTest(NamedTuple):
    """The classes' share of some squares, and their F."""

    r_squared: float
    f: float
    df_between: int
    df_within: int

    @property
    def p_value(self) -> float:
        """The p-value from the F distribution, which holds for one column only."""
        return float(scipy.special.fdtrc(self.df_between, self.df_within, self.f))


def compacted(points: Array) -> Array:
    """Centre the `points` (n, p), and give them in n coordinates if those are fewer. Their distances stay."""
    points = points - points.mean(axis=0)
    if len(points) < points.shape[1] and len(points) <= COMPACTED_ROWS:
        return np.asarray(np.linalg.qr(points.T, mode="r")).T
    return points


def shuffle_cost(rows: int, columns: int, classes: int, design: Design) -> float:
    """Estimate what one shuffle takes, in the time that it takes to shuffle one label."""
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

    def pseudo_f(self) -> FTest:
        """Compute PERMANOVA's pseudo-F. With Euclidean distances, its sums of squares are those of the coordinates."""
        return _f_test(self.points, self.codes, self.factors)

    def shuffled_p_value(self, count: int, random: np.random.Generator) -> float:
        """Find the share of `count` shuffles, and the true labels, whose pseudo-F is at least the true one."""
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

    def dispersion_f(self) -> FTest:
        """Compute the F of the distances to the classes' centroids."""
        return _f_test(self._distances_to_centroids()[:, None], self.codes, self.factors)

    def corrected_dispersion_f(self) -> FTest:
        """Compute the F of dispersion, allowing for each centroid's having been fitted to the m units around it.

        That shortens their squared distances by (m - 1)/m. It also correlates them by 1/(m - 1)^2, which inflates F
        by (m - 1)/(m - 2).
        """
        sizes = np.bincount(self.codes)
        is_large = sizes >= FEWEST_FOR_SPREAD
        if is_large.sum() < 2:
            raise NotApplicable("small_classes")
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
        raise NotApplicable("confounded")
    if df_within <= 0:
        raise NotApplicable("no_freedom")
    total = float(np.sum(residuals**2))
    if total <= ROUNDING**2 * np.sum(points**2):
        raise NotApplicable("equal_distances_in_blocks" if factors else "equal_distances")
    share = float(_between_squares(codes[None], residuals, root)[0]) / total
    if share > 1 - ROUNDING**1.5:
        return FTest(1.0, float("inf"), df_between, df_within)
    return FTest(share, share / (1 - share) * df_within / df_between, df_between, df_within)


def permanova(values: Array, design: Design, wanted: int, seed: int) -> Permanova:
    """Test place and spread in the labelled rows of the scaled `values` (n, p), with up to `wanted` shuffles."""
    values, design = values[design.is_labelled], design.where(design.is_labelled)
    classes = len(np.unique(design.codes))
    if classes < 2:
        return Permanova(obstacle=Obstacle("one_class"))
    units = Units(values, design)
    try:
        test = units.pseudo_f()
    except NotApplicable as error:
        return Permanova(obstacle=error.obstacle)
    affordable = int(BUDGET / shuffle_cost(len(units.codes), values.shape[1], classes, design))
    count = min(wanted, max(FEWEST_PERMUTATIONS, affordable))
    result = Permanova(
        test.r_squared,
        test.f,
        units.shuffled_p_value(count, np.random.default_rng(seed)),
        count,
        permutations_wanted=wanted,
        means=len(units.codes) if len(units.codes) < len(values) else 0,
        is_after_blocks=bool(units.factors),
        scheme=units.shuffles.scheme,
        has_few_arrangements=units.shuffles.are_too_few,
    )
    try:
        dispersion = units.dispersion_f()
        result = replace(result, dispersion_f=dispersion.f, dispersion_p_value=dispersion.p_value)
        return replace(result, corrected_dispersion_p_value=units.corrected_dispersion_f().p_value)
    except NotApplicable as error:
        return replace(result, dispersion_obstacle=error.obstacle)
