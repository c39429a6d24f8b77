"""`validation.compare` on the rows of `rows.test`."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import stats

from eigenreport.base.spelling import percent, plural
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.reduced_lda import ReducedLda
from eigenreport.pipeline.rows import Rows
from eigenreport.validation.folds.one_fold import unseen_rows
from eigenreport.validation.permutation import LEVEL
from eigenreport.validation.rivals import Result, answers_of, fitted_rivals

MOST_EXACT_GROUPS = 1_000


@dataclass(frozen=True)
class Scored:
    """The classifiers' answers for the m test rows that have a label and a prediction."""

    is_right: Mapping[str, Array]  # (m,) for the LDA, and for each rival that could be fitted
    groups: Array | None  # (m,)

    @property
    def rows(self) -> int:
        """How many were scored."""
        return len(self.is_right["LDA"])

    def errors(self, name: str) -> float:
        """NaN if that classifier scored no row."""
        return int(np.sum(~self.is_right[name])) if self.rows and name in self.is_right else np.nan

    def p_value(self, name: str) -> float:
        """Of the test that it is better than the LDA."""
        gains = self.is_right[name].astype(int) - self.is_right["LDA"]
        return sign_flip_test(gains if self.groups is None else np.bincount(self.groups, gains).astype(int))


def score_test_rows(
    dataset: Dataset, sample: Sample, reduced: ReducedLda, test: Table, groups: Array | None, seed: int
) -> Scored:
    """The delivered LDA, and rivals fitted to the sample's columns that reach it. `groups` are those of `test`."""
    lda = reduced.of_features(dataset.summary)
    training = reduced.reduction.apply(Rows.of(sample.values, sample.codes).where(sample.codes >= 0))
    rivals, _ = fitted_rivals(training, lda, seed)
    has_label = np.concatenate([np.array(block.labels.to_pylist(), object) != "" for block in test.blocks()])
    predicted = {name: np.full(len(has_label), -1) for name in ["LDA", *rivals]}
    failed = set()
    for positions, values in unseen_rows(dataset.plan.preparation, test.raw, np.ones(len(has_label), bool)):
        if not positions.size:
            continue
        predicted["LDA"][positions] = lda.posteriors(values).argmax(axis=1)
        columns = reduced.reduction.apply(Rows.of(values)).values
        for name, rival in rivals.items():
            try:
                predicted[name][positions] = answers_of(rival, columns)
            except ValueError:
                failed.add(name)
    is_scored = has_label & (predicted["LDA"] >= 0)
    codes = test.codes()  # a class that was not fitted has no code, and so counts as an error
    is_right = {name: (answers == codes)[is_scored] for name, answers in predicted.items() if name not in failed}
    return Scored(is_right, None if groups is None else groups[is_scored])


def sign_flip_test(gains: Array) -> float:
    """The chance of so large a sum, if each of the whole numbers `gains` were as likely to have the other sign.

    Where each is that of one row, this is McNemar's exact one-sided test.
    """
    sizes, gained = np.abs(gains[gains != 0]), int(gains[gains > 0].sum())
    if np.all(sizes == 1):
        return float(stats.binom.sf(gained - 1, len(sizes), 0.5))
    if len(sizes) > MOST_EXACT_GROUPS:
        return float(stats.norm.sf(gains.sum() / np.linalg.norm(sizes)))
    chances = np.ones(1)  # of each sum of the positive gains
    for size in sizes:
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    return float(chances[gained:].sum())


def conclusion_on_test(scored: Scored, results: list[Result], is_suspect: bool) -> str:
    """The test rows first, and then the same rival in the cross-validation, whose `results` are given."""
    rivals = [name for name in scored.is_right if name != "LDA"]
    adjusted = {name: min(1.0, scored.p_value(name) * len(rivals)) for name in rivals}
    winners = [name for name in rivals if adjusted[name] <= LEVEL and not is_suspect]
    best = min(winners or rivals, key=scored.errors)
    figures = (
        f"On the {plural(scored.rows, 'test row')}, {best} reaches {percent(scored.is_right[best].mean())} beside "
        f"the LDA's {percent(scored.is_right['LDA'].mean())}"
    )
    groups = scored.rows if scored.groups is None else len(np.unique(scored.groups))
    allowance = "" if scored.groups is None else f" and for {plural(groups, 'group')}"
    test = f"p = {adjusted[best]:.2g}, allowing for {plural(len(rivals), 'rival')}{allowance}"
    if is_suspect:
        finding = ", but the doubt about the test set's accuracy applies to every classifier, so this ranks none."
    elif winners:
        finding = f", which is better than chance explains ({test})."
    elif 0.5**groups * len(rivals) > LEVEL:
        units = "rows" if scored.groups is None else "groups"
        finding = f", but there are too few test {units} to show that any classifier is better."
    else:
        finding = f", and no classifier is shown to be better than the LDA ({test})."
    validated = {result.classifier: result for result in results}
    if validated[best].note:
        return figures + finding
    return (
        f"{figures}{finding} In cross-validation on the fitted rows, the two reach "
        f"{percent(validated[best].accuracy)} and {percent(validated['LDA'].accuracy)}."
    )
