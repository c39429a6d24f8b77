"""How many discriminants are needed: the errors when only the first 1, 2, ... of them classify."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from eigenreport.base.spelling import plural
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.ranks import OnAxes
from eigenreport.validation.folds.one_fold import HeldOutRows

MOST_ROWS = 20_000
# In closed form, each row needs a decomposition of about classes times axes squared operations.
MOST_OPERATIONS = 200_000_000
FEWEST_SAMPLED = 200


@dataclass(frozen=True)
class Ranks:
    """Errors on the first 1, 2, ..., d axes."""

    errors: Array = field(default_factory=lambda: np.zeros(0, int))  # (d,) among `rows` held-out rows
    rows: int = 0
    is_sampled: bool = False
    classifier_errors: int = 0  # of the classifier as it is set, among the same rows
    test_errors: Array = field(default_factory=lambda: np.zeros(0, int))  # (d,), or empty without test rows
    test_rows: int = 0
    redundancy: float = 1.0  # the design effect of the groups
    why_absent: str = ""

    @property
    def enough(self) -> int:
        """The smallest rank whose held-out errors are within one standard error of the fewest."""
        fewest = self.errors.min()
        margin = np.sqrt(self.redundancy * fewest * (1 - fewest / max(self.rows, 1)))
        return int(np.argmax(self.errors <= fewest + margin)) + 1


class RankTally:
    """Counts errors by rank as the folds of a cross-validation go by. `lda` is the fit to all rows."""

    def __init__(self, lda: Lda, codes: Array, is_closed_form: bool, seed: int) -> None:
        axes = len(lda.eigenvalues)
        labelled = np.flatnonzero(codes != UNLABELLED)
        affordable = MOST_OPERATIONS // max(len(lda.priors) * axes**2, 1) if is_closed_form else MOST_ROWS
        size = min(len(labelled), MOST_ROWS, affordable)
        why_absent = ""
        if lda.infinite.sum() > 1:
            why_absent = "several discriminants separate classes perfectly, and so have no order"
        elif size < min(len(labelled), FEWEST_SAMPLED):
            why_absent = "with so many classes, finding each left-out row's own axes would take too long"
        self._codes = codes
        self.is_counted = np.zeros(len(codes), bool)
        self.ranks = Ranks(why_absent=why_absent)
        if not why_absent:
            self.is_counted[np.random.default_rng(seed).choice(labelled, size, replace=False)] = True
            self.ranks = Ranks(np.zeros(axes, int), is_sampled=size < len(labelled))

    def add(self, rows: HeldOutRows) -> None:
        """Count those of the held-out `rows` that are in the sample."""
        is_counted = self.is_counted[rows.positions]
        if not is_counted.any():
            return
        codes = self._codes[rows.positions[is_counted]]
        is_wrong = rows.classes_by_rank != codes[:, None]
        classifier_errors = int(np.sum(rows.evidence[is_counted].argmax(axis=1) != codes))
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
    if ranks.why_absent:
        return ranks
    errors, rows, has_known_class = np.zeros(len(ranks.errors), int), 0, False
    for values, codes in blocks:
        is_scored = ~np.isnan(values).any(axis=1)
        with np.errstate(over="ignore", invalid="ignore"):  # an absurd value overflows
            predicted = OnAxes.of(lda, values[is_scored]).classes_by_rank(len(errors))
        errors += np.sum(predicted != codes[is_scored, None], axis=0)
        rows += int(is_scored.sum())
        has_known_class |= bool(np.any(codes[is_scored] != UNLABELLED))
    return replace(ranks, test_errors=errors, test_rows=rows) if has_known_class else ranks


def conclusion(ranks: Ranks, lda: Lda) -> str:
    """The answer in words. `lda` is the fit to all rows."""
    if ranks.why_absent:
        return f"Errors are not counted by rank: {ranks.why_absent}."
    if len(ranks.errors) == 1:
        return "There is one discriminant, so there is no rank to choose."
    sentences = [_held_out(ranks), _as_set(ranks, lda), _caution(ranks, lda)]
    return " ".join(filter(None, sentences))


def cost_warnings(ranks: Ranks, lda: Lda) -> list[str]:
    """One, if `lda.rank` leaves out axes that are needed: the verdict would blame the classes for that."""
    if ranks.why_absent or lda.classifying_axes >= ranks.enough:
        return []
    return [
        f"`lda.rank: {lda.rank}` makes {plural(ranks.classifier_errors, 'held-out error')} in {ranks.rows:,} rows, "
        f"where {ranks.enough} discriminants make {ranks.errors[ranks.enough - 1]:,}. "
        "So some of the overlap may come from the rank, and not from the classes."
    ]


def _held_out(ranks: Ranks) -> str:
    axes, enough, errors = len(ranks.errors), ranks.enough, ranks.errors
    rows = f"a seeded sample of {ranks.rows:,}" if ranks.is_sampled else f"{ranks.rows:,}"
    counted = f"{plural(int(errors[enough - 1]), 'error')} in {rows} held-out rows"
    other = axes - 1 if enough == axes else axes  # the rank to set beside it
    if enough == axes:
        said = f"All {axes} discriminants are needed: they make {counted}, against {errors[-2]:,} without the last"
    else:
        leading = "The first" if enough == 1 else f"The first {enough}"
        verb = "comes" if enough == 1 else "come"
        said = (
            f"{leading} of the {axes} discriminants {verb} within one standard error of the best rank, "
            f"with {counted} against {errors[-1]:,} for all"
        )
    if ranks.test_rows:
        tested = f"{ranks.test_errors[enough - 1]:,} against {ranks.test_errors[other - 1]:,}"
        said += f"; on the {plural(ranks.test_rows, 'test row')} it is {tested}"
    return f"{said}."


def _as_set(ranks: Ranks, lda: Lda) -> str:
    if ranks.errors[lda.classifying_axes - 1] == ranks.classifier_errors:
        return ""
    return f"The classifier itself makes {ranks.classifier_errors:,} held-out errors, since some folds have more axes."


def _caution(ranks: Ranks, lda: Lda) -> str:
    if ranks.enough == len(ranks.errors) and not lda.is_truncated:
        return ""
    fair = "the test rows are a fair check only if they play no part in the choice"
    if not ranks.test_rows:
        fair = "only new rows can check it"
    return f"If `lda.rank` is chosen by these errors, the cross-validated accuracy is too hopeful, and {fair}."
