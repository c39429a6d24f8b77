"""The results folder's tables and figures, as the page shows them. It notes which ones the page has used."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from eigenreport.base import limits
from eigenreport.models.shown_rows import ShownRows
from eigenreport.report.excerpts import Excerpt, count_rows, excerpt_of
from eigenreport.report.rendering import FORMATS, heading, pictures_of
from eigenreport.results.figure_registry import REGISTRY
from eigenreport.results.folder import ResultsFolder
from eigenreport.results.outputs import AXES, COMPUTED_HEADING, MAIN_ROWS, PREDICTIONS, TEXT, TRUE_CLASS, declared
from eigenreport.results.tsv import columns_at

ROWS_SHOWN, COLUMNS_SHOWN = 15, 16
ROTATED_ROWS = 60  # they are sorted by component, so fewer would hide a questionnaire's last components
OTHER_ROWS = limits.LISTED_ROWS  # that a reader can search in any table but the main one
IMAGE_BYTES = 2_600_000  # for all figures together
IMAGE_BYTES_IF_CROWDED, CROWDING_BYTES = 800_000, 500_000  # beside a main table of that size, files need the room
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


class Exhibits:
    """What the templates draw tables and figures from.

    `main_table` is the one most worth searching. `labels` is the annotation that names the features in the figures.
    """

    def __init__(
        self, folder: ResultsFolder, captions: Mapping[str, list[str]], main_table: str, labels: str = ""
    ) -> None:
        self.folder, self.captions, self.main_table, self.labels = folder, captions, main_table, labels
        room = IMAGE_BYTES_IF_CROWDED if folder.path(main_table).stat().st_size > CROWDING_BYTES else IMAGE_BYTES
        self.pictures = pictures_of({name: folder.path(f"figures/{name}.png") for name in captions}, room)
        self.figures: list[str] = []
        self.files: dict[str, None] = {}
        self.rows: dict[str, list[list[str]]] = {main_table: []}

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
        table, most = declared(path), MAIN_ROWS if path == self.main_table else OTHER_ROWS
        if table is PREDICTIONS:
            excerpt, on_predictions = prediction_excerpt(self.folder, path, cells=9 * most)
        else:
            excerpt = excerpt_of(
                self.folder.path(path), table, rows=most, columns=COLUMNS_SHOWN, cells=9 * most, always_sorted=True
            )
        kinds = excerpt.kinds
        empty = {at: ("",) if kind == TEXT else ("", "nan") for at, kind in enumerate(kinds)}
        filled = [at for at in empty if any(row[at] not in empty[at] for row in excerpt.rows)]
        filled = [at for at in filled if at >= len(table.columns) or excerpt.header[at] not in table.off_page]
        if "feature" in table.columns:  # a reader comes from the figures, so their labels stand beside the names
            labelling = [at for at in filled if at >= len(table.columns) and excerpt.header[at] == self.labels]
            filled = list(dict.fromkeys([*filled[:1], *labelling[-1:], *filled]))
        rows = [[FORMATS[kinds[at]](row[at]) for at in filled] for row in excerpt.rows]
        of_rows = count_rows(self.folder.path(path)) if excerpt.is_cut else len(rows)
        if of_rows > ROWS_SHOWN:
            self.rows[path] = rows
        is_ours = [at < len(table.columns) or (kinds[at] != TEXT and not table.users_headings) for at in filled]
        header = [
            heading(excerpt.header[at]) if own else excerpt.header[at] for at, own in zip(filled, is_ours, strict=True)
        ]
        order = "Largest first, in any column." if "feature" in table.columns else "Strongest first."
        notes = [order] if table.ranked_by else []
        if table is PREDICTIONS:
            notes += on_predictions
        elif excerpt.of_columns > COLUMNS_SHOWN:
            notes.append(f"The first {COLUMNS_SHOWN} of {excerpt.of_columns:,} columns are shown.")
        shown = ROTATED_ROWS if path == "pca/rotated_loadings.tsv" else ROWS_SHOWN
        return Listing(header, [kinds[at] == TEXT for at in filled], rows[:shown], of_rows, notes)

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
