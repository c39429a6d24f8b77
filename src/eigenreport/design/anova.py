"""Analysis of variance under a study's design: repeats are averaged, and a term is tested after the blocks.

Values come as a stream. Beside a few numbers for each row, memory does not grow with the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import scipy

from eigenreport.design.design import Design, first_of_each, is_constant_within, numbered
from eigenreport.methods.blocks import Array, Blocks, with_positions
from eigenreport.methods.effects import level_means
from eigenreport.methods.linalg import column_squares

CELLS_AT_A_TIME = 8_000_000
NEGLIGIBLE = 1e-10  # of the largest sum of squares among a model's columns

# fmt: off
ObstacleCode = Literal[
    "", "one_class", "size", "memory", "chosen_by_labels", "shrinkage", "spanned_blocks", "confounded", "blocks",
    "no_freedom", "no_freedom_in_design", "little_freedom", "few_rows", "few_groups", "small_classes",
    "singular", "singular_residuals", "singular_class", "collinear", "constant_in_blocks", "features_in_blocks",
    "equal_distances", "equal_distances_in_blocks",
]
# fmt: on


@dataclass(frozen=True)
class Obstacle:
    """Why a test does not apply. It is false if nothing stands in the test's way."""

    code: ObstacleCode = ""
    df: int = 0  # the degrees of freedom that are left, for `little_freedom`
    blocks: list[str] = field(default_factory=list)  # the columns, for `spanned_blocks`

    def __bool__(self) -> bool:
        return bool(self.code)


@dataclass(frozen=True)
class Allowances:
    """What a test allows for. It is false if the rows were taken as independent."""

    means: int = 0  # how many were left, if repeats were averaged
    blocks: list[str] = field(default_factory=list)
    has_mixed_groups: bool = False

    def __bool__(self) -> bool:
        return bool(self.means or self.blocks or self.has_mixed_groups)


class NotApplicable(Exception):
    """A test's assumptions fail, in the way that its `obstacle` records."""

    def __init__(self, code: ObstacleCode, **details: Any) -> None:
        super().__init__(code)
        self.obstacle = Obstacle(code, **details)


def has_independent_rows(design: Design) -> bool:
    """Tell whether there is nothing to average or to allow for, so that the textbook's tests hold."""
    return not design.has_repeats and not design.factors


def indicators(factors: Sequence[Array], rows: int) -> Any:
    """Build a sparse 0/1 matrix with a column for each level of each factor (rows,)."""
    columns = [scipy.sparse.csr_array((np.ones(rows), (np.arange(rows), factor))) for factor in factors]
    return scipy.sparse.hstack([scipy.sparse.csr_array((rows, 0)), *columns], format="csr")


def products_within(levels: Array, left: Any, right: Any) -> Array:
    """Compute left' right for two sparse matrices (n, ...), once each is centred within the `levels` (n,)."""
    members = indicators([levels], len(levels))
    averaging = members.multiply(1 / np.bincount(levels)).tocsr()
    return (left.T @ right - (left.T @ members) @ (averaging.T @ right)).toarray()


def inverse_root(products: Array, columns: Any) -> Array:
    """Find R (L, rank) such that RR' is the pseudoinverse of the `products` (L, L) of some `columns`' residuals."""
    is_diagonal = np.count_nonzero(products) == np.count_nonzero(np.diag(products))  # as for one factor's levels
    eigenvalues, axes = (np.diag(products), np.eye(len(products))) if is_diagonal else np.linalg.eigh(products)
    largest = columns.multiply(columns).sum(axis=0).max(initial=0)
    is_left = eigenvalues > NEGLIGIBLE * largest
    return axes[:, is_left] / np.sqrt(eigenvalues[is_left])


def means_in_batches(
    blocks: Blocks, rows: Array, levels: Array, owners: Array, origin: Array
) -> Iterator[tuple[Array, Array]]:
    """Yield some levels (m,) at a time, with their means (m, p) less the `origin` (p,). Each batch takes a pass.

    `rows` are ascending positions in the stream, and have these `levels`. `owners` has a number for each level, and
    levels that share one come in the same batch.
    """
    counts = np.bincount(levels)
    batch_of_level = (np.cumsum(np.bincount(owners)) * len(origin) // CELLS_AT_A_TIME)[owners]
    for batch in np.unique(batch_of_level):
        members = np.flatnonzero(batch_of_level == batch)
        sums = np.zeros((len(members), len(origin)))
        for picked, values in _picked(blocks, rows):
            is_wanted = batch_of_level[levels[picked]] == batch
            if is_wanted.any():
                present, places = np.unique(levels[picked][is_wanted], return_inverse=True)
                block_sums = indicators([places], len(places)).T @ (values[is_wanted] - origin)
                sums[np.searchsorted(members, present)] += block_sums
        sums /= counts[members, None]
        yield members, sums


def _picked(blocks: Blocks, rows: Array) -> Iterator[tuple[Array, Array]]:
    """For each block, which of the ascending `rows` are in it (m,), and their values (m, p)."""
    for span, values, _ in with_positions(blocks):
        picked = np.arange(*np.searchsorted(rows, [span.start, span.stop]))
        if picked.size:
            yield picked, values[rows[picked] - span.start]


@dataclass(frozen=True)
class Specimens:
    """The specimens among some rows of a stream. A specimen's value is the mean of its rows."""

    blocks: Blocks
    rows: Array  # (n,) ascending positions in the stream
    of_row: Array  # (n,) the specimen of each of those
    design: Design  # with one entry for each specimen

    @classmethod
    def of(cls, design: Design, blocks: Blocks, wanted: Array | None = None) -> "Specimens":
        """Find the specimens among the `wanted` rows, or all. `design` describes every row of the stream."""
        rows = np.arange(len(design.codes)) if wanted is None else np.flatnonzero(wanted)
        design = design.where(rows)
        spanned = [name for name, levels in design.blocks.items() if not is_constant_within(levels, design.specimens)]
        if spanned:
            raise NotApplicable("spanned_blocks", blocks=spanned)
        return cls(blocks, rows, design.specimens, design.where(first_of_each(design.specimens)))

    def __len__(self) -> int:
        return len(self.design.codes)

    def means(self) -> Iterator[tuple[Array, Array]]:
        """Yield some specimens (m,) at a time, with their means (m, p). A group's specimens come together.

        The first row is subtracted from all, so that sums keep their digits at any offset.
        """
        origin = next(self.blocks())[0][0]
        if self.design.groups is None:
            return ((picked, values - origin) for picked, values in _picked(self.blocks, self.rows))
        return means_in_batches(self.blocks, self.rows, self.of_row, self.design.groups, origin)

    def allowances(self) -> Allowances:
        """Record what a test on these specimens allows for."""
        means = len(self) if len(self) < len(self.rows) else 0
        return Allowances(means, list(self.design.blocks), bool(self.design.mixed_groups))


class Anova:
    """A term after the design's factors, as in R's `anova(lm(y ~ block + term))` on the specimens' means.

    `term` is a sparse matrix (S, k) with a row for each specimen. Without one, only the factors are fitted.
    """

    def __init__(self, specimens: Specimens, term: Any = None) -> None:
        design, count = specimens.design, len(specimens)
        self.specimens = specimens
        self._term = indicators([], count) if term is None else term
        # Groups may be too many to have a column each. They are removed as means, within the batch that holds them.
        self._groups = design.groups if design.mixed_groups else None
        if self._groups is None:
            self._blocks = indicators(list(design.blocks.values()) or [np.zeros(count, int)], count)
        else:
            crossing = [levels for levels in design.blocks.values() if not is_constant_within(levels, self._groups)]
            self._blocks = indicators(crossing, count)
        self._block_root = inverse_root(self._products(self._blocks, self._blocks), self._blocks)
        self._overlap = self._block_root.T @ self._products(self._blocks, self._term)
        left_of_term = self._products(self._term, self._term) - self._overlap.T @ self._overlap
        self._term_root = inverse_root(left_of_term, self._term)
        groups = 0 if self._groups is None else int(self._groups.max()) + 1
        self.df_between: int = self._term_root.shape[1]
        self.df_within: int = count - groups - self._block_root.shape[1] - self.df_between

    @classmethod
    def of_classes(cls, specimens: Specimens) -> "Anova":
        """Fit the classes as the term, in the order of their codes. Raises NotApplicable if no test is left."""
        anova = cls(specimens, indicators([numbered(specimens.design.codes)], len(specimens)))
        if not anova.df_between:
            raise NotApplicable("confounded")
        if not anova.df_within:
            raise NotApplicable("no_freedom_in_design")
        return anova

    @property
    def between(self) -> Array:
        """A factor (df_between, p) of the scatter that the term explains after the blocks."""
        return self._projections[1]

    @property
    def between_squares(self) -> Array:
        """The term's sums of squares (p,) after the blocks."""
        return column_squares(self.between)

    @cached_property
    def within_squares(self) -> Array:
        """The residual sums of squares (p,)."""
        return sum((column_squares(residuals) for residuals, _ in self.residuals()), np.zeros(1))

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

    def residuals(self) -> Iterator[tuple[Array, Array]]:
        """Yield the residuals (m, p) of some specimens at a time, with their class codes (m,)."""
        term_effects = self.effects
        block_effects = self._block_root @ (self._projections[0] - self._overlap @ term_effects)
        for members, means in self.specimens.means():
            means -= self._blocks[members] @ block_effects
            means -= self._term[members] @ term_effects
            yield self._centred(means, members), self.specimens.design.codes[members]

    @cached_property
    def _projections(self) -> tuple[Array, Array]:
        """The values on orthonormal bases of the blocks, and of what those leave of the term."""
        block_sums, term_sums = np.zeros(1), np.zeros(1)
        for members, means in self.specimens.means():
            centred = self._centred(means, members)
            block_sums = block_sums + self._blocks[members].T @ centred
            term_sums = term_sums + self._term[members].T @ centred
        on_blocks = self._block_root.T @ block_sums
        return on_blocks, self._term_root.T @ (term_sums - self._overlap.T @ on_blocks)

    def _products(self, left: Any, right: Any) -> Array:
        return (left.T @ right).toarray() if self._groups is None else products_within(self._groups, left, right)

    def _centred(self, means: Array, members: Array) -> Array:
        if self._groups is None:
            return means
        groups = numbered(self._groups[members])
        return means - level_means(means, groups)[groups]
