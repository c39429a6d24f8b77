"""Columns that are worked out from others: sums, means, and copies in any unit."""

import numpy as np

from eigenreport.methods.blocks import Array

WIDEST = 100  # beyond this, only a sum or mean of all other columns is sought
SPARE_ROWS, FEWEST_VALUES, ENDS = 5, 4, 3
UNEXPLAINED = 0.1  # of a column's standard deviation, which rounding may account for


def last_digit(column: Array) -> float:
    """Return the step to which numbers were rounded, from 1 down to 1e-6."""
    digits = (at for at in range(6) if np.allclose(column, column.round(at), rtol=1e-7, atol=0, equal_nan=True))
    return 10.0 ** -next(digits, 6)


def derived_columns(values: Array) -> list[int]:
    """Find the columns of `values` (n, p) that others give, to within rounding."""
    rows, width = values.shape
    if width > WIDEST or rows < width + SPARE_ROWS:
        values = values[:WIDEST]
        ends = [(at, values[:, :stop]) for stop in range(max(2, width - ENDS), width) for at in range(stop, width)]
        ends.append((0, values[:, 1:]))
        return sorted({at for at, parts in ends if _is_total(values[:, at], parts)})
    filled = np.flatnonzero(np.isnan(values).mean(axis=0) < 0.2)
    values = values[~np.isnan(values[:, filled]).any(axis=1)]
    if len(values) < len(filled) + SPARE_ROWS:
        return []
    basis: list[int] = []
    derived, unexplained = [], 0
    for at in (int(at) for at in filled if np.ptp(values[:, at])):
        basis.append(at)
        related = [basis[own] for own in _related_to_last(values[:, basis])]
        if (found := _derived_among(values, related)) is not None:
            basis.remove(found)
            derived.append(found)
        elif related and (unexplained := unexplained + 1) > max(3, len(derived)):
            return []  # along a smooth curve, every column nearly follows from its neighbours
    return sorted(derived)


def _related_to_last(columns: Array) -> list[int]:
    """The last column and those that give it by least squares, or nothing if they do not."""
    scaled = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    weights = np.linalg.lstsq(scaled[:, :-1], scaled[:, -1], rcond=None)[0]
    left = np.std(scaled[:, -1] - scaled[:, :-1] @ weights)
    return [*np.flatnonzero(np.abs(weights) > 2 * left + 1e-6), len(weights)] if left < UNEXPLAINED else []


def _derived_among(values: Array, related: list[int]) -> int | None:
    if len(related) == 2:
        first, second = values[:, related].T
        slope = np.sign(np.corrcoef(first, second)[0, 1]) * second.std() / first.std()
        copy = slope * (first - first.mean()) + second.mean()
        return related[1] if _agrees(second, copy, abs(slope) * last_digit(first)) else None
    for at in related:
        if _is_total(values[:, at], values[:, [other for other in related if other != at]]):
            return at if at == related[0] else related[-1]  # of before, after and gain, it is the last
    return None


def _is_total(column: Array, parts: Array) -> bool:
    total, count = np.nansum(parts, axis=1), np.maximum(1, np.sum(~np.isnan(parts), axis=1))
    step = last_digit(column)
    return _agrees(column, total, step * np.sqrt(parts.shape[1])) or _agrees(column, total / count, step)


def _agrees(column: Array, expected: Array, rounding: float) -> bool:
    """Whether they differ only by the column's own rounding and that of the `expected` values."""
    if len(np.unique(column)) < FEWEST_VALUES:
        return False
    allowed = min((last_digit(column) + rounding) / 2, 2 * UNEXPLAINED * column.std())
    return bool(np.all(np.abs(column - expected) <= allowed))
