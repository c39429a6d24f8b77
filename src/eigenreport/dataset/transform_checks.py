"""Holding `transform` against the table, before any stage is learned."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.config.settings import removed_columns, with_removed_renamed
from eigenreport.dataset.table import Table
from eigenreport.pipeline.preparation import STAGES, steps_of
from eigenreport.pipeline.stages.removal import level_name
from eigenreport.reading.part import Part


def with_removed_named(settings: Mapping[str, Any], parts: Sequence[Part]) -> Mapping[str, Any]:
    """With a name for each position under `remove`, since a new table may have its columns elsewhere."""
    for column in removed_columns(settings):
        names = dict.fromkeys(part.names_by_position.get(column, column) for part in parts)
        if len(names) > 1:
            raise Refusal(
                f"In `transform`, `remove` asks for column {column}, but the files have {listing(names)} there. "
                "Give the column's name."
            )
    return with_removed_renamed(settings, parts[0].names_by_position)


def refuse_unremovable(table: Table) -> None:
    """Refuse a `remove` of the label, or of a column that is more like the rows' ids."""
    first = table.parts[0]
    for column in table.design:
        if "label" in first.keys and first.named.get(column, column) == first.keys["label"]:
            raise Refusal(
                f"In `transform`, `remove` names the label {quoted(column)}, which would remove all that is sought."
            )
        sizes = Counter(level_name(cell) for block in table.all_blocks() for cell in block.column(column).to_pylist())
        if 2 * len(alone := [level for level, size in sizes.items() if size == 1]) > table.size:
            raise Refusal(
                f"In `transform`, `remove` names {quoted(column)}, in which most rows have a value of their "
                f"own, such as {listing(alone[:3])}. It takes each value as a batch, and so would leave nothing."
            )


def refuse_idle_transforms(table: Table, settings: Mapping[str, Any]) -> None:
    """Refuse transforms of measurements where the table has none."""
    idle = [step.name for step in steps_of(settings) if STAGES[step.name].spares_indicators]
    if idle and table.is_indicator.all():
        raise Refusal(
            f"All features are categorical, and {listing(idle)} would leave them alone. Take it out of `transform`."
        )
