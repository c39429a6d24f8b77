"""The names that figures can have, in this release or an earlier one. Which of them a run draws depends on its data."""

import re
from collections.abc import Iterable, Mapping, Sequence

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, quoted, suggestion

FORMATS = (".png", ".svg", ".pdf")
OF_THE_TABLE = ("histograms", "spectra", "spectra_measured", "preparation", "first_features", "scalings")
OF_EACH_METHOD = ("scores", "pairs", "variance", "biplot", "loadings", "sklearn")
OF_THE_PCA = ("correlation_circle", "outliers", "associations")
OF_THE_LDA = (
    "ranks",
    "distances",
    "calibration",
    "membership",
    "held_out",
    "roc",
    "markers",
    "volcano",
    "tuning",
    "regions",
    "confusion",
)
FIXED = (
    *OF_THE_TABLE,
    *(f"pca_{name}" for name in (*OF_EACH_METHOD, *OF_THE_PCA)),
    *(f"lda_{name}" for name in (*OF_EACH_METHOD, *OF_THE_LDA)),
)
VARYING = re.compile(r"histograms_\d+|(pca|lda)_new_.+")


def is_figure(name: str) -> bool:
    """Whether a run could give a figure this name. No panel has such a name."""
    return name in FIXED or bool(VARYING.fullmatch(name))


def refuse_wrong_panels(panels: Mapping[str, Sequence[str]], predicted: Iterable[str]) -> None:
    """Check the names in `figures.panels`. `predicted` names the tables that may have figures of new rows."""
    known = [*FIXED, *(f"{method}_new_{table}" for table in predicted for method in ("pca", "lda"))]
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
