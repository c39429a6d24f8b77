"""What became of the rows and features on the way from the file to the fit."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from eigenreport.base import limits
from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.dataset.rows import gaps
from eigenreport.dataset.table import Table
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.stages.imputation import Imputation
from eigenreport.reading.cells.numbers import as_number
from eigenreport.reading.part import Part, Store
from eigenreport.reading.patterns import is_pattern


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


def account_for_reading(parts: Sequence[Part], settings: Mapping[str, Any], account: Account) -> None:
    """What `features` and `read` did to the values."""
    if any(is_pattern(entry) and entry not in parts[0].columns for entry in settings.get("features", [])):
        account.add("features", "")  # `file_steps` says what that left out
    if limits := sum((Counter(part.below_limit) for part in parts), Counter()):
        sentence = (
            f"We replaced {plural(limits.total(), 'value')} below a detection limit, in "
            f"{plural(len(limits), 'variable')}, by half of that limit."
        )
        account.add("read.below_limit", sentence)
        worst = ", ".join(f"{quoted(name)} ({count:,})" for name, count in limits.most_common(5))
        account.warnings.append(
            f"Took half the detection limit for {plural(limits.total(), 'value')}, most often in {worst}."
        )
    if words := settings["read"].get("values"):
        meanings = ", ".join(f"{quoted(word)} as {number:g}" for word, number in words.items())
        account.add("read.values", f"We coded {meanings}.")
    if (how := settings["read"].get("repeated_features")) in ("sum", "mean"):
        account.add("read.repeated_features", f"Variables that shared a name were replaced by their {how}.")


def account_for_left_out(reasons: dict[str, str], account: Account) -> None:
    """`reasons` has one for each column, such as constant."""
    words = {
        "empty": "without any value",
        "constant": "that did not vary",
        "date": "holding dates",
        "row counter": "holding ids",
    }
    for reason, count in Counter(reasons.values()).items():
        own = {name: why for name, why in reasons.items() if why == reason}
        account.drop_features(reason, own, f"We left out {plural(count, 'column')} {words[reason]}.")


def account_for_stages(table: Table, preparation: Preparation, summary: Summary, account: Account) -> list[str]:
    """The rows that gaps cost, and each stage. Returns the features that come out of the last."""
    if dropped := table.size - summary.rows:
        account.drop_rows("missing", dropped, f"We excluded {plural(dropped, 'observation')} with missing values.")
    names, has_levels = table.features, table.is_indicator.any()
    for stage in preparation.stages:
        if not isinstance(stage, Imputation):
            kept = set(stage.features(names))
            reasons = {name: stage.name for name in names if name not in kept}
            spared = " The indicator variables took no part in this." if has_levels and stage.spares_indicators else ""
            account.drop_features(stage.name, reasons, stage.sentence() + spared)
        elif count := sum(gaps.gap_counts(table).values()):
            share = count / (table.size * len(set(map(table.column_of, names))))
            sentence = f"We replaced {plural(count, 'missing value')} ({share:.1%} of all) by {stage.words}."
            if gaps.gaps_by_feature(table)[table.is_indicator].any():
                sentence += f" For a missing level, each indicator variable got {stage.words_for_levels}."
            account.add("missing", sentence)
        names = stage.features(names)
    return list(names)


METADATA, BLANK, UNLISTED, IGNORED, REPEATS = "metadata", "blank", "features", "ignore", "repeats"
MOST_NAMED = 5


def file_steps(part: Part, read: Sequence[str], rows: int) -> list[dict[str, Any]]:
    """Steps like an `Account`'s, of which the last leaves the features that are `read`. `part` is any of the files."""
    unread, account = _unread_columns(part, read), Account()
    account.add("file", "", rows, len(part.columns))
    if unread[BLANK]:
        account.drop_features(BLANK, dict.fromkeys(unread[BLANK], BLANK), "Columns without a name or any value.")
    named = f": {listing(unread[METADATA], MOST_NAMED)}" if unread[METADATA] else ""
    sentence = f"Labels, ids, text and other columns that serve only as metadata{named}."
    account.drop_features(METADATA, dict.fromkeys(unread[METADATA], METADATA), sentence)
    chosen = account.steps[-1]["features"] - len(unread[UNLISTED])
    sentences = {
        UNLISTED: f"We chose {chosen:,} of them beforehand{_span(read)}.",
        IGNORED: f"We excluded {_counted(unread[IGNORED])} beforehand.",
        REPEATS: f"{plural(len(unread[REPEATS]), 'variable')} repeated the name of another.",
    }
    for step, sentence in sentences.items():
        if unread[step]:
            account.drop_features(step, dict.fromkeys(unread[step], step), sentence)
    if added := len(read) - account.steps[-1]["features"]:
        sentence = f"We added {plural(added, 'variable')} from the descriptions of the samples."
        account.add("added", sentence, features=len(read))
    return account.steps


def _unread_columns(part: Part, read: Sequence[str]) -> dict[str, list[str]]:
    """The file's other columns, by the step that takes them out."""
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


def _span(names: Sequence[str]) -> str:
    """A clause on the ends of a spectrum; empty unless every name is a number."""
    if any(math.isnan(as_number(name)) for name in names):
        return ""
    return f", at positions from {min(names, key=as_number)} to {max(names, key=as_number)}"


def _counted(names: Sequence[str]) -> str:
    return plural(len(names), "variable") + (f" ({listing(names)})" if len(names) <= MOST_NAMED else "")
