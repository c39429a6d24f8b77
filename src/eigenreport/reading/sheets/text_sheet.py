"""A sheet about the samples or the features, read whole and as text."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.reading.fetch import local_copy
from eigenreport.reading.formats.delimited import DelimitedText
from eigenreport.reading.formats.detection import open_source
from eigenreport.reading.formats.qiime import qiime_metadata
from eigenreport.reading.opening import table_of
from eigenreport.results.checksums import checksum


class TextSheet(NamedTuple):
    """Its cells, and the checksum of its file."""

    columns: dict[str, pa.Array]
    id_name: str | None  # the column that the format itself calls the ids
    sha256: str


def read_sheet(path: str, read: Mapping[str, Any], sought: Sequence[str], values: Sequence[str] = ()) -> TextSheet:
    """`sought` are names that would mark its header. `values` are cells that it may hold, which show its separator."""
    settings = checked_settings({"read": read})
    read = settings["read"]
    with local_copy(path) as file:
        source = open_source(file, read, [*sought, *values])
        if type(source) is DelimitedText and read["separator"] in ("auto", "\t") and read["header"]:
            source = qiime_metadata(source, read["skip_rows"]) or source
        table = table_of(source, file, settings, sought, ())
        grids, sha256 = list(table.grids()), checksum(file)
    if not grids:
        raise Refusal("It has no rows.")
    columns = {name: pa.concat_arrays([grid.names(at) for grid in grids]) for at, name in enumerate(table.names)}
    return TextSheet(columns, table.source.id_name, sha256)
