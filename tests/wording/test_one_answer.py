"""Each question gets one answer, markers go by q, and a clearly lower accuracy comes first."""

import html
import re
from dataclasses import replace

import oracle
import pytest
from helpers import findings_of

from eigenreport.checks.design.doubt import Doubt, Outcome
from eigenreport.config.checking import checked_settings
from eigenreport.report.page import write_report
from eigenreport.statistics.lda.significance import Applicability
from eigenreport.validation.verdict import Verdict
from eigenreport.wording.class_differences import markers_summary


def test_the_page_shows_no_rival_test(study):
    page = html.unescape((study / "report.html").read_text("utf-8"))
    for path, wanted in [("lda/pairs", ["adjusted p"]), ("lda/feature_tests", ["q"]), ("pca/associations", [])]:
        header = re.search(f'data-table="{path}.tsv".*?</thead>', page, re.DOTALL)[0]
        assert re.findall(r"<th>((?:\w+ )?[pq])</th>", header) == wanted
    assert not re.search(r'data-table="lda/(tests|box_m)|PERMANOVA[^.]*p = |Λ', page)


@pytest.mark.parametrize(
    ("tests", "verdict", "said", "unsaid"),
    [
        (Applicability(markers=3), "too_small", ["3 are markers", "cannot check", "only a lead"], "shuffles of"),
        (Applicability(markers=1, shuffles=199, doubts=["batch"]), "separate", ["199 shuffles", "batch"], "cannot"),
        (Applicability(markers=2, shuffles=199), "suspect", ["doubt"], "allow for"),
        (Applicability(shuffles=199), "no_evidence", ["none is a marker"], "lead"),
    ],
)
def test_markers_say_what_they_rest_on(tests, verdict, said, unsaid):
    summary = markers_summary(tests, 9, Verdict(verdict))
    assert all(words in summary for words in said) and unsaid not in summary


def test_a_lower_accuracy_under_groups_comes_first(study, tmp_path):
    found = findings_of(study)
    found.accuracy = replace(found.accuracy, outcomes=[Outcome([Doubt("subjects", column="who")], True, 0.01, 0.123)])
    write_report("study", checked_settings(oracle.SETTINGS), found, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    for start in ("How well can they be told apart?", "<h3>Accuracy", "ross-validated accuracy was"):
        assert re.search(r"\d[\d.]*%", page.split(start)[1])[0] in ("12%", "12.3%")
