"""Writing a model's answers for a table, and counting what is wrong with them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from typing import BinaryIO, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy

from eigenreport.base import limits
from eigenreport.base.spelling import quoted
from eigenreport.dataset.table import Block, Table
from eigenreport.methods.blocks import Array
from eigenreport.models.model import MarkedRows, Model
from eigenreport.models.new_table import has_true_classes, headings_for, text_columns, true_classes
from eigenreport.result_files.outputs import PREDICTIONS, TRUE_CLASS
from eigenreport.result_files.tsv import write_header, write_rows
from eigenreport.validation.accuracy import Accuracy, design_effect_of
from eigenreport.validation.auc import AUC_CELLS, areas_under_roc, log_odds
from eigenreport.validation.typicality import LEVEL

MORE, FAR_MORE = 2, 5  # times the share that is atypical by chance, which is only approximate
BY_CHANCE, BY_RARE_CHANCE = 0.05, 0.001  # for a warning, and for calling the table different
FAR = 10  # times the limit: whatever their law, at most a tenth of the rows lie beyond that (Markov's inequality)
IN_HEAVY_TAILS = 0.15  # the share of atypical rows that skewed or heavy-tailed data reach, by simulation


@dataclass
class Predicted:
    """What came of a table's predictions."""

    is_wrong: Array  # (n,) which rows the accuracy counts as errors
    is_atypical: Array  # (n,)
    adaptations: list[str]  # the stages' notes on adapting to the table
    training_rows: int
    accuracy: Accuracy | None = None  # if it has labels that the model knows
    atypical: MarkedRows = field(default_factory=MarkedRows)
    far: int = 0  # rows beyond FAR times every class's limit
    outer: int = 0  # rows that lie farther from every class than half of its own should
    undefined: MarkedRows = field(default_factory=MarkedRows)  # with a gap, or a value outside a stage's domain
    new_level: MarkedRows = field(default_factory=MarkedRows)
    unanswered: int = 0  # labelled rows among these two kinds
    new_level_columns: list[str] = field(default_factory=list)
    skips_lines: bool = False  # between rows whose numbers serve as their ids

    @property
    def answered(self) -> int:
        """The number of rows that got a prediction."""
        return len(self.is_atypical) - self.undefined.count - self.new_level.count

    @property
    def excess(self) -> Literal["small", "large"] | None:
        """By how much more rows are atypical than chance and heavy tails explain, if they are.

        Heavy tails make many rows atypical, but few lie far out, and the bulk is nearer than the normal law expects.
        """
        atypical, rows = self.atypical.count, self.answered

        def beyond_chance(count: int) -> bool:
            return bool(count > MORE * LEVEL * rows and scipy.stats.binom.sf(count - 1, rows, LEVEL) <= BY_CHANCE)

        if not beyond_chance(atypical):
            return None
        weight = self.training_rows / (rows + self.training_rows)  # the limits too come from a sample
        counts = weight * np.array([atypical, self.far, self.outer])
        chance = scipy.special.betainc(counts, weight * rows - counts + 1, [IN_HEAVY_TAILS, 1 / FAR, 0.5])
        least = chance[counts > 0].min()  # each is a binomial tail
        if least <= BY_RARE_CHANCE and atypical > FAR_MORE * LEVEL * rows:
            return "large"
        return "small" if least <= BY_CHANCE or beyond_chance(self.far) else None


def write_predictions(model: Model, table: Table, stream: BinaryIO) -> Predicted:
    """Write a TSV with the model's answers for each row of `table`, and count what is amiss with them."""
    (model, notes), scoring = model.adapted_to(table.raw), _Scoring(model)
    has_classes, texts = has_true_classes(table), text_columns(table, model)
    carried = [*([TRUE_CLASS] if has_classes else []), *headings_for(texts)]
    write_header(stream, [*PREDICTIONS.columns, *model.number_columns, *carried])
    training_rows = model.typicality.degrees_of_freedom + len(model.typicality.offsets)
    found = Predicted(np.zeros(table.size, bool), np.zeros(table.size, bool), notes, training_rows)
    lines = []
    for block in table.all_blocks():
        usable, predicted, atypical, numbers, evidence, distances = model.answers(block.rows)
        classes = true_classes(block, model)
        labels = classes.to_numpy(zero_copy_only=False)
        scoring.add(block.where(usable), labels[usable], evidence)
        cells = [*([classes] if has_classes else []), *map(block.metadata, texts)]
        write_rows(stream, [block.ids, pa.array(predicted, pa.string()), pa.array(atypical), *numbers.T, *cells])

        is_new, place = model.has_new_level(block.rows), partial(_place, block)
        found.is_wrong[block.numbers - 1] = usable & (labels != "") & (labels != predicted)
        found.is_atypical[block.numbers - 1] = atypical.filled(False)
        found.atypical.add(atypical.filled(False), place)
        if model.typicality.limits.size:
            found.far += int(np.sum(model.typicality.atypical(distances / FAR)))
            found.outer += int(np.sum(model.typicality.p_values(distances).max(axis=1) < 0.5))
        found.unanswered += int(np.sum(~usable & (labels != ""))) if not model.lda.why_absent else 0
        found.undefined.add(~usable & ~is_new.any(axis=1), place)
        found.new_level.add(is_new.any(axis=1), place)
        columns = compress(model.reading.levels, np.asarray(is_new.any(axis=0)))
        found.new_level_columns = list(dict.fromkeys([*found.new_level_columns, *columns]))
        lines += [block.lines[0], block.lines[-1]]
        found.skips_lines = "id" not in block.batch.schema.names and lines[-1] - lines[0] >= table.size
    found.accuracy = scoring.accuracy(found.unanswered)
    found.is_wrong &= found.accuracy is not None
    return found


def _place(block: Block, row: int) -> str:
    """Where a row stands in its file, with any id that the file gives it."""
    place = block.part.places.row(block.lines[row])
    return f"{place} (id {quoted(block.ids[row].as_py())})" if "id" in block.part.keys else place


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

    def accuracy(self, unanswered: int) -> Accuracy | None:
        own, labels = self.model.classes, dict.fromkeys(label for label, _ in self.pairs)
        others = [label for label in labels if label not in own]
        if len(others) == len(labels) or len(others) > limits.CLASSES:
            return None
        confusion = np.array([[self.pairs[label, code] for code in range(len(own))] for label in [*own, *others]])
        odds, codes = (np.concatenate(parts) for parts in zip(*self.odds, strict=True))
        return Accuracy(
            None,
            [*own, *others],
            confusion,
            areas_under_roc(odds, codes),
            self._design_effect(),
            unanswered=unanswered,
            auc_rows=len(codes) if len(codes) < confusion.sum() else 0,
            is_grouped=bool(self.groups),
        )

    def _design_effect(self) -> float:
        """A row with an empty group is a group of its own."""
        if not self.groups:
            return 1.0
        cells = pa.concat_arrays(self.groups).dictionary_encode()
        groups = cells.indices.to_numpy().astype(int)
        is_alone = groups == cells.dictionary.index("").as_py()
        groups[is_alone] = len(cells.dictionary) + np.arange(is_alone.sum())
        return design_effect_of(np.concatenate(self.is_right), groups)
