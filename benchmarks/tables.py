"""Seeded synthetic tables for the benchmarks."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

PLAIN = {"quoting_style": "none", "include_header": False}


def gaussian(rows: int, features: int, classes: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(seed)
    means = np.random.default_rng(0).normal(size=(classes, features)) * 2 / np.sqrt(features)
    codes = random.integers(classes, size=rows)
    return random.standard_normal((rows, features)) + means[codes], codes


def write_tall(path: Path, rows: int) -> None:
    """50 features to five decimals and 5 classes: 430 MB for each million rows."""
    names = [*(f"x{at + 1}" for at in range(50)), "class"]
    with path.open("wb") as stream:
        stream.write((",".join(names) + "\n").encode())
        for block in range(rows // 100_000):
            values, codes = gaussian(100_000, 50, 5, seed=block + 1)
            table = pa.table([*values.round(5).T, np.array(list("abcde"))[codes]], names=names)
            pyarrow.csv.write_csv(table, stream, pyarrow.csv.WriteOptions(**PLAIN))


def write_counts(path: Path) -> None:
    """60,000 genes in rows, 500 samples and 4 classes."""
    random, codes = np.random.default_rng(0), np.arange(500) % 4
    depths = random.normal(0, 0.3, 500)
    with path.open("w") as stream:
        stream.write(",".join(["gene", *(f"s{at}" for at in range(500))]) + "\n")
        stream.write(",".join(["class", *("abcd"[code] for code in codes)]) + "\n")
        for gene in range(60_000):
            logs = (
                random.normal(3, 2)
                + depths
                + random.normal(0, 0.3, 500)
                + random.normal(0, 0.6, 4)[codes] * (gene < 1000)
            )
            stream.write(f"g{gene}," + ",".join(map(str, random.poisson(np.exp(logs)))) + "\n")


def write_wide(path: Path, transposed: bool) -> None:
    """200 samples, 50,000 features and 4 classes."""
    values, codes = gaussian(200, 50_000, 4)
    values[:, :500] += codes[:, None]
    lines = [["id", "class", *(f"x{at + 1}" for at in range(50_000))]]
    lines += [[f"s{at}", "abcd"[codes[at]], *map(repr, row.tolist())] for at, row in enumerate(values.round(5))]
    with path.open("w") as stream:
        stream.writelines(",".join(line) + "\n" for line in (zip(*lines, strict=True) if transposed else lines))


def write_samples(folder: Path) -> None:
    """500 files of one sample each, with 1,000 positions, and a sample sheet that gives their 4 classes."""
    values, codes = gaussian(500, 1000, 4)
    (folder / "samples").mkdir()
    for at, row in enumerate(values.round(5)):
        pd.DataFrame({"position": range(400, 1400), "value": row}).to_csv(folder / f"samples/s{at:03}.csv", index=False)
    sheet = {"id": [f"s{at:03}" for at in range(500)], "class": np.array(list("abcd"))[codes]}
    pd.DataFrame(sheet).to_csv(folder / "sheet.csv", index=False)


def write_for_folds(path: Path, rows: int, features: int, gaps: float = 0, levels: int = 0) -> None:
    """3 classes, with that share of `gaps`, and a column `batch` with so many `levels`."""
    values, codes = gaussian(rows, features, 3)
    values[np.random.default_rng(1).random(values.shape) < gaps] = np.nan
    table = pd.DataFrame(values.round(5)).add_prefix("x").assign(**{"class": np.array(list("abc"))[codes]})
    if levels:
        table["batch"] = [f"b{at % levels}" for at in range(rows)]
    table.to_csv(path, index=False)
