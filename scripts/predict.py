"""Classify one table of new rows, the rows that were set aside, or those without a label."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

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
from eigenreport.result_files.json_files import write_json
from eigenreport.result_files.storage import restore, save
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.doubts import outcomes_for_test_set, shared_groups
from eigenreport.wording.doubts import observation
from eigenreport.wording.predictions import prediction_warnings
from eigenreport.wording.verdict import accuracy_json, headline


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
        tested, figures = predicted.accuracy, dict[str, object]()
        if given and table.size and "group" in table.parts[0].keys:
            if shared := shared_groups(design_of(fitted, table), group):
                caution = "Predictions for a known group may be better than those for a new one."
                warn([f"In {title}, {observation(shared)}. {caution}"])
        elif not given and name == "test" and tested:
            validated = restore(job.input.cross_validation[0], Accuracy)
            tested = _with_doubts(job, tested, validated, design_of(fitted, table), group)
            figures = {"headline": headline(tested, validated), "is_lower": tested.is_clearly_below(validated.expected)}
    figures["unanswered"] = predicted.unanswered
    unscored = "No row has both a prediction and a label that the model knows, so none is scored."
    write_json(job.output.accuracy, accuracy_json(tested, unscored) | figures)
    save(job.output.scored, tested or Accuracy.of_no_rows())


def _with_doubts(job: Job, tested: Accuracy, validated: Accuracy, design: Design, group: str) -> Accuracy:
    """`design` is of the fitted and the test rows."""
    assert design.is_test is not None
    outcomes = outcomes_for_test_set(validated, design, group, job.settings["validation"].get("dismiss") or [])
    centred = design.blocks_held_out_whole(np.where(design.is_test, 0, -1))
    return replace(tested, outcomes=outcomes, centred_on_own_rows=centred)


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
