"""`validation.compare`: how well a later classifier does on the first axes of the PCA and of the LDA."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from eigenreport.design.shuffles import LEVEL
from eigenreport.methods.blocks import Array
from eigenreport.methods.pca import leading_axes
from eigenreport.pipeline.rows import Rows
from eigenreport.pipeline.training import Fit
from eigenreport.validation.sign_flips import p_of_better

NEIGHBOURS, MOST_AXES = 5, 10
UNREDUCED = "none"
# For each method, how many axes it has, and the classes (m, k) that its first 1, 2, … give to some rows.
Answers = Mapping[str, tuple[int, Array]]


@dataclass(frozen=True)
class Reductions:
    """The rows of lda/reductions.tsv, and which of them to take."""

    methods: list[str] = field(default_factory=list)
    axes: list[int] = field(default_factory=list)
    errors: list[int] = field(default_factory=list)
    rows: int = 0
    groups: int = 0  # 0 if the rows are independent
    folds: str = ""  # the name of their scheme
    best: int = 0  # the position of the one with fewest errors
    chosen: int | None = None  # None if even the best is not shown to beat guessing
    guessing: float = 0  # the accuracy of always naming the largest class

    @property
    def accuracies(self) -> Array:
        """The share of right answers under each reduction."""
        return 1 - np.array(self.errors) / self.rows


def neighbours_answers(fit: Fit, training: Rows, unseen: Array) -> Answers:
    """Classify a fold's `unseen` values by their nearest `training` rows, on the axes of that fold's `fit`."""
    values = np.vstack([training.values, unseen])
    scaled = (values - fit.summary.mean) / fit.scaler.scale
    spaces = {
        "pca": scaled @ leading_axes(fit.summary, fit.scaler, MOST_AXES),
        "lda": fit.lda.scores(values, MOST_AXES) * fit.lda.axis_weights[:MOST_AXES],
    }
    answers = {
        method: (scores.shape[1], np.column_stack(_on_first_axes(scores, training.codes)))
        for method, scores in spaces.items()
    }
    return answers | {UNREDUCED: (scaled.shape[1], _by_neighbours(scaled, training.codes)[:, None])}


def _on_first_axes(scores: Array, codes: Array) -> list[Array]:
    """A fold that has fewer axes than are asked for, as when it lacks a class, answers with all that it has."""
    answers = [_by_neighbours(scores[:, : count + 1], codes) for count in range(max(scores.shape[1], 1))]
    return answers + answers[-1:] * (MOST_AXES - len(answers))


def _by_neighbours(points: Array, codes: Array) -> Array:
    """The first `points` have these `codes`, and the others are classified."""
    from sklearn.neighbors import KNeighborsClassifier  # the figures and the page need only the record

    if not points.any():
        return np.full(len(points) - len(codes), np.bincount(codes).argmax())
    known, unseen = np.split(points / np.abs(points).max(), [len(codes)])  # so that no square overflows
    return KNeighborsClassifier(min(NEIGHBOURS, len(codes))).fit(known, codes).predict(unseen)


def compare_reductions(by_fold: Sequence[Answers], codes: Array, groups: Array | None, folds: str) -> Reductions:
    """Count errors, and choose the fewest axes that are not shown to be worse than the best.

    `codes` and `groups` are those of the rows that were answered, fold after fold.
    """
    methods, axes, is_right = list[str](), list[int](), list[Array]()
    for method in by_fold[0]:
        most = max(answers[method][0] for answers in by_fold)
        counts = [most] if method == UNREDUCED else list(range(1, most + 1))
        methods += [method] * len(counts)
        axes += counts
        is_right += list(np.vstack([answers[method][1] for answers in by_fold]).T[: len(counts)] == codes)
    errors = [int(np.sum(~own)) for own in is_right]
    tried = range(len(errors))
    best = min(tried, key=lambda at: (errors[at], axes[at]))
    as_good = [at for at in tried if p_of_better(is_right[best], is_right[at], groups) > LEVEL]
    # A reduction that keeps as many axes as there are features, and gains nothing, is not worth its trouble.
    chosen = min(as_good, key=lambda at: (axes[at], errors[at], methods[at] != UNREDUCED))
    guessed = codes == np.bincount(codes).argmax()
    beats_guessing = p_of_better(is_right[best], guessed, groups) * len(errors) <= LEVEL
    units = 0 if groups is None else len(np.unique(groups))
    return Reductions(
        methods, axes, errors, len(codes), units, folds, best, chosen if beats_guessing else None, float(guessed.mean())
    )
