"""The page answers first, says its verdict once, and stays short whatever the table."""

import json
import re
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import findings_of, write_config
from in_process import drawing_only, make_results
from PIL import Image
from scipy import stats

from eigenreport.checks.design.doubt import Doubt, Outcome
from eigenreport.config.checking import checked_settings
from eigenreport.design.shuffles import PermutationTest
from eigenreport.figures.classes.markers import box_plots
from eigenreport.report.page import write_report
from eigenreport.report.rendering import parted, picture_of
from eigenreport.statistics.lda.pairs import PairFindings, PairShuffles
from eigenreport.wording.class_differences import differing_pairs
from eigenreport.wording.doubts import survived
from eigenreport.wording.shuffles import permutation_p
from eigenreport.wording.verdict import verdict_sentence

pytestmark = pytest.mark.usefixtures("study")  # so that one worker has them all, and makes `results` once

WORDS, FIGURES, TABLES = 1100, 9, 6  # the manual promises 1,200, 10 and 6
WORDY = " a b c d e f g h i j k l m n o p q r s t u v w x y z"
QUICK = {"source": "table.csv", "figures": {"formats": [], "dpi": 50}, "validation": {"permutations": 99, "folds": 3}}
DATASETS = {
    "crowded": QUICK
    | {
        "label": ["kind", "diet"],
        "rows": {"test": {"set": "later"}},
        "predict": {f"new{at}": "table.csv" for at in range(3)},
    }
    | {"figures": QUICK["figures"] | {"panels": {f"panel{at}": ["pca_scores"] for at in range(2)}}},
    "unlabelled": QUICK | {"components": 9, "rotation": "varimax"},
}


class Open(HTMLParser):
    """What a reader sees before opening anything."""

    def __init__(self, page):
        super().__init__()
        self.hiding, self.text, self.tags = [], "", []
        self.feed(page.read_text("utf-8").partition("<main>")[2].partition("</main>")[0])
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        if not any(self.hiding):
            self.tags.append(tag)
        if tag == "details":
            self.hiding.append("open" not in dict(attributes))
        elif tag == "summary":
            self.was_hiding, self.hiding[-1] = self.hiding[-1], False

    def handle_endtag(self, tag):
        if tag == "details":
            self.hiding.pop()
        elif tag == "summary":
            self.hiding[-1] = self.was_hiding
        if tag not in ("b", "i", "code", "span"):
            self.text += " "

    def handle_data(self, data):
        self.text += "" if any(self.hiding) else data


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Twelve classes of two factors, in which every name is many words long."""
    folder, random, codes = tmp_path_factory.mktemp("wordy"), np.random.default_rng(0), np.arange(144) % 12
    values = random.normal(size=(144, 12)) + 0.8 * random.normal(size=(12, 12))[codes]
    table = pd.DataFrame(values, columns=[f"x{at}{WORDY}" for at in range(12)])
    table["kind"], table["diet"] = [f"k{code // 2}{WORDY}" for code in codes], [f"d{code % 2}{WORDY}" for code in codes]
    table.assign(set=np.repeat(["first", "later"], [108, 36])).to_csv(folder / "table.csv", index=False)
    write_config(folder, DATASETS)
    with drawing_only(box_plots):
        make_results(folder)
    return folder / "results"


def with_warnings(source, folder, settings, warnings, notices=()):
    shutil.copytree(source, folder, dirs_exist_ok=True)
    note = {"warnings": [*notices, *warnings], "notices": list(notices), "versions": {}}
    (folder / "cache/notes/profile.json").write_text(json.dumps(note))
    found = findings_of(folder)
    found.checks = [replace(found.checks[0], verdict="mismatch"), *found.checks[1:]]
    write_report("study", checked_settings(settings), found, folder / "report.html")
    return Open(folder / "report.html")


@pytest.mark.parametrize("name", [*DATASETS, "study"])
def test_what_is_open_keeps_to_the_budget(name, results, study, tmp_path):
    source, settings = (results / name, DATASETS[name]) if name in DATASETS else (study, oracle.SETTINGS)
    seen = with_warnings(source, tmp_path, settings, [f"Warning {at}{WORDY * 9}" for at in range(40)], ["Noted."])
    assert 300 < len(seen.text.split()) <= WORDS
    assert 1 <= seen.tags.count("img") <= FIGURES and seen.tags.count("table") <= TABLES
    assert "Warning 39" in (tmp_path / "report.html").read_text("utf-8")
    assert seen.text.index("Do not rely on these results") < seen.text.index("?")


def test_warnings_that_need_action_are_open_and_come_first(study, tmp_path):
    seen = with_warnings(study, tmp_path, oracle.SETTINGS, ["Mend this."], ["Was done."])
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "Mend this." in seen.text and "Was done." not in seen.text
    assert page.index("Mend this.") < page.index("Was done.")
    note = json.loads((study / "cache/notes/validate.json").read_text("utf-8"))
    assert [text.split()[0] for text in note["notices"]] == ["Dropped"]


def test_folding_loses_no_word():
    assert parted(["a b", "", "c d", "e"], 3) == (["a b"], ["c d", "e"])
    assert parted(["a b c d", "e"], 3) == (["a b c…"], ["d", "e"])


def test_the_first_screen_names_the_strongest_feature_and_its_direction(study):
    ratios = stats.f_oneway(*(oracle.X[code == oracle.Y] for code in range(3))).statistic
    means = oracle.USED.groupby("kind")[name := oracle.FEATURES[ratios.argmax()]].mean()
    line = re.search(r"By which features\?.*?• (.*?: .*?)\.", Open(study / "report.html").text)[1]
    assert line.startswith(name) and line.endswith(f"highest in {means.idxmax()!r}, lowest in {means.idxmin()!r}")


def test_an_unlabelled_table_has_its_own_questions(results):
    seen = Open(results / "unlabelled/report.html").text
    assert re.search(r"How many components matter\?.*What do they stand for\?.*RC1.*Which rows are odd\?", seen)


def test_the_verdict_stands_once_and_the_pictures_hide_theirs(study):
    page = re.sub("<[^>]*>", "", (study / "report.html").read_text("utf-8").partition('id="explore"')[0])
    assert page.count(verdict_sentence(findings_of(study).accuracy).partition(":")[0]) == 1
    assert picture_of(study / "figures/pca_scores.png", 1e9).heading == 0
    picture = picture_of(study / "figures/lda_scores.png", 1e9)
    ink = (np.asarray(Image.open(study / "figures/lda_scores.png").convert("L")) < 128).any(axis=1)
    edge = round(picture.heading * picture.height)
    assert ink[:edge].any() and not ink[edge] and edge < picture.height / 3


@pytest.mark.parametrize(
    ("test", "spelled"),
    [
        (PermutationTest(1 / 1000, 999), "p ≤ 0.001"),
        (PermutationTest(2 / 1000, 999), "p = 0.002"),
        (PermutationTest(1 / 40, 39, is_exhaustive=True), "p = 0.025"),
    ],
)
def test_only_the_floor_of_random_shuffles_is_a_bound(test, spelled):
    assert permutation_p(test) == spelled


@pytest.mark.parametrize(
    ("unshown", "said"),
    [
        ([], "All 10 pairs of classes differ on average."),
        ([3], "All pairs differ but 'a' and 'e', where no difference is shown."),
        (range(1, 10), "A difference is shown only between 'a' and 'b'."),
        ([0, 1, 2, 3, 9], "A difference is shown in 5 of the 10 pairs, but not between 'a' and 'b', 'd' and 'e', 'a'"),
    ],
)
def test_the_exceptions_among_pairs_are_named(unshown, said):
    differing = np.delete(np.column_stack(np.triu_indices(5, 1)), list(unshown), axis=0)
    distances = np.abs(np.subtract.outer(np.arange(5.0), np.arange(5.0)))
    pairs = PairFindings(distances, 10, differing=differing, shuffles=PairShuffles(10, 999, True))
    assert differing_pairs(pairs, "abcde").startswith(said)


def test_doubts_that_do_not_stand_share_a_sentence():
    outcomes = [Outcome([Doubt("batch", column="run")], True, 0.01), Outcome([Doubt("totals")], True, 0.01)]
    outcomes += [Outcome([Doubt("order")], True), Outcome([Doubt("gaps")], False, 0.4)]
    assert survived(outcomes) == (
        "The difference holds after allowing for a possible batch effect ('run') or the rows' totals; "
        "no test could allow for the order of the rows."
    )
