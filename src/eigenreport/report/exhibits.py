"""The results folder's tables and figures, as the page shows them. It notes which ones the page has used."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenreport.base import limits
from eigenreport.base.messages import matching_name
from eigenreport.dataset.plan import Plan
from eigenreport.figures.layout.names import annotated_labels, labels_with_names
from eigenreport.models.shown_rows import ShownRows
from eigenreport.report.excerpts import Excerpt, count_rows, excerpt_of
from eigenreport.report.rendering import FORMATS, heading, pictures_of
from eigenreport.result_files.figure_registry import REGISTRY
from eigenreport.result_files.folder import ResultsFolder
from eigenreport.result_files.outputs import (
    AXES,
    COMPUTED_HEADING,
    LOADINGS_TABLE,
    MAIN_ROWS,
    MARKERS_TABLE,
    PREDICTIONS,
    TEXT,
    TRUE_CLASS,
    declared,
)
from eigenreport.result_files.tsv import columns_at

ROWS_SHOWN, COLUMNS_SHOWN = 15, 16
ROTATED_ROWS = 60  # they are sorted by component, so fewer would hide a questionnaire's last components
MAIN_TABLES = (LOADINGS_TABLE, MARKERS_TABLE)
OTHER_CELLS = 200_000  # that a reader can search in any other table: 15,000 genes on ten axes
IMAGE_BYTES = 2_600_000  # for all figures together
IMAGE_BYTES_IF_CROWDED, CROWDING_BYTES = 800_000, 500_000  # beside main tables of that size, files need the room
COLUMNS = 60  # each class has three
COLUMNS_WITH_SCORES = 16  # a wider table leaves its scores to the figures and the file
TEXT_COLUMNS = 10


@dataclass(frozen=True)
class Listing:
    """A table's leading rows, formatted."""

    header: list[str]
    is_text: list[bool]
    rows: list[list[str]]
    of_rows: int
    notes: list[str]


@dataclass(frozen=True)
class _Column:
    heading: str
    is_text: bool
    cells: list[str]


class Exhibits:
    """What the templates draw tables and figures from. `figures` holds the settings of that name."""

    def __init__(
        self, folder: ResultsFolder, captions: Mapping[str, list[str]], plan: Plan, figures: Mapping[str, Any]
    ) -> None:
        self.folder, self.captions = folder, captions
        self.annotation = matching_name(figures.get("feature_labels") or "", list(plan.annotations))
        self.labels = dict(zip(plan.features, annotated_labels(plan, figures), strict=True))
        self.full_names = dict(zip(plan.features, labels_with_names(plan, figures), strict=True))
        is_crowded = sum(folder.path(path).stat().st_size for path in MAIN_TABLES) > CROWDING_BYTES
        room = IMAGE_BYTES_IF_CROWDED if is_crowded else IMAGE_BYTES
        self.pictures = pictures_of({name: folder.path(f"figures/{name}.png") for name in captions}, room)
        self.figures: list[str] = []
        self.files: dict[str, None] = {}
        self.rows: dict[str, list[list[str]]] = {}

    def file(self, path: str) -> str:
        """Note that the page offers this file."""
        self.files[path] = None
        return path

    def has_rows(self, path: str) -> bool:
        """Tell whether a table is more than its header."""
        with self.folder.path(path).open("rb") as stream:
            return bool(stream.readline() and stream.read(1))

    def table(self, path: str) -> Listing:
        """Format a table's strongest rows, without the columns that are empty in this run."""
        table = declared(path)
        # A line for each feature in each class would crowd out the model, and still not hold a genome.
        most = MAIN_ROWS if "feature" in table.columns and "class" not in table.columns else limits.LISTED_ROWS
        cells = COLUMNS_SHOWN * most if path in MAIN_TABLES else OTHER_CELLS
        if table is PREDICTIONS:
            excerpt, on_predictions = prediction_excerpt(self.folder, path, cells)
        else:
            excerpt = excerpt_of(
                self.folder.path(path), table, rows=most, columns=COLUMNS_SHOWN, cells=cells, always_sorted=True
            )
        columns = self._columns(excerpt)
        rows = [list(row) for row in zip(*(column.cells for column in columns), strict=True)]
        of_rows = count_rows(self.folder.path(path)) if excerpt.is_cut else len(rows)
        if of_rows > ROWS_SHOWN:
            self.rows[path] = rows
        order = "Largest first, in any column." if "feature" in table.columns else "Strongest first."
        notes = [order] if table.ranked_by and path != MARKERS_TABLE else []  # the markers' caption says its own
        if table is PREDICTIONS:
            notes += on_predictions
        elif excerpt.of_columns > COLUMNS_SHOWN:
            notes.append(f"The first {COLUMNS_SHOWN} of {excerpt.of_columns:,} columns are shown.")
        shown = ROTATED_ROWS if path == "pca/rotated_loadings.tsv" else ROWS_SHOWN
        header, is_text = [column.heading for column in columns], [column.is_text for column in columns]
        return Listing(header, is_text, rows[:shown], of_rows, notes)

    def _columns(self, excerpt: Excerpt) -> list[_Column]:
        """A reader comes from the figures, so their labels stand beside the features' names."""
        table, columns, labels = excerpt.declared, [], {}
        further = excerpt.header[len(table.columns) :]
        renamed = self.full_names if further == list(self.labels)[: len(further)] else {}  # features head the columns
        for at, (name, kind) in enumerate(zip(excerpt.header, excerpt.kinds, strict=True)):
            cells, is_declared = [row[at] for row in excerpt.rows], at < len(table.columns)
            is_filled = any(cell and (kind == TEXT or cell != "nan") for cell in cells)
            if "feature" in table.columns and kind == TEXT and not is_declared and name == self.annotation:
                labels = {row[0]: row[at] for row in excerpt.rows}  # also of features that were left out
            elif is_filled and not (is_declared and name in table.off_page):
                is_ours = is_declared or (kind != TEXT and not table.users_headings)
                title = heading(name) if is_ours else renamed.get(name, name)
                columns.append(_Column(title, kind == TEXT, list(map(FORMATS[kind], cells))))
        if self.annotation and "feature" in table.columns:
            labels |= self.labels
            columns.insert(1, _Column(self.annotation, True, [labels.get(row[0], "") for row in excerpt.rows]))
        return columns

    def names(self, section: str) -> list[str]:
        """Name the figures that the registry puts in a section of the page, whether or not this run has drawn them."""
        entries = [entry for entry in REGISTRY if entry.section == section]
        return [name for entry in entries for name in [*filter(entry.covers, self.captions)] or [entry.name]]

    def title(self, name: str) -> str:
        """Return the opening of a figure's caption, without its full stop if more follows."""
        opening, *more = self.captions[name]
        return opening.removesuffix(".") if more else opening

    def number(self, name: str) -> int:
        """Note that the page shows this figure next, and return its number."""
        self.figures.append(name)
        return len(self.figures)

    def best_file(self, name: str) -> str:
        """Return the path of the figure's SVG or, if `figures.formats` has none, what it has."""
        paths = (f"figures/{name}.{form}" for form in ("svg", "pdf", "png"))
        return next(path for path in paths if path in self.folder.inputs)


def prediction_excerpt(folder: ResultsFolder, path: str, cells: int) -> tuple[Excerpt, list[str]]:
    """Read about so many `cells` of a table of predictions, or more to hold every error, with its caption's notes."""
    shown = folder.record(f"cache/predictions/{Path(path).stem}.npz", ShownRows)
    positions = np.sort(shown.listed)
    columns = columns_at(folder.path(path), positions)
    leading = [name for name in ("id", TRUE_CLASS, "predicted", "atypical") if name in columns]
    numbers = [name for name in columns if COMPUTED_HEADING.fullmatch(name)]
    texts = [name for name in columns if name not in {*leading, *numbers}]
    if len(columns) > COLUMNS_WITH_SCORES:
        numbers = [name for name in numbers if not re.fullmatch(AXES, name)] or numbers
    header = [*leading, *texts[:TEXT_COLUMNS], *numbers]
    is_narrowed = len(header) > COLUMNS or len(texts) > TEXT_COLUMNS
    header = header[:COLUMNS]

    order = np.searchsorted(positions, shown.listed)[: max(cells // len(header), shown.errors)]
    rows = [[columns[name][at] for name in header] for at in order]
    declared = replace(PREDICTIONS, columns=dict.fromkeys(leading, TEXT))
    notes = [_order_in_words(shown), "The file has further columns." if is_narrowed else ""]
    return Excerpt(declared, header, rows, len(rows) < shown.of_rows, len(header)), list(filter(None, notes))


def _order_in_words(shown: ShownRows) -> str:
    has_atypical = (shown.is_atypical & ~shown.is_wrong).any()
    if shown.errors:
        return f"Misclassified rows first ({shown.errors:,}){', then atypical ones' if has_atypical else ''}."
    return "Atypical rows first." if has_atypical else ""
