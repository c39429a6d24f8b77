"""The account's entries for reading, for columns that cannot be features, and for the stages."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from eigenreport.base.spelling import plural, quoted
from eigenreport.dataset.account import Account
from eigenreport.dataset.rows import gaps
from eigenreport.dataset.table import Table
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.preparation import Preparation
from eigenreport.pipeline.stages.imputation import Imputation
from eigenreport.reading.names import is_pattern
from eigenreport.reading.part import Part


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
