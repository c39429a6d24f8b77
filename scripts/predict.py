"""Classify one table of new rows, the rows that were set aside, or those without a label."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenreport.base.messages import warn
from eigenreport.config.file_systems import scratch_folder
from eigenreport.dataset.dataset import design_of
from eigenreport.dataset.rows.ids import numbering
from eigenreport.dataset.rows.partition import stored
from eigenreport.dataset.table import Table
from eigenreport.design.design import Design
from eigenreport.job.files import numbering_of_own_rows, open_dataset, open_subset
from eigenreport.job.job import Job
from eigenreport.job.runner import run_script
from eigenreport.models.file_format import load_model
from eigenreport.models.model import Model
from eigenreport.models.new_table import new_table, table_for
from eigenreport.models.predictions import write_predictions
from eigenreport.models.shown_rows import shown_rows
from eigenreport.reading.part import ArrowFile
from eigenreport.results.json_files import write_json
from eigenreport.results.storage import restore, save
from eigenreport.validation.accuracy import Accuracy, centring_note
from eigenreport.validation.set_aside import headline, shared_groups, with_doubts
from eigenreport.validation.verdict import as_json
from eigenreport.wording.predictions import prediction_warnings


def main(job: Job) -> None:
    name = job.wildcards["table"]
    model = load_model(job.input.model, Model)
    fitted = open_dataset(job).table
    group = fitted.parts[0].keys.get("group", "")
    given = job.settings["predict"].get(name)
    title = given["source"] if given else f"the {name} rows"
    opened = new_table(model, given, group, fitted.parts[0].metadata) if given else _own_rows(job, model, name)
    with opened as table:
        path = job.output.predictions
        with path.open("wb") as stream:
            predicted = write_predictions(model, table, stream)
        on_ids = numbering(table.parts, table.stores) if given else numbering_of_own_rows(job)
        save(job.output.shown, shown_rows(table, predicted, path, on_ids))
        warn(prediction_warnings(model, predicted, title))
        figures = as_json(predicted.accuracy, "No row has a label that the model knows, so none is scored.")
        if given:
            warn(_shared_group_warnings(fitted, table, title, group))
        elif name == "test" and predicted.accuracy:
            figures = _test_figures(job, predicted.accuracy, design_of(fitted, table), group)
    write_json(job.output.accuracy, figures)


def _shared_group_warnings(fitted: Table, table: Table, title: str, group: str) -> list[str]:
    has_groups = table.size and "group" in table.parts[0].keys
    shared = shared_groups(design_of(fitted, table), group) if has_groups else ""
    if not shared:
        return []
    return [f"In {title}, {shared}. Predictions for a known group may be better than those for a new one."]


def _test_figures(job: Job, tested: Accuracy, design: Design, group: str) -> dict[str, Any]:
    """The content of test.accuracy.json. `design` is of the fitted and the test rows."""
    assert design.is_test is not None
    validated = restore(job.input.cross_validation[0], Accuracy)
    centred = design.blocks_held_out_whole(np.where(design.is_test, 0, -1))
    tested = replace(tested, centred_on_own_rows=centred, note=f"{tested.note} {centring_note(centred)}".strip())
    tested = with_doubts(tested, validated, design, group, job.settings["validation"].get("dismiss") or [])
    return as_json(tested) | {"headline": headline(tested, validated)}


@contextmanager
def _own_rows(job: Job, model: Model, name: str) -> Iterator[Table]:
    if name != "unlabelled":
        yield table_for(model, *open_subset(job, name))
        return
    table = replace(open_dataset(job).table, drop_incomplete=False)
    has_any = model.classes and any("" in part.labels for part in table.parts)
    blocks = (block.where(np.array(block.labels) == "") for block in (table.all_blocks() if has_any else []))
    with scratch_folder() as folder:
        yield stored(blocks, table, name, lambda part: ArrowFile(Path(folder, part)))


if __name__ == "__main__":
    run_script(main)
