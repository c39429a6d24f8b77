"""Bootstrap intervals for the kept components' shares of variance and loadings, where they can be trusted.

The limits below come from benchmarks/coverage.py. Run it after changing one.
"""

from dataclasses import dataclass

import numpy as np

from eigenreport.base.spelling import axis_names, in_a_series
from eigenreport.methods.blocks import Array

CONFIDENCE = 0.95
MOST_TURN = 20  # degrees towards the next axis, beyond which the two cannot be told apart
CLEAR_TURN = 13  # beyond this, the two may have passed that test by luck
MOST_ANGLE = 30  # degrees in any direction, beyond which an axis's loadings get no intervals
MOST_BIAS = 0.25  # of a share, in standard deviations of its resamples
FEWEST_CARRIERS = 12  # units that an axis's variance in effect comes from; a third of them, if they are normal
ROUNDING = 1e-12


@dataclass(frozen=True)
class Intervals:
    """For the k kept components. What is left out is NaN, and the arrays are empty if nothing was resampled."""

    ratios: Array  # (k, 2) low and high
    angles: Array  # (k,) degrees
    loadings: Array  # (p, k, 2)
    reasons: list[str]  # sentences on what is left out
    resamples: int = 0
    units: str = ""  # what was drawn, such as "150 rows"

    @classmethod
    def left_out(cls, reason: str) -> "Intervals":
        """None at all. The `reason` is empty if none were asked for."""
        reasons = [f"There are no bootstrap intervals: {reason}"] if reason else []
        return cls(np.zeros((0, 2)), np.zeros(0), np.zeros((0, 0, 2)), reasons)

    @property
    def has_ratio(self) -> Array:
        """Which components' shares (k,) have an interval."""
        return ~np.isnan(self.ratios[:, 0])

    @property
    def has_loadings(self) -> Array:
        """Which components' loadings (k,) have intervals."""
        return ~np.isnan(self.angles)

    @property
    def method(self) -> str:
        """How the intervals were made, as the end of a sentence."""
        return f"{self.resamples:,} bootstrap resamples of the {self.units}"

    @property
    def sentence(self) -> str:
        """The answer for the page."""
        shown = np.flatnonzero(self.has_ratio)[:2]
        spans = " and ".join(f"PC{at + 1} explains {_span(*self.ratios[at])}" for at in shown)
        answer = [f"By {self.method}, {spans} of the variance (95% confidence)."] if spans else []
        return " ".join([*answer, *self.reasons])


def intervals_from(fitted_ratios: Array, loadings: Array, ratios: Array, axes: Array, carriers: Array) -> Intervals:
    """From the fit's shares (k,) and `loadings` (p, k), B resamples' `ratios` (B, k + 1), `axes` (B, p, k + 1)."""
    cosines = np.einsum("bpk,pk->bk", axes[:, :, :-1], loadings)
    with_next = np.einsum("bpk,pk->bk", axes[:, :, 1:], loadings)
    angles = _quantile(np.degrees(np.arccos(np.minimum(np.abs(cosines), 1))), CONFIDENCE)
    turns = _quantile(np.degrees(np.arctan2(np.abs(with_next), np.abs(cosines))), CONFIDENCE)
    is_close_to_next = turns > MOST_TURN
    is_close = is_close_to_next | np.append(False, is_close_to_next[:-1])

    ratio_ends = _ratio_ends(ratios, turns > CLEAR_TURN)
    ratios = ratios[:, :-1]
    is_biased = np.abs(ratios.mean(axis=0) - fitted_ratios) > MOST_BIAS * ratios.std(axis=0) + ROUNDING
    is_tiny = fitted_ratios < 100 * ROUNDING
    is_narrowly_based = carriers < FEWEST_CARRIERS
    is_sound = ~(is_tiny | is_close | is_narrowly_based)
    has_ratio, has_loadings = is_sound & ~is_biased, is_sound & (angles <= MOST_ANGLE)

    # Symmetric, since resampling pulls a large loading towards 0, as sampling has already done once.
    signs = np.where(cosines < 0, -1, 1)[:, None, :]
    reach = _quantile(np.abs(axes[:, :, :-1] * signs - loadings), CONFIDENCE)
    loading_ends = np.clip(np.stack([loadings - reach, loadings + reach], axis=-1), -1, 1)

    causes = {
        "No intervals for {}, whose variance is too near rounding error.": is_tiny,
        "No intervals for {}, whose variance comes from too few independent samples.": is_narrowly_based & ~is_close,
        "No interval for the share of {}, which resampling shifts too far, as when features are many for the rows.": (
            is_sound & is_biased
        ),
        f"No intervals for the loadings of {{}}, which resampling turns by over {MOST_ANGLE}°.": (
            is_sound & ~has_loadings
        ),
    }
    names = np.array(axis_names("PC", len(angles)))
    reasons = [cause.format(in_a_series(names[applies].tolist())) for cause, applies in causes.items() if applies.any()]
    return Intervals(
        ratios=np.where(has_ratio[:, None], np.clip(ratio_ends, 0, 1), np.nan),
        angles=np.where(has_loadings, angles, np.nan),
        loadings=np.where(has_loadings[:, None], loading_ends, np.nan),
        reasons=[*_too_close(is_close_to_next & ~is_tiny), *reasons],
        resamples=len(ratios),
    )


def _ratio_ends(ratios: Array, is_barely_apart: Array) -> Array:
    """Percentile intervals (k, 2). Those of an axis and the next, if barely apart, reach to where the two would tie.

    Close axes are shown only when chance has widened their gap, so plain intervals would then often miss.
    """
    low, high = _quantile(ratios, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    for at in np.flatnonzero(is_barely_apart):
        tie = ratios[:, at : at + 2].mean()
        low[at], high[at + 1] = min(low[at], tie), max(high[at + 1], tie)
    return np.column_stack([low, high])[:-1]


def _quantile(draws: Array, level: float | list[float]) -> Array:
    """Over the first axis. A further draw falls below it this often, however few the draws."""
    return np.quantile(draws, level, axis=0, method="weibull")


def _too_close(is_close_to_next: Array) -> list[str]:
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
    digits = next((digits for digits in (1, 2, 3) if f"{low:.{digits}%}" != f"{high:.{digits}%}"), 0)
    return f"{low:.{digits}%} to {high:.{digits}%}" if digits else f"{low:.1%}"
