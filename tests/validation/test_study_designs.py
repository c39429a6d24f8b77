"""Tables that flatter a classifier, through the workflow: several rows to a subject, and a leak of the label."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from helpers import gaussian_classes, textbook_scatters, write_config
from in_process import make_results
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

# Each subject's four rows are alike, and the classes do not differ. The rows are in no order.
_random = np.random.default_rng(0)
SUBJECTS = _random.permutation(np.arange(48) // 4)
VALUES = _random.normal(size=(12, 8))[SUBJECTS] + 0.15 * _random.normal(size=(48, 8))
LABELS = np.array(["ill", "well"])[SUBJECTS % 2]

LDA = LinearDiscriminantAnalysis(priors=[0.5, 0.5])
BY_SUBJECT = cross_val_predict(LDA, VALUES, LABELS, groups=SUBJECTS, cv=LeaveOneGroupOut())
BY_ROW = cross_val_predict(LDA, VALUES, LABELS, cv=LeaveOneOut())

DATASETS = {
    "grouped": {"source": "visits.csv", "label": "state", "validation": {"group": "patient"}},
    "ungrouped": {"source": "visits.csv", "label": "state"},
    "leaky": {"source": "leaky.csv", "label": "state"},
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("designs")
    visits = pd.DataFrame(VALUES, columns=list("abcdefgh"))
    visits.assign(state=LABELS, patient=[f"p{at}" for at in SUBJECTS]).to_csv(folder / "visits.csv", index=False)
    values, codes = gaussian_classes(0, 30, 3, 2, gap=0)
    leaky = pd.DataFrame(values, columns=list("abc")).assign(dose=np.array([2.5, 0.5])[codes])
    leaky.assign(state=np.array(["ill", "well"])[codes]).to_csv(folder / "leaky.csv", index=False)
    write_config(folder, DATASETS)
    make_results(
        folder, *(f"results/{name}/lda/{file}" for name in DATASETS for file in ("accuracy.json", "held_out.tsv"))
    )
    return folder / "results"


def accuracy_of(folder):
    return json.loads((folder / "lda/accuracy.json").read_text("utf-8"))


def held_out_of(folder):
    return pd.read_csv(folder / "lda/held_out.tsv", sep="\t")


def test_a_subjects_rows_are_held_out_together(out):
    held_out, accuracy = held_out_of(out / "grouped"), accuracy_of(out / "grouped")
    assert held_out.fold.nunique() == len(set(zip(held_out.fold, SUBJECTS, strict=True))) == 12
    assert list(held_out.predicted) == list(BY_SUBJECT) != list(BY_ROW)
    assert (accuracy["method"], accuracy["errors"]) == ("leave-one-group-out", np.sum(BY_SUBJECT != LABELS))


def test_labels_are_shuffled_between_whole_subjects(out):
    def pillai(codes):
        within, between = textbook_scatters(VALUES, codes)
        return np.trace(np.linalg.solve(within + between, between))

    # The table is significant if its rows are taken as independent, and ordinary among the labellings of subjects.
    assert stats.f_oneway(VALUES[LABELS == "ill"], VALUES[LABELS == "well"]).pvalue.min() < 1e-3
    traces = np.array([pillai(np.isin(SUBJECTS, ill)) for ill in combinations(range(12), 6)])
    assert np.mean(traces >= pillai(LABELS)) > 0.2

    accuracy = accuracy_of(out / "grouped")
    assert accuracy["permutation_p"] > 0.05 and accuracy["verdict"] == "no_evidence"
    assert "between whole groups" in accuracy["permutation_method"]


def test_the_interval_allows_for_the_subjects(out):
    right = pd.Series(BY_SUBJECT == LABELS)
    design_effect = 4 * right.groupby(SUBJECTS).mean().var(ddof=0) / right.var(ddof=0)
    assert design_effect > 2
    hits, misses = right.sum() / design_effect, (~right).sum() / design_effect
    wanted = stats.beta.ppf(0.025, hits, misses + 1), stats.beta.ppf(0.975, hits + 1, misses)
    assert_allclose(accuracy_of(out / "grouped")["accuracy_interval"], wanted)


def test_an_accuracy_that_rests_on_replicates_is_suspect(out):
    assert list(held_out_of(out / "ungrouped").predicted) == list(BY_ROW)
    assert np.mean(BY_ROW == LABELS) > np.mean(BY_SUBJECT == LABELS) + 0.3
    accuracy = accuracy_of(out / "ungrouped")
    assert accuracy["verdict"] == "suspect"
    for words in ("'patient'", f"accuracy is {np.mean(BY_SUBJECT == LABELS):.1%}", "set `validation.group: patient`"):
        assert words in accuracy["summary"]


def test_a_perfect_accuracy_from_a_leak_is_suspect(out):
    accuracy = accuracy_of(out / "leaky")
    assert (accuracy["errors"], accuracy["verdict"]) == (0, "suspect")
    assert "leak of the label" in accuracy["summary"] and "leak of the label" in accuracy["warning"]
