"""How well the classes are told apart on unseen rows."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from eigenreport.checks.design.doubt import Outcome
from eigenreport.design.shuffles import PermutationTest
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.folds import FoldScheme

CONFIDENCE = 0.95
LEAST_RECALL = 0.9
NEAR_ZERO = 0.1  # a recall
GAIN_FROM_EQUAL_PRIORS = 0.25  # in a class's recall, for its prior to be blamed
CLEARLY_LOWER = 0.10  # an accuracy, besides lying outside its interval
ROUNDING = 1e-12


@dataclass(frozen=True)
class Accuracy:
    """The outcome of cross-validation, or of a test set."""

    folds: FoldScheme | None  # a test set has none
    classes: list[str]  # the model's K, then any others that a test set has
    confusion: Array  # (classes, K) true by predicted
    aucs: Array  # (K,) each class against the rest
    design_effect: float = 1.0  # how many rows are worth one independent row, where they come in groups
    training_errors: int | None = None
    permutation: PermutationTest = field(default_factory=PermutationTest)
    outcomes: list[Outcome] = field(default_factory=list)  # of the doubts that were weighed
    untested_rows: int = 0  # for which a fold's stages were not defined
    unanswered: int = 0  # labelled rows of a test set that got no prediction
    auc_rows: int = 0  # that the AUC is taken from, if not from all
    is_grouped: bool = False  # whether the intervals allow for `validation.group`
    has_test_set: bool = False  # whether `rows.test` gives a second result beside this one
    lone_classes: list[str] = field(default_factory=list)  # those of a single group or, without groups, a single row
    centred_on_own_rows: list[str] = field(default_factory=list)  # columns under `remove` with levels held out whole
    # Each is (K,), or empty if unknown.
    auc_specimens: Array = field(default_factory=lambda: np.zeros(0))  # the independent units behind `aucs`
    right_with_equal_priors: Array = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def of_no_rows(cls) -> "Accuracy":
        """Make the record for a table without an LDA, or without labels."""
        return cls(None, [], np.zeros((0, 0)), np.zeros(0))

    @property
    def method(self) -> str:
        """The name of the folds, such as "5-fold", or else "test-set"."""
        return self.folds.name if self.folds else "test-set"

    @property
    def suspicion(self) -> Outcome | None:
        """The first doubt that stands. It makes the result suspect."""
        return next((own for own in self.outcomes if not (own.survives or own.is_dismissed)), None)

    @property
    def under_groups(self) -> Outcome | None:
        """The doubt whose groups give the lowest accuracy, if any gives a clearly lower one."""
        lower = [own for own in self.outcomes if own.accuracy is not None and not own.is_dismissed]
        return min(lower, key=lambda own: own.accuracy or 0, default=None)

    @property
    def expected(self) -> float:
        """The accuracy to expect on new samples: this one, or else the clearly lower one under a doubt's groups."""
        lower = self.under_groups.accuracy if self.under_groups else None
        return self.accuracy if lower is None else lower

    def is_clearly_below(self, other: float) -> bool:
        """Tell whether another accuracy is higher than this one by more than chance, and by enough to matter."""
        return bool(other > max(self.accuracy + CLEARLY_LOWER, self.accuracy_interval[1]))

    @property
    def sizes(self) -> Array:
        """The tested rows of each true class."""
        return self.confusion.sum(axis=1)

    @property
    def right(self) -> Array:
        """The rows of each true class that were recognised."""
        return np.pad(np.diag(self.confusion), (0, len(self.classes) - self.confusion.shape[1]))

    @property
    def rows(self) -> int:
        """How many rows were tested."""
        return int(self.confusion.sum())

    @property
    def errors(self) -> int:
        """How many were misclassified."""
        return self.rows - int(self.right.sum())

    @property
    def accuracy(self) -> float:
        """The share classified rightly when unseen."""
        return 1 - self.errors / self.rows

    @property
    def training_accuracy(self) -> float:
        """The same share under the fit that saw them."""
        return float("nan") if self.training_errors is None else 1 - self.training_errors / self.rows

    @property
    def recall(self) -> Array:
        """The share of each class that is recognised; NaN for one without tested rows."""
        return self.right / np.where(self.sizes > 0, self.sizes, np.nan)

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall."""
        return float(np.nanmean(self.recall))

    @property
    def baseline(self) -> float:
        """The accuracy of always guessing the largest class."""
        return float(self.sizes.max() / self.rows)

    @property
    def auc(self) -> float:
        """The mean of the classes' areas under the ROC curve."""
        known = self.aucs[~np.isnan(self.aucs)]
        return float(known.mean()) if known.size else float("nan")

    @property
    def accuracy_interval(self) -> Array:
        """The two ends of the accuracy's 95% interval."""
        return interval(
            np.array(self.rows - self.errors) / self.design_effect, np.array(self.rows) / self.design_effect
        )

    @property
    def recall_intervals(self) -> Array:
        """The two ends (classes, 2) of each recall's 95% interval."""
        return interval(self.right / self.design_effect, self.sizes / self.design_effect)

    @property
    def is_weak(self) -> Array:
        """Which classes were tested, and too often missed."""
        return self.recall < LEAST_RECALL - ROUNDING

    @property
    def is_lone(self) -> Array:
        """Which classes no fold could both learn and test."""
        return np.array([name in self.lone_classes for name in self.classes], bool)

    @property
    def is_unknown(self) -> Array:
        """Which classes only the tested table has."""
        return np.arange(len(self.classes)) >= self.confusion.shape[1]

    @property
    def is_learnable(self) -> Array:
        """Which classes were known to the fits that classified their rows."""
        return ~self.is_unknown & ~self.is_lone

    @property
    def is_missed(self) -> Array:
        """Which classes could have been recognised, and hardly ever were."""
        return self.is_learnable & (self.recall <= NEAR_ZERO + ROUNDING)

    @property
    def is_missed_for_its_prior(self) -> Array:
        """Which of the missed classes would be recognised far more often under equal priors."""
        gained = self.right_with_equal_priors - self.right if self.right_with_equal_priors.size else -1
        return self.is_missed & (gained >= GAIN_FROM_EQUAL_PRIORS * self.sizes)

    @property
    def confused(self) -> Array:
        """The confusion matrix made square, with an empty diagonal."""
        wrong = np.pad(self.confusion, [(0, 0), (0, len(self.classes) - self.confusion.shape[1])])
        np.fill_diagonal(wrong, 0)
        return wrong


def interval(right: Array, tested: Array) -> Array:
    """Give Clopper and Pearson's interval for each share, along a new last axis."""
    tail = (1 - CONFIDENCE) / 2
    low = np.where(right > 0, scipy.special.betaincinv(right, tested - right + 1, tail), 0)
    return np.stack(
        [low, np.where(right < tested, scipy.special.betaincinv(right + 1, tested - right, 1 - tail), 1)], axis=-1
    )


def design_effect_of(is_right: Array, groups: Array | None) -> float:
    """Estimate the variance of an accuracy over whole groups, as a multiple of that over independent rows."""
    if groups is None:
        return 1.0
    sizes = np.bincount(groups)
    most, share = len(groups) / np.count_nonzero(sizes), is_right.mean()
    if share in (0, 1):  # nothing shows how alike a group's rows are, so count each group once
        return float(most)
    return float(
        np.clip(np.sum(np.bincount(groups, is_right - share) ** 2) / (len(groups) * share * (1 - share)), 1, most)
    )
