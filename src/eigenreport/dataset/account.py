"""What became of the rows and features on the way from the file to the fit."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from eigenreport.base import limits
from eigenreport.base.spelling import plural
from eigenreport.dataset.rows import gaps
from eigenreport.dataset.table import Table
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.stages.imputation import Imputation
from eigenreport.reading.cells.numbers import as_number
from eigenreport.reading.names import is_pattern
from eigenreport.reading.part import Part, Store

# A step's name under "step", the "rows" and "features" that it leaves, and the facts of its kind, as JSON values.
Step = dict[str, Any]
# The steps that take out a file's other columns, in their order.
BLANK, METADATA, UNLISTED, IGNORED, REPEATS = UNREAD = "blank", "metadata", "features", "ignore", "repeats"


@dataclass
class Account:
    """The record of a table's preparation. Nothing leaves the analysis without an entry here."""

    steps: list[Step] = field(default_factory=list)
    dropped_features: dict[str, str] = field(default_factory=dict)  # with the reason for each
    left_out_by_class: list[str] = field(default_factory=list)  # those whose filter saw the label
    dropped_rows: Store | None = None  # by `rows`, in the columns of data/dropped_rows.tsv
    warnings: list[str] = field(default_factory=list)
    replicates: dict[str, int] = field(default_factory=dict)  # behind each mean of `rows.average`, by its id

    def add(self, step: str, **facts: Any) -> None:
        """Record a step. It leaves the `rows` and `features` of the one before, unless the `facts` give others."""
        sizes = {key: last[key] for last in self.steps[-1:] for key in ("rows", "features")}
        self.steps.append({"step": step} | sizes | facts)

    def drop_features(self, step: str, reasons: Mapping[str, str], **facts: Any) -> None:
        """Record a step that leaves out these features, of which there may be none."""
        self.dropped_features |= reasons
        self.add(step, features=self.steps[-1]["features"] - len(reasons), dropped=len(reasons), **facts)

    def drop_rows(self, step: str, count: int, **facts: Any) -> None:
        """Record a step that takes `count` rows out of the fit."""
        self.add(step, rows=self.steps[-1]["rows"] - count, dropped=count, **facts)

    def add_reading(self, parts: Sequence[Part], settings: Mapping[str, Any]) -> None:
        """Record what `features` and `read` did to the values."""
        if any(is_pattern(entry) and entry not in parts[0].columns for entry in settings.get("features", [])):
            self.add("features")  # `file_steps` says what that left out
        if below := sum((Counter(part.below_limit) for part in parts), Counter()):
            self.add("read.below_limit", values=below.total(), columns=len(below))
            self.warnings.append(
                f"Took half the detection limit for {plural(below.total(), 'value')}, most often in "
                f"{gaps.with_counts(dict(below.most_common(5)))}."
            )
        if numbers := settings["read"].get("values"):
            self.add("read.values", numbers=numbers)
        if (how := settings["read"].get("repeated_features")) in ("sum", "mean"):
            self.add("read.repeated_features", joined_by=how)

    def add_left_out(self, reasons: Mapping[str, str]) -> None:
        """Record the columns that cannot be features, with a step for each reason, such as constant."""
        for reason in dict.fromkeys(reasons.values()):
            self.drop_features(reason, {name: why for name, why in reasons.items() if why == reason})

    def add_stages(self, table: Table, preparation: Preparation, rows_used: int) -> None:
        """Record the rows that gaps cost, and then each stage by its position in the `preparation`."""
        if rows_used < table.size:
            self.drop_rows("missing", table.size - rows_used)
        names = table.features
        for at, stage in enumerate(preparation.stages):
            if not isinstance(stage, Imputation):
                kept = set(stage.features(names))
                reasons = {name: stage.name for name in names if name not in kept}
                spares_levels = bool(table.is_indicator.any()) and stage.spares_indicators
                self.drop_features(stage.name, reasons, stage=at, spares_levels=spares_levels)
            elif count := sum(gaps.gap_counts(table).values()):
                share = count / (table.size * len(set(map(table.column_of, names))))
                self.add("missing", stage=at, filled=count, share=share, fills_levels=gaps.lacks_levels(table))
            names = stage.features(names)


def file_steps(part: Part, read: Sequence[str], rows: int) -> list[Step]:
    """List the steps from all the columns of a file, which may be any of a dataset's, to those that are `read`."""
    unread, account = _unread_columns(part, read), Account()
    is_spectrum = not any(math.isnan(as_number(name)) for name in read)
    facts: dict[str, dict[str, Any]] = {
        METADATA: {"names": unread[METADATA]},
        UNLISTED: {"span": [min(read, key=as_number), max(read, key=as_number)] if is_spectrum else []},
        IGNORED: {"names": unread[IGNORED]},
    }
    account.add("file", rows=rows, features=len(part.columns))
    for step in UNREAD:
        if unread[step] or step == METADATA:
            account.drop_features(step, dict.fromkeys(unread[step], step), **facts.get(step, {}))
    if added := len(read) - account.steps[-1]["features"]:
        account.add("added", features=len(read), added=added)
    return account.steps


def _unread_columns(part: Part, read: Sequence[str]) -> dict[str, list[str]]:
    """Group the file's other columns by the step that takes them out."""
    # So many columns beside the listed features are further measurements, and no description of the rows.
    described = set(part.metadata) if len(part.metadata) < limits.METADATA_COLUMNS else set()
    step_of = dict.fromkeys(set(part.unnamed).intersection(part.numeric), BLANK) | dict.fromkeys(part.repeats, REPEATS)
    for name, reason in part.left_out.items():
        step_of[name] = IGNORED if reason == "ignored" else METADATA if name in described else UNLISTED
    step_of |= dict.fromkeys([*part.keys.values(), *part.label_parts, *part.named.values()], METADATA)
    unread, is_read = defaultdict(list), set(read)
    for name in part.columns:
        if name not in is_read:
            unread[step_of.get(name, METADATA)].append(name)
    return unread
