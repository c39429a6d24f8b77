"""How often the verdict claims a difference, without a true effect and with one. README.md keeps the table."""

import argparse
import logging
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from designs import DESIGNS, Draw, Study
from threadpoolctl import threadpool_limits

from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.validation import validate
from eigenreport.reading.part import InMemory
from eigenreport.reading.reader import read_part
from eigenreport.statistics.lda.markers import q_values
from eigenreport.statistics.lda.significance import feature_tests
from eigenreport.validation.assessment import assess
from eigenreport.validation.permutation import permutation_test
from eigenreport.validation.verdict import verdict_on

SHUFFLES = 199


def makes_a_claim(study: Study) -> bool:
    """As the workflow's steps judge the table, from a file."""
    validation = {"permutations": SHUFFLES, **study.settings.get("validation", {})}
    settings, rows = checked_settings({"label": "class", **study.settings, "validation": validation}), InMemory()
    with tempfile.TemporaryDirectory() as folder:
        study.table.to_csv(path := Path(folder, "study.csv"), index=False)
        validated = validate([read_part(path, path.name, settings, rows)], [rows], settings)
    dataset, sample = validated.dataset, validated.sample
    if study.markers is not None:
        tests = feature_tests(dataset.summary)
        q = q_values(tests[:, 1], tests[:, 3], SampledStudy(dataset, sample, settings))[0]
        return bool(np.any(q[np.isin(dataset.plan.features, [f"x{at}" for at in study.markers])] <= 0.05))
    if permutation_test(sample.values, dataset.design, SHUFFLES, 0).finds_nothing:
        return False  # whatever the folds say, and they take most of the time
    accuracy = assess(dataset, sample, dataset.trained(settings).reduced_lda, settings).accuracy
    return verdict_on(accuracy).claims_a_difference


def is_claimed(design: int, has_effect: bool, seed: int) -> bool:
    return makes_a_claim(DESIGNS[design](Draw(np.random.default_rng([design, has_effect, seed]), has_effect)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=200, help="without an effect; a fifth as many have one")
    parser.add_argument("--only", default="", help="the designs whose descriptions hold this text")
    options = parser.parse_args()
    logging.disable()
    print("| Design | False claims | Effects found |\n|---|---|---|")
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        for at in (at for at, design in enumerate(DESIGNS) if options.only in design.__doc__):
            false = np.mean(list(pool.map(partial(is_claimed, at, False), range(options.tables), chunksize=5)))
            true = np.mean(list(pool.map(partial(is_claimed, at, True), range(options.tables // 5), chunksize=5)))
            print(f"| {DESIGNS[at].__doc__} | {false:.1%} | {true:.0%} |", flush=True)


if __name__ == "__main__":
    main()
