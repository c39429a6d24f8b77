"""How often the AUC's interval holds the fitted LDA's true AUC. README.md keeps the table."""

import argparse
import logging
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri
from threadpoolctl import threadpool_limits

from eigenreport.design.design import Design
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.training import Recipe, train
from eigenreport.validation.auc import auc_and_variance
from eigenreport.validation.cross_validation import CrossValidation, plan_folds
from eigenreport.validation.diagnostic_test import diagnostic_test

SHARED_VARIANCE = 0.6  # the part of a feature's variance that a group's rows have in common


class Study(NamedTuple):
    """Two normal classes. A subject gives `repeats` rows of one class or, if `is_paired`, one row of each."""

    name: str
    sizes: tuple[int, int]
    features: int
    folds: str | int = "auto"
    repeats: int = 1
    is_paired: bool = False


STUDIES = [
    Study("12 + 12 rows, 2 features", (12, 12), 2),
    Study("25 + 25 rows, 4 features", (25, 25), 4),
    Study("50 + 50 rows, 10 features", (50, 50), 10),
    Study("200 + 30 rows, 8 features", (200, 30), 8),
    Study("300 + 160 rows, 10 features", (300, 160), 10),
    Study("100 + 100 rows, 10 features, 5 folds", (100, 100), 10, 5),
    Study("40 + 40 subjects of 4 rows, 5 features, 5 folds", (40, 40), 5, 5, repeats=4),
    Study("50 pairs, 5 features, 5 folds", (50, 50), 5, 5, is_paired=True),
    Study("30 + 30 rows, 25 features", (30, 30), 25),
]
BEST_AUCS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.97)


def outcome(study: Study, best_auc: float, random: np.random.Generator) -> tuple[bool, bool]:
    """Whether one table's interval is shown, and whether it covers, shown or not."""
    codes = np.repeat([0, 1], np.multiply(study.sizes, study.repeats))
    values, groups = random.normal(size=(len(codes), study.features)), None
    if study.is_paired or study.repeats > 1:
        groups = np.arange(len(codes)) % study.sizes[0] if study.is_paired else np.arange(len(codes)) // study.repeats
        shared = random.normal(size=values.shape)[groups]
        values = np.sqrt(SHARED_VARIANCE) * shared + np.sqrt(1 - SHARED_VARIANCE) * values
    values[:, 0] += codes * np.sqrt(2) * ndtri(best_auc)

    rows, recipe = Rows.of(values, codes), Recipe(["a", "b"])
    lda = train(recipe, lambda: iter([rows])).lda
    trial = CrossValidation(
        plan_folds(lambda: iter([rows]), lda, recipe, Design(codes, groups), {"folds": study.folds, "seed": 0})
    )
    direction = lda.coefficients[:, 0] * np.sign(lda.centroids[1, 0] - lda.centroids[0, 0])
    true_auc = ndtr(ndtri(best_auc) * direction[0] / np.linalg.norm(direction))

    ends = diagnostic_test(trial, trial.accuracy(), study.features).auc_interval.ends
    if ends.size:
        return True, bool(ends[0] <= true_auc <= ends[1])
    evidence = trial.rows.read(slice(0, len(codes))).log_joint
    auc, variance = auc_and_variance(evidence[:, 1] - evidence[:, 0], codes == 1, groups)
    return False, bool(abs(auc - true_auc) <= ndtri(0.975) * np.sqrt(variance))


def share(outcomes: np.ndarray) -> str:
    return f"{outcomes.mean():.1%}" if outcomes.size else "–"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=150, help="for each design and size of effect")
    tables = parser.parse_args().tables
    logging.disable()
    threadpool_limits(1)
    print("| Design | Shown | Covers where shown | Would cover where left out | Shown and wrong, worst effect |")
    print("|---|---|---|---|---|")
    for seed, study in enumerate(STUDIES):
        random = np.random.default_rng(seed)
        outcomes = np.array([[outcome(study, auc, random) for _ in range(tables)] for auc in BEST_AUCS])
        is_shown, covers = outcomes[..., 0], outcomes[..., 1]
        misleads = (is_shown & ~covers).mean(axis=1).max()
        cells = [study.name, share(is_shown), share(covers[is_shown]), share(covers[~is_shown]), f"{misleads:.1%}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
