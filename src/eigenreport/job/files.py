"""Opening the validated dataset, and writing declared tables."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenreport.base import limits
from eigenreport.base.messages import note
from eigenreport.base.spelling import axis_names
from eigenreport.config.settings import as_list
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Plan
from eigenreport.dataset.rows.ids import Numbering, numbering
from eigenreport.job.job import Job
from eigenreport.methods.blocks import Array
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.training import ReducedLda
from eigenreport.reading.part import ArrowFile, ParsedFiles, Part
from eigenreport.result_files import tsv
from eigenreport.result_files.drafts import final_path
from eigenreport.result_files.json_files import read_json
from eigenreport.result_files.outputs import COMPUTED_HEADING, declared
from eigenreport.result_files.storage import restore

CELLS_AT_A_TIME = 1_000_000


def open_parts(job: Job) -> tuple[list[Part], list[ArrowFile]]:
    """Open each parsed file's facts and rows."""
    parts, stores = [], []
    for facts, rows in zip(as_list(job.input.facts), as_list(job.input.rows), strict=True):
        parsed = restore(facts, ParsedFiles)
        parts += parsed.parts
        stores += [ArrowFile(rows, start) for start in parsed.starts]
    return parts, stores


def subset_files(job: Job, name: str) -> list[Path]:
    """List the Arrow files of the rows that `validate` stored under this name. There may be none."""
    return [job.input.subsets.parent / file for file in read_json(job.input.subsets).get(name, [])]


def open_subset(job: Job, name: str) -> tuple[list[Part], list[ArrowFile]]:
    """Open the facts and rows of such a subset."""
    paths = subset_files(job, name)
    return [restore(path.with_suffix(".npz"), Part) for path in paths], [ArrowFile(path) for path in paths]


def open_dataset(job: Job) -> Dataset:
    """Open the rows as `validate` settled them. The rule's input has `unpack(validated_table)`."""
    parts, stores = open_subset(job, "fitted")
    if not parts:
        parts, stores = open_parts(job)
    return Dataset.of(restore(job.input.plan, Plan), parts, stores, restore(job.input.summary, Summary))


def open_lda(job: Job) -> ReducedLda:
    """Open the cached fit. It keeps every axis, unless the rule names `components`."""
    return restore(job.input.lda, ReducedLda).keeping(job.settings.get("components", 0))


def numbering_of_own_rows(job: Job) -> Numbering:
    """Find where the dataset's row numbers lie, if they are its ids. Averaged rows are named by what they share."""
    steps = read_json(job.input.validated)["steps"]
    return Numbering() if any(step["step"] == "rows.average" for step in steps) else numbering(*open_parts(job))


def _name(draft: Path) -> str:
    return f"{draft.parent.name}/{final_path(draft).name}"


def _columns(draft: Path) -> list[str]:
    return list(declared(_name(draft)).columns)


def write_table(path: Path, *pieces: Any, further: Sequence[str] = ()) -> None:
    """Each piece is a column (n,) or several (n, k). `further` names those after the declared ones."""
    tsv.write_table(path, [*_columns(path), *further], pieces)


def annotation_headings(path: Path, annotations: Collection[str], axes: Sequence[str] = ()) -> list[str]:
    """Head the annotations in a table of ours, so that none is taken for one of our columns."""
    ours, headings = {*_columns(path), *axes}, []
    for own in annotations:
        heading = own
        while heading in ours or COMPUTED_HEADING.fullmatch(heading) or (heading != own and heading in annotations):
            heading = f"annotation {heading}"
        headings.append(heading)
    return headings


def write_by_feature(
    path: Path, plan: Plan, numbers: Any, axes: Sequence[str] = (), order: Array | None = None
) -> None:
    """A row of `numbers` (p, k) for each feature, followed by its annotations; in the table's `order` if not given."""
    order = np.arange(len(plan.features)) if order is None else order
    names, *annotations = (np.array(cells, object)[order] for cells in (plan.features, *plan.annotations.values()))
    write_table(
        path,
        names,
        pd.DataFrame(numbers).iloc[order].reset_index(drop=True),
        *annotations,
        further=[*axes, *annotation_headings(path, plan.annotations, axes)],
    )


def write_records(path: Path, records: Sequence[Sequence[Any]]) -> None:
    """A table given row by row."""
    write_table(path, *map(list, zip(*records, strict=True)))


@contextmanager
def streamed_table(path: Path, further: Sequence[str] = ()) -> Iterator[Callable[[Sequence[Any]], None]]:
    """Gives a function that appends a block's columns, for a table with a line for each row."""
    with path.open("wb") as stream, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(tsv.write_header, stream, [*_columns(path), *further])

        def write(columns: Sequence[Any]) -> None:
            """Numbers are slow to spell out, so the caller goes on to its next block meanwhile."""
            nonlocal writing
            writing.result()
            writing = pool.submit(tsv.write_rows, stream, columns)

        yield write
        writing.result()


def write_variance(path: Path, prefix: str, eigenvalues: Array, ratios: Array) -> None:
    """The explained variance of either method."""
    write_table(path, axis_names(prefix, len(ratios)), eigenvalues, ratios, np.cumsum(ratios))


def write_scores(path: Path, axes: Sequence[str], dataset: Dataset, scores: Callable[[Array], Array]) -> None:
    """Every row's `scores` on the `axes`, of which there may be none."""
    with streamed_table(path, axes) as write:
        for block, values in dataset.blocks() if axes else []:
            write([block.ids, block.labels, *scores(values).T])


def write_square(path: Path, features: Sequence[str], factor: Callable[[], Array]) -> None:
    """Write F'F, or only a header where a features-by-features matrix is too large to be of use."""
    if len(features) > limits.MATRIX_FEATURES:
        note(f"{_name(path)} is left empty above {limits.MATRIX_FEATURES:,} features.")
        write_table(path)
    else:
        root = factor()
        write_table(path, features, root.T @ root, further=features)
