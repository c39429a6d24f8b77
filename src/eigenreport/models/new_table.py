"""Reading a table of new rows for a model, and finding the columns that go with its predictions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from eigenreport.base import limits
from eigenreport.base.levels import as_levels
from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, plural, quoted, suggestion
from eigenreport.config.checking import checked_settings
from eigenreport.config.file_systems import scratch_folder
from eigenreport.config.planning import source_files
from eigenreport.dataset.features.categorical import expanded
from eigenreport.dataset.table import Block, Table
from eigenreport.models.model import Model
from eigenreport.models.positions import removed_column, training_name
from eigenreport.reading.cells.numbers import NumberFormat, overridden
from eigenreport.reading.columns import LABEL_JOINT, Columns
from eigenreport.reading.fetch import local_copy
from eigenreport.reading.layouts.sample_file import ID_NAME
from eigenreport.reading.layouts.transposed import TRANSPOSED_ONLY
from eigenreport.reading.names import Names, Template
from eigenreport.reading.opening import OpenTable, open_table
from eigenreport.reading.part import ArrowFile, Part, Store
from eigenreport.reading.reader import convert, naming
from eigenreport.reading.roles import Roles
from eigenreport.reading.sheets import SampleSheet
from eigenreport.result_files.outputs import COMPUTED_HEADING, PREDICTIONS, TRUE_CLASS

# Where a new table's labels are among its named columns. They are metadata, since they may be anything at all.
LABEL = "(label)"


def feature_columns(features: Sequence[str], names: Sequence[str]) -> list[int]:
    """Find where among `names` each of these `features` of a model is, refusing a table that lacks any."""
    lookup, spoken_for = Names(names), set(features).intersection(names)
    found = [lookup.find(feature) for feature in features]
    # A loose match must not take a column that is another feature's by its exact name.
    lacking = [
        feature
        for feature, at in zip(features, found, strict=True)
        if at is None or (feature not in spoken_for and names[at] in spoken_for)
    ]
    if lacking:
        hint = suggestion(lacking[0], [name for name in names[:5000] if name not in spoken_for])
        raise Refusal(
            f"The table lacks {plural(len(lacking), 'feature')} of the model: {listing(lacking)}.{hint} "
            f"Its columns are {listing(names)}."
        )
    return [at for at in found if at is not None]


@contextmanager
def new_table(model: Model, given: Mapping[str, Any], group: str = "", metadata: Sequence[str] = ()) -> Iterator[Table]:
    """Open the table of a `predict` entry, read as the training file was unless the entry's `read` says otherwise.

    If it has a column called `group`, that gives its rows' groups. Its columns of text are kept, as are any that
    `metadata` names.
    """
    read = overridden(model.reading.read, given["read"])
    if read.get("long") and model.reading.read.get("long"):
        read["long"] = model.reading.read["long"] | read["long"]
    if not read["transpose"]:
        read = {key: value for key, value in read.items() if key not in TRANSPOSED_ONLY}
    label = {"label": 1} if model.reading.label == "column_1" else {}  # its header may be one name short
    settings = checked_settings({**given, **label, "read": read, "ignore": model.reading.ignore})
    settings["several_files"] = model.reading.id == ID_NAME
    sources = source_files(settings)
    with scratch_folder() as folder:
        stores = [ArrowFile(Path(folder) / f"{at}.arrow") for at in range(len(sources))]
        parts = [
            _read(model, name, settings, group, metadata, rows) for name, rows in zip(sources, stores, strict=True)
        ]
        yield table_for(model, parts, stores)


def _read(
    model: Model, source: str, settings: Mapping[str, Any], group: str, metadata: Sequence[str], rows: Store
) -> Part:
    with local_copy(source) as path, naming(source):
        opened = _named(open_table(path, settings, [*model.reading.label_parts, *_columns_read(model)[:20]]), model)
        sheet = SampleSheet(settings["samples"], settings["read"], []) if "samples" in settings else None
        roles = roles_for(Columns(opened, sheet), model, settings["read"], group, settings.get("id"))
        roles = _with_other_columns(roles, model, metadata)
        part = converted(roles, model, settings["read"], rows)
    part.origin["source"] = source
    return part


def _with_other_columns(roles: Roles, model: Model, wanted: Sequence[str]) -> Roles:
    """With the columns that the model does not read as metadata, unless they are its training table's measurements."""
    columns, measurements = roles.columns, set(model.reading.numeric).difference(wanted)
    taken = {*roles.candidates, *roles.categorical, *roles.metadata, roles.keys.get("id")}
    added = range(columns.width + bool(columns.sheet), len(columns.names))  # a sheet starts with its ids
    others = [*added, *range(columns.table.layout.required)]
    others = [at for at in others if at not in taken and columns.names[at] not in measurements]
    if len(others) > limits.METADATA_COLUMNS and (first_rows := next(columns.table.grids(), None)):
        # Too many to keep until their text shows, so the first rows decide.
        own = [at for at in others if at < columns.width and columns.names[at] not in wanted]
        numbers = NumberFormat.of(model.reading.read)
        _, strays, _ = numbers.parse([first_rows.columns[at] for at in own], len(first_rows.lines))
        numeric = {at for at, is_stray in zip(own, strays, strict=True) if not is_stray.any()}
        others = [at for at in others if at not in numeric]
    return replace(roles, metadata=sorted({*roles.metadata, *others}))


def converted(roles: Roles, model: Model, read: Mapping[str, Any], rows: Store) -> Part:
    """Parse a new table into `rows`, under the model's names, which the table may spell in another case."""
    levels = model.reading.levels
    if not levels:
        return replace(_in_same_units(convert(roles, read, rows, strict=False), model), numeric=model.inputs)
    with scratch_folder() as folder:
        coded = ArrowFile(Path(folder) / "coded.arrow")
        part = _in_same_units(convert(roles, read, coded, strict=False), model)
        own = {name: as_levels(cells, levels[name]) for name, cells in zip(levels, part.levels.values(), strict=True)}
        part = replace(part, numeric=_columns_read(model), levels=own)
        return expanded(part, coded, levels, rows)


def _in_same_units(part: Part, model: Model) -> Part:
    for name, feature in zip(part.numeric, model.measured_inputs, strict=False):
        unit, fitted = part.notation.units.get(name), model.reading.units.get(feature)
        if unit and fitted and unit != fitted:
            raise Refusal(
                f"Column {quoted(name)} is in {quoted(unit)}, but the model needs {quoted(fitted)}. Convert it."
            )
    return part


def _columns_read(model: Model) -> list[str]:
    return [*model.measured_inputs, *model.reading.levels]


def table_for(model: Model, parts: Sequence[Part], stores: Sequence[Store]) -> Table:
    """Make a table of all the rows of these parts, with the columns that the model reads."""
    return Table(parts, stores, model.inputs, model.classes, False, model.preparation.design)


def _named(table: OpenTable, model: Model) -> OpenTable:
    """Position stands in for a name only if the training file had no header either."""
    columns = model.reading.columns
    if table.layout.header is not None or not columns:
        return table
    unlabelled = [name for name in columns if name != model.reading.label]
    for names in (columns, unlabelled, _columns_read(model)):
        if len(names) == table.layout.required:
            return replace(table, names=[*names, *(f"blank {at}" for at in range(len(names), len(table.names)))])
    raise Refusal(
        f"The table has no header and {plural(table.layout.required, 'column')}. Give it the {len(columns)} "
        f"columns of the training file, or a header with {listing(_columns_read(model))}."
    )


def roles_for(
    columns: Columns, model: Model, read: Mapping[str, Any], group: str = "", id_column: str | int | None = None
) -> Roles:
    """Find which of a new table's columns are the model's features, ids, labels and groups, and what stages read.

    An `id_column` names the rows. What the model derives from ids still comes from its own column, if that is there.
    """
    table, reading, design = columns.table, model.reading, model.preparation.design
    features = feature_columns(model.measured_inputs, table.names)
    position = columns.own.find(reading.id) if reading.id else None
    if position is None and table.source.id_name:
        position = columns.own.find(table.source.id_name)
    chosen = None if id_column is None else columns.locate(id_column, "id", own_only=True)
    if position is None and reading.id:
        position = chosen
    if position is None and (table.row_names or columns.sheet) and not _is_first_read(columns, model, features):
        position = 0
    for spelling, template in reading.split.items():
        column = training_name(spelling, reading)
        at_hand = position is not None if column == "id" else columns.find(column) is not None
        if at_hand and all(columns.find(name) is None for name in Template(template).names):
            columns.add_splits({column: template}, position, strict=False)
    categorical = feature_columns(list(reading.levels), columns.names)
    found = {name: removed_column(name, columns, model, [*features, *categorical], position) for name in design}
    named = {name: at for name, at in found.items() if at is not None}
    ids = [at for at in (chosen, position, columns.own.exact.get("id")) if at is not None]
    keys = {"id": ids[0]} if ids else {}
    group_position = columns.find(group) if group else None
    if group_position is not None:
        keys["group"] = group_position
    label_parts = [columns.find(name) for name in reading.label_parts or filter(None, [reading.label])]
    if label_parts and None not in label_parts and not set(label_parts) & set(features):
        parts = [at for at in label_parts if at is not None]
        markers = [marker for at in parts for marker in columns.label_markers(at, read)]
        named[LABEL] = parts[0] if len(parts) == 1 else columns.add_joined(parts, markers)
    return Roles(columns, features, True, keys, list(named.values()), named=named, categorical=categorical)


def _is_first_read(columns: Columns, model: Model, features: Sequence[int]) -> bool:
    return 0 in features or 0 in map(columns.find, model.reading.levels)


def has_true_classes(table: Table) -> bool:
    """Say whether a new file has the label's column, or any of the dataset's own rows has a label."""
    return any(LABEL in part.named or any(part.labels) for part in table.parts)


def true_classes(block: Block, model: Model) -> pa.Array:
    """Name each row's class as the model would. It is empty where the row has none."""
    if LABEL not in block.part.named:
        return block.labels
    markers, names = NumberFormat.of(model.reading.read).missing_values, model.reading.classes
    as_typed = block.column(LABEL).dictionary_encode()
    classes = [
        "" if label in markers and label not in model.classes else names.get(label, label)
        for label in as_labels(as_typed.dictionary.to_pylist(), [*names, *model.classes])
    ]
    return pa.array(classes, pa.string()).take(as_typed.indices)


def as_labels(cells: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Spell a new table's labels as the model's are, part by part where several columns make them."""
    known = [label.split(LABEL_JOINT) for label in labels]
    return [
        LABEL_JOINT.join(
            as_levels([part], [own[at] for own in known if at < len(own)])[0]
            for at, part in enumerate(cell.split(LABEL_JOINT))
        )
        for cell in cells
    ]


def describing_columns(table: Table) -> list[str]:
    """List the table's metadata, without the columns that give its labels and its ids."""
    names = (
        name
        for part in table.parts
        for name in part.metadata
        if name not in (part.named.get(LABEL), part.keys.get("id"))
    )
    return list(dict.fromkeys(names))


def text_columns(table: Table, model: Model) -> list[str]:
    """List the table's metadata columns in which some cell is neither a number nor a gap."""
    names, numbers = describing_columns(table), NumberFormat.bare(model.reading.read)
    is_text = np.zeros(len(names), bool)
    for block in table.all_blocks():
        if is_text.all():
            break
        undecided = np.flatnonzero(~is_text)
        _, strays, _ = numbers.parse([block.metadata(names[at]) for at in undecided], len(block.codes))
        is_text[undecided] = strays.any(axis=1)
    return [names[at] for at in np.flatnonzero(is_text)]


def headings_for(columns: Sequence[str]) -> list[str]:
    """Head the user's columns, with a prefix for any that is named like one of ours, so that none occurs twice."""
    headings = []
    for name in columns:
        heading = name
        if name in (*PREDICTIONS.columns, TRUE_CLASS) or COMPUTED_HEADING.fullmatch(name):
            while heading in columns or heading in headings:
                heading = f"column {heading}"
        headings.append(heading)
    return headings
