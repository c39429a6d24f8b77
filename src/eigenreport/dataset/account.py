"""What became of the rows and features on the way from the file to the fit."""

from dataclasses import dataclass, field
from typing import Any

from eigenreport.reading.part import Store


@dataclass
class Account:
    """Nothing leaves the analysis without an entry here."""

    steps: list[dict[str, Any]] = field(default_factory=list)
    dropped_features: dict[str, str] = field(default_factory=dict)  # with the reason for each
    left_out_by_class: list[str] = field(default_factory=list)  # those whose filter saw the label
    dropped_rows: Store | None = None  # by `rows`, in the columns of data/dropped_rows.tsv
    warnings: list[str] = field(default_factory=list)

    def add(self, step: str, sentence: str, rows: int | None = None, features: int | None = None) -> None:
        """A `step` with its `sentence` for Methods, and the counts after it if they changed."""
        before = self.steps[-1] if self.steps else {}
        rows, features = before["rows"] if rows is None else rows, before["features"] if features is None else features
        self.steps.append({"step": step, "rows": int(rows), "features": int(features), "sentence": sentence})

    def drop_features(self, step: str, reasons: dict[str, str], sentence: str) -> None:
        """A `step` that leaves out these features, of which there may be none."""
        self.dropped_features |= reasons
        self.add(step, sentence, features=self.steps[-1]["features"] - len(reasons))

    def drop_rows(self, step: str, count: int, sentence: str) -> None:
        """A `step` that takes `count` rows out of the fit."""
        self.add(step, sentence, rows=self.steps[-1]["rows"] - count)
