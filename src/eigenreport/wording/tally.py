"""The counts of rows and columns, from the file to the LDA."""

from typing import NamedTuple

from eigenreport.base.spelling import plural
from eigenreport.findings.findings import Findings
from eigenreport.pipeline.stages.reduction import Components
from eigenreport.wording.account import step_sentence


class Line(NamedTuple):
    """What is left after a step, and by how much that differs from the line before."""

    step: str
    rows: int
    columns: int
    sentence: str
    row_change: int = 0
    column_change: int = 0
    is_total: bool = False


def tally(found: Findings) -> list[Line]:
    """Return a line for each step that did anything, and totals for the file, the PCA and any LDA."""
    profile = found.profile
    file, *before_reading = profile["file_steps"]
    files = "the file" if len(profile["files"]) == 1 else f"{len(profile['files']):,} files"
    lines = [Line(f"In {files}", file["rows"], file["features"], "Counted with the samples in rows.", is_total=True)]

    def add(step: str, rows: int, columns: int, sentence: str, is_total: bool = False) -> None:
        lines.append(Line(step, rows, columns, sentence, rows - lines[-1].rows, columns - lines[-1].columns, is_total))

    for step in [*(own for own in before_reading if own.get("dropped") != 0), *profile["steps"]]:
        if sentence := step_sentence(step, found.plan.preparation.stages):
            add(step["step"], step["rows"], step["features"], sentence)
    names = list(found.plan.features)
    add("In the PCA", profile["rows"], len(names), "", is_total=True)
    if found.lda.why_absent:
        return lines

    labelled = int(found.lda.counts.sum())
    if unlabelled := profile["rows"] - labelled:
        add("label", labelled, len(names), f"The LDA left out {plural(unlabelled, 'observation')} without a class.")
    for stage in found.reduction.stages:
        names = list(stage.features(names))
        add("lda.reduce" if isinstance(stage, Components) else "lda.select", labelled, len(names), stage.sentence())
    add("In the LDA", labelled, len(names), f"They give {plural(len(found.lda.eigenvalues), 'discriminant')}.", True)
    return lines


def lda_input(found: Findings) -> str:
    """Name what a reduced LDA takes, such as "3 PLS components of 20 selected features". Return "" for any other."""
    phrases, names = [], list(found.plan.features)
    for stage in found.reduction.stages:
        names = list(stage.features(names))
        noun = {"pca": "principal component", "pls": "PLS component"}.get(stage.name, "selected feature")
        phrases.append(plural(len(names), noun))
    return " of ".join(reversed(phrases))
