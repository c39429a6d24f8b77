"""Feature tests, classical tests and parallel analysis under blocks and groups."""

import json

import numpy as np
import pandas as pd
import pytest
from helpers import read_tsv, write_config
from in_process import drawing_only, make_results
from numpy.testing import assert_allclose
from scipy import stats

import eigenreport
from eigenreport.design import specimens as anova_module
from eigenreport.design.design import Design
from eigenreport.design.specimens import NotApplicable, Specimens
from eigenreport.figures.classes import markers
from eigenreport.methods.lda import fit_lda
from eigenreport.methods.summary import summarise
from eigenreport.statistics.lda import significance
from eigenreport.statistics.pca import association, retention
from eigenreport.statistics.pca.adequacy import adequacy
from eigenreport.statistics.pca.retention import components_to_keep

ROWS = np.arange(48)
_random = np.random.default_rng(0)
_UNEQUAL = np.repeat(np.arange(16), [12, 8, 4, 2] + [2] * 10 + [1, 1])
DESIGNS = {
    "pairs": Design(ROWS % 2, blocks={"pair": ROWS // 2}),
    "crossed": Design(_random.integers(3, size=48), blocks={"day": _random.integers(4, size=48), "lab": ROWS % 3}),
    "nested": Design(ROWS // 3 % 2, ROWS // 3),
    "unequal": Design(_UNEQUAL % 2, _UNEQUAL),
    "nested in blocks": Design(ROWS // 2 % 3, ROWS // 2, {"day": ROWS // 10}),
    "visits": Design(ROWS // 2 % 2, ROWS // 4),
    "visits on days": Design(ROWS % 3, ROWS // 4, {"day": (ROWS % 3 + ROWS // 4) % 2}),
}
each_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def in_blocks(values, codes):
    return lambda: ((values[at : at + 7], codes[at : at + 7]) for at in range(0, len(codes), 7))


def dummies(factors, rows):
    return np.hstack([np.ones((rows, 1)), *(pd.get_dummies(np.asarray(factor)).to_numpy(float) for factor in factors)])


def left_by(columns, values):
    """The residuals of least squares, and their degrees of freedom."""
    coefficients, _, rank, _ = np.linalg.lstsq(columns, values, rcond=1e-10)
    return values - columns @ coefficients, len(values) - rank


def noise(design, features, seed):
    """No class effect, tight replicates, and the blocks removed."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(48, features))
    if design.groups is not None:
        values = 0.3 * values + random.normal(size=(48, features))[design.groups]
        values += 0.5 * random.normal(size=(48, features))[design.specimens]
    return left_by(dummies(design.blocks.values(), 48), values)[0]


def by_the_rule(design, values):
    """The specimens' means, their classes, and the dummy columns of their blocks."""
    groups = ROWS if design.groups is None else design.groups
    facts = pd.DataFrame({"group": groups, "class": design.codes, **design.blocks})[design.codes >= 0]
    keys = [facts["group"], facts["class"]]
    means, facts = (
        pd.DataFrame(values[design.codes >= 0], facts.index).groupby(keys).mean(),
        facts.groupby(keys).first(),
    )
    groups, classes = (means.index.get_level_values(level) for level in (0, 1))
    factors = [facts[name] for name in design.blocks] + ([groups] if groups.has_duplicates else [])
    return means.to_numpy(), classes.to_numpy(), dummies(factors, len(means))


def scatters(design, values):
    """Between and within, each with its degrees of freedom."""
    means, classes, blocks = by_the_rule(design, values)
    reduced, df_reduced = left_by(blocks, means)
    full, df_full = left_by(np.hstack([blocks, dummies([classes], len(means))]), means)
    return reduced.T @ reduced - full.T @ full, df_reduced - df_full, full.T @ full, df_full


def specimens_of(design, values):
    return Specimens.of(design, in_blocks(values, design.codes), design.is_labelled)


def summary_of(design, values):
    return summarise(values, design.codes, design.codes.max() + 1)


@each_design
@pytest.mark.parametrize("cells", [20, 10**6])
def test_feature_tests_are_those_of_least_squares(design, cells, monkeypatch):
    monkeypatch.setattr(anova_module, "CELLS_AT_A_TIME", cells)
    design = Design(np.where(ROWS % 11 == 0, -1, design.codes), design.groups, design.blocks)
    values = np.exp(noise(design, 4, 1))  # a later transform puts some of the blocks back
    between, df_between, within, df_within = scatters(design, values)
    statistic = np.diag(between) / df_between / (np.diag(within) / df_within)
    anova = specimens_of(design, values + 1e4).anova_of_classes()
    tests = significance.feature_tests_under_design(anova, summary_of(design, values + 1e4))
    assert_allclose(tests[:, 1], statistic, rtol=1e-7)
    assert_allclose(tests[:, 2], stats.f.sf(statistic, df_between, df_within), rtol=1e-7)


@each_design
def test_class_effects_are_free_of_the_blocks(design):
    values = np.array([0.0, 2.0, 5.0])[design.codes] + sum(
        7.0 * factor for factor in [*design.blocks.values(), *design.mixed_groups]
    )
    effects = specimens_of(design, values[:, None]).anova_of_classes().effects[:, 0]
    assert_allclose(effects - effects[0], [0, 2, 5][: len(effects)], atol=1e-10)


def test_a_feature_that_the_blocks_explain_has_no_test():
    design = DESIGNS["visits on days"]
    values = np.column_stack([np.sqrt(design.groups), noise(design, 1, 0)])
    anova = specimens_of(design, values).anova_of_classes()
    tests = significance.feature_tests_under_design(anova, summary_of(design, values))
    assert np.isnan(tests).all(axis=1).tolist() == [True, False]


@pytest.mark.parametrize(
    ("design", "reason"),
    [
        (Design(ROWS // 4 % 2, ROWS // 4, {"day": ROWS % 2}), "spanned_blocks"),
        (Design(ROWS % 2, blocks={"day": ROWS % 4}), "confounded"),
        (Design(ROWS % 2, ROWS % 2), "no_freedom_in_design"),
    ],
)
def test_reasons_to_leave_the_tests_out(design, reason):
    with pytest.raises(NotApplicable, match=reason):
        specimens_of(design, noise(design, 2, 0)).anova_of_classes()


def test_a_class_in_a_block_of_its_own_costs_a_degree_of_freedom():
    design = Design(ROWS % 3, blocks={"day": (ROWS % 3 == 2).astype(int)})
    anova = specimens_of(design, noise(design, 2, 0)).anova_of_classes()
    assert (anova.df_between, anova.df_within) == (1, 45)


@each_design
def test_wilks_lambda_and_sphericity_are_those_of_least_squares(design):
    values = noise(design, 3, 2)
    between, df_between, within, df_within = scatters(design, values)
    summary = summary_of(design, values)
    first = significance.wilks_tests_under_design(specimens_of(design, values), fit_lda(summary))[0]
    wilks = np.linalg.det(within) / np.linalg.det(within + between)
    assert_allclose(first[1:4], [wilks, -(df_within - (4 - df_between) / 2) * np.log(wilks), 3 * df_between])

    means, _, blocks = by_the_rule(design, values)
    residuals, freedom = left_by(blocks, means)
    measures = adequacy(summary, design, in_blocks(values, design.codes))
    assert_allclose(measures.chi_square, -(freedom - 11 / 6) * np.log(np.linalg.det(np.corrcoef(residuals.T))))


def test_box_m_is_that_of_the_means_and_needs_no_blocks():
    design = DESIGNS["unequal"]
    values = noise(design, 3, 3)
    lda = fit_lda(summary_of(design, values))
    means, classes, _ = by_the_rule(design, values)
    first, second = (np.cov(means[classes == code].T) for code in (0, 1))
    wanted = 14 * np.log(np.linalg.det((first + second) / 2)) - 7 * np.log(np.linalg.det(first @ second))
    assert_allclose(significance.box_test_under_design(specimens_of(design, values), lda).box_m, wanted)
    with pytest.raises(NotApplicable, match="blocks"):
        significance.box_test_under_design(specimens_of(DESIGNS["pairs"], values), lda)


def test_associations_are_scipys_tests_of_pairs_and_of_means():
    scores, pairs, nested = noise(DESIGNS["nested"], 2, 4), DESIGNS["pairs"], DESIGNS["nested"]
    paired = association.association(scores, pairs.codes, pairs, False)
    assert_allclose(paired.p_values, stats.ttest_rel(scores[::2], scores[1::2]).pvalue)
    ages = np.sqrt(nested.groups)
    by_age = association.association(scores, ages, nested, True)
    assert_allclose(by_age.p_values[0], stats.linregress(ages[::3], scores[:, 0].reshape(16, 3).mean(axis=1)).pvalue)
    removed = association.association(scores, ROWS // 2, pairs, False)
    assert np.isnan(removed.p_values).all()


@each_design
def test_noise_is_significant_one_time_in_twenty(design):
    values = noise(design, 4000, 5)
    anova = specimens_of(design, values).anova_of_classes()
    p_values = significance.feature_tests_under_design(anova, summary_of(design, values))[:, 2]
    assert 0.035 < np.mean(p_values < 0.05) < 0.065


def components_kept(design, values):
    given = summary_of(design, values), eigenreport.fit(values).pca, in_blocks(values, design.codes)
    return components_to_keep(*given, design, 0).by_parallel_analysis


@each_design
def test_parallel_analysis_keeps_a_real_component_and_no_noise(design, monkeypatch):
    monkeypatch.setattr(retention, "MOST_DRAWS", 39)  # the level is 5% at any number
    kept = [components_kept(design, noise(design, 30, seed)) for seed in range(10)]
    assert np.count_nonzero(kept) <= 2
    values = noise(design, 31, 0)
    assert components_kept(design, values[:, 1:] + 1.5 * values[:, :1]) == 1


@pytest.mark.parametrize(("copies", "rows"), [(1, 6000), (2, 6000), (20, 400)])
def test_a_sample_of_a_tall_table_gives_the_noise_of_its_independent_rows(copies, rows):
    groups = np.repeat(np.arange(rows), copies)
    values, design = np.random.default_rng(0).normal(size=(rows, 2))[groups], Design(groups * 0, groups)
    given = summarise(values, design.codes, 1), eigenreport.fit(values).pca, lambda: [(values, design.codes)]
    # Two standardized features have the eigenvalues 1 ± |r|, and by chance r has the deviation 1 / √n.
    assert_allclose(components_to_keep(*given, design, 0).noise_eigenvalues[0] - 1, 1.96 / np.sqrt(rows), rtol=0.2)


def test_the_report_says_what_was_allowed_for_or_why_not(tmp_path):
    design = DESIGNS["unequal"]
    values = noise(design, 3, 6) + 2.0 * design.codes[:, None]
    table = pd.DataFrame(values, columns=list("abc"))
    table = table.assign(arm=np.array(["x", "y"])[design.codes], mouse=[f"m{at}" for at in design.groups])
    table.assign(day=np.array(["mon", "tue"])[ROWS % 2]).to_csv(tmp_path / "mice.csv", index=False)
    nested = {"source": "mice.csv", "label": "arm", "validation": {"group": "mouse"}}
    nested["figures"] = {"formats": [], "dpi": 50}
    write_config(tmp_path, {"nested": nested, "spanning": nested | {"transform": [{"remove": "day"}]}})
    with drawing_only(markers.box_plots, markers.volcano):
        make_results(tmp_path, "results/nested/report.html")
    make_results(tmp_path, "results/spanning/report.html")

    folder = tmp_path / "results" / "nested"
    means, classes, _ = by_the_rule(design, values)
    tests = pd.DataFrame(read_tsv(folder / "lda/feature_tests.tsv")).sort_values("feature")
    first, second = means[classes == 0], means[classes == 1]
    assert_allclose(tests["p_value"].astype(float), stats.ttest_ind(first, second).pvalue)
    assert_allclose(tests["difference"].astype(float), second.mean(axis=0) - first.mean(axis=0))
    assert "tested on 16 means" in (folder / "report.html").read_text("utf-8")

    folder = tmp_path / "results" / "spanning"
    rows = read_tsv(folder / "lda/feature_tests.tsv")
    assert [(row["f"], row["p_value"], row["highest"]) for row in rows] == [("", "", "y")] * 3
    assert "F tests are left out" in (folder / "report.html").read_text("utf-8")
    captions = json.dumps(json.loads((folder / "cache/captions.json").read_text("utf-8")))
    assert "allows no test" in captions
    assert "lda_volcano" not in captions
