"""Having any figure drawn as a part of a panel, without its drawing knowing of that."""

from collections.abc import Callable, Sequence
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.figure import Figure, SubFigure
from matplotlib.gridspec import SubplotSpec
from matplotlib.legend import Legend
from matplotlib.text import Text

from eigenreport.figures.layout.canvas import Canvas, Chart, columns_that_fit, settle

Drawing = Callable[[Canvas], Chart | None]  # None if the run has nothing for it to show
ENTRIES_INSIDE = 4  # of a part's own legend; a longer one would hide the plot


def settled(drawing: Drawing, canvas: Canvas) -> Chart:
    """Draw and lay out a figure that the run is known to have."""
    chart = cast(Chart, drawing(canvas))
    settle(chart.figure)
    return chart


class Part(SubFigure):
    """A place in a panel, which answers as the figure that drawings expect."""

    def __init__(self, panel: Figure, place: SubplotSpec) -> None:
        super().__init__(panel, place, frameon=False)
        panel.subfigs.append(self)

    def get_figwidth(self) -> float:
        """Return the part's width in inches."""
        return self.bbox.width / self.dpi

    def get_figheight(self) -> float:
        """Return the part's height in inches."""
        return self.bbox.height / self.dpi

    def set_figheight(self, inches: float) -> None:
        """Do nothing, since the panel has settled the height."""

    def legend(self, *entries: Any, **options: Any) -> Legend:
        """Add a drawing's own legend, in small type and never beside the plot, where there is no room for it."""
        handles, names = entries or (options.pop("handles", None), options.pop("labels", None))
        if handles is None:
            pairs = [pair for axes in self.axes for pair in zip(*axes.get_legend_handles_labels(), strict=True)]
            handles = [handle for handle, _ in pairs]
        names = names or [handle.get_label() for handle in handles]
        options |= {"fontsize": "small", "columnspacing": 1.0, "handlelength": 1.4}
        if options.get("loc", "").startswith("outside right"):
            if len(self.axes) == 1 and len(names) <= ENTRIES_INSIDE:
                options |= {"loc": "best", "borderaxespad": 0.1}
                return self.axes[0].legend(handles, names, **options)
            options["loc"] = "outside lower center"
        ems = self.get_figwidth() * 72 / float(Text(size="small").get_fontsize())
        return super().legend(handles, names, **options | {"ncols": columns_that_fit(names, ems)})


class PartCanvas(Canvas):
    """Hands a drawing a place in a panel, and keeps its legend and its verdict for the panel to show once."""

    def __init__(self, whole: Canvas, size: tuple[float, float], place: Callable[[float], Part]) -> None:
        """`place` gets the height in inches that the drawing asks for, and gives the part to draw in."""
        vars(self).update(vars(whole))
        self.settings, self._place = {**whole.settings, "size": size, "verdict": False}, place
        self.marks: Sequence[Artist] | None = None  # beside the classes; None if the drawing wants no legend

    @property
    def _legend_is_long(self) -> bool:
        return False

    def figure(self, taller: float = 1.0) -> Figure:
        """Return the part in place of a figure."""
        return cast(Figure, self._place(taller * self.settings["size"][1]))

    def legend(self, figure: Figure, extra: Sequence[Artist] = (), below: bool = False) -> None:
        """Only note what the legend would hold."""
        self.marks = extra
