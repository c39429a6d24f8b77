"""The arrows of a biplot or a correlation circle."""

from dataclasses import dataclass, replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from eigenreport.base.spelling import listing, plural
from eigenreport.figures.layout.canvas import INK, Canvas
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import wrapped
from eigenreport.figures.marks.projection import Projection
from eigenreport.methods.blocks import UNLABELLED, Array

ARROWS = 13
SUPPLEMENTARY = "#5B2C9E"


@dataclass(frozen=True)
class Arrows:
    """Those of features and, after them, the supplementary ones of metadata columns."""

    tips: Array  # (m, 2)
    names: list[str]
    features: Array  # the position of each feature that is drawn
    note: str  # for a caption, on which features are drawn; empty if all are

    @property
    def is_supplementary(self) -> Array:
        """Tell for each arrow (m,) whether it is that of a metadata column."""
        return np.arange(len(self.tips)) >= len(self.features)

    def times(self, factor: float | Array) -> "Arrows":
        """Return the arrows lengthened by one factor, or each by its own (m, 1)."""
        return replace(self, tips=self.tips * factor)

    def draw(self, axes: Axes) -> None:
        """Draw the arrows without their labels, which must wait for the layout."""
        for tip, is_supplementary in zip(self.tips, self.is_supplementary, strict=True):
            arrow = FancyArrowPatch((0, 0), tuple(tip), arrowstyle="-|>", mutation_scale=7, shrinkA=0, shrinkB=0)
            arrow.set(color=INK, linewidth=0.8, zorder=6)
            if is_supplementary:
                arrow.set(color=SUPPLEMENTARY, linewidth=1.2, linestyle=(0, (3, 2)), capstyle="butt")
            axes.add_artist(arrow)
        axes.update_datalim(1.25 * self.tips)  # with room for the labels

    def label(self, labeller: Labeller) -> None:
        """Write the names at the tips."""
        labels = labeller.label_arrows(self.tips, self.names)
        for label in labels[len(self.features) :]:
            label.set_color(SUPPLEMENTARY)


def arrows_of(canvas: Canvas, projection: Projection, tips: Array) -> Arrows:
    """Choose which of the features' `tips` (p, 2) get arrows, and add metadata columns by their correlations."""
    tips, columns = np.nan_to_num(tips), canvas.arrows.columns
    chosen, note = _chosen(canvas, tips)
    correlations = [_correlations(canvas, projection, column) for column in columns]
    names = wrapped([*(canvas.feature_labels[at] for at in chosen), *columns], 22)
    return Arrows(np.vstack([tips[chosen], *correlations]), names, chosen, note)


def _chosen(canvas: Canvas, tips: Array) -> tuple[Array, str]:
    lengths, wanted, total = np.linalg.norm(tips, axis=1), canvas.arrows, len(tips)
    if wanted.features or wanted.columns:
        count = len(wanted.features)
        note = f"Of {plural(total, 'feature')}, {f'a choice of {count}' if count else 'none'} is drawn."
        return np.array(wanted.features, int), note if count < total else ""
    longest = np.argsort(-lengths, kind="stable")
    if wanted.count is None and total > 3 * ARROWS:  # the very longest would all point the same way
        sectors = np.floor((np.arctan2(tips[:, 1], tips[:, 0]) / (2 * np.pi) + 0.5) * ARROWS)[longest] % ARROWS
        longest = longest[np.sort(np.unique(sectors, return_index=True)[1])]
        note = f"Of {total:,}, the longest in each direction is drawn, unless it is short."
        return longest[lengths[longest] >= lengths.max() / 3], note
    count = wanted.count or ARROWS
    note = f"The {count} longest of {total:,} are drawn." if count > 1 else f"The longest of {total:,} is drawn."
    return longest[:count], note if count < total else ""


def _column(canvas: Canvas, projection: Projection, column: str) -> tuple[Array, Array]:
    """A column's numbers (n,), and which rows (n,) the method would have used if it were a feature."""
    sample = canvas.found.sample
    is_used = (sample.codes != UNLABELLED) | (projection.key == "pca")
    return sample.numbers[:, sample.numeric_columns.index(column)], is_used


def _correlations(canvas: Canvas, projection: Projection, column: str) -> Array:
    """With the plotted scores (2,), over the rows that have a value. Zero where they are undefined."""
    numbers, is_used = _column(canvas, projection, column)
    table = np.column_stack([numbers, projection.plane])[is_used & np.isfinite(numbers)]
    if len(table) < 3:
        return np.zeros(2)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num(np.corrcoef(table.T)[0, 1:])


def supplementary_note(canvas: Canvas, projection: Projection, scaling: str = "") -> list[str]:
    """Return what a caption says of the metadata columns' arrows. `scaling` ends the sentence on their length."""
    if not (columns := canvas.arrows.columns):
        return []
    opening = (
        f"The dashed arrow is supplementary: {listing(columns)} is not a feature, and is drawn by its"
        if len(columns) == 1
        else f"Dashed arrows are supplementary: {listing(columns)} are not features, and are drawn by their"
    )
    sentences = [f"{opening} correlations with the scores{scaling}."]
    for column in columns:
        numbers, is_used = _column(canvas, projection, column)
        if (known := np.isfinite(numbers[is_used]).sum()) < is_used.sum():
            sentences.append(f"For {listing([column])}, {known:,} of {is_used.sum():,} rows have a value.")
    return sentences
