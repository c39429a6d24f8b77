"""What the figures need to know of a method, so that one drawing serves both PCA and LDA."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenreport.base.messages import Refusal, axis_not_kept
from eigenreport.base.spelling import axis_names, in_a_series, percent, plural
from eigenreport.findings.findings import Findings
from eigenreport.methods.blocks import Array
from eigenreport.wording.stages import SCALED

AXES_SHOWN = 10


@dataclass(frozen=True)
class Projection:
    """One method's axes and the rows on them."""

    key: str
    title: str  # opens a caption
    names: list[str]  # of the kept axes
    labels: list[str]  # the same with their percentages
    scores: Array  # of the sampled rows
    share_of: str
    wanted: Sequence[int]  # `figures.axes`
    classifying_axes: int = 0  # how many leading axes the classifier uses; none of the PCA's
    is_truncated: bool = False  # by `lda.rank`

    @property
    def shown(self) -> list[int]:
        """Return the positions of the one or two axes of a plot."""
        has_both = max(self.wanted) <= len(self.names)
        return [axis - 1 for axis in self.wanted] if has_both else list(range(min(2, len(self.names))))

    @property
    def plane(self) -> Array:
        """Return the sampled rows' scores on the shown axes."""
        return self.scores[:, self.shown]

    @property
    def plane_labels(self) -> list[str]:
        """Return the shown axes' labels."""
        return [self.labels[at] for at in self.shown]

    @property
    def shown_names(self) -> list[str]:
        """Return the shown axes' names."""
        return [self.names[at] for at in self.shown]

    @property
    def plane_name(self) -> str:
        """Name the shown axes together, as in "PC1 and PC2"."""
        return " and ".join(self.shown_names)

    @property
    def on_training_rows(self) -> str:
        """Tell a caption's reader that these are the fitted rows. The PCA never sees the classes, and says nothing."""
        return "These are the training rows, to which the axes were fitted." if self.key == "lda" else ""

    def beside_classifier(self, drawn: Sequence[int] | None = None) -> list[str]:
        """Say for a caption how the axes that classify differ from those `drawn`, by default the ones `shown`."""
        drawn, used = self.shown if drawn is None else drawn, self.classifying_axes
        ignored = [self.names[at] for at in drawn if 0 < used <= at]
        sentences = []
        if ignored:
            names = f"{in_a_series(ignored)} {'are' if ignored[1:] else 'is'}"
            sentences.append(f"{names} beyond the classifier's rank, and so without effect on it.")
        if used > len(drawn) - len(ignored):
            axes = "axis" if used == 1 else f"{used} axes"
            sentences.append(
                f"The classifier uses {'the first' if self.is_truncated else 'all'} {axes}, so it can differ from "
                "what is drawn here."
            )
        return sentences


def _pca(found: Findings, wanted: Sequence[int]) -> Projection:
    """The kept principal components."""
    pca = found.pca
    names = axis_names("PC", min(pca.kept, max(AXES_SHOWN, *wanted)))
    labels = [f"{name} ({share(ratio)})" for name, ratio in zip(names, pca.ratios, strict=False)]
    features = plural(len(found.plan.features), f"{SCALED[found.scaler.method]} feature")
    scores = pca.scores(found.sample.values, len(names))
    return Projection(
        "pca", f"Principal component analysis of {features}.", names, labels, scores, "total variance", wanted
    )


def _lda(found: Findings, wanted: Sequence[int]) -> Projection:
    """The kept discriminants."""
    lda = found.lda
    names = axis_names("LD", min(lda.kept, max(AXES_SHOWN, *wanted)))
    sizes = [
        f"canonical r = {correlation:.3g}" if np.isnan(ratio) else share(ratio)
        for ratio, correlation in zip(lda.ratios, lda.canonical_correlations, strict=True)
    ]
    labels = [f"{name} ({size})" for name, size in zip(names, sizes, strict=False)]
    shrunk = f", with shrinkage {lda.shrinkage:.2g}" if lda.shrinkage else ""
    columns = plural(len(found.plan.features), "feature")
    for stage in found.reduction.stages:
        count = len(stage.features(found.plan.features))
        columns = (
            f"{count:,} selected of {columns}"
            if stage.name in ("select", "stepwise")
            else f"{plural(count, stage.name.upper() + ' component')} of {columns}"
        )
    title = f"Linear discriminant analysis of {columns}{shrunk}."
    scores = lda.scores(found.sample.values, len(names))
    return Projection(
        "lda", title, names, labels, scores, "between-class variance", wanted, lda.classifying_axes, lda.is_truncated
    )


def projections(found: Findings, axes: Sequence[int] | None = None) -> list[Projection]:
    """Return the PCA's projection and then any LDA's. `axes` is `figures.axes`."""
    if axes and max(axes) > found.pca.kept:
        raise Refusal(axis_not_kept(max(axes), found.pca.kept))
    return [method(found, axes or (1, 2)) for method in ([_pca] if found.lda.why_absent else [_pca, _lda])]


def share(ratio: float) -> str:
    """Spell a ratio as a percentage that never rounds to nothing."""
    return "<0.01%" if 0 < ratio < 5e-5 else percent(ratio, 2)
