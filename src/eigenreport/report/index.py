"""The page that compares the datasets and leads to each one's report."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from eigenreport.config.planning import DERIVED
from eigenreport.report.excerpts import blocks_of
from eigenreport.report.rendering import picture_of, render
from eigenreport.result_files.json_files import read_json

THUMBNAIL = (420, 320)
NOT_OF_THE_FIT = (*DERIVED, "figures", "predict", "sha256")
SECTIONS = ("read", "rows", "filter", "lda", "validation")  # each key within these is a setting of its own
NOT_SET = "not set"


@dataclass(frozen=True)
class Variant:
    """A dataset that has a report."""

    name: str
    folder: Path
    settings: Mapping[str, Any]

    @cached_property
    def profile(self) -> dict[str, Any]:
        """Read what was analysed."""
        return read_json(self.folder / "data/profile.json")

    @cached_property
    def accuracy(self) -> dict[str, Any]:
        """Read the cross-validation's result, whose verdict is empty if there is no LDA."""
        return read_json(self.folder / "lda/accuracy.json")

    @cached_property
    def test(self) -> dict[str, Any] | None:
        """Read the accuracy on `rows.test`, if any of those rows could be scored."""
        has_test_set = "test" in self.settings.get("rows", {})
        tested = read_json(self.folder / "predictions/test.accuracy.json") if has_test_set else {}
        return tested if "headline" in tested else None

    @cached_property
    def files(self) -> list[str]:
        """Return the checksums of its input."""
        return [file["sha256"] for file in self.profile["files"]]

    @cached_property
    def held_out(self) -> dict[str, bytes]:
        """Digest the cross-validated rows' ids, and how classes and folds divide them, under any names."""
        ids, classes, folds = hashlib.sha256(), hashlib.sha256(), hashlib.sha256()
        class_numbers, fold_numbers = dict[str, int](), dict[str, int]()
        for block in blocks_of(self.folder / "lda/held_out.tsv", 4):
            ids.update(repr(block[:, 0].tolist()).encode())
            classes.update(_numbered(block[:, 1].tolist(), class_numbers))
            folds.update(_numbered(block[:, 3].tolist(), fold_numbers))
        return {"rows": ids.digest(), "classes": classes.digest(), "folds": folds.digest()}

    @cached_property
    def test_rows(self) -> bytes:
        """Digest the test rows' ids."""
        ids = hashlib.sha256()
        for block in blocks_of(self.folder / "predictions/test.tsv", 1):
            ids.update(repr(block.tolist()).encode())
        return ids.digest()

    @cached_property
    def written_settings(self) -> dict[str, str]:
        """Return the settings that bear on the fit, as a config would have them."""
        flat: dict[str, Any] = {}
        for key, value in self.settings.items():
            if key in SECTIONS:
                flat |= {f"{key}.{inner}": value[inner] for inner in value}
            elif key not in NOT_OF_THE_FIT:
                flat[key] = value[0] if key == "source" and len(value) == 1 else value
        return {key: _as_yaml(value) for key, value in flat.items() if value not in ([], {}) and value is not False}


def write_index(
    results: Path, datasets: Mapping[str, Any], reported: Iterable[str], failures: Mapping[str, str], target: Path
) -> None:
    """Write the index. `reported` names the datasets with a current report, and `failures` why others have none."""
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


def differing_settings(own: Variant, variants: Sequence[Variant]) -> dict[str, str]:
    """Return a dataset's settings where variants of the same files disagree or, without any, where all datasets do."""
    related = [other for other in variants if other.files == own.files]
    peers = [other.written_settings for other in (related if len(related) > 1 else variants)]
    keys = {key: None for peer in peers for key in peer} if len(related) > 1 else own.written_settings
    return {key: own.written_settings.get(key, NOT_SET) for key in keys if len({peer.get(key) for peer in peers}) > 1}


def comparisons(own: Variant, variants: Sequence[Variant]) -> dict[str, list[str]]:
    """Name the other datasets with an LDA, by what stands in the way of a comparison; "" for nothing."""
    names = defaultdict(list)
    for other in variants:
        if other is not own and own.accuracy["verdict"] and other.accuracy["verdict"]:
            names[_obstacle(own, other)].append(other.name)
    return dict(sorted(names.items()))


def _obstacle(one: Variant, other: Variant) -> str:
    if one.files != other.files:
        return "files"
    if one.accuracy["rows"] != other.accuracy["rows"] or one.held_out["rows"] != other.held_out["rows"]:
        return "rows" if set(one.profile["classes"]) == set(other.profile["classes"]) else "classes"
    for aspect in ("classes", "folds"):
        if one.held_out[aspect] != other.held_out[aspect]:
            return aspect
    return "test rows" if one.test and other.test and one.test_rows != other.test_rows else ""


def _numbered(names: Sequence[str], numbers: dict[str, int]) -> bytes:
    """Each name as its place in the order of first appearance, which `numbers` keeps from block to block."""
    return repr([numbers.setdefault(name, len(numbers)) for name in names]).encode()


def _as_yaml(value: Any) -> str:
    # Within a list, since YAML ends a lone value with a marker.
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=2**30).strip()[1:-1]
