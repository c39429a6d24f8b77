"""The columns of a predicted table that go with its predictions: its true classes and its text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from eigenreport.dataset.table import Block, Table
from eigenreport.models.model import Model
from eigenreport.models.new_table import LABEL
from eigenreport.reading.cells.numbers import NumberFormat
from eigenreport.results.outputs import COMPUTED_HEADING, PREDICTIONS, TRUE_CLASS


def has_true_classes(table: Table) -> bool:
    """Whether a new file has the label's column, or any of the dataset's own rows has a label."""
    return any(LABEL in part.named or any(part.labels) for part in table.parts)


def true_classes(block: Block, model: Model) -> pa.Array:
    """Each row's class, named as the model would name it; empty where it has none."""
    if LABEL not in block.part.named:
        return block.labels
    markers, names = NumberFormat.of(model.reading.read).missing_values, model.reading.classes
    as_typed = block.column(LABEL).dictionary_encode()
    classes = [
        "" if label in markers and label not in model.classes else names.get(label, label)
        for label in as_typed.dictionary.to_pylist()
    ]
    return pa.array(classes, pa.string()).take(as_typed.indices)


def describing_columns(table: Table) -> list[str]:
    """The table's metadata, without the columns that give its labels and its ids."""
    names = (
        name
        for part in table.parts
        for name in part.metadata
        if name not in (part.named.get(LABEL), part.keys.get("id"))
    )
    return list(dict.fromkeys(names))


def text_columns(table: Table, model: Model) -> list[str]:
    """Those of the `describing_columns` in which some cell is neither a number nor a gap."""
    names, numbers = describing_columns(table), NumberFormat(model.reading.read["decimal"], [])
    is_text = np.zeros(len(names), bool)
    for block in table.all_blocks():
        if is_text.all():
            break
        undecided = np.flatnonzero(~is_text)
        _, strays, _ = numbers.parse([block.metadata(names[at]) for at in undecided], len(block.codes))
        is_text[undecided] = strays.any(axis=1)
    return [names[at] for at in np.flatnonzero(is_text)]


def headings_for(columns: Sequence[str]) -> list[str]:
    """A user's column that is named like one of ours gets a prefix, so that no heading occurs twice."""
    headings = []
    for name in columns:
        heading = name
        if name in (*PREDICTIONS.columns, TRUE_CLASS) or COMPUTED_HEADING.fullmatch(name):
            while heading in columns or heading in headings:
                heading = f"column {heading}"
        headings.append(heading)
    return headings
