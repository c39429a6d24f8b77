"""What features are called in figures and sentences, under `figures.feature_labels`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from eigenreport.base.messages import Refusal, matching_name, no_such_annotation
from eigenreport.dataset.plan import Plan
from eigenreport.figures.layout.names import one_line


def annotated_labels(plan: Plan, settings: Mapping[str, Any]) -> list[str]:
    """Each feature's cell in the annotation that the `figures` settings name, or else its name."""
    if not (wanted := settings.get("feature_labels")):
        return plan.features
    if not (annotation := matching_name(wanted, list(plan.annotations))):
        raise Refusal(no_such_annotation(wanted, list(plan.annotations)))
    return [one_line(cell) or name for name, cell in zip(plan.features, plan.annotations[annotation], strict=True)]


def feature_labels(plan: Plan, settings: Mapping[str, Any]) -> list[str]:
    """For figures. Features that share a label have their names after it."""
    labels = annotated_labels(plan, settings)
    counts = Counter(labels)
    return [
        label if counts[label] == 1 else _with_name(label, name)
        for label, name in zip(labels, plan.features, strict=True)
    ]


def labels_with_names(plan: Plan, settings: Mapping[str, Any]) -> list[str]:
    """For the report's text, whose reader goes on to both figures and tables."""
    return list(map(_with_name, annotated_labels(plan, settings), plan.features))


def _with_name(label: str, name: str) -> str:
    return name if label == name else f"{label} ({name})"
