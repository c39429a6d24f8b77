"""How often the PCA's bootstrap intervals hold the truth, where they are shown. README.md keeps the table."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from eigenreport.design.design import Design
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.summary import summarise
from eigenreport.pipeline.preparation import Step, learn
from eigenreport.pipeline.rows import Held, Rows, joined
from eigenreport.statistics.pca.intervals import Analysis, Intervals, bootstrap

KEPT, RESAMPLES = 2, 200


def normal(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return random.standard_normal(shape)


def heavy_tailed(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return random.standard_t(5, shape) / np.sqrt(5 / 3)


def skewed(random: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return random.exponential(size=shape) - 1


@dataclass(frozen=True)
class Population:
    """Two factors along random directions, plus noise of variance 1. The covariance matrix is known exactly."""

    rows: int
    features: int
    factors: tuple[float, float]  # their variances, as multiples of the number of features
    scaling: str = "standard"
    variates: Callable[[np.random.Generator, tuple[int, int]], np.ndarray] = normal
    group_rows: int = 0  # rows of a group share 80% of their variance
    block_rows: int = 0  # each block is shifted, and `remove` undoes it
    cost: float = 1  # slow cases get this many times fewer tables, and those that are seldom shown get more


POPULATIONS = {
    "12 × 5": Population(12, 5, (4, 1)),
    "40 × 5": Population(40, 5, (4, 1)),
    "60 × 10, unscaled": Population(60, 10, (4, 1), "none"),
    "150 × 10": Population(150, 10, (2, 0.6)),
    "150 × 10, skewed": Population(150, 10, (4, 1), variates=skewed),
    "150 × 10, heavy tails, unscaled": Population(150, 10, (4, 1), "none", heavy_tailed),
    "100 × 10, second axis 1.5 times smaller": Population(100, 10, (3, 2), "none", cost=0.125),
    "100 × 10, second axis 2 times smaller": Population(100, 10, (4, 2), "none", cost=0.5),
    "100 × 10, tied axes": Population(100, 10, (2, 2), "none", cost=0.5),
    "100 × 10, noise": Population(100, 10, (0, 0), "none"),
    "50 × 300, strong axes": Population(50, 300, (1, 0.25), cost=4),
    "50 × 300, weak axes": Population(50, 300, (0.06, 0.02), cost=8),
    "50 groups of 4": Population(200, 8, (4, 1), group_rows=4),
    "60 pairs, removed": Population(120, 8, (4, 1), block_rows=2),
    "4 batches of 25, removed": Population(100, 8, (4, 1), block_rows=25, cost=3),
    "30,000 × 10, in chunks": Population(30_000, 10, (2, 0.6), cost=2),
}


def draw(population: Population, random: np.random.Generator) -> tuple[Analysis, np.ndarray]:
    """A table, and the true covariance of its scaled features."""
    rows, features = population.rows, population.features
    directions = np.linalg.qr(random.standard_normal((features, 2)))[0]
    weights = directions * np.sqrt(features * np.array(population.factors))

    def independent(count: int) -> np.ndarray:
        return population.variates(random, (count, 2)) @ weights.T + population.variates(random, (count, features))

    table, design, steps = Rows.of(independent(rows)), Design(np.full(rows, -1)), []
    if population.group_rows:
        groups = np.arange(rows) // population.group_rows
        table = Rows.of(np.sqrt(0.2) * table.values + np.sqrt(0.8) * independent(groups.max() + 1)[groups])
        design = design.grouped_by(groups)
    if population.block_rows:
        blocks = np.arange(rows) // population.block_rows
        shifted = table.values + 5 * random.standard_normal((blocks.max() + 1, features))[blocks]
        table = replace(table, values=shifted, design={"block": blocks.astype(str).astype(object)})
        design, steps = design.blocked_by("block", blocks), [Step("remove", ["block"])]
    covariance = weights @ weights.T + np.eye(features)
    if population.scaling == "standard":
        covariance /= np.sqrt(np.outer(np.diag(covariance), np.diag(covariance)))
    return Analysis(Held(table), steps, learn(steps, Held(table))[1], population.scaling, design), covariance


def outcomes(population: Population, random: np.random.Generator) -> np.ndarray:
    """For each kept axis, whether its share, loadings, largest true loading and angle are covered; NaN if not shown."""
    analysis, covariance = draw(population, random)
    summary = summarise(joined(analysis.prepared).values, analysis.design.codes, 0)
    pca = fit_pca(summary, fit_scaler(summary, population.scaling), KEPT)
    intervals = bootstrap(analysis, pca, RESAMPLES, int(random.integers(2**32)))
    eigenvalues, eigenvectors = np.linalg.eigh(covariance)
    covered = np.full((KEPT, 4), np.nan)
    for at in np.flatnonzero(intervals.has_ratio):
        covered[at, 0] = intervals.ratios[at, 0] <= eigenvalues[-1 - at] / eigenvalues.sum() <= intervals.ratios[at, 1]
    for at in np.flatnonzero(intervals.has_loadings):
        cosine = eigenvectors[:, -1 - at] @ pca.loadings[:, at]
        truth = np.sign(cosine) * eigenvectors[:, -1 - at]
        is_inside = (intervals.loadings[:, at, 0] <= truth) & (truth <= intervals.loadings[:, at, 1])
        angle = np.degrees(np.arccos(min(abs(cosine), 1)))
        covered[at, 1:] = is_inside.mean(), is_inside[np.argmax(np.abs(truth))], angle <= intervals.angles[at]
    return covered


def table_row(name: str, covered: np.ndarray) -> str:
    is_shown = ~np.isnan(covered)
    shares = [f"{np.nanmean(column):.0%}" if np.isfinite(column).any() else "–" for column in covered.T]
    cells = [
        name,
        f"{len(covered):,}",
        f"{is_shown[:, 0].sum():,}",
        shares[0],
        f"{is_shown[:, 1].sum():,}",
        *shares[1:],
    ]
    return f"| {' | '.join(cells)} |"


def lift_limits() -> None:
    vars(sys.modules[bootstrap.__module__]).update(FEWEST_UNITS=0)
    vars(sys.modules[Intervals.__module__]).update(
        MOST_TURN=90, CLEAR_TURN=90, TIED_TURN=np.inf, MOST_ANGLE=90, MOST_BIAS=1e9, FEWEST_EFFECTIVE=0
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=120)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the cases whose names hold this text")
    parser.add_argument("--no-limits", action="store_true", help="show every interval, to see what the limits prevent")
    options = parser.parse_args()
    threadpool_limits(1)
    if options.no_limits:
        lift_limits()
    print("| Table | Axes | Shares shown | Covered | Loadings shown | Covered | Largest | Angle |\n" + "|---" * 8 + "|")
    for number, (name, population) in enumerate(POPULATIONS.items()):
        if options.only in name:
            random = np.random.default_rng([options.seed, number])
            covered = [outcomes(population, random) for _ in range(int(options.tables / population.cost))]
            print(table_row(name, np.vstack(covered)), flush=True)


if __name__ == "__main__":
    main()
