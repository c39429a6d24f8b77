"""Features' labels, and shortened names."""

import re

import pytest
from drawing import canvas_of

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.check_settings import refuse_impossible
from eigenreport.figures.axes import features
from eigenreport.figures.classes import markers
from eigenreport.figures.layout.names import distinctly_short, wrapped
from eigenreport.figures.layout.palette import looks_of
from eigenreport.figures.marks.projection import projections
from eigenreport.figures.table import data


def texts_of(chart):
    return {text.get_text() for text in chart.figure.findobj(lambda artist: hasattr(artist, "get_text"))}


def test_labels_stand_for_names_and_stay_distinct(found):
    canvas, pca = canvas_of(found, feature_labels="gene"), projections(found)[0]
    for chart in (
        data.histograms(canvas),
        markers.box_plots(canvas),
        features.biplot(canvas, pca),
        features.top_loadings(canvas, pca),
    ):
        shown = {text.partition("\n")[0] for text in texts_of(chart)}
        assert {"ACT (north)", "ACT (east)", "south", "TP53"} <= shown and "west" not in shown


def test_an_unknown_annotation_is_refused_with_those_there_are():
    profile = {"classes": {"a": 2, "b": 2}, "annotations": ["Gene", "Pathway"]}
    with pytest.raises(Refusal, match="'Gene' and 'Pathway'"):
        refuse_impossible(checked_settings({"figures": {"feature_labels": "Symbol"}}), profile)


def test_long_names_wrap_and_keep_what_differs():
    names = [
        f"Bacteria;Firmicutes;Clostridia;{middle};uncultured_bacterium_of_the_gut" for middle in ("Blautia", "Dorea")
    ]
    one, other = wrapped(names, 26)
    assert "Blautia" in one.replace("\n", "") and "Dorea" in other.replace("\n", "")
    assert wrapped(["phosphatidylcholine diacyl C36:4"], 26) == ["phosphatidylcholine\ndiacyl C36:4"]


def test_long_names_keep_the_words_that_differ():
    pattern = "Patients of the first cohort, {} form, {} at the start of the follow-up period"
    pairs = [(form, sex) for form in ("mild", "grave") for sex in ("men", "women")]
    names = [pattern.format(*pair) for pair in pairs]
    for name, pair in zip(distinctly_short(names, 26), pairs, strict=True):
        assert set(pair) <= set(re.findall(r"\w+", name)) and len(name) <= 26
    for length in (8, 14, 26):
        awkward = [*names, names[0] + "s", names[0].replace(" ", "  "), "a" * 40, "a" * 41]
        assert len(set(distinctly_short(awkward, length))) == len(awkward)
    assert distinctly_short(["twin", "twin"], 8) == ["twin", "twin"]


def test_a_word_that_nearly_fits_is_not_torn():
    assert wrapped(["2-Hydroxyisobutyrate", "WWWWWWWWWWMMMMMMMMMM"], 18) == [
        "2-Hydroxyisobutyrate",
        "WWWWWWWWWW\nMMMMMMMMMM",
    ]


def test_sentences_tell_long_names_apart():
    first, second = (f"{'long ' * 14}{end}" for end in ("ash", "elm"))
    assert "ash" in listing([first, second]) and "ash" in listing([first], among=[first, second])
    assert "ash" not in listing([first])


def test_many_classes_stay_distinct():
    assert len({(look.colour, look.marker) for look in looks_of([str(at) for at in range(110)], {}, False)}) == 110
    for start in (12, 30):
        names = distinctly_short([f"{'a' * start}{letter}{'b' * 30}" for letter in "XYZ"], 20)
        assert all(letter in name and len(name) <= 20 for letter, name in zip("XYZ", names, strict=True))
