"""One least-squares model of blocks, groups and slopes, and the F test of a term after it.

Every test and every doubt is such a test: R would write it as `anova(lm(y ~ block + age + term))`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import scipy

from eigenreport.design.design import Design, is_constant_within, numbered
from eigenreport.methods.blocks import Array
from eigenreport.methods.linalg import column_squares

NEGLIGIBLE = 1e-10  # of the largest sum of squares among a model's columns
ALL = slice(None)

# Each call passes through the values: some units at a time, with their values (m, p).
Batches = Callable[[], Iterable[tuple[Any, Array]]]


def indicators(factors: Sequence[Array], rows: int) -> Any:
    """Build a sparse 0/1 matrix with a column for each level of each factor (rows,)."""
    columns = [scipy.sparse.csr_array((np.ones(rows), (np.arange(rows), factor))) for factor in factors]
    return scipy.sparse.hstack([scipy.sparse.csr_array((rows, 0)), *columns], format="csr")


def as_columns(slopes: Sequence[Array], rows: int) -> Any:
    """Put numbers (rows,) into a model's columns. They are standardised, so that no unit or offset costs digits."""
    varying = [(numbers - numbers.mean()) / numbers.std() for numbers in slopes if np.ptp(numbers) > 0]
    return scipy.sparse.csr_array(np.reshape(varying, (-1, rows)).T)


def level_means(values: Array, levels: Array, weights: Array | None = None) -> Array:
    """Give the mean (L, p) of the `values` (n, p) at each of the `levels` (n,), which are numbered without gaps."""
    weights = np.ones(len(levels)) if weights is None else weights
    members = scipy.sparse.csr_array((weights, (levels, np.arange(len(levels)))))
    return members @ values / np.bincount(levels, weights)[:, None]


def inverse_root(products: Array, columns: Any) -> Array:
    """Find R (L, rank) such that RR' is the pseudoinverse of the `products` (L, L) of some `columns`' residuals."""
    is_diagonal = np.count_nonzero(products) == np.count_nonzero(np.diag(products))  # as for one factor's levels
    eigenvalues, axes = (np.diag(products), np.eye(len(products))) if is_diagonal else np.linalg.eigh(products)
    is_left = eigenvalues > NEGLIGIBLE * columns.multiply(columns).sum(axis=0).max(initial=0)
    return axes[:, is_left] / np.sqrt(eigenvalues[is_left])


class LinearModel:
    """Factors (n,) and slopes (n,), by least squares. Levels are numbered from 0 without gaps.

    The `absorbed` factor is removed as means, so it may have any number of levels; a batch must hold its levels whole.
    The `weights` (n,) are inverse variances, and residuals come multiplied by their roots.
    """

    def __init__(
        self,
        rows: int,
        absorbed: Array | None,
        factors: Sequence[Array] = (),
        slopes: Sequence[Array] = (),
        weights: Array | None = None,
    ) -> None:
        self.rows, self._absorbed = rows, absorbed
        self.weights = np.ones(rows) if weights is None else weights / weights.mean()
        if absorbed is None:
            factors = factors or [np.zeros(rows, int)]
        else:
            factors = [factor for factor in factors if not is_constant_within(factor, absorbed)]
        self.columns, self.root = indicators(factors, rows), np.zeros((0, 0))
        if slopes:
            self.columns = scipy.sparse.hstack([self.columns, as_columns(slopes, rows)], format="csr")
        if self.columns.shape[1]:
            self.root = inverse_root(self.products(self.columns, self.columns), self.columns)
        self.rank: int = self.root.shape[1] + (0 if absorbed is None else int(absorbed.max()) + 1)

    @classmethod
    def of(cls, design: Design, further: Sequence[Array] = (), weights: Array | None = None) -> "LinearModel":
        """Model what a design allows for, and any `further` factors, for values that are all in memory."""
        rows = len(design.codes)
        factors = [*design.blocks.values(), *design.mixed_groups, *map(numbered, further)]
        largest, *others = sorted(factors, key=np.max, reverse=True) or [np.zeros(rows, int)]
        return cls(rows, largest, others, list(design.slopes.values()), weights)

    def products(self, left: Any, right: Any) -> Array:
        """Compute left' right for two sparse matrices (n, ...), once the absorbed factor is removed from each."""
        right = right.multiply(self.weights[:, None]).tocsr()
        if self._absorbed is None:
            return (left.T @ right).toarray()
        members = indicators([self._absorbed], self.rows)
        averaging = members.multiply(self.weights[:, None] / np.bincount(self._absorbed, self.weights)).tocsr()
        return (left.T @ right - (left.T @ averaging) @ (members.T @ right)).toarray()

    def centred(self, values: Array, units: Any = ALL) -> Array:
        """Remove the absorbed factor from the `values` (m, p) of some `units`."""
        if self._absorbed is None:
            return values
        levels = numbered(self._absorbed[units])
        return values - level_means(values, levels, self.weights[units])[levels]

    def residuals(self, values: Array) -> Array:
        """Give what the model leaves of all units' `values` (n, p)."""
        left = self.centred(values)
        if self.root.size:
            effects = self.root @ (self.root.T @ (self.columns.T @ (self.weights[:, None] * left)))
            left = left - self.centred(self.columns @ effects)
        return left * np.sqrt(self.weights)[:, None]


def f_ratio(between: Any, within: Any, df_between: int, df_within: int) -> Any:
    """Divide the mean squares. With no squares at all the result is NaN, and with none within it is infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(between, within) * df_within / max(df_between, 1)


def benjamini_hochberg(p_values: Array) -> Array:
    """Adjust the `p_values` for the false discovery rate among the tests that were made. NaN stays NaN."""
    adjusted, tests = p_values.copy(), np.count_nonzero(~np.isnan(p_values))
    largest_first = np.argsort(p_values)[:tests][::-1]  # NaN sorts last
    adjusted[largest_first] = np.minimum.accumulate(p_values[largest_first] * (tests / np.arange(tests, 0, -1)))
    return adjusted


class Anova:
    """The analysis of variance of a `term`, a sparse matrix (n, k), after a model.

    `values` is an array (n, p), or its batches. Beside a few numbers for each unit, memory then does not grow with n.
    """

    def __init__(self, model: LinearModel, term: Any, values: Array | Batches) -> None:
        self.model, self._term = model, term
        self._batches: Batches = values if callable(values) else lambda: [(ALL, values)]
        self._overlap = model.root.T @ model.products(model.columns, term)
        self._term_root = inverse_root(model.products(term, term) - self._overlap.T @ self._overlap, term)
        self.df_between: int = self._term_root.shape[1]
        self.df_within: int = model.rows - model.rank - self.df_between

    @classmethod
    def of_factor(cls, model: LinearModel, levels: Array, values: Array | Batches) -> "Anova":
        """Take a factor (n,) as the term, in the order of its levels."""
        return cls(model, indicators([numbered(levels)], model.rows), values)

    @property
    def has_test(self) -> bool:
        """Whether degrees of freedom are left both for the term and for the error."""
        return self.df_between > 0 and self.df_within > 0

    @property
    def between(self) -> Array:
        """A factor (df_between, p) of the scatter that the term explains after the model."""
        return self._projections[1]

    @property
    def between_squares(self) -> Array:
        """The term's sums of squares (p,)."""
        return column_squares(self.between)

    @cached_property
    def within_squares(self) -> Array:
        """The residual sums of squares (p,)."""
        return sum((column_squares(residuals) for _, residuals in self.residuals()), np.zeros(1))

    @property
    def is_varying(self) -> Array:
        """Which columns (p,) the model leaves more of than rounding."""
        return self.between_squares + self.within_squares > NEGLIGIBLE**2 * self._projections[2]

    @property
    def f(self) -> Array:
        """Each column's F (p,), or NaN if the model explains it wholly."""
        ratios = f_ratio(self.between_squares, self.within_squares, self.df_between, self.df_within)
        return np.where(self.is_varying & self.has_test, ratios, np.nan)

    def pooled_f(self, variances: Array | float = 1.0) -> float:
        """Give the F of all columns' squares added up, once each is divided by its entry in `variances` (p,)."""
        between, within = (np.sum(squares / variances) for squares in (self.between_squares, self.within_squares))
        return float(f_ratio(between, within, self.df_between, self.df_within))

    def p_values(self, f: Any) -> Any:
        """Look up values of F in the distribution with this test's degrees of freedom."""
        return scipy.special.fdtrc(self.df_between, self.df_within, f)

    @property
    def effects(self) -> Array:
        """The term's coefficients (k, p). Those of K classes differ as their means do, if `df_between` is K - 1."""
        return self._term_root @ self.between

    def variances_of_differences(self, pairs: Array) -> Array:
        """Give the variance (P,) of each pair's difference in `effects`, over the noise's. NaN if not estimable."""
        root = self._term_root
        steps = root[pairs[:, 0]] - root[pairs[:, 1]]
        # The root's columns are orthogonal. A contrast is estimable if they span it, and so keep its squared length.
        is_estimable = np.isclose(np.sum(steps**2 / column_squares(root), axis=1), 2)
        return np.where(is_estimable, np.sum(steps**2, axis=1), np.nan)

    def residuals(self) -> Iterator[tuple[Any, Array]]:
        """Yield some units at a time, with their residuals (m, p)."""
        model, term_effects = self.model, self.effects
        model_effects = model.root @ (self._projections[0] - self._overlap @ term_effects)
        for units, values in self._batches():
            left = values - model.columns[units] @ model_effects - self._term[units] @ term_effects
            yield units, model.centred(left, units) * np.sqrt(model.weights[units])[:, None]

    @cached_property
    def _projections(self) -> tuple[Array, Array, Array]:
        """The values on orthonormal bases of the model and of what that leaves of the term, and their squares."""
        model, model_sums, term_sums, squares = self.model, np.zeros(1), np.zeros(1), np.zeros(1)
        for units, values in self._batches():
            weighted = model.centred(values, units) * model.weights[units, None]
            model_sums = model_sums + model.columns[units].T @ weighted
            term_sums = term_sums + self._term[units].T @ weighted
            squares = squares + column_squares(values)
        on_model = model.root.T @ model_sums
        return on_model, self._term_root.T @ (term_sums - self._overlap.T @ on_model), squares
