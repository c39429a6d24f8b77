"""Finding installed fonts for users' text, and keeping them with a figure."""

import io
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import matplotlib
from fontTools.ttLib import TTFont
from matplotlib import font_manager
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font

from eigenreport.base.spelling import quoted, suggestion

FALLBACK = "DejaVu Sans"
# Matplotlib reads these from its global settings when it saves, or when it adds a tick.
READ_LATE: tuple[Any, ...] = (
    "svg.fonttype",
    "svg.hashsalt",
    "pdf.fonttype",
    "ps.fonttype",
    "font.family",
    "font.size",
    "text.parse_math",
)


def font_families(wanted: str, texts: Iterable[str]) -> tuple[list[str], list[str]]:
    """Return the font families to try in order for these `texts`, and any warnings."""
    manager, warnings = font_manager.fontManager, []
    if wanted not in manager.get_font_names():
        # Matplotlib's list is cached, so it misses fonts that were installed after its first use.
        for path in sorted(font_manager.findSystemFonts()):
            with suppress(RuntimeError, OSError):
                manager.addfont(path)
    if wanted not in (known := manager.get_font_names()):
        warnings.append(
            f"The font {quoted(wanted)} is not installed, so figures use {FALLBACK}.{suggestion(wanted, known)}"
        )
        wanted = FALLBACK
    families = list(dict.fromkeys([wanted, FALLBACK]))
    lacking = {character for text in texts for character in text if character.isprintable() and not character.isspace()}
    for family in families:
        lacking -= _covered(font_manager.get_font(_file_of(family)), lacking)

    def plainest_first(path: str) -> tuple[bool, bool, str]:
        return "sans" not in path.lower(), "regular" not in path.lower(), path

    for path in sorted(font_manager.findSystemFonts(), key=plainest_first) if lacking else []:
        with suppress(RuntimeError, OSError):
            font = FT2Font(path)
            if font.scalable and (covered := _covered(font, lacking)):
                manager.addfont(path)
                families.append(font.family_name)
                if not (lacking := lacking - covered):
                    break
    if lacking:
        warnings.append(
            f"No installed font has the characters {quoted(''.join(sorted(lacking)))}, so figures show boxes for "
            "them. Install a Noto font for that script (on Debian and Ubuntu, fonts-noto-cjk or fonts-noto-core), "
            "then run again with `--forcerun figures`."
        )
    return families, warnings


def are_truetype(families: Iterable[str]) -> bool:
    """Tell whether a PDF can hold all these fonts as editable text."""

    def has_outlines(family: str) -> bool:
        with TTFont(_file_of(family), fontNumber=0, lazy=True) as font:
            return "glyf" in font

    return all(map(has_outlines, families))


def _covered(font: FT2Font, characters: set[str]) -> set[str]:
    return {character for character in characters if font.get_char_index(ord(character))}


def _file_of(family: str) -> str:
    """Given a bare string, Matplotlib would read it as a pattern, in which a hyphen starts the size."""
    return font_manager.findfont(font_manager.FontProperties(family=[family]))


class HouseFigure(Figure):
    """Saves with the fonts and the kind of text under which it was made."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._style = {key: matplotlib.rcParams[key] for key in READ_LATE}

    def savefig(self, fname: Any, **options: Any) -> None:
        """Save the figure as Matplotlib does, but in the style under which it was made."""
        style = dict(self._style)
        if isinstance(fname, PdfPages):  # it writes its fonts on closing, and the pages must agree with them
            del style["pdf.fonttype"]
        with matplotlib.rc_context(style):
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        """For notebooks, which otherwise show only pyplot's figures."""
        self.savefig(picture := io.BytesIO(), format="png", dpi=110)
        return picture.getvalue()
