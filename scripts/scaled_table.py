"""Write every row's scaled features."""

from itertools import chain

import pyarrow as pa
import pyarrow.parquet as pq

from eigenreport.job.files import open_dataset
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.methods.scaling import Scaler
from eigenreport.result_files.storage import restore


def main(job: Job) -> None:
    dataset, scaler = open_dataset(job), restore(job.input.scaler, Scaler)
    features = dataset.plan.features
    names = [*(f"_{name}" if name in features else name for name in ("id", "class")), *features]
    batches = (
        pa.record_batch([block.ids, block.labels, *scaler.apply(values).T], names) for block, values in dataset.blocks()
    )
    first = next(batches)
    with pq.ParquetWriter(job.output.scaled, first.schema) as writer:
        for batch in chain([first], batches):
            writer.write(batch)


if __name__ == "__main__":
    run_script(main)
