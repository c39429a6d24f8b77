"""The test of each factor and interaction of a joined label, in the whole table and in each feature."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy

from eigenreport.base import limits
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.sampling import stratified_sample
from eigenreport.design.design import combined, first_of_each
from eigenreport.design.factors import Stratum, Term, terms_of
from eigenreport.design.linear_model import NEGLIGIBLE, Anova, LinearModel, benjamini_hochberg, f_ratio, indicators
from eigenreport.design.shuffles import FEWEST_SHUFFLES, LEVEL, PermutationTest, share_as_large
from eigenreport.design.specimens import Allowances, Specimens
from eigenreport.design.units import Units
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import as_blocks
from eigenreport.reading.cells.levels import natural_order
from eigenreport.statistics.lda.permanova import BUDGET, compacted, shuffle_cost

NAN = float("nan")
FEWEST_PERMUTATIONS = 199  # to which the cost may cut them; seven terms can then still reach the level
DRAWN_FEATURES = 6

Reason = Literal["", "one_level", "empty_cells", "confounded", "no_replication", "constant"]


@dataclass(frozen=True)
class TermTest:
    """One term's test in the whole table, or the `reason` why there is none."""

    name: str
    factors: list[int]
    reason: Reason = ""
    is_between: bool = False  # it was tested on the groups' means
    df: int = 0
    r_squared: float = NAN
    f: float = NAN
    p_value: float = NAN
    permutations: int = 0
    is_too_small: bool = False  # the shuffles are too few to reach the level
    is_sampled: bool = False  # only some units were shuffled
    features_found: int = 0
    is_at_floor: bool = False  # no random shuffle did as well, so the p-value is a bound

    @property
    def row(self) -> list[Any]:
        """Its cells in pca/terms.tsv."""
        return [self.name, *([""] * 4 if self.reason else [self.df, self.r_squared, self.f, self.p_value])]


@dataclass(frozen=True)
class Interaction:
    """The specimens of each cell, in the features where the clearest interaction is strongest."""

    term: int  # its position among the tests
    features: Array  # (q,)
    cells: Array  # (K, factors) each cell's levels
    means: Array  # (K, q)
    errors: Array  # (K, q) standard errors; NaN for a single specimen


@dataclass(frozen=True)
class Terms:
    """What the terms of a label do. It is empty unless the label lists two or three columns."""

    factors: list[str] = field(default_factory=list)
    levels: list[list[str]] = field(default_factory=list)
    tests: list[TermTest] = field(default_factory=list)
    allowances: Allowances = field(default_factory=Allowances)
    empty_cells: int = 0
    interaction: Interaction | None = None


def analyse_terms(dataset: Dataset, scale: Array, validation: Mapping[str, Any]) -> tuple[Terms, pd.DataFrame]:
    """Test the terms, and make the table of lda/feature_terms.tsv. `scale` (p,) divides the features for the PCA."""
    names = dataset.table.parts[0].label_parts
    if len(names) not in (2, 3) or len(dataset.plan.classes) < 2:
        return Terms(), pd.DataFrame()
    levels, specimens, cells = _read_factors(dataset)
    if len(cells) < 2:
        return Terms(), pd.DataFrame()
    total = Anova(LinearModel(len(specimens), None), indicators([], len(specimens)), specimens.means)
    found = {
        term: (test, by_feature)
        for stratum in (Stratum(specimens, cells), Stratum(specimens, cells, is_between=True))
        for term, test, by_feature in _tests_in(stratum, names, scale, total.within_squares, validation)
    }
    tests, by_feature = map(list, zip(*(found[term] for term in terms_of(len(names))), strict=True))
    table = pd.concat(
        pd.DataFrame(own).assign(feature=dataset.plan.features, term=test.name, is_tested=not test.reason)
        for test, own in zip(tests, by_feature, strict=True)
    ).sort_values([1, 0], ascending=[True, False], ignore_index=True)
    table[[0, 1, 2]] = table[[0, 1, 2]].astype(object).where(table["is_tested"], "", axis=0)
    empty_cells = int(np.prod([len(own) for own in levels])) - len(cells)
    interaction = _clearest_interaction(tests, by_feature, specimens, cells)
    terms = Terms(names, levels, tests, specimens.allowances(), empty_cells, interaction)
    return terms, table[["feature", "term", 0, 1, 2]]


def _read_factors(dataset: Dataset) -> tuple[list[list[str]], Specimens, Array]:
    """Each factor's levels, the specimens with their cells as codes, and the cells' levels (K, factors).

    The columns themselves are read, since `classes` may have renamed or merged the joined labels.
    """
    seen: dict[tuple[str, ...], int] = {}
    numbers = []
    for block in dataset.table.blocks():
        rows = zip(*(block.texts[name].to_pylist() for name in block.part.label_parts), strict=True)
        numbers.append(np.array([seen.setdefault(row, len(seen)) for row in rows]))
    texts, of_row, classes = np.array(list(seen), object), np.concatenate(numbers), dataset.plan.classes
    # A mean of replicates from merged classes has no level.
    kept = np.flatnonzero(dataset.design.is_labelled & (texts != "").all(axis=1)[of_row])
    _, first, codes = np.unique(of_row[kept], return_index=True, return_inverse=True)
    texts = texts[of_row[kept[first]]]
    by_class = texts[np.argsort(dataset.design.codes[kept[first]], kind="stable")]
    in_order = natural_order if classes == natural_order(classes) else list  # `classes` may give another order
    levels = [in_order(dict.fromkeys(column)) for column in by_class.T]
    cells = np.column_stack([pd.Index(own).get_indexer(column) for own, column in zip(levels, texts.T, strict=True)])
    design = replace(dataset.design.where(kept), codes=codes)
    return (
        levels,
        Specimens(as_blocks(dataset.prepared), kept, design.specimens, design.of_units(design.specimens)),
        cells,
    )


def _tests_in(
    stratum: Stratum, names: list[str], scale: Array, total: Array, validation: Mapping[str, Any]
) -> Iterator[tuple[Term, TermTest, Array]]:
    """Each term, with its test and its features' F, p and adjusted p (p, 3). `total` (p,) is the specimens' squares."""
    if not stratum.terms:
        return
    full, chosen = stratum.anova(), _units_to_shuffle(stratum)
    points = _points(stratum, chosen, scale)
    size = len(stratum.specimens) / full.model.rows  # of a unit, on average
    for term in stratum.terms:
        anova, test = stratum.anova(term), TermTest(":".join(names[at] for at in term), list(term))
        between, within = size * anova.between_squares, size * full.within_squares
        is_varying = between + within > NEGLIGIBLE**2 * total
        if reason := _reason(stratum.cells[:, list(term)], anova.df_between, full.df_within, is_varying):
            yield term, replace(test, reason=reason), np.full((len(scale), 3), NAN)
            continue
        degrees = anova.df_between, full.df_within
        f = np.where(is_varying, f_ratio(between, within, *degrees), NAN)
        p_values = scipy.special.fdtrc(*degrees, f)
        adjusted = benjamini_hochberg(p_values)
        explained, error, whole = (np.sum(squares / scale**2) for squares in (between, within, total))
        test = replace(
            _shuffled(test, stratum, chosen, points, validation),
            is_between=stratum.is_between,
            df=anova.df_between,
            r_squared=float(explained / whole),
            f=float(f_ratio(explained, error, *degrees)),
            features_found=int(np.sum(adjusted <= LEVEL)),
        )
        yield term, test, np.column_stack([f, p_values, adjusted])


def _reason(cells: Array, df: int, df_error: int, is_varying: Array) -> Reason:
    """Why a term has no test, if so. `cells` (K, k) has the levels of its factors."""
    counts = cells.max(axis=0) + 1
    if counts.min() == 1:
        return "one_level"
    if not df:
        return "empty_cells" if len(np.unique(cells, axis=0)) < counts.prod() else "confounded"
    if not df_error:
        return "no_replication"
    return "" if is_varying.any() else "constant"


def _units_to_shuffle(stratum: Stratum) -> Array:
    """The ascending positions of all units that take part or, in a large table, of a sample with its groups whole."""
    design = stratum.design_after([])
    if not design.mixed_groups:
        return stratified_sample(design.codes, limits.SAMPLE_ROWS)
    is_mixed = design.is_in_mixed_group
    groups = np.unique(stratum.groups[is_mixed])
    sample = stratified_sample(np.zeros_like(groups), len(groups) * limits.SAMPLE_ROWS // is_mixed.sum())
    return np.flatnonzero(np.isin(stratum.groups, groups[sample]))


def _points(stratum: Stratum, chosen: Array, scale: Array) -> Array:
    points = np.zeros((len(chosen), len(scale)))
    for units, values in stratum.values():
        is_chosen = np.isin(units, chosen)
        points[np.searchsorted(chosen, units[is_chosen])] = values[is_chosen] / scale
    return compacted(points)


def _shuffled(
    test: TermTest, stratum: Stratum, chosen: Array, points: Array, validation: Mapping[str, Any]
) -> TermTest:
    """Freedman and Lane's test: the cells are shuffled against what the terms before this one leave."""
    if not validation["permutations"]:
        return test
    term, first = tuple(test.factors), first_of_each(stratum.units)[chosen]
    levels = {own: stratum.levels(own)[first] for own in stratum.terms}
    before = [levels[other] for other in stratum.before(term) if other in levels]
    # Between groups, the other stratum's terms are slopes. Within groups, they have gone with the groups.
    whole = stratum.design_after([own for own in stratum.before(term) if stratum.is_between and own not in levels])
    units = Units(points, replace(whole.where(chosen), codes=combined(list(levels.values()))), is_weighted=False)
    residuals, of_cells = LinearModel.of(units.design, before).residuals(points), first_of_each(units.codes)
    cost = 3 * len(levels) * shuffle_cost(len(points), points.shape[1], len(of_cells), units.design)
    count = min(validation["permutations"], max(FEWEST_PERMUTATIONS, int(BUDGET / cost)))

    def explained_by(*factors: Array) -> Array:
        span = indicators([np.zeros(len(of_cells), int), *(own[of_cells] for own in factors)], len(of_cells)).toarray()
        return units.under_shuffles(residuals, lambda squares: squares.sum(axis=1), count, validation["seed"], span)

    squares = np.sum(residuals**2)
    between = explained_by(*before, levels[term]) - explained_by(*before)
    ratios = np.maximum(between, 0) / np.maximum(squares - explained_by(units.codes), NEGLIGIBLE * squares or 1)
    p_value = float(share_as_large(ratios, ratios[0]))
    return replace(
        test,
        p_value=p_value,
        is_at_floor=PermutationTest(
            p_value, len(ratios) - 1, is_exhaustive=units.shuffles.are_enumerated(count)
        ).is_at_floor,
        permutations=len(ratios) - 1,
        is_too_small=units.shuffles.are_too_few or count < FEWEST_SHUFFLES,
        is_sampled=len(chosen) < (whole.is_in_mixed_group.sum() or len(whole.codes)),
    )


def _clearest_interaction(
    tests: list[TermTest], by_feature: list[Array], specimens: Specimens, cells: Array
) -> Interaction | None:
    tested = [at for at, test in enumerate(tests) if len(test.factors) > 1 and not test.reason]
    if not tested:
        return None
    at = min(tested, key=lambda at: (np.nan_to_num(tests[at].p_value), -tests[at].f))
    f = by_feature[at][:, 0]
    features = np.argsort(-f, kind="stable")[: min(DRAWN_FEATURES, np.sum(~np.isnan(f)))]
    values = pd.concat(pd.DataFrame(means[:, features], members) for members, means in specimens.means())
    by_cell = values.groupby(specimens.design.codes[values.index])
    origin = next(specimens.blocks())[0][0, features]  # which `means` has subtracted
    return Interaction(at, features, cells, by_cell.mean().to_numpy() + origin, by_cell.sem().to_numpy())
