"""What cross-validation saw: rows scored by fits that never met them."""

import numpy as np
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from eigenreport.base.spelling import percent, plural, quoted
from eigenreport.figures.layout.canvas import FAINT, INK, Canvas, Chart
from eigenreport.figures.layout.labels import Labeller
from eigenreport.figures.layout.names import distinctly_short
from eigenreport.figures.marks.outlines import draw_classes, name_classes
from eigenreport.figures.marks.points import frame_plane, positions, scatter_plot
from eigenreport.figures.marks.projection import Projection
from eigenreport.validation.auc import has_trained_class, roc_curve
from eigenreport.validation.reductions import UNREDUCED
from eigenreport.wording.account import sampling_note
from eigenreport.wording.classifier import sampled_for_test

ROC_CLASSES = 12
OTHER_PREVALENCE = 0.02  # a prior this far from the prevalence is worth a remark


def held_out_scores(canvas: Canvas, projection: Projection) -> Chart:
    """Draw the LDA's score plot as unseen rows fall on it."""
    found, tested = canvas.found, canvas.found.held_out.predicted >= 0
    scores, codes = found.held_out.scores[tested][:, projection.shown], found.sample.codes[tested]
    labels, shapes = [f"Held-out {projection.names[at]}" for at in projection.shown], canvas.shapes
    shown = canvas.shows_points
    figure, axes = scatter_plot(canvas, scores, codes, labels, shapes=shapes and shapes.where(tested), shown=shown)
    notes = frame_plane(axes, scores, shown), *draw_classes(axes, scores, codes, canvas)
    if scores.shape[1] > 1 or shapes:
        canvas.legend(figure, canvas.shape_key)
    canvas.print_verdict(figure, of_training_rows=False)
    name_classes(canvas, Labeller(axes, positions(scores, codes, canvas.looks) if shown else None), scores, codes)
    return canvas.chart(
        figure,
        f"Cross-validated discriminant scores ({found.accuracy.method}).",
        "Each row is scored by the fit that never saw it, whose axes are turned so that its class centroids match "
        "the whole table's. Where there is no effect, the classes overlap or even swap sides slightly, since leaving a "
        "row out moves its class's mean away from it.",
        *projection.beside_classifier(),
        *notes,
    )


def roc(canvas: Canvas) -> Chart | None:
    """Draw the ROC curve of each class against the rest; with two classes, the second against the first."""
    found = canvas.found
    tested, aucs = found.held_out.predicted >= 0, found.accuracy.aucs
    tested &= has_trained_class(found.held_out.odds, found.sample.codes)
    codes, odds = found.sample.codes[tested], found.held_out.odds[tested]
    drawn = [code for code in np.argsort(aucs, kind="stable")[:ROC_CLASSES] if 0 < np.sum(codes == code) < len(codes)]
    drawn = sorted(drawn)[1:] if len(aucs) == 2 else sorted(drawn)
    if not drawn:
        return None
    figure = canvas.figure(taller=0.85)
    axes = figure.add_subplot(aspect="equal", xlim=(-0.02, 1), ylim=(0, 1.02))
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=0.9)
    lines = [
        axes.plot(*roc_curve(odds[:, code], codes == code), color=canvas.looks[code].colour, lw=1.4)[0]
        for code in drawn
    ]
    names = np.array(distinctly_short(found.plan.classes, 26))[drawn]
    figure.legend(
        lines,
        [f"{name}: AUC {aucs[code]:.3f}" for name, code in zip(names, drawn, strict=True)],
        loc="outside right center",
        title=canvas.legend_title() if "legend" in canvas.titles else None,
    )
    axes.set(xlabel="False positive rate (1 − specificity)", ylabel="True positive rate (sensitivity)")
    return canvas.chart(
        figure,
        f"ROC curves from the held-out log-odds ({found.accuracy.method}), for a class against the rest.",
        "The diagonal is guessing.",
        f"The {ROC_CLASSES} classes with the smallest areas are shown." if len(aucs) > ROC_CLASSES else "",
    )


def tuning(canvas: Canvas) -> Chart | None:
    """Plot the inner cross-validation's accuracy for each choice."""
    found = canvas.found.tuning
    if not found.choices.size:
        return None
    sizes, counts = found.choices.T
    by_size = len(set(sizes)) > 1 or not counts.any()
    along, lines = (sizes, counts) if by_size else (counts, sizes)
    figure = canvas.figure(taller=0.7)
    axes = figure.add_subplot()
    for line in np.unique(lines):
        own, is_chosen = lines == line, line == lines[found.chosen]
        axes.plot(
            along[own], found.accuracy[own], "o-", ms=3.5, color=INK if is_chosen else FAINT, zorder=2 + is_chosen
        )
    axes.axhspan(found.accuracy.max() - found.margin, found.accuracy.max(), color="#0072B2", alpha=0.12, linewidth=0)
    axes.plot(
        along[found.chosen], found.accuracy[found.chosen], "o", ms=11, mfc="none", mec="#D55E00", mew=1.6, zorder=5
    )
    axes.set(xscale="log" if by_size else "linear", ylabel="Accuracy in the inner folds")
    axes.set_xlabel("Features selected" if by_size else "Components")
    axes.set_xticks(np.unique(along), [f"{own:.0f}" for own in np.unique(along)])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return canvas.chart(
        figure,
        "The choice made by auto, from five inner folds of the fitted rows.",
        "The ring marks the simplest choice within one standard error (shaded) of the best.",
        "Grey lines are other numbers of components." if len(set(lines)) > 1 else "",
        "The best of many flatters, so quote the outer accuracy, for which each fold made its own choice.",
        sampled=False,
    )


def calibration(canvas: Canvas) -> Chart | None:
    """Plot the share of the second class against its mean posterior, in bins."""
    test = canvas.found.diagnostic_test
    if not test.applies:
        return None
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
    return canvas.chart(
        figure,
        f"Calibration of the held-out posteriors ({accuracy.method}).",
        "On the diagonal, they can be read as probabilities. Each point is a bin of posteriors, with its number of "
        f"rows and a 95% interval{' that allows for the groups' if accuracy.is_grouped else ''}. "
        "A lower Brier score is better.",
        prior_remark if abs(prior - test.prevalence) > OTHER_PREVALENCE else "",
        sampled_for_test(accuracy),
        sampled=False,
    )


def reductions(canvas: Canvas) -> Chart | None:
    """Plot a later classifier's held-out accuracy on the first axes of each method, beside that on all features."""
    found = canvas.found.reductions
    if not found.rows:
        return None
    methods, counts, accuracies = np.array(found.methods), np.array(found.axes), found.accuracies
    figure = canvas.figure(taller=0.7)
    axes = figure.add_subplot()
    for method, style, colour in (("pca", "o-", "#0072B2"), ("lda", "s-", "#D55E00")):
        own = methods == method
        axes.plot(counts[own], accuracies[own], style, ms=3.5, color=colour, clip_on=False, label=method.upper())
    unreduced = found.methods.index(UNREDUCED)
    label = f"No reduction ({plural(found.axes[unreduced], 'feature')})"
    axes.axhline(accuracies[unreduced], color=INK, linestyle="--", linewidth=0.8, clip_on=False, label=label)
    if found.chosen is None:
        axes.axhline(found.guessing, color=INK, linestyle=":", linewidth=0.8, label="Naming the largest class")
    elif found.chosen != unreduced:
        point = counts[found.chosen], accuracies[found.chosen]
        axes.plot(*point, "o", ms=10, mfc="none", color=INK, clip_on=False, label="The one to take")
    low, high = axes.get_ylim()
    axes.set(xlabel="Axes kept", ylabel="Held-out accuracy", ylim=(max(min(low, high - 0.1), 0), min(high, 1)))
    axes.set_xticks(np.unique(counts[methods != UNREDUCED]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend()
    return canvas.chart(
        figure,
        f"Accuracy of five nearest neighbours on the first axes of each method ({found.folds} cross-validation).",
        "The scaling and the axes are learned again in each fold.",
        sampling_note(canvas.found.sample),
        sampled=False,
    )


def errors_by_rank(canvas: Canvas) -> Chart | None:
    """Plot the held-out rows' error rate at each rank, and the test rows'."""
    found, ranks = canvas.found, canvas.found.ranks
    if len(ranks.errors) < 2 or not ranks.rows:
        return None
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
    return canvas.chart(
        figure,
        f"Errors when only the leading discriminants classify ({found.accuracy.method} cross-validation).",
        "Each held-out row is classified on the axes of the fit that never saw it.",
        f"They are a seeded sample of {ranks.rows:,}." if ranks.is_sampled else "",
        f"Test rows without a prediction are left out: {ranks.unanswered:,}." if ranks.unanswered else "",
        "The dotted line marks the rank that this run uses." if found.lda.is_truncated else "",
        sampled=False,
    )
