"""`rows` and `classes`: which rows are fitted, projected, tested or left out, and what their classes are called."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, nearest, plural, quoted
from eigenreport.config.settings import SET_ASIDE
from eigenreport.dataset.account import Account
from eigenreport.dataset.features.annotations import annotations_of
from eigenreport.dataset.rows.averaging import averaged
from eigenreport.dataset.rows.conditions import Conditions
from eigenreport.dataset.table import Block, Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.census import Census
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.part import Part, Store, batch_of

# Gives a place for rows under a name.
NewStore = Callable[[str], Store]
FITTED = "fitted"
# In the order in which they apply, with what Methods says of their rows.
SENTENCES = {
    "drop": "We excluded {rows} with {condition}.",
    "project": "We kept {rows} with {condition} out of every fit, and only projected them.",
    "keep": "We kept only observations with {condition}, which excluded {rows}.",
    "test": "We set aside {rows} with {condition} as a test set, which took part in no fit.",
}


class KeptRows:
    """Which rows of a block are used: those that `rows.drop` and `rows.keep` leave, and those that a filter reads."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.conditions = _conditions(settings.get("rows", {}))
        among = settings.get("filter", {}).get("max_rsd", {}).get("among", {})
        self.filtered_by = Conditions("filter.max_rsd.among", among)

    def __call__(self, block: Block) -> Array:
        """A mask (n,)."""
        is_removed = np.isin(_fates(block, self.conditions), ["drop", "keep"])
        return ~is_removed | self.filtered_by.hold(block).any(axis=0)


def partition(whole: Table, settings: Mapping[str, Any], new_store: NewStore, account: Account) -> dict[str, Table]:
    """The rows to fit under FITTED, and any others under the name of their predictions."""
    given, names = settings.get("rows", {}), class_names(whole, settings)
    if not given and not names and not whole.parts[0].indicators:
        return {FITTED: whole}
    conditions = _conditions(given)

    def blocks(fate: str) -> Iterator[Block]:
        return (_renamed(block.where(_fates(block, conditions) == fate), names) for block in whole.all_blocks())

    counts = sum((Counter(_fates(block, conditions)) for block in whole.all_blocks()), Counter[str]())
    for key, own in conditions.items():
        account.warnings += own.warnings()
        words = {
            "rows": plural(counts[key], "observation"),
            "condition": own.in_words("and" if key == "keep" else "or"),
        }
        account.drop_rows(own.setting, counts[key], SENTENCES[key].format(**words))
        if key in SET_ASIDE and not counts[key]:
            raise Refusal(
                f"The rows of `rows.{key}` are all taken by an earlier key. The order is {listing(SENTENCES)}."
            )
    if counts[FITTED] < 2:
        taken = ", ".join(f"`{key}` {counts[key]:,}" for key in conditions)
        raise Refusal(
            f"`rows` leaves {counts[FITTED]} of {whole.size:,} rows to fit; it takes out, by {taken}. Two are needed."
        )
    account.dropped_rows = new_store("dropped")
    account.dropped_rows.write(_dropped(whole, conditions))

    fates = {FITTED: FITTED} | {name: key for key, name in SET_ASIDE.items() if key in given}
    groups = {name: blocks(fate) for name, fate in fates.items()}
    if "average" in given:
        groups = averaged(groups, whole, str(given["average"]), account)
    tables = {name: stored(own, whole, name, new_store) for name, own in groups.items()}
    if "average" in given:
        means = tables[FITTED].size
        sentence = (
            f"Replicates that shared a value of {quoted(given['average'])} were averaged, from {counts[FITTED]:,} to "
            f"{means:,} observations."
        )
        for name in SET_ASIDE.values():
            if name in tables:
                sentence += f" The {name} observations were averaged likewise, to {tables[name].size:,}."
        account.add("rows.average", sentence, rows=means)
    merged = {
        name: [old for old in names if names[old] == name]
        for name, count in Counter(names.values()).items()
        if count > 1
    }
    for name, olds in merged.items():
        account.add("classes", f"The labels {listing(olds)} were merged into the class {listing([name])}.")
    return tables


def class_names(whole: Table, settings: Mapping[str, Any]) -> dict[str, str]:
    """`classes`, checked against the labels that the table has."""
    names = {tidy(label): tidy(name) for label, name in settings.get("classes", {}).items()}
    labels = {label: None for part in whole.parts for label in part.labels if label}
    if unknown := [label for label in names if label not in labels]:
        hint = f"The nearest labels are {listing(nearest(unknown[0], labels))}." if labels else "Set `label` too."
        raise Refusal(
            f"`classes` names {listing(unknown)}, which no row has. {hint} Put quotes round a label such as "
            f'"01" or "no".'
        )
    return names


def _conditions(given: Mapping[str, Any]) -> dict[str, Conditions]:
    return {key: Conditions(f"rows.{key}", given[key]) for key in SENTENCES if key in given}


def _fates(block: Block, conditions: Mapping[str, Conditions]) -> Array:
    """For each row (n,), the first key that takes it, or FITTED."""
    fates = np.full(len(block.codes), FITTED, object)
    for key, own in reversed(list(conditions.items())):
        holds = own.hold(block)
        fates[~holds.all(axis=0) if key == "keep" else holds.any(axis=0)] = key
    return fates


def _renamed(block: Block, names: Mapping[str, str]) -> Block:
    if not names:
        return block
    coded = block.labels.dictionary_encode()
    renamed = pa.array([names.get(label, label) for label in coded.dictionary.to_pylist()], pa.string())
    return block.with_columns({"label": renamed.take(coded.indices)})


def _dropped(whole: Table, conditions: Mapping[str, Conditions]) -> Iterator[pa.RecordBatch]:
    """The rows that `drop` and `keep` leave out, each with the first condition that decided it."""
    for every in whole.all_blocks():
        fates = _fates(every, conditions)
        block, keys = every.where(out := np.isin(fates, ["drop", "keep"])), fates[out]
        reasons = np.full(len(keys), "", object)
        for key in {"drop", "keep"}.intersection(conditions):
            for column, holds in reversed(list(zip(conditions[key].wanted, conditions[key].hold(block), strict=True))):
                decided = (keys == key) & (holds if key == "drop" else ~holds)
                cells = block.column(column).filter(decided).to_pylist()
                reasons[decided] = [f"rows.{key}: {column} is {cell or 'empty'}" for cell in cells]
        places = [block.place(row) for row in range(len(keys))]
        texts: Sequence[Any] = [places, [""] * len(keys), reasons]
        yield pa.record_batch(
            [block.ids, *(pa.array(own, pa.string()) for own in texts)], ["id", "place", "missing", "reason"]
        )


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
