"""How often the robust screen flags rows, sets them apart, and warns. README.md keeps the table."""

import argparse

import numpy as np

from eigenreport.dataset.curves import Curves
from eigenreport.dataset.plan import Sample
from eigenreport.design.design import Design
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.summary import summarise
from eigenreport.statistics.pca.masking import Screen, screen

SHAPES = [(15, 5), (40, 5), (40, 200), (300, 10)]
NEIGHBOURS = 0.9  # the correlation of each feature with the next


def independent(random: np.random.Generator, rows: int, features: int) -> np.ndarray:
    return random.normal(size=(rows, features))


def correlated(random: np.random.Generator, rows: int, features: int) -> np.ndarray:
    lags = np.abs(np.subtract.outer(np.arange(features), np.arange(features)))
    return independent(random, rows, features) @ np.linalg.cholesky(NEIGHBOURS**lags).T


def skewed(random: np.random.Generator, rows: int, features: int) -> np.ndarray:
    return np.exp(0.5 * correlated(random, rows, features))


def contaminated(random: np.random.Generator, rows: int, features: int) -> np.ndarray:
    """15% of the rows are shifted by 8 standard deviations in a fifth of the features."""
    values = correlated(random, rows, features)
    values[: round(0.15 * rows), : features // 5] += 8
    return values


def screened(values: np.ndarray) -> Screen:
    """As one class, under the default scaling and components."""
    codes, positions = np.zeros(len(values), int), np.arange(len(values))
    summary = summarise(values, codes, 1)
    pca = fit_pca(summary, fit_scaler(summary, "standard"), 2)
    nothing = np.zeros((0, 0))  # the screen needs only the rows and their ids
    no_curves, ids = Curves(nothing, nothing, nothing, nothing), list(map(str, positions))
    sample = Sample(values, codes, positions, ids, {}, nothing, len(values), no_curves, nothing, [], nothing)
    return screen(sample, Design(codes), pca, "standard", ["a"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=40, help="for each cell")
    tables = parser.parse_args().tables
    print("| Rows × features | Independent | Correlated | Skewed | 15% shifted |\n|---|---|---|---|---|")
    for rows, features in SHAPES:
        cells = []
        for kind in (independent, correlated, skewed, contaminated):
            results = [screened(kind(np.random.default_rng(seed), rows, features)) for seed in range(tables)]
            flagged = np.mean([len(result.flagged) / rows for result in results])
            apart = np.mean([len(result.apart) / rows for result in results])
            warned = np.mean([bool(result.hiding) for result in results])
            cells.append(f"{flagged:.1%} / {apart:.1%} ({warned:.0%})")
        print(f"| {rows} × {features} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
