"""A seeded sample, for the steps that cannot use every row."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eigenreport.base import limits
from eigenreport.dataset.curves import CurveCollector, positions_in
from eigenreport.dataset.plan import SPREAD_PERCENTILES, Sample
from eigenreport.dataset.table import Block, Table
from eigenreport.design.design import numbered
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.preparation import Preparation
from eigenreport.reading.cells.levels import numeric_columns

RARE_CLASS_ROWS = 20


def stratified_sample(codes: Array, size: int) -> Array:
    """Draw the ascending positions of about `size` rows: each class in proportion, but none below 20 rows."""
    if len(codes) <= size:
        return np.arange(len(codes))
    random = np.random.default_rng(0)
    chosen = []
    for code in np.unique(codes):
        members = np.flatnonzero(codes == code)
        wanted = max(round(size * len(members) / len(codes)), min(len(members), RARE_CLASS_ROWS))
        chosen.append(members[random.choice(len(members), wanted, replace=False)])
    return np.sort(np.concatenate(chosen))


def blocks_at(blocks: Iterable[Block], positions: Array) -> Iterator[Block]:
    """Yield the rows at these ascending `positions` among all rows of the `blocks`."""
    start = 0
    for block in blocks:
        first, last = np.searchsorted(positions, [start, start + len(block.codes)])
        if first < last:
            yield block.where(positions[first:last] - start)
        start += len(block.codes)


def metadata_at(blocks: Iterable[Block], positions: Array, names: Sequence[str]) -> dict[str, list[str]]:
    """Gather the cells of the columns `names`, in the rows at these ascending `positions`."""
    metadata: dict[str, list[str]] = {name: [] for name in names}
    for block in blocks_at(blocks, positions) if names else []:
        for name in names:
            metadata[name] += block.metadata(name).to_pylist()
    return metadata


def draw_sample(table: Table, preparation: Preparation, read: Mapping[str, Any]) -> Sample:
    """Draw the sample of rows that figures and the costlier tests use."""
    codes = table.codes()
    positions = stratified_sample(codes, limits.SAMPLE_ROWS)
    blocks, values, spreads = [], [], []
    may_be_spectra = preparation.transforms and positions_in(table.features) is not None
    width = len(table.features) if may_be_spectra else 0
    measured = CurveCollector(codes[positions].astype(int), len(table.classes), width)
    for block in blocks_at(table.blocks(), positions):
        values.append(preparation.apply(block.rows).values)
        measured.add(block.values[:, :width])
        if preparation.transforms:
            with warnings.catch_warnings(action="ignore"):  # a row of nothing but gaps
                spreads.append(np.nanpercentile(block.values, SPREAD_PERCENTILES, axis=1).T)
        blocks.append(replace(block, values=block.values[:, :0].copy()))  # the raw values may be far wider
    names = dict.fromkeys(name for part in table.parts for name in part.metadata)
    metadata = {name: [cell for block in blocks for cell in block.metadata(name).to_pylist()] for name in names}
    numbers = numeric_columns(metadata, read)
    has_groups = "group" in table.parts[0].keys
    groups = [cell or "" for block in blocks if has_groups for cell in block.batch["group"].to_pylist()]
    return Sample(
        values=np.concatenate(values),
        codes=codes[positions].astype(int),
        positions=positions,
        ids=[name for block in blocks for name in block.ids.to_pylist()],
        metadata={name: cells for name, cells in metadata.items() if any(cells)},
        raw_spread=np.concatenate(spreads) if spreads else np.zeros((0, len(SPREAD_PERCENTILES))),
        of_rows=len(codes),
        measured=measured.curves(),
        groups=numbered(np.array(groups, object)),
        numeric_columns=list(numbers),
        numbers=np.column_stack([np.zeros((len(positions), 0)), *numbers.values()]),
    )
