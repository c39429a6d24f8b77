"""`rows` and `classes`: which rows are fitted, projected, tested or left out, and what their classes are called."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import Any

import numpy as np
import pyarrow as pa

from eigenreport.base.levels import as_levels
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, nearest
from eigenreport.config.settings import SET_ASIDE, drawn_share, removed_columns
from eigenreport.dataset.account import Account
from eigenreport.dataset.features.annotations import annotations_of
from eigenreport.dataset.rows.averaging import averaged
from eigenreport.dataset.rows.conditions import Conditions
from eigenreport.dataset.rows.drawing import drawn_numbers
from eigenreport.dataset.table import Block, Table
from eigenreport.methods.blocks import Array
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.part import Census, Part, Store, batch_of

# Gives a place for rows under a name.
NewStore = Callable[[str], Store]
FITTED = "fitted"
ORDER = ("drop", "project", "keep", "test")  # in which the keys of `rows` apply


class KeptRows:
    """Which rows of a block are used: those that `rows.drop` and `rows.keep` leave, and those that a filter reads."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.conditions = _conditions(settings.get("rows", {}))
        among = settings.get("filter", {}).get("max_rsd", {}).get("among", {})
        self.filtered_by = Conditions("filter.max_rsd.among", among)

    def __call__(self, block: Block) -> Array:
        """Return the mask (n,) of the block's rows that are used."""
        is_removed = np.isin(_fates(block, self.conditions), ["drop", "keep"])
        return ~is_removed | self.filtered_by.hold(block).any(axis=0)


def partition(whole: Table, settings: Mapping[str, Any], new_store: NewStore, account: Account) -> dict[str, Table]:
    """Split the table into the rows to fit, under FITTED, and any others, under the name of their predictions."""
    given, names = settings.get("rows", {}), class_names(whole, settings)
    if not given and not names and not whole.parts[0].indicators:
        return {FITTED: whole}
    conditions, column = _conditions(given), str(given.get("average", ""))
    is_drawn = np.zeros(whole.size + 1, bool)  # by the rows' numbers

    def fates_in(block: Block) -> Array:
        return np.where(is_drawn[block.numbers], "test", _fates(block, conditions))

    def blocks(fate: str) -> Iterator[Block]:
        return (_renamed(block.where(fates_in(block) == fate), names) for block in whole.all_blocks())

    counts = sum((Counter(fates_in(block)) for block in whole.all_blocks()), Counter[str]())
    for key, own in conditions.items():
        account.warnings += own.warnings()
        account.drop_rows(own.setting, counts[key], wanted=own.wanted)
        if key in SET_ASIDE and not counts[key]:
            raise Refusal(f"The rows of `rows.{key}` are all taken by an earlier key. The order is {listing(ORDER)}.")
    if counts[FITTED] < 2:
        taken = ", ".join(f"`{key}` {counts[key]:,}" for key in conditions)
        raise Refusal(
            f"`rows` leaves {counts[FITTED]} of {whole.size:,} rows to fit; it takes out, by {taken}. Two are needed."
        )
    if share := drawn_share(settings):
        seed = settings["drawing_seed"] if "drawing_seed" in settings else settings["validation"]["seed"]
        keys = whole.parts[0].keys
        drawn = drawn_numbers(blocks(FITTED), share, seed, keys.get("group", ""), column)
        is_drawn[drawn] = True
        counts[FITTED] -= len(drawn)
        unit = keys.get("group") or whole.parts[0].named.get(column, column)
        account.drop_rows("rows.test", len(drawn), share=share, seed=seed, unit=unit, by_class="label" in keys)
    account.dropped_rows = new_store("dropped")
    account.dropped_rows.write(_dropped(whole, conditions))

    fates = {FITTED: FITTED} | {name: key for key, name in SET_ASIDE.items() if key in given}
    groups = {name: blocks(fate) for name, fate in fates.items()}
    if column:
        groups = averaged(groups, whole, column, removed_columns(settings), account)
    tables = {name: stored(own, whole, name, new_store) for name, own in groups.items()}
    if column:
        others = {name: table.size for name, table in tables.items() if name != FITTED}
        account.drop_rows("rows.average", counts[FITTED] - tables[FITTED].size, column=column, set_aside=others)
    for name, count in Counter(names.values()).items():
        if count > 1:
            account.add("classes", labels=[label for label in names if names[label] == name], merged_into=name)
    return tables


def class_names(whole: Table, settings: Mapping[str, Any]) -> dict[str, str]:
    """Return the names that `classes` gives to labels, refusing a label that the table lacks."""
    labels = {label: None for part in whole.parts for label in part.labels if label}
    given = settings.get("classes", {})
    names = dict(zip(as_levels(map(tidy, given), labels), map(tidy, given.values()), strict=True))
    if unknown := [label for label in names if label not in labels]:
        hint = f"The nearest labels are {listing(nearest(unknown[0], labels))}." if labels else "Set `label` too."
        raise Refusal(
            f"`classes` names {listing(unknown)}, which no row has. {hint} Put quotes round a label such as "
            f'"01" or "no".'
        )
    return names


def _conditions(given: Mapping[str, Any]) -> dict[str, Conditions]:
    return {key: Conditions(f"rows.{key}", given[key]) for key in ORDER if isinstance(given.get(key), Mapping)}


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
    """Store these blocks of `like` as a table. They keep their ids and places, and get a census of their own."""
    parts: list[Part] = []
    stores: list[Store] = []
    for _, own in groupby((block for block in blocks if len(block.codes)), key=lambda block: id(block.part)):
        stores.append(new_store(f"{name}_{len(stores):05}"))
        parts.append(_write(own, stores[-1]))
    return replace(like, parts=parts, stores=stores)


def _write(blocks: Iterator[Block], store: Store) -> Part:
    first, labels = next(blocks), Counter[str]()
    part, census, sources = first.part, None, set[str]()

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal census
        for block in chain([first], blocks):
            census = census.followed_by(Census.of(block.values.T)) if census else Census.of(block.values.T)
            labels.update({item["values"]: item["counts"] for item in block.labels.value_counts().to_pylist()})
            keys = {key: block.batch[key] for key in part.keys} | {"id": block.ids}
            if part.stacked_origins:
                keys["source"] = block.batch["source"]
                sources.update(keys["source"].to_pylist())
            yield batch_of(block.lines, keys, [block.metadata(name) for name in part.metadata], block.values)

    store.write(batches())
    assert census is not None
    return replace(
        part,
        rows=labels.total(),
        census=census,
        numeric=list(first.features),
        labels=dict(labels),
        annotations=annotations_of(part, first.features),
        stacked_origins=[origin for origin in part.stacked_origins if origin["source"] in sources],
    )
