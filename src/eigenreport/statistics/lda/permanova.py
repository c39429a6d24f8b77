"""PERMANOVA on Euclidean distances, and the test of dispersion: do the classes differ in place, or in spread?"""

from dataclasses import dataclass, field, replace

import numpy as np

from eigenreport.design.design import Design
from eigenreport.design.linear_model import Anova, LinearModel, level_means
from eigenreport.design.shuffles import FEWEST_PERMUTATIONS, ShuffleScheme, share_as_large
from eigenreport.design.specimens import NotApplicable, Obstacle
from eigenreport.design.units import Units
from eigenreport.methods.blocks import Array

NAN = float("nan")
BUDGET = 4e7  # in the units of `shuffle_cost`; about two seconds
COMPACTED_ROWS = 1_000  # with more, finding fewer coordinates costs more than it saves
ROUNDING = 1e-15  # a share of a sum of squares that counts as none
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
    is_exhaustive: bool = False  # whether every labelling was tried


def compacted(points: Array) -> Array:
    """Centre the `points` (n, p), and give them in n coordinates if those are fewer. Their distances stay."""
    points = points - points.mean(axis=0)
    if len(points) < points.shape[1] and len(points) <= COMPACTED_ROWS:
        return np.asarray(np.linalg.qr(points.T, mode="r")).T
    return points


def shuffle_cost(rows: int, columns: int, classes: int, design: Design) -> float:
    """Estimate what one shuffle takes, in the time that it takes to shuffle one label."""
    coordinates = min(rows, columns) if rows <= COMPACTED_ROWS else columns
    refitting = classes if len(design.blocks) > 1 or design.slopes else 0  # those are fitted anew to each labelling
    return rows * (1 + coordinates / 40 + refitting)


def pseudo_f(units: Units) -> tuple[float, float]:
    """Compute PERMANOVA's R² and pseudo-F. With Euclidean distances, its sums of squares are the coordinates'."""
    anova = _checked(units.anova, units.design)
    between, within = anova.between_squares.sum(), anova.within_squares.sum()
    return float(between / (between + within)), _pooled_f(anova)


def shuffled_p_value(units: Units, wanted: int, seed: int) -> tuple[float, int]:
    """Find the share of labellings whose pseudo-F is at least the true one, and say how many others were tried."""
    if not wanted:
        return NAN, 0
    squares = units.under_shuffles(units.residuals, lambda squares: squares.sum(axis=1), wanted, seed)
    return float(share_as_large(squares, squares[0])), len(squares) - 1


def dispersion_test(units: Units, is_corrected: bool) -> tuple[float, float]:
    """Compute the F and p of the distances to the classes' centroids.

    Each centroid was fitted to the m units around it, which shortens their squared distances by (m - 1)/m. It also
    correlates them by 1/(m - 1)^2, which inflates F by (m - 1)/(m - 2). The corrected test allows for both.
    """
    design, inflation = units.design, 1.0
    distances = np.linalg.norm(units.points - level_means(units.points, units.codes)[units.codes], axis=1)
    if is_corrected:
        sizes = np.bincount(units.codes)
        is_large = sizes >= FEWEST_FOR_SPREAD
        if is_large.sum() < 2:
            raise NotApplicable("small_classes")
        is_kept = is_large[units.codes]
        design, inflation = design.where(is_kept), float(np.mean((sizes[is_large] - 1) / (sizes[is_large] - 2)))
        distances = distances[is_kept] * np.sqrt(sizes[design.codes] / (sizes[design.codes] - 1))
    anova = _checked(Anova.of_factor(LinearModel.of(design), design.codes, distances[:, None]), design)
    f = _pooled_f(anova) / inflation
    return f, float(anova.p_values(f))


def _checked(anova: Anova, design: Design) -> Anova:
    if not anova.has_test:
        raise NotApplicable("no_freedom" if anova.df_between else "confounded")
    if not anova.is_varying.any():
        raise NotApplicable("equal_distances_in_blocks" if design.has_effects else "equal_distances")
    return anova


def _pooled_f(anova: Anova) -> float:
    return float("inf") if anova.within_squares.sum() < ROUNDING * anova.between_squares.sum() else anova.pooled_f()


def permanova(values: Array, design: Design, wanted: int, seed: int) -> Permanova:
    """Test place and spread in the labelled rows of the scaled `values` (n, p), with up to `wanted` shuffles."""
    values, design = values[design.is_labelled], design.where(design.is_labelled)
    classes = len(np.unique(design.codes))
    if classes < 2:
        return Permanova(obstacle=Obstacle("one_class"))
    units = Units(compacted(values), design, is_weighted=False)
    try:
        r_squared, f = pseudo_f(units)
    except NotApplicable as error:
        return Permanova(obstacle=error.obstacle)
    affordable = int(BUDGET / shuffle_cost(len(units.codes), values.shape[1], classes, design))
    count = min(wanted, max(FEWEST_PERMUTATIONS, affordable))
    result = Permanova(
        r_squared,
        f,
        *shuffled_p_value(units, count, seed),
        permutations_wanted=wanted,
        means=len(units.codes) if len(units.codes) < len(values) else 0,
        is_after_blocks=units.design.has_effects,
        scheme=units.shuffles.scheme,
        has_few_arrangements=units.shuffles.are_too_few,
        is_exhaustive=units.shuffles.are_enumerated(count),
    )
    try:
        f, p_value = dispersion_test(units, is_corrected=False)
        result = replace(result, dispersion_f=f, dispersion_p_value=p_value)
        return replace(result, corrected_dispersion_p_value=dispersion_test(units, is_corrected=True)[1])
    except NotApplicable as error:
        return replace(result, dispersion_obstacle=error.obstacle)
