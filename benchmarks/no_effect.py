"""How often the verdict claims a difference, without a true effect and with one. docs/verdict.md keeps the table."""

import argparse
import io
import logging
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from designs import DESIGNS, Study
from threadpoolctl import threadpool_limits

from eigenreport.config.checking import checked_settings
from eigenreport.dataset.dataset import Dataset, design_of
from eigenreport.dataset.validation import validate
from eigenreport.models.model import Model, Reading
from eigenreport.models.predictions import write_predictions
from eigenreport.pipeline.training import Fit
from eigenreport.reading.part import InMemory
from eigenreport.reading.reader import read_part
from eigenreport.validation.assessment import assess
from eigenreport.validation.doubts import outcomes_for_test_set
from eigenreport.validation.permutation import permutation_test
from eigenreport.validation.typicality import fit_typicality
from eigenreport.validation.verdict import verdict_on

SHUFFLES = 199


def claims_a_difference(study: Study) -> bool:
    """As the workflow's steps judge the table, from a file. With a test set, that is what counts."""
    validation = {"permutations": SHUFFLES, **study.settings.get("validation", {})}
    settings, rows = checked_settings({"label": "class", **study.settings, "validation": validation}), InMemory()
    with tempfile.TemporaryDirectory() as folder:
        study.table.to_csv(path := Path(folder, "study.csv"), index=False)
        validated = validate([read_part(path, path.name, settings, rows)], [rows], settings)
    dataset, test_rows = validated.dataset, validated.set_aside.get("test")
    if not test_rows and permutation_test(validated.sample.values, dataset.design, SHUFFLES, 0).finds_nothing:
        return False  # whatever the folds say, and they take most of the time
    fit = dataset.trained(settings)
    accuracy = assess(dataset, validated.sample, fit.reduced_lda, settings).accuracy
    if test_rows:
        tested = write_predictions(model_of(fit, dataset, settings), test_rows, io.BytesIO()).accuracy
        design = design_of(dataset.table, test_rows)
        accuracy = replace(tested, outcomes=outcomes_for_test_set(accuracy, design, validation["group"], []))
    return verdict_on(accuracy).claims_a_difference


def model_of(fit: Fit, dataset: Dataset, settings: dict) -> Model:
    plan, typicality = dataset.plan, fit_typicality(fit.summary, fit.lda, fit.rows, "auto")
    reading = Reading.of(dataset.table.parts[0], plan.inputs, settings, plan.levels)
    return Model(plan.inputs, plan.classes, plan.preparation, fit.scaler, fit.pca, fit.lda, reading, typicality)


def is_claimed(name: str, effect: bool, seed: int) -> bool:
    return claims_a_difference(DESIGNS[name](np.random.default_rng([seed, effect]), effect))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=500, help="without an effect; a fifth as many have one")
    parser.add_argument("--only", default="", help="the designs whose names hold this text")
    options = parser.parse_args()
    logging.disable()
    print("| Design | False claims | Effects found |\n|---|---|---|")
    with ProcessPoolExecutor(initializer=threadpool_limits, initargs=(1,)) as pool:
        for name in (name for name in DESIGNS if options.only in name):
            false = np.mean(list(pool.map(partial(is_claimed, name, False), range(options.tables), chunksize=10)))
            true = np.mean(list(pool.map(partial(is_claimed, name, True), range(options.tables // 5), chunksize=10)))
            print(f"| {name} | {false:.1%} | {true:.0%} |", flush=True)


if __name__ == "__main__":
    main()
