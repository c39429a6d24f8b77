"""A figure that keeps its style once it is in a user's hands."""

import io
from typing import Any

import matplotlib
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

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


class HouseFigure(Figure):
    """Saves with the fonts and the kind of text under which it was made."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._style = {key: matplotlib.rcParams[key] for key in READ_LATE}

    def savefig(self, fname: Any, **options: Any) -> None:
        """As Matplotlib's."""
        style = dict(self._style)
        if isinstance(fname, PdfPages):  # it writes its fonts on closing, and the pages must agree with them
            del style["pdf.fonttype"]
        with matplotlib.rc_context(style):
            super().savefig(fname, **options)

    def _repr_png_(self) -> bytes:
        """For notebooks, which otherwise show only pyplot's figures."""
        self.savefig(picture := io.BytesIO(), format="png", dpi=110)
        return picture.getvalue()
