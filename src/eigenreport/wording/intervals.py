"""What the PCA's bootstrap intervals show, and why any are left out."""

import numpy as np

from eigenreport.base.spelling import in_a_series, percent
from eigenreport.statistics.pca.intervals import CHUNKS, FEWEST_RESAMPLES, FEWEST_UNITS, MOST_ANGLE, Intervals

UNITS = {"rows": "rows", "blocks": "blocks", "groups": "groups", "linked_groups": "sets of groups that share a block"}
ABSENCES = {
    "few_resamples": f"they need `validation.bootstrap` to be at least {FEWEST_RESAMPLES}",
    "few_units": f"with fewer than {FEWEST_UNITS} {{units}} they tend to be too narrow, and this table has {{count}}",
    "memory": "the resamples' loadings would take too much memory, with so many features and axes",
    "stages": "`missing` or `transform` could not be fitted to every resample",
    "work": "refitting a table of this size to every resample would take too long",
    "minmax": "`minmax` scaling rests on extreme values, whose uncertainty resampling cannot show",
}
FLAWS = {
    "tiny": "No intervals for {}, whose variance is too near rounding error.",
    "few_samples": "No intervals for {}, whose variance comes from too few independent samples.",
    "biased_share": (
        "No interval for the share of {}, which resampling shifts too far, as when features are many for the rows."
    ),
    "unsteady_loadings": f"No intervals for the loadings of {{}}, which resampling turns by over {MOST_ANGLE}°.",
}


def resampling(intervals: Intervals, rows: str = "rows") -> str:
    """Say how the intervals were made, such as "200 bootstrap resamples of the 150 rows"."""
    units = rows if intervals.unit_kind == "rows" else UNITS[intervals.unit_kind]
    chunks = f", in {CHUNKS} random chunks" if intervals.is_chunked else ""
    return f"{intervals.resamples:,} bootstrap resamples of the {intervals.units:,} {units}{chunks}"


def intervals_summary(intervals: Intervals) -> str:
    """Give the leading shares' intervals, and say why any are left out. Says nothing if none were asked for."""
    if intervals.absence:
        reason = ABSENCES[intervals.absence].format(units=UNITS[intervals.unit_kind], count=intervals.units)
        return f"There are no bootstrap intervals: {reason}."
    if not intervals.resamples:
        return ""
    shown = np.flatnonzero(intervals.has_ratio)[:2]
    spans = in_a_series([f"PC{at + 1} explains {_span(*intervals.ratios[at])}" for at in shown])
    sentences = [f"By {resampling(intervals)}, {spans} of the variance (95% confidence)."] if spans else []
    sentences += _too_close(intervals.flaws["close_to_next"])
    for flaw, sentence in FLAWS.items():
        if axes := [f"PC{at + 1}" for at in np.flatnonzero(intervals.flaws[flaw])]:
            sentences.append(sentence.format(in_a_series(axes)))
    return " ".join(sentences)


def _too_close(is_close_to_next: list[bool]) -> list[str]:
    """A sentence that names each run of close axes, if there is any."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], is_close_to_next, [0]]))).reshape(-1, 2) + 1
    runs = [f"PC{first} {'and' if last == first + 1 else 'to'} PC{last}" for first, last in edges]
    if not runs:
        return []
    others = f", as are {', and '.join(runs[1:])}" if runs[1:] else ""
    return [
        f"{runs[0]} are too close in variance to tell apart{others}: another sample could mix them, so they get no "
        "intervals and should not be interpreted one by one."
    ]


def _span(low: float, high: float) -> str:
    """With enough decimals for the ends to differ."""
    digits = next((digits for digits in (1, 2, 3) if percent(low, digits) != percent(high, digits)), 0)
    return f"{percent(low, digits)} to {percent(high, digits)}" if digits else percent(low)
