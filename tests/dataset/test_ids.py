"""Where row numbers lie in the file."""

import numpy as np
import pyarrow as pa
from helpers import as_csv, gaussian_classes, validated

from eigenreport.dataset.rows.ids import Numbering, numbering
from eigenreport.reading.part import batch_of


def test_no_batch_is_kept_for_the_sake_of_its_lines(tmp_path):
    parts, held = validated(tmp_path, as_csv(*gaussian_classes(0)), label="class").table.parts, []

    def batches():
        before = pa.total_allocated_bytes()
        for line in range(2, 62):
            batch = batch_of(np.array([line]), {}, [], np.zeros((1, 10_000)))
            yield pa.ipc.read_record_batch(batch.serialize(), batch.schema)  # one buffer, as from a file
            held.append(pa.total_allocated_bytes() - before)

    assert numbering(parts, [batches()]) == Numbering(60, "line 2", "line 61")
    assert max(held) < 5 * 80_000


def test_row_numbers_are_related_to_the_files_lines(tmp_path):
    text = "name,x,y\np,1,2\n\nq,2,1\nr,4,4\n"
    table = validated(tmp_path, text).table
    assert numbering(table.parts, table.stores) == Numbering(3, "line 2", "line 5", skips_lines=True)
    table = validated(tmp_path, text, id="name").table
    assert not numbering(table.parts, table.stores).rows
