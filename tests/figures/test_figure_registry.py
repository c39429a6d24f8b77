"""The registry, against the drawings and the page."""

import re

from eigenreport.figures.gallery import MODULES
from eigenreport.result_files.figure_registry import REGISTRY, listed_figures


def test_every_entry_names_a_drawing():
    for entry in REGISTRY:
        module, function = entry.drawing.split(".")
        assert callable(getattr(MODULES[module], function))


def test_the_page_shows_every_figure_once(study):
    shown = re.findall(r'<figure id="figure-(\w+)"', (study / "report.html").read_text("utf-8"))
    assert sorted(shown) == sorted({file.stem for file in listed_figures(study / "figures.tsv")})
