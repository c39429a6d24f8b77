"""How well the classes are told apart on unseen rows."""

from dataclasses import dataclass, field

import numpy as np
import scipy

from eigenreport.base.spelling import listing, percent
from eigenreport.methods.blocks import Array
from eigenreport.validation.permutation import PermutationTest

CONFIDENCE = 0.95
NOT_TESTED = PermutationTest(float("nan"), 0, "")


@dataclass(frozen=True)
class Accuracy:
    """The outcome of cross-validation, or of a test set."""

    method: str
    classes: list[str]  # the model's K, then any others that a test set has
    confusion: Array  # (classes, K) true by predicted
    aucs: Array  # (K,) each class against the rest
    redundancy: float = 1.0  # how many rows are worth one independent row, where they come in groups
    training_errors: int | None = None
    permutation: PermutationTest = NOT_TESTED
    suspicion: str = ""  # why the result may be an artefact, and the cure
    dismissed: str = ""  # sentences on the doubts that `validation.dismiss` has set aside
    note: str = ""
    doubt: str = ""  # the name that `validation.dismiss` has for the suspicion
    is_grouped: bool = False  # whether the intervals allow for `validation.group`
    has_test_set: bool = False  # whether `rows.test` gives a second result beside this one
    lone_classes: list[str] = field(default_factory=list)  # those of a single group or, without groups, a single row
    centred_on_own_rows: list[str] = field(default_factory=list)  # columns under `remove` with levels held out whole
    # Each is (K,), or empty if unknown.
    auc_specimens: Array = field(default_factory=lambda: np.zeros(0))  # the independent units behind `aucs`
    right_with_equal_priors: Array = field(default_factory=lambda: np.zeros(0))

    @property
    def sizes(self) -> Array:
        """The tested rows of each true class."""
        return self.confusion.sum(axis=1)

    @property
    def right(self) -> Array:
        """Those of them that were recognised."""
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
        """Its two ends."""
        return interval(np.array(self.rows - self.errors) / self.redundancy, np.array(self.rows) / self.redundancy)

    @property
    def recall_intervals(self) -> Array:
        """(classes, 2)."""
        return interval(self.right / self.redundancy, self.sizes / self.redundancy)

    @property
    def figures(self) -> str:
        """The main numbers in one line."""
        tested = (
            f"permutation p = {self.permutation.p_value:.3g}"
            if self.permutation.permutations
            else "no permutation test"
        )
        return (
            f"{self.method.capitalize()} accuracy {percent(self.accuracy)} (baseline "
            f"{percent(self.baseline)}); {tested}"
        )


def centring_note(columns: list[str]) -> str:
    """What an accuracy rests on if levels of these `columns` under `remove` were held out whole; empty for none."""
    if not columns:
        return ""
    return (
        f"A level of {listing(columns, joint='or')} that was held out whole was centred on its own rows, without their "
        "labels. So the accuracy holds for future samples only if those of a new level come together, with a similar "
        "mix of classes; one alone cannot be classified."
    )


def interval(right: Array, tested: Array) -> Array:
    """Clopper and Pearson's interval for each share, along a new last axis."""
    tail = (1 - CONFIDENCE) / 2
    low = np.where(right > 0, scipy.special.betaincinv(right, tested - right + 1, tail), 0)
    return np.stack(
        [low, np.where(right < tested, scipy.special.betaincinv(right + 1, tested - right, 1 - tail), 1)], axis=-1
    )


def redundancy_of(is_right: Array, groups: Array | None) -> float:
    """The variance of an accuracy over whole groups, as a multiple of that over independent rows."""
    if groups is None:
        return 1.0
    sizes = np.bincount(groups)
    most, share = len(groups) / np.count_nonzero(sizes), is_right.mean()
    if share in (0, 1):  # nothing shows how alike a group's rows are, so count each group once
        return float(most)
    return float(
        np.clip(np.sum(np.bincount(groups, is_right - share) ** 2) / (len(groups) * share * (1 - share)), 1, most)
    )
