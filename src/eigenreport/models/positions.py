"""Finding a column that a stored model knows only by its position in the training table.

Only older model files do so. A new table may lack the label or the ids, so the position alone proves nothing.
"""

from collections.abc import Sequence

from eigenreport.base.levels import level_name
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted
from eigenreport.models.model import Y_COLUMN, Model, Reading
from eigenreport.pipeline.stages.removal import RemoveEffects
from eigenreport.reading.cells.numbers import looks_numeric
from eigenreport.reading.columns import Columns


def training_name(spelling: str, reading: Reading) -> str:
    """Turn a position into a name, if the model lists its training file's columns. Other spellings stay."""
    is_position = spelling.isdecimal() and spelling not in reading.columns
    if is_position and 1 <= int(spelling) <= len(reading.columns):
        return reading.columns[int(spelling) - 1]
    return spelling


def removed_column(
    spelling: str, columns: Columns, model: Model, features: Sequence[int], id_position: int | None
) -> int | None:
    """Find where a new table has a column that the model removes. Returns None if that is the rows' numbers."""
    name = training_name(spelling, model.reading)
    stage = next(stage.name for stage in model.preparation.stages if spelling in stage.design)
    if stage != RemoveEffects.name or not name.isdecimal() or columns.find(name) is not None:
        return columns.named(name, f"transform: {stage}", id_position)
    candidates = _candidates(name, columns, model, features, id_position)
    if len(candidates) == 1:
        return candidates[0]
    options = listing((columns.names[at] for at in candidates), joint="or")
    doubt = f"Here that could be {options}." if candidates else "No column here fits that."
    raise Refusal(
        f"The model removes the effect of column {name} of its training table, with levels such as "
        f"{listing(_levels(name, model)[:3])}. {doubt} Give the right one the heading {quoted(name)}, "
        "or fit the model again."
    )


def _candidates(
    position: str, columns: Columns, model: Model, features: Sequence[int], id_position: int | None
) -> list[int]:
    """The columns with the best claim, by their place and by the model's levels among their first rows."""
    reading = model.reading
    labels = [name for name in reading.label_parts or [reading.label or Y_COLUMN] if name != Y_COLUMN]
    taken = {*features, *map(columns.find, labels)}
    free = [at for at in range(columns.width) if at not in taken]

    # Each column that is absent here may have stood to the left of ours.
    absent = sum(columns.find(name) is None for name in [*labels, reading.id] if name)
    in_place = [at for at in free if 0 <= int(position) - 1 - at <= absent]

    levels = set(map(level_name, _levels(position, model)))
    first_rows = next(columns.table.grids(), None)
    cells: dict[int, list[str]] = {at: first_rows.names(at).unique().to_pylist() if first_rows else [] for at in free}
    shared = {at: levels.intersection(map(level_name, cells[at])) for at in free}
    sharing = [at for at in free if shared[at]]
    sharing_words = [at for at in sharing if not all(map(looks_numeric, shared[at]))]  # numbers agree by chance
    return (
        [at for at in in_place if shared[at]]
        or sharing_words
        or [at for at in in_place if at != id_position]
        or sharing
        or (in_place if not absent else [])
    )


def _levels(column: str, model: Model) -> list[str]:
    stages = (stage for stage in model.preparation.stages if isinstance(stage, RemoveEffects))
    stage = next(stage for stage in stages if column in stage.columns)
    return stage.levels[stage.columns.index(column)]
