"""The page that compares the datasets and leads to each one's report."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenreport.report.pictures import picture_of
from eigenreport.report.rendering import render
from eigenreport.report.variants import Variant, comparisons, differing_settings

THUMBNAIL = (420, 320)


def write_index(
    results: Path, datasets: Mapping[str, Any], reported: Iterable[str], failures: Mapping[str, str], target: Path
) -> None:
    """`reported` names the datasets whose report is current. `failures` says why another has none."""
    variants = [Variant(name, results / name, datasets[name]) for name in reported]
    entries = {own.name: _entry(own, variants) for own in variants}
    target.write_text(
        render("index.html", names=list(datasets), entries=entries, failures=failures), encoding="utf-8", newline="\n"
    )


def _entry(own: Variant, variants: Sequence[Variant]) -> dict[str, Any]:
    figure = own.folder / "figures" / ("lda_held_out.png" if own.accuracy["verdict"] else "pca_scores.png")
    return {
        "profile": own.profile,
        "accuracy": own.accuracy,
        "test": own.test,
        "settings": differing_settings(own, variants),
        "comparisons": comparisons(own, variants),
        "picture": picture_of(figure, 0, THUMBNAIL) if figure.exists() else None,
    }
