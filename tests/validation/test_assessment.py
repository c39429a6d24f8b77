"""A claim is suspect if it does not survive a likely correction, and stands if it does."""

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import validated
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

from eigenreport.checks.design.twins import twin_clusters
from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets, checked_settings
from eigenreport.design.design import Design
from eigenreport.validation.assessment import assess
from eigenreport.validation.permutation import permutation_test
from eigenreport.validation.verdict import verdict_on
from eigenreport.wording.verdict import verdict_sentence

ROW = np.arange(48)


def shifts(factor, size, features=20, seed=0):
    """One normal draw for each level."""
    return size * np.random.default_rng([seed, factor.max()]).normal(size=(factor.max() + 1, features))[factor]


def table_of(values, classes, **columns):
    texts = {name: [f"L{cell}" if np.isreal(cell) else cell for cell in cells] for name, cells in columns.items()}
    return pd.DataFrame({"arm": np.array(["a", "b"])[classes], **texts}).join(pd.DataFrame(values).add_prefix("x"))


@pytest.fixture
def judge(tmp_path):
    def judged(table, **given):
        given = {"label": "arm", **given, "validation": {"permutations": 199, **given.get("validation", {})}}
        checked, settings = validated(tmp_path, table.to_csv(index=False), **given), checked_settings(given)
        _, accuracy, warnings = assess(
            checked.dataset, checked.sample, checked.dataset.trained(settings).reduced_lda, settings
        )
        return verdict_on(accuracy), accuracy, " ".join(warnings + checked.profile["warnings"])

    return judged


@pytest.mark.parametrize("blocks", [[ROW[:24] // 2], [ROW[:24] // 2, (ROW[:24] // 4 + ROW[:24] % 2) % 3]])
def test_the_permutation_test_keeps_its_level_under_remove(blocks):
    design, random = Design(ROW[:24] % 2, blocks=dict(zip("ab", blocks, strict=False))), np.random.default_rng(0)
    dummies = np.hstack([np.eye(levels.max() + 1)[levels] for levels in blocks])
    leaves = np.eye(24) - dummies @ np.linalg.pinv(dummies)
    p_values = [permutation_test(leaves @ random.normal(size=(24, 30)), design, 39, at).p_value for at in range(200)]
    assert 2 <= np.sum(np.array(p_values) <= 0.05) <= 21  # the central 99.8% of the binomial law


def test_a_few_sites_are_tested_row_by_row_only_if_they_agree():
    design = Design(ROW % 2, ROW // 16)
    agreeing = permutation_test(shifts(ROW, 1) + shifts(ROW // 16, 2) + shifts(ROW % 2, 2), design, 99, 0)
    differing = permutation_test(shifts(ROW, 1) + shifts(ROW // 16 * 2 + ROW % 2, 2), design, 99, 0)
    assert (agreeing.p_value, agreeing.is_too_small, differing.arrangements) == (0.01, False, 4)


SUBJECT, UNEVEN = ROW // 4, np.where(ROW % 6 == 0, 1 - ROW // 24, ROW // 24)
OF_SUBJECTS = shifts(ROW, 1) + shifts(SUBJECT, 1.2)
# The values without an effect, the classes, other columns, the config, and what the sentence must give as the cure.
DOUBTS = {
    "a column": (OF_SUBJECTS, SUBJECT % 2, {"pen": SUBJECT}, {}, "`validation.group: pen`"),
    "averaged": (
        shifts(ROW, 1) + shifts(ROW // 4, 3),
        SUBJECT % 2,
        {"donor": SUBJECT, "vial": ROW // 2},
        {"rows": {"average": "vial"}},
        "`validation.group: donor`",
    ),
    "above a group": (
        shifts(ROW, 1) + shifts(ROW // 4, 3),
        SUBJECT % 2,
        {"pen": SUBJECT, "vial": ROW // 2},
        {"validation": {"group": "vial"}},
        "`validation.group: pen`",
    ),
    "names": (OF_SUBJECTS, SUBJECT % 2, {"scan": [f"k{at // 4}.{at % 4}" for at in ROW]}, {}, "scan: '{subject}.*'"),
    "twins": (shifts(ROW, 0.2) + shifts(SUBJECT, 1), SUBJECT % 2, {}, {}, "`validation.group` to it"),
    "batch": (shifts(ROW, 1) + shifts(ROW // 24, 2), UNEVEN, {"oven": ROW // 24}, {}, "remove: oven"),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_noise_is_suspect_with_its_cure_and_an_effect_survives(name, judge):
    values, classes, columns, given, cure = DOUBTS[name]
    verdict, accuracy, _ = judge(table_of(values, classes, **columns), **given)
    assert verdict.name == "suspect" and cure in verdict_sentence(accuracy)
    verdict, accuracy, _ = judge(table_of(values + shifts(classes, 12), classes, **columns), **given)
    assert verdict.name == "separate" and accuracy.outcomes


def test_doubts_that_are_survived_alone_are_also_tried_together(judge):
    """The classes differ by an oven's shift and by depth, and by nothing else."""
    row = np.arange(96)
    classes = row // 48
    oven = np.where(row % 6 == 0, 1 - classes, classes)
    means = 300 * np.exp(shifts(oven, 0.3, 40)) * (1 + 0.6 * classes[:, None])
    _, accuracy, _ = judge(table_of(np.random.default_rng(0).poisson(means), classes, oven=oven))
    tried = [([doubt.name for doubt in own.doubts], own.survives) for own in accuracy.outcomes]
    assert tried == [(["batch"], True), (["totals"], True), (["batch", "totals"], False)]


def test_accuracy_that_a_grouping_takes_away_leads_the_verdict(judge):
    row = np.arange(160)
    subject, classes = row // 4, row // 4 % 2
    values = shifts(row, 0.5, 40) + shifts(subject, 1, 40) + 2 * np.eye(40)[0] * classes[:, None]
    table = table_of(values, classes, patient=subject)
    verdict, accuracy, _ = judge(table)
    by_subject = cross_val_score(LinearDiscriminantAnalysis(), values, classes, groups=subject, cv=LeaveOneGroupOut())
    assert accuracy.under_groups.accuracy == pytest.approx(by_subject.mean(), abs=0.07)  # it takes 20 folds, not 40
    assert verdict.name == "overlap" and f"only {accuracy.under_groups.accuracy:.0%}" in verdict_sentence(accuracy)
    assert judge(table, validation={"dismiss": ["subjects", "order", "replicates"]})[0].name == "separate"


SHUFFLED = np.random.default_rng(0).permutation(48)
AGE = np.random.default_rng(1).normal(size=48) + 1.5 * (ROW % 2)
LATER = np.where(SHUFFLED % 6 == 0, 1 - ROW // 24, ROW // 24)
LOGS = np.linspace(18, 32, 20) + shifts(ROW, 0.5) + shifts(ROW, 0.5, 1, seed=3) + 2 * (ROW % 2)[:, None]
WITH_GAPS = np.where((shifts(ROW, 1, seed=2) > 0.5) & (ROW % 2 == 1)[:, None], np.nan, 20 + shifts(ROW, 1))
DATES = [str(np.datetime64("2024-03-01T12:00") + int(5000 * age)) for age in AGE]
BY_AGE = shifts(ROW, 1) + np.outer(AGE, [1, -1] * 10)
# The doubt, the values without an effect, the classes, a further column, and the config.
FROM_THE_NUMBERS = [
    ("covariate", BY_AGE, ROW % 2, AGE, {}),
    ("covariate", BY_AGE, ROW % 2, DATES, {}),
    ("order", shifts(ROW, 1) + np.outer(ROW / 14, [1, -1] * 10), LATER, None, {}),
    ("order", OF_SUBJECTS, SUBJECT % 2, None, {"validation": {"dismiss": ["replicates"]}}),
    ("subjects", OF_SUBJECTS[SHUFFLED], SUBJECT[SHUFFLED] % 2, ["", *(f"s{at}" for at in SUBJECT[SHUFFLED[1:]])], {}),
    ("subjects", (shifts(ROW, 1) + shifts(ROW // 12, 1))[SHUFFLED], SHUFFLED // 24, SHUFFLED // 12 * 5 % 7, {}),
    ("batch", shifts(ROW, 1) + shifts(ROW // 24, 2), UNEVEN, ROW // 24, {}),
    ("totals", LOGS, ROW % 2, None, {}),
    ("gaps", WITH_GAPS, ROW % 2, None, {"missing": "half-minimum", "validation": {"folds": 5}}),
]


@pytest.mark.parametrize(("doubt", "values", "classes", "cells", "given"), FROM_THE_NUMBERS)
def test_a_doubt_comes_from_the_numbers_whatever_its_column_is_called(doubt, values, classes, cells, given, judge):
    def judged(values, name):
        column = {} if cells is None else {name: cells}
        return judge(table_of(values, classes).assign(**column), ignore=list(column), **given)[:2]

    names = ["v7"] if cells is None else ["patient", "batch", "genotype", "Herkunft"]
    results = [judged(values, name) for name in names]
    assert {(verdict.name, accuracy.suspicion.name) for verdict, accuracy in results} == {("suspect", doubt)}
    assert len({tuple(outcome.p_value for outcome in accuracy.outcomes) for _, accuracy in results}) == 1
    assert judged(values + shifts(classes, 6, seed=5), names[0])[0].claims_a_difference


def test_a_table_that_is_sorted_by_batch_and_class_raises_no_doubt_of_order(judge):
    values = shifts(ROW, 1) + shifts(ROW // 12, 4) + shifts(ROW // 6 % 2, 0.7)
    verdict, accuracy, _ = judge(table_of(values, ROW // 6 % 2, plate=ROW // 12))
    assert verdict.claims_a_difference and not any(own.doubts[0].count for own in accuracy.outcomes)


def test_a_factor_that_interacts_with_the_class_is_no_subject(judge):
    values = shifts(ROW, 1) + shifts(ROW % 4, 2) + shifts(ROW % 2, 2)
    verdict, accuracy, _ = judge(table_of(values, ROW % 2, sex=[*[""] * 8, *np.where(ROW[8:] % 4 < 2, "f", "m")]))
    assert verdict.claims_a_difference and "subjects" not in [own.name for own in accuracy.outcomes]


def test_a_few_lengths_that_differ_in_size_are_no_logs(judge):
    lengths = np.linspace(8, 90, 10) + shifts(ROW, 1, 10) + shifts(ROW, 1, 1, seed=3) + 6 * (ROW % 2)[:, None]
    assert judge(table_of(lengths, ROW % 2))[1].outcomes == []


def test_regions_within_the_classes_are_not_offered_as_subjects(judge):
    region = np.random.default_rng(0).permutation(400) // 50
    values = shifts(np.arange(400), 1, 5) + shifts(region, 1, 5) + shifts(region % 2, 5, 5)
    assert "validation.group" not in judge(table_of(values, region % 2, area=region))[2]


def test_points_along_one_axis_are_no_replicates():
    baseline = np.repeat(np.arange(10), 3)[:, None] + 0.02 * shifts(ROW[:30], 1, 1)
    assert twin_clusters(baseline + shifts(ROW[:30], 0.01, 50)) is None


COUNTS = np.random.default_rng(1).poisson(np.outer(1 + ROW[:16] % 2, np.geomspace(20, 2000, 100)))


def test_depth_is_a_doubt_that_can_be_dismissed_but_size_is_a_finding(judge):
    table = table_of(COUNTS, ROW[:16] % 2)
    assert judge(table)[1].suspicion.doubts[0].cure["transform"][0] == "size_factors"
    verdict, accuracy, _ = judge(table, validation={"dismiss": ["totals"]})
    assert verdict.name == "separate" and [(own.name, own.is_dismissed) for own in accuracy.outcomes] == [
        ("totals", True)
    ]
    verdict, accuracy, _ = judge(table.iloc[:, :6])
    assert (verdict.name, accuracy.outcomes) == ("separate", [])


def test_a_filter_among_a_fitted_class_is_a_doubt_but_not_among_projected_rows(judge):
    table = table_of(np.exp(shifts(ROW[:16], 0.5, 3000)), ROW[:16] % 2)
    verdict, _, warnings = judge(table, filter={"max_rsd": {"percent": 25, "among": {"arm": "a"}}})
    assert verdict.name == "suspect" and "filter sees the label" in warnings
    table.loc[:3, "arm"] = "QC"
    among = {"arm": "QC"}
    verdict, _, warnings = judge(table, filter={"max_rsd": {"percent": 25, "among": among}}, rows={"project": among})
    assert verdict.name == "no_evidence" and "sees the label" not in warnings


def test_clusters_that_a_harmless_batch_makes_are_no_replicates(judge):
    row = ROW[:20]
    values = shifts(row, 0.2) + shifts(row % 2, 2) + shifts(row // 10, 2, seed=1)
    assert len(set(twin_clusters(values))) == 4
    assert judge(table_of(values, row % 2, day=row // 10))[0].name == "separate"


@pytest.mark.parametrize("features", [3, 5, 10, 100])
def test_independent_rows_have_no_twins(features):
    assert all(twin_clusters(shifts(ROW, 1, features, seed)) is None for seed in range(30))


def test_pairs_that_use_up_the_freedom_are_no_leak(judge):
    row = ROW[:24]
    table = table_of(shifts(row, 1, 15), row % 2, pair=row // 2)
    assert judge(table, transform=[{"remove": "pair"}])[0].name == "no_evidence"


def test_a_table_sorted_by_class_is_checked_throughout(judge):
    row = np.arange(12_000)
    table = table_of(shifts(row, 1, 3), row // 6000, plate=row // 6000)
    assert "coincides with 'plate'" in judge(table)[2]


def test_what_can_only_be_warned_of(judge):
    table = table_of(shifts(ROW, 1) + shifts(ROW // 24, 2), ROW // 24).assign(injection_order=ROW + 100)
    verdict, _, warnings = judge(table, ignore=["injection_order"])
    assert verdict.name == "separate" and "one after the other" in warnings
    mixed = table.assign(injection_order=np.random.default_rng(0).permutation(ROW))
    assert "one after the other" not in judge(mixed, ignore=["injection_order"])[2]


PAIRED = table_of(shifts(ROW, 1, 40) + shifts(ROW // 2, 6, 40) + shifts(ROW % 2, 0.4, 40), ROW % 2, donor=ROW // 2)


def test_subjects_that_hide_the_effect_are_pointed_out(judge):
    assert "remove: donor" in judge(PAIRED, validation={"group": "donor"})[2]
    assert "remove: donor" not in judge(PAIRED, validation={"group": "donor"}, transform=[{"remove": "donor"}])[2]


@pytest.mark.parametrize(
    ("table", "group", "suggested"),
    [
        (PAIRED, "donor", "remove: donor"),
        (table_of(COUNTS, ROW[:16] % 2), None, "size_factors"),
        (table_of(OF_SUBJECTS, SUBJECT % 2, scan=DOUBTS["names"][2]["scan"]), "subject", ""),
    ],
)
def test_init_writes_a_grouping_but_only_suggests_a_transform(table, group, suggested, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table.to_csv("study.csv", index=False)
    assert main(["init", "study.csv", "--label", "arm"]) == 0
    text = (tmp_path / "config/config.yaml").read_text()
    settings = checked_datasets(yaml.safe_load(text))["study"]
    assert (settings["validation"].get("group"), settings["transform"]) == (group, []) and suggested in text
    assert validated(tmp_path, tmp_path / settings.pop("source")[0], **settings).profile["group"] == group
