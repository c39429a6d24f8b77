"""Savitzky-Golay smoothing and derivatives along each row."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from eigenreport.base.messages import Refusal
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Rows, Stream
from eigenreport.pipeline.stage import Stage


@dataclass(frozen=True)
class SavitzkyGolay(Stage):
    """Smooths or differentiates each row, taking the features as one unit apart, in the table's order."""

    name, source = "savgol", "savitzky1964"

    window: int
    order: int
    derivative: int

    @classmethod
    def fit(cls, training: Stream, option: Any) -> Self:
        if (width := next(training()).values.shape[1]) < option["window"]:
            raise Refusal(
                f"In `transform`, `savgol` has a `window` of {option['window']}, but the spectrum has only {width} "
                f"points. The widest that fits is {width - 1 + width % 2}."
            )
        return cls(**option)

    def apply(self, rows: Rows) -> Array:
        # SciPy refuses gaps, so rows that have one are set aside.
        result, whole = np.full(rows.values.shape, np.nan), np.isfinite(rows.values).all(axis=1)
        if whole.any():
            result[whole] = scipy.signal.savgol_filter(rows.values[whole], self.window, self.order, self.derivative)
        return result

    @property
    def _derivative_in_words(self) -> str:
        named = {1: "first derivative", 2: "second derivative"}
        return named.get(self.derivative, f"derivative of order {self.derivative}")

    @property
    def short_name(self) -> str:
        return f"the Savitzky–Golay {self._derivative_in_words}" if self.derivative else "Savitzky–Golay smoothing"

    def sentence(self) -> str:
        how = f"Savitzky–Golay filter of {self.window} points and polynomial order {self.order}"
        if self.derivative:
            return f"The {self._derivative_in_words} of each spectrum was taken with a {how}."
        return f"Each spectrum was smoothed with a {how}."
