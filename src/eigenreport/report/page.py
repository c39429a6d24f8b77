"""Putting one dataset's report together."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from eigenreport.base.messages import Notice, axes_note
from eigenreport.figures.layout.names import feature_labels, one_line
from eigenreport.findings.findings import Findings
from eigenreport.report.attachments import MAIN_SHARE, MODEL, Attachments, as_json
from eigenreport.report.exhibits import MAIN_TABLES, Exhibits
from eigenreport.report.explorer import explorer_data, plotly_library
from eigenreport.report.rendering import render
from eigenreport.result_files.figure_registry import is_figure
from eigenreport.result_files.notes import NOTES, versions_in, warnings_in
from eigenreport.result_files.outputs import LOADINGS_TABLE, MARKERS_TABLE, declared, values_note
from eigenreport.wording import class_differences, classical_tests, reductions, terms
from eigenreport.wording.account import numbering_note, sampling_note
from eigenreport.wording.answers import answers, best_rival, closest_column, rotated_lines, strongest_on
from eigenreport.wording.bibliography import BIBTEX_FILE, Bibliography
from eigenreport.wording.classifier import diagnostic_sentence, rank_conclusion, sampled_for_test
from eigenreport.wording.crosscheck import explanation
from eigenreport.wording.intervals import intervals_summary
from eigenreport.wording.lda import no_lda
from eigenreport.wording.methods_text import methods_text
from eigenreport.wording.shuffles import permutation_p
from eigenreport.wording.stages import SCALED
from eigenreport.wording.tally import lda_input, tally
from eigenreport.wording.verdict import main_figures, verdict_sentence
from eigenreport.wording.walkthrough import in_other_tools, textbook_lines, worked_numbers

OUTLIERS = "pca/outliers.tsv"


def write_report(
    name: str, settings: Mapping[str, Any], found: Findings, target: Path, bibtex: Path | None = None
) -> None:
    """Render report.html for the dataset `name`, and write the references of its Methods to `bibtex`."""
    bibliography = Bibliography()
    notes = {Path(path).stem: found.files.json(path) for path in found.files.matching(f"{NOTES}/*.json")}
    of_the_fits = versions_in(notes[step] for step in ("validate", "pca", "lda", "cross_validate"))
    of_the_fits["scikit-learn"] = notes["diff"]["versions"]["scikit-learn"]
    exhibits = Exhibits(found.files, _captions(found), found.plan, settings["figures"])
    feature_names = list(exhibits.full_names.values())
    labels = dict(zip(found.plan.features, feature_labels(found.plan, settings["figures"]), strict=True))
    outliers = exhibits.table(OUTLIERS)
    warnings = warnings_in(notes.values())
    page = render(
        "report.html",
        name=name,
        settings=settings,
        settings_text=yaml.safe_dump(
            {"datasets": {name: settings}}, allow_unicode=True, default_flow_style=None, sort_keys=False
        ),
        found=found,
        numbering_note=numbering_note,
        sampling_note=sampling_note,
        profile=found.profile,
        pca=found.pca,
        lda=found.lda,
        accuracy=found.accuracy,
        reduced=" ".join(stage.sentence() for stage in found.reduction.stages),
        scaled=SCALED[found.scaler.method],
        verdicts=Counter(check.verdict for check in found.checks),
        warnings=[text for text in warnings if not isinstance(text, Notice)],
        notices=[text for text in warnings if isinstance(text, Notice)],
        axes_note=axes_note,
        permutation_p=permutation_p,
        answers=answers(found, labels, [row[0] for row in outliers.rows]),
        outlying=outliers.of_rows,
        strongest_on=partial(strongest_on, found=found, labels=labels),
        best_rival=best_rival(found) if settings["validation"].get("compare") else "",
        closest_column=closest_column(found),
        open_figures=_open_figures(found, exhibits),
        diagnostic_sentence=diagnostic_sentence,
        sampled_for_test=sampled_for_test,
        rank_conclusion=rank_conclusion,
        declared=declared,
        no_lda=no_lda,
        explanation=explanation,
        exhibits=exhibits,
        methods=methods_text(found, settings, of_the_fits, bibliography),
        bibliography=bibliography,
        tally=tally(found),
        lda_input=lda_input(found),
        values_note=values_note(found.profile),
        rotated=rotated_lines(found, labels),
        code=textbook_lines(),
        worked=worked_numbers(found, feature_names),
        tests_left_out=classical_tests.tests_left_out(found.applicability),
        design_in_tests=classical_tests.design_in_tests(found.applicability, found.profile["group"]),
        class_differences=class_differences,
        terms=terms,
        reductions=reductions,
        on_intervals=intervals_summary(found.intervals),
        other_tools=in_other_tools(found, feature_names),
        versions=versions_in(notes.values()),
    )
    attachments = Attachments(page)
    attachments.load(BIBTEX_FILE, bibliography.bibtex.encode())
    if bibtex:
        bibtex.write_bytes(bibliography.bibtex.encode())
    attachments.load("plotly", plotly_library())
    plot = explorer_data(found, settings)
    while not attachments.load("explorer", as_json(plot), 0.6) and plot["metadata"]:
        plot["metadata"] = plot["metadata"][: len(plot["metadata"]) // 2]
    _load_tables_and_files(attachments, exhibits, values_note(found.profile))
    body, _, end = page.rpartition("</body>")
    scripts = render("scripts.html", attachments=attachments.items)
    target.write_text(f"{body}{scripts}</body>{end}", encoding="utf-8", newline="\n")


def _captions(found: Findings) -> dict[str, list[str]]:
    """Read the captions without the verdict, which the page gives once. A panel is shown as it will be published."""
    captions = found.files.json("cache/captions.json")
    said = (
        []
        if found.lda.why_absent
        else [verdict_sentence(found.accuracy), "; ".join(main_figures(found.accuracy)) + "."]
    )
    plain = {one_line(sentence).replace("`", "") for sentence in said}
    return {
        name: [own for own in caption if own not in plain or not is_figure(name)] for name, caption in captions.items()
    }


def _open_figures(found: Findings, exhibits: Exhibits) -> list[str]:
    """Name the figures that are not folded, the lead first."""
    if found.lda.why_absent:
        names = ["pca_scores", "pca_variance", "pca_loadings"]
    else:
        lead = "lda_held_out" if found.is_wide or found.verdict.distrusts_training_rows else "lda_scores"
        has_markers = found.verdict.claims_a_difference and found.applicability.markers
        names = [lead, *["lda_markers"] * bool(has_markers), "pca_scores"]
    return [name for name in names if name in exhibits.captions]


def _load_tables_and_files(attachments: Attachments, exhibits: Exhibits, note_on_values: str) -> None:
    """What a reader would miss most comes first."""
    folder, rows = exhibits.folder, dict(exhibits.rows)
    for path in MAIN_TABLES:
        attachments.load_rows(path, rows.pop(path, []), 0.6)
    attachments.load_left_out(folder, exhibits.annotation)
    attachments.load_file(folder, LOADINGS_TABLE, MAIN_SHARE)
    for path in rows:
        attachments.load_rows(path, rows[path], 0.08)
    for name in (MARKERS_TABLE, MODEL):
        attachments.load_file(folder, name, MAIN_SHARE)
    attachments.load_workbook(folder, note_on_values)
    attachments.load_files(folder, exhibits.files)
