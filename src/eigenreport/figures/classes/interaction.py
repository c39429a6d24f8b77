"""How the effect of one factor depends on the others."""

from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from eigenreport.figures.layout.canvas import Canvas, Chart, columns_that_fit, marker_of
from eigenreport.figures.layout.names import distinctly_short, short, wrapped
from eigenreport.figures.layout.palette import looks_of
from eigenreport.figures.table.data import as_analysed, value_label
from eigenreport.wording.terms import acting_terms, term_name

MOST_LINES, MOST_TICKS = 12, 8


def cell_means(canvas: Canvas) -> Chart | None:
    """Draw the cells' means along one factor, with a line for each level of the others."""
    terms = canvas.found.terms
    if not (shown := terms.interaction):
        return None
    test = terms.tests[shown.term]
    along = max(reversed(test.factors), key=lambda at: len(terms.levels[at]))
    others = [at for at in range(len(terms.factors)) if at != along]
    lines, line_of_cell = np.unique(shown.cells[:, others], axis=0, return_inverse=True)
    if len(lines) > MOST_LINES:
        return None
    names = [", ".join(terms.levels[at][level] for at, level in zip(others, line, strict=True)) for line in lines]
    looks, ticks = looks_of(distinctly_short(names, 26), {}, False), distinctly_short(terms.levels[along], 18)
    step = -(-len(ticks) // MOST_TICKS)
    slanted: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if len("  ".join(ticks[::step])) > 22 else {}
    )
    figure, panels = canvas.panels(len(shown.features), 2 if len(shown.features) == 4 else 3, taller=0.55)
    titles = wrapped([canvas.feature_labels[at] for at in shown.features], 26)
    for axes, title, means, errors in zip(panels, titles, shown.means.T, shown.errors.T, strict=True):
        for look in looks:
            own, points = line_of_cell == look.code, np.full((2, len(ticks)), np.nan)  # an empty cell breaks the line
            points[:, shown.cells[own, along]] = means[own], errors[own]
            places = np.arange(len(ticks)) + 0.25 * (look.code - (len(looks) - 1) / 2) / len(looks)
            axes.errorbar(places, *points, color=look.colour, marker=look.marker, ms=4, lw=1.2, elinewidth=0.7)
        axes.set_title(title, y=1, fontsize="small")
        axes.set_xticks(range(len(ticks))[::step], ticks[::step], **slanted)
        axes.set(xlim=(-0.4, len(ticks) - 0.6), xlabel=short(terms.factors[along], 22))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    figure.supylabel("\n".join(canvas.wrapped_lines([value_label(canvas)], figure.get_figheight())), fontsize="medium")
    names = [look.name for look in looks]
    figure.legend(
        [marker_of(look) for look in looks],
        names,
        loc="outside lower center",
        ncols=columns_that_fit(names, figure.get_figwidth() * 72 / canvas.settings["font_size"]),
        title=", ".join(short(terms.factors[at], 22) for at in others),
    )
    features = len(canvas.found.plan.features)
    return canvas.chart(
        figure,
        f"The features with the largest F for {term_name(terms, test)}.",
        f"Points are means{' of averaged repeats' * bool(terms.allowances.means)}, and bars span one standard error "
        "each way. Without an interaction, lines are parallel but for noise.",
        "" if test in acting_terms(terms) else "The test of the whole table does not establish this interaction.",
        f"These are the best of {features:,}, so they overstate it." if features > len(panels) else "",
        as_analysed(canvas),
        sampled=False,
    )
