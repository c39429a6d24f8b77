"""Having any figure drawn as a part of a panel, without its drawing knowing of that."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.figure import Figure, SubFigure
from matplotlib.gridspec import SubplotSpec
from matplotlib.legend import Legend
from matplotlib.text import Text

from eigenreport.figures.layout.canvas import Canvas, Chart, columns_that_fit, settle

Drawing = Callable[[Canvas], Iterator[Chart]]
ENTRIES_INSIDE = 4  # of a part's own legend; a longer one would hide the plot


@dataclass(frozen=True)
class Source:
    """Where one figure comes from."""

    drawing: Drawing
    earlier: int  # the figures that the drawing gives first

    def chart(self, canvas: Canvas) -> Chart:
        """As a figure of its own."""
        return next(islice(self.drawing(canvas), self.earlier, None))


class Part(SubFigure):
    """A place in a panel, which answers as the figure that drawings expect."""

    def __init__(self, panel: Figure, place: SubplotSpec) -> None:
        super().__init__(panel, place, frameon=False)
        panel.subfigs.append(self)

    def get_figwidth(self) -> float:
        """In inches."""
        return self.bbox.width / self.dpi

    def get_figheight(self) -> float:
        """In inches."""
        return self.bbox.height / self.dpi

    def set_figheight(self, inches: float) -> None:
        """The panel has settled the height."""

    def legend(self, *entries: Any, **options: Any) -> Legend:
        """A drawing's own legend, in small type and never beside the plot, where there is no room for it."""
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

    def __init__(self, whole: Canvas, size: tuple[float, float]) -> None:
        vars(self).update(vars(whole))
        self.settings = {**whole.settings, "size": size, "verdict": False}
        self.marks: Sequence[Artist] | None = None  # beside the classes; None if the drawing wants no legend
        self._place: Callable[[float], Part] | None = None

    def draw(self, source: Source, place: Callable[[float], Part]) -> Chart:
        """`place` gets the height in inches that the drawing asks for, and gives the part to draw in."""
        charts = source.drawing(self)
        for _ in range(source.earlier):
            next(charts)
        self._place, self.marks = place, None
        chart = next(charts)
        settle(chart.figure)
        return chart

    @property
    def _legend_is_long(self) -> bool:
        return False

    def figure(self, wider: float = 1.0, taller: float = 1.0) -> Figure:
        """The part, once the figures that come before the wanted one have passed."""
        if self._place is None:
            return super().figure(wider, taller)
        return cast(Figure, self._place(taller * self.settings["size"][1]))

    def legend(self, figure: Figure, extra: Sequence[Artist] = (), below: bool = False) -> None:
        """Only note what the legend would hold."""
        self.marks = extra
