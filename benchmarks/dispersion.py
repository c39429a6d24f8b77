"""How often PERMANOVA and the two tests of dispersion find a difference in noise. README.md keeps the table."""

import argparse

import numpy as np
from threadpoolctl import threadpool_limits

from eigenreport.design.design import Design
from eigenreport.design.linear_model import LinearModel
from eigenreport.statistics.lda.permanova import permanova

SHUFFLES = 199


def classes_of(*sizes: int) -> Design:
    """The design of independent rows in classes of these sizes."""
    return Design(np.repeat(np.arange(len(sizes)), sizes))


STUDIES = [
    ("20, 20, 20", 4, classes_of(20, 20, 20)),
    ("3, 5, 6, 6", 30, classes_of(3, 5, 6, 6)),
    ("4, 16", 500, classes_of(4, 16)),
    ("12, 12, paired", 10, classes_of(12, 12).grouped_by(np.arange(24) % 12)),
    ("12, 12, 12, in four removed batches", 50, classes_of(12, 12, 12).blocked_by("batch", np.arange(36) % 4)),
]


def p_values(design: Design, features: int, seed: int) -> list[float]:
    """Those of the three tests, in one table of normal noise from which any blocks are removed."""
    noise = np.random.default_rng(seed).normal(size=(len(design.codes), features))
    values = LinearModel.of(design.without_groups).residuals(noise)
    found = permanova(values, design, SHUFFLES, seed)
    return [found.p_value, found.dispersion_p_value, found.corrected_dispersion_p_value]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=300, help="for each line")
    tables = parser.parse_args().tables
    threadpool_limits(1)
    print("| Class sizes | Features | PERMANOVA | Dispersion | Corrected |\n" + "|---" * 5 + "|")
    for name, features, design in STUDIES:
        shares = np.mean(np.array([p_values(design, features, seed) for seed in range(tables)]) <= 0.05, axis=0)
        print(f"| {name} | {features} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)


if __name__ == "__main__":
    main()
