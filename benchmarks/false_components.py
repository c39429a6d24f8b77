"""How often parallel analysis keeps a component of noise, and finds a real one. README.md keeps the table."""

import argparse

import numpy as np
from threadpoolctl import threadpool_limits

from eigenreport.design.design import Design
from eigenreport.design.linear_model import LinearModel
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import fit_scaler
from eigenreport.methods.summary import summarise
from eigenreport.statistics.pca import retention

ROWS = np.arange(60)
PLAIN = Design(np.zeros(60, int))
UNEQUAL = np.repeat(np.arange(14), [20, 10, 6, 5, 4, 3, 3, 2, 2, 1, 1, 1, 1, 1])
REPEATS = np.repeat(np.arange(24), [1, 1, 2, 6, 4, 1] * 4)
DESIGNS = {
    "Independent rows": PLAIN,
    "30 pairs, removed": PLAIN.blocked_by("pair", ROWS // 2),
    "4 batches and 3 covariates": Design(
        PLAIN.codes, blocks={"batch": ROWS % 4}, slopes={str(power): (ROWS / 60) ** power for power in (1, 2, 8)}
    ),
    "14 groups of 1 to 20": PLAIN.grouped_by(UNEQUAL),
    "The same, in 3 batches": PLAIN.grouped_by(UNEQUAL).blocked_by("batch", UNEQUAL % 3),
    "The same, across 3 batches": PLAIN.grouped_by(UNEQUAL).blocked_by("batch", ROWS % 3),
    "12 subjects in 2 classes, 1 to 6 repeats": Design(REPEATS % 2, REPEATS // 2),
}


def kept(design: Design, features: int, skew: float, factor: float, random: np.random.Generator) -> int:
    """The components kept of one table, in which each feature has the share `factor` of its variance in common."""
    levels = [np.arange(len(design.codes))] + ([] if design.groups is None else [design.groups, design.specimens])
    weights = random.dirichlet(np.ones(len(levels)))
    values = np.zeros((len(design.codes), features))
    for weight, units in zip(weights, levels, strict=True):
        own, common = (random.standard_normal((units.max() + 1, width)) for width in (features, 1))
        effects = np.sqrt(1 - factor) * own + np.sqrt(factor) * common
        values += np.sqrt(weight) * (np.exp(skew * effects) if skew else effects)[units]
    values = LinearModel.of(Design(design.codes, blocks=design.blocks, slopes=design.slopes)).residuals(values)
    summary = summarise(values, design.codes, 2)
    pca, seed = fit_pca(summary, fit_scaler(summary, "standard"), 2), int(random.integers(2**32))
    found = retention.components_to_keep(summary, pca, lambda: iter([(values, design.codes)]), design, seed)
    return found.by_parallel_analysis


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="for each cell")
    tables = parser.parse_args().tables
    threadpool_limits(1)
    vars(retention).update(MOST_DRAWS=retention.FEWEST_DRAWS)  # the level is the same at any number
    print("| 60 rows | Noise, 10 features | 100 features | 100, skewed | A factor in 10 |\n" + "|---" * 5 + "|")
    for number, (name, design) in enumerate(DESIGNS.items()):
        random, cases = np.random.default_rng(number), [(10, 0, 0), (100, 0, 0), (100, 1, 0), (10, 0, 0.3)]
        shares = [np.mean([kept(design, *case, random) > 0 for _ in range(tables)]) for case in cases]
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
