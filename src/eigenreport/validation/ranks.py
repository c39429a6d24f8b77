"""How many discriminants are needed: the errors when only the first 1, 2, ... of them classify."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.ranks import OnAxes
from eigenreport.validation.folds.one_fold import HeldOutRows

MOST_ROWS = 20_000
# In closed form, each row needs a decomposition of about classes times axes squared operations.
MOST_OPERATIONS = 200_000_000
FEWEST_SAMPLED = 200
Obstacle = Literal["", "no_lda", "unordered", "cost"]


@dataclass(frozen=True)
class Ranks:
    """Errors on the first 1, 2, ..., d axes."""

    errors: Array = field(default_factory=lambda: np.zeros(0, int))  # (d,) among `rows` held-out rows
    rows: int = 0
    is_sampled: bool = False
    classifier_errors: int = 0  # of the classifier as it is set, among the same rows
    test_errors: Array = field(default_factory=lambda: np.zeros(0, int))  # (d,), or empty without test rows
    test_rows: int = 0
    unanswered: int = 0  # further test rows, which got no prediction
    design_effect: float = 1.0  # the design effect of the groups
    obstacle: Obstacle = ""  # why they were not counted

    @property
    def enough(self) -> int:
        """The smallest rank whose held-out errors are within one standard error of the fewest."""
        fewest = self.errors.min()
        margin = np.sqrt(self.design_effect * fewest * (1 - fewest / max(self.rows, 1)))
        return int(np.argmax(self.errors <= fewest + margin)) + 1


class RankTally:
    """Counts errors by rank as the folds of a cross-validation go by. `lda` is the fit to all rows."""

    def __init__(self, lda: Lda, codes: Array, is_closed_form: bool, seed: int) -> None:
        axes = len(lda.eigenvalues)
        labelled = np.flatnonzero(codes != UNLABELLED)
        affordable = MOST_OPERATIONS // max(len(lda.priors) * axes**2, 1) if is_closed_form else MOST_ROWS
        size = min(len(labelled), MOST_ROWS, affordable)
        obstacle: Obstacle = ""
        if lda.infinite.sum() > 1:
            obstacle = "unordered"
        elif size < min(len(labelled), FEWEST_SAMPLED):
            obstacle = "cost"
        self._codes = codes
        self.is_counted = np.zeros(len(codes), bool)
        self.ranks = Ranks(obstacle=obstacle)
        if not obstacle:
            self.is_counted[np.random.default_rng(seed).choice(labelled, size, replace=False)] = True
            self.ranks = Ranks(np.zeros(axes, int), is_sampled=size < len(labelled))

    def add(self, rows: HeldOutRows) -> None:
        """Count those of the held-out `rows` that are in the sample."""
        is_counted = self.is_counted[rows.positions]
        if not is_counted.any():
            return
        codes = self._codes[rows.positions[is_counted]]
        is_wrong = rows.classes_by_rank != codes[:, None]
        classifier_errors = int(np.sum(rows.log_joint[is_counted].argmax(axis=1) != codes))
        self.ranks = replace(
            self.ranks,
            errors=self.ranks.errors + is_wrong.sum(axis=0),
            rows=self.ranks.rows + len(codes),
            classifier_errors=self.ranks.classifier_errors + classifier_errors,
        )


def with_test_rows(ranks: Ranks, lda: Lda, blocks: Iterable[tuple[Array, Array]]) -> Ranks:
    """Add the errors of `lda` on the prepared values and codes of the labelled test rows.

    As in their accuracy, a row with a gap is not scored, and one of a class that the fit lacks is an error.
    """
    if ranks.obstacle:
        return ranks
    errors, rows, unanswered, has_known_class = np.zeros(len(ranks.errors), int), 0, 0, False
    for values, codes in blocks:
        is_scored = ~np.isnan(values).any(axis=1)
        with np.errstate(over="ignore", invalid="ignore"):  # an absurd value overflows
            predicted = OnAxes.of(lda, values[is_scored]).classes_by_rank(len(errors))
        errors += np.sum(predicted != codes[is_scored, None], axis=0)
        rows, unanswered = rows + int(is_scored.sum()), unanswered + int(np.sum(~is_scored))
        has_known_class |= bool(np.any(codes[is_scored] != UNLABELLED))
    return replace(ranks, test_errors=errors, test_rows=rows, unanswered=unanswered) if has_known_class else ranks
