"""Saying where row numbers lie in the file must not hold the table in memory."""

import numpy as np
import pyarrow as pa
from helpers import as_csv, gaussian_classes, validated

from eigenreport.dataset.rows.ids import numbering
from eigenreport.reading.part import batch_of


def test_no_batch_is_kept_for_the_sake_of_its_lines(tmp_path):
    parts, held = validated(tmp_path, as_csv(*gaussian_classes(0)), label="class").table.parts, []

    def batches():
        before = pa.total_allocated_bytes()
        for line in range(2, 62):
            batch = batch_of(np.array([line]), {}, [], np.zeros((1, 10_000)))
            yield pa.ipc.read_record_batch(batch.serialize(), batch.schema)  # one buffer, as from a file
            held.append(pa.total_allocated_bytes() - before)

    assert "id 1 is line 2 and id 60 is line 61" in numbering(parts, [batches()])
    assert max(held) < 5 * 80_000
