"""Errors against the number of discriminants."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eigenreport.figures.layout.canvas import INK, Canvas, Chart


def errors_by_rank(canvas: Canvas) -> Iterator[Chart]:
    """The held-out rows' error rate at each rank, and the test rows'."""
    found, ranks = canvas.found, canvas.found.ranks
    if len(ranks.errors) < 2 or not ranks.rows:
        return
    tried = np.arange(1, len(ranks.errors) + 1)
    figure = canvas.figure(taller=0.7)
    axes = figure.add_subplot()
    axes.plot(tried, ranks.errors / ranks.rows, "o-", ms=3.5, color=INK, clip_on=False, label="Held-out rows")
    if ranks.test_rows:
        shares = ranks.test_errors / ranks.test_rows
        axes.plot(tried, shares, "s--", ms=3.5, color="#D55E00", clip_on=False, label="Test rows")
        axes.legend()
    if found.lda.is_truncated:
        axes.axvline(found.lda.classifying_axes, color=INK, linestyle=":", linewidth=0.8)
    axes.set(xlabel="Discriminants used", ylabel="Misclassified", ylim=(0, max(axes.get_ylim()[1], 0.05)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    yield canvas.chart(
        "lda_ranks",
        figure,
        f"Errors when only the leading discriminants classify ({found.accuracy.method} cross-validation).",
        "Each held-out row is classified on the axes of the fit that never saw it.",
        f"They are a seeded sample of {ranks.rows:,}." if ranks.is_sampled else "",
        "The dotted line marks the rank that this run uses." if found.lda.is_truncated else "",
        sampled=False,
    )
