"""eigenreport beside its peers. Prints a Markdown table of medians; benchmarks/README.md keeps the latest."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

import eigenreport

Row = tuple[str, str, str, str]
MILLIONS = (1, 4)  # of rows; the peer needs about 3 GB for each
SNAKEMAKE = [sys.executable, "-m", "snakemake", "--cores", "4", "--snakefile"]
PEER = [sys.executable, str(Path(__file__).resolve().with_name("peer.py"))]


class Cost(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_mb:,.0f} MB"


def apart(function: Callable[..., object], *arguments: object) -> object:
    """Run in a new process. This one must stay small, because children inherit its peak memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds(work: Callable[[], object], repeats: int) -> float:
    return median(timed(work) for _ in range(repeats))


def against(title: str, work: Callable[[], object], name: str, peer: Callable[[], object], repeats: int) -> Row:
    """Median times of two calls, which take turns."""
    ours, theirs = zip(*((timed(work), timed(peer)) for _ in range(repeats)), strict=True)
    return beside(title, median(ours), name, median(theirs))


def command(arguments: list[str], folder: Path, fresh: bool = True) -> Cost:
    for name in ("results", ".snakemake") if fresh else ():
        shutil.rmtree(folder / name, ignore_errors=True)
    with (console := folder / "console.txt").open("w") as stream:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(arguments, cwd=folder, stdout=stream, stderr=stream).pid, 0)
    if status:
        sys.exit(console.read_text())
    return Cost(time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def in_turn(repeats: int, *works: Callable[[], Cost]) -> list[Cost]:
    """Each work's median time and highest peak. They take turns, so that a slow spell of the machine hits all."""
    rounds = [[work() for work in works] for _ in range(repeats)]
    return [
        Cost(median(cost.seconds for cost in own), max(cost.peak_mb for cost in own))
        for own in zip(*rounds, strict=True)
    ]


def workflow(folder: Path, **settings: object) -> Cost:
    (folder / "bench.json").write_text(json.dumps({"datasets": {"bench": {"label": "class", **settings}}}))
    return command([*SNAKEMAKE, eigenreport.SNAKEFILE, "--configfile", "bench.json"], folder)


def with_report(cost: Cost, folder: Path) -> str:
    return f"{cost}; report {(folder / 'results/bench/report.html').stat().st_size / 1e6:.1f} MB"


def ratio_of(ours: float, theirs: float) -> str:
    return f"{theirs / ours:,.1f} times faster" if theirs > ours else f"{ours / theirs:.2f} times as long"


def beside(work: str, ours: float, peer: str, theirs: float) -> Row:
    return work, f"{ours:.3g} s", f"{peer}: {theirs:.3g} s", ratio_of(ours, theirs)


def fits(repeats: int) -> list[Row]:
    from sklearn.decomposition import PCA
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.model_selection import LeaveOneOut, cross_val_predict
    from sklearn.preprocessing import StandardScaler
    from tables import gaussian

    from eigenreport.pipeline.folds import make_folds
    from eigenreport.pipeline.rows import Held, Rows
    from eigenreport.pipeline.training import Recipe
    from eigenreport.validation.folds.one_fold import FoldTask
    from eigenreport.validation.folds.shortcuts import held_out

    def peer(pca: str, lda: str) -> None:
        scaled = StandardScaler().fit_transform(values)
        PCA(svd_solver=pca).fit(scaled)
        LinearDiscriminantAnalysis(solver=lda).fit(scaled, codes)

    def leave_one_out() -> None:
        lda = eigenreport.fit(values, codes).lda
        folds = make_folds(codes, None, "loo", 0)
        list(held_out(FoldTask(Held(Rows.of(values, codes)), lda, Recipe(list("abc")), folds)))

    def fit() -> None:
        eigenreport.fit(values, codes)

    def one_at_a_time() -> None:
        cross_val_predict(LinearDiscriminantAnalysis(), values, codes, cv=LeaveOneOut())

    warnings.simplefilter("ignore")
    values, codes = gaussian(1_000_000, 50, 5)
    title, turns = "`fit`, 1,000,000 × 50", 2 * repeats + 1
    rows = [
        against(title, fit, "StandardScaler, PCA, LDA", lambda: peer("auto", "svd"), turns),
        against(title, fit, 'the same, `solver="eigen"`', lambda: peer("auto", "eigen"), turns),
        against(title, fit, "bare `X.T @ X`", lambda: values.T @ values, turns),
    ]
    values, codes = gaussian(200, 20_000, 4)
    rows.append(
        against("`fit`, 200 × 20,000", fit, "StandardScaler, full PCA, LDA", lambda: peer("full", "svd"), turns)
    )
    values, codes = gaussian(2000, 30, 3)
    return [*rows, against("Leave-one-out, 2,000 × 30", leave_one_out, "`cross_val_predict`", one_at_a_time, repeats)]


def folds_with_stages() -> list[Row]:
    import numpy as np
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.feature_selection import SelectKBest
    from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from tables import gaussian

    from eigenreport.config.checking import checked_settings
    from eigenreport.design.design import Design
    from eigenreport.pipeline.rows import Held, Rows
    from eigenreport.pipeline.training import Recipe, train
    from eigenreport.pipeline.tuning import FEATURES_TRIED
    from eigenreport.validation.cross_validation import CrossValidation, plan_folds

    def validate(**given: object) -> str:
        settings, rows = checked_settings(given), Held(Rows.of(values, codes))
        recipe = Recipe.of(settings, list("abc")[: codes.max() + 1])
        planned = plan_folds(rows, train(recipe, rows).lda, recipe, Design(codes), settings["validation"])
        return CrossValidation(planned).folds.scheme.name

    values, codes = gaussian(100, 20_000, 2)
    values[:, :20] += codes[:, None]
    pipeline = make_pipeline(SelectKBest(), LinearDiscriminantAnalysis())
    search = GridSearchCV(pipeline, {"selectkbest__k": FEATURES_TRIED}, cv=5)
    theirs = seconds(lambda: cross_val_predict(search, values, codes, cv=LeaveOneOut()), 1)
    ours = seconds(lambda: validate(lda={"select": "auto"}), 1)
    rows = [beside("`select: auto`, leave-one-out, 100 × 20,000", ours, "nested `GridSearchCV`", theirs)]
    values, codes = gaussian(5000, 30, 3)
    whole = seconds(validate, 3)
    values[range(4), range(4)] = np.nan
    work = f"`missing: mean` with four gaps, 5,000 × 30, {validate(missing='mean')}"
    return [*rows, beside(work, seconds(lambda: validate(missing="mean"), 3), "our leave-one-out without gaps", whole)]


def one_wide_fit() -> float:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from tables import gaussian

    values, codes = gaussian(200, 50_000, 4)
    return seconds(lambda: LinearDiscriminantAnalysis().fit(values, codes), 3)


def write(name: str, *arguments: object) -> None:
    import tables

    getattr(tables, name)(*arguments)


def iris(folder: Path, repeats: int) -> Iterator[Row]:
    (folder / "empty.smk").write_text("rule all:\n    input: []\n")
    run = [*SNAKEMAKE, eigenreport.SNAKEFILE]
    empty, scratch, idle = in_turn(
        repeats,
        lambda: command([*SNAKEMAKE, "empty.smk"], folder),
        lambda: command(run, folder),
        lambda: command(run, folder, fresh=False),
    )
    yield beside("Iris from scratch", scratch.seconds, "an empty Snakefile", empty.seconds)
    yield beside("Iris, nothing to do", idle.seconds, "an empty Snakefile", empty.seconds)


def tall(folder: Path, repeats: int) -> Iterator[Row]:
    """Two sizes tell the fixed cost from that of each further million rows."""
    costs = []
    for millions in MILLIONS:
        apart(write, "write_tall", folder / "tall.csv", millions * 1_000_000)
        theirs, ours = in_turn(
            repeats, lambda: command([*PEER, "tall.csv"], folder), lambda: workflow(folder, source="tall.csv")
        )
        costs.append((ours.seconds, theirs.seconds))
        work, ratio = f"Workflow, {millions},000,000 × 50", ratio_of(ours.seconds, theirs.seconds)
        yield work, with_report(ours, folder), f"`peer.py`: {theirs}", ratio
    ours_more, theirs_more = (
        (large - small) / (MILLIONS[1] - MILLIONS[0]) for small, large in zip(*costs, strict=True)
    )
    yield beside("Each further million rows", ours_more, "`peer.py`", theirs_more)
    yield "The fixed cost that this leaves", f"{costs[0][0] - MILLIONS[0] * ours_more:.1f} s", "", ""


def refits(folder: Path, repeats: int) -> Iterator[Row]:
    """Whole runs whose folds must each be fitted, beside the default run."""
    (iris_run,) = in_turn(repeats, lambda: command([*SNAKEMAKE, eigenreport.SNAKEFILE], folder))
    studies = {
        "1,900 × 320 with gaps, `missing: mean`, `pca: 30`": (
            (1900, 320, 0.005),
            {"missing": "mean", "lda": {"reduce": {"pca": 30}}},
        ),
        "1,500 × 20, `select: auto`, `pls: auto`": ((1500, 20), {"lda": {"select": "auto", "reduce": {"pls": "auto"}}}),
        "4,000 × 20, `remove` with 1,900 levels": ((4000, 20, 0, 1900), {"transform": [{"remove": ["batch"]}]}),
    }
    for title, (shape, settings) in studies.items():
        apart(write, "write_for_folds", folder / "refits.csv", *shape)
        ours = workflow(folder, source="refits.csv", **settings)
        method = json.loads((folder / "results/bench/lda/accuracy.json").read_text())["method"]
        yield beside(f"Workflow, {title}, {method}", ours.seconds, "Iris", iris_run.seconds)


def wide(folder: Path) -> Iterator[Row]:
    theirs = apart(one_wide_fit)
    for transposed in (False, True):
        apart(write, "write_wide", folder / "wide.csv", transposed)
        ours = workflow(folder, source="wide.csv", id="id", read={"transpose": transposed})
        work = f"Workflow, 200 × 50,000{', transposed' if transposed else ''}"
        ratio = f"{ours.seconds / theirs:.1f} times as long"
        yield work, with_report(ours, folder), f"one scikit-learn LDA fit: {theirs:.2f} s", ratio


def counts(folder: Path) -> Iterator[Row]:
    apart(write, "write_counts", folder / "counts.csv")
    transform = ["size_factors", {"log2": {"offset": 1}}, {"top_variance": 500}]
    ours = workflow(folder, source="counts.csv", read={"transpose": True}, transform=transform, scaling="none")
    yield "Workflow, counts of 60,000 genes × 500 samples", with_report(ours, folder), "", ""


def main() -> None:
    parts = ["fits", "folds", "iris", "refits", "tall", "wide", "counts"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    subprocess.run([sys.executable, "-m", "compileall", "-q", str(Path(eigenreport.__file__).parent)], check=True)
    print("| Work | eigenreport | Peer | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        benchmarks = {
            "fits": lambda: apart(fits, options.repeats),
            "folds": lambda: apart(folds_with_stages),
            "iris": lambda: iris(folder, options.repeats),
            "refits": lambda: refits(folder, options.repeats),
            "tall": lambda: tall(folder, options.repeats),
            "wide": lambda: wide(folder),
            "counts": lambda: counts(folder),
        }
        for name, rows in benchmarks.items():
            for row in rows() if name in options.only else []:
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
