"""Every figure, declared once: the settings' check, the gallery and the page all read this list.

Drawings are named and not imported, so that neither the check nor the page loads Matplotlib or reruns when one changes.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted, suggestion

FORMATS = (".png", ".svg", ".pdf")
HEADING_SHARE = "Heading"  # a PNG's note of how much of its height the verdict takes, which the page hides


class Entry(NamedTuple):
    """A figure that a run draws if its data allow. One whose name starts with `lda_` needs an LDA."""

    name: str
    drawing: str  # its module in figures/, and its function there
    section: str  # the place on the page where a template asks for it
    # What the drawing takes after the canvas: a method's projection, a page's number, or a projection and a table.
    takes: Literal["", "axes", "page", "table"] = ""

    def covers(self, name: str) -> bool:
        """Tell whether `name` is that of this figure, or of one of its pages or tables."""
        return bool(re.fullmatch(self.name + {"page": r"(_\d+)?", "table": "_.+"}.get(self.takes, ""), name))


REGISTRY = (
    Entry("histograms", "data.histograms", "distributions", "page"),
    Entry("spectra", "spectra.by_class", "spectra as analysed"),
    Entry("spectra_measured", "spectra.as_measured", "spectra as measured"),
    Entry("preparation", "data.before_and_after", "transforms"),
    Entry("first_features", "data.first_features", "raw plane"),
    Entry("scalings", "data.scalings", "scaling"),
    Entry("pca_scores", "scores.score_plot", "pca scores", "axes"),
    Entry("pca_pairs", "scores.pairs", "pca scores", "axes"),
    Entry("pca_variance", "variance.variance_plot", "pca variance", "axes"),
    Entry("pca_biplot", "features.biplot", "pca arrows", "axes"),
    Entry("pca_loadings", "features.top_loadings", "pca loadings", "axes"),
    Entry("pca_sklearn", "scores.beside_sklearn", "cross-check", "axes"),
    Entry("pca_correlation_circle", "features.correlation_circle", "pca arrows", "axes"),
    Entry("pca_outliers", "trust.outliers", "outliers"),
    Entry("pca_associations", "trust.associations", "metadata"),
    Entry("interaction", "interaction.cell_means", "interaction"),
    Entry("lda_scores", "scores.score_plot", "lda scores", "axes"),
    Entry("lda_pairs", "scores.pairs", "lda planes", "axes"),
    Entry("lda_variance", "variance.variance_plot", "lda variance", "axes"),
    Entry("lda_biplot", "features.biplot", "lda features", "axes"),
    Entry("lda_loadings", "features.top_loadings", "lda features", "axes"),
    Entry("lda_sklearn", "scores.beside_sklearn", "cross-check", "axes"),
    Entry("lda_ranks", "held_out.errors_by_rank", "rank"),
    Entry("lda_reductions", "held_out.reductions", "reductions"),
    Entry("lda_distances", "class_distances.heat_map", "class pairs"),
    Entry("lda_calibration", "held_out.calibration", "diagnostic test"),
    Entry("lda_membership", "membership.membership", "posteriors"),
    Entry("lda_held_out", "held_out.held_out_scores", "lda scores", "axes"),
    Entry("lda_roc", "held_out.roc", "roc"),
    Entry("lda_markers", "markers.box_plots", "markers"),
    Entry("lda_volcano", "markers.volcano", "markers"),
    Entry("lda_tuning", "held_out.tuning", "tuning"),
    Entry("lda_regions", "regions.decision_regions", "lda planes", "axes"),
    Entry("lda_confusion", "trust.confusion", "accuracy"),
    Entry("pca_new", "new_rows.new_rows", "new rows", "table"),
    Entry("lda_new", "new_rows.new_rows", "new rows", "table"),
)


def is_figure(name: str) -> bool:
    """Tell whether a run could give a figure this name. No panel has such a name."""
    return any(entry.covers(name) for entry in REGISTRY)


def refuse_wrong_panels(panels: Mapping[str, Sequence[str]], predicted: Iterable[str]) -> None:
    """Check the names in `figures.panels`. `predicted` names the tables that may have figures of new rows."""
    known = [entry.name for entry in REGISTRY if entry.takes != "table"]
    known += [f"{entry.name}_{table}" for table in predicted for entry in REGISTRY if entry.takes == "table"]
    taken: dict[str, str] = {}
    for name, parts in panels.items():
        folded = name.casefold()  # as some file systems do
        if is_figure(folded) or folded in taken:
            other = f"the panel {quoted(taken[folded])}" if folded in taken else "a figure"
            raise Refusal(
                f"`figures.panels` has the name {quoted(name)}, whose files could replace those of {other}. "
                "Give it a name of its own, such as figure_1."
            )
        taken[folded] = name
        for part in parts:
            if not is_figure(part) or ("_new_" in part and part not in known):
                hint = " A panel cannot hold a panel." if part in panels else suggestion(part, known)
                raise Refusal(
                    f"`figures.panels.{name}` names {quoted(part)}, which is no figure."
                    f"{hint or f' Use {listing(known, len(known))}.'}"
                )


def write_figure_list(path: Path, files: Iterable[Path]) -> None:
    """Write a line for each of the figures' `files`."""
    lines = ["figure\tfile", *sorted(f"{file.stem}\tfigures/{file.name}" for file in files)]
    path.write_bytes("".join(f"{line}\n" for line in lines).encode())


def listed_figures(path: Path) -> list[Path]:
    """Return the files that the list at `path` names."""
    return [path.parent / line.partition("\t")[2] for line in path.read_text("utf-8").splitlines()[1:]]
