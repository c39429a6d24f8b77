"""figures.tsv, which lists a run's figures. Which ones exist depends on the data, so no rule can declare them."""

from collections.abc import Iterable
from pathlib import Path


def write_figure_list(path: Path, files: Iterable[Path]) -> None:
    """Write a line for each of the figures' `files`."""
    lines = ["figure\tfile", *sorted(f"{file.stem}\tfigures/{file.name}" for file in files)]
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())


def listed_figures(path: Path) -> list[Path]:
    """Return the files that the list at `path` names."""
    return [path.parent / line.partition("\t")[2] for line in path.read_text("utf-8").splitlines()[1:]]
