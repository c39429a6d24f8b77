"""Writing a model's answers for a table, and saying what is wrong with them."""

from collections import Counter
from functools import partial
from typing import BinaryIO, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy

from eigenreport.base import limits
from eigenreport.base.spelling import listing, quoted
from eigenreport.dataset.table import Block, Table
from eigenreport.methods.blocks import Array
from eigenreport.models.carried import has_true_classes, headings_for, text_columns, true_classes
from eigenreport.models.model import Model
from eigenreport.models.new_levels import NewLevels
from eigenreport.results.outputs import PREDICTIONS, TRUE_CLASS
from eigenreport.results.tsv import write_header, write_rows
from eigenreport.validation.accuracy import Accuracy, redundancy_of
from eigenreport.validation.auc import AUC_CELLS, areas_under_roc, log_odds
from eigenreport.validation.typicality import LEVEL, NO_LIMIT

MORE, FAR_MORE = 2, 5  # times the share that is atypical by chance, which is only approximate
BY_CHANCE = 0.05  # a count of atypical rows that is this likely gets no warning
NAMED = 5  # atypical rows, in a warning


class Predicted(NamedTuple):
    """What there is to say of a table's predictions."""

    warnings: list[str]
    accuracy: Accuracy | None  # if it has labels that the model knows
    is_wrong: Array  # (n,) which rows that accuracy counts as errors
    is_atypical: Array  # (n,)


def write_predictions(model: Model, table: Table, name: str, stream: BinaryIO) -> Predicted:
    """Write a TSV with a line for each row of `table`, which messages call `name`."""
    (model, notes), scoring = model.adapted_to(table.raw), _Scoring(model)
    has_classes, texts = has_true_classes(table), text_columns(table, model)
    carried = [*([TRUE_CLASS] if has_classes else []), *headings_for(texts)]
    write_header(stream, [*PREDICTIONS.columns, *model.number_columns, *carried])
    is_wrong, is_atypical = np.zeros(table.size, bool), np.zeros(table.size, bool)
    unanswered, first_gap, lines = 0, "", []
    first_atypical: list[str] = []
    new_levels = NewLevels(model)
    for block in table.all_blocks():
        usable, predicted, atypical, numbers, evidence = model.answers(block.rows)
        classes = true_classes(block, model)
        labels = classes.to_numpy(zero_copy_only=False)
        scoring.add(block.where(usable), labels[usable], evidence)
        cells = [*([classes] if has_classes else []), *map(block.metadata, texts)]
        write_rows(stream, [block.ids, pa.array(predicted, pa.string()), pa.array(atypical), *numbers.T, *cells])

        is_wrong[block.numbers - 1] = usable & (labels != "") & (labels != predicted)
        is_atypical[block.numbers - 1] = atypical.filled(False)
        first_atypical += [
            _place(block, at) for at in np.flatnonzero(atypical.filled(False))[: NAMED - len(first_atypical)]
        ]
        has_gap = ~usable & ~new_levels.add(block.rows, partial(_place, block))
        first_gap = first_gap or (_place(block, int(has_gap.argmax())) if has_gap.any() else "")
        unanswered += int(has_gap.sum())
        lines += [block.lines[0], block.lines[-1]]

    warnings = [f"In {name}: {text}" for text in notes]
    if not model.typicality.limits.size:
        warnings.append(NO_LIMIT)
    answered = table.size - unanswered - new_levels.rows
    warnings += _atypical_warnings(model, name, int(is_atypical.sum()), answered, first_atypical)
    if new_levels.rows:
        warnings.append(f"In {name}, {new_levels.warning(table.size)}")
    if unanswered:
        causes = [] if model.preparation.imputes else ["missing values, which this model does not impute"]
        causes += [f"values that `{stage}` is not defined for" for stage in model.preparation.transforms]
        warnings.append(
            f"In {name}, {unanswered:,} of {table.size:,} rows get no prediction, first {first_gap}: they have "
            f"{' or '.join(causes)}."
        )
    if table.size and "id" not in block.batch.schema.names and lines[-1] - lines[0] >= table.size:
        warnings.append(f"{name} has no ids, and blank lines among its rows. They are not counted in the numbering.")
    accuracy = scoring.accuracy()
    return Predicted(warnings, accuracy, is_wrong & (accuracy is not None), is_atypical)


def _place(block: Block, row: int) -> str:
    """Where a row stands in its file, with any id that the file gives it."""
    place = block.part.places.row(block.lines[row])
    return f"{place} (id {quoted(block.ids[row].as_py())})" if "id" in block.part.keys else place


def _atypical_warnings(model: Model, name: str, marked: int, answered: int, places: list[str]) -> list[str]:
    """None, unless more rows are marked than chance allows. `places` are those of the first few."""
    expected = LEVEL * answered
    if marked <= MORE * expected or scipy.stats.binom.sf(marked - 1, answered, LEVEL) > BY_CHANCE:
        return []
    meaning = "are unlike the training rows" if model.lda.why_absent else "fit no class, whatever their posteriors say"
    counted = f"In {name}, {marked:,} of {answered:,} rows are atypical: they {meaning}."
    where = f"See {', '.join(places)}{f' and {marked - len(places):,} more' if marked > len(places) else ''}."
    if marked > FAR_MORE * expected and scipy.stats.binom.sf(marked - 1, answered, MORE * LEVEL) < 0.001:
        return [
            f"{counted} That is far more than chance gives, so this table differs from the training one: check its "
            f"units, batch and kinds of sample. {where}"
        ]
    return [f"{counted} About 1% is expected by chance. {where}"]


class _Scoring:
    """Holds predictions against a table's own labels, block by block."""

    def __init__(self, model: Model) -> None:
        self.model, self.pairs = model, Counter[tuple[str, int]]()
        self.odds: list[tuple[Array, Array]] = []
        self.groups: list[pa.Array] = []  # this and the next stay empty if the table has no groups
        self.is_right: list[Array] = []

    def add(self, block: Block, labels: Array, evidence: Array) -> None:
        if not evidence.size:
            return
        known = labels != ""
        self.pairs.update(zip(labels[known], evidence[known].argmax(axis=1).tolist(), strict=True))
        if "group" in block.part.keys:
            self.groups.append(block.batch["group"].filter(known))
            self.is_right.append(np.array(self.model.classes, object)[evidence[known].argmax(axis=1)] == labels[known])
        if sum(odds.size for odds, _ in self.odds) < AUC_CELLS:
            self.odds.append((log_odds(evidence[known]), pd.Index(self.model.classes).get_indexer(labels[known])))

    def accuracy(self) -> Accuracy | None:
        own, labels = self.model.classes, dict.fromkeys(label for label, _ in self.pairs)
        others = [label for label in labels if label not in own]
        if len(others) == len(labels) or len(others) > limits.CLASSES:
            return None
        confusion = np.array([[self.pairs[label, code] for code in range(len(own))] for label in [*own, *others]])
        odds, codes = (np.concatenate(parts) for parts in zip(*self.odds, strict=True))
        notes = [f"The model has no class {listing(others)}, so those rows count as errors."] if others else []
        if len(codes) < confusion.sum():
            notes.append(f"The AUC is that of the first {len(codes):,} labelled rows.")
        return Accuracy(
            "test-set",
            [*own, *others],
            confusion,
            areas_under_roc(odds, codes),
            self._redundancy(),
            note=" ".join(notes),
            is_grouped=bool(self.groups),
        )

    def _redundancy(self) -> float:
        """A row with an empty group is a group of its own."""
        if not self.groups:
            return 1.0
        cells = pa.concat_arrays(self.groups).dictionary_encode()
        groups = cells.indices.to_numpy().astype(int)
        is_alone = groups == cells.dictionary.index("").as_py()
        groups[is_alone] = len(cells.dictionary) + np.arange(is_alone.sum())
        return redundancy_of(np.concatenate(self.is_right), groups)
