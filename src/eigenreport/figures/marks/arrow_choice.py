"""What a list under `figures.arrows` names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from eigenreport.base.spelling import quoted, suggestion
from eigenreport.figures.layout.names import annotated_labels, feature_labels
from eigenreport.findings.findings import Findings

MOST_ARROWS = 100  # as in the schema
NOT_NUMERIC = "that column holds text, or fewer than three numbers, or numbers that do not vary."


@dataclass
class ArrowChoice:
    """Without a `count`, `features` or `columns`, the figures choose for themselves."""

    count: int | None = None
    features: list[int] = field(default_factory=list)  # by position
    columns: list[str] = field(default_factory=list)  # of metadata
    warnings: list[str] = field(default_factory=list)


def arrow_choice(found: Findings, settings: Mapping[str, Any]) -> ArrowChoice:
    """Resolve `figures.arrows`. An entry means a feature's name, else a metadata column, else a label's features."""
    wanted = settings.get("arrows")
    if not isinstance(wanted, list):
        return ArrowChoice(wanted)
    plan, choice = found.plan, ArrowChoice()
    labelled = defaultdict(list)
    for at, labels in enumerate(zip(annotated_labels(plan, settings), feature_labels(plan, settings), strict=True)):
        for label in set(labels):
            labelled[label].append(at)
    meanings: dict[str, list[int] | str] = dict(labelled)
    meanings |= {name: name for name in found.sample.metadata}
    meanings |= {name: [at] for at, name in enumerate(plan.features)}
    in_any_case = {name.casefold(): meaning for name, meaning in meanings.items()}
    for entry in wanted:
        meaning = meanings.get(entry) or in_any_case.get(entry.casefold())
        if isinstance(meaning, list):
            choice.features += meaning
        elif meaning in found.sample.numeric_columns:
            choice.columns.append(str(meaning))
        else:
            why = NOT_NUMERIC if meaning else _why_unknown(found, entry, meanings)
            choice.warnings.append(f"`figures.arrows` names {quoted(entry)}, which gets no arrow: {why}")
    choice.features, choice.columns = list(dict.fromkeys(choice.features)), list(dict.fromkeys(choice.columns))
    if len(choice.features) > MOST_ARROWS:
        choice.warnings.append(
            f"The labels in `figures.arrows` fit {len(choice.features):,} features, and only the first {MOST_ARROWS} "
            "are drawn. List features by their names."
        )
        del choice.features[MOST_ARROWS:]
    return choice


def _why_unknown(found: Findings, entry: str, known: Iterable[str]) -> str:
    for row in found.rows_of("data/dropped_features.tsv"):
        if row["feature"].casefold() == entry.casefold():
            return f"that feature was left out ({row['reason']})."
    hint = suggestion(entry, [*found.sample.numeric_columns, *islice(known, 20_000)])
    return f"it is neither an analysed feature nor a metadata column.{hint}"
