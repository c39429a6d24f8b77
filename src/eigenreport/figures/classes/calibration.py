"""Whether the held-out posteriors of two classes can be read as probabilities."""

from collections.abc import Iterator

import numpy as np
from matplotlib.ticker import PercentFormatter

from eigenreport.base.spelling import percent, quoted
from eigenreport.figures.layout.canvas import FAINT, Canvas, Chart
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.wording.classifier import sampled_for_test

OTHER_PREVALENCE = 0.02  # a prior this far from the prevalence is worth a remark


def calibration(canvas: Canvas) -> Iterator[Chart]:
    """The share of the second class against its mean posterior, in bins."""
    test = canvas.found.diagnostic_test
    if not test.applies:
        return
    rows, posteriors, shares, lows, highs = test.calibration.T
    positive, accuracy = canvas.looks[1], canvas.found.accuracy
    classes = canvas.found.plan.classes
    figure = canvas.figure(taller=0.85)
    axes = figure.add_subplot(xlim=(-0.04, 1.04), ylim=(-0.03, 1.1), yticks=np.linspace(0, 1, 6))
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=0.9)
    axes.vlines(posteriors, lows, highs, color=positive.colour, linewidth=1)
    axes.plot(posteriors, shares, "o", color=positive.colour, markersize=5)
    for count, posterior, high in zip(rows, posteriors, highs, strict=True):
        axes.text(posterior, high + 0.015, f"{count:,.0f}", ha="center", va="bottom", size="x-small")
    axes.set_title(f"Brier score {test.brier:.3f}; {test.brier_of_guessing:.3f} from the prevalence alone")
    axes.set_xlabel(f"Held-out posterior of {distinctly_short(classes, 26)[1]}")
    axes.set_ylabel(f"Rows that are {distinctly_short(classes, 20)[1]}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    prior = canvas.found.lda.priors[1]
    prior_remark = (
        f"The posteriors assume a prior of {percent(prior)}, but {percent(test.prevalence)} of these rows are "
        f"{quoted(positive.name, classes)}, which moves the points off the diagonal."
    )
    yield canvas.chart(
        "lda_calibration",
        figure,
        f"Calibration of the held-out posteriors ({accuracy.method}).",
        "On the diagonal, they can be read as probabilities. Each point is a bin of posteriors, with its number of "
        f"rows and a 95% interval{' that allows for the groups' if accuracy.is_grouped else ''}. "
        "A lower Brier score is better.",
        prior_remark if abs(prior - test.prevalence) > OTHER_PREVALENCE else "",
        sampled_for_test(accuracy),
        sampled=False,
    )
