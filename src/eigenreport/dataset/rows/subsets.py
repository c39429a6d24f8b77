"""Storing some rows of a table as a table of their own."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

import pyarrow as pa

from eigenreport.dataset.features.annotations import annotations_of
from eigenreport.dataset.table import Block, Table
from eigenreport.reading.part import Census, Part, Store, batch_of

# Gives a place for rows under a name.
NewStore = Callable[[str], Store]


def stored(blocks: Iterable[Block], like: Table, name: str, new_store: NewStore) -> Table:
    """A table of these blocks of `like`. They keep their ids and places, and get a census of their own."""
    parts: list[Part] = []
    stores: list[Store] = []
    for _, own in groupby((block for block in blocks if len(block.codes)), key=lambda block: id(block.part)):
        stores.append(new_store(f"{name}_{len(stores):05}"))
        parts.append(_write(own, stores[-1]))
    return replace(like, parts=parts, stores=stores)


def _write(blocks: Iterable[Block], store: Store) -> Part:
    labels: Counter[str] = Counter()
    written: list[Part] = []
    annotations: dict[str, list[str]] = {}

    def batches() -> Iterator[pa.RecordBatch]:
        for block in blocks:
            if not written:
                annotations.update(annotations_of(block.part, block.features))
            census, rows = Census.of(block.values.T), len(block.codes)
            if written:
                so_far = written.pop()
                census, rows = so_far.census.followed_by(census), so_far.rows + rows
            written.append(replace(block.part, rows=rows, census=census, numeric=list(block.features)))
            labels.update({item["values"]: item["counts"] for item in block.labels.value_counts().to_pylist()})
            keys = {key: block.batch[key] for key in block.part.keys} | {"id": block.ids}
            yield batch_of(block.lines, keys, [block.metadata(name) for name in block.part.metadata], block.values)

    store.write(batches())
    return replace(written[0], labels=dict(labels), annotations=annotations)
