"""Each class's colour and marker, the same in every figure and in the report."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from eigenreport.methods.blocks import UNLABELLED, Array

# Okabe and Ito's colour-blind-safe set without its yellow, then three of Paul Tol's.
_FIRST_COLOURS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#222222",
    "#882255",
    "#999933",
    "#332288",
)
# Each of these is the colour farthest in CIELAB from all before it, allowing for red-green colour blindness.
_FURTHER_COLOURS = """
#AA77FF #77DD55 #663300 #FF3366 #EEAA88 #008800 #CC33AA #005522 #AACCAA #CCBBFF #00DDCC #0066DD
#554466 #AA3333 #007777 #885555 #FF7766 #884499 #8888DD #778855 #FF77DD #CC7777 #114488 #FF6699
#004444 #665500 #99BB22 #55CC88 #CC1177 #22AABB #FFAAEE #881199 #005577 #AA7744 #665533 #553333
"""
COLOURS = (*_FIRST_COLOURS, *_FURTHER_COLOURS.split())
# Eleven markers beside 46 colours: 506 classes before a pair repeats, which is more than a table may have.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<", ">", "p", "*")
GREY, HOLLOW = "#8C8C8C", "#FEFEFE"  # not quite white, which a user may give to a class
OTHER_LABELS = 5


@dataclass(frozen=True)
class Look:
    """How one class is drawn."""

    code: int
    name: str
    colour: str
    marker: str


def with_other_labels(classes: Sequence[str], labels: Sequence[str]) -> tuple[list[str], Array]:
    """Return the new rows' `labels` that are no class, such as QC, and each row's code among the classes and these."""
    counts = Counter(label for label in labels if label and label not in classes)
    others = [label for label, _ in counts.most_common()]
    rare = set(others[OTHER_LABELS - 1 :] if len(others) > OTHER_LABELS else [])
    merged = {label: "(other labels)" if label in rare else label for label in others}
    names = pd.Index([*classes, *merged.values()]).unique()
    return list(names[len(classes) :]), names.get_indexer([merged.get(label, label) for label in labels])


def looks_of(
    classes: Sequence[str], colours: Mapping[str, str], unlabelled: bool, others: Sequence[str] = ()
) -> list[Look]:
    """Choose a look for each class, a hollow one for each of the `others` and, last, one for any unlabelled rows."""
    looks = [
        Look(code, name, colours.get(name, COLOURS[code % len(COLOURS)]), MARKERS[code % len(MARKERS)])
        for code, name in enumerate(classes)
    ]
    looks += [Look(code, name, HOLLOW, MARKERS[code % len(MARKERS)]) for code, name in enumerate(others, len(classes))]
    if unlabelled:
        looks.append(
            Look(UNLABELLED, "(no label)", GREY, "h") if classes else Look(UNLABELLED, "rows", COLOURS[0], "o")
        )
    return looks


@dataclass(frozen=True)
class Shapes:
    """Symbols that show a metadata column. Beyond the filled ones, they come again in outline."""

    column: str
    levels: list[str]
    codes: Array  # of each row

    def style(self, code: int, colour: str) -> dict[str, Any]:
        """Return Matplotlib's properties for one level's points."""
        filled = code < len(MARKERS)
        fill = {"markeredgewidth": 0} if filled else {"markeredgewidth": 0.9, "markerfacecolor": "none"}
        return {"linestyle": "", "marker": MARKERS[code % len(MARKERS)], "color": colour, **fill}

    def where(self, rows: Array) -> "Shapes":
        """Return the shapes of these `rows` alone."""
        return replace(self, codes=self.codes[rows])
