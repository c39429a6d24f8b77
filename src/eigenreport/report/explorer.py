"""The data and the library behind the interactive score plot."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.metadata import distribution
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eigenreport.figures.layout.names import distinctly_short
from eigenreport.figures.layout.palette import COLOURS, HOLLOW, MARKERS, Look, looks_of, with_other_labels
from eigenreport.figures.marks.projection import projections
from eigenreport.findings.findings import Findings
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.reading.cells.levels import as_measurement
from eigenreport.statistics.pca.outliers import distances

LEGEND_LETTERS, ID_LETTERS = 28, 200
SYMBOLS = (
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "triangle-down",
    "cross",
    "x",
    "triangle-left",
    "triangle-right",
    "pentagon",
    "star",
)
LEVELS_SHOWN = 30
NEW_ROWS = 15_000  # of all predicted tables together
MARKS = ("misclassified", "outlying", "atypical")


def plotly_library() -> bytes:
    """Read plotly.js, from the installed package."""
    return Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js"))).read_bytes()


@dataclass(frozen=True)
class _Rows:
    """Rows from one source: the sample, the named rows beyond it, or a predicted table."""

    ids: list[str]
    classes: list[str]  # under which they are drawn; a new row's may be none of the model's
    predicted: Array
    scores: Array  # rows by the plot's axes
    metadata: Mapping[str, list[str]]
    marks: dict[str, Array]  # a mask for some of MARKS
    about: dict[str, Any] | None = None  # of a set that the reader can hide: its `name`, and how it is drawn
    labels: list[str] = field(default_factory=list)  # of new rows: their own


def explorer_data(found: Findings, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return scores and metadata as JSON values: of the sample, the named rows beyond it, and then the new rows."""
    own_axes = projections(found, settings["figures"].get("axes"))
    names = [name for projection in own_axes for name in projection.names]
    sources = [_sampled(found, np.hstack([projection.scores for projection in own_axes])), _named(found, names)]
    fitted = sum(len(source.ids) for source in sources)
    tables = [table for table in found.new_rows if table != "unlabelled" or table in settings["predict"]]
    for at, table in enumerate(sorted(tables, key=lambda table: len(found.new_rows[table].ids))):
        room = NEW_ROWS + fitted - sum(len(source.ids) for source in sources)
        sources.append(_new(found, table, names, most=room // (len(tables) - at)))
    sources = [source for source in sources if source.ids]

    others, codes = with_other_labels(found.plan.classes, [name for source in sources for name in source.classes])
    scores = np.vstack([source.scores for source in sources])
    looks = looks_of(found.plan.classes, _in_hex(settings["figures"]["colours"]), bool((codes < 0).any()), others)
    axes = []
    for projection in own_axes:
        for at, (name, label) in enumerate(zip(projection.names, projection.labels, strict=True)):
            unseen = {"heldOut": _rounded(_held_out_scores(found, at))} if projection.key == "lda" else {}
            axes.append({"name": name, "label": label, "values": _rounded(scores[:, names.index(name)]), **unseen})
    columns = dict.fromkeys(name for source in sources for name, cells in source.metadata.items() if any(cells))
    ids = [name for source in sources for name in source.ids]
    tags = distinctly_short(ids, LEGEND_LETTERS)
    return {
        "ids": distinctly_short(ids, ID_LETTERS),
        "shortIds": {str(row): tag for row, tag in enumerate(tags) if tag != ids[row]},
        "fitted": fitted,
        "hasLda": not found.lda.why_absent,
        "label": found.profile["label"] or "nothing",
        "classes": [_in_plotly(look) for look in looks],
        "legend": distinctly_short([look.name for look in looks], LEGEND_LETTERS),
        "codes": (codes % len(looks)).tolist(),  # unlabelled rows come last
        "predicted": np.concatenate([source.predicted for source in sources]).tolist(),
        "newLabels": [label for source in sources for label in source.labels],
        "axes": axes,
        "shown": own_axes[0].shown,
        "marks": _marks(sources),
        "metadata": [_column(name, _cells(sources, name), settings["read"]) for name in columns],
        "palette": COLOURS,
        "symbols": SYMBOLS,
    }


def _in_plotly(look: Look) -> dict[str, str]:
    symbol = dict(zip(MARKERS, SYMBOLS, strict=True)).get(look.marker, "hexagon")
    colour, symbol = ("#222222", f"{symbol}-open") if look.colour == HOLLOW else (look.colour, symbol)
    return {"name": look.name, "colour": colour, "symbol": symbol}


def _classes(found: Findings, codes: Array) -> list[str]:
    names = [*found.plan.classes, ""]  # the code of an unlabelled row is -1
    return [names[code] for code in codes]


def _sampled(found: Findings, scores: Array) -> _Rows:
    sample = found.sample
    predicted = np.full(len(sample.ids), UNLABELLED) if found.lda.why_absent else found.held_out.predicted
    marks = _marks_of_fitted(found, sample.codes, predicted, *distances(found.pca, sample.values))
    return _Rows(sample.ids, _classes(found, sample.codes), predicted, scores, sample.metadata, marks)


def _named(found: Findings, axes: list[str]) -> _Rows:
    named = found.named
    marks = _marks_of_fitted(found, named.codes, named.predicted, named.t2, named.q)
    about = {"name": "named beyond the sample", "isNew": False}
    classes = _classes(found, named.codes)
    return _Rows(named.ids, classes, named.predicted, named.scores_on(axes), named.metadata, marks, about)


def _marks_of_fitted(found: Findings, codes: Array, predicted: Array, t2: Array, q: Array) -> dict[str, Array]:
    return {
        "misclassified": (predicted >= 0) & (predicted != codes),
        "outlying": (t2 > found.outliers.t2_limit) | (q > found.outliers.q_limit),
    }


def _new(found: Findings, table: str, axes: list[str], most: int) -> _Rows:
    """Up to `most` of a predicted table's rows that have scores, with errors and atypical rows before others."""
    shown, classes = found.new_rows[table], pd.Index(found.plan.classes)
    kept = ~np.isnan(shown.scores[:, 0])
    kept[np.lexsort([~shown.is_sampled, ~shown.is_atypical, ~shown.is_wrong])[most:]] = False
    return _Rows(
        ids=list(compress(shown.ids, kept)),
        classes=list(compress(shown.drawn_as(table), kept)),
        predicted=classes.get_indexer(shown.predicted)[kept],
        scores=shown.scores_on(axes)[kept],
        metadata={name: list(compress(cells, kept)) for name, cells in shown.metadata.items()},
        marks={"misclassified": shown.is_wrong[kept], "atypical": shown.is_atypical[kept]},
        about={"name": f"{table} rows" if table in ("projected", "test") else f"new: {table}", "isNew": True},
        labels=list(compress(shown.classes, kept)),
    )


def _held_out_scores(found: Findings, axis: int) -> Array:
    """Of the fitted rows."""
    return np.append(found.held_out.scores[:, axis], found.named.held_out[:, axis] if found.named.ids else [])


def _in_hex(colours: Mapping[str, str]) -> dict[str, str]:
    """A browser does not know Matplotlib's names for colours."""
    if not colours:
        return {}
    from matplotlib.colors import to_hex  # the page needs nothing else of Matplotlib

    return {name: to_hex(colour) for name, colour in colours.items()}


def _marks(sources: list[_Rows]) -> list[dict[str, Any]]:
    """Sets of rows that the reader can have ringed. The rows of an `isTable` set are drawn only while it is on."""
    flagged: dict[str, list[int]] = {name: [] for name in MARKS}
    tables, start = [], 0
    for source in sources:
        for name, mask in source.marks.items():
            flagged[name] += (start + np.flatnonzero(mask)).tolist()
        if source.about:
            tables.append(source.about | {"rows": list(range(start, start + len(source.ids))), "isTable": True})
        start += len(source.ids)
    return [{"name": name, "rows": rows, "isTable": False} for name, rows in flagged.items() if rows] + tables


def _cells(sources: list[_Rows], column: str) -> list[str | None]:
    """None for the rows of a table that lacks the column."""
    return [cell for source in sources for cell in source.metadata.get(column, [None] * len(source.ids))]


def _rounded(values: np.ndarray) -> list[float | None]:
    return [float(f"{value:.5g}") if math.isfinite(value) else None for value in values]


def _column(name: str, cells: list[str | None], read: Mapping[str, Any]) -> dict[str, Any]:
    if (numbers := as_measurement([cell or "" for cell in cells], read)) is not None:
        return {"name": name, "numbers": _rounded(numbers)}
    counts = Counter(cell for cell in cells if cell is not None)
    levels = sorted(level for level, _ in counts.most_common(LEVELS_SHOWN))
    code_of = {level: code for code, level in enumerate(levels)}
    whole = [*(level or "(empty)" for level in levels), "(other)"]
    names, legend = distinctly_short(whole, 80), distinctly_short(whole, LEGEND_LETTERS)
    codes = [None if cell is None else code_of.get(cell, len(levels)) for cell in cells]
    return {"name": name, "levels": names, "legend": legend, "codes": codes}
