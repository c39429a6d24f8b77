"""The cached results of one dataset, loaded for the figures and the report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenreport.base.spelling import axis_names
from eigenreport.crosscheck.checks import Diff
from eigenreport.dataset.plan import Plan, Sample
from eigenreport.dataset.rows.ids import Numbering
from eigenreport.methods.blocks import Array
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler
from eigenreport.methods.summary import Summary
from eigenreport.models.shown_rows import ShownRows
from eigenreport.pipeline.training import ReducedLda
from eigenreport.result_files.folder import ResultsFolder
from eigenreport.result_files.outputs import MARKERS_TABLE, declared
from eigenreport.result_files.tsv import read_table
from eigenreport.statistics.lda.pairs import PairFindings
from eigenreport.statistics.lda.permanova import Permanova
from eigenreport.statistics.lda.significance import Applicability
from eigenreport.statistics.pca.intervals import Intervals
from eigenreport.statistics.pca.outliers import Outliers
from eigenreport.statistics.pca.retention import Retention
from eigenreport.statistics.pca.scalings import Comparison
from eigenreport.statistics.terms import Terms
from eigenreport.validation.accuracy import Accuracy
from eigenreport.validation.cross_validation import HeldOutSample
from eigenreport.validation.diagnostic_test import DiagnosticTest
from eigenreport.validation.ranks import Ranks
from eigenreport.validation.reductions import Reductions
from eigenreport.validation.verdict import Verdict, verdict_on


def _no_rows() -> Array:
    return np.zeros(0, int)


@dataclass(frozen=True)
class NamedRows:
    """Listed outliers, listed misclassified rows, and those of `figures.point_labels`, in the table's order."""

    numbering: Numbering = field(default_factory=Numbering)  # of all fitted rows
    positions: Array = field(default_factory=_no_rows)  # among the fitted rows
    ids: list[str] = field(default_factory=list)
    codes: Array = field(default_factory=_no_rows)
    predicted: Array = field(default_factory=_no_rows)  # when held out; negative for a row that was not tested
    t2: Array = field(default_factory=_no_rows)
    q: Array = field(default_factory=_no_rows)
    axes: list[str] = field(default_factory=list)
    scores: Array = field(default_factory=_no_rows)  # rows by `axes`
    held_out: Array = field(default_factory=_no_rows)  # rows by the kept discriminants
    metadata: dict[str, list[str]] = field(default_factory=dict)

    def scores_on(self, names: Sequence[str]) -> Array:
        """Return the scores (n, k) on the axes of these names."""
        return self.scores[:, [self.axes.index(name) for name in names]] if self.ids else np.zeros((0, len(names)))


class Findings:
    """Everything that the analysis found."""

    def __init__(self, files: ResultsFolder) -> None:
        self.files = files
        self.profile: dict[str, Any] = files.json("data/profile.json")
        validated = files.json("cache/validated.json")  # has the steps' facts, where the profile has sentences
        self.profile |= {key: validated[key] for key in ("file_steps", "steps")}
        self.plan = files.record("cache/plan.npz", Plan)
        self.summary = files.record("cache/summary.npz", Summary)
        self.sample = files.record("cache/sample.npz", Sample)
        self.scaler = files.record("cache/scaler.npz", Scaler)
        self.comparison = files.record("cache/comparison.npz", Comparison)
        self.pca = files.record("cache/pca.npz", Pca)
        self.intervals = files.record("cache/intervals.npz", Intervals)
        self.retention = files.record("cache/retention.npz", Retention)
        self.outliers = files.record("cache/outliers.npz", Outliers)
        self.held_out = files.record("cache/held_out.npz", HeldOutSample)
        reduced = files.record("cache/lda.npz", ReducedLda).keeping(self.held_out.scores.shape[1])
        self.lda, self.reduction, self.tuning = reduced.of_features(self.summary), reduced.reduction, reduced.tuning
        self.accuracy = files.record("cache/accuracy.npz", Accuracy)
        self.ranks = files.record("cache/ranks.npz", Ranks)
        self.pairs = files.record("cache/pairs.npz", PairFindings)
        self.permanova = files.record("cache/permanova.npz", Permanova)
        self.terms = files.record("cache/terms.npz", Terms)
        self.applicability = files.record("cache/applicability.npz", Applicability)
        self.diagnostic_test = files.record("cache/diagnostic_test.npz", DiagnosticTest)
        self.paired = files.record("cache/sklearn.npz", Diff)
        self.checks = self.paired.checks
        self.associations = self.rows_of("pca/associations.tsv")
        self.predictions = {
            Path(name).stem: name for name in files.matching("predictions/*.tsv") if self.rows_of(name, 1)
        }

    @cached_property
    def verdict(self) -> Verdict:
        """Judge whether the classes separate. There must be an LDA."""
        return verdict_on(self.accuracy)

    @cached_property
    def validated(self) -> dict[str, Any]:
        """Return the figures of the cross-validation as they are published, with their intervals."""
        return self.files.json("lda/accuracy.json")

    @cached_property
    def scored(self) -> dict[str, dict[str, Any]]:
        """Return the accuracy on each predicted table that has labels."""
        names = self.files.matching("predictions/*.accuracy.json")
        figures = {Path(name).name.removesuffix(".accuracy.json"): self.files.json(name) for name in names}
        return {name: own for name, own in figures.items() if own["rows"]}

    @cached_property
    def reductions(self) -> Reductions:
        """Load the comparison of reductions, which is empty without `validation.compare`."""
        name = "cache/reductions.npz"
        return self.files.record(name, Reductions) if self.files.matching(name) else Reductions()

    @cached_property
    def named(self) -> NamedRows:
        """Load the fitted rows that the report names beyond the sample. The `figures` step finds them."""
        return self.files.record("cache/named_rows.npz", NamedRows)

    @cached_property
    def new_rows(self) -> dict[str, ShownRows]:
        """Load what is shown of each predicted table that has rows."""
        return {name: self.files.record(f"cache/predictions/{name}.npz", ShownRows) for name in self.predictions}

    @property
    def test_set(self) -> dict[str, Any] | None:
        """Return the accuracy on `rows.test`, if any of those rows could be scored."""
        return self.scored.get("test") if "headline" in self.scored.get("test", {}) else None

    @property
    def is_test_set_lower(self) -> bool:
        """Tell whether the test set's accuracy is clearly below the cross-validated one, and so comes first."""
        return bool(self.test_set and self.test_set["is_lower"])

    @property
    def is_wide(self) -> bool:
        """Tell whether the LDA had so many features to choose from that its training rows must look separate."""
        return 2 * len(self.plan.features) > self.lda.degrees_of_freedom

    @property
    def projected_spread(self) -> float | None:
        """Return the projected rows' RMS distance from their centre on the kept PCs, over that of the fitted rows."""
        if not any(step["step"] == "rows.project" for step in self.profile["steps"]):
            return None
        scores = read_table(self.files.path(self.predictions["projected"]))[axis_names("PC", self.pca.kept)]
        scores = scores[scores["PC1"] != ""].astype(float)
        return (scores.var().sum() / self.pca.eigenvalues[: self.pca.kept].sum()) ** 0.5 if len(scores) > 1 else None

    @cached_property
    def feature_tests(self) -> pd.DataFrame:
        """Return the features' tests as text: the smallest q first, and then in the file's order, which is by F."""
        tests = read_table(self.files.path(MARKERS_TABLE)).iloc[:, : len(declared(MARKERS_TABLE).columns)]
        return tests.sort_values("q_value", key=lambda q: q.replace("", "nan").astype(float), kind="stable")

    def rows_of(self, name: str, limit: int | None = None) -> list[dict[str, str]]:
        """Read a table's leading rows, each as text by its heading."""
        return read_table(self.files.path(name), limit).to_dict("records")
